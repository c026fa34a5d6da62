"""Gives `task` the subject of a real commit, on its parent, and counts how often it names a function that changed.

python benchmarks/task.py REPOSITORY... [--commits 30] [--embed] [--cache-dir DIR] [--show]

The commits are the latest that are no merge and edit an existing function outside the tests, whatever their subject.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from edits import Commit, commits, edited_functions
from measuring import git, scratch_clone

from moss_review.api import Project
from moss_review.queries.support.searching import searcher
from moss_review.queries.task import task


def cases(project: Project, folder: Path) -> Iterator[tuple[Commit, set[str]]]:
    settings = project.workspace().code.settings
    for commit in commits(folder):
        if edited := edited_functions(project, settings, commit):
            yield commit, edited


def score(source: Path, arguments: argparse.Namespace) -> Counter[str]:
    count = Counter[str]()
    with scratch_clone(source) as folder, Project(folder, arguments.cache_dir) as project:
        for commit, edited in islice(cases(project, folder), arguments.commits):
            git(folder, "checkout", "--quiet", "--force", commit.parent)
            workspace = project.workspace()
            if arguments.embed:
                sum(searcher(workspace).embed(searcher(workspace).unembedded()))
            named = task(workspace, commit.subject).symbols()
            count.update(commits=1, named=not edited.isdisjoint(named), top5=not edited.isdisjoint(named[:5]))
            if arguments.show and edited.isdisjoint(named):
                print(f"  missed on {commit.parent[:8]}: {commit.subject} -> {', '.join(sorted(edited)[:3])}")
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=30, help="how many of each repository")
    parser.add_argument("--embed", action="store_true", help="compute the vectors first")
    parser.add_argument("--cache-dir", type=Path, help="keeps the vectors for the next run")
    parser.add_argument("--show", action="store_true", help="print each miss")
    arguments = parser.parse_args()
    total = Counter[str]()

    def report(name: object, count: Counter[str]) -> None:
        named, top = (count[key] / max(count["commits"], 1) for key in ("named", "top5"))
        print(f"{name}: {count['commits']} commits, named {named:.0%}, among the first five {top:.0%}", flush=True)

    for repository in arguments.repositories:
        total += (count := score(repository, arguments))
        report(repository, count)
    report("all", total)


if __name__ == "__main__":
    main()
