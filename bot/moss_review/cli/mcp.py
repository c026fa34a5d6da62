"""Serves the queries and the review to a coding agent, by the Model Context Protocol over standard input and output.

Each call reads the work tree as it is then, so the agent's own edits count.
"""

import argparse
import json
import sys
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import anyio
import msgspec
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from msgspec import Meta, Struct

from moss_review.api import ReviewError, ReviewOptions
from moss_review.cli.bounds import bounded
from moss_review.cli.main import explain
from moss_review.cli.options import add_cache_option
from moss_review.cli.query import ANSWER_FORMATS, answer_in, as_json
from moss_review.cli.session import Session
from moss_review.model.prose import code, nearest
from moss_review.model.secrets import mask
from moss_review.queries.support.declaration import Query, query_names
from moss_review.report.escape import plain
from moss_review.report.formats import render
from moss_review.version import VERSION

INSTRUCTIONS = """Call `task` before an edit, for the code to change, what depends on it and the tests to run.
Call `review` after it, to learn what the edit broke. A symbol is named `path::Qualified.name`, or by a bare or
dotted name if only one fits. Every call sees the files as they are now."""
REVIEW_DOC = """Reviews a change: who it breaks, what no test reaches, what it left dead, what drifted, what is unsafe.

With no arguments, the work tree against its merge base with the default branch."""
DEFAULT_TOKENS = 20_000
FEWEST_TOKENS = 1000


class ReviewArguments(Struct, forbid_unknown_fields=True):
    patch: Annotated[str, Meta(description="a diff, or the file that holds it")] = ""
    staged: Annotated[bool, Meta(description="review what is about to be committed")] = False
    base: Annotated[str, Meta(description="the branch or commit to compare with")] = ""
    head: Annotated[str, Meta(description="the commit to review, in place of the work tree")] = ""
    only: Annotated[list[str] | str, Meta(description="run only these checks or rules")] = ""
    skip: Annotated[list[str] | str, Meta(description="leave out these checks or rules")] = ""
    coverage: Annotated[str, Meta(description="a Cobertura XML or LCOV file for head")] = ""
    run_tests: Annotated[bool, Meta(description="run the tests that reach the change")] = False
    mutate: Annotated[bool, Meta(description="also see if they notice faults in the changed lines")] = False
    llm: Annotated[bool, Meta(description="add one pass of a language model")] = False
    format: Literal["json", "text", "markdown"] = "json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--repo", type=Path, default=Path(), metavar="DIR", help="the repository to serve (default: the current one)")
    add("--tokens", type=int, default=DEFAULT_TOKENS, metavar="N", help="the most in one answer (default: %(default)s)")
    add_cache_option(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.tokens < FEWEST_TOKENS:
        raise ReviewError(f"`--tokens` must be {FEWEST_TOKENS} or more.")
    with closing(Session(arguments.repo.expanduser(), arguments.cache_dir)) as session:
        try:
            anyio.run(_serve, session, arguments.tokens)
        except* (BrokenPipeError, anyio.BrokenResourceError, anyio.ClosedResourceError):
            pass  # The client left without waiting for its last answer.
    return 0


async def _serve(session: Session, tokens: int) -> None:
    server: Server[object, object] = Server("moss-review", VERSION, INSTRUCTIONS)
    # One call at a time, since they share the index, but off the event loop, so that pings are still answered.
    turn = anyio.CapacityLimiter(1)

    async def list_tools() -> list[Tool]:
        return _tools()

    async def call_tool(name: str, arguments: dict[str, object]) -> CallToolResult:
        return await anyio.to_thread.run_sync(_call, session, name, arguments, tokens, limiter=turn)

    server.list_tools()(list_tools)  # type: ignore[no-untyped-call]
    server.call_tool(validate_input=False)(call_tool)
    # Left to itself, the library would close our standard output when it is done.
    with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as output:
        async with stdio_server(stdout=anyio.wrap_file(output)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


@cache
def _queries() -> dict[str, Query]:
    return {name: Query(name) for name in query_names()}


def _tools() -> list[Tool]:
    reading = ToolAnnotations(readOnlyHint=True, openWorldHint=False)
    tools = [_tool(name, query.doc, query.arguments, reading) for name, query in _queries().items()]
    for tool in tools:
        tool.inputSchema["properties"]["format"] = {"type": "string", "enum": list(ANSWER_FORMATS), "default": "json"}
    return [*tools, _tool("review", REVIEW_DOC, ReviewArguments, ToolAnnotations(destructiveHint=False))]


def _tool(name: str, doc: str, arguments: type[Struct], annotations: ToolAnnotations) -> Tool:
    (schema,) = msgspec.json.schema_components([arguments])[1].values()
    return Tool(name=name, description=doc, inputSchema=schema, annotations=annotations)


def _call(session: Session, name: str, arguments: dict[str, object], tokens: int) -> CallToolResult:
    # Agents often send null for an argument that they mean to leave out.
    given = {key: value for key, value in arguments.items() if value is not None}
    format = str(given.pop("format", "json"))
    try:
        _open(session)
        if name == "review":
            text, failed = _review(session, {**given, "format": format})
            text = bounded(text, format, tokens)
        elif name not in _queries():
            raise ReviewError(f"There is no tool {code(name)}.{nearest(name, [*_queries(), 'review'])}")
        elif format not in ANSWER_FORMATS:
            raise ReviewError(f"There is no format {code(format)}. Use one of {', '.join(ANSWER_FORMATS)}.")
        else:
            text, failed = _ask(session, _queries()[name], format, given, tokens), False
    except Exception as error:
        text, failed, format = plain(mask(explain(error))), True, "text"
    structured = json.loads(text) if format == "json" else None
    return CallToolResult(content=[TextContent(type="text", text=text)], structuredContent=structured, isError=failed)


def _open(session: Session) -> None:
    """A client may start us anywhere, and shows a tool's error more readily than a server's last words."""
    try:
        session.project()
    except ReviewError as error:
        raise ReviewError(f"{error} To name the repository, start the server with `--repo DIR`.") from None


def _ask(session: Session, query: Query, format: str, given: dict[str, object], tokens: int) -> str:
    budget = next((parameter for parameter in query.parameters if parameter.name == "tokens"), None)
    if budget is None:
        return bounded(answer_in(format, query, session.workspace(), given), format, tokens)
    # The query knows best what to leave out.
    return answer_in(format, query, session.workspace(), {"tokens": min(budget.default or tokens, tokens), **given})


def _review(session: Session, given: dict[str, object]) -> tuple[str, bool]:
    try:
        asked = msgspec.convert(given, ReviewArguments, strict=False)
    except msgspec.ValidationError as error:
        raise ReviewError(f"Bad argument for `review`: {error}. See the tool's schema.") from None
    only, skip = (
        each.replace(",", " ").split() if isinstance(each, str) else each for each in (asked.only, asked.skip)
    )
    options = ReviewOptions(
        patch=asked.patch.encode() if "\n" in asked.patch else session.folder / asked.patch if asked.patch else None,
        staged=asked.staged,
        base=asked.base or None,
        head=asked.head or None,
        only=only,
        skip=skip,
        coverage=session.folder / asked.coverage if asked.coverage else None,
        run_tests=asked.run_tests,
        mutate=asked.mutate,
        llm=asked.llm,
    )
    report, templates = session.review(options), session.project().last_templates
    text = as_json(report) if asked.format == "json" else render(report, asked.format, templates=templates)
    return text, not report.complete
