"""Swift."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="swift",
    functions=("function_declaration", "init_declaration", "protocol_function_declaration", "property_declaration"),
    classes=("class_declaration", "protocol_declaration"),
    requires={"property_declaration": "computed_value"},
    parameters=("parameter",),
    forms={
        Form.BLOCK: "statements function_body computed_property class_body enum_class_body protocol_body",
        Form.IF: "if_statement",
        Form.TERNARY: "ternary_expression",
        Form.LOOP: "for_statement while_statement repeat_while_statement",
        Form.TRY: "do_statement",
        Form.CATCH: "catch_block",
        Form.JUMP: "control_transfer_statement",
        Form.ASSIGN: "assignment",
        Form.CALL: "call_expression",
        Form.AWAIT: "await_expression",
        Form.BINARY: "comparison_expression equality_expression conjunction_expression disjunction_expression "
        "additive_expression multiplicative_expression nil_coalescing_expression",
        Form.UNARY: "prefix_expression",
        Form.NAME: "simple_identifier",
        Form.STRING: "line_string_literal multi_line_string_literal raw_string_literal",
        Form.LITERAL: "integer_literal real_literal boolean_literal",
        Form.IMPORT: "import_declaration",
        Form.LAMBDA: "lambda_literal",
    },
    keyword_forms={"return": Form.RETURN, "throw": Form.RAISE},
    fields={
        "if_statement.statements": "consequence",
        "*.statements": "body",
        "*.computed_property": "body",
        "*.call_suffix": "arguments",
        "call_expression.simple_identifier": "function",
        "call_expression.navigation_expression": "function",
    },
    transparent=("call_suffix", "value_argument", "directly_assignable_expression"),
)
LANGUAGE = outlined(GRAMMAR)
