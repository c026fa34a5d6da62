"""Gives `task` the subject of a real commit, on its parent, and counts how often it names a function that changed.

python benchmarks/task.py REPOSITORY... [--commits 30] [--embed] [--cache-dir DIR] [--show]

The commits are the latest that are no merge and edit an existing function outside the tests, whatever their subject.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from moss_review.api import Project
from moss_review.frameworks.knowledge import Knowledge
from moss_review.git.compare import commits
from moss_review.queries.support.searching import searcher
from moss_review.queries.task import task
from moss_review.resolve.codebase import Codebase

PULL_REQUEST_NUMBER = re.compile(r"\s*\(#\d+\)$")


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def cases(project: Project, folder: Path) -> Iterator[tuple[str, str, set[str]]]:
    """Each commit's parent, its subject, and the addresses of the functions that it edits."""
    settings = project.workspace().code.settings
    for line in git(folder, "log", "--no-merges", "--min-parents=1", "--format=%P %H %s").splitlines():
        parent, commit, subject = line.split(" ", 2)
        diff = commits(project.repository, parent, commit)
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
        if edited:
            yield parent, PULL_REQUEST_NUMBER.sub("", subject), edited


def score(source: Path, arguments: argparse.Namespace) -> Counter[str]:
    count = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        git(folder, "clone", "--quiet", "--shared", str(source.absolute()), ".")
        with Project(folder, arguments.cache_dir) as project:
            for _, (parent, subject, edited) in zip(range(arguments.commits), cases(project, folder), strict=False):
                git(folder, "checkout", "--quiet", "--force", parent)
                workspace = project.workspace()
                if arguments.embed:
                    sum(searcher(workspace).embed(searcher(workspace).unembedded()))
                named = task(workspace, subject).symbols()
                count.update(commits=1, named=not edited.isdisjoint(named), top5=not edited.isdisjoint(named[:5]))
                if arguments.show and edited.isdisjoint(named):
                    print(f"  missed on {parent[:8]}: {subject} -> {', '.join(sorted(edited)[:3])}")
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
