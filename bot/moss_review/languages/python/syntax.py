"""How Python's grammar maps to the shared forms, and what in it is only layout."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from moss_review.languages.lowering import has_comma, operands, text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.model import syntax
from moss_review.model.syntax import Form

ESCAPE = re.compile(r"""(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}|.)""")
CONTROLS = {"\n": "", "n": "\n", "t": "\t", "'": "'", '"': '"'}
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
    "list_pattern": "list",
    "list_splat_pattern": "list_splat",
    # An annotation has its own grammar, until it is put in parentheses.
    "generic_type": "subscript",
    "union_type": Form.BINARY,
    "member_type": Form.MEMBER,
    "splat_type": "list_splat",
}
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
TYPE_FIELDS = {"union_type": ("left", "operator", "right"), "member_type": ("object", "", "attribute")}


class PythonSyntax(SyntaxReader):
    forms = FORMS
    transparent = (*SyntaxReader.transparent, "type", "as_pattern_target", "case_pattern")

    def is_noise(self, node: Node) -> bool:
        if node.type == "expression_statement":
            first = node.named_children[0]
            while first.type == "parenthesized_expression":
                first = operands(first)[0]
            return node.named_child_count == 1 and (first.type == "ellipsis" or _is_plain_string(first))
        if node.type == "argument_list" and node.parent and node.parent.type == "class_definition":
            return not operands(node)
        return node.type == "pass_statement" or super().is_noise(node)

    def is_label(self, node: Node, field: str) -> bool:
        return field == "attribute" or (
            field == "name" and bool(node.parent and node.parent.type == "keyword_argument")
        )

    def spelling(self, node: Node) -> str | None:
        match node.type:
            case "string" | "concatenated_string" if _is_plain_string(node):
                pieces = _pieces(node)
                content = "".join(_content(part) for piece in pieces for part in piece.named_children[1:-1])
                return f"{'b' * ('b' in _prefix(pieces[0]))}'{content}'"
            case "string_content":
                return _content(node)
            case "format_specifier" if not node.named_child_count:
                return text_of(node)
            case "not in" | "is not":
                return node.type
            case "float":
                return repr(complex(text_of(node).replace("_", "")))
            case "integer":
                return text_of(node).lower().replace("_", "")
        return super().spelling(node)

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        if node.type in STRINGS:
            return [("", part) for piece in _pieces(node) for part in piece.named_children[1:-1]]
        if node.type in TYPE_FIELDS:
            return list(
                zip(TYPE_FIELDS[node.type], (part for part in node.children if not part.is_extra), strict=False)
            )
        if node.type == "generic_type":
            keys = node.children[-1].children
            return [("value", node.children[0]), *(("subscript" if key.is_named else "", key) for key in keys)]
        parts = super().parts(node)
        if node.type == "assignment" and node.child_by_field_name("right"):
            # The annotation of a local variable has no effect.
            return [(field, part) for field, part in parts if field != "type" and part.type != ":"]
        return parts

    def tidy(self, converted: syntax.Node, node: Node) -> syntax.Node:
        children = converted.children
        match node.type:
            case "string" | "concatenated_string":
                converted.children = _joined(children)
                converted.token = "t" * ("t" in _prefix(_pieces(node)[0]))
            case "format_specifier":
                converted.token = re.sub(r"\{.*?\}", "{}", text_of(node))
            case "interpolation" if any(child.token == "=" for child in children):
                # Such a field prints its own source, spaces and all.
                converted.token = text_of(node)
            case "tuple" | "tuple_pattern" if len(children) == 1 and not has_comma(node):
                return children[0]
            case "union_type" if children[-1].form == Form.BINARY:
                # The grammar of annotations nests to the right, and that of expressions to the left.
                first = children[-1]
                while first.children[0].form == Form.BINARY:
                    first = first.children[0]
                converted.children = [*children[:2], replace(first.children[0], field="right")]
                first.children[0] = replace(converted, field="left", end=first.children[0].end)
                children[-1].start = converted.start
                return children[-1]
            case "expression_statement":
                converted.form = "tuple"
            case kind if kind in COMPREHENSIONS:
                _name_variables(converted, node)
            case "call" if children[-1].form == "generator_expression":
                children[-1] = replace(children[-1], form="argument_list", children=[replace(children[-1], field="")])
            case "subscript" | "generic_type" if has_comma(node if node.type == "subscript" else node.children[-1]):
                keys = [replace(key, field="") for key in children[2:-1]]
                children[2:-1] = [replace(children[2], form="tuple", token="", children=keys, end=keys[-1].end)]
            case "with_clause" if len(children) == 1 and children[0].children[0].form == "tuple":
                items = children[0].children[0].children
                converted.children = [replace(children[0], children=[replace(item, field="value")]) for item in items]
        return converted

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        if node.type == "expression_statement":
            node = node.named_children[0]
        parts = super().parts(node)
        inner = node.child_by_field_name("definition")
        return [part for part in parts if part[1] != inner] + super().parts(inner) if inner else parts


def _name_variables(comprehension: syntax.Node, node: Node) -> None:
    """Gives its variables stand-ins, by depth and order. Inner comprehensions have named theirs already."""
    clauses = [child for child in comprehension.children if child.form == "for_in_clause"]
    targets = [part for clause in clauses for part in clause.children if part.field == "left"]
    variables = dict.fromkeys(name.token for target in targets for name in target.walk() if name.form == Form.NAME)
    depth, outer = 0, node.parent
    while outer:
        depth += outer.type in COMPREHENSIONS
        outer = outer.parent
    stand_ins = {name: f"$for{depth}.{position}" for position, name in enumerate(variables)}
    # The first iterable is evaluated before any of them is bound.
    sources = [part for clause in clauses[:1] for part in clause.children if part.field == "right"]
    outside = {part for source in sources for part in source.walk()}
    for part in comprehension.walk():
        if part.form == Form.NAME and not part.stand_in and part not in outside:
            part.stand_in = stand_ins.get(part.token, "")


def _pieces(node: Node) -> list[Node]:
    return operands(node) if node.type == "concatenated_string" else [node]


def _prefix(piece: Node) -> str:
    return text_of(piece.children[0]).lower()


def _is_plain_string(node: Node) -> bool:
    return node.type in STRINGS and not any(
        part.type == "interpolation" for piece in _pieces(node) for part in piece.named_children
    )


def _joined(parts: list[syntax.Node]) -> list[syntax.Node]:
    """Where a template's text is split over several literals makes no difference."""
    joined: list[syntax.Node] = []
    for part in parts:
        if joined and part.form == joined[-1].form == "string_content":
            joined[-1] = replace(joined[-1], token=joined[-1].token + part.token, end=part.end)
        else:
            joined.append(part)
    return joined


def _content(part: Node) -> str:
    text, prefix = text_of(part).replace("\r\n", "\n"), _prefix(part.parent or part)
    if "f" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    if "r" in prefix:
        return text.replace("\\", "\\\\")
    return ESCAPE.sub(lambda found: _escape(found[1], is_bytes="b" in prefix), text)


def _escape(code: str, *, is_bytes: bool) -> str:
    if code in CONTROLS:
        return CONTROLS[code]
    if code[0] in "\\01234567abfrvx" or (code[0] in "uUN" and not is_bytes):
        return f"\\{code[0]}{code[1:].lower()}"
    # A backslash that escapes nothing stands for itself.
    return f"\\\\{code}"
