"""Indexes the whole work tree now, so that later reviews and questions find it cached."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moss_review.api import Project
from moss_review.cli.console import remark, write
from moss_review.cli.options import add_cache_option, open_project
from moss_review.index.snapshot import Snapshot
from moss_review.model.errors import ReviewError
from moss_review.model.prose import counted

SECONDS_BETWEEN_REMARKS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--search", action="store_true", help="also rank words now, and not on the first search")
    parser.add_argument("--embed", action="store_true", help="do that, and compute the vectors for search by meaning")
    parser.add_argument("--ref", default="", metavar="NAME", help="index this one of the settings' `references`")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_cache_option(parser)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances the bar. A log gets a line now and then in its place."""
    if not sys.stderr.isatty():
        yield _remarking(label, total)
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=total)
        yield lambda count: progress.advance(task, count)


def _remarking(label: str, total: int) -> Callable[[int], None]:
    done, last = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, last
        done += count
        if time.monotonic() - last > SECONDS_BETWEEN_REMARKS:
            last = time.monotonic()
            remark(f"{label}: {min(done, total)} of {total}")

    return advance


def _index(code: Snapshot) -> dict[str, int]:
    counts = {"files": len(code.paths), "sources": len(code.source_paths)}
    with progress_bar("Indexing", counts["sources"]) as advance:
        code.fill(advance)
    if not code.index.store.is_kept:
        raise ReviewError("The index could not be written. Choose a writable folder with `--cache-dir`.")
    return counts


def _index_for_search(project: Project, ref: str, embed: bool) -> dict[str, int]:
    from moss_review.queries.support.searching import checkout, searcher

    workspace = project.workspace()
    counts, finder = _index(checkout(workspace, ref).code), searcher(workspace, ref)
    with progress_bar("Ranking words", counts["sources"]) as advance:
        finder.table.fill(advance)
    if embed:
        missing = finder.unembedded()
        counts["embedded"] = len(missing)
        with progress_bar("Embedding", len(missing)) as advance:
            for done in finder.embed(missing):
                advance(done)
    return counts


def run(arguments: argparse.Namespace) -> int:
    with open_project(arguments) as project:
        if arguments.search or arguments.embed or arguments.ref:
            counts = _index_for_search(project, arguments.ref, arguments.embed)
        else:
            counts = _index(project.snapshot())
    text = f"Indexed {counted(counts['files'], 'file')}, {counts['sources']} of them source code."
    text += f" Computed {counted(counts['embedded'], 'vector')}." if arguments.embed else ""
    write(json.dumps(counts) if arguments.format == "json" else text)
    return 0
