"""Follows a value that may be null to the places that would fail on it. Null is `None`, `undefined` or `nil` too.

A *suspicion* is that a local variable is null on some path. Its *origin* is the call that gave the value, the
parameter that took it, or the function's own test, on the path where that came out null.

    order = find(key)           # a suspicion, whose origin is the call
    if order == "none":         # no test for null, so the suspicion goes on
        return 0
    if order is None:           # here it is confirmed, and on the other path it is cleared
        log.warning("lost")
    return order.total          # a use

A suspicion keeps the conditions that all of its paths have passed since the origin. One of them may rule null out in
a way that we cannot see, so a use with none is the surest. Whatever we do not understand clears a suspicion.
"""

from collections.abc import Collection, Hashable, Iterator
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.conditions import Condition, is_null_under
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.forward import FlowState, ForwardAnalysis
from moss_review.flow.tree import FlowNode
from moss_review.model.facts import Passing, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import External, Function, Value
from moss_review.resolve.arguments import positional

ORDERINGS = ("<", "<=", ">", ">=")
CONSUMING_CALLS = frozenset("len int float abs round list tuple set sorted sum iter enumerate reversed".split())
"""Python's built-in functions that refuse `None` as their first argument."""
RETURNING = ("logging.", "warnings.", "builtins.", "console.")
"""Calls that leave a null as it was. Any other in a branch for null may be what ends the function."""


class NullUse(Struct, frozen=True):
    origin: FlowNode
    node: FlowNode
    """The variable where it is read, or the origin itself."""
    conditions: tuple[Condition, ...] = ()
    callee: Symbol | None = None
    """The function that fails on it, if it is only passed on here."""


def null_uses(flow: ControlFlow, origins: Collection[FlowNode], *, into_callees: bool = True) -> list[NullUse]:
    """In source order. An origin is an expression that may be null, a parameter, or one of `null_tests`."""
    analysis = _NullPaths(flow, origins)
    analysis.run()
    uses = []
    for node in flow.nodes:
        for part in must_not_be_null(flow, node):
            uses += analysis.uses_of(part)
        if into_callees and isinstance(node, tree.CallExpr):
            for argument in (*node.arguments, *node.keywords.values()):
                passed = analysis.uses_of(argument)
                if passed and (callee := _failing_callee(flow, node, argument)):
                    uses += [replace(use, callee=callee) for use in passed]
    return sorted(uses, key=lambda use: (use.node.start, use.origin.start))


def null_tests(flow: ControlFlow) -> dict[FlowNode, str]:
    """Where the function compares a variable with null or, if it does so anywhere, tests that variable's truth."""
    compared = {node: name for node in flow.nodes if (name := _compared_with_null(node))}
    bare = {
        node: node.name for node in flow.nodes if isinstance(node, tree.NameExpr) and node.name in compared.values()
    }
    return compared | bare


def _compared_with_null(node: FlowNode) -> str:
    match node:
        case tree.CompareExpr(left, "is" | "is not" | "==" | "!=", right) if tree.is_null(right):
            path = tree.path_of(left)
            return path[0] if len(path) == 1 else ""
    return ""


def must_not_be_null(flow: ControlFlow, node: FlowNode) -> Iterator[FlowNode]:
    """The parts of a node on which it fails if they are null."""
    match node:
        case tree.MemberExpr(_, name) if name.startswith("__"):
            return
        case tree.MemberExpr(part, is_optional=False) | tree.CallExpr(part, is_optional=False):
            yield part
            if isinstance(node, tree.CallExpr) and isinstance(part, tree.NameExpr) and part.name in CONSUMING_CALLS:
                yield from node.arguments[:1] if flow.qualified_name(node) == part.name else ()
        case _ if flow.code.language(flow.file).semantics.counts_results:
            # There a nil slice or map is an empty one.
            return
        case tree.IndexExpr(part, is_optional=False) | tree.WithStmt(part):
            yield part
        case tree.ForStmt(_, part) | tree.ForClause(_, part) | tree.CompareExpr(_, "in" | "not in", part):
            yield part
        case tree.AssignExpr(tree.SequenceExpr() | tree.MappingExpr(), part) | tree.BinaryExpr(part, "%"):
            yield part
        case tree.BinaryExpr(_, "instanceof" | "|"):
            return
        case tree.BinaryExpr(left, operator, right) | tree.AssignExpr(left, right, operator) if operator:
            yield from (left, right)
        case tree.CompareExpr(left, operator, right) if operator in ORDERINGS:
            yield from (left, right)


