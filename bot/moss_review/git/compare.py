"""The ways to name a change that is already in the repository."""

from msgspec.structs import replace

from moss_review.git.hunks import between
from moss_review.git.process import printable, readable, records
from moss_review.git.repository import UNSHALLOW, Repository
from moss_review.model.diff import Diff
from moss_review.model.errors import ReviewError
from moss_review.model.report import Skipped


def commits(repo: Repository, base: str, head: str) -> Diff:
    """Head against its merge base with base."""
    target, tip = repo.commit(base), repo.commit(head)
    fork = merge_base(repo, target, tip)
    if fork is None:
        raise _unrelated(repo, f"`{printable(base)}`", head)
    return between(repo, repo.tree(fork), repo.tree(tip), target)


def work_tree(repo: Repository, base: str | None = None) -> Diff:
    """The work tree against its merge base with base, or with the default branch."""
    target = repo.default_branch() if base is None else repo.commit(base)
    # During a merge the work tree already holds the other side's commits, which are not part of the change.
    merging = ["MERGE_HEAD"] if (repo.git_dir / "MERGE_HEAD").exists() else []
    if target and (fork := merge_base(repo, target, "HEAD", *merging)):
        return _uncommitted(repo, fork, target=target)
    head = repo.find_commit("HEAD")
    if base is not None:
        raise _unrelated(repo, f"`{printable(base)}`", "HEAD")
    if head is None:
        return _uncommitted(repo, None)
    if target and repo.is_shallow:
        raise _unrelated(repo, "the default branch", "HEAD")
    cause = "HEAD shares no history with the default branch" if target else "There is no default branch"
    remark = f"{cause}, so only uncommitted changes are reviewed. Use `--base REF` to include commits."
    return replace(_uncommitted(repo, head), remarks=[remark])


def staged(repo: Repository) -> Diff:
    """What is about to be committed."""
    return _uncommitted(repo, repo.find_commit("HEAD"), staged=True)


def merged(repo: Repository, diff: Diff) -> Diff | None:
    """What merging the change would do to a target that has moved on since the fork.

    Files that conflict stay as the target has them, and are listed as skipped. None if the target has not
    moved, or if git cannot merge without a checkout, which it learnt in 2.38.
    """
    if diff.target is None or diff.target == diff.base.id:
        return None
    target = repo.tree(diff.target)
    git = repo.scratch.git
    change = git.attempt("commit-tree", "-p", diff.base.id, "-m", "Change", f"{diff.head.id}^{{tree}}")
    merge = git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", target.id, change.text)
    if merge.status > 1 or not merge.output:
        return None
    tree, *conflicted = records(merge.output)
    tree_id = _restore(repo, tree.decode(), conflicted, target.id) if conflicted else tree.decode()
    result = between(repo, target, repo.tree(tree_id), target.id)
    conflicts = [Skipped(readable(path), "conflicts with the target branch") for path in conflicted]
    return replace(result, skipped=result.skipped + conflicts)


def merge_base(repo: Repository, target: str, *heads: str) -> str | None:
    return repo.git.attempt("merge-base", target, *heads).text or None


def _uncommitted(repo: Repository, base: str | None, *, target: str | None = None, staged: bool = False) -> Diff:
    head, left_out = repo.uncommitted(staged=staged)
    diff = between(repo, repo.tree(base) if base else repo.empty_tree(), head, target)
    return replace(diff, skipped=diff.skipped + left_out)


def _restore(repo: Repository, tree: str, paths: list[bytes], source: str) -> str:
    """The tree with these paths as the source has them."""
    wanted = set(paths)
    removals = [b"0 %s\t%s" % (b"0" * len(tree), path) for path in paths]
    with repo.scratch.index() as git:
        listing = records(git("ls-tree", "-r", "-z", source))
        originals = [entry for entry in listing if entry.split(b"\t", 1)[1] in wanted]
        git("read-tree", tree)
        git("update-index", "-z", "--index-info", stdin=b"\0".join(removals + originals))
        return git.text("write-tree")


def _unrelated(repo: Repository, base: str, head: str) -> ReviewError:
    if repo.is_shallow:
        return ReviewError(
            f"This shallow clone lacks the commit where `{printable(head)}` forked from {base}. {UNSHALLOW}"
        )
    return ReviewError(
        f"`{printable(head)}` shares no history with {base}. Pass `--base` the branch that it started from."
    )
