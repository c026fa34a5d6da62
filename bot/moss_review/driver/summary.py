"""The report's function-by-function account of the change."""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.bulk import bulk_files
from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import describe
from moss_review.change.logic import changes_behaviour
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.change.risk import risk_of
from moss_review.change.unaltered import MANY_FILES
from moss_review.model.facts import MODULE_NAME, Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import Caller, Change, ChangeKind, Hunk, Risk, Verdict
from moss_review.model.symbols import SourceFile, Symbol

MOST_TESTS = 10
MOST_CALLERS = 10
MOST_TRACED = 300
"""How many changed symbols have their tests and callers looked for. A comment shows far fewer."""


def describe_changes(review: Review, *, with_tests: bool) -> list[Change]:
    described = {change.symbol: _describe(review, change) for change in review.changes}
    traced = [change for change in review.changes if _is_worth_tracing(review, change)]
    if len(traced) > MOST_TRACED:
        # Others already depend on old code, so it goes first.
        traced.sort(key=lambda change: (not change.old, not change.symbol.is_callable))
        for change in traced[MOST_TRACED:]:
            described[change.symbol] = replace(described[change.symbol], risk=_risk(review, change, 0, "unknown"))
        del traced[MOST_TRACED:]
    # Functions come first, so that the budget for reading is spent on them.
    for change in sorted(traced, key=lambda change: not change.symbol.is_callable):
        described[change.symbol] = _traced(review, change, described[change.symbol], with_tests)
    changes = [described[change.symbol] for change in review.changes]
    return changes + sorted(_set_aside(review), key=lambda change: (change.path, change.line, change.symbol))


def _set_aside(review: Review) -> Iterator[Change]:
    """Whole files, which spares parsing them. Only of a few reformatted ones are the definitions named."""
    carried, reformatted = review.unaltered.carried, review.unaltered.reformatted
    for path, old_path in carried.items():
        yield _whole_file(review, path, "moved", f"{old_path}::{MODULE_NAME}")
    for diff in review.edits_set_aside:
        file = review.head.source(diff.path) if diff.path in reformatted and len(reformatted) < MANY_FILES else None
        if file:
            names = {symbol.qualified for hunk in diff.hunks for symbol in _laid_out_by(hunk, file)}
            for symbol in filter(None, map(file.principal, names - {MODULE_NAME})):
                yield _describe(review, ChangedSymbol(symbol, symbol, symbol))
        elif diff.path not in carried:
            yield _whole_file(review, diff.path, "cosmetic")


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


def _describe(review: Review, change: ChangedSymbol) -> Change:
    symbol = change.symbol
    return Change(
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


def _is_worth_tracing(review: Review, change: ChangedSymbol) -> bool:
    symbol = change.symbol
    if not change.new or symbol.kind is Kind.MODULE or review.head.is_test_code(symbol):
        return False
    if change.old:
        return change.signature_changed or change.body_changed
    return symbol.path not in review.derived(bulk_files) and not is_kind(symbol.path, PathKind.NOT_OURS)


def _risk(review: Review, change: ChangedSymbol, dependants: int, verdict: Verdict) -> Risk:
    return risk_of(change, dependants, verdict) if changes_behaviour(review, change) else "low"


def _traced(review: Review, change: ChangedSymbol, described: Change, with_tests: bool) -> Change:
    """With its tests, its callers and the risk that follows from them."""
    symbol = change.symbol
    reach = review.derived(ChangeReach)
    if with_tests and (symbol.is_callable or change.old):
        reached = reach.of(symbol)
        described = replace(described, verdict=reached.verdict, tests=[test.id for test in reached.tests[:MOST_TESTS]])
    is_called = symbol.is_callable or symbol.kind is Kind.CLASS
    calls, dependants = (reach.callers(symbol), reach.dependants(symbol)) if is_called else ([], 0)
    return replace(
        described,
        risk=_risk(review, change, dependants, described.verdict),
        callers=[Caller(call.source.qualified, call.source.path, call.place.line) for call in calls[:MOST_CALLERS]],
    )
