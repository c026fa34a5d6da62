from collections.abc import Iterator

from moss_review.change.custom import USUAL, Custom
from moss_review.change.logic import Logic, changed_logic, is_sweep, outermost
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.search import Effort
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol

THOROUGH = Effort(expansions=60, size=50_000)
SUBSTANTIAL = 3
LONG = 60
"""The tokens of a function that is worth a test even with no decision in it, such as a mapping."""
MOST_ASKED = 6


@rule("tests-not-updated", Severity.SUGGESTION)
def tests_not_updated(review: Review) -> Iterator[Claim]:
    """A function behaves differently, and none of the tests that reach it changed.

    Either the change keeps all that the tests check, or they never checked the part that changed. There is one
    line for the whole change. A function counts if its decisions, its defaults or what it returns changed.
    If the change edits no test at all, so does a long new function, or one with three new decisions or more, that a
    test only may reach: where tests reach half of the functions around it, or a browser suite may run it.

    Where the change edits other tests, it speaks only if it can list every test that could reach the function.
    It cannot tell a fix from a refactoring that keeps the behaviour.
    """
    reach = review.derived(ChangeReach)
    edited = {file.path for file in review.files if review.head.is_test(file.path)}
    edited |= {change.symbol.path for change in review.changes if change.symbol.is_test_only}
    # Data and helpers may serve any test.
    if edited - {change.symbol.path for change in review.changes if reach.search.graph.suite.is_test(change.symbol)}:
        return
    stale = [
        logic.symbol
        for logic in review.derived(changed_logic)
        if logic.change.old and (logic.weight or (logic.alters_result and not review.derived(is_sweep)))
        if reach.of(logic.symbol).verdict == "tested" and reach.of(logic.symbol).tests
        if not edited or _is_out_of_reach(review, logic.symbol, edited)
    ]
    if not edited and (unchecked := _unchecked(review, with_edits=not stale)):
        yield _no_test_changed(review, unchecked)
    elif stale:
        names = listed(dict.fromkeys(code(symbol.qualified) for symbol in stale), 3)
        pronoun = "it" if len(stale) == 1 else "them"
        tests = {test: symbol for symbol in reversed(stale[:3]) for test in reach.of(symbol).tests[:1]}
        evidence = [
            Evidence(test.path, test.line, f"{code(test.symbol)} reaches {code(symbol.qualified)}")
            for test, symbol in reversed(tests.items())
        ]
        message = f"{names} changed, and none of the tests that reach {pronoun} did."
        yield Claim(Place.of(stale[0]), stale[0].qualified, message, evidence)


def _unchecked(review: Review, *, with_edits: bool) -> list[Logic]:
    """We cannot tell whether a test runs these. But none that is older than some logic was written to check it."""
    reach, drivers = review.derived(ChangeReach), review.head.derived(Drivers)
    substantial = [
        logic
        for logic in outermost(review.derived(changed_logic))
        if (logic.weight >= SUBSTANTIAL or logic.size >= LONG) and (with_edits or not logic.change.old)
        if not is_kind(logic.symbol.path, PathKind.MIGRATION_LIKE) and reach.of(logic.symbol).verdict == "unknown"
    ]
    substantial.sort(key=lambda logic: bool(logic.change.old))
    return [
        logic
        for logic in substantial[:MOST_ASKED]
        if drivers.runs_in_browser(logic.symbol) or review.derived(Custom).tested_share(logic.symbol) >= USUAL
    ]


def _no_test_changed(review: Review, found: list[Logic]) -> Claim:
    first = found[0].symbol
    names = listed(dict.fromkeys(code(logic.symbol.qualified) for logic in found), 3)
    test = "A browser test" if review.head.derived(Drivers).runs_in_browser(first) else "An older test"
    message = f"There is new logic in {names}, and no test changed. {test} may run it; we cannot tell."
    others = [logic.symbol for logic in found[1:]]
    evidence = [Evidence(each.path, each.line, f"{code(each.qualified)} has new logic") for each in others]
    return Claim(Place.of(first), first.qualified, message, evidence)


def _is_out_of_reach(review: Review, symbol: Symbol, edited: set[str]) -> bool:
    reach = review.derived(ChangeReach)
    if any(test.path in edited for test in reach.of(symbol).tests):
        return False
    reached = reach.search.of(symbol, THOROUGH)
    return reached.complete and not any(test.path in edited for test in reached.tests)
