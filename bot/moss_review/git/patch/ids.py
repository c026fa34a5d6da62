"""Uses the blob ids on a patch's `index` lines to find its base, and to check its result."""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.git.patch.apply import find_blobs, with_blobs
from moss_review.git.patch.parts import REMAKE, Fragment, Patch, Section, shown
from moss_review.git.process import readable
from moss_review.git.repository import Repository
from moss_review.model.diff import Tree
from moss_review.model.errors import ReviewError

Expected = dict[str, str | None]
"""By path, the start of the blob's id ("" for any blob), or None where there must be no file."""

MOST_TREES_LISTED = 30


def has_ids(patch: Patch) -> bool:
    return all(section.old_blob or (section.from_git and not section.fragments) for section in patch.sections)


def expected_before(patch: Patch) -> Expected:
    expected: Expected = {}
    for step in patch.steps:
        files = [section for section in step if section.is_regular_file]
        needed: Expected = {readable(section.path): None for section in files}
        needed |= {readable(section.old_path): section.old_blob for section in files if section.old_path}
        expected = needed | expected
    return expected


def last_writes(patch: Patch) -> list[Section]:
    """For each file that the patch leaves behind, the section that gives its final content."""
    final: dict[bytes, Section] = {}
    for section in patch.sections:
        if section.old_path and section.move != b"copy":
            final.pop(section.old_path, None)
        if section.new_path and section.new_blob and section.is_regular_file:
            final[section.new_path] = section
    return list(final.values())


def expected_after(patch: Patch) -> Expected:
    return {readable(section.path): section.new_blob for section in last_writes(patch)}


def chain_breaks(steps: list[list[Section]]) -> int:
    """How often a commit starts from another version of a file than the commit before left."""
    current: dict[bytes, str] = {}
    breaks = 0
    for step in steps:
        for section in step:
            known = current.get(section.old_path or section.path)
            start = section.old_blob if section.old_path else "absent"
            breaks += known is not None and not (known.startswith(start) or start.startswith(known))
        for section in step:
            if section.old_path and section.move != b"copy":
                current[section.old_path] = "absent"
            if section.new_path:
                current[section.new_path] = section.new_blob
    return breaks


def misfits(tree: Tree, expected: Expected) -> Iterator[str]:
    return (path for path, blob in expected.items() if not _agrees(tree.files.get(path), blob))


def fits(tree: Tree, expected: Expected) -> bool:
    return next(misfits(tree, expected), None) is None


def first_fit(repo: Repository, candidates: list[str], expected: Expected) -> Tree | None:
    """The first commit that is as expected. Each failure names a file by which to sift the rest cheaply."""
    for _ in range(MOST_TREES_LISTED):
        if not candidates:
            break
        tree, candidates = repo.tree(candidates[0]), candidates[1:]
        wrong = list(misfits(tree, expected))
        if not wrong:
            return tree
        path = next((path for path in wrong if path.isprintable() and "\\" not in path), None)
        if path and candidates:
            blobs = find_blobs(repo.scratch.git, [f"{commit}:{path}" for commit in candidates])
            pairs = zip(candidates, blobs, strict=True)
            candidates = [commit for commit, blob in pairs if _agrees(blob, expected[path])]
    return None


def with_true_context(repo: Repository, patch: Patch, base: Tree) -> Patch:
    """Takes the old lines of the first commit from its base, where an editor altered their white space."""

    def mend(section: Section) -> Section:
        blob = base.files.get(readable(section.old_path or b""))
        if blob is None or not section.fragments:
            return section
        source = next(repo.read([blob])).split(b"\n")
        return replace(section, fragments=[_mended(fragment, source) for fragment in section.fragments])

    return replace(patch, steps=[[mend(section) for section in patch.steps[0]], *patch.steps[1:]])


def _mended(fragment: Fragment, source: list[bytes]) -> Fragment:
    originals = iter(source[fragment.old_start - 1 : fragment.old_start - 1 + fragment.old_count])
    lines = []
    for line in fragment.lines:
        original = next(originals, b"") if line.startswith((b" ", b"-")) else line[1:]
        lines.append(line[:1] + original if original.split() == line[1:].split() else line)
    return replace(fragment, lines=lines)


def verified(repo: Repository, patch: Patch, head: Tree) -> tuple[Tree, list[str]]:
    """Restores lost white space where the ids prove it, and remarks on any other difference from them."""
    repaired, remarks = [], []
    for section in last_writes(patch):
        blob = head.files.get(readable(section.path))
        if blob is None or section.lacks_content or blob.startswith(section.new_blob):
            continue
        [content] = repo.read([blob])
        if original := _original(repo, section, content):
            repaired.append((section, original))
        elif section == patch.last and _may_be_cut(section, content):
            raise ReviewError(
                f"The patch is truncated or was edited: {shown(section.path)} does not come out as its "
                f"`index` line says. {REMAKE} If you edited it on purpose, delete that line."
            )
        else:
            remarks.append(f"{shown(section.path)} does not come out as the patch's `index` line says.")
    return (with_blobs(repo, head, repaired) if repaired else head), remarks


def _original(repo: Repository, section: Section, content: bytes) -> str | None:
    """The blob that the section names, if it differs from the content in white space alone."""
    git = repo.scratch.git
    with_crlf = content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    trimmed = b"\n".join(line.rstrip() for line in content.split(b"\n"))
    for guess in (with_crlf, trimmed):
        git("hash-object", "-w", "--stdin", stdin=guess)
    [blob] = find_blobs(git, [section.new_blob])
    if blob is None and repo.root:
        repo.work_tree()  # The result may exist only as an uncommitted file.
        [blob] = find_blobs(git, [section.new_blob])
    return blob if blob and b"".join(next(repo.read([blob])).split()) == b"".join(content.split()) else None


def _may_be_cut(section: Section, content: bytes) -> bool:
    """A last hunk that reaches the end of its file can have had no hunk after it."""
    reached = max((fragment.new_start + fragment.new_count for fragment in section.fragments), default=0)
    return section.ends_abruptly or reached <= content.count(b"\n")


def _agrees(blob: str | None, expected: str | None) -> bool:
    return blob is None if expected is None else blob is not None and blob.startswith(expected)
