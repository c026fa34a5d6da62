"""Parses changed JSON, TOML and YAML, with an eye for the dialects that a strict parser would wrongly refuse."""

import json
import re
from posixpath import basename

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.model.prose import code
from moss_review.model.report import FileDiff
from moss_review.resolve.codebase import Codebase

LARGEST = {"JSON": 2_000_000, "TOML": 200_000, "YAML": 400_000}
"""Larger ones are lock files and dumps, which a program wrote."""
STRICT_JSON = ("package.json", "package-lock.json", "composer.json", "manifest.json")
LENIENT_JSON = re.compile(
    r"(^|/)(\.\w[^/]*/.*|\.[^/]*|([tj]sconfig|appsettings|launchSettings|devcontainer|deno|biome|turbo|wrangler)[^/]*)$"
)
"""Settings of editors and tools, whose readers take comments and trailing commas."""
STRING = r'"(?:\\.|[^"\\\n])*"'
COMMENT = re.compile(rf"({STRING})|//.*|(?s:/\*.*?(?:\*/|\Z))")
TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*[\]}}])")
TEMPLATE = re.compile(r"(?<!\$)\{\{|\{%|<%|\$\{(?!\{)|\$\w|@\w+@")


class ParseError(Struct, frozen=True):
    line: int
    problem: str
    is_sure: bool = True


def data_error(review: Review, file: FileDiff) -> tuple[int, str, bool] | None:
    path = file.path
    format = {"json": "JSON", "toml": "TOML"}.get(path.rpartition(".")[2], "YAML")
    if review.head.size(path) > LARGEST[format] or not (error := _error_in(review.head, path, format)):
        return None
    if file.old_path and _error_in(review.base, file.old_path, format):
        return None
    # A template becomes data only once it is filled in.
    lines = review.head.lines(path)
    near = lines[max(0, error.line - 2) : error.line + 1]
    added = [lines[line - 1] for line in review.added_lines(path) if line <= len(lines)]
    if any(map(TEMPLATE.search, near)) or any(line.lstrip().startswith(("{{", "{%", "<%")) for line in added):
        return None
    return error.line, f"This file is not valid {format}: {code(error.problem, 120)}.", error.is_sure


def _error_in(side: Codebase, path: str, format: str) -> ParseError | None:
    try:
        # Masking a secret could change the syntax. Only the parser's own words are quoted.
        text = side.unmasked(path).decode("utf-8-sig")
        if format == "JSON":
            return _json_error(path, text) if text.strip() else None
        return _toml_error(text) if format == "TOML" else _yaml_error(text)
    except (ValueError, RecursionError):
        return None


def _json_error(path: str, text: str) -> ParseError | None:
    strict = _strict_json_error(text)
    if not strict or basename(path) in STRICT_JSON:
        return strict
    plain = COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    if lenient := _strict_json_error(TRAILING_COMMA.sub(lambda found: found[1] or "", plain)):
        # Some files hold one document a line.
        return ParseError(lenient.line, lenient.problem, is_sure=lenient.problem != "Extra data")
    # A comment is written on purpose, and shows a lenient reader. A trailing comma seldom is.
    if plain != text or LENIENT_JSON.search(path):
        return None
    return _trailing_comma(text)


def _strict_json_error(text: str) -> ParseError | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        comma = _trailing_comma(text[: error.pos + 200])
        # Versions of Python word and place this one differently.
        is_comma = comma and text[: error.pos + 1].rstrip("]} \t\r\n").endswith(",")
        return ParseError(comma.line, comma.problem) if comma and is_comma else ParseError(error.lineno, error.msg)
    return None


def _trailing_comma(text: str) -> ParseError | None:
    comma = next((found for found in TRAILING_COMMA.finditer(text) if not found[1]), None)
    return ParseError(text.count("\n", 0, comma.start()) + 1, "Trailing comma", is_sure=False) if comma else None


def _toml_error(text: str) -> ParseError | None:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        problem, _, where = str(error).rpartition(" (at ")
        lines = text.split("\n")
        line = int(found[0]) if (found := re.search(r"\d+", where)) else len(lines)
        # TOML 1.1 has more escapes, and lets an inline table have line breaks and a trailing comma.
        may_be_newer = re.search(r"\{[^}]*$|,\s*\}|\\[ex]|\d\d:\d\d", lines[line - 1])
        return None if may_be_newer else ParseError(line, problem)
    return None


def _yaml_error(text: str) -> ParseError | None:
    import yaml

    try:
        # Events alone, so that tags which only the file's own reader knows are no error.
        for _ in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            pass
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # Parsers disagree about tabs, escapes and what may stand unquoted inside brackets.
        is_disputed = "\t" in "".join(text.split("\n")[line - 1 : line]) or re.search(
            "flow|escape", str(error.context) + str(error.problem)
        )
        return ParseError(line, error.problem or "", is_sure=not is_disputed)
    except yaml.YAMLError:
        return None
    return None
