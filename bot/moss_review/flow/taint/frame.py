"""The state of one function while it is interpreted."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from moss_review.flow.taint.bodies import Body, Page
from moss_review.flow.taint.values import (
    CLEAN,
    MOST_TAINTS,
    NO_CHECKS,
    Checks,
    Hazard,
    Origin,
    Taint,
    Value,
    either,
)
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol


class State(Struct):
    variables: dict[str, Value]
    checks: Checks = NO_CHECKS
    reachable: bool = True

    def branch(self, checks: Checks = NO_CHECKS, possible: bool = True) -> "State":
        return State(dict(self.variables), self.checks | checks, self.reachable and possible)


def merged(states: Iterable[State]) -> State:
    """Where branches meet. A check made in only some of them lives on in their values."""
    live = [state for state in states if state.reachable]
    if len(live) <= 1:
        return live[0].branch() if live else State({}, reachable=False)
    common = frozenset.intersection(*(state.checks for state in live))
    options: dict[str, list[Value]] = {}
    for state in live:
        own = state.checks - common
        for name, value in state.variables.items():
            options.setdefault(name, []).append(value.after(own))
    return State({name: either(values) for name, values in options.items()}, common)


class Use(Struct, frozen=True):
    """A dangerous call, and what reaches it unchecked."""

    hazard: Hazard
    function: Symbol
    lines: range
    name: str
    taints: tuple[Taint, ...]


class Outcome(Struct, frozen=True):
    result: Value
    state: State
    """As the function returns. It is not reachable if the function always raises."""
    tested: Checks
    """What any test in it looked at, whatever came of it."""
    filled: dict[str, Value]
    """The parameters that it stored into, as they are afterwards."""


class Frame(ABC):
    def __init__(self, body: Body, state: State, depth: int) -> None:
        self.body, self.state, self.depth = body, state, depth
        self.exits: list[tuple[Value, State]] = []
        self.yields: list[Value] = []
        self.jumps: list[list[State]] = []
        """For each loop under way, the states at its `break` and `continue` statements."""
        self.tested = NO_CHECKS
        self.stored: set[str] = set()
        self.rebound: set[str] = set()

    @abstractmethod
    def evaluate(self, node: ast.expr | None) -> Value: ...

    @abstractmethod
    def enter(self, function: Symbol, arguments: Mapping[str, Value], call: ast.Call) -> Outcome | None:
        """Interprets a callee, unless it cannot be read or would tell us nothing."""

    @abstractmethod
    def use(self, hazard: Hazard, value: Value, node: ast.expr, name: str) -> None: ...

    @abstractmethod
    def page_of(self, symbol: Symbol) -> Page: ...

    def step(self, node: ast.expr | ast.stmt | ast.arg, note: str) -> Evidence:
        return Evidence(self.body.symbol.path, self.body.lines(node).start, note)

    def unknown(self, node: ast.expr, given: Value = CLEAN) -> Value:
        """It has a key of its own, so that a check on it counts."""
        place = f"{self.body.symbol.address}:{node.lineno}:{node.col_offset}:{node.end_col_offset}"
        inputs = (taint.made_from if taint.origin is Origin.UNKNOWN else [taint.key] for taint in given.taints)
        made_from = tuple(dict.fromkeys(key for keys in inputs for key in keys))[:MOST_TAINTS]
        return Value((Taint(Origin.UNKNOWN, (place,), made_from=made_from),))

    def test(self, if_true: Checks, if_false: Checks) -> Value:
        self.tested |= if_true | if_false
        return replace(CLEAN, tests=(if_true, if_false))

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.state.variables[name] = value
                self.rebound.add(name)
            case ast.Tuple(parts) | ast.List(parts):
                is_plain = not any(isinstance(part, ast.Starred) for part in parts)
                for position, part in enumerate(parts):
                    self.assign(part, (value.field(str(position)) if is_plain else None) or value.item())
            case ast.Starred(inner):
                self.assign(inner, value)
            case _:
                self.update(target, value)

    def update(self, place: ast.expr, value: Value) -> None:
        """Records that the object at a place, such as `self.parts`, now has this content."""
        match place:
            case ast.Name(name) if name in self.state.variables:
                self.state.variables[name] = value
                self.stored.add(name)
            case ast.Attribute(owner, name):
                self.update(owner, self.evaluate(owner).storing(name, value))
            case ast.Subscript(owner, key):
                self.update(owner, self.evaluate(owner).storing(self.evaluate(key).constant, value))
