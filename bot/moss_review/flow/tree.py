"""A function's statements and expressions, in one shape for every language.

The facts say what a name means, but not under which conditions it is reached. This tree keeps the order and the
branches. It is made on demand and never stored. What languages spell differently has one form here:

    if x is not None: ...     IfStmt(CompareExpr(NameExpr("x"), "is not", LiteralExpr(None)), ...)
    if (x !== null) ...       IfStmt(CompareExpr(NameExpr("x"), "!=", LiteralExpr(None)), ...)
    if x != nil { ... }       the same as the line above

Parentheses and casts are left out. An expression may stand in a block as a statement. Nodes compare by identity.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple


class FlowNode(Struct, kw_only=True, eq=False):
    line: int = 0
    end_line: int = 0
    start: int = 0
    """The offset of its first byte."""
    end: int = 0

    @property
    def lines(self) -> range:
        return range(self.line, self.end_line + 1)

    def children(self) -> Iterator["FlowNode"]:
        for field in astuple(self):
            if isinstance(field, FlowNode):
                yield field
            elif isinstance(field, list):
                yield from (item for item in field if isinstance(item, FlowNode))
            elif isinstance(field, dict):
                yield from field.values()


Statements = list[FlowNode]


class NameExpr(FlowNode):
    name: str


class MemberExpr(FlowNode):
    owner: FlowNode
    name: str
    is_optional: bool = False
    """Whether it is written with `?.`, which tolerates a null owner."""


class IndexExpr(FlowNode):
    owner: FlowNode
    key: FlowNode
    is_optional: bool = False


class CallExpr(FlowNode):
    target: FlowNode
    arguments: list[FlowNode]
    """The positional ones, and every `SpreadExpr`."""
    keywords: dict[str, FlowNode] = {}
    is_optional: bool = False


class SpreadExpr(FlowNode):
    """`*x`, `**x` or `...x`, as a value or as a target."""

    value: FlowNode


class LiteralExpr(FlowNode):
    value: bool | float | None
    """None stands for `None`, `null`, `undefined` and `nil`."""


class TextExpr(FlowNode):
    value: str


class TemplateExpr(FlowNode):
    """Text with values in it."""

    parts: list[FlowNode]


class FormatExpr(FlowNode):
    """A value in a template that has a format, as in `{price:.2f}`."""

    value: FlowNode
    format: FlowNode


class SequenceExpr(FlowNode):
    kind: str
    """`tuple`, `list` or `set`."""
    items: list[FlowNode]


class PairExpr(FlowNode):
    key: FlowNode
    value: FlowNode


class MappingExpr(FlowNode):
    entries: list[FlowNode]
    """Each is a `PairExpr` or a `SpreadExpr`."""


class BinaryExpr(FlowNode):
    """Arithmetic, and the operators on bits."""

    left: FlowNode
    operator: str
    right: FlowNode


class CompareExpr(FlowNode):
    left: FlowNode
    operator: str
    """As Python spells it, so `===` is `==`."""
    right: FlowNode


class LogicalExpr(FlowNode):
    """Each operand but the first may be skipped."""

    operator: str
    """`and`, `or` or `??`."""
    operands: list[FlowNode]


class NotExpr(FlowNode):
    operand: FlowNode


class UnaryExpr(FlowNode):
    operator: str
    operand: FlowNode


class ChoiceExpr(FlowNode):
    condition: FlowNode
    then: FlowNode
    otherwise: FlowNode


class ForClause(FlowNode):
    target: FlowNode
    source: FlowNode
    conditions: list[FlowNode]


class ComprehensionExpr(FlowNode):
    clauses: list[ForClause]
    results: list[FlowNode]
    """The element or, for a mapping, the key and the value."""


class AwaitExpr(FlowNode):
    value: FlowNode


class YieldExpr(FlowNode):
    value: FlowNode | None


class AssignExpr(FlowNode):
    target: FlowNode
    """A name, a member, an index, or a sequence or mapping of targets."""
    value: FlowNode
    operator: str = ""
    """`+` for `+=`."""
    annotation: FlowNode | None = None
    declares: bool = False
    """Whether it makes a variable that lives only as long as its block."""


class DefinitionExpr(FlowNode):
    """A function or class inside the function. Its body runs at another time, and has a tree of its own."""

    name: str
    """The name that it binds, if any."""
    rebinds: list[str] = []
    """The variables around it that it may assign."""


class OtherExpr(FlowNode):
    """What has no form of its own here. Its parts are evaluated in order."""

    kind: str
    """The grammar's name for it, or `slice` or `bytes`."""
    parts: list[FlowNode] = []


