"""The report's function-by-function account of the change."""

from msgspec.structs import replace

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import describe
from moss_review.change.logic import changes_behaviour
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.change.risk import risk_of
from moss_review.model.facts import Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import Caller, Change

MOST_TESTS = 10
MOST_CALLERS = 10


def describe_changes(review: Review, *, with_tests: bool) -> list[Change]:
    # Functions come first, so that the budget for reading is spent on them.
    in_order = sorted(review.changes, key=lambda change: not change.symbol.is_callable)
    described = {change.symbol: _describe(review, change, with_tests) for change in in_order}
    return [described[change.symbol] for change in review.changes]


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
