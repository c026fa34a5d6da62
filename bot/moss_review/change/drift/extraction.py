"""Recognises statements that only moved between a function and one that it calls."""

from collections.abc import Iterator

from moss_review.change.drift.difference import callee, calls_in, last_name
from moss_review.change.drift.steps import Key, Step, steps_of
from moss_review.change.review import Review
from moss_review.change.similarity import masks
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form

MOST_HELPERS = 4


def held_by_helpers(
    review: Review, symbol: Symbol, steps: list[Step], callers: list[Step], *, in_base: bool
) -> Iterator[tuple[Symbol, list[Step]]]:
    """The functions that `callers` call in one version, each with those of `steps` that it holds."""
    code = review.base if in_base else review.head
    names = dict.fromkeys(last_name(callee(call)) for step in callers for call in calls_in(step.node))
    known = review.derived(_functions_of_base if in_base else _functions_of_head)
    helpers = [helper for name in names for helper in known.get(name, ()) if helper.qualified != symbol.qualified]
    own_names = masks(symbol)
    for helper in helpers[:MOST_HELPERS] if steps else ():
        helper_names = masks(helper)
        held = {_essence(step, helper_names) for step in steps_of(code, helper)}
        found = [step for step in steps if _essence(step, own_names) in held]
        if any(calls_in(step.node) or step.condition for step in found):
            yield helper, found


def _essence(step: Step, names: dict[str, str]) -> Key:
    """What one function assigns, its helper may return."""
    is_value = step.form in (Form.ASSIGN, Form.RETURN) and step.node.children
    return step.node.children[-1].key(names) if is_value else step.key(names)


def _functions_of_base(review: Review) -> dict[str, list[Symbol]]:
    return _by_name([symbol for _, file, _ in review.sources if file for symbol in file.symbols])


def _functions_of_head(review: Review) -> dict[str, list[Symbol]]:
    return _by_name([symbol for _, _, file in review.sources if file for symbol in file.symbols])


def _by_name(symbols: list[Symbol]) -> dict[str, list[Symbol]]:
    named: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        if symbol.is_callable:
            named.setdefault(symbol.name, []).append(symbol)
    return named
