"""Searches backwards from a symbol to the tests, cheapest path first."""

from collections.abc import Collection
from heapq import heappop, heappush
from itertools import count
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from moss_review.graph.reach.graph import Graph
from moss_review.graph.reach.leads import LAST, Lead
from moss_review.graph.reach.ranking import ranked
from moss_review.graph.reach.steps import Proof, Step, Ways
from moss_review.graph.reach.suite import Test
from moss_review.index.budget import Budget
from moss_review.languages.registry import language_of
from moss_review.languages.testing import testing_of
from moss_review.model.facts import Call, ExprId, Kind, Member, Receiver, Trait
from moss_review.model.report import Verdict
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase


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
    """Once every path that is left costs this much more than the best, and it has tests in `files` files."""
    files: int = 0
    leads: float = inf
    size: float = inf
    """How many bytes it may take from the budget."""
    doubts: bool = False
    """Whether to stop at the first sign that a test could reach it."""
    selects: bool = False
    """Whether to keep only the likely files."""


GLANCE = Effort(tests=3, margin=1.0, leads=300, size=400_000)
EXISTENCE = Effort(doubts=True, leads=300, size=400_000)
LIKELY = Effort(margin=5.5, files=6, selects=True)
EVERYTHING = Effort()
SMALL_REPOSITORY = 6_000_000
LARGE_SEARCH = 5_000_000
MOST_LEADS = 1500


class Trail(Struct):
    costs: dict[Symbol, float] = {}
    shown: set[Symbol] = set()
    paths: set[str] = set()
    is_open: bool = False
    is_cut: bool = False

    @property
    def verdict(self) -> Verdict:
        return "tested" if self.shown else "unknown" if self.costs or self.is_open or self.is_cut else "untested"


