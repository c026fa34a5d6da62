"""A definition's tree, tied to what the resolver knows of its names."""

from functools import cached_property

from moss_review.flow import tree
from moss_review.flow.readers.reader import Reader, UnfollowableError
from moss_review.flow.tree import FlowNode
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Member, Name, Reference
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import ANYTHING, NOT_KNOWN, NULL, External, Lookup, Value, Values
from moss_review.resolve.codebase import Codebase

LONGEST_FUNCTION = 2000
"""In lines. Joining branches costs more than in proportion to a function's length."""


def read_tree(code: Codebase, symbol: Symbol) -> tree.FunctionTree | None:
    reader = _reader(code.language(symbol.file).family)
    if reader is None or len(symbol.lines) > LONGEST_FUNCTION:
        return None
    node = _syntax_reader(code, symbol).root
    if symbol.kind is not Kind.MODULE:
        node = node.descendant_for_byte_range(symbol.definition.start, symbol.definition.end) or node
    try:
        return None if node.has_error else reader.definition(node)
    except (UnfollowableError, RecursionError):
        return None


def _syntax_reader(code: Codebase, symbol: Symbol) -> SyntaxReader:
    """A module or a class also runs the decorators and defaults of its functions."""
    return code.reader_around(symbol) if symbol.is_callable else code.syntax_reader(symbol.file)


def _reader(family: str) -> Reader | None:
    match family:
        case "python":
            from moss_review.flow.readers.python import PythonReader

            return PythonReader()
        case "javascript":
            from moss_review.flow.readers.javascript import JavaScriptReader

            return JavaScriptReader()
        case "go":
            from moss_review.flow.readers.go import GoReader

            return GoReader()
    return None


class _ReferencesByLine:
    """All the functions of a file share it, or each would go through every mention of a name in the whole file."""

    def __init__(self, code: Codebase) -> None:
        self._known: dict[tuple[SourceFile, str], dict[int, list[tuple[ExprId, Reference]]]] = {}

    def ending_on(self, file: SourceFile, name: str, line: int) -> list[tuple[ExprId, Reference]]:
        if (file, name) not in self._known:
            by_line = self._known[file, name] = {}
            for expr, reference in file.references_to(name):
                by_line.setdefault(reference.end_line, []).append((expr, reference))
        return self._known[file, name].get(line, [])


class FunctionBody:
    def __init__(self, code: Codebase, symbol: Symbol, function: tree.FunctionTree) -> None:
        self.code, self.symbol, self.file, self.tree = code, symbol, symbol.file, function
        self.resolver = code.resolver(symbol.file)
        self._references = code.derived(_ReferencesByLine)

    def text(self, node: FlowNode) -> str:
        return self._source[node.start : node.end].decode(errors="replace")

    @cached_property
    def _source(self) -> bytes:
        return _syntax_reader(self.code, self.symbol).source

    def fact(self, node: FlowNode) -> ExprId | None:
        """The position among the file's facts of a call, a name that is read, or a member."""
        if isinstance(node, tree.CallExpr):
            return self._call_facts.get(node.end)
        if not isinstance(node, tree.NameExpr | tree.MemberExpr):
            return None
        on_line = self._references.ending_on(self.file, node.name, node.end_line)
        # A reference has no column. Those that are spelt alike on one line mean the same, unless in different scopes.
        alike = [each for each in on_line if self._is_alike(node, each[1])]
        own = [expr for expr, reference in alike if reference.scope == self.symbol.index]
        return next(iter(own or [expr for expr, _ in alike]), None)

    def _is_alike(self, node: tree.NameExpr | tree.MemberExpr, reference: Reference) -> bool:
        if isinstance(node, tree.NameExpr):
            return isinstance(reference, Name)
        if not isinstance(reference, Member):
            return False
        return not isinstance(self.file[reference.owner], Name | Member | Call) or (
            self.fact(node.owner) is not None and self.file.name_of(reference.owner) == last_name(node.owner)
        )

    def call_of(self, node: tree.CallExpr) -> Call | None:
        call = self.file[self.fact(node) or OPAQUE]
        return call if isinstance(call, Call) else None

    def node_of(self, call: Call) -> tree.CallExpr | None:
        """None for a call in a function inside this one."""
        return self._call_nodes.get(call.end)

    def lookup(self, node: FlowNode) -> Lookup:
        expr = self.fact(node)
        return NOT_KNOWN if expr is None else self.resolver.lookup(self.file, expr)

    def callees(self, node: tree.CallExpr) -> Values:
        call = self.call_of(node)
        return self.resolver.callees(self.file, call) if call else ANYTHING

    def callee(self, node: tree.CallExpr) -> Value | None:
        """None unless there is only one."""
        callees = self.callees(node)
        return callees[0] if len(callees) == 1 else None

    def qualified_name(self, node: FlowNode) -> str:
        """What a name or member certainly is, or a call certainly calls, if that is a library's: `flask.abort`."""
        return library_name(self.callee(node) if isinstance(node, tree.CallExpr) else sole(self.lookup(node)))

    @cached_property
    def nodes(self) -> list[FlowNode]:
        """All of the body's, each before its parts."""
        return list(tree.walk(*self.tree.body))

    @cached_property
    def _call_nodes(self) -> dict[int, tree.CallExpr]:
        return {node.end: node for node in self.nodes if isinstance(node, tree.CallExpr)}

    @cached_property
    def _call_facts(self) -> dict[int, ExprId]:
        # Decorators and defaults are evaluated outside the function, so they are found by their lines.
        return {call.end: expr for expr, call in self.file.each_on(Call, set(self.symbol.lines))}


def sole(lookup: Lookup) -> Value | None:
    values = [value for value in lookup.values if value is not NULL]
    return values[0] if len(values) == 1 else None


def library_name(value: Value | None) -> str:
    return value.name.removeprefix("builtins.") if isinstance(value, External) else ""


def spelling(node: FlowNode) -> str:
    """The names on the way to an expression: `db.cursor.execute` for `db.cursor().execute`."""
    match node:
        case tree.NameExpr(name):
            return name
        case tree.MemberExpr(owner, name):
            return f"{spelling(owner)}.{name}"
        case tree.CallExpr(target):
            return spelling(target)
    return ""


def last_name(node: FlowNode) -> str:
    return spelling(node).rpartition(".")[2]
