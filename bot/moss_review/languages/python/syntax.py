"""How Python's grammar maps to the shared forms, and what in it is only layout."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import operands, text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

ESCAPED_QUOTE = re.compile(r"""\\(\\)|\\(['"])|\\\r?\n""")
STRINGS = ("string", "concatenated_string")
FORMS = {
    "block": Form.BLOCK,
    "if_statement": Form.IF,
    "elif_clause": Form.IF,
    "else_clause": Form.ELSE,
    "conditional_expression": Form.TERNARY,
    "for_statement": Form.LOOP,
    "while_statement": Form.LOOP,
    "try_statement": Form.TRY,
    "except_clause": Form.CATCH,
    "return_statement": Form.RETURN,
    "raise_statement": Form.RAISE,
    "break_statement": Form.JUMP,
    "continue_statement": Form.JUMP,
    "assert_statement": Form.ASSERT,
    "assignment": Form.ASSIGN,
    "augmented_assignment": Form.ASSIGN,
    "call": Form.CALL,
    "await": Form.AWAIT,
    "binary_operator": Form.BINARY,
    "boolean_operator": Form.BINARY,
    "comparison_operator": Form.BINARY,
    "not_operator": Form.UNARY,
    "unary_operator": Form.UNARY,
    "attribute": Form.MEMBER,
    "identifier": Form.NAME,
    "lambda": Form.LAMBDA,
    **dict.fromkeys(STRINGS, Form.STRING),
    **dict.fromkeys(("integer", "float", "true", "false", "none"), Form.LITERAL),
    **dict.fromkeys(("import_statement", "import_from_statement", "future_import_statement"), Form.IMPORT),
    **dict.fromkeys(("expression_list", "pattern_list", "tuple_pattern"), "tuple"),
}


class PythonSyntax(SyntaxReader):
    forms = FORMS
    transparent = (*SyntaxReader.transparent, "type")

    def is_noise(self, node: Node) -> bool:
        if node.type == "expression_statement":
            return node.named_child_count == 1 and node.named_children[0].type in (*STRINGS, "ellipsis")
        if node.type == "argument_list" and node.parent and node.parent.type == "class_definition":
            return not operands(node)
        return node.type == "pass_statement" or super().is_noise(node)

    def spelling(self, node: Node) -> str | None:
        if node.type in STRINGS:
            pieces = _pieces(node)
            if any(part.type == "interpolation" for piece in pieces for part in piece.named_children):
                return None
            is_bytes = "b" in text_of(pieces[0].children[0]).lower()
            content = "".join(_content(part) for piece in pieces for part in piece.named_children[1:-1])
            return f"{'b' * is_bytes}'{content}'"
        if node.type == "string_content":
            return _content(node)
        if node.type == "float":
            return repr(complex(text_of(node).replace("_", "")))
        return text_of(node).lower().replace("_", "") if node.type == "integer" else super().spelling(node)

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        if node.type in STRINGS:
            return [("", part) for piece in _pieces(node) for part in piece.named_children[1:-1]]
        parts = super().parts(node)
        if node.type == "assignment" and node.child_by_field_name("right"):
            # The annotation of a local variable has no effect.
            return [(field, part) for field, part in parts if field != "type" and part.type != ":"]
        return parts

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        if node.type == "expression_statement":
            node = node.named_children[0]
        parts = super().parts(node)
        inner = node.child_by_field_name("definition")
        return [part for part in parts if part[1] != inner] + super().parts(inner) if inner else parts


def _pieces(node: Node) -> list[Node]:
    return operands(node) if node.type == "concatenated_string" else [node]


def _content(part: Node) -> str:
    text = text_of(part).replace("\r\n", "\n")
    if part.parent and "r" in text_of(part.parent.children[0]).lower():
        return text.replace("\\", "\\\\")
    return ESCAPED_QUOTE.sub(lambda found: found[0] if found[1] else found[2] or "", text)