class Reach:
    """With no budget it may read the whole repository."""

    def __init__(self, code: Codebase, budget: Budget | None = None, free: set[str] | None = None) -> None:
        """`free` holds the files that cost nothing, and gains those that are paid for."""
        self.code, self.graph, self._budget, self._free = (
            code,
            code.derived(Graph),
            budget,
            set() if free is None else free,
        )
        self._idle: dict[Symbol, bool] = {}
        self._merged: dict[Symbol, Ways] = {}
        self._runs: dict[Symbol, list[Test]] = {}

    def of(self, symbol: Symbol, effort: Effort = EVERYTHING) -> Reached:
        symbol = symbol.file.principal(symbol.qualified) or symbol
        trail = Trail() if self._is_idle(symbol) else self._search(symbol, effort)
        costs = {test: cost for reached, cost in trail.costs.items() for test in self._tests_of(reached)}
        tests = ranked(self.graph.suite, symbol, costs, selects=effort.selects)
        return Reached(trail.verdict, tests, not (trail.is_open or trail.is_cut) and len(tests) == len(costs))

    def calls(self, symbol: Symbol) -> list[Step]:
        """Its certain and its likely calls outside the tests, as far as the budget goes."""
        called = self._owner(symbol) if symbol.has(Trait.CONSTRUCTOR) else symbol
        found = self._gather(called or symbol, self.graph.suite.paths)
        return [step for step in found if step.line and step.proof < Proof.GUESSED and not step.user.is_test_only]

    def _gather(self, symbol: Symbol, without: Collection[str] = ()) -> list[Step]:
        leads, found = [self.graph.lead(symbol)], []
        for lead in leads:
            if lead.path not in without and self._admits(lead, inf):
                found += lead.follow().steps
                leads += [further for further in lead.further if further.path]
        return found

    def _owner(self, symbol: Symbol) -> Symbol | None:
        resolver = self.code.resolver(symbol.file)
        return resolver.language.types.owner_of(resolver, symbol) if symbol.is_callable else None

    def _is_idle(self, method: Symbol) -> bool:
        """Whether no test can come by an object that has this method, so that its name always means another."""
        if method not in self._idle:
            owner = None if self._tests_of(method) else self._owner(method)
            self._idle[method] = owner is not None and self._search(owner, EXISTENCE, method).verdict == "untested"
        return self._idle[method]

    def _needs_heir(self, cls: Symbol, method: Symbol) -> bool:
        """Whether the class has no instances of its own, so that only a subclass can bring this stub to run."""
        resolver = self.code.resolver(cls.file)
        is_abstract = method.has(Trait.ABSTRACT) and resolver.language.types.enforces_abstract(resolver, cls)
        return (
            (is_abstract or cls.has(Trait.INTERFACE))
            and method.has(Trait.STUB)
            and not method.has(Trait.STATIC, Trait.CLASS_METHOD)
        )

    def _admits(self, lead: Lead, allowance: float) -> bool:
        if not (self._budget and lead.path) or lead.path in self._free:
            return True
        size = self.code.size(lead.path)
        if size <= allowance and self._budget.admits(lead.path, size):
            self._free.add(lead.path)
        return lead.path in self._free

    def _all_ways(self, symbol: Symbol) -> Ways:
        if symbol not in self._merged:
            leads = [self.graph.lead(symbol)]
            for lead in leads:
                lead.follow()
                self.code.load(further.path for further in lead.further if further.path)
                leads += lead.further
            found = [lead.follow() for lead in leads]
            ways = {(step.user, step.cost, step.proof): step for each in found for step in each.steps}
            self._merged[symbol] = Ways(list(ways.values()), any(each.is_open for each in found))
        return self._merged[symbol]

    def _search(self, start: Symbol, effort: Effort, method: Symbol | None = None) -> Trail:
        """With a `method`, it asks only whether anything could use the class `start` or an heir to that method."""
        trail, order, best = Trail(), count(), inf
        queue: list[tuple[float, int, float, Symbol, bool, Lead | None]] = [(0, -1, 0, start, True, None)]
        cheapest: tuple[dict[Symbol, float], dict[Symbol, float]] = {}, {start: 0}
        followed, floor = 0, (self._budget.left if self._budget else 0) - effort.size
        while queue:
            priority, _, cost, symbol, is_shown, lead = heappop(queue)
            if cost > cheapest[is_shown][symbol]:
                continue
            is_last_resort = lead is not None and lead.delay >= LAST and effort.tests < inf
            if (
                (priority > best + effort.margin and len(trail.paths) >= effort.files)
                or len(trail.shown) >= effort.tests
                or followed > effort.leads
                or ((effort.doubts or is_last_resort) and trail.verdict != "untested")
            ):
                trail.is_cut = True
                break
            if lead is None and self._tests_of(symbol):
                trail.costs.setdefault(symbol, cost)
                trail.paths.add(symbol.path)
                if is_shown:
                    trail.shown.add(symbol)
                    best = min(best, priority)
                continue
            followed += 1
            if self._budget is None:
                ways = self._all_ways(symbol)
            elif self._admits(lead := lead or self.graph.lead(symbol), 0 if trail.shown else self._budget.left - floor):
                ways = lead.follow()
                for further in lead.further:
                    heappush(queue, (cost + further.delay, next(order), cost, symbol, is_shown, further))
            else:
                trail.is_cut = True
                continue
            if not method and (ways.is_open or any(step.proof for step in ways.steps)) and self._is_idle(symbol):
                continue
            trail.is_open |= ways.is_open and self.graph.may_be_loaded(symbol.file)
            only_heirs = method is not None and symbol is start and self._needs_heir(start, method)
            for step in [step for step in ways.steps if step.is_heir] if only_heirs else ways.steps:
                total, stays_shown, user = cost + step.cost, is_shown and step.proof < Proof.GUESSED, step.user
                is_new = total < cheapest[True].get(user, inf) and total < cheapest[stays_shown].get(user, inf)
                if is_new and not (method and step.is_heir and _replaces(user, method.name)):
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
            users = [step.user for step in self._gather(cls) if step.is_heir]
            family += [
                user
                for user in dict.fromkeys(users)
                if user not in family and not user.is_local and f"{user.qualified}.{test.name}" not in user.file.named
            ]
        return family


def reach_of(code: Codebase, symbol: Symbol, effort: Effort = EVERYTHING) -> Reached:
    """For a question asked on its own. It looks everywhere in a small repository, and nearest first in a large one."""
    if code.derived(_source_bytes) <= SMALL_REPOSITORY:
        return code.derived(Reach).of(symbol, effort)
    return Reach(code, Budget(LARGE_SEARCH)).of(symbol, replace(effort, leads=min(effort.leads, MOST_LEADS)))


def _source_bytes(code: Codebase) -> int:
    return sum(code.index.words.sizes([code.blobs[path] for path in code.source_paths if language_of(path)]))


def _replaces(cls: Symbol, name: str) -> bool:
    """Whether a subclass has a method of its own by that name, and never asks for the inherited one."""
    file = cls.file
    own = file.principal(f"{cls.qualified}.{name}")
    return (
        own is not None
        and own.is_callable
        and not any(
            isinstance(place, Member) and place.name == name and _is_inherited(cls, place.owner)
            for _, place in file.references(cls)
        )
    )


def _is_inherited(cls: Symbol, receiver: ExprId) -> bool:
    file = cls.file
    found = file[receiver]
    if isinstance(found, Receiver):
        return found.inherited
    return isinstance(found, Call) or file.name_of(receiver) in map(file.name_of, cls.definition.bases)
