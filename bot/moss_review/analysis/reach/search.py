"""Searches backwards from a symbol to the tests, cheapest path first."""

from collections.abc import Collection
from heapq import heappop, heappush
from itertools import count
from math import exp, inf, log

from msgspec import Struct

from moss_review.analysis.codebase import Codebase
from moss_review.analysis.reach import steps
from moss_review.analysis.reach.graph import LAST, Graph, Lead
from moss_review.analysis.reach.steps import Proof, Step
from moss_review.analysis.reach.suite import Test, affinity, words_of
from moss_review.analysis.uses import Budget
from moss_review.languages.testing import testing_of
from moss_review.model.facts import Kind
from moss_review.model.report import Verdict
from moss_review.model.symbols import Symbol


class Reached(Struct, frozen=True):
    verdict: Verdict
    tests: list[Test]
    """Likeliest first. With the verdict `unknown`, the tests that may reach it."""
    complete: bool
    """Whether these are all the tests that could reach it."""


class Effort(Struct, frozen=True):
    """When a search stops."""

    tests: float = inf
    """Once it has shown a path to this many tests."""
    margin: float = inf
    """Once every path that is left costs this much more than the best."""
    leads: float = inf
    size: float = inf
    """How many bytes it may take from the budget."""


GLANCE = Effort(tests=3, margin=1.0, leads=400, size=500_000)
EXISTENCE = Effort(tests=1, margin=0, leads=120, size=300_000)
LIKELY = Effort(margin=6.0)
EVERYTHING = Effort()


class Trail(Struct):
    costs: dict[Symbol, float] = {}
    shown: set[Symbol] = set()
    is_open: bool = False
    is_cut: bool = False


