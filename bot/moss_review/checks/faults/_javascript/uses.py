"""What a function does with the value of one of its expressions.

The facts give one role to a condition, a cast and either side of `||`. This reads the function's tree, which tells
them apart.
"""

from enum import Enum

from moss_review.flow import tree
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.tree import FlowNode
from moss_review.model.facts import Placed
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

PROMISE_MEMBERS = frozenset("then catch finally constructor toString".split())


class Use(Enum):
    TESTED = "tested"
    COMPARED = "compared with a constant"
    OPENED = "asked for a member, an item or its elements"
    COMPUTED = "an operand, or part of a text"
    SETTLED = "awaited or chained"
    OTHER = "stored, passed or returned"


class Uses:
    def __init__(self, flow: ControlFlow) -> None:
        self.flow = flow
        self.parents = {child: node for node in flow.nodes for child in node.children()}

    @staticmethod
    def around(code: Codebase, file: SourceFile, expr: Placed) -> "Uses | None":
        flow = control_flow(code, file.symbols[expr.scope])
        return Uses(flow) if flow else None

    def of(self, node: FlowNode) -> Use:
        match parent := self.parents.get(node):
            case tree.IfStmt(condition) | tree.WhileStmt(condition) | tree.ChoiceExpr(condition) if condition is node:
                return Use.TESTED
            case tree.NotExpr():
                return Use.TESTED
            case tree.LogicalExpr(_, operands):
                return Use.TESTED if node is not operands[-1] or self.of(parent) is Use.TESTED else Use.OTHER
            case tree.CompareExpr(left, operator, right):
                other = right if left is node else left
                is_constant = isinstance(other, tree.LiteralExpr | tree.TextExpr)
                return Use.COMPARED if is_constant and operator not in ("in", "instanceof") else Use.OTHER
            case tree.AwaitExpr():
                return Use.SETTLED
            case tree.MemberExpr(_, name):
                return Use.SETTLED if name in PROMISE_MEMBERS or self._is_written(parent) else Use.OPENED
            case tree.IndexExpr(owner) | tree.ForStmt(_, owner) if owner is node and not self._is_written(parent):
                return Use.OPENED
            case tree.AssignExpr(tree.MappingExpr() | tree.SequenceExpr(), value) if value is node:
                return Use.OPENED
            case tree.SpreadExpr():
                return Use.OPENED
            case tree.BinaryExpr(_, operator) if operator != "instanceof":
                return Use.COMPUTED
            case tree.TemplateExpr() if not self._is_tagged(parent):
                return Use.COMPUTED
        return Use.OTHER

    def reads_of(self, name: str) -> list[tree.NameExpr]:
        names = (node for node in self.flow.nodes if isinstance(node, tree.NameExpr) and node.name == name)
        return [node for node in names if not self._is_written(node)]

    def is_in_try(self, node: FlowNode) -> bool:
        parent = self.parents.get(node)
        return parent is not None and (isinstance(parent, tree.TryStmt) or self.is_in_try(parent))

    def _is_written(self, node: FlowNode) -> bool:
        parent = self.parents.get(node)
        return isinstance(parent, tree.AssignExpr) and parent.target is node

    def _is_tagged(self, template: FlowNode) -> bool:
        """A tag gets the values themselves. Its template ends where its call does."""
        call = self.parents.get(template)
        return isinstance(call, tree.CallExpr) and call.end == template.end
