"""The report's function-by-function account of the change."""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import describe
from moss_review.change.logic import changes_behaviour
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.change.risk import risk_of
from moss_review.change.unaltered import MANY_FILES
from moss_review.model.facts import MODULE_NAME, Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import Caller, Change, ChangeKind, Hunk
from moss_review.model.symbols import SourceFile, Symbol

MOST_TESTS = 10
MOST_CALLERS = 10


def describe_changes(review: Review, *, with_tests: bool) -> list[Change]:
    # Functions come first, so that the budget for reading is spent on them.
    in_order = sorted(review.changes, key=lambda change: not change.symbol.is_callable)
    described = {change.symbol: _describe(review, change, with_tests) for change in in_order}
    changes = [described[change.symbol] for change in review.changes]
    carried = [
        _whole_file(review, path, "moved", f"{old}::{MODULE_NAME}") for path, old in review.unaltered.carried.items()
    ]
    unaltered = [*_reformatted(review), *carried]
    return changes + sorted(unaltered, key=lambda change: (change.path, change.line, change.symbol))


def _reformatted(review: Review) -> Iterator[Change]:
    """The definitions that the hunks fall in. Their old versions were not read, and are the same code."""
    diffs = {diff.path: diff for diff in review.unaltered.edited if diff.old_path == diff.new_path}
    if len(diffs) >= MANY_FILES:
        yield from (_whole_file(review, path, "cosmetic") for path in diffs)
        return
    for file in review.head.load(diffs):
        names = {symbol.qualified for hunk in diffs[file.path].hunks for symbol in _laid_out_by(hunk, file)}
        for symbol in filter(None, map(file.principal, names - {MODULE_NAME})):
            yield _describe(review, ChangedSymbol(symbol, symbol, symbol), with_tests=False)


def _laid_out_by(hunk: Hunk, file: SourceFile) -> list[Symbol]:
    if hunk.old_count and hunk.new_count:
        return [file.symbol_at(line) for line in hunk.added]
    # Empty lines came or went. Between definitions they belong to none.
    before, after = file.symbol_at(hunk.new_start), file.symbol_at(hunk.new_start + 1)
    return [before] if before is after and not before.children else []


def _whole_file(review: Review, path: str, kind: ChangeKind, moved_from: str = "") -> Change:
    return Change(
        symbol=MODULE_NAME,
        path=path,
        line=1,
        kind=kind,
        drift=[],
        risk="low",
        tests=[],
        symbol_kind=Kind.MODULE.value,
        in_test=review.head.is_test(path),
        moved_from=moved_from,
    )


def _describe(review: Review, change: ChangedSymbol, with_tests: bool) -> Change:
    symbol = change.symbol
    described = Change(
        symbol=symbol.qualified,
        path=symbol.path if change.new else review.new_path(symbol.path) or symbol.path,
        line=symbol.line if change.new else review.line_in_head(symbol.path, symbol.line),
        kind=change.kind,
        drift=describe(review, change),
        risk="low",
        tests=[],
        symbol_kind=symbol.kind.value,
        in_test=review.head.is_test_code(symbol),
        moved_from=change.old.address if change.old and change.moved else "",
    )
    is_edited = change.new and (not change.old or change.signature_changed or change.body_changed)
    if described.in_test or not is_edited or symbol.kind is Kind.MODULE:
        return described
    # Nobody is asked to test generated or vendored code, and a library holds thousands of functions.
    if not change.old and is_kind(symbol.path, PathKind.NOT_OURS):
        return described
    reach = review.derived(ChangeReach)
    if with_tests and (symbol.is_callable or change.old):
        reached = reach.of(symbol)
        described = replace(described, verdict=reached.verdict, tests=[test.id for test in reached.tests[:MOST_TESTS]])
    is_called = symbol.is_callable or symbol.kind is Kind.CLASS
    calls, dependants = (reach.callers(symbol), reach.dependants(symbol)) if is_called else ([], 0)
    return replace(
        described,
        risk=risk_of(change, dependants, described.verdict) if changes_behaviour(review, change) else "low",
        callers=[Caller(call.source.qualified, call.source.path, call.place.line) for call in calls[:MOST_CALLERS]],
    )
