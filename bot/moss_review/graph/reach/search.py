"""Searches backwards from a symbol to the tests, cheapest path first.

A *hop* leads from a symbol to something that may run it, at a *cost*. An *expansion* finds the hops in one file. This
is Dijkstra's search, with expansions in its queue beside symbols, so that it stops before it has read most files.

    round_cents <- charge           a certain call                      1.0
    charge      <- checkout         `gateway.charge()`, an override     2.0
    checkout    <- test_checkout    a certain call                      1.0, so this test costs 4.0

A path is *shown* if every hop on it is certain or likely. The verdict is `tested` with a shown path, `untested` if the
search ran out with no path at all, and otherwise `unknown`.
"""

from heapq import heappop, heappush
from itertools import count
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from moss_review.frameworks.registry import runner_of
from moss_review.graph.reach import costs
from moss_review.graph.reach.graph import ReachGraph
from moss_review.graph.reach.hops import Expansion, Hop, Predecessors
from moss_review.graph.reach.ranking import ranked
from moss_review.graph.reach.suite import Test
from moss_review.index.budget import Budget
from moss_review.languages.registry import language_of
from moss_review.model.facts import Call, ExprId, Kind, Member, Receiver, Trait
from moss_review.model.links import Certainty
from moss_review.model.report import Verdict
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase


class Reached(Struct, frozen=True):
    verdict: Verdict
    tests: list[Test]
    """Likeliest first. With the verdict `unknown`, the tests that may reach it."""
    complete: bool
    """Whether these are all the tests that could reach it."""
    is_cut: bool = False
    """Whether the search stopped before it had run out."""


class Effort(Struct, frozen=True):
    """When a search stops."""

    tests: float = inf
    """Once it has shown a path to this many tests."""
    margin: float = inf
    """Once every path that is left costs this much more than the best, and it has tests in `files` files."""
    files: int = 0
    expansions: float = inf
    size: float = inf
    """How many bytes it may take from the budget."""
    doubts: bool = False
    """Whether to stop at the first sign that a test could reach it. No tests are listed then."""
    selects: bool = False
    """Whether to keep only the likely files."""


GLANCE = Effort(tests=3, margin=1.0, expansions=300, size=400_000)
EXISTENCE = Effort(doubts=True, expansions=300, size=400_000)
LIKELY = Effort(margin=5.5, files=6, selects=True)
EVERYTHING = Effort()
SMALL_REPOSITORY = 6_000_000
LARGE_SEARCH = 5_000_000
MOST_EXPANSIONS = 1500


class SearchState(Struct):
    test_costs: dict[Symbol, float] = {}
    shown: set[Symbol] = set()
    paths: set[str] = set()
    is_open: bool = False
    """Whether it met a way in that it cannot follow."""
    is_cut: bool = False
    """Whether it stopped before it ran out."""

    @property
    def verdict(self) -> Verdict:
        return "tested" if self.shown else "unknown" if self.test_costs or self.is_open or self.is_cut else "untested"


