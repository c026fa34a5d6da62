"""Lists the files of a tree."""

from collections.abc import Iterable

from moss_review.git.process import Git, readable
from moss_review.model.diff import BlobId, Tree

Entry = tuple[str, str, BlobId]
"""A path, its mode and its object."""

REMOVED = "000000"


def list_tree(git: Git, object_id: str) -> Tree:
    entries = []
    for record in _records(git("ls-tree", "-r", "-z", object_id)):
        details, _, path = record.partition("\t")
        mode, _, blob = details.split(" ")
        entries.append((path, mode, blob))
    return _updated(Tree(object_id, {}), entries)


def list_tree_like(git: Git, object_id: str, known: Tree) -> Tree:
    """The same, at a cost that follows how much it differs from a tree that is listed already."""
    compared = git.attempt("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", known.id, object_id)
    if compared.status:
        # Under a server that runs for days, git may have pruned the known tree.
        return list_tree(git, object_id)
    fields = _records(compared.output)
    entries = []
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, _ = details.split(" ")
        entries.append((path, mode, blob))
    return _updated(Tree(object_id, known.files, known.links), entries)


def _records(output: bytes) -> list[str]:
    return readable(output).split("\0")[:-1]


def _updated(tree: Tree, entries: Iterable[Entry]) -> Tree:
    files, links = dict(tree.files), set(tree.links)
    for path, mode, blob in entries:
        if mode.startswith("100"):
            files[path] = blob
            links.discard(path)
        else:
            files.pop(path, None)
            if mode == REMOVED:
                links.discard(path)
            else:
                links.add(path)
    return Tree(tree.id, {path: files[path] for path in sorted(files)}, frozenset(links))
