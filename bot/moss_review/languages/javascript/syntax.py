"""How the grammars of JavaScript and TypeScript map to the shared forms, and what in them is only layout."""

import re

from tree_sitter import Node

from moss_review.languages.javascript.state import FUNCTIONS
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

ESCAPED_QUOTE = re.compile(r"""(\\\\)|\\(['"`])""")
WRAPPERS = ("export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration")
FORMS = {
    "statement_block": Form.BLOCK,
    "if_statement": Form.IF,
    "else_clause": Form.ELSE,
    "ternary_expression": Form.TERNARY,
    "try_statement": Form.TRY,
    "catch_clause": Form.CATCH,
    "return_statement": Form.RETURN,
    "throw_statement": Form.RAISE,
    "await_expression": Form.AWAIT,
    "binary_expression": Form.BINARY,
    "unary_expression": Form.UNARY,
    "member_expression": Form.MEMBER,
    "identifier": Form.NAME,
    "import_statement": Form.IMPORT,
    "string": Form.STRING,
    "template_string": Form.STRING,
    **dict.fromkeys(FUNCTIONS, Form.LAMBDA),
    **dict.fromkeys(("call_expression", "new_expression"), Form.CALL),
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement", "do_statement"), Form.LOOP),
    **dict.fromkeys(("break_statement", "continue_statement"), Form.JUMP),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression", "variable_declarator"), Form.ASSIGN),
    **dict.fromkeys(("number", "true", "false", "null", "undefined"), Form.LITERAL),
}
DECLARATOR_FIELDS = {"name": "left", "value": "right"}


class ScriptSyntax(SyntaxReader):
    forms = FORMS
    transparent = (*SyntaxReader.transparent, "lexical_declaration", "variable_declaration", "required_parameter")

    def is_noise(self, node: Node) -> bool:
        if node.type == "jsx_text":
            return not text_of(node).strip()
        return node.type == "empty_statement" or super().is_noise(node)

    def spelling(self, node: Node) -> str | None:
        if (node.type == "string" and node.is_named) or (
            node.type == "template_string" and b"${" not in (node.text or b"")
        ):
            return "'" + ESCAPED_QUOTE.sub(lambda found: found[1] or found[2], text_of(node)[1:-1]) + "'"
        return " ".join(text_of(node).split()) if node.type == "jsx_text" else super().spelling(node)

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        parts = super().parts(node)
        if node.type == "variable_declarator":
            # The type of a local variable has no effect.
            return [(DECLARATOR_FIELDS.get(field, field), part) for field, part in parts if field != "type"]
        if node.type in ("lexical_declaration", "variable_declaration"):
            return [(field, part) for field, part in parts if part.is_named]
        if node.type in FUNCTIONS:
            return [each for part in parts for each in self._parameters(*part)]
        return parts

    def _parameters(self, field: str, part: Node) -> list[tuple[str, Node]]:
        """An arrow function's only parameter may go without brackets."""
        listed = operands(part) if field == "parameters" else []
        is_bare = len(listed) == 1 and text_of(listed[0]).isidentifier()
        return [("parameter", listed[0])] if is_bare else [(field, part)]

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        parts = self.parts(node) if node.type in FUNCTIONS else super().parts(node)
        if node.type == "call_expression":
            callbacks = [part for part in operands(node.named_children[-1]) if part.type in FUNCTIONS]
            return self.definition_parts(callbacks[0]) if callbacks else parts
        found: list[tuple[str, Node]] = []
        for field, part in parts:
            is_inner = node.type in WRAPPERS and part.is_named and field not in ("value", "decorator")
            if (is_inner and not part.is_extra) or (field in ("value", "right") and part.type in FUNCTIONS):
                found += self.definition_parts(part)
            elif part.type not in ("const", "let", "var", "=", "=>", "function") and field != "key":
                found.append((field, part))
        return found