class Reach:
    """With no budget it may read the whole repository."""

    def __init__(self, code: Codebase, budget: Budget | None = None) -> None:
        self.code, self.graph, self._budget = code, code.derived(ReachGraph), budget
        self._idle: dict[Symbol, bool] = {}
        self._merged: dict[Symbol, Predecessors] = {}
        self._runs: dict[Symbol, list[Test]] = {}

    def of(self, symbol: Symbol, effort: Effort = EVERYTHING) -> Reached:
        symbol = symbol.file.principal(symbol.qualified) or symbol
        state = SearchState() if self._is_idle(symbol) else self._search(symbol, effort)
        if effort.doubts:
            return Reached(state.verdict, [], complete=state.verdict == "untested", is_cut=state.is_cut)
        by_test = {test: cost for reached, cost in state.test_costs.items() for test in self._tests_of(reached)}
        tests = ranked(self.graph.suite, symbol, by_test, selects=effort.selects)
        is_complete = not (state.is_open or state.is_cut) and len(tests) == len(by_test)
        return Reached(state.verdict, tests, is_complete, state.is_cut)

    def _gather(self, symbol: Symbol) -> list[Hop]:
        expansions, found = [self.graph.expansion(symbol)], []
        for expansion in expansions:
            if self._admits(expansion, inf):
                found += expansion.run().hops
                expansions += [further for further in expansion.further if further.path]
        return found

    def _owner(self, symbol: Symbol) -> Symbol | None:
        resolver = self.code.resolver(symbol.file)
        return resolver.language.types.owner_of(resolver, symbol) if symbol.is_callable else None

    def _is_idle(self, method: Symbol) -> bool:
        """Whether no test can come by an object that has this method, so that its name always means another."""
        if method not in self._idle:
            owner = None if self._is_test(method) else self._owner(method)
            self._idle[method] = owner is not None and self._search(owner, EXISTENCE, method).verdict == "untested"
        return self._idle[method]

    def _needs_subclass(self, cls: Symbol, method: Symbol) -> bool:
        """Whether the class has no instances of its own, so that only a subclass can bring this stub to run."""
        resolver = self.code.resolver(cls.file)
        is_abstract = method.has(Trait.ABSTRACT) and resolver.language.types.enforces_abstract(resolver, cls)
        return (
            (is_abstract or cls.has(Trait.INTERFACE))
            and method.has(Trait.STUB)
            and not method.has(Trait.STATIC, Trait.CLASS_METHOD)
        )

    def _admits(self, expansion: Expansion, allowance: float) -> bool:
        budget, path = self._budget, expansion.path
        if not budget or not path or path in budget.paid:
            return True
        return self.code.size(path) <= allowance and budget.admits(path, self.code.size(path))

    def _all_predecessors(self, symbol: Symbol) -> Predecessors:
        if symbol not in self._merged:
            expansions = [self.graph.expansion(symbol)]
            for expansion in expansions:
                expansion.run()
                self.code.load(further.path for further in expansion.further if further.path)
                expansions += expansion.further
            found = [expansion.run() for expansion in expansions]
            ways = {(hop.source, hop.cost, hop.certainty): hop for each in found for hop in each.hops}
            self._merged[symbol] = Predecessors(list(ways.values()), any(each.is_open for each in found))
        return self._merged[symbol]

    def _search(self, start: Symbol, effort: Effort, method: Symbol | None = None) -> SearchState:
        """With a `method`, it asks only whether anything could use the class `start` or a subclass that has it."""
        state, order, best = SearchState(), count(), inf
        queue: list[tuple[float, int, float, Symbol, bool, Expansion | None]] = [(0, -1, 0, start, True, None)]
        cheapest: tuple[dict[Symbol, float], dict[Symbol, float]] = {}, {start: 0}
        followed, floor = 0, (self._budget.left if self._budget else 0) - effort.size
        while queue:
            priority, _, cost, symbol, is_shown, expansion = heappop(queue)
            if cost > cheapest[is_shown][symbol]:
                continue
            is_last_resort = expansion is not None and expansion.delay >= costs.LAST and effort.tests < inf
            if (
                (priority > best + effort.margin and len(state.paths) >= effort.files)
                or len(state.shown) >= effort.tests
                or followed > effort.expansions
                or ((effort.doubts or is_last_resort) and state.verdict != "untested")
            ):
                state.is_cut = True
                break
            if expansion is None and self._is_test(symbol):
                state.test_costs.setdefault(symbol, cost)
                state.paths.add(symbol.path)
                if is_shown:
                    state.shown.add(symbol)
                    best = min(best, priority)
                continue
            followed += 1
            if self._budget is None:
                ways = self._all_predecessors(symbol)
            elif self._admits(
                expansion := expansion or self.graph.expansion(symbol), 0 if state.shown else self._budget.left - floor
            ):
                ways = expansion.run()
                for further in expansion.further:
                    heappush(queue, (cost + further.delay, next(order), cost, symbol, is_shown, further))
            else:
                state.is_cut = True
                continue
            if (
                not method
                and (ways.is_open or any(hop.certainty is not Certainty.CERTAIN for hop in ways.hops))
                and self._is_idle(symbol)
            ):
                continue
            state.is_open |= ways.is_open and self.graph.may_be_loaded(symbol.file)
            only_subclasses = method is not None and symbol is start and self._needs_subclass(start, method)
            for hop in [hop for hop in ways.hops if hop.is_subclass] if only_subclasses else ways.hops:
                total, stays_shown, user = cost + hop.cost, is_shown and hop.certainty < Certainty.POSSIBLE, hop.source
                is_new = total < cheapest[True].get(user, inf) and total < cheapest[stays_shown].get(user, inf)
                if is_new and not (method and hop.is_subclass and _replaces(user, method.name)):
                    cheapest[stays_shown][user] = total
                    # Where any test will do, one that is in sight need not wait for the cheaper paths.
                    is_urgent = effort.doubts and stays_shown and self.graph.suite.holds(user)
                    heappush(queue, (0 if is_urgent else total, next(order), total, user, stays_shown, None))
        return state

    def _is_test(self, symbol: Symbol) -> bool:
        return symbol in self.graph.examples or (symbol.parent is not None and self.graph.suite.is_test(symbol))

    def _tests_of(self, symbol: Symbol) -> list[Test]:
        """How the runner names a test: once for each class that has it. Empty for what is not a test."""
        if symbol not in self._runs:
            testing, resolver = runner_of(symbol.file.language), self.code.resolver(symbol.file)
            runs = []
            if documented := self.graph.examples.get(symbol):
                runs = [
                    Test(symbol.path, symbol.qualified, testing.example_id(self.code, documented) or "", symbol.line)
                ]
            elif symbol.parent and self.graph.suite.is_test(symbol):
                holders = [holder for holder in self._classes_with(symbol) if testing.is_collected(resolver, holder)]
                for holder in holders or [symbol.parent]:
                    name = f"{holder.qualified}.{symbol.name}" if holder is not symbol.parent else symbol.qualified
                    line = symbol.line if holder is symbol.parent else holder.line
                    runs.append(Test(holder.path, name, testing.test_id(holder.path, name), line))
            self._runs[symbol] = runs
        return self._runs[symbol]

    def _classes_with(self, test: Symbol) -> list[Symbol]:
        family = [test.parent or test]
        if family[0].kind is not Kind.CLASS or family[0].is_namespace:
            return family
        for cls in family:
            users = [hop.source for hop in self._gather(cls) if hop.is_subclass]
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
    return Reach(code, Budget(LARGE_SEARCH)).of(
        symbol, replace(effort, expansions=min(effort.expansions, MOST_EXPANSIONS))
    )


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
