"""The changes that have landed on the default branch."""

from msgspec import Struct

from moss_review.git.process import printable, readable, records
from moss_review.git.repository import UNSHALLOW, Repository
from moss_review.model.errors import ReviewError


class MergedChange(Struct, frozen=True):
    """A merge, or a commit made on the branch itself. `base` is the branch just before it landed."""

    base: str
    head: str
    subject: str


def merged_changes(repo: Repository, count: int) -> list[MergedChange]:
    """The last changes to the default branch, or to HEAD where there is none, newest first."""
    tip = repo.default_branch() or repo.find_commit("HEAD")
    if tip is None:
        raise ReviewError("This repository has no commits. Commit something first.")
    log = repo.git(
        "log",
        "--first-parent",
        "--no-show-signature",
        "--encoding=UTF-8",
        "--format=%H %P%n%s",
        f"--max-count={max(count, 0)}",
        "-z",
        tip,
        "--",
    )
    changes = []
    for entry in records(log):
        commits, _, subject = readable(entry).partition("\n")
        head, *parents = commits.split()
        if parents:
            changes.append(MergedChange(parents[0], head, printable(subject)))
    if count > 0 and not changes and repo.is_shallow:
        raise ReviewError(f"This shallow clone holds no history to replay. {UNSHALLOW}")
    return changes
