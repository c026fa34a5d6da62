"""Which of the project's pytest tests a change could affect."""

from collections.abc import Iterator
from itertools import zip_longest
from posixpath import basename

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.graph.reach.search import reach_of
from moss_review.languages.registry import is_source
from moss_review.model.facts import Import
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

IMPORTERS = 3
"""Any test that imports a module shows whether its new imports work."""


class Chosen(Struct, frozen=True):
    by_symbol: dict[Symbol, list[str]]
    """The ids of the tests that reach each symbol of head, likeliest first."""
    tests: list[str] | None
    """None for the whole suite."""


def choose_tests(review: Review) -> Chosen:
    by_symbol: dict[Symbol, list[str]] = {}
    others: list[str] = []
    is_open = False
    for code, symbol, most in _subjects(review):
        reached = reach_of(code, symbol)
        if code is review.head and most is None:
            by_symbol[symbol] = [test.id for test in reached.tests]
            # Something may call it in a way that the index cannot follow, so any test might.
            is_lost = reached.verdict == "unknown" and not reached.tests
            is_open |= is_lost and symbol.is_callable and not code.is_test(symbol.path)
        else:
            paths = [test.path if code is review.head else review.new_path(test.path) for test in reached.tests]
            tests = zip(paths, reached.tests[:most], strict=False)
            others += [path + test.id.removeprefix(test.path) for path, test in tests if path]
    turns = zip_longest(*by_symbol.values(), others)
    return Chosen(by_symbol, None if is_open else list(dict.fromkeys(test for turn in turns for test in turn if test)))


def covers(chosen: set[str], test: str) -> bool:
    """Whether a result's id is one of these, or one of their cases."""
    return test.partition("[")[0] in chosen


def _subjects(review: Review) -> Iterator[tuple[Codebase, Symbol, int | None]]:
    """The symbols whose tests are wanted, each with how many."""
    for change in review.changes:
        if change.symbol.path.endswith(".py") and change.kind != "cosmetic":
            if change.new:
                yield review.head, change.new, None
            # Whatever still uses the old name no longer leads anywhere in head.
            if change.old and (change.moved or not change.new):
                yield review.base, change.old, None
    for file, old, new in review.sources:
        if not file.path.endswith(".py"):
            continue
        if old and not (new and new.path == old.path):
            yield review.base, old.module, None
        elif old and new and _imports(old) - _imports(new):
            yield review.head, new.module, None
        elif new and (not old or _imports(new) - _imports(old)):
            yield review.head, new.module, IMPORTERS
    for file in review.files:
        if not is_source(file.path):
            yield from ((review.head, symbol, None) for symbol in _readers(review.head, file.old_path or file.path))


def _imports(file: SourceFile) -> set[tuple[str, str, str]]:
    found = [file[index] for index in (*file.facts.imports, *file.facts.wildcards)]
    return {(each.module, each.name, each.alias) for each in found if isinstance(each, Import) and not each.scope}


def _readers(code: Codebase, path: str) -> set[Symbol]:
    """The code that names a file of data in a string."""
    name = basename(path)
    word = max(name.replace("-", ".").split("."), key=len)
    return {
        file.symbol_at(number)
        for file in code.load(
            each for each in code.containing(word) if each.endswith(".py") and name in code.text(each)
        )
        for number, line in enumerate(code.lines(file.path), 1)
        if any(f"{before}{name}{quote}" in line for quote in "\"'" for before in (quote, "/"))
    }
