"""Studies one function: interprets it, and the functions to which it hands its inputs."""

import ast
import re
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from moss_review.flow.taint.bodies import Body, Page, read_body, spelling
from moss_review.flow.taint.conditions import verdict
from moss_review.flow.taint.expressions import evaluate
from moss_review.flow.taint.frame import Frame, Outcome, State, Use, merged
from moss_review.flow.taint.sources import entry_values
from moss_review.flow.taint.starts import FLASK
from moss_review.flow.taint.statements import run
from moss_review.flow.taint.values import (
    NO_CHECKS,
    SENT,
    Checks,
    Hazard,
    Origin,
    Shape,
    Taint,
    Value,
    either,
    mixed,
)
from moss_review.languages.language import Resolving
from moss_review.model.facts import Trait
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile, Symbol

DEEPEST_CALL = 8
MOST_CALLS = 200
"""How many calls one study follows for request data, and for mere parameters:"""
MOST_SPECULATIVE_CALLS = 40


class Study(Struct):
    function: Symbol
    wanted: tuple[Symbol, ...] = ()
    """Callees to follow whatever they are passed."""
    uses: list[Use] = []
    outputs: list[Taint] = []
    """What it returns, or stores in its arguments."""
    checks: Checks = NO_CHECKS
    calls: int = 0
    speculative_calls: int = 0
    is_whole: bool = True
    """False if it could not be read, or request data went further than we followed."""


class Tracer:
    """For one snapshot."""

    def __init__(self, resolver: Resolving) -> None:
        self._resolver = resolver
        self._pages: dict[SourceFile, Page] = {}
        self._bodies: dict[Symbol, Body | None] = {}
        self._studies: dict[tuple[Symbol, tuple[Symbol, ...]], Study] = {}

    def page(self, file: SourceFile) -> Page:
        if file not in self._pages:
            self._pages[file] = Page(self._resolver, file)
        return self._pages[file]

    def body(self, function: Symbol) -> Body | None:
        if function not in self._bodies:
            self._bodies[function] = read_body(self.page(function.file), function)
        return self._bodies[function]

    def study(self, function: Symbol, wanted: tuple[Symbol, ...] = ()) -> Study:
        if (function, wanted) not in self._studies:
            self._studies[function, wanted] = self._study(Study(function, wanted))
        return self._studies[function, wanted]

    def _study(self, study: Study) -> Study:
        body = self.body(study.function)
        if body is None:
            return replace(study, is_whole=False)
        names = (parameter.name for parameter in study.function.definition.parameters)
        variables = {name: Value((Taint(Origin.PARAMETER, (name,)),)) for name in names}
        try:
            outcome = _Interpreter(self, study, body, State(variables | entry_values(body)), ()).finish()
        except RecursionError:
            return Study(study.function, is_whole=False)
        study.outputs = list(mixed([outcome.result, *outcome.filled.values()]).taints)
        study.checks = outcome.tested | outcome.state.checks
        if _validates(body):
            study.uses = [replace(use, taints=tuple(map(_doubted, use.taints))) for use in study.uses]
        return study


class _Interpreter(Frame):
    def __init__(self, tracer: Tracer, study: Study, body: Body, state: State, callers: tuple[Symbol, ...]) -> None:
        super().__init__(body, state, len(callers))
        self._tracer, self._study, self._stack = tracer, study, (*callers, body.symbol)

    def evaluate(self, node: ast.expr | None) -> Value:
        return evaluate(self, node)

    def page_of(self, symbol: Symbol) -> Page:
        return self._tracer.page(symbol.file)

    def use(self, hazard: Hazard, value: Value, node: ast.expr, name: str) -> None:
        taints = tuple(taint for taint in value.after(self.state.checks).taints if hazard in taint.hazards)
        name = name or ".".join(spelling(node).strip(".").split(".")[-2:])
        self._study.uses.append(Use(hazard, self.body.symbol, self.body.lines(node), name, taints))

    def finish(self) -> Outcome:
        self.exits.append((self.evaluate(None), run(self, self.body.node.body)))
        exits = [(value, state) for value, state in self.exits if state.reachable]
        state = merged(state for _, state in exits)
        result = either(value.after(state.checks) for value, state in exits)
        result = replace(result, tests=verdict(exits))
        if self.yields:
            result = mixed(self.yields, Shape.COLLECTION)
        filled = {name: state.variables[name] for name in self.stored - self.rebound if name in state.variables}
        return Outcome(result, state, self.tested, dict(sorted(filled.items())))

    def enter(self, function: Symbol, arguments: Mapping[str, Value], call: ast.Call) -> Outcome | None:
        given = {name: value.after(self.state.checks) for name, value in arguments.items()}
        body = self._tracer.body(function) if self._may_follow(function, given) else None
        if body is None or _validates(body):
            return None
        passed = self.step(call, f"passed to {code(function.qualified)}")
        variables = {name: _moved(value, passed, self.depth) for name, value in given.items()}
        callee = _Interpreter(self._tracer, self._study, body, State(variables, self.state.checks), self._stack)
        for parameter, default in body.parameters.items():
            if parameter.arg not in variables:
                variables[parameter.arg] = callee.evaluate(default) if default else self.unknown(call)
        outcome = callee.finish()
        returned = self.step(call, f"comes back from {code(function.qualified)}")
        filled = {name: _moved(value, returned, self.depth) for name, value in outcome.filled.items()}
        inputs = {SENT, *(taint.key[0] for value in given.values() for taint in value.taints)}
        tested = frozenset((key, hazard) for key, hazard in outcome.tested if key[0] in inputs)
        return Outcome(_moved(outcome.result, returned, self.depth), outcome.state, tested, filled)

    def _may_follow(self, function: Symbol, given: Mapping[str, Value]) -> bool:
        study = self._study
        if function in self._stack or function.has(Trait.STUB, Trait.ABSTRACT):
            return False
        taints = [taint for value in given.values() for taint in value.taints if taint.hazards]
        has_request = any(value.shape is Shape.REQUEST for value in given.values())
        if has_request or any(taint.origin is Origin.REQUEST for taint in taints):
            study.calls += 1
            is_within = study.calls <= MOST_CALLS and self.depth < DEEPEST_CALL
            study.is_whole &= is_within
            return is_within
        if function in study.wanted:
            return True
        is_near = function.file is self.body.symbol.file
        reads_request = "request" in function.file.facts.mentions and self.page_of(function).packages & FLASK
        if not (is_near or reads_request or any(taint.origin is Origin.PARAMETER for taint in taints)):
            return False
        study.speculative_calls += 1
        return study.speculative_calls <= MOST_SPECULATIVE_CALLS and self.depth < DEEPEST_CALL


def _moved(value: Value, step: Evidence, depth: int) -> Value:
    def move(taint: Taint) -> Taint:
        if taint.origin is not Origin.REQUEST:
            return taint
        return replace(taint, trail=(*taint.trail, step), depth=min(taint.depth, depth))

    return value.mapped(move)


def _validates(body: Body) -> bool:
    """Whether a decorator's name says that it looks at the input before the function does."""
    return any(re.search(r"(?i)valid|schema|sanit|expect", spelling(mark)) for mark in body.node.decorator_list)


def _doubted(taint: Taint) -> Taint:
    return replace(taint, origin=Origin.UNKNOWN)
