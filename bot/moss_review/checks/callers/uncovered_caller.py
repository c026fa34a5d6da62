from collections.abc import Iterator
from itertools import islice

from moss_review.change.custom import USUAL, Custom
from moss_review.change.left_out import is_left_out
from moss_review.change.logic import Logic, changed_logic, is_product
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.checks.callers._felt import Effect, effects_of
from moss_review.checks.rule import rule
from moss_review.graph.reach.suite import Suite
from moss_review.model.claims import Claim
from moss_review.model.facts import Role
from moss_review.model.links import Link, Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol

MOST_CALLERS = 3
MOST_FUNCTIONS = 3
WIDELY_USED = 10
"""With more callers than this, one that has no test is no sign of anything."""


@rule("uncovered-caller", Severity.SUGGESTION)
def uncovered_caller(review: Review) -> Iterator[Claim]:
    """A function changed, and a direct caller that depends on the change has no test.

    Nothing will show whether the caller still works. It depends on the change if it leaves out a parameter whose
    default now makes a difference, uses a result that is now worked out differently, or lets a new kind of error
    through. The first is a warning, if tests reach at least half of the functions around the caller.

    It stays quiet about a caller that the change edits, where no test reaches the function either, and where none
    reaches the code around the caller. Of a function with more than ten callers, only a default counts. It lists at
    most three certain callers, of at most three functions.
    """
    by_function = (list(_callers_of(review, logic.symbol, effects_of(review, logic))) for logic in _edited(review))
    for claims in islice(filter(None, by_function), MOST_FUNCTIONS):
        yield from claims


def _edited(review: Review) -> list[Logic]:
    suite = review.head.derived(Suite)
    return [logic for logic in review.derived(changed_logic) if logic.change.old and suite.exists_for(logic.symbol)]


def _callers_of(review: Review, function: Symbol, effects: list[Effect]) -> Iterator[Claim]:
    reach = review.derived(ChangeReach)
    if effects and reach.dependants(function) > WIDELY_USED:
        effects = [effect for effect in effects if effect.is_certain]
    if not effects or reach.is_untested(function):
        return
    said = 0
    for call in reach.callers(function):
        effect = next((each for each in effects if each.is_felt(call)), None)
        if not effect or not _is_left_alone(review, call) or not reach.is_untested(call.source):
            continue
        if not (share := review.derived(Custom).tested_share(call.source)):
            continue
        yield Claim(
            Place(call.source.path, call.place.line, call.place.line),
            call.source.qualified,
            f"No test reaches {code(call.source.qualified)}, which calls the changed {code(function.qualified)}.",
            [Evidence(function.path, function.line, effect.text)],
            cause=f"{code(function.qualified)} changed, and has callers that no test reaches",
            severity=Severity.WARNING if effect.is_certain and share >= USUAL else None,
        )
        said += 1
        if said == MOST_CALLERS:
            return


def _is_left_alone(review: Review, call: Link) -> bool:
    caller = call.source
    # A decorator runs when its module is loaded, whether or not a test reaches what it decorates.
    if call.role is Role.DECORATOR or not caller.is_callable or not is_product(review.head, caller.path):
        return False
    is_edited = review.change_of(caller) or not review.added_lines(caller.path).isdisjoint(caller.lines)
    return not is_edited and not is_left_out(review.head, caller)
