"""How C's grammar maps to the shared forms."""

from tree_sitter import Node

from moss_review.languages.c.declarations import layers, parameter_list
from moss_review.languages.lowering import text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

FORMS = {
    **dict.fromkeys(("compound_statement", "field_declaration_list"), Form.BLOCK),
    "if_statement": Form.IF,
    "else_clause": Form.ELSE,
    "conditional_expression": Form.TERNARY,
    "return_statement": Form.RETURN,
    "call_expression": Form.CALL,
    "binary_expression": Form.BINARY,
    "unary_expression": Form.UNARY,
    "field_expression": Form.MEMBER,
    "identifier": Form.NAME,
    "preproc_include": Form.IMPORT,
    "string_literal": Form.STRING,
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), Form.LOOP),
    **dict.fromkeys(("break_statement", "continue_statement", "goto_statement"), Form.JUMP),
    **dict.fromkeys(("assignment_expression", "init_declarator"), Form.ASSIGN),
    **dict.fromkeys(("number_literal", "char_literal", "true", "false", "null"), Form.LITERAL),
}
FIELDS = {"init_declarator": {"declarator": "left", "value": "right"}}


class CSyntax(SyntaxReader):
    forms = FORMS

    def is_noise(self, node: Node) -> bool:
        """A prototype says what the definition says."""
        is_prototype = node.type == "declaration" and parameter_list(layers(node.child_by_field_name("declarator")))
        return bool(is_prototype) or node.type == "\n" or super().is_noise(node)

    def spelling(self, node: Node) -> str | None:
        if node.type == "preproc_arg":
            return " ".join(text_of(node).replace("\\\r\n", " ").replace("\\\n", " ").split())
        return text_of(node) if node.type in ("string_literal", "char_literal", "null") else super().spelling(node)

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        names = FIELDS.get(node.type, {})
        return [(names.get(field, field), child) for field, child in super().parts(node)]

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        """The name and the parameters lie inside the declarator."""
        if node.type == "compound_statement":
            return [("body", node)]
        parts = [part for part in self.parts(node) if part[0] != "declarator"]
        chain = [layer for each in node.children_by_field_name("declarator") for layer in layers(each)[:-1]]
        return parts + [part for layer in chain for part in self.parts(layer) if part[0] not in ("declarator", "left")]
