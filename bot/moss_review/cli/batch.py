"""Answers many questions from one loaded index: one command a line in, one line of JSON out.

Arguments are quoted as in a shell. `search "retry" | impact` asks the second query about each symbol that the
first one found. A command that fails gives {"error": ...}, and the next is read all the same.
"""

import argparse
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

from msgspec import to_builtins

from moss_review.cli.console import ArgumentParser, write
from moss_review.cli.main import explain
from moss_review.cli.options import add_cache_option
from moss_review.cli.query import as_json, query_parser
from moss_review.cli.session import Session
from moss_review.model.errors import ReviewError
from moss_review.model.prose import code, nearest
from moss_review.queries.support.budget import printed_tokens
from moss_review.queries.support.declaration import Query, query_names
from moss_review.queries.support.workspace import Workspace

MOST_FED = 50
PIECE = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+"|(\|)""")
"""A pipe, or quoted text in which a pipe is only a character."""

Stage = tuple[Query, dict[str, object]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("json",), default="json")
    add_cache_option(parser)


def run(arguments: argparse.Namespace) -> int:
    with closing(Session(Path(), arguments.cache_dir)) as session:
        session.project()  # Outside a repository, this fails before any line is read.
        for raw in sys.stdin.buffer:
            line = raw.decode("utf-8-sig", errors="replace").strip()
            if line and not line.startswith("#"):
                write(reply(session.workspace, line))
    return 0


def reply(current: Callable[[], Workspace], line: str) -> str:
    try:
        first, *rest = [_stage(words) for words in split_pipeline(line)]
        workspace = current()
        answer = first[0].ask(workspace, first[1])
        return as_json(_feed(workspace, answer.symbols(), rest) if rest else answer)
    except Exception as error:
        return as_json({"error": explain(error)})


def split_pipeline(line: str) -> list[list[str]]:
    pipes = [match.start() for match in PIECE.finditer(line) if match[1]]
    try:
        return [shlex.split(line[start + 1 : end]) for start, end in zip([-1, *pipes], [*pipes, None], strict=True)]
    except ValueError as error:
        raise ReviewError(f"Cannot read this line: {str(error).lower()}. Quote it as in a shell.") from None


@cache
def _command(name: str) -> tuple[Query, ArgumentParser]:
    if name not in (names := query_names()):
        hint = nearest(name, names) or f" Use one of {', '.join(names)}."
        raise ReviewError(f"There is no query {code(name)}.{hint}")
    query = Query(name)
    parser = query_parser(query, add_help=False)
    parser.add_argument("--format", choices=("json",))
    return query, parser


def _stage(words: list[str]) -> Stage:
    if not words:
        raise ReviewError("One side of a `|` is empty. Put a query on each.")
    query, parser = _command(words[0])
    return query, {name: value for name, value in vars(parser.parse_args(words[1:])).items() if name != "format"}


def _feed(workspace: Workspace, symbols: list[str], stages: list[Stage]) -> dict[str, object]:
    left_out = 0
    for query, given in stages:
        if not query.parameters or (first := query.parameters[0].name) != "symbol" or first in given:
            raise ReviewError(f"This `{query.name}` cannot be fed. After a `|`, put a query without its SYMBOL.")
        tokens = query.checked({**given, first: ""}).get("tokens")
        fed, symbols, results = list(dict.fromkeys(symbols)), [], list[dict[str, object]]()
        for symbol in fed[:MOST_FED]:
            arguments = {**given, first: symbol}
            if isinstance(tokens, int):
                # The budget is for the whole line, so each answer gets what the ones before it left.
                frame = {"results": [*results, {"input": symbol}], "left_out": left_out + len(fed)}
                arguments["tokens"] = max(1, tokens - printed_tokens(frame))
            try:
                answer = query.ask(workspace, arguments)
            except ReviewError as error:
                if tokens is None:
                    results.append({"input": symbol, "error": str(error)})
            else:
                results.append({"input": symbol, **to_builtins(answer)})
                symbols += answer.symbols()
        left_out += len(fed) - len(results)
    return {"results": results, "left_out": left_out}
