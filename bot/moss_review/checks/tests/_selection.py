"""Which of the project's Python tests a change could affect."""

from collections.abc import Iterator
from itertools import zip_longest
from posixpath import basename

from msgspec import Struct

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.graph.reach.search import Reached, reach_of
from moss_review.languages.registry import is_source
from moss_review.model.facts import Import, Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code as quoted
from moss_review.model.report import FileDiff
from moss_review.model.settings import matches
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

IMPORTERS = 3
"""Any test that imports a module shows whether its new imports work."""
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico")
PAPERWORK = ("LICENSE", "COPYING", "NOTICE", "AUTHORS", "README", "CODEOWNERS", ".git", ".moss-review")
"""How the names begin of files that are about a project, and no part of it."""
LOADED_SOURCE = (".sql", ".sh")
"""Source in other languages that Python code is likely to run."""


class Chosen(Struct, frozen=True):
    by_symbol: dict[Symbol, list[str]]
    """The ids of the tests that reach each symbol of head, likeliest first."""
    tests: list[str] | None
    """None for the whole suite."""
    doubt: str = ""
    """Why no test can be ruled out, if so."""
    may_alter_collection: bool = False
    """Whether the change edits a file that could be the runner's settings."""


def choose_tests(review: Review) -> Chosen:
    by_symbol: dict[Symbol, list[str]] = {}
    others: list[str] = []
    file_doubts = [doubt for file in review.diff.files if (doubt := _doubt_about_file(review, file))]
    doubts = list(file_doubts)
    for code, symbol, most in _subjects(review):
        reached = reach_of(code, symbol)
        if not code.is_test(symbol.path) and _may_be_used_unseen(symbol, reached, is_sample=most is not None):
            name = symbol.path if symbol.kind is Kind.MODULE else symbol.qualified
            doubts.append(f"{quoted(name)} may be used in ways that cannot be followed")
        if code is review.head and most is None:
            by_symbol[symbol] = [test.id for test in reached.tests]
        else:
            paths = [test.path if code is review.head else review.new_path(test.path) for test in reached.tests]
            tests = zip(paths, reached.tests[:most], strict=False)
            others += [path + test.id.removeprefix(test.path) for path, test in tests if path]
    turns = zip_longest(*by_symbol.values(), others)
    chosen = list(dict.fromkeys(test for turn in turns for test in turn if test))
    if not chosen and any(map(_alters_python, review.changes)):
        doubts.append("no test is known to reach the change")
    if doubts and any(path.endswith(".py") and review.head.is_test(path) for path in review.head.paths):
        return Chosen(by_symbol, None, doubts[0], may_alter_collection=bool(file_doubts))
    return Chosen(by_symbol, chosen)


def _alters_python(change: ChangedSymbol) -> bool:
    return change.symbol.path.endswith(".py") and change.kind not in ("added", "cosmetic")


def _may_be_used_unseen(symbol: Symbol, reached: Reached, *, is_sample: bool) -> bool:
    if reached.is_cut and not is_sample:
        return True
    if symbol.is_callable:
        return reached.verdict == "unknown" and not reached.tests
    # Frameworks load settings, tables of routes and migrations by name, so a lack of uses shows nothing.
    return not reached.tests or not (reached.complete or is_sample or symbol.kind is Kind.CLASS)


def _doubt_about_file(review: Review, file: FileDiff) -> str:
    path, name = file.path, basename(file.path)
    if path in review.unaltered.carried:
        return f"{quoted(path)} moved with its whole package"
    if name == "conftest.py":
        return f"{quoted(path)} can affect any test"
    if path.endswith(".py") and matches(review.settings.ignore, path):
        return f"{quoted(path)} is ignored, so its uses are not followed"
    if path.endswith(".py"):
        source = review.head.source(path)
        is_unread = file.new_path and (not source or source.facts.damaged)
        return f"{quoted(path)} could not be read whole" if is_unread else ""
    is_for_readers = path.endswith(IMAGE_SUFFIXES) or is_kind(path, PathKind.PAGE)
    is_document = is_for_readers and "templates/" not in path and not review.head.is_test(path)
    if is_document or name.startswith(PAPERWORK) or path.startswith(".github/"):
        return ""
    if is_source(path) and not path.endswith(LOADED_SOURCE):
        return ""
    return f"any test may read {quoted(path)}"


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
        # Where the whole suite runs anyway, the search would be wasted.
        if not is_source(file.path) and not _doubt_about_file(review, file):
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
