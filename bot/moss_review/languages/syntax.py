"""Makes the layout-free syntax of a definition from a grammar's tree."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from sys import intern

import tree_sitter

from moss_review.languages.lowering import text_of
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node, Syntax

PUNCTUATION = frozenset(",;(){}")
MEMBER_FIELDS = frozenset({"attribute", "property", "field", "name", "key"})
NO_CHILDREN: list[Node] = []
"""All leaves share it, so nothing may be added to it."""


@lru_cache(maxsize=4096)
def _shared(number: int) -> int:
    """Neighbouring nodes start and end at the same places, and each copy of a number takes 32 bytes."""
    return number


def place_of(node: tree_sitter.Node) -> tuple[int, int, int, int]:
    """Its first line and its last, and the offsets of its start and its end."""
    first, last = node.start_point[0] + 1, node.end_point[0] + 1
    return _shared(first), _shared(last), _shared(node.start_byte), _shared(node.end_byte)


class SyntaxReader:
    """A language says how its nodes map to the shared forms, and which of them are only layout."""

    forms: Mapping[str, str] = {}
    """By node type: a `Form`, or another node type that means the same."""
    transparent: Collection[str] = ("parenthesized_expression", "expression_statement")
    """Nodes that stand for their only child."""
    body_fields: Collection[str] = ("body", "value", "right")
    parsed_by: tree_sitter.Language | None = None
    """The grammar that made `root`, where a piece of `source` may be parsed again with it."""

    def __init__(self, source: bytes, root: tree_sitter.Node, parsed_by: tree_sitter.Language | None = None) -> None:
        self.source, self.root, self.parsed_by = source, root, parsed_by

    def is_noise(self, node: tree_sitter.Node) -> bool:
        """Whether a node leaves behaviour as it is, as a comment does."""
        return node.is_extra and not node.is_error

    def is_label(self, node: tree_sitter.Node, field: str) -> bool:
        """Whether an identifier names a member or a keyword, so that renaming a variable leaves it alone."""
        return field in MEMBER_FIELDS

    def tidy(self, converted: Node, node: tree_sitter.Node) -> Node:
        """Gives one shape to what the grammar reads in several ways."""
        return converted

    def spelling(self, node: tree_sitter.Node) -> str | None:
        """For a node that is to be one leaf, its text with the freedom of spelling taken out."""
        return None if node.child_count else text_of(node)

    def parts(self, node: tree_sitter.Node) -> list[tuple[str, tree_sitter.Node]]:
        """Its children, each with the name of its field."""
        return [(node.field_name_for_child(index) or "", child) for index, child in enumerate(node.children)]

    def definition_parts(self, node: tree_sitter.Node) -> list[tuple[str, tree_sitter.Node]]:
        """The parts of a definition, with any wrapper around it taken apart."""
        return self.parts(node)

    def read(self, symbol: Symbol) -> Syntax:
        nested = {
            (child.definition.start, child.definition.end)
            for child in symbol.children
            if child.kind is not Kind.LAMBDA and not child.has(Trait.ASSIGNED)
        }
        if symbol.kind is Kind.MODULE:
            return Syntax(
                self._group("header", [], self.root, nested),
                self._group(Form.BLOCK, self.parts(self.root), self.root, nested),
            )
        node = self.root.descendant_for_byte_range(symbol.definition.start, symbol.definition.end) or self.root
        parts = [part for part in self.definition_parts(node) if part[0] not in ("name", "left")]
        header = self._group("header", [part for part in parts if part[0] not in self.body_fields], node, nested)
        body = self._group(Form.BLOCK, [part for part in parts if part[0] in self.body_fields], node, nested)
        is_block = len(body.children) == 1 and body.children[0].form == Form.BLOCK
        return Syntax(header, body.children[0] if is_block else body)

    def without_layout(self, node: tree_sitter.Node) -> Node:
        """Any one node, with all the definitions in it."""
        return self._convert(node, "", set())

    def _group(
        self,
        form: str,
        parts: list[tuple[str, tree_sitter.Node]],
        node: tree_sitter.Node,
        nested: set[tuple[int, int]],
        field: str = "",
        token: str = "",
    ) -> Node:
        children = []
        for child_field, child in parts:
            kind = child.type
            if kind in PUNCTUATION or self.is_noise(child):
                continue
            if not nested or child.byte_range not in nested or self.forms.get(kind) == Form.BLOCK:
                children.append(self._convert(child, child_field, nested))
        # A large change keeps hundreds of thousands of nodes, so they share what they can.
        field, token = intern(field), intern(token)
        return Node(form, field, token, children or NO_CHILDREN, *place_of(node), self.source)

    def _convert(self, node: tree_sitter.Node, field: str, nested: set[tuple[int, int]]) -> Node:
        kind = intern(node.type)
        form = self.forms.get(kind, kind) if node.is_named else Form.TOKEN
        if form == Form.NAME and self.is_label(node, field):
            form = "label"
        if (token := self.spelling(node)) is not None:
            return self._group(form, [], node, nested, field, token)
        converted = self._group(form, self.parts(node), node, nested, field)
        is_wrapper = kind in self.transparent and len(converted.children) == 1
        converted = converted.children[0] if is_wrapper else self.tidy(converted, node)
        converted.field = field
        return converted
