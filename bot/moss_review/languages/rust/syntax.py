"""How Rust's grammar maps to the shared forms."""

from tree_sitter import Node

from moss_review.languages.lowering import text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

STRINGS = ("string_literal", "raw_string_literal")
TUPLE_FIELDS = "ordered_field_declaration_list"
FORMS = {
    "block": Form.BLOCK,
    "if_expression": Form.IF,
    "else_clause": Form.ELSE,
    "return_expression": Form.RETURN,
    "await_expression": Form.AWAIT,
    "binary_expression": Form.BINARY,
    "unary_expression": Form.UNARY,
    "field_expression": Form.MEMBER,
    "identifier": Form.NAME,
    "closure_expression": Form.LAMBDA,
    **dict.fromkeys(("declaration_list", "field_declaration_list", "enum_variant_list"), Form.BLOCK),
    **dict.fromkeys(("call_expression", "macro_invocation"), Form.CALL),
    **dict.fromkeys(("for_expression", "while_expression", "loop_expression"), Form.LOOP),
    **dict.fromkeys(("use_declaration", "extern_crate_declaration", "mod_item"), Form.IMPORT),
    **dict.fromkeys(("break_expression", "continue_expression"), Form.JUMP),
    **dict.fromkeys(("assignment_expression", "compound_assignment_expr", "let_declaration"), Form.ASSIGN),
    **dict.fromkeys(STRINGS, Form.STRING),
    **dict.fromkeys(("integer_literal", "float_literal", "char_literal", "boolean_literal"), Form.LITERAL),
}
FIELDS = {
    "let_declaration": {"pattern": "left", "value": "right"},
    "for_expression": {"pattern": "left", "value": "right"},
    "macro_invocation": {"macro": "function", "token_tree": "arguments"},
    "macro_definition": {"macro_rule": "body"},
    "else_clause": {"block": "body"},
}
"""By node type, the shared name for a field, or for a child that has no field."""


class RustSyntax(SyntaxReader):
    forms = FORMS

    def is_noise(self, node: Node) -> bool:
        """An `impl` block is only the definitions in it."""
        return node.type in ("impl_item", "empty_statement") or super().is_noise(node)

    def spelling(self, node: Node) -> str | None:
        return text_of(node) if node.type in (*STRINGS, "boolean_literal") else super().spelling(node)

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        """The fields of a tuple struct or variant are what a call of it takes."""
        return [("parameters" if child.type == TUPLE_FIELDS else field, child) for field, child in self.parts(node)]

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        names = FIELDS.get(node.type, {})
        return [(names.get(field or child.type, field), child) for field, child in super().parts(node)]
