"""The changed files and lines between two trees."""

import re

from moss_review.git.process import readable
from moss_review.git.repository import Repository
from moss_review.model.diff import BlobId, Diff, Tree
from moss_review.model.report import FileDiff, Hunk, Skipped

LARGEST_FILE = 2**20
NOT_FILES = {b"120000": "a symbolic link", b"160000": "a submodule"}

ENTRY = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0")
# Lines of content start with a sign, so they cannot pass for either header.
HEADER = re.compile(rb"\n(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)")


def between(repo: Repository, base: Tree, head: Tree, target: str | None = None) -> Diff:
    if repo.partial.absent:
        repo.partial.obtain(differing_blobs(base, head))
    # Git treats a file over this threshold as binary, without reading it.
    git = repo.scratch.git.with_settings({"core.bigFileThreshold": str(LARGEST_FILE)})
    renames = ("--find-renames", "--no-rename-empty", "-l1000")
    output = git("diff-tree", "-r", "-z", "--raw", "--unified=0", "--full-index", *renames, base.id, head.id)
    entries, position = [], 0
    while entry := ENTRY.match(output, position):
        entries.append(entry.groups())
        position = entry.end()
    hunks = _hunks_by_blobs(output, position)
    # The threshold fails for a file that git has already read in its search for renames.
    sides = [side for entry in entries for side in zip(entry[:2], entry[2:4], strict=True)]
    blobs = [blob for mode, blob in sides if mode.startswith(b"100")]
    sizes = repo.sizes([blob.decode() for blob in blobs])
    large = {blob for blob, size in zip(blobs, sizes, strict=True) if size > LARGEST_FILE}
    hunks = {pair: found for pair, found in hunks.items() if large.isdisjoint(pair)}

    files, skipped = [], []
    for old_mode, new_mode, old_blob, new_blob, renamed_from, path in entries:
        was_file, is_file = old_mode.startswith(b"100"), new_mode.startswith(b"100")
        if kind := NOT_FILES.get(new_mode) or (not is_file and NOT_FILES.get(old_mode)):
            skipped.append(Skipped(readable(path), kind))
        if was_file or is_file:
            absent = b"0" * len(old_blob)
            pair = (old_blob if was_file else absent, new_blob if is_file else absent)
            old_path = readable(renamed_from or path) if was_file else None
            files.append(FileDiff(old_path, readable(path) if is_file else None, hunks.get(pair, [])))
    remarks = []
    if repo.partial.is_cut_off:
        skipped.append(
            Skipped(
                "", "Files that this partial clone lacks were not searched: its remote is out of reach", step="search"
            )
        )
    elif repo.partial.absent:
        remarks.append("Large files that this partial clone lacks, and that the change leaves alone, are not searched.")
    return Diff(base, head, files, target, skipped, remarks)


def differing_blobs(one: Tree, other: Tree) -> list[BlobId]:
    return [blob for _, blob in one.files.items() ^ other.files.items()]


def _hunks_by_blobs(output: bytes, start: int) -> dict[tuple[bytes, bytes], list[Hunk]]:
    """Keyed by the old and new blob, which unlike the paths in a patch are never quoted or ambiguous."""
    found: dict[tuple[bytes, bytes], list[Hunk]] = {}
    current: list[Hunk] = []
    for header in HEADER.finditer(output, start):
        old_blob, new_blob, *numbers = header.groups(b"1")
        if header[1]:
            current = found[old_blob, new_blob] = []
        else:
            current.append(Hunk(*map(int, numbers)))
    return found
