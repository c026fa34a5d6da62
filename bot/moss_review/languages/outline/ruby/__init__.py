"""Ruby."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="ruby",
    functions=("method", "singleton_method"),
    classes=("class", "module"),
    parameters=("identifier", "optional_parameter", "keyword_parameter"),
    rest_parameters=("splat_parameter", "hash_splat_parameter", "block_parameter"),
    forms={
        Form.BLOCK: "body_statement then do block_body",
        Form.IF: "if elsif if_modifier",
        Form.ELSE: "else",
        Form.TERNARY: "conditional",
        Form.LOOP: "while until for while_modifier until_modifier",
        Form.TRY: "begin",
        Form.CATCH: "rescue",
        Form.RETURN: "return",
        Form.JUMP: "break next",
        Form.ASSIGN: "assignment operator_assignment",
        Form.CALL: "call",
        Form.BINARY: "binary",
        Form.UNARY: "unary",
        Form.NAME: "identifier constant instance_variable",
        Form.STRING: "string heredoc_body",
        Form.LITERAL: "integer float true false nil simple_symbol",
        Form.LAMBDA: "lambda",
    },
    fields={"if_modifier.body": "consequence", "call.method": "function", "unary.operand": "argument"},
    transparent=("parenthesized_statements",),
)
LANGUAGE = outlined(GRAMMAR)
