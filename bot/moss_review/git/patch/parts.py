"""What a patch is made of. Everything stays in bytes, as source files come in any encoding."""

from msgspec import Struct

from moss_review.git.process import printable, readable
from moss_review.model.prose import code

REMAKE = "Make it again with `git diff --output=FILE`."


class Fragment(Struct, frozen=True):
    """One hunk, context included."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: list[bytes]

    @property
    def has_context(self) -> bool:
        return any(line.startswith(b" ") for line in self.lines)


class Section(Struct, kw_only=True):
    """The part of a patch that is about one file. A side on which the file is absent has no path."""

    old_path: bytes | None = None
    new_path: bytes | None = None
    prefix_depth: int = 0
    """How many leading folders of its paths look like a prefix, such as `a/` and `b/`."""
    from_git: bool = False
    move: bytes = b""
    """`rename` or `copy`, if it is one."""
    old_mode: bytes = b""
    new_mode: bytes = b""
    old_blob: str = ""
    new_blob: str = ""
    fragments: list[Fragment] = []
    binary: list[bytes] = []
    lacks_content: bool = False
    """The file changes, but the patch does not say how."""
    ends_abruptly: bool = False
    """Its last line, or the blank context after it, had to be completed."""

    @property
    def path(self) -> bytes:
        return self.new_path or self.old_path or b""

    @property
    def is_regular_file(self) -> bool:
        return all(mode.startswith(b"100") for mode in (self.old_mode, self.new_mode) if mode)


class Patch(Struct, frozen=True):
    steps: list[list[Section]]
    """The sections of each commit, in the order in which they apply."""
    commits: list[str] = []
    """The commits that it says it was made from."""
    is_log: bool = False
    """Whether it is the output of `git log`, which lists commits in either order."""
    last: Section | None = None
    """The section that the input ends in, where a cut would have fallen."""
    unheld: list[bytes] = []
    """Files that `diff -r` mentions with no content."""

    @property
    def sections(self) -> list[Section]:
        return [section for step in self.steps for section in step]


def shown(path: bytes) -> str:
    return code(printable(readable(path)))
