"""Reads which functions the commits of a repository edited. It serves `task.py` and `questions.py`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import git

from moss_review.api import Project
from moss_review.frameworks.knowledge import Knowledge
from moss_review.git.hunks import between
from moss_review.model.settings import Settings
from moss_review.resolve.codebase import Codebase

PULL_REQUEST_NUMBER = re.compile(r"\s*\(#\d+\)$")
MOST_COMMITS = 3000


class Commit(NamedTuple):
    id: str
    parent: str
    subject: str
    paths: list[str]


def commits(folder: Path) -> Iterator[Commit]:
    """Those that are no merge, the latest first."""
    options = "--no-merges", "--min-parents=1", "--no-renames", "--name-only", "--format=%x00%H %P %s"
    for record in git(folder, "log", f"-{MOST_COMMITS}", *options).split("\0")[1:]:
        heading, *paths = filter(None, record.split("\n"))
        commit, parent, subject = heading.split(" ", 2)
        yield Commit(commit, parent, PULL_REQUEST_NUMBER.sub("", subject), paths)


def edited_functions(project: Project, settings: Settings, commit: Commit) -> set[str]:
    """The addresses of the functions outside the tests that its parent has and that it edits."""
    repository = project.repository
    diff = between(repository, repository.tree(commit.parent), repository.tree(commit.id), commit.parent)
    base, edited = Codebase(diff.base, project.index, settings, Knowledge), set()
    for changed in diff.files:
        if not changed.old_path or base.is_test(changed.old_path) or not (file := base.source(changed.old_path)):
            continue
        for hunk in changed.hunks:
            # Added lines edit a function only if they have it on both sides.
            spans = [(line, line) for line in hunk.removed] or [(hunk.old_start, hunk.old_start + 1)]
            edited |= {
                symbol.address
                for symbol in file.symbols
                if symbol.kind in ("function", "method")
                and any(first in symbol.lines and last in symbol.lines for first, last in spans)
            }
    return edited
