from collections.abc import Iterator

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import Aspect, Difference, differences
from moss_review.change.logic import is_product, only_renames_parameters
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import narrowed
from moss_review.checks.callers.changed_contract import FINDERS
from moss_review.checks.rule import rule
from moss_review.graph.reach.suite import Suite
from moss_review.model.claims import Claim
from moss_review.model.facts import Role
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol

MOST_CALLERS = 3


@rule("uncovered-caller", Severity.SUGGESTION)
def uncovered_caller(review: Review) -> Iterator[Claim]:
    """A function changed, and a direct caller that the change left alone has no test.

    Nothing will show whether the caller still works. It is a warning if the function's contract changed: its
    parameters or their defaults, the errors that it raises, or anything that `changed-contract` looks for.

    It stays quiet where the function only gained an optional parameter, where no test reaches the function either,
    and in a project with no tests. It lists at most three callers of a function, and only certain ones.
    """
    reach = review.derived(ChangeReach)
    for change in review.changes:
        function = change.symbol
        if not function.is_callable or function.is_test_only or not is_product(review.head, function.path):
            continue
        if not (found := _felt_by_callers(review, change)) or not review.head.derived(Suite).exists_for(function):
            continue
        is_contract = _breaks_contract(review, change, found)
        if not is_contract and reach.of(function).verdict == "untested":
            continue
        calls = [
            call
            for call in reach.callers(function)
            # A decorator runs when its module is loaded, whether or not a test reaches what it decorates.
            if call.role is not Role.DECORATOR
            if call.source.is_callable and is_product(review.head, call.source.path)
            if review.added_lines(call.source.path).isdisjoint(call.source.lines) and not review.change_of(call.source)
            if reach.is_untested(call.source)
        ]
        for call in calls[:MOST_CALLERS]:
            yield Claim(
                Place(call.source.path, call.place.line, call.place.line),
                call.source.qualified,
                f"No test reaches {code(call.source.qualified)}, which calls the changed {code(function.qualified)}.",
                [Evidence(function.path, function.line, found[0].text)],
                cause=f"{code(function.qualified)} changed, and has callers that no test reaches",
                severity=Severity.WARNING if is_contract else None,
            )


def _felt_by_callers(review: Review, change: ChangedSymbol) -> list[Difference]:
    """Code that depends on a new optional parameter is taken to leave the old calls as they were."""
    old, new = change.old, change.new
    found = [each for each in differences(review, change) if each.aspect < Aspect.TYPE]
    if not (old and new and found):
        return []
    if only_renames_parameters(change):
        # `broken-call` speaks for a caller that uses one of the names.
        return [each for each in found if each.aspect is not Aspect.PARAMETER]
    before, after = ({parameter.name for parameter in each.definition.parameters} for each in (old, new))
    is_extended = before < after and not narrowed(review, old, new)
    return [each for each in found if not is_extended or each.aspect is Aspect.DEFAULT]


def _raised(function: Symbol) -> set[str]:
    return {function.file.name_of(error) for error in function.definition.raises} - {""}


def _breaks_contract(review: Review, change: ChangedSymbol, found: list[Difference]) -> bool:
    old, new = change.old or change.symbol, change.symbol
    return (
        any(each.aspect in (Aspect.DEFAULT, Aspect.PARAMETER) for each in found)
        or bool(_raised(new) - _raised(old))
        or any(shift for find in FINDERS for shift in find(review, old, new))
    )
