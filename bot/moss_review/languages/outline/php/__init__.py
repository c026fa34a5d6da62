"""PHP."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="php",
    functions=("function_definition", "method_declaration"),
    classes=("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration"),
    parameters=("simple_parameter", "property_promotion_parameter"),
    rest_parameters=("variadic_parameter",),
    forms={
        Form.BLOCK: "compound_statement declaration_list colon_block",
        Form.IF: "if_statement else_if_clause",
        Form.ELSE: "else_clause",
        Form.TERNARY: "conditional_expression",
        Form.LOOP: "for_statement foreach_statement while_statement do_statement",
        Form.TRY: "try_statement",
        Form.CATCH: "catch_clause",
        Form.RETURN: "return_statement",
        Form.RAISE: "throw_expression",
        Form.JUMP: "break_statement continue_statement",
        Form.ASSIGN: "assignment_expression augmented_assignment_expression const_element property_element",
        Form.CALL: "function_call_expression member_call_expression scoped_call_expression",
        Form.BINARY: "binary_expression",
        Form.UNARY: "unary_op_expression",
        Form.MEMBER: "member_access_expression",
        Form.NAME: "variable_name name",
        Form.STRING: "string encapsed_string heredoc nowdoc",
        Form.LITERAL: "integer float boolean null",
        Form.IMPORT: "namespace_use_declaration php_tag",
        Form.LAMBDA: "anonymous_function arrow_function",
    },
    fields={
        "if_statement.body": "consequence",
        "else_if_clause.body": "consequence",
        "member_call_expression.name": "function",
        "scoped_call_expression.name": "function",
        "member_access_expression.name": "attribute",
        "simple_parameter.default_value": "value",
    },
    transparent=("argument",),
)
LANGUAGE = outlined(GRAMMAR)
