"""What an edited function now does differently, and which calls can tell."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from msgspec import Struct

from moss_review.change.drift import Aspect, differences
from moss_review.change.essence import EMPTY
from moss_review.change.logic import Logic, essences
from moss_review.change.review import Review
from moss_review.model.facts import Call, Passing, Role, Trait
from moss_review.model.links import Link
from moss_review.model.prose import code
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Node
from moss_review.model.values import Class, External
from moss_review.resolve.codebase import Codebase

CATCH_ALL = ("", "Exception", "BaseException")
FALLBACKS = ("or", "||", "??", "is", "is not", "?", "==", "!=")


class Effect(Struct, frozen=True):
    text: str
    is_felt: Callable[[Link], bool]
    is_certain: bool = False
    """Whether a call that feels it behaves differently for the same arguments, and not only may."""


def effects_of(review: Review, logic: Logic) -> list[Effect]:
    """The surest first."""
    old, new = logic.change.old or logic.symbol, logic.symbol
    before, after = _defaults(review.base, old), _defaults(review.head, new)
    effects = [
        Effect(
            f"the default of {code(name)} changed from {code(before[name].text)} to {code(default.text)}",
            partial(_omits, new, name),
            is_certain=True,
        )
        for name, default in after.items()
        if name in before and before[name].key() != default.key()
    ]
    known = {parameter.name for parameter in old.definition.parameters}
    if len(new.definition.parameters) > len(known):
        added = {name: default for name, default in after.items() if name not in known}
        return [*effects, *_through_new_defaults(review, logic, added)]
    return [*effects, *_through_body(review, logic)]


def _defaults(side: Codebase, function: Symbol) -> dict[str, Node]:
    optional = {parameter.name for parameter in function.definition.parameters if parameter.optional}
    header, defaults = side.syntax(function).header, {}
    for parameter in (header.child("parameters") or header).children:
        value = parameter.child("value") or parameter.child("right")
        if value and (name := parameter.children[0].token) in optional:
            defaults[name] = value
    return defaults


def _omits(function: Symbol, name: str, use: Link) -> bool:
    if not (call := use.call) or call.spreads or name in call.keywords:
        return False
    positional = [each.name for each in function.definition.parameters if each.passing <= Passing.EITHER]
    if function.is_member and not function.has(Trait.STATIC) and positional[:1] in (["self"], ["cls"]):
        del positional[0]
    return name not in positional[: len(call.arguments)]


def _through_new_defaults(review: Review, logic: Logic, added: dict[str, Node]) -> Iterator[Effect]:
    """Puts each default in its parameter's place, and sees whether the old function comes out."""
    if not added:
        return
    values = {name: (default.token or default.text).strip("'[]{}()") for name, default in added.items()}
    old, new = essences(review, logic.change, values)
    before, after = ([token for token in each.tokens if not token.startswith("{")] for each in (old, new))
    remaining = iter(after)
    only_adds = all(token in remaining for token in before)
    # What is only added for an empty default is taken to do nothing: `prefix + text`, `timeout=None`.
    if before == after or (only_adds and all(value in EMPTY for value in values.values())):
        return
    name = next((name for name, value in values.items() if value not in EMPTY), next(iter(values)))
    if not values[name] or (values[name] in EMPTY and _tests_for_absence(new.tokens, values[name])):
        return
    text = f"the new parameter {code(name)} defaults to {code(added[name].text)}, which may change what old calls do"
    is_substitution = len(before) == len(after)
    yield Effect(text, partial(_omits, logic.symbol, name), is_certain=is_substitution)


def _tests_for_absence(tokens: list[str], empty: str) -> bool:
    """`limit or 10` and `if limit is None` fall back on something, most likely on what was done before."""
    pairs = set(pairwise(tokens))
    return ("if", empty) in pairs or any((empty, word) in pairs for word in FALLBACKS)


def _through_body(review: Review, logic: Logic) -> Iterator[Effect]:
    found = differences(review, logic.change)
    aspects = {each.aspect for each in found}
    if Aspect.EXTRACTION in aspects:
        return
    old, new = logic.change.old or logic.symbol, logic.symbol
    # An error that takes the place of a call is most likely the one that the call raised.
    for error in _new_errors(review, old, new) if Aspect.CALL_REMOVED not in aspects else ():
        yield Effect(f"now raises {code(error[0])}", partial(_lets_through, error))
    is_deliberate = logic.weight > 1 or Aspect.CONSTANT in aspects or _has_edited_test(review, new)
    if (logic.alters_result and is_deliberate) or (
        new.definition.results and not aspects.isdisjoint((Aspect.OPERATOR, Aspect.CONDITION)) and logic.weight > 1
    ):
        yield Effect(found[0].text, _uses_result)


def _has_edited_test(review: Review, function: Symbol) -> bool:
    """A test that had to change shows that the behaviour did."""
    return function.name in review.derived(_named_by_edited_tests)


def _named_by_edited_tests(review: Review) -> set[str]:
    edited = [change.symbol for change in review.changes if change.body_changed]
    return {each.name for test in edited if review.head.is_test_code(test) for _, each in test.file.references(test)}


def _uses_result(use: Link) -> bool:
    return not use.call or use.call.role is not Role.DISCARDED


def _lets_through(error: list[str], use: Link) -> bool:
    caught = {name for block in use.file.try_blocks_around(use.expr) for name in block.errors}
    return caught.isdisjoint([*error, *CATCH_ALL])


def _new_errors(review: Review, old: Symbol, new: Symbol) -> Iterator[list[str]]:
    """Each with the names under which it can be caught, its own first. A narrower error than before is none."""
    file, resolver = new.file, review.head.resolver(new.file)
    before = {old.file.name_of(error) for error in old.definition.raises}
    if len(new.definition.raises) <= len(old.definition.raises):
        # One error for another matters only to a handler, and `changed-contract` looks at those.
        return
    for error in new.definition.raises:
        names = [file.name_of(error)]
        for value in resolver.values(file, made.target if isinstance(made := file[error], Call) else error):
            if isinstance(value, Class | External):
                names += sorted(resolver.language.types.error_ancestry(resolver, value) or ())
        if names[0] and before.isdisjoint(names):
            yield names