def parameter_for(flow: ControlFlow, call: tree.CallExpr, argument: FlowNode) -> tuple[Symbol, str] | None:
    """The function that an argument certainly goes to, and the name that it has there."""
    signatures = flow.resolver.signatures(flow.callees(call))
    if not signatures or len(signatures) > 1 or any(isinstance(each, tree.SpreadExpr) for each in call.arguments):
        return None
    function, parameters = signatures[0].symbol, signatures[0].parameters
    given = dict(zip((each.name for each in positional(parameters)), call.arguments, strict=False)) | call.keywords
    names = [each.name for each in parameters if each.passing < Passing.REST and given.get(each.name) is argument]
    return (function, names[0]) if names and function.is_callable else None


def _failing_callee(flow: ControlFlow, call: tree.CallExpr, argument: FlowNode) -> Symbol | None:
    if not (taken := parameter_for(flow, call, argument)):
        return None
    function, name = taken
    inner = None if function.has(Trait.GENERATOR) else control_flow(flow.code, function)
    if not inner:
        return None
    parameter = [each for each in inner.tree.parameters if each.name == name]
    uses = [use for use in null_uses(inner, parameter, into_callees=False) if not use.conditions]
    return function if any(not function.file.try_blocks_around(inner.fact(use.node) or 0) for use in uses) else None


class _Suspicion(Struct, frozen=True):
    name: str
    origin: FlowNode


class _Nulls(FlowState):
    suspicions: dict[_Suspicion, frozenset[Hashable]] = field(default_factory=dict)
    """Each with the keys of its conditions. The dictionary is replaced, never changed."""
    confirmed: frozenset[str] = frozenset()
    """The variables that are null on every path."""
    cleared: frozenset[str] = frozenset()
    """Those that are null on none."""


