"""Reviews the latest merged changes of some clones, and says how far the slowest lie from the usual.

python benchmarks/history.py CLONE... [--changes N]

Each review is one run of the command line, with its base indexed and its head not. Times are CPU seconds.
It exits 1 if the 99th percentile passes ten times the median, if a process passes 500 MB, or if a review is incomplete.
"""

import argparse
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import MOSS_REVIEW, Cost, cost_of, git, scratch_clone

MOST_TIMES_THE_MEDIAN = 10
MOST_MEGABYTES = 500
SLOWEST_SHOWN = 10


class Measured(NamedTuple):
    project: str
    commit: str
    size: str
    cost: Cost | None
    """None if the review was incomplete."""


def review_history(source: Path, count: int, program: str) -> Iterator[Measured]:
    with scratch_clone(source) as clone:
        heads = git(clone, "rev-list", "--first-parent", "--min-parents=1", f"--max-count={count}", "HEAD").split()
        # From the oldest on, so that the index never holds a head before its review.
        for head in reversed(heads):
            base = f"{head}^"
            git(clone, "checkout", "--quiet", "--force", "--detach", base)
            cost_of(clone, program, "index")
            try:
                cost = cost_of(clone, program, "--base", base, "--head", head)
            except subprocess.CalledProcessError:
                cost = None
            yield Measured(source.name, head[:10], git(clone, "diff", "--shortstat", base, head), cost)


def summarise(name: str, costs: list[Cost]) -> bool:
    """Prints a row, and says whether it is within the limits."""
    times = sorted(cost.seconds for cost in costs)
    usual, slow = median(times), times[math.ceil(0.99 * len(times)) - 1]
    peak = max(cost.megabytes for cost in costs)
    print(f"| {name} | {len(costs)} | {usual:.2f} | {slow:.2f} | {slow / usual:.1f} | {peak:.0f} |", flush=True)
    return slow <= MOST_TIMES_THE_MEDIAN * usual and peak <= MOST_MEGABYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--changes", type=int, default=60, help="how many of each clone")
    parser.add_argument("--program", default=MOSS_REVIEW)
    arguments = parser.parse_args()
    print("| Project | Changes | Median | 99th percentile | Ratio | Peak MB |\n|---|---|---|---|---|---|")
    reviews: list[Measured] = []
    for source in arguments.clones:
        own = list(review_history(source.resolve(), arguments.changes, arguments.program))
        if costs := [each.cost for each in own if each.cost]:
            summarise(own[0].project, costs)
        reviews += own
    complete = sorted(((each.cost, each) for each in reviews if each.cost), key=lambda pair: pair[0], reverse=True)
    passed = bool(complete) and summarise("all", [cost for cost, _ in complete])
    print("\nThe slowest:")
    for cost, each in complete[:SLOWEST_SHOWN]:
        print(f"{cost.seconds:7.2f} s {cost.megabytes:5.0f} MB  {each.project} {each.commit}  {each.size}")
    incomplete = [each for each in reviews if not each.cost]
    for each in incomplete:
        print(f"Incomplete, and not counted: {each.project} {each.commit}")
    sys.exit(0 if passed and not incomplete else 1)


if __name__ == "__main__":
    main()
