"""Lowers C's expressions and statements."""

import re

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import OPAQUE, ExprId, Role

MAY_BE_SEVERAL = re.compile(r"[A-Z_][A-Z\d_]+\s*\(|[A-Z\d_]*(ARGS?|PARAMS?|PASSTHRU|_CC?)$")
"""An argument that looks like a macro for a list of arguments."""


def call(state: BlockLowering, node: Node) -> ExprId:
    target, arguments, spreads = state.field(node, "function"), list[ExprId](), list[ExprId]()
    for part in operands(node.children[-1]):
        (spreads if MAY_BE_SEVERAL.match(text_of(part)) else arguments).append(state.read(part))
    return state.call(node, target, arguments, None, spreads)


def subscript(state: BlockLowering, node: Node) -> ExprId:
    state.field(node, "index")
    return state.mark(state.field(node, "argument"), Role.INDEXED)


HANDLERS: dict[str, handlers.Handler] = {
    **dict.fromkeys(("identifier", "type_identifier"), BlockLowering.name),
    "comment": BlockLowering.comment,
    "field_expression": handlers.member("argument", "field"),
    "field_designator": lambda state, node: state.member(OPAQUE, text_of(node.children[-1]), node),
    "call_expression": call,
    **dict.fromkeys(("cast_expression", "compound_literal_expression"), handlers.cast),
    "subscript_expression": subscript,
    **dict.fromkeys(("parenthesized_expression", "pointer_expression"), handlers.inner),
    "conditional_expression": handlers.ternary,
    "binary_expression": handlers.binary,
    "string_literal": handlers.string,
    "number_literal": handlers.literal("int"),
    "expression_statement": handlers.expression_statement,
    "return_statement": handlers.return_statement,
    **dict.fromkeys(("if_statement", "while_statement", "for_statement"), handlers.conditional),
}
