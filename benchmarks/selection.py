"""Compares the tests that `--run-tests` chooses with the whole suite: their time, and the seeded faults they catch.

Give it a clone in which the project's pytest runs, such as one with a `.venv`.
"""

import argparse
import os
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from moss_review.api import Project
from moss_review.api.tools import basic_tools
from moss_review.change.mutation import Mutant, mutants
from moss_review.change.review import Review
from moss_review.checks.tests._selection import choose_tests
from moss_review.frameworks.knowledge import Knowledge
from moss_review.git import compare
from moss_review.model.running import Order, Outcome, TestRunner
from moss_review.model.settings import Settings
from moss_review.resolve.codebase import Codebase
from moss_review.tools.runner.scratch import open_runner

SUITE_SECONDS = 600
TEST_SECONDS = 20


def changes(project: Project, start: str) -> Iterator[tuple[Review, list[tuple[str, Mutant]]]]:
    """The newest commits that change a function outside the tests, each with the faults that it could hold."""
    settings = Settings()
    tools = basic_tools(project.repository, project.index.store, settings)
    for commit in project.repository.git.text("rev-list", "--first-parent", "--min-parents=1", start).split():
        diff = compare.commits(project.repository, f"{commit}~", commit)
        base, head = (Codebase(tree, project.index, settings, Knowledge) for tree in (diff.base, diff.head))
        review = Review(diff, base, head, base, tools)
        functions = [
            change.new
            for change in review.changes
            if change.new and change.new.is_callable and (change.body_changed or not change.old)
        ]
        faults = [
            (function.path, mutant)
            for function in functions
            if function.path.endswith(".py") and not head.is_test(function.path)
            for mutant in mutants(head.syntax(function).body, function.lines)
        ]
        if faults:
            yield review, faults


@contextmanager
def cpu_time(count: Counter[str], name: str) -> Iterator[None]:
    """In milliseconds, with that of child processes."""
    start = sum(os.times()[:4])
    yield
    count[name] = round((sum(os.times()[:4]) - start) * 1000)


def catches(runner: TestRunner, tests: list[str], path: str, fault: Mutant) -> bool:
    edits = {path: fault.source}
    run = runner.run(
        Order(tests=tests, edits=edits, until_failure=True, seconds=SUITE_SECONDS, seconds_each=TEST_SECONDS)
    )
    return bool(run.bad or run.refusal)


def measure(folder: Path, project: Project, review: Review, faults: list[tuple[str, Mutant]]) -> Counter[str]:
    count, head = Counter[str](), review.head.id
    with closing(open_runner(project.repository, review.diff, review.settings)) as runner:
        with cpu_time(count, "suite time"):
            whole = runner.run(Order(tests=None, seconds=SUITE_SECONDS, seconds_each=TEST_SECONDS))
        if whole.refusal:
            raise SystemExit(f"The suite cannot start at {head}: {whole.refusal}")
        with cpu_time(count, "review time"), Project(folder) as fresh:
            report = fresh.review(base=f"{head}~", head=head, run_tests=True, only=["failing-test"])
        if report.errors:
            raise SystemExit(f"The review of {head} is incomplete: {report.errors}")
        count["findings"] = len(report.findings)
        passing = [test for test, result in whole.results.items() if result.outcome is Outcome.PASSED]
        chosen = choose_tests(review).tests
        ranks = {test: rank for rank, test in enumerate(chosen or ())}
        selected = [test for test in passing if chosen is None or test.partition("[")[0] in ranks]
        selected.sort(key=lambda test: ranks.get(test.partition("[")[0], 0))
        others = sorted(set(passing) - set(selected))
        count.update(tests=len(passing), selected=len(selected), seeded=len(faults))
        for path, fault in faults:
            if selected and catches(runner, selected, path, fault):
                count["caught"] += 1
            elif others and catches(runner, others, path, fault):
                count["missed"] += 1
                print(f"  missed at {path}:{fault.node.line}: {fault.wording}")
    return count


def print_survivors(project: Project, head: str) -> None:
    report = project.review(base=f"{head}~", head=head, mutate=True, only=["surviving-mutant", "uncovered-lines"])
    lines = [f"{each.path}:{each.line} in {each.symbol}: {each.message}" for each in report.findings]
    print(head[:8], *lines, *(each.reason for each in report.skipped), *report.errors, sep="\n  ", flush=True)


def describe(count: Counter[str]) -> str:
    return (
        f"{count['selected']} of {count['tests']} tests, "
        f"{count['review time'] / 1000:.1f} s against {count['suite time'] / 1000:.1f} s of CPU "
        f"({count['review time'] / count['suite time']:.2f}), {count['findings']} failing-test findings; "
        f"of {count['seeded']} faults the suite catches {count['caught'] + count['missed']}, "
        f"the selection {count['caught']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--start", default="HEAD", help="the newest commit to look at")
    parser.add_argument("--changes", type=int, default=20)
    parser.add_argument("--faults", type=int, default=3, help="how many to seed in each change")
    parser.add_argument("--mutate", action="store_true", help="instead, print what `--mutate` finds, to be read")
    arguments, total = parser.parse_args(), Counter[str]()
    with Project(arguments.clone) as project:
        for _, (review, faults) in zip(range(arguments.changes), changes(project, arguments.start), strict=False):
            if arguments.mutate:
                print_survivors(project, review.head.id)
                continue
            seeded = random.Random(review.head.id).sample(faults, min(arguments.faults, len(faults)))
            count = measure(arguments.clone, project, review, seeded)
            print(f"{review.head.id[:8]}: {describe(count)}", flush=True)
            total.update(count)
    if total:
        print(f"In all: {describe(total)}")


if __name__ == "__main__":
    main()
