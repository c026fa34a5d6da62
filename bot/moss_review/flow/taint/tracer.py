"""Studies one function: interprets it, and the functions to which it hands its inputs."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.body import spelling
from moss_review.flow.control import ControlFlow, control_flow, inner_flow
from moss_review.flow.taint import javascript
from moss_review.flow.taint.conditions import branches, verdict
from moss_review.flow.taint.expressions import evaluate
from moss_review.flow.taint.frame import CallSummary, SinkUse, TaintFrame, TaintState, merged
from moss_review.flow.taint.names import validating_decorator
from moss_review.flow.taint.sources import entry_values, may_read_request, returns_html
from moss_review.flow.taint.values import (
    NO_CHECKS,
    SENT,
    UNKNOWN,
    AbstractValue,
    Checks,
    Taint,
    TaintOrigin,
    either,
    mixed,
)
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.security import (
    Hazard,
    ValueShape,
)
from moss_review.model.facts import Trait
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

DEEPEST_CALL = 8
DEEPEST_REPEATED_LOOP = 2
MOST_CALLS = 200
"""How many calls one study follows for request data, and for mere parameters:"""
MOST_SPECULATIVE_CALLS = 40


class Study(Struct):
    function: Symbol
    wanted: tuple[Symbol, ...] = ()
    """Callees to follow whatever they are passed."""
    believes_names: bool = True
    believed: list[str] = []
    """The functions that it took for checks by their names alone."""
    uses: list[SinkUse] = []
    outputs: list[Taint] = []
    """What it returns, or stores in its arguments."""
    checks: Checks = NO_CHECKS
    calls: int = 0
    speculative_calls: int = 0
    is_whole: bool = True
    """False if it could not be read, or request data went further than we followed."""


class TaintTracer:
    """For one snapshot."""

    def __init__(self, codebase: Codebase) -> None:
        self._code = codebase
        self._studies: dict[tuple[Symbol, tuple[Symbol, ...]], Study] = {}

    def study(self, function: Symbol, wanted: tuple[Symbol, ...] = ()) -> Study:
        if (function, wanted) not in self._studies:
            self._studies[function, wanted] = self._study(Study(function, wanted))
        return self._studies[function, wanted]

    def without_names(self, study: Study) -> Study:
        """The same study, had it taken nothing for a check by its name."""
        return self._study(Study(study.function, study.wanted, believes_names=False)) if study.believed else study

    def _study(self, study: Study) -> Study:
        flow = control_flow(self._code, study.function)
        if flow is None:
            return replace(study, is_whole=False)
        names = (parameter.name for parameter in study.function.definition.parameters)
        variables = {name: AbstractValue((Taint(TaintOrigin.PARAMETER, (name,)),)) for name in names}
        try:
            frame = _Interpreter(study, flow, TaintState(variables), ())
            variables |= javascript.inputs(frame) if frame.is_javascript else entry_values(flow)
            outcome = frame.finish()
        except RecursionError:
            return Study(study.function, is_whole=False)
        study.outputs = list(mixed([outcome.result, *outcome.filled.values()]).taints)
        study.checks = outcome.tested | outcome.state.checks
        if frame.is_validated(flow):
            study.uses = [replace(use, taints=tuple(map(_doubted, use.taints))) for use in study.uses]
        return study


class _Interpreter(TaintFrame):
    def __init__(self, study: Study, flow: ControlFlow, state: TaintState, callers: tuple[Symbol, ...]) -> None:
        super().__init__(flow, state, len(callers))
        self._study, self._stack = study, (*callers, flow.symbol)
        self._loops = 0

    def evaluate(self, node: FlowNode | None) -> AbstractValue:
        return evaluate(self, node)

    def branches(self, test: FlowNode) -> tuple[TaintState, TaintState]:
        return branches(self, test)

    def statement(self, node: FlowNode) -> None:
        if not isinstance(node, tree.ReturnStmt):
            super().statement(node)
            return
        value = self.evaluate(node.value)
        if node.value and self.depth == 0 and self.state.reachable and not self.is_javascript:
            # A third part of a view's tuple, or a second that is no status, sets headers.
            has_status = len(value.fields) == 2 and value.item("1").shape is ValueShape.LITERAL
            page = value.item("0") if has_status and isinstance(node.value, tree.SequenceExpr) else value
            if page.shape is ValueShape.TEXT and returns_html(self.flow):
                self.use(Hazard.HTML, page, node.value, "return")
        self.exits.append((value, self.fork()))
        self.stop(node)

    def loop(self, node: tree.ForStmt | tree.WhileStmt) -> None:
        """Text can grow for ever, so a loop may never settle. A second round shows what the first hands on."""
        elements = self.evaluate(node.source).item() if isinstance(node, tree.ForStmt) else UNKNOWN
        ends: list[TaintState] = []
        self._loops += 1
        for _ in range(2 if self._loops <= DEEPEST_REPEATED_LOOP else 1):
            if isinstance(node, tree.WhileStmt):
                self.state, skipped = self.branches(node.condition)
            else:
                skipped = self.fork()
                self.store(node.target, elements)
            broken = self.loop_body(node)
            after = merged([self.state, *broken])
            # A check that every round passes holds of all the elements, even if there are none.
            ends += [skipped.branch(after.checks if isinstance(node, tree.ForStmt) else NO_CHECKS), after]
            self.state = after.branch()
        self._loops -= 1
        self.block(node.otherwise, merged(ends))

    def use(self, hazard: Hazard, value: AbstractValue, node: FlowNode, name: str) -> None:
        taints = tuple(taint for taint in value.after(self.state.checks).taints if hazard in taint.hazards)
        name = name or ".".join(spelling(node).strip(".").split(".")[-2:])
        self._study.uses.append(SinkUse(hazard, self.flow.symbol, node.lines, name, taints))

    def believes(self, name: str) -> bool:
        if self._study.believes_names and name not in self._study.believed:
            self._study.believed.append(name)
        return self._study.believes_names

    def is_validated(self, flow: ControlFlow) -> bool:
        decorator = validating_decorator(flow)
        return bool(decorator) and self.believes(decorator)

    def element(self, value: AbstractValue, target: FlowNode, name: str | None) -> AbstractValue:
        return javascript.member(self, value, target, name) if self.is_javascript and name else value.item(name)

    def run_callback(self, function: tree.DefinitionExpr, given: list[AbstractValue]) -> AbstractValue:
        flow = inner_flow(self.flow, function)
        if flow is None or not self.state.reachable:
            return self.unknown(function)
        state = self.state.branch()
        for position, parameter in enumerate(flow.symbol.definition.parameters):
            state.variables[parameter.name] = given[position] if position < len(given) else self.unknown(function)
        callback = _Interpreter(self._study, flow, state, self._stack[:-1])
        callback._loops = self._loops
        return callback.finish().result

    def finish(self) -> CallSummary:
        if self.is_javascript:
            for declared, parameter in zip(
                self.flow.symbol.definition.parameters, self.flow.tree.parameters, strict=False
            ):
                if not parameter.name:
                    self.store(parameter.target, self.state.variables.get(declared.name, UNKNOWN))
        self.exits.append((self.evaluate(None), self.run()))
        exits = [(value, state) for value, state in self.exits if state.reachable]
        state = merged(state for _, state in exits)
        result = either(value.after(state.checks) for value, state in exits)
        result = replace(result, tests=verdict(exits))
        if self.yields:
            result = mixed(self.yields, ValueShape.COLLECTION)
        filled = {name: state.variables[name] for name in self.stored - self.rebound if name in state.variables}
        return CallSummary(result, state, self.tested, dict(sorted(filled.items())))

    def enter(
        self, function: Symbol, arguments: Mapping[str, AbstractValue], call: tree.CallExpr
    ) -> CallSummary | None:
        given = {name: value.after(self.state.checks) for name, value in arguments.items()}
        if not self._may_follow(function, given):
            return None
        flow = control_flow(self.flow.code, function)
        if flow is None and _holds_request(given):
            self._study.is_whole = False
        if flow is None or self.is_validated(flow):
            return None
        passed = self.step(call, f"passed to {code(function.qualified)}")
        variables = {name: _moved(value, passed, self.depth) for name, value in given.items()}
        callee = _Interpreter(self._study, flow, TaintState(variables, self.state.checks), self._stack)
        for parameter in flow.tree.parameters:
            if parameter.name not in variables:
                variables[parameter.name] = (
                    callee.evaluate(parameter.default) if parameter.default else self.unknown(call)
                )
        outcome = callee.finish()
        returned = self.step(call, f"comes back from {code(function.qualified)}")
        filled = {name: _moved(value, returned, self.depth) for name, value in outcome.filled.items()}
        inputs = {SENT, *(taint.key[0] for value in given.values() for taint in value.taints)}
        tested = frozenset((key, hazard) for key, hazard in outcome.tested if key[0] in inputs)
        return CallSummary(_moved(outcome.result, returned, self.depth), outcome.state, tested, filled)

    def _may_follow(self, function: Symbol, given: Mapping[str, AbstractValue]) -> bool:
        study = self._study
        if function in self._stack or function.has(Trait.STUB, Trait.ABSTRACT):
            return False
        if _holds_request(given):
            study.calls += 1
            is_within = study.calls <= MOST_CALLS and self.depth < DEEPEST_CALL
            study.is_whole &= is_within
            return is_within
        if function in study.wanted:
            return True
        taints = [taint for value in given.values() for taint in value.taints if taint.hazards]
        is_near = function.file is self.flow.symbol.file and not self.is_javascript
        reads_request = may_read_request(function.file)
        if not (is_near or reads_request or any(taint.origin is TaintOrigin.PARAMETER for taint in taints)):
            return False
        study.speculative_calls += 1
        return study.speculative_calls <= MOST_SPECULATIVE_CALLS and self.depth < DEEPEST_CALL


def _holds_request(given: Mapping[str, AbstractValue]) -> bool:
    """Whether the request is among them, or something from it that can still do harm."""
    taints = (taint for value in given.values() for taint in value.taints if taint.hazards)
    is_whole = any(value.shape is ValueShape.REQUEST for value in given.values())
    return is_whole or any(taint.origin is TaintOrigin.REQUEST for taint in taints)


def _moved(value: AbstractValue, step: Evidence, depth: int) -> AbstractValue:
    def move(taint: Taint) -> Taint:
        if taint.origin is not TaintOrigin.REQUEST:
            return taint
        return replace(taint, trail=(*taint.trail, step), depth=min(taint.depth, depth))

    return value.mapped(move)


def _doubted(taint: Taint) -> Taint:
    return replace(taint, origin=TaintOrigin.UNKNOWN)
