"""Decides the conditions of `#if` that come out the same in every build."""

from tree_sitter import Node

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import MODULE, Trait


def truth(state: BlockLowering, node: Node | None) -> bool | None:
    """False for `0`, `!1` or `defined(FAST) && 0`. None where it depends on the build."""
    if node is None:
        return None
    if node.type == "number_literal":
        return _number(text_of(node))
    if node.type == "identifier":
        return _macro(state, text_of(node))
    operator = node.child_by_field_name("operator")
    match operator.type if operator else node.type:
        case "parenthesized_expression":
            return truth(state, next(iter(operands(node)), None))
        case "!":
            inner = truth(state, node.child_by_field_name("argument"))
            return None if inner is None else not inner
        case "&&" | "||" as joint:
            decisive = joint == "||"
            sides = {truth(state, side) for side in operands(node)}
            if decisive in sides:
                return decisive
            return None if None in sides else not decisive
    return None


def _number(text: str) -> bool | None:
    digits = text.strip("() \t\r\n").rstrip("uUlL")
    return bool(digits.strip("0")) if digits.isdecimal() else None


def _macro(state: BlockLowering, name: str) -> bool | None:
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
