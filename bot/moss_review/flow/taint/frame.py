"""The state of one function while it is interpreted."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.control import ControlFlow
from moss_review.flow.forward import FlowState, ForwardAnalysis
from moss_review.flow.taint.values import (
    CLEAN,
    MOST_TAINTS,
    NO_CHECKS,
    AbstractValue,
    Checks,
    Taint,
    TaintOrigin,
    either,
)
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.security import (
    Hazard,
    ValueShape,
)
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol


class TaintState(FlowState):
    variables: dict[str, AbstractValue]
    checks: Checks = NO_CHECKS

    def copy(self) -> "TaintState":
        return self.branch()

    def branch(self, checks: Checks = NO_CHECKS, possible: bool = True) -> "TaintState":
        return TaintState(dict(self.variables), self.checks | checks, reachable=self.reachable and possible)


def merged(states: Iterable[TaintState]) -> TaintState:
    """Where branches meet. A check made in only some of them lives on in their values."""
    live = [state for state in states if state.reachable]
    if len(live) <= 1:
        return live[0].branch() if live else TaintState({}, reachable=False)
    common = frozenset.intersection(*(state.checks for state in live))
    variables: dict[str, AbstractValue] = {}
    # Most variables are alike in all of them.
    rivals: dict[str, list[AbstractValue]] = {}
    for state in live:
        own = state.checks - common
        for name, value in state.variables.items():
            checked = value.after(own) if own else value
            if variables.setdefault(name, checked) is not checked:
                rivals.setdefault(name, []).append(checked)
    variables |= {name: either([variables[name], *values]) for name, values in rivals.items()}
    return TaintState(variables, common)


class SinkUse(Struct, frozen=True):
    """A dangerous call, and what reaches it unchecked."""

    hazard: Hazard
    function: Symbol
    lines: range
    name: str
    taints: tuple[Taint, ...]


class CallSummary(Struct, frozen=True):
    result: AbstractValue
    state: TaintState
    """As the function returns. It is not reachable if the function always raises."""
    tested: Checks
    """What any test in it looked at, whatever came of it."""
    filled: dict[str, AbstractValue]
    """The parameters that it stored into, as they are afterwards."""


class TaintFrame(ForwardAnalysis[TaintState]):
    """One call of a function."""

    def __init__(self, flow: ControlFlow, state: TaintState, depth: int) -> None:
        super().__init__(flow, state)
        self.depth = depth
        self.is_javascript = flow.code.language(flow.file).family == "javascript"
        self.knowledge = flow.code.derived(Knowledge)
        self.exits: list[tuple[AbstractValue, TaintState]] = []
        self.yields: list[AbstractValue] = []
        self.tested = NO_CHECKS
        self.stored: set[str] = set()
        self.rebound: set[str] = set()

    @abstractmethod
    def evaluate(self, node: FlowNode | None) -> AbstractValue: ...

    @abstractmethod
    def enter(
        self, function: Symbol, arguments: Mapping[str, AbstractValue], call: tree.CallExpr
    ) -> CallSummary | None:
        """Interprets a callee, unless it cannot be read or would tell us nothing."""

    @abstractmethod
    def run_callback(self, function: tree.DefinitionExpr, given: list[AbstractValue]) -> AbstractValue:
        """Interprets a function that is written in place, with the variables as they are now."""

    @abstractmethod
    def element(self, value: AbstractValue, target: FlowNode, name: str | None) -> AbstractValue:
        """What a pattern takes out of a value under a key."""

    @abstractmethod
    def believes(self, name: str) -> bool:
        """Whether to take a function for the check that its name says it is."""

    @abstractmethod
    def use(self, hazard: Hazard, value: AbstractValue, node: FlowNode, name: str) -> None: ...

    def join(self, states: list[TaintState]) -> TaintState:
        return merged(states)

    def note(self, node: FlowNode) -> None:
        """What reaches a sink is recorded there, so no other state needs keeping."""

    def interrupted(self, states: list[TaintState]) -> TaintState:
        """We cannot tell which statement raises, so a handler sees only the first and the last values."""
        before, after = states[0], states[-1]
        return merged([before, TaintState(after.variables, before.checks)])

    def case_branches(self, subject: FlowNode | None, value: FlowNode) -> tuple[TaintState, TaintState]:
        if subject is None:
            return self.branches(value)
        checks = self.evaluate(subject).checked()
        return self.state.branch(checks), self.state.branch()

    def bind(self, target: FlowNode, value: FlowNode | None) -> None:
        self.store(target, self.unknown(target))

    def step(self, node: FlowNode, note: str) -> Evidence:
        return Evidence(self.flow.symbol.path, node.line, note)

    def unknown(self, node: FlowNode, given: AbstractValue = CLEAN) -> AbstractValue:
        """It has a key of its own, so that a check on it counts."""
        place = f"{self.flow.symbol.address}:{node.start}:{node.end}"
        inputs = (taint.made_from if taint.origin is TaintOrigin.UNKNOWN else [taint.key] for taint in given.taints)
        made_from = tuple(dict.fromkeys(key for keys in inputs for key in keys))[:MOST_TAINTS]
        return AbstractValue((Taint(TaintOrigin.UNKNOWN, (place,), made_from=made_from),))

    def test(self, if_true: Checks, if_false: Checks) -> AbstractValue:
        self.tested |= if_true | if_false
        return replace(CLEAN, tests=(if_true, if_false))

    def store(self, target: FlowNode, value: AbstractValue) -> None:
        match target:
            case tree.NameExpr(name):
                self.state.variables[name] = value
                self.rebound.add(name)
            case tree.SequenceExpr(_, parts):
                is_plain = not any(isinstance(part, tree.SpreadExpr) for part in parts)
                for position, part in enumerate(parts):
                    if value.shape is ValueShape.REQUEST:
                        self.store(part, self.element(value, part, str(position)))
                    else:
                        self.store(part, (value.field(str(position)) if is_plain else None) or value.item())
            case tree.MappingExpr(entries):
                for entry in entries:
                    self.store(entry, value)
            case tree.PairExpr(key, inner):
                self.store(inner, self.element(value, inner, self.evaluate(key).constant))
            case tree.SpreadExpr(inner):
                self.store(inner, value)
            case _:
                self.update(target, value)

    def update(self, place: FlowNode, value: AbstractValue) -> None:
        """Records that the object at a place, such as `self.parts`, now has this content."""
        match place:
            case tree.NameExpr(name) if name in self.state.variables:
                self.state.variables[name] = value
                self.stored.add(name)
            case tree.MemberExpr(owner, name):
                self.update(owner, self.evaluate(owner).storing(name, value))
            case tree.IndexExpr(owner, key):
                self.update(owner, self.evaluate(owner).storing(self.evaluate(key).constant, value))
