"""Draws warnings from real history for a reader to label, one JSON object to a line.

python benchmarks/draw.py CLONE... [--warnings 100] [--least-lines 20] > drawn.jsonl

The clones take turns, each from its newest merged change backwards, until there are enough warnings. So that no change
or project decides the figure, a change gives at most three, chosen at random, and a project twice its even share.
Criticals are printed too, and do not count.
"""

import argparse
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from moss_review.api import Project
from moss_review.git.history import MergedChange, merged_changes
from moss_review.model.report import Finding, Report, Severity

MOST_FROM_A_CHANGE = 3
SOURCE = ("py", "js", "jsx", "mjs", "ts", "tsx", "vue", "svelte", "go", "rs", "java", "cs", "c")


def added_lines(project: Project, change: MergedChange) -> int:
    paths = [f"*.{extension}" for extension in SOURCE]
    counts = project.repository.git("diff", "--numstat", change.base, change.head, "--", *paths, ":!*test*", ":!*spec*")
    # git counts no lines in a binary file.
    return sum(int(line.split()[0]) for line in counts.splitlines() if not line.startswith(b"-"))


def changes_of(clone: Path, project: Project, arguments: argparse.Namespace) -> Iterator[tuple[Path, MergedChange]]:
    """Most merges bump a version or edit the docs. Leaving them out saves hours, and loses few warnings."""
    for change in merged_changes(project.repository, arguments.changes):
        if added_lines(project, change) >= arguments.least_lines:
            yield clone, change


def some(report: Report, severity: Severity, seed: str) -> list[Finding]:
    findings = [finding for finding in report.findings if finding.severity is severity]
    return random.Random(seed).sample(findings, min(len(findings), MOST_FROM_A_CHANGE))


def print_finding(clone: Path, change: MergedChange, finding: Finding) -> None:
    where = {"clone": str(clone), "base": change.base, "head": change.head, "path": finding.path, "line": finding.line}
    print(
        json.dumps({**where, "level": finding.severity, "rule": finding.rule, "message": finding.message}), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--warnings", type=int, default=100)
    parser.add_argument("--least-lines", type=int, default=20, help="of source outside the tests, that a change adds")
    parser.add_argument("--changes", type=int, default=1000, help="how far back to go in each clone")
    arguments = parser.parse_args()
    projects = {clone: Project(clone) for clone in arguments.clones}
    rounds = zip_longest(*(changes_of(clone, project, arguments) for clone, project in projects.items()))
    most_from_a_project = 2 * arguments.warnings // len(projects)
    drawn, reviewed = Counter[Path](), 0
    for clone, change in (turn for turns in rounds for turn in turns if turn):
        room = min(most_from_a_project - drawn[clone], arguments.warnings - drawn.total())
        if not room:
            continue
        report = projects[clone].review(base=change.base, head=change.head)
        warnings = some(report, Severity.WARNING, change.head)[:room]
        for finding in warnings + some(report, Severity.CRITICAL, change.head):
            print_finding(clone, change, finding)
        for error in report.errors:
            print(f"{clone} {change.head[:10]} is incomplete: {error}", file=sys.stderr)
        drawn[clone] += len(warnings)
        reviewed += 1
        print(f"{reviewed} changes, {drawn.total()} warnings", file=sys.stderr)
        if drawn.total() == arguments.warnings:
            break


if __name__ == "__main__":
    main()