class Reach:
    """With no budget it may read the whole repository. Share that one: `code.computed(Reach)`."""

    def __init__(self, code: Codebase, budget: Budget | None = None, free: Collection[str] = ()) -> None:
        self.code, self.graph, self._budget, self._free = code, code.computed(Graph), budget, set(free)
        self._idle: dict[Symbol, bool] = {}
        self._merged: dict[Symbol, tuple[list[Step], bool]] = {}
        self._runs: dict[Symbol, list[Test]] = {}

    def of(self, symbol: Symbol, effort: Effort = EVERYTHING) -> Reached:
        symbol = symbol.file.principal(symbol.qualified) or symbol
        owner = self._owner(symbol)
        if owner and self._is_idle(owner):
            return Reached("untested", [], complete=True)
        trail = self._search(symbol, effort)
        verdict: Verdict = (
            "tested" if trail.shown else "unknown" if trail.costs or trail.is_open or trail.is_cut else "untested"
        )
        return Reached(verdict, self._ranked(symbol, trail, effort), not (trail.is_open or trail.is_cut))

    def callers(self, symbol: Symbol) -> list[Step]:
        """Its certain, direct callers outside the tests, as far as the budget goes."""
        start = (
            self._owner(symbol)
            if self.graph.lead(symbol).follow().steps[:1] == [Step(self._owner(symbol) or symbol, 0, Proof.CERTAIN)]
            else symbol
        )
        found = self._gather(start or symbol, outside_tests=True)
        return [step for step in found if step.line and step.proof is Proof.CERTAIN]

    def _gather(self, symbol: Symbol, *, outside_tests: bool = False) -> list[Step]:
        leads, found = [self.graph.lead(symbol)], []
        for lead in leads:
            if not (outside_tests and lead.path in self.graph.suite.paths) and self._admits(lead, inf):
                found += lead.follow().steps
                leads += [further for further in lead.further if further.path]
        return found

    def _owner(self, symbol: Symbol) -> Symbol | None:
        resolver = self.code.resolver(symbol.file)
        return resolver.language.owner_of(resolver, symbol) if symbol.is_callable else None

    def _is_idle(self, cls: Symbol) -> bool:
        """Whether no test can come by the class, so that a call of a method's name never means its method."""
        if cls not in self._idle:
            trail = self._search(cls, EXISTENCE, is_gated=False)
            self._idle[cls] = not (trail.costs or trail.is_open or trail.is_cut)
        return self._idle[cls]

    def _admits(self, lead: Lead, allowance: float) -> bool:
        if not (self._budget and lead.path) or lead.path in self._free:
            return True
        size = self.code.size(lead.path)
        if size <= allowance and self._budget.admits(lead.path, size):
            self._free.add(lead.path)
        return lead.path in self._free

    def _all_ways(self, symbol: Symbol) -> tuple[list[Step], bool]:
        if symbol not in self._merged:
            leads = [self.graph.lead(symbol)]
            for lead in leads:
                lead.follow()
                self.code.load(further.path for further in lead.further if further.path)
                leads += lead.further
            found = [lead.follow() for lead in leads]
            ways = [step for each in found for step in each.steps]
            self._merged[symbol] = ways, any(each.is_open for each in found)
        return self._merged[symbol]

    def _search(self, start: Symbol, effort: Effort, *, is_gated: bool = True) -> Trail:
        trail, order, best = Trail(), count(), inf
        queue: list[tuple[float, int, float, Symbol, bool, Lead | None]] = [(0, -1, 0, start, True, None)]
        cheapest: tuple[dict[Symbol, float], dict[Symbol, float]] = {}, {start: 0}
        followed, floor = 0, (self._budget.left if self._budget else 0) - effort.size
        while queue:
            priority, _, cost, symbol, is_shown, lead = heappop(queue)
            if cost > cheapest[is_shown][symbol]:
                continue
            is_settled = bool(trail.costs) or trail.is_open or trail.is_cut
            if (
                priority > best + effort.margin
                or len(trail.shown) >= effort.tests
                or followed > effort.leads
                or (is_settled and (not is_gated or (lead and lead.delay >= LAST)))
            ):
                trail.is_cut = True
                break
            if lead is None and self._tests_of(symbol):
                trail.costs.setdefault(symbol, cost)
                if is_shown:
                    trail.shown.add(symbol)
                    best = min(best, priority)
                continue
            followed += 1
            if self._budget is None:
                found, is_open = self._all_ways(symbol)
            elif self._admits(lead := lead or self.graph.lead(symbol), self._budget.left - floor):
                found, is_open = lead.follow().steps, lead.follow().is_open
                for further in lead.further:
                    heappush(queue, (cost + further.delay, next(order), cost, symbol, is_shown, further))
            else:
                trail.is_cut = True
                continue
            if (
                is_gated
                and (is_open or any(step.proof for step in found))
                and (owner := self._owner(symbol))
                and self._is_idle(owner)
            ):
                continue
            trail.is_open |= is_open
            for step in found:
                total, stays_shown, user = cost + step.cost, is_shown and step.proof < Proof.GUESSED, step.user
                if total < cheapest[True].get(user, inf) and total < cheapest[stays_shown].get(user, inf):
                    cheapest[stays_shown][user] = total
                    heappush(queue, (total, next(order), total, user, stays_shown, None))
        return trail

    def _tests_of(self, symbol: Symbol) -> list[Test]:
        """How the runner names a test: once for each class that has it. Empty for what is not a test."""
        if symbol not in self._runs:
            testing, resolver = testing_of(symbol.file.language), self.code.resolver(symbol.file)
            runs = []
            if documented := self.graph.examples.get(symbol):
                runs = [
                    Test(symbol.path, symbol.qualified, testing.example_id(self.code, documented) or "", symbol.line)
                ]
            elif symbol.parent and self.graph.suite.is_test(symbol):
                holders = [holder for holder in self._heirs(symbol) if testing.is_collected(resolver, holder)]
                for holder in holders or [symbol.parent]:
                    name = f"{holder.qualified}.{symbol.name}" if holder is not symbol.parent else symbol.qualified
                    line = symbol.line if holder is symbol.parent else holder.line
                    runs.append(Test(holder.path, name, testing.test_id(holder.path, name), line))
            self._runs[symbol] = runs
        return self._runs[symbol]

    def _heirs(self, test: Symbol) -> list[Symbol]:
        family = [test.parent or test]
        for cls in family if family[0].kind is Kind.CLASS else ():
            users = [step.user for step in self._gather(cls) if step.cost < steps.CALL]
            family += [
                user
                for user in dict.fromkeys(users)
                if user not in family and not user.is_local and f"{user.qualified}.{test.name}" not in user.file.named
            ]
        return family

    def _ranked(self, symbol: Symbol, trail: Trail, effort: Effort) -> list[Test]:
        """A file is as likely as its best few tests, and likelier if its name says that it is about the symbol."""
        own_words = words_of(symbol.qualified)
        by_file: dict[str, list[tuple[float, Test]]] = {}
        for reached, cost in trail.costs.items():
            cost -= len(own_words & words_of(reached.qualified)) / (len(own_words) or 1) * 1.5
            for test in self._tests_of(reached):
                by_file.setdefault(test.path, []).append((cost, test))
        scores = {}
        for path, tests in by_file.items():
            tests.sort(key=lambda each: (each[0], each[1].line))
            weight = sum(exp(tests[0][0] - cost) / rank for rank, (cost, _) in enumerate(tests[:20], 1))
            scores[path] = tests[0][0] - log(weight) - 2 * affinity(symbol, path)
        return [test for path in sorted(scores, key=lambda path: (scores[path], path)) for _, test in by_file[path]]
