"""Decides the conditions of `#if` that come out the same in every build."""

import re
from operator import eq, ge, gt, le, lt, ne

from tree_sitter import Node

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import MODULE, Trait

DECIMAL = re.compile(r"\(?(0|[1-9]\d{0,18})[uUlL]*\)?")
COMPARISONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def truth(state: BlockLowering, node: Node | None) -> bool | None:
    """False for `0`, `1 > 2` or `defined(FAST) && 0`. None where it depends on the build."""
    value = _value(state, node) if node else None
    return None if value is None else bool(value)


def _value(state: BlockLowering, node: Node) -> int | None:
    if node.type == "number_literal":
        return _number(text_of(node))
    if node.type == "identifier":
        return 0 if node.text == b"false" else _macro(state, text_of(node))
    operator = node.child_by_field_name("operator")
    kind = operator.type if operator else node.type
    sides = [_value(state, side) for side in operands(node)]
    if kind == "&&" and 0 in sides:
        return 0
    if kind == "||" and any(sides):
        return 1
    match kind, sides:
        case "parenthesized_expression", [inner]:
            return inner
        case "!", [int(inner)]:
            return not inner
        case (("&&" | "||"), [int(), int()]):
            return kind == "&&"
        case _, [int(left), int(right)] if kind in COMPARISONS:
            return int(COMPARISONS[kind](left, right))
    return None


def _number(text: str) -> int | None:
    found = DECIMAL.fullmatch(text.strip())
    return int(found[1]) if found else None


def _macro(state: BlockLowering, name: str) -> int | None:
    """A macro that this file defines once, as a number and under no condition, is the same in every build."""
    bindings = state.definitions[MODULE].bindings.get(name, [])
    if len(bindings) != 1 or bindings[0].definition is None:
        return None
    macro = state.definitions[bindings[0].definition]
    written = state.root.descendant_for_byte_range(macro.start, macro.end)
    if Trait.CONDITIONAL in macro.traits or not written or written.type != "preproc_def":
        return None
    value = written.child_by_field_name("value")
    return _number(text_of(value).partition("//")[0]) if value else None
