"""Scala."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="scala",
    functions=("function_definition", "function_declaration"),
    classes=("class_definition", "object_definition", "trait_definition", "enum_definition"),
    parameters=("parameter",),
    forms={
        Form.BLOCK: "block indented_block template_body",
        Form.IF: "if_expression",
        Form.LOOP: "for_expression while_expression",
        Form.RETURN: "return_expression",
        Form.RAISE: "throw_expression",
        Form.ASSIGN: "assignment_expression",
        Form.CALL: "call_expression",
        Form.BINARY: "infix_expression",
        Form.NAME: "identifier",
        Form.STRING: "string interpolated_string",
        Form.LITERAL: "integer_literal floating_point_literal boolean_literal null_literal",
        Form.IMPORT: "import_declaration",
    },
)
LANGUAGE = outlined(GRAMMAR)
