"""Knows a slow library call, and follows certain calls down to one."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.change.similarity import is_product_function
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.names import applied_name
from moss_review.frameworks.support.performance import SlowCalls, Slowness
from moss_review.index.budget import Budget
from moss_review.model.facts import Call, Combined, ExprId, Member, Role, Text, Trait
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Function, is_vague
from moss_review.resolve.codebase import Codebase

DEEPEST = 3
SEARCH_BYTES = 400_000
SQL = re.compile(r"(?i)\s*(select|insert\s+into|update|delete\s+from|with)\s")
CONSUMERS = ("list", "set", "len", "sum", "sorted", "tuple", "extend")


class CallChain(Struct, frozen=True):
    """The calls that lead to a slow one, outermost first, each with the function that makes it."""

    links: tuple[tuple[Symbol, Call], ...]
    family: SlowCalls

    @property
    def call(self) -> Call:
        return self.links[0][1]

    @property
    def names(self) -> list[str]:
        """What each link calls, as it is written there."""
        return [_written(function.file, call.target) for function, call in self.links]

    def evidence(self) -> list[Evidence]:
        steps = list(zip(self.links, self.names, strict=True))[1:]
        return [
            Evidence(function.path, call.line, f"{code(function.name)} calls {code(name)}")
            for (function, call), name in steps
        ]


def _written(file: SourceFile, expr: ExprId) -> str:
    found = file[expr]
    if isinstance(found, Call):
        return f"{_written(file, found.target)}()"
    owner = _written(file, found.owner) if isinstance(found, Member) else ""
    return f"{owner}.{file.name_of(expr)}" if owner else file.name_of(expr)


def edited_functions(review: Review) -> list[Symbol]:
    """Those that the change wrote or edited, outside the tests."""
    changed = [each.new for each in review.changes if not each.old or each.signature_changed or each.body_changed]
    return [
        symbol
        for symbol in changed
        if symbol
        and is_product_function(review.head, symbol)
        and "performance" in review.head.language(symbol.file).checks
    ]


def own_calls(function: Symbol) -> Iterator[Call]:
    """Not those of the lambdas and functions inside it, which run somewhere else."""
    return (call for _, call in function.file.calls(function) if call.scope == function.index)


class SlowCallFinder:
    def __init__(self, codebase: Codebase, topic: Slowness, carries: Callable[[Symbol, Call], bool]) -> None:
        """`carries` says whether a call inside a called function counts."""
        self._code, self._topic, self._carries = codebase, topic, carries
        self._budget = Budget(SEARCH_BYTES)
        self._known: dict[tuple[Symbol, int], CallChain | None] = {}

    def chain(self, function: Symbol, call: Call, depth: int = DEEPEST) -> CallChain | None:
        file = function.file
        callees = self._code.resolver(file).callees(file, call)
        names = [callee.name for callee in callees if isinstance(callee, External)]
        for family in self._code.derived(Knowledge).slow_calls(file, names[0] if names else "", self._topic):
            is_known = len(names) == len(callees) and all(
                name in family.calls or (name in family.lazy and _is_consumed(file, call)) for name in names
            )
            is_unknown = all(is_vague(callee) or isinstance(callee, External) for callee in callees)
            if is_known or (
                is_unknown and file.name_of(call.target) in family.with_sql and _starts_with_sql(file, call)
            ):
                return CallChain(((function, call),), family)
        # A decorator that is not modelled may cache the function, or run it elsewhere.
        if depth and len(callees) == 1 and isinstance(callee := callees[0], Function) and not callee.wrapped:
            rest = self._within(callee.symbol, depth - 1)
            return CallChain(((function, call), *rest.links), rest.family) if rest else None
        return None

    def _within(self, function: Symbol, depth: int) -> CallChain | None:
        if (function, depth) not in self._known:
            self._known[function, depth] = None
            marks = [applied_name(self._code, function.file, each) for each in function.definition.decorators]
            # One of the repository's own has no library name, and may cache too.
            is_cached = any(not mark or "cache" in mark for mark in marks)
            runs_now = not function.has(Trait.GENERATOR) and not is_cached
            if runs_now and self._budget.admits(function.path, self._code.size(function.path)):
                chains = (
                    self.chain(function, call, depth) for call in own_calls(function) if self._carries(function, call)
                )
                self._known[function, depth] = next(filter(None, chains), None)
        return self._known[function, depth]


def _is_consumed(file: SourceFile, call: Call) -> bool:
    is_handed_on = call.role is Role.ARGUMENT and file.name_of(call.context) in CONSUMERS
    return is_handed_on or call.role in (Role.ITERATED, Role.TESTED)


def _starts_with_sql(file: SourceFile, call: Call) -> bool:
    first = file[call.argument(0, "")]
    first = file[first.parts[0]] if isinstance(first, Combined) and first.parts else first
    return isinstance(first, Text) and bool(SQL.match(first.value))
