"""Merges a change into its target branch, with no checkout and no history but the merge base."""

from contextlib import closing

from msgspec.structs import replace

from moss_review.git.hunks import between, differing_blobs
from moss_review.git.process import readable, records
from moss_review.git.repository import Repository
from moss_review.model.diff import Diff
from moss_review.model.errors import ReviewError
from moss_review.model.report import Skipped
from moss_review.system.folders import TemporaryFolder

# How git answers an option that it does not know.
USAGE_STATUS = 129


class MergeError(ReviewError):
    """Git could not merge at all, which is not the same as a conflict. The message is git's."""


def merged(repo: Repository, diff: Diff) -> Diff | None:
    """What merging the change would do to a target that has moved on since the fork. None if it has not.

    Files that conflict stay as the target has them, and are listed as skipped.
    """
    if diff.target is None or diff.target == diff.base.id:
        return None
    target = repo.tree(diff.target)
    try:
        tree, conflicted = _merge(repo, diff.base.id, target.id, diff.head.id)
    except MergeError:
        if not repo.partial.absent:
            raise
        # Git reads a large file of the target's if both sides edit it, or to look for a rename.
        repo.partial.obtain(differing_blobs(diff.base, target))
        tree, conflicted = _merge(repo, diff.base.id, target.id, diff.head.id)
    if conflicted:
        tree = _restore(repo, tree, conflicted, target.id)
    result = between(repo, target, repo.tree(tree), target.id)
    conflicts = [Skipped(readable(path), "conflicts with the target branch") for path in conflicted]
    return replace(result, skipped=result.skipped + conflicts)


def _merge(repo: Repository, base: str, target: str, head: str) -> tuple[str, list[bytes]]:
    """The merged tree, and the paths that conflict."""
    git = repo.scratch.git

    def commit(side: str, *parent: str) -> str:
        return git.text("commit-tree", *parent, "-m", side, f"{side}^{{tree}}")

    # A shallow clone does not show how the three are related, so they get a history of their own.
    fork = commit(base)
    ours, theirs = commit(target, "-p", fork), commit(head, "-p", fork)
    merge = git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    if merge.status == USAGE_STATUS:
        return _merge_in_folder(repo, fork, ours, theirs)
    if merge.status not in (0, 1) or not merge.output:
        raise MergeError(merge.complaint)
    tree, *conflicted = records(merge.output)
    return tree.decode(), conflicted


def _merge_in_folder(repo: Repository, fork: str, ours: str, theirs: str) -> tuple[str, list[bytes]]:
    """Before 2.38 git needs a work tree. An empty one will do, and only the changed files are written there."""
    with repo.scratch.index() as git, closing(TemporaryFolder()) as folder:
        git = git.with_settings({"core.bare": "false", "core.symlinks": "false"})
        work_tree = folder.path / "merge"
        work_tree.mkdir()
        git = git.with_environment(GIT_WORK_TREE=str(work_tree))
        git("read-tree", ours)
        merge = git.attempt("merge-recursive", fork, "--", ours, theirs)
        if merge.status not in (0, 1):
            raise MergeError(merge.complaint)
        unmerged = records(git("ls-files", "--unmerged", "-z"))
        conflicted = sorted({entry.split(b"\t", 1)[1] for entry in unmerged})
        git("update-index", "--force-remove", "-z", "--stdin", stdin=b"\0".join(conflicted))
        return git.text("write-tree", "--missing-ok"), conflicted


def _restore(repo: Repository, tree: str, paths: list[bytes], source: str) -> str:
    """The tree with these paths as the source has them."""
    wanted = set(paths)
    removals = [b"0 %s\t%s" % (b"0" * len(tree), path) for path in paths]
    with repo.scratch.index() as git:
        listing = records(git("ls-tree", "-r", "-z", source))
        originals = [entry for entry in listing if entry.split(b"\t", 1)[1] in wanted]
        git("read-tree", tree)
        git("update-index", "-z", "--index-info", stdin=b"\0".join(removals + originals))
        return git.text("write-tree", "--missing-ok")
