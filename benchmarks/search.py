"""Measures `search`: its recall on cqs's evaluation, and how long warm queries take in `batch`.

python benchmarks/search.py recall CQS_CHECKOUT [--model NAME_OR_FOLDER]... [--cache-dir DIR] [--show]
python benchmarks/search.py latency CHECKOUT [--cache-dir DIR]

The questions and their answers are the development split of github.com/jamie8johnson/cqs, by its authors. A hit is
the gold chunk's file and name. Its JSON files are not source code, so they are never indexed.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

from msgspec.structs import replace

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

QUESTIONS = "evals/queries/v3_dev.v2.json"
DEPTHS = (1, 5, 20)
TIMED = 60


def with_model(project: Project, model: str) -> Workspace:
    """A workspace of its own, so that nothing computed for another model is reused."""
    shared = project.workspace()
    code = Codebase(Tree(shared.code.id, shared.code.blobs), project.index, shared.code.settings, Knowledge)
    embedder = open_embedder(project.index.store, model, Path.cwd())
    return replace(shared, code=code, tools=replace(shared.tools, embedder=lambda: embedder))


def recall(arguments: argparse.Namespace) -> None:
    questions = json.loads((arguments.checkout / QUESTIONS).read_bytes())["queries"]
    with Project(arguments.checkout, arguments.cache_dir) as project:
        for model in ["", *(arguments.model or [DEFAULT_MODEL])]:
            workspace, hits, started = with_model(project, model), Counter[int](), time.process_time()
            embedded = sum(searcher(workspace).embed(searcher(workspace).unembedded())) if model else 0
            pace = f", {embedded / (time.process_time() - started):.0f} vectors a CPU second" if embedded else ""
            for question in questions:
                gold = question["gold_chunk"]
                results = search(workspace, question["query"], limit=DEPTHS[-1], words=not model).results
                found = [each.path == gold["origin"] and each.symbol.split(".")[-1] == gold["name"] for each in results]
                hits.update(depth for depth in DEPTHS if any(found[:depth]))
                if arguments.show and not any(found[:5]):
                    print(f"  missed: {question['query']} -> {gold['origin']}::{gold['name']}")
            figures = ", ".join(f"at {depth} {hits[depth] / len(questions):.1%}" for depth in DEPTHS)
            print(f"{model or 'words alone'}: {len(questions)} questions, recall {figures}{pace}", flush=True)


def latency(arguments: argparse.Namespace) -> None:
    """Each symbol is asked about once, so no answer is simply remembered."""
    with Project(arguments.checkout, arguments.cache_dir) as project:
        code = project.workspace().code
        files = code.load(path for path in code.source_paths if not code.is_test(path))
    functions = [symbol for file in files for symbol in file.symbols if symbol.kind in ("function", "method")]
    random.Random(0).shuffle(functions)
    cache = ["--cache-dir", str(arguments.cache_dir.absolute())] if arguments.cache_dir else []
    command, pipe = [Path(sys.executable).with_name("moss-review"), "batch", *cache], subprocess.PIPE
    with subprocess.Popen(command, cwd=arguments.checkout, stdin=pipe, stdout=pipe, text=True, bufsize=1) as batch:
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
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--model", action="append", help="compare this one with words alone")
    parser.add_argument("--cache-dir", type=Path)
    parser.add_argument("--show", action="store_true", help="print each question that the first five miss")
    arguments = parser.parse_args()
    {"recall": recall, "latency": latency}[arguments.measure](arguments)


if __name__ == "__main__":
    main()
