"""The forms that the grammars of Java and C# spell alike."""

from tree_sitter import Node

from moss_review.languages.lowering import text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

FORMS = {
    "block": Form.BLOCK,
    "if_statement": Form.IF,
    "try_statement": Form.TRY,
    "catch_clause": Form.CATCH,
    "return_statement": Form.RETURN,
    "throw_statement": Form.RAISE,
    "assignment_expression": Form.ASSIGN,
    "object_creation_expression": Form.CALL,
    "binary_expression": Form.BINARY,
    "identifier": Form.NAME,
    "lambda_expression": Form.LAMBDA,
    "string_literal": Form.STRING,
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), Form.LOOP),
    **dict.fromkeys(("break_statement", "continue_statement"), Form.JUMP),
    **dict.fromkeys(("null_literal", "character_literal"), Form.LITERAL),
}


class NominalSyntax(SyntaxReader):
    body_fields = ("body", "value", "accessors")

    def is_label(self, node: Node, field: str) -> bool:
        is_use = node.parent is not None and self.forms.get(node.parent.type) in (Form.MEMBER, Form.CALL)
        is_keyword = node.parent is not None and node.parent.type == "argument"
        return (is_use or is_keyword) and field in ("name", "field")

    def spelling(self, node: Node) -> str | None:
        return text_of(node) if self.forms.get(node.type) in (Form.STRING, Form.LITERAL) else super().spelling(node)

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        """A declaration of variables reads as an assignment to them."""
        parts = super().parts(node)
        if node.type != "variable_declarator":
            return parts
        sides = []
        for field, part in parts:
            if field == "name":
                sides.append(("left", part))
            else:
                sides.append(("right" if part.is_named and part.prev_sibling else field, part))
        return sides

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        """A field's value is its body."""
        found = []
        for field, part in super().parts(node):
            if part.type in ("variable_declaration", "variable_declarator"):
                found += self.definition_parts(part)
            elif part.type != "=":
                is_value = part.prev_sibling is not None and part.prev_sibling.type == "="
                found.append(("value" if is_value else field, part))
        return found
