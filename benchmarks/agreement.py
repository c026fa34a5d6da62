"""Checks that `impact`, `graph` and a review name the same certain callers for every function of a repository.

python benchmarks/agreement.py REPOSITORY... [--commit REF]

It reads a copy of the commit, and prints each function on which they differ. The status is 1 if there is one.
A function's calls of itself are left out. A review lists no test as a caller, and at most ten callers.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from moss_review.api import Project
from moss_review.change import bulk
from moss_review.driver import summary
from moss_review.graph.reach.suite import Suite
from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol
from moss_review.queries.graph import graph
from moss_review.queries.impact import impact


def git(folder: Path | str, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "-C", str(folder), "-c", "user.name=-", "-c", "user.email=-", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def copy_as_one_change(repository: Path, commit: str, folder: str) -> None:
    """The copy's last commit adds every file, so that its review describes every function."""
    git(folder, "init", "--quiet")
    git(folder, "commit", "--allow-empty", "--message", "Nothing")
    subprocess.run(["tar", "-x", "-C", folder], input=git(repository, "archive", commit), check=True)
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--message", "Everything")


def others(function: Symbol, callers: set[str]) -> set[str]:
    return {caller for caller in callers if not f"{caller}.".startswith(f"{function.address}.")}


def compare(project: Project) -> tuple[int, int, int]:
    """How many functions there are, how many certain callers they have, and on how many functions answers differ."""
    changes = project.review(base="HEAD~", head="HEAD", only=["broken-override"]).changes
    in_review = {f"{each.path}::{each.symbol}": each.callers for each in changes if not each.in_test}
    workspace = project.workspace()
    in_graph = defaultdict[str, set[str]](set)
    for edge in graph(workspace, certain=True).edges:
        if edge.kind == "call":
            in_graph[edge.target].add(edge.source)

    code = workspace.code
    symbols = [symbol for file in code.load(code.source_paths) for symbol in file.symbols]
    tests = {symbol.address for symbol in symbols if code.derived(Suite).holds(symbol)}
    functions = {symbol.address: symbol for symbol in symbols if symbol.kind in (Kind.FUNCTION, Kind.METHOD)}
    callers = differing = 0
    for address, function in functions.items():
        expected = others(function, in_graph[address])
        listed = impact(workspace, address).callers
        of_impact = others(function, {each.address for each in listed if each.certain and each.kind == "call"})
        faults = [f"impact and graph differ on {sorted(of_impact ^ expected)}"] if of_impact != expected else []
        if address in in_review:
            of_review = others(function, {f"{each.path}::{each.symbol}" for each in in_review[address]})
            is_whole = len(in_review[address]) < summary.MOST_CALLERS
            wrong = of_review ^ (expected - tests) if is_whole else of_review - expected
            faults += [f"the review and graph differ on {sorted(wrong)}"] if wrong else []
        if faults:
            print(f"{address}: {'; '.join(faults)}")
        callers += len(expected)
        differing += bool(faults)
    print(f"the review described {len(functions.keys() & in_review.keys())} functions")
    return len(functions), callers, differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commit", default="HEAD")
    arguments = parser.parse_args()
    # A review spares itself the callers of very many new functions, and here we want them all.
    summary.MOST_TRACED = bulk.MOST_ADVISED = sys.maxsize
    agree = True
    for repository in arguments.repositories:
        with tempfile.TemporaryDirectory() as folder:
            copy_as_one_change(repository, arguments.commit, folder)
            with Project(folder) as project:
                functions, callers, differing = compare(project)
        print(f"{repository}: {functions} functions, {callers} certain callers, {differing} functions differ")
        agree &= not differing
    sys.exit(not agree)


if __name__ == "__main__":
    main()
