"""Indexes the whole work tree now, so that later reviews and questions find it cached."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moss_review.cli.console import remark, write
from moss_review.cli.options import add_cache_option, open_project
from moss_review.model.prose import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--embed", action="store_true", help="also compute the vectors that search by meaning needs")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_cache_option(parser)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances the bar. Only a terminal gets to see it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=total)
        yield lambda count: progress.advance(task, count)


def run(arguments: argparse.Namespace) -> int:
    with open_project(arguments) as project:
        code = project.workspace().code
        sources = len(code.source_paths)
        with progress_bar("Indexing", sources) as advance:
            code.fill(advance)
        if not project.index.store.is_kept:
            remark("error: The index could not be written. Choose a writable folder with `--cache-dir`.")
            return 2
    if arguments.format == "json":
        write(f'{{"files": {len(code.paths)}, "sources": {sources}}}')
    else:
        write(f"Indexed {counted(len(code.paths), 'file')}, {sources} of them source code.")
    return 0
