"""How Go's grammar maps to the shared forms."""

from tree_sitter import Node

from moss_review.languages.lowering import operands, text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

STRINGS = ("interpreted_string_literal", "raw_string_literal")
DECLARATIONS = ("var_declaration", "const_declaration", "type_declaration")
FORMS = {
    "block": Form.BLOCK,
    "if_statement": Form.IF,
    "for_statement": Form.LOOP,
    "return_statement": Form.RETURN,
    "call_expression": Form.CALL,
    "binary_expression": Form.BINARY,
    "unary_expression": Form.UNARY,
    "selector_expression": Form.MEMBER,
    "identifier": Form.NAME,
    "func_literal": Form.LAMBDA,
    "import_declaration": Form.IMPORT,
    "package_clause": Form.IMPORT,
    **dict.fromkeys(("break_statement", "continue_statement"), Form.JUMP),
    **dict.fromkeys(("assignment_statement", "short_var_declaration"), Form.ASSIGN),
    **dict.fromkeys(STRINGS, Form.STRING),
    **dict.fromkeys(("int_literal", "float_literal", "rune_literal", "true", "false", "nil"), Form.LITERAL),
}


class GoSyntax(SyntaxReader):
    forms = FORMS
    transparent = (*SyntaxReader.transparent, "expression_list", "literal_element")

    def is_noise(self, node: Node) -> bool:
        """At the top of a file, a group of declarations is only the definitions in it."""
        if node.type in DECLARATIONS and node.parent == self.root:
            return b"_ " not in (node.text or b"")
        return super().is_noise(node)

    def spelling(self, node: Node) -> str | None:
        if node.type == "raw_string_literal":
            return '"' + text_of(node)[1:-1].replace("\r", "").replace("\\", "\\\\").replace('"', '\\"') + '"'
        return text_of(node) if node.type in STRINGS else super().spelling(node)

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        return [
            inner
            for part in super().parts(node)
            for inner in (self.parts(part[1]) if part[1].type == "statement_list" else [part])
        ]

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        return self.parts(operands(node)[0] if node.type in DECLARATIONS else node)