class _NullPaths(ForwardAnalysis[_Nulls]):
    def __init__(self, flow: ControlFlow, origins: Collection[FlowNode]) -> None:
        self._origins = set(origins)
        self._conditions: dict[Hashable, Condition] = {}
        given = [each for each in flow.tree.parameters if each in self._origins]
        super().__init__(flow, _Nulls({_Suspicion(each.name, each): frozenset() for each in given}))

    def uses_of(self, part: FlowNode) -> list[NullUse]:
        is_variable = isinstance(part, tree.NameExpr)
        state = self.state_at(part) if is_variable or part in self._origins else None
        if not state:
            return []
        if not isinstance(part, tree.NameExpr):
            return [NullUse(part, part)]
        return [
            NullUse(suspicion.origin, part, tuple(self._conditions[key] for key in keys))
            for suspicion, keys in state.suspicions.items()
            if suspicion.name == part.name
        ]

    def join(self, states: list[_Nulls]) -> _Nulls:
        suspicions: dict[_Suspicion, frozenset[Hashable]] = {}
        for state in states:
            for suspicion, keys in state.suspicions.items():
                suspicions[suspicion] = suspicions.get(suspicion, keys) & keys
        confirmed = frozenset.intersection(*(state.confirmed for state in states))
        return _Nulls(suspicions, confirmed, frozenset.intersection(*(state.cleared for state in states)))

    def interrupted(self, states: list[_Nulls]) -> _Nulls:
        return replace(self.merge(states), suspicions={})

    def may_match_no_case(self, switch: tree.SwitchStmt) -> bool:
        return False

    def assign(self, target: FlowNode, value: FlowNode | None) -> None:
        self.unbind(target)
        if not isinstance(target, tree.NameExpr):
            return
        if value and value in self._origins and not isinstance(value, tree.NameExpr | tree.CompareExpr):
            self._suspect(target.name, value)
        elif isinstance(value, tree.SequenceExpr | tree.MappingExpr | tree.TextExpr | tree.ComprehensionExpr):
            self._clear({target.name})

    def unbind(self, target: FlowNode) -> None:
        if isinstance(target, tree.NameExpr):
            self._forget({target.name})

    def assume(self, test: FlowNode, holds: bool) -> None:
        if isinstance(test, tree.LogicalExpr):
            return
        condition = Condition(test, holds)
        read = tree.names_in([test])
        # A test of an assignment, as in `(found := find()) is None`, is about its target alone.
        subject = _compared_with_null(test) or ".".join(tree.path_of(test))
        if subject.isidentifier():
            self._assume_of(subject, condition)
        else:
            self._clear({name for name in read if is_null_under([condition], (name,)) is False})
            if not _is_plain_comparison(test):
                self._forget(read)
        self._forget({source for name in read for source in self._sources.get(name, ())} - {subject})
        if self.state.suspicions:
            self._pass(condition, subject)

    def _assume_of(self, name: str, condition: Condition) -> None:
        if is_null_under([condition], (name,)) is False:
            self._clear({name})
        elif name not in self.state.cleared:
            self.state = replace(self.state, confirmed=self.state.confirmed | {name})
            if condition.test in self._origins:
                self._suspect(name, condition.test)

    def _pass(self, condition: Condition, subject: str) -> None:
        """A path that needs a test to come out both ways does not exist."""
        key, opposite = condition.key, Condition(condition.test, not condition.holds).key
        self._conditions.setdefault(key, condition)
        suspicions = {
            suspicion: keys if suspicion.name == subject else keys | {key}
            for suspicion, keys in self.state.suspicions.items()
            if opposite not in keys
        }
        self.state = replace(self.state, suspicions=suspicions)

    def evaluate(self, node: FlowNode | None) -> None:
        super().evaluate(node)
        if isinstance(node, tree.MemberExpr | tree.IndexExpr) and not node.is_optional:
            # Past a use the value is not null, or control would not be here.
            self._clear({node.owner.name} if isinstance(node.owner, tree.NameExpr) else set())

    def loop(self, node: tree.ForStmt | tree.WhileStmt) -> None:
        """A loop that assigns a variable is taken to get that far."""
        targets = [part.target for part in tree.walk(node) if isinstance(part, tree.AssignExpr | tree.ForStmt)]
        super().loop(node)
        self._forget(tree.names_in(targets))

    def statement(self, node: FlowNode) -> None:
        super().statement(node)
        call = node.value if isinstance(node, tree.AwaitExpr) else node
        if not isinstance(call, tree.CallExpr) or not self.state.suspicions:
            return
        suspected = {suspicion.name for suspicion in self.state.suspicions}
        if (passed := suspected & tree.names_in([call])) and self._may_reject(call):
            self._forget(passed)
        if suspected & self.state.confirmed and not all(map(self._surely_returns, self.flow.callees(call))):
            self._forget(self.state.confirmed)

    def _may_reject(self, call: tree.CallExpr) -> bool:
        callee = self.flow.callee(call)
        is_raising = isinstance(callee, Function) and bool(callee.symbol.definition.raises)
        # The assertions of a test's base class seldom resolve.
        return is_raising or last_name(call).startswith("assert")

    def _surely_returns(self, callee: Value) -> bool:
        return isinstance(callee, External) and callee.name.startswith(RETURNING)

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        """For each variable, those whose being null it may record, as after `is_new = order is None`."""
        sources: dict[str, set[str]] = {}
        for node in self.flow.nodes:
            if isinstance(node, tree.AssignExpr) and isinstance(node.target, tree.NameExpr):
                sources.setdefault(node.target.name, set()).update(tree.names_in([node.value]) - {node.target.name})
        return sources

    def _suspect(self, name: str, origin: FlowNode) -> None:
        suspicions = self.state.suspicions | {_Suspicion(name, origin): frozenset[Hashable]()}
        self.state = replace(self.state, suspicions=suspicions)

    def _forget(self, names: Collection[str]) -> None:
        if names:
            state = self.state
            kept = {suspicion: keys for suspicion, keys in state.suspicions.items() if suspicion.name not in names}
            confirmed, cleared = state.confirmed.difference(names), state.cleared.difference(names)
            self.state = replace(state, suspicions=kept, confirmed=confirmed, cleared=cleared)

    def _clear(self, names: set[str]) -> None:
        self._forget(names)
        self.state = replace(self.state, cleared=self.state.cleared | names)


def _is_plain_comparison(test: FlowNode) -> bool:
    """Whether it compares a variable with a written value, which says nothing of null unless they are equal."""
    match test:
        case tree.CompareExpr(tree.NameExpr(), "==" | "!=", tree.TextExpr() | tree.LiteralExpr()):
            return True
    return False
