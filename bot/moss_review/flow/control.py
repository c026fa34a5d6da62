"""The control flow of one function: where it can end, and which conditions hold on the way.

    flow = control_flow(review.head, function)
    for node in flow.exits:                        # each `return`, `raise` and call that never returns
        for condition in flow.conditions_at(node):
            print(flow.text(condition.test), condition.holds)

`tree.py` has the nodes, and `forward.py` the base of any further analysis.
"""

from functools import cached_property

from moss_review.flow import tree
from moss_review.flow.body import FunctionBody, library_name, read_tree
from moss_review.flow.conditions import Condition, ConditionAnalysis
from moss_review.flow.forward import FlowState, ForwardAnalysis
from moss_review.flow.tree import FlowNode, Statements
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.python.exits import NEVER_TYPES, SWALLOWING
from moss_review.model.facts import Call, Kind, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Function, Value
from moss_review.resolve.codebase import Codebase

DEEPEST_TREE = 120
"""An analysis recurses a few times for each level, and Python's stack is short."""


def control_flow(code: Codebase, symbol: Symbol) -> "ControlFlow | None":
    """None in a language with no reader, and for syntax errors, `goto`, or a function too long or too deeply nested."""
    known = code.derived(_flows)
    if symbol not in known:
        function = read_tree(code, symbol)
        known[symbol] = ControlFlow(code, symbol, function) if function and _is_shallow(function.body) else None
    return known[symbol]


def inner_flow(flow: "ControlFlow", function: tree.DefinitionExpr) -> "ControlFlow | None":
    """Of a function without a name that is written inside another."""
    lambdas = (symbol for symbol in flow.file.symbols if symbol.kind is Kind.LAMBDA)
    inner = next((symbol for symbol in lambdas if symbol.definition.start == function.start), None)
    return control_flow(flow.code, inner) if inner else None


def _flows(_: Codebase) -> "dict[Symbol, ControlFlow | None]":
    return {}


def _is_shallow(level: list[FlowNode]) -> bool:
    depth = 0
    while level and depth < DEEPEST_TREE:
        level, depth = [child for node in level for child in node.children()], depth + 1
    return not level


class ControlFlow(FunctionBody):
    def conditions_at(self, node: FlowNode) -> list[Condition] | None:
        """Those that hold on every path to a statement or expression. None if there is no such path."""
        analysis = self._conditions
        state = analysis.merge(analysis.exits[node]) if node in analysis.exits else analysis.state_at(node)
        return analysis.conditions(state, node.end) if state else None

    @property
    def exits(self) -> list[FlowNode]:
        """Each `return`, `raise`, `assert` and call that never returns, if a path reaches it.

        The conditions at an `assert` are those under which it fails.
        """
        return sorted(self._conditions.exits, key=lambda node: node.start)

    @property
    def falls_off_end(self) -> bool:
        return self._conditions.state.reachable

    def leaves(self, statements: Statements) -> bool:
        """Whether control never runs off the end of a block, but returns, raises or jumps out of it."""
        return not Reachability(self).block(statements).reachable

    def never_returns(self, node: FlowNode) -> bool:
        """Whether it is a call after which control cannot go on."""
        inner = node.value if isinstance(node, tree.AwaitExpr) else node
        call = self.call_of(inner) if isinstance(inner, tree.CallExpr) else None
        return call is not None and call_never_returns(self.code, self.file, call)

    def swallows_errors(self, manager: FlowNode) -> bool:
        return isinstance(manager, tree.CallExpr) and self.qualified_name(manager) in SWALLOWING

    @cached_property
    def _conditions(self) -> ConditionAnalysis:
        analysis = ConditionAnalysis(self)
        analysis.run()
        return analysis


class Reachability(ForwardAnalysis[FlowState]):
    """Knows only whether control gets to a point."""

    def __init__(self, flow: ControlFlow) -> None:
        super().__init__(flow, FlowState())
        self.returns: list[tree.ReturnStmt] = []

    def join(self, states: list[FlowState]) -> FlowState:
        return FlowState()

    def leave(self, node: FlowNode) -> None:
        if isinstance(node, tree.ReturnStmt):
            self.returns.append(node)


def call_never_returns(code: Codebase, file: SourceFile, call: Call) -> bool:
    """Whether all that it may call raises or ends the program. An unknown callee is taken to return."""
    callees = code.resolver(file).callees(file, call)
    if all(isinstance(callee, External) for callee in callees):
        return code.derived(Knowledge).never_returns(file, call)
    return all(_is_endless(code, callee, call) for callee in callees)


def _is_endless(code: Codebase, callee: Value, call: Call) -> bool:
    if not isinstance(callee, Function) or (callee.symbol.has(Trait.ASYNC) and call.role is not Role.AWAITED):
        return False
    if _is_declared_endless(code, callee.symbol):
        return True
    # A decorator may catch what the function raises, and an override may return.
    if callee.wrapped or not function_never_returns(code, callee.symbol):
        return False
    overrides = code.inheritance.overrides(callee.symbol) if callee.is_virtual else []
    return all(function_never_returns(code, override) for override in overrides)


def function_never_returns(code: Codebase, function: Symbol) -> bool:
    """Whether it is declared so, or every path through it raises, ends the program or loops for ever."""
    known = code.derived(_endless)
    if function not in known:
        # A function that leads back to itself is taken to return there.
        known[function] = False
        known[function] = _is_declared_endless(code, function) or _has_no_way_back(code, function)
    return known[function]


def _endless(_: Codebase) -> dict[Symbol, bool]:
    return {}


def _is_declared_endless(code: Codebase, function: Symbol) -> bool:
    annotation = function.definition.annotation
    if not annotation or function.definition.results:
        return False
    return all(
        library_name(value) in NEVER_TYPES for value in code.resolver(function.file).values(function.file, annotation)
    )


def _has_no_way_back(code: Codebase, function: Symbol) -> bool:
    if function.definition.results or function.has(Trait.GENERATOR, Trait.STUB) or function.is_unimplemented:
        return False
    # The facts rule most functions out, which saves parsing their files.
    if function.has(Trait.FALLS_THROUGH) and not function.definition.raises and not _may_end_in_call(code, function):
        return False
    if not (flow := control_flow(code, function)):
        return False
    analysis = Reachability(flow)
    return not analysis.run().reachable and not analysis.returns


def _may_end_in_call(code: Codebase, function: Symbol) -> bool:
    file = function.file
    calls = [call for _, call in file.calls(function) if call.scope == function.index]
    return bool(calls) and call_never_returns(code, file, calls[-1])
