"""C++."""

from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.language import outlined
from moss_review.model.syntax import Form

GRAMMAR = Grammar(
    name="cpp",
    functions=("function_definition",),
    classes=("class_specifier", "struct_specifier", "union_specifier", "enum_specifier"),
    requires=dict.fromkeys(("class_specifier", "struct_specifier", "union_specifier", "enum_specifier"), "body"),
    names=("identifier",),
    declarators=("function_declarator", "pointer_declarator", "reference_declarator", "parenthesized_declarator"),
    wrappers=("template_declaration",),
    parameters=("parameter_declaration", "optional_parameter_declaration"),
    rest_parameters=("variadic_parameter_declaration",),
    forms={
        Form.BLOCK: "compound_statement field_declaration_list declaration_list",
        Form.IF: "if_statement",
        Form.ELSE: "else_clause",
        Form.TERNARY: "conditional_expression",
        Form.LOOP: "for_statement for_range_loop while_statement do_statement",
        Form.TRY: "try_statement",
        Form.CATCH: "catch_clause",
        Form.RETURN: "return_statement",
        Form.RAISE: "throw_statement",
        Form.JUMP: "break_statement continue_statement",
        Form.ASSIGN: "assignment_expression",
        Form.CALL: "call_expression",
        Form.BINARY: "binary_expression",
        Form.UNARY: "unary_expression",
        Form.MEMBER: "field_expression",
        Form.NAME: "identifier field_identifier",
        Form.STRING: "string_literal raw_string_literal",
        Form.LITERAL: "number_literal true false null",
        Form.IMPORT: "preproc_include using_declaration",
        Form.LAMBDA: "lambda_expression",
    },
    fields={
        "*.field_initializer_list": "body",
        "field_expression.argument": "object",
        "field_expression.field": "attribute",
        "optional_parameter_declaration.default_value": "value",
    },
    transparent=("condition_clause",),
)
LANGUAGE = outlined(GRAMMAR)
