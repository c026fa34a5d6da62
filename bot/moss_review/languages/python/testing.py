"""Which Python code is a test, by the names that all its test runners go by."""

import re

from moss_review.languages.language import Resolving
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol

TEST_FILE = re.compile(
    r"(^|/)(tests?|unittests|testing|__tests__|\w+_tests)/|(^|/)(test_[^/]*|[^/]*_tests?|tests|conftest)\.py$"
)
COLLECTED_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")


def is_test_file(path: str) -> bool:
    return bool(TEST_FILE.search(path))


def is_test(resolver: Resolving, symbol: Symbol) -> bool:
    is_function = symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.is_local and not symbol.has(Trait.PROPERTY)
    return is_function and symbol.name.startswith("test") and not resolver.supplier.other_names(symbol)
