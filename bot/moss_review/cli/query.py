"""Offers a query as a command."""

import argparse
from bisect import bisect_right
from collections.abc import Mapping
from typing import get_args

from msgspec import to_builtins

from moss_review.cli.console import ArgumentParser, write
from moss_review.cli.options import add_cache_option, open_project
from moss_review.model.errors import ReviewError
from moss_review.model.secrets import mask, mask_strings
from moss_review.queries.support.budget import printed_tokens
from moss_review.queries.support.declaration import Query
from moss_review.queries.support.workspace import Workspace
from moss_review.report.escape import json_text, plain

ANSWER_FORMATS = ("text", "json", "mermaid")


def query_parser(query: Query, *, add_help: bool = True) -> ArgumentParser:
    """Arguments that are left out stay out of the result, so that the query's own defaults apply."""
    parser = ArgumentParser(prog=f"moss-review {query.name}", description=query.doc, add_help=add_help)
    for parameter in query.parameters:
        kind, *_, meta = get_args(parameter.annotation)
        name, default = parameter.name, parameter.default
        help_text = meta.description + (
            "" if default in (parameter.empty, None, "", False) else f" (default: {default})"
        )
        flag = f"--{name.replace('_', '-')}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            parser.add_argument(name, nargs="?", metavar=name.upper(), default=argparse.SUPPRESS, help=help_text)
        elif kind is bool:
            parser.add_argument(flag, action="store_true", default=argparse.SUPPRESS, help=help_text)
        else:
            parser.add_argument(flag, default=argparse.SUPPRESS, help=help_text)
    return parser


def as_json(answer: object) -> str:
    """On one line."""
    return json_text(mask_strings(to_builtins(answer)), indent=None).removesuffix("\n")


def run_query(name: str, words: list[str]) -> int:
    query = Query(name)
    parser = query_parser(query)
    parser.add_argument("--format", choices=ANSWER_FORMATS, default="text")
    add_cache_option(parser)
    arguments = parser.parse_args(words)
    given = {key: value for key, value in vars(arguments).items() if key not in ("format", "cache_dir")}
    with open_project(arguments) as project:
        write(answer_in(arguments.format, query, project.workspace(), given))
    return 0


def answer_in(format: str, query: Query, workspace: Workspace, given: Mapping[str, object]) -> str:
    answer = query.ask(workspace, given)
    if format == "json":
        return as_json(answer)
    if format == "text":
        return plain(mask(answer.text()))
    if (edges := answer.diagram()) is None:
        raise ReviewError("This answer is not a graph. `graph` and `impact` can be drawn.")
    from moss_review.report.mermaid import flowchart

    def chart(count: int) -> str:
        certain = [(start, end) for start, end, certain in edges[:count] if certain]
        return mask(flowchart(certain, possible=[(start, end) for start, end, _ in edges[:count]]))

    tokens = query.checked(given).get("tokens")
    if not isinstance(tokens, int):
        return chart(len(edges))
    return chart(bisect_right(range(1, len(edges) + 1), tokens, key=lambda count: printed_tokens(chart(count))))
