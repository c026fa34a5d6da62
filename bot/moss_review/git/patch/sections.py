"""Parses the diff of one commit."""

import re

from moss_review.git.patch import names
from moss_review.git.patch.parts import REMAKE, Fragment, Section, shown
from moss_review.model.errors import ReviewError

HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
GIT_HEADER = re.compile(
    rb"(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)"
    rb"|(?:dis)?similarity index|index) (.+)"
)
BLOBS = re.compile(rb"([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: ([0-7]{6}))?\s*")
BINARY_DATA = re.compile(rb"(?:literal|delta) \d+|[A-Za-z][!-~]{5,}|")
EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
MOST_TRIMMED_LINES = 10
WORD_DIFF = re.compile(rb"\[-.{1,200}?-\]|\{\+.{1,200}?\+\}")
NOTEWORTHY = (b"diff ", b"--- ", b"@@", b"* Unmerged", b"Submodule ", b"Only in ", b"Binary files ")
UNUSABLE = {
    rb"diff --(?:cc|combined) |@@@ -|\* Unmerged path ": (
        "The patch is the combined diff of a merge, which has no single base. "
        "Use `git diff MERGE^ MERGE`, or `git diff HEAD` during a merge."
    ),
    rb"Submodule .+ [0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}": (
        "The patch holds a submodule's log in place of its change. Make it with `git diff --submodule=short`."
    ),
}


