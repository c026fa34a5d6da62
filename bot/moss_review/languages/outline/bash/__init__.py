"""Shell."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="bash",
    functions=("function_definition",),
    forms={
        Form.BLOCK: "compound_statement do_group",
        Form.LOOP: "for_statement c_style_for_statement while_statement",
        Form.ASSIGN: "variable_assignment",
        Form.BINARY: "binary_expression",
        Form.STRING: "string raw_string heredoc_body",
        Form.LITERAL: "number",
    },
    transparent=("command_name",),
)
LANGUAGE = outlined(GRAMMAR)