class BlockStmt(FlowNode):
    body: Statements
    label: str = ""


class DeclareStmt(FlowNode):
    """A variable that is given no value."""

    target: FlowNode
    annotation: FlowNode | None = None
    declares: bool = False


class NamesStmt(FlowNode):
    kind: str
    """`import`, which binds the names, or `global` or `nonlocal`."""
    names: list[str]


class DeleteStmt(FlowNode):
    target: FlowNode


class IfStmt(FlowNode):
    condition: FlowNode
    then: Statements
    otherwise: Statements


class WhileStmt(FlowNode):
    """Also a `for` of three clauses, and `do ... while`."""

    condition: FlowNode
    body: Statements
    otherwise: Statements = []
    step: Statements = []
    tests_first: bool = True
    label: str = ""


class ForStmt(FlowNode):
    target: FlowNode
    source: FlowNode
    body: Statements
    otherwise: Statements = []
    label: str = ""


class CatchClause(FlowNode):
    errors: list[FlowNode]
    target: FlowNode | None
    body: Statements


class TryStmt(FlowNode):
    body: Statements
    handlers: list[CatchClause]
    otherwise: Statements
    final: Statements


class WithStmt(FlowNode):
    manager: FlowNode
    target: FlowNode | None
    body: Statements


class CaseClause(FlowNode):
    values: list[FlowNode]
    """What the subject may equal. Empty for a pattern that is not made of values."""
    body: Statements
    is_default: bool = False
    captures: list[FlowNode] = []
    guard: FlowNode | None = None
    falls_through: bool = False


class SwitchStmt(FlowNode):
    subject: FlowNode | None
    """With none, the values of each case are conditions."""
    cases: list[CaseClause]
    takes_break: bool = True
    label: str = ""


class ReturnStmt(FlowNode):
    value: FlowNode | None


class RaiseStmt(FlowNode):
    value: FlowNode | None


class JumpStmt(FlowNode):
    kind: str
    """`break` or `continue`."""
    label: str = ""


class AssertStmt(FlowNode):
    condition: FlowNode
    message: FlowNode | None


class ParameterNode(FlowNode):
    name: str
    """Empty if it is taken apart at once, as `{ params }` is."""
    target: FlowNode
    annotation: FlowNode | None = None
    default: FlowNode | None = None
    is_rest: bool = False


class FunctionTree(Struct, frozen=True):
    """For a module, a class or a field, it has only a body."""

    body: Statements
    parameters: list[ParameterNode] = []
    decorators: list[FlowNode] = []


AccessPath = tuple[str, ...]
"""A variable, and the members or constant keys that are read from it: `("self", "owner")`."""


def walk(*roots: FlowNode | None) -> Iterator[FlowNode]:
    """The nodes and all below them, each before its parts."""
    pending = [root for root in reversed(roots) if root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(list(node.children()))


def path_of(node: FlowNode) -> AccessPath:
    """Empty unless the expression names a place. An assignment names its target."""
    match node:
        case NameExpr(name):
            return (name,)
        case AssignExpr(target):
            return path_of(target)
        case MemberExpr(owner, name) | IndexExpr(owner, TextExpr(name)):
            start = path_of(owner)
            return (*start, name) if start else ()
    return ()


def targets_in(target: FlowNode) -> Iterator[FlowNode]:
    """The names, members and indexes that an assignment's target is made of."""
    match target:
        case SequenceExpr(_, parts) | MappingExpr(parts):
            for part in parts:
                yield from targets_in(part)
        case SpreadExpr(inner) | PairExpr(_, inner):
            yield from targets_in(inner)
        case _:
            yield target


def names_in(nodes: Iterable[FlowNode]) -> set[str]:
    return {node.name for node in walk(*nodes) if isinstance(node, NameExpr)}


def is_null(node: FlowNode | None) -> bool:
    return isinstance(node, LiteralExpr) and node.value is None
