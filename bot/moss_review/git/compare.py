"""The ways to name a change that is already in the repository."""

from msgspec.structs import replace

from moss_review.git.hunks import between
from moss_review.git.process import printable
from moss_review.git.repository import UNSHALLOW, Repository
from moss_review.model.diff import Diff
from moss_review.model.errors import ReviewError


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


def merge_base(repo: Repository, target: str, *heads: str) -> str | None:
    return repo.git.attempt("merge-base", target, *heads).text or None


def _uncommitted(repo: Repository, base: str | None, *, target: str | None = None, staged: bool = False) -> Diff:
    head, left_out = repo.uncommitted(staged=staged, base=base)
    diff = between(repo, repo.tree(base) if base else repo.empty_tree(), head, target)
    return replace(diff, skipped=diff.skipped + left_out)


def _unrelated(repo: Repository, base: str, head: str) -> ReviewError:
    if repo.is_shallow:
        return ReviewError(
            f"This shallow clone lacks the commit where `{printable(head)}` forked from {base}. {UNSHALLOW}"
        )
    return ReviewError(
        f"`{printable(head)}` shares no history with {base}. Pass `--base` the branch that it started from."
    )
