"""Lua."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="lua",
    functions=("function_declaration",),
    parameters=("identifier",),
    rest_parameters=("vararg_expression",),
    forms={
        Form.BLOCK: "block",
        Form.IF: "if_statement elseif_statement",
        Form.ELSE: "else_statement",
        Form.LOOP: "for_statement while_statement repeat_statement",
        Form.RETURN: "return_statement",
        Form.ASSIGN: "assignment_statement",
        Form.CALL: "function_call",
        Form.BINARY: "binary_expression",
        Form.NAME: "identifier",
        Form.STRING: "string",
        Form.LITERAL: "number true false nil",
    },
    fields={"function_call.name": "function"},
    transparent=("expression_list", "variable_list"),
)
LANGUAGE = outlined(GRAMMAR)