class SectionParser:
    def __init__(self, text: bytes) -> None:
        self._lines = text.removesuffix(b"\n").split(b"\n")
        self._lacks_final_newline = not text.endswith(b"\n")
        self._at = 0
        self.unheld: list[bytes] = []
        self.last: Section | None = None
        """The section that runs to the end of the text, if one does."""

    def parse(self) -> list[Section]:
        sections: list[Section] = []
        while self._at < len(self._lines):
            if self._peek().startswith(b"diff --git "):
                sections.append(self._git_section())
            elif self._at_file_lines():
                sections.append(self._plain_section())
            else:
                self._pass_over_prose(sections[-1] if sections else None)
                continue
            self.last = sections[-1]
        if self.last and self._lacks_final_newline:
            self.last.ends_abruptly = True
        return sections

    def _peek(self, ahead: int = 0) -> bytes:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else b""

    def _take(self) -> bytes:
        self._at += 1
        return self._peek(-1)

    def _at_file_lines(self) -> bool:
        return self._peek().startswith(b"--- ") and self._peek(1).startswith(b"+++ ")

    def _pass_over_prose(self, previous: Section | None) -> None:
        while self._at < len(self._lines) - 1 and not self._lines[self._at].startswith(NOTEWORTHY):
            if self._lines[self._at].strip():
                self.last = None
            self._at += 1
        if self._peek().startswith(b"diff --git ") or self._at_file_lines():
            return
        line = self._take()
        for pattern, message in UNUSABLE.items():
            if re.match(pattern, line):
                raise ReviewError(message)
        if HUNK.match(line):
            raise ReviewError(f"The patch has a hunk, {shown(line)}, that follows no file's header. {REMAKE}")
        if previous and self._at == len(self._lines) and re.match(rb"diff\b|--- \S|@|di?f?$", line):
            raise _cut_short(previous)
        if only := re.fullmatch(rb"Only in (.{1,4096}?): (.+)", line):
            self.unheld.append(only[1].rstrip(b"/") + b"/" + only[2])
        elif line.startswith(b"Binary files ") and line.endswith(b" differ"):
            self.unheld.append(line.removesuffix(b" differ").rpartition(b" and ")[2])
        if line.strip():
            self.last = None

    def _git_section(self) -> Section:
        both_names = self._take().removeprefix(b"diff --git ").rstrip()
        header: dict[bytes, bytes] = {}
        while found := GIT_HEADER.fullmatch(self._peek()):
            header[found[1]] = found[2]
            self._take()
        old, new = names.git_line(both_names)
        created, deleted = b"new file mode" in header, b"deleted file mode" in header
        has_file_lines = self._at_file_lines()
        if has_file_lines:
            stated_old, stated_new = names.file_line(self._take()), names.file_line(self._take())
            old, new = stated_old or old, stated_new or new
            created, deleted = stated_old is None, stated_new is None

        section = Section(from_git=True, prefix_depth=names.prefix_depth(old, new))
        for move in (b"rename", b"copy"):
            if (source := header.get(move + b" from")) and (target := header.get(move + b" to")):
                # These lines carry no prefix, so they get one as deep as that of the other paths.
                section.move = move
                section.prefix_depth = max(0, both_names.count(b"/") - (source + target).count(b"/")) // 2
                old, new = (b"a/" * section.prefix_depth + names.unquote(name) for name in (source, target))
        section.old_path = None if created else old if section.move else new
        section.new_path = None if deleted else new

        mode = b""
        if blobs := BLOBS.fullmatch(header.get(b"index", b"")):
            section.old_blob, section.new_blob, mode = blobs[1].decode(), blobs[2].decode(), blobs[3] or b""
        section.old_mode = header.get(b"old mode", header.get(b"deleted file mode", mode)).strip()
        section.new_mode = header.get(b"new mode", header.get(b"new file mode", mode)).strip()

        if has_file_lines:
            self._read_fragments(section)
        else:
            self._read_without_hunks(section, header)
        return section

    def _read_without_hunks(self, section: Section, header: dict[bytes, bytes]) -> None:
        if self._peek().startswith(b"GIT binary patch"):
            if not section.old_blob:
                raise _cut_short(section)
            section.binary = [self._take()]
            while self._at < len(self._lines) and BINARY_DATA.fullmatch(self._peek()):
                section.binary.append(self._take())
        elif self._peek().startswith(b"Binary files "):
            self._take()
            section.lacks_content = True
        elif section.new_path is None and section.old_blob:
            section.lacks_content = not _is_empty(section.old_blob)  # `git diff --irreversible-delete`
        else:
            is_empty_file = section.old_path is None and _is_empty(section.new_blob)
            is_moved = section.move and header.get(b"similarity index", b"100%").strip() == b"100%"
            keeps_content = (is_moved or b"new mode" in header) and b"index" not in header
            if not is_empty_file and not keeps_content:
                if not self._peek().startswith(b"diff --git "):
                    raise _cut_short(section)
                section.lacks_content = True  # `git diff -w`, where only white space changed

    def _plain_section(self) -> Section:
        old_line, new_line = self._take(), self._take()
        old, new = names.file_line(old_line), names.file_line(new_line)
        # Of `x.py.orig` and `x.py`, or of `x.py` and `x.py.new`, the shorter is the file.
        new_has_suffix = old and new and new.startswith(old) and b"/" not in new[len(old) :]
        path = (old if new_has_suffix else new or old) or b""
        depth = names.prefix_depth(old, new) if old and new else int(path.startswith((b"a/", b"b/")))
        section = Section(old_path=old and path, new_path=new and path, prefix_depth=depth)
        self._read_fragments(section)
        first = section.fragments[0]
        if first.old_start == first.old_count == 0 and names.dated_at_epoch(old_line):
            section.old_path = None
        elif first.new_start == first.new_count == 0 and names.dated_at_epoch(new_line):
            section.new_path = None
        return section

    def _read_fragments(self, section: Section) -> None:
        while header := HUNK.match(self._peek()):
            self._take()
            section.fragments.append(self._fragment(section, *map(int, header.groups(b"1"))))
        if not section.fragments:
            raise _cut_short(section)
        surplus = self._peek().startswith((b"+", b"-")) and not self._peek().startswith(b"--")
        if surplus:
            raise _damaged(section, [self._peek()])

    def _fragment(self, section: Section, old_start: int, old_count: int, new_start: int, new_count: int) -> Fragment:
        lines: list[bytes] = []
        old_left, new_left = old_count, new_count
        while self._at < len(self._lines) and (old_left or new_left or self._peek().startswith(b"\\")):
            line = self._lines[self._at]
            if line in (b"", b"\r"):
                line = b" " + line  # Editors strip the space from a blank line of context.
            sign = line[:1]
            if sign not in b" +-\\":
                break
            old_left -= sign in b" -"
            new_left -= sign in b" +"
            if old_left < 0 or new_left < 0:
                raise _damaged(section, [*lines, line])
            lines.append(line)
            self._at += 1
        ended = self._at == len(self._lines)
        if ended and old_left != new_left and not any(map(WORD_DIFF.search, lines)):
            raise _cut_short(section)
        if not any(line.startswith((b"+", b"-")) for line in lines) or old_left != new_left:
            raise _damaged(section, lines + self._lines[self._at : self._at + old_count + 1])
        if old_left:
            # Editors trim blank lines from the end too. If these were not blank, the patch will not apply.
            if old_left > MOST_TRIMMED_LINES:
                raise _cut_short(section)
            lines += [b" "] * old_left
            section.ends_abruptly = True
        return Fragment(old_start, old_count, new_start, new_count, lines)


def _is_empty(blob: str) -> bool:
    return bool(blob) and any(empty.startswith(blob) for empty in EMPTY_BLOBS)


def _cut_short(section: Section) -> ReviewError:
    return ReviewError(f"The patch is truncated: it breaks off at {shown(section.path)}. {REMAKE}")


def _damaged(section: Section, lines: list[bytes]) -> ReviewError:
    if any(map(WORD_DIFF.search, lines)):
        return ReviewError("The patch shows words, not lines. Make it with `git diff`, without `--word-diff`.")
    return ReviewError(
        f"The patch is truncated or damaged: a hunk of {shown(section.path)} does not have the lines "
        f"that its header counts. {REMAKE}"
    )
