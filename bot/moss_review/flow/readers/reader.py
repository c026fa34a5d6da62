"""What the readers of all languages share."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TypeVar

from tree_sitter import Node

from moss_review.flow import tree
from moss_review.flow.tree import FlowNode, Statements
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.syntax import place_of

N = TypeVar("N", bound=FlowNode)

ESCAPE = re.compile(r"""\\([\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|U000[\dA-Fa-f]{5})""", re.A)
LOGICAL = {"and": "and", "&&": "and", "or": "or", "||": "or", "??": "??"}
COMPARISONS = {"===": "==", "!==": "!="} | {same: same for same in ("==", "!=", "<", "<=", ">", ">=", "in")}


class UnfollowableError(Exception):
    """The grammar failed on the function, or its control goes where the tree cannot show it."""


class Reader(ABC):
    @abstractmethod
    def definition(self, node: Node) -> tree.FunctionTree:
        """Reads the function at or just inside a node."""

    @abstractmethod
    def convert(self, node: Node) -> FlowNode | None:
        """None for syntax that has no form of its own."""

    def read(self, node: Node | None) -> FlowNode:
        if node is None or node.is_error:
            raise UnfollowableError
        converted = self.convert(node) or tree.OtherExpr(node.type, self.each(operands(node)))
        # What stands in parentheses keeps its own place, by which a call is tied to its fact.
        return converted if converted.line else placed(converted, node)

    def each(self, nodes: Iterable[Node]) -> list[FlowNode]:
        return [self.read(node) for node in nodes]

    def field(self, node: Node, name: str) -> FlowNode:
        return self.read(node.child_by_field_name(name))

    def optional(self, node: Node, name: str) -> FlowNode | None:
        child = node.child_by_field_name(name)
        return self.read(child) if child else None

    def first(self, node: Node) -> FlowNode | None:
        parts = operands(node)
        return self.read(parts[0]) if parts else None

    def block(self, node: Node | None) -> Statements:
        """A block's statements, or the one statement that stands in its place."""
        if node is None:
            return []
        converted = self.read(node)
        return converted.body if isinstance(converted, tree.BlockStmt) and not converted.label else [converted]

    def binary(self, node: Node) -> FlowNode:
        left, operator, right = self.field(node, "left"), field_text(node, "operator"), self.field(node, "right")
        if operator in COMPARISONS:
            return tree.CompareExpr(left, COMPARISONS[operator], right)
        if operator not in LOGICAL:
            return tree.BinaryExpr(left, operator, right)
        if isinstance(left, tree.LogicalExpr) and left.operator == LOGICAL[operator]:
            return tree.LogicalExpr(left.operator, [*left.operands, right])
        return tree.LogicalExpr(LOGICAL[operator], [left, right])

    def labelled(self, label: str, statement: Node) -> FlowNode:
        converted = inner = self.read(statement)
        if isinstance(converted, tree.BlockStmt) and statement.type.endswith("_statement") and converted.body:
            # A loop or a switch stands last in a block that holds its initialiser.
            inner = converted.body[-1]
        if isinstance(inner, tree.WhileStmt | tree.ForStmt | tree.SwitchStmt) and not inner.label:
            inner.label = label
            return converted
        return tree.BlockStmt([converted], label)

    def initialised(self, statement: FlowNode, node: Node, initialiser: Node | None) -> FlowNode:
        """What an initialiser declares lives as long as its statement."""
        return tree.BlockStmt([self.read(initialiser), placed(statement, node)]) if initialiser else statement


def placed(converted: N, node: Node) -> N:
    converted.line, converted.end_line, converted.start, converted.end = place_of(node)
    return converted


def field_text(node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return text_of(child) if child else ""


def descendants(node: Node, *types: str) -> list[Node]:
    """The nodes of these types below a node."""
    found, pending = [], [node]
    while pending:
        part = pending.pop()
        if part.type in types:
            found.append(part)
        pending += part.named_children
    return found


def unescaped(text: str) -> str:
    """Reads the escapes that the languages share, and leaves any other as it is written."""
    return ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), text.replace("\r\n", "\n"))


def number(node: Node) -> FlowNode | None:
    text = text_of(node)
    try:
        return tree.LiteralExpr(
            int(text, 0) if text.isdigit() or text[:2].lower() in ("0x", "0o", "0b") else float(text)
        )
    except ValueError:
        return None
