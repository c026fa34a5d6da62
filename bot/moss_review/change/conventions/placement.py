"""Where tests lie, what their files are called, and what shape they have."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename

from moss_review.change.conventions.choices import Choice
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code as quoted
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

TEST_NAME = re.compile(r"(?P<front>tests?_).+(?P<suffix>\.\w+)$|.+?(?P<back>(?:[_.]tests?|\.spec|Tests?)\.\w+)$")
GROUP = "test files"


def is_test_module(code: Codebase, path: str) -> bool:
    return bool(TEST_NAME.match(basename(path))) and code.is_test(path)


def location(path: str) -> str:
    return "in a folder of tests" if is_kind(path, PathKind.TEST_LIKE) else "beside the code"


def name_pattern(path: str) -> str:
    found = TEST_NAME.match(basename(path))
    pattern = "" if not found else f"{found['front']}*{found['suffix']}" if found["front"] else f"*{found['back']}"
    return f"named `{pattern}`"


ASPECTS = (location, name_pattern)
"""Each says something of a test file's path, in words that follow "is" or "are"."""


def shapes_of_tests(code: Codebase, file: SourceFile, symbols: Sequence[Symbol]) -> Iterator[Choice]:
    language, resolver = code.language(file), code.resolver(file)
    for symbol in symbols if code.is_test(file.path) else ():
        if language.liveness.is_test(resolver, symbol):
            shape = "method" if symbol.is_member else "plain function"
            yield Choice("tests", f"are {shape}s", symbol, symbol.line, f"{quoted(symbol.name)} is a {shape}")
