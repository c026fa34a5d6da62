"""Kotlin."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="kotlin",
    functions=("function_declaration", "secondary_constructor"),
    classes=("class_declaration", "object_declaration"),
    names=("simple_identifier", "type_identifier", "constructor"),
    parameters=("parameter",),
    inheriting=frozenset({"override", "actual"}),
    forms={
        Form.BLOCK: "statements function_body control_structure_body class_body enum_class_body",
        Form.IF: "if_expression",
        Form.LOOP: "for_statement while_statement do_while_statement",
        Form.TRY: "try_expression",
        Form.CATCH: "catch_block",
        Form.JUMP: "jump_expression",
        Form.ASSIGN: "assignment",
        Form.CALL: "call_expression",
        Form.BINARY: "comparison_expression equality_expression conjunction_expression disjunction_expression "
        "additive_expression multiplicative_expression elvis_expression",
        Form.UNARY: "prefix_expression",
        Form.NAME: "simple_identifier",
        Form.STRING: "string_literal",
        Form.LITERAL: "integer_literal real_literal long_literal boolean_literal null_literal",
        Form.IMPORT: "import_list package_header",
        Form.LAMBDA: "lambda_literal",
    },
    keyword_forms={"return": Form.RETURN, "throw": Form.RAISE},
    fields={
        "*.function_body": "body",
        "*.class_body": "body",
        "*.enum_class_body": "body",
        "*.statements": "body",
        "*.function_value_parameters": "parameters",
        "*.call_suffix": "arguments",
        "call_expression.simple_identifier": "function",
        "call_expression.navigation_expression": "function",
    },
    transparent=("call_suffix", "value_argument", "directly_assignable_expression"),
)
LANGUAGE = outlined(GRAMMAR)
