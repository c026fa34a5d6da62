"""Has git apply a patch to a tree, in a temporary index."""

from collections.abc import Iterator

from moss_review.git.patch.names import quote
from moss_review.git.patch.parts import Fragment, Patch, Section
from moss_review.git.process import Git, readable
from moss_review.git.repository import OBJECT_ID, Repository
from moss_review.model.diff import Tree

REGULAR = b"100644"


class MisfitError(Exception):
    """The patch does not apply to this tree. The message is git's."""


def applied(repo: Repository, patch: Patch, tree: Tree, *, reverse: bool = False) -> tuple[Tree, set[bytes]]:
    """The tree after the patch, or before it, and the files whose content is nowhere to be had."""
    unheld: set[bytes] = set()
    paths = {readable(path) for step in patch.steps for one in step for path in (one.old_path, one.path) if path}
    repo.partial.obtain(tree.files[path] for path in paths & tree.files.keys())
    with repo.scratch.index() as git:
        git("read-tree", tree.id)
        for step in reversed(patch.steps) if reverse else patch.steps:
            unheld |= {section.path for section in step if section.move and section.old_path in unheld}
            held = [section for section in step if section.path not in unheld]
            whole = [section for section in held if not section.lacks_content]
            try:
                _apply_step(git, whole, reverse)
            except MisfitError:
                # Where its line ends were converted, the patch of a file with CRLF has none.
                if not _has_crlf(repo, repo.tree(git.text("write-tree", "--missing-ok")), whole):
                    raise
                _apply_step(git, whole, reverse, "--ignore-whitespace")
            unheld |= _take_from_repository(git, [section for section in held if section.lacks_content], reverse)
        return repo.tree(git.text("write-tree", "--missing-ok")), unheld


def with_blobs(repo: Repository, tree: Tree, blobs: list[tuple[Section, str]]) -> Tree:
    """The tree with other content for the files of these sections."""
    with repo.scratch.index() as git:
        git("read-tree", tree.id)
        _set_entries(git, [(section.new_mode or REGULAR, blob, section.path) for section, blob in blobs])
        return repo.tree(git.text("write-tree", "--missing-ok"))


def find_blobs(git: Git, names: list[str]) -> list[str | None]:
    """The full id for each short id or `commit:path`, or None where the repository has no such blob."""
    request = "".join(f"{name}\n" for name in names).encode()
    answers = git.text("cat-file", "--batch-check=%(objecttype) %(objectname)", "--buffer", stdin=request)
    blobs = [answer.removeprefix("blob ") for answer in answers.split("\n")]
    return [blob if OBJECT_ID.fullmatch(blob) else None for blob in blobs]


def _has_crlf(repo: Repository, tree: Tree, sections: list[Section]) -> bool:
    blobs = [tree.files.get(readable(section.old_path or section.path)) for section in sections]
    return any(b"\r\n" in content for content in repo.read(list(filter(None, blobs))))


def _apply_step(git: Git, sections: list[Section], reverse: bool, *extra: str) -> None:
    if not sections:
        return
    options = ["--cached", "--whitespace=nowarn", *extra, *(["--reverse"] if reverse else [])]
    if not any(fragment.has_context for section in sections for fragment in section.fragments):
        options.append("--unidiff-zero")
    text = b"".join(line + b"\n" for section in sections for line in _lines(section, reverse))
    outcome = git.attempt("apply", *options, stdin=text)
    if outcome.status:
        raise MisfitError(outcome.complaint)


def _lines(section: Section, reverse: bool) -> Iterator[bytes]:
    """The section in the one spelling that git cannot misread."""
    old, new = quote(b"a/" + (section.old_path or section.path)), quote(b"b/" + section.path)
    if section.from_git:
        yield b"diff --git %s %s" % (old, new)
        if section.old_path is None:
            yield b"new file mode " + (section.new_mode or REGULAR)
        elif section.new_path is None:
            yield b"deleted file mode " + (section.old_mode or REGULAR)
        elif section.old_mode != section.new_mode:
            yield b"old mode %s\nnew mode %s" % (section.old_mode, section.new_mode)
        if section.move and section.old_path:
            yield b"%s from %s" % (section.move, quote(section.old_path))
            yield b"%s to %s" % (section.move, quote(section.path))
        if section.old_blob:
            yield f"index {section.old_blob}..{section.new_blob}".encode()
    yield from section.binary
    if section.fragments:
        yield b"--- " + (old if section.old_path else b"/dev/null")
        yield b"+++ " + (new if section.new_path else b"/dev/null")
    for fragment in section.fragments:
        yield _hunk_header(fragment, reverse)
        yield from fragment.lines


def _hunk_header(fragment: Fragment, reverse: bool) -> bytes:
    # Git looks for a bare deletion one line too early, and so takes the wrong lines where they repeat.
    old_start = fragment.old_start + (reverse and fragment.old_count == 0 and fragment.old_start > 0)
    new_start = fragment.new_start + (not reverse and fragment.new_count == 0 and fragment.new_start > 0)
    return b"@@ -%d,%d +%d,%d @@" % (old_start, fragment.old_count, new_start, fragment.new_count)


def _take_from_repository(git: Git, sections: list[Section], reverse: bool) -> set[bytes]:
    """Applies sections that name their result by id alone. Returns the files for which that is not enough."""
    if not sections:
        return set()
    wanted = [section.old_blob if reverse else section.new_blob for section in sections]
    entries, unheld = [], set()
    any_id = git.text("mktree")
    for section, blob in zip(sections, find_blobs(git, [name or "none" for name in wanted]), strict=True):
        source, target = (section.new_path, section.old_path) if reverse else (section.old_path, section.new_path)
        if target and not blob:
            unheld.add(section.path)
            continue
        if source and (section.move != b"copy" or reverse):
            entries.append((b"0", any_id, source))
        if target and blob:
            entries.append(((section.old_mode if reverse else section.new_mode) or REGULAR, blob, target))
    _set_entries(git, entries)
    return unheld


def _set_entries(git: Git, entries: list[tuple[bytes, str, bytes]]) -> None:
    """Each is a mode, a blob and a path. Mode 0 removes the path."""
    request = b"".join(b"%s %s\t%s\0" % (mode, blob.encode(), path) for mode, blob, path in entries)
    outcome = git.attempt("update-index", "-z", "--index-info", stdin=request)
    if outcome.status:
        raise MisfitError(outcome.complaint)
