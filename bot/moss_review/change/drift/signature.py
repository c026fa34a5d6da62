"""Puts into words how a definition's header changed."""

from collections.abc import Iterator

from moss_review.change.drift.difference import Aspect, Difference, quote, quote_both
from moss_review.model.facts import Parameter, Passing, Trait
from moss_review.model.prose import code, listed
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node

TRAITS = {Trait.ASYNC: "async", Trait.GENERATOR: "a generator"}
STARS = {Passing.REST: "*", Passing.KEYWORD_REST: "**"}
PASSED = {Passing.POSITION: "only by position", Passing.KEYWORD: "only by keyword", Passing.EITHER: "either way"}
TYPE_FIELDS = ("return_type", "result", "returns", "type")


def trait_differences(old: Symbol, new: Symbol) -> Iterator[Difference]:
    for trait, words in TRAITS.items():
        if old.has(trait) != new.has(trait):
            yield Difference(Aspect.PARAMETER, f"is {'now' if new.has(trait) else 'no longer'} {words}")


def header_differences(old: Symbol, before: Node, new: Symbol, after: Node) -> Iterator[Difference]:
    if old.is_callable != new.is_callable:
        # A constant or a field has no parameters and no header to compare with a function's.
        yield Difference(Aspect.DECLARATION, f"was a {old.kind}, and is now a {new.kind}")
        return
    yield from _parameters(old, before, new, after)
    old_type, new_type = (next(filter(None, map(side.child, TYPE_FIELDS)), None) for side in (before, after))
    yield from _retyped("its result" if new.is_callable else code(new.name), old_type, new_type)
    old_parts, new_parts = _declarations(before), _declarations(after)
    lost = [node for key, node in old_parts.items() if key not in new_parts]
    gained = [node for key, node in new_parts.items() if key not in old_parts]
    if len(lost) == len(gained) == 1 and lost[0].form == gained[0].form:
        was, now = quote_both(lost[0], gained[0])
        text = f"{was} changed" if was == now else f"{was} became {now}"
        yield Difference(Aspect.DECLARATION, text, lost[0], gained[0])
        return
    yield from (Difference(Aspect.DECLARATION, f"{quote(node)} was removed from its header", node) for node in lost)
    yield from (Difference(Aspect.DECLARATION, f"{quote(node)} was added to its header", None, node) for node in gained)


def _declarations(header: Node) -> dict[object, Node]:
    """Decorators, bases and modifiers."""
    parts = [
        part
        for part in header.children
        if (part.form != Form.TOKEN or (part.token.isalpha() and part.token != "async"))
        if part.field not in (*TYPE_FIELDS, "parameters")
    ]
    return {item.key(): item for part in parts for item in (part.children if part.field == "superclasses" else [part])}


def _name(parameter: Parameter) -> str:
    return code(STARS.get(parameter.passing, "") + parameter.name)


def _part(header: Node, parameter: Parameter, *fields: str) -> Node | None:
    """A parameter's default or its type."""
    for node in (header.child("parameters") or header).children:
        details = [child for child in node.children if child.field in ("type", "value", "right")]
        if any(
            part.token == parameter.name for child in node.children if child not in details for part in child.walk()
        ):
            return next((child for child in details if child.field in fields), None)
    return None


def _parameters(old: Symbol, before: Node, new: Symbol, after: Node) -> Iterator[Difference]:
    olds, news = ({each.name: each for each in symbol.definition.parameters} for symbol in (old, new))
    pairs = [(olds[name], news[name]) for name in news if name in olds]
    by_position = [[one.name for one in side.values() if one.passing <= Passing.EITHER] for side in (olds, news)]
    orders = [[name for name in names if all(name in other for other in by_position)] for names in by_position]
    if orders[0] != orders[1]:
        yield Difference(Aspect.PARAMETER, f"its parameters now come in the order {code(', '.join(by_position[1]))}")
    for one, other in zip(list(olds.values()), list(news.values()), strict=False):
        types = [node.key() if node else None for node in (_part(before, one, "type"), _part(after, other, "type"))]
        is_alike = (one.passing, one.optional, types[0]) == (other.passing, other.optional, types[1])
        if one.name not in news and other.name not in olds and is_alike:
            pairs.append((one, other))
            yield Difference(Aspect.PARAMETER, f"takes {_name(other)} in place of {_name(one)}")
    lost = [one for one in olds.values() if all(one is not pair[0] for pair in pairs)]
    gained = [other for other in news.values() if all(other is not pair[1] for pair in pairs)]
    required = [each for each in gained if not each.optional and each.passing not in STARS]
    for words, parameters in (("no longer takes", lost), ("now requires", required)):
        if parameters:
            yield Difference(Aspect.PARAMETER, f"{words} {listed(map(_name, parameters))}")
    if optional := [each for each in gained if each not in required]:
        yield Difference(Aspect.DECLARATION, f"now also takes {listed(map(_name, optional))}")
    for one, other in pairs:
        yield from _parameter(one, before, other, after)


def _parameter(old: Parameter, before: Node, new: Parameter, after: Node) -> Iterator[Difference]:
    name = _name(new)
    default, new_default = _part(before, old, "value", "right"), _part(after, new, "value", "right")
    if old.optional != new.optional:
        fallback = f", and defaults to {quote(new_default)}" if new_default else ""
        yield Difference(Aspect.PARAMETER, f"{name} is now {'optional' if new.optional else 'required'}{fallback}")
    elif default and new_default and default.key() != new_default.key():
        was, now = quote_both(default, new_default)
        text = f"the default of {name} changed from {was} to {now}"
        yield Difference(Aspect.DEFAULT, text, default, new_default)
    if old.passing != new.passing:
        text = f"{name} is now passed {PASSED[new.passing]}" if new.passing in PASSED else f"{_name(old)} became {name}"
        yield Difference(Aspect.PARAMETER, text)
    yield from _retyped(name, _part(before, old, "type"), _part(after, new, "type"))


def _retyped(subject: str, old: Node | None, new: Node | None) -> Iterator[Difference]:
    if new and not (old and old.key() == new.key()):
        text = f"{subject} is now declared as {quote(new)}" + (f" instead of {quote(old)}" if old else "")
        yield Difference(Aspect.TYPE, f"the declared type of {subject} changed" if "…" in text else text, old, new)
    elif old and not new:
        yield Difference(Aspect.TYPE, f"{subject} no longer has a declared type", old)
