"""Measures `search`: how often it finds the answers that `questions.py` knows, and how long warm queries take.

python benchmarks/search.py recall CHECKOUT... [--model NAME_OR_FOLDER]... [--cache-dir DIR] [--show]
python benchmarks/search.py latency CHECKOUT... [--cache-dir DIR]

The weights were fitted on linkding, httpx, gin, bat, hono, jsoup and cqs. The other projects of `questions.toml` are
for reporting: fit nothing to their misses.
"""

import argparse
import json
import math
import random
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median, quantiles

from msgspec.structs import replace
from questions import Case, cases

from moss_review.api import Project
from moss_review.frameworks.knowledge import Knowledge
from moss_review.model.diff import Tree
from moss_review.queries.search import search
from moss_review.queries.support.search.terms import words
from moss_review.queries.support.searching import searcher
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase
from moss_review.tools.embedding.embedder import open_embedder
from moss_review.tools.embedding.model import DEFAULT_MODEL

DEPTHS = (1, 5, 20)
TIMED = 60


def with_model(project: Project, model: str) -> Workspace:
    """A workspace of its own, so that nothing computed for another model is reused."""
    shared = project.workspace()
    code = Codebase(Tree(shared.code.id, shared.code.blobs), project.index, shared.code.settings, Knowledge)
    embedder = open_embedder(project.index.store, model, Path.cwd())
    return replace(shared, code=code, tools=replace(shared.tools, embedder=lambda: embedder))


def rank_of(workspace: Workspace, case: Case, *, by_words: bool) -> float:
    """Of the first right answer. It is infinite if there is none among the first twenty."""
    found = search(workspace, case.question, limit=DEPTHS[-1], words=by_words).symbols()
    return next((rank for rank, address in enumerate(found, 1) if address in case.answers), math.inf)


def report(model: str, group: str, ranks: list[float]) -> None:
    recalls = ", ".join(f"at {depth} {mean(rank <= depth for rank in ranks):.1%}" for depth in DEPTHS)
    reciprocal = mean(1 / rank for rank in ranks)
    print(f"{model or 'words alone'}, {group}: {len(ranks)} questions, {recalls}, MRR {reciprocal:.3f}", flush=True)


def recall(arguments: argparse.Namespace) -> None:
    pooled = defaultdict[tuple[str, str], list[float]](list)
    for checkout in arguments.checkouts:
        with Project(checkout, arguments.cache_dir) as project:
            asked = cases(project, checkout)
            for model in ["", *(arguments.model or [DEFAULT_MODEL])]:
                workspace, started = with_model(project, model), time.process_time()
                if model and (embedded := sum(searcher(workspace).embed(searcher(workspace).unembedded()))):
                    print(f"{model}: {embedded / (time.process_time() - started):.0f} vectors a CPU second")
                ranks = [rank_of(workspace, case, by_words=not model) for case in asked]
                report(model, checkout.name, ranks)
                for case, rank in zip(asked, ranks, strict=True):
                    pooled[model, case.kind].append(rank)
                    pooled[model, "all"].append(rank)
                    if arguments.show and rank > 5:
                        print(f"  missed: {case.question} -> {', '.join(sorted(case.answers))}")
    for (model, kind), ranks in sorted(pooled.items()):
        report(model, kind, ranks)


def latency(checkout: Path, arguments: argparse.Namespace) -> None:
    """Each symbol is asked about once, so no answer is simply remembered."""
    with Project(checkout, arguments.cache_dir) as project:
        code = project.workspace().code
        files = code.load(path for path in code.source_paths if not code.is_test(path))
    functions = [symbol for file in files for symbol in file.symbols if symbol.kind in ("function", "method")]
    random.Random(0).shuffle(functions)
    cache = ["--cache-dir", str(arguments.cache_dir.absolute())] if arguments.cache_dir else []
    command, pipe = [Path(sys.executable).with_name("moss-review"), "batch", *cache], subprocess.PIPE
    with subprocess.Popen(command, cwd=checkout, stdin=pipe, stdout=pipe, text=True, bufsize=1) as batch:
        for query in ("search", "impact", "tests"):
            seconds = []
            for symbol in (functions.pop() for _ in range(TIMED)):
                asked = " ".join(words(symbol.qualified)) if query == "search" else symbol.address
                started = time.perf_counter()
                print(query, shlex.quote(asked), file=batch.stdin)
                answer = batch.stdout.readline()
                seconds.append(time.perf_counter() - started)
                if "error" in json.loads(answer):
                    sys.exit(answer)
            slow = quantiles(seconds, n=10)[-1]
            print(f"{query}: median {median(seconds) * 1000:.0f} ms, nine in ten under {slow * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("recall", "latency"))
    parser.add_argument("checkouts", type=Path, nargs="+")
    parser.add_argument("--model", action="append", help="compare this one with words alone")
    parser.add_argument("--cache-dir", type=Path)
    parser.add_argument("--show", action="store_true", help="print each question that the first five miss")
    arguments = parser.parse_args()
    if arguments.measure == "recall":
        recall(arguments)
    else:
        for checkout in arguments.checkouts:
            latency(checkout, arguments)


if __name__ == "__main__":
    main()
