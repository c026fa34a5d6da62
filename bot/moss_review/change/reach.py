"""What tests reach in one review. It reads little, and measured lines overrule its estimate."""

from functools import cached_property

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.frameworks.knowledge import Knowledge
from moss_review.graph.graph import graph_of
from moss_review.graph.reach.search import EXISTENCE, GLANCE, Reach, Reached
from moss_review.graph.reach.suite import Suite
from moss_review.index.budget import Budget
from moss_review.model.coverage import Coverage
from moss_review.model.links import Certainty, Link, LinkKind
from moss_review.model.symbols import Symbol

VERDICT_BYTES = 600_000
LISTING_BYTES = 300_000
CALLER_BYTES = 200_000


class ChangeReach:
    """Share one: `review.derived(ChangeReach)`."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._read = {file.path for _, _, file in review.sources if file}
        # Each question has its own budget, so that listing the tests of one function cannot cost another its verdict.
        self._verdict_search = Reach(review.head, self.budget(VERDICT_BYTES))
        self.search = Reach(review.head, self.budget(LISTING_BYTES))
        self._caller_budget = self.budget(CALLER_BYTES)
        self._calls: dict[Symbol, list[Link]] = {}
        self._reached: dict[Symbol, Reached] = {}

    def budget(self, size: int) -> Budget:
        """The changed files cost it nothing, nor do those that another of these budgets paid for."""
        return Budget(size, self._read)

    @cached_property
    def coverage(self) -> Coverage | None:
        """What `--coverage` measured, without the changed files of which it plainly saw another version."""
        review, coverage = self._review, self._review.tools.coverage
        if not coverage:
            return None
        lines = dict(coverage.lines)
        for path in (file.path for _, _, file in review.sources if file):
            if max(lines.get(path, ()), default=0) > len(review.head.lines(path)):
                review.skip(path, "the coverage file names lines past its end, so it measured another version")
                del lines[path]
        return replace(coverage, lines=lines)

    def of(self, symbol: Symbol) -> Reached:
        if symbol not in self._reached:
            if self.is_untested(symbol):
                self._reached[symbol] = Reached("untested", [], complete=True)
            else:
                reached = self.search.of(symbol, GLANCE)
                self._reached[symbol] = replace(reached, verdict="tested" if self.measured(symbol) else reached.verdict)
        return self._reached[symbol]

    def is_untested(self, symbol: Symbol) -> bool:
        """Quicker than `of`: it stops at the first doubt."""
        if (ran := self.measured(symbol)) is not None:
            return not ran
        return self._verdict_search.of(symbol, EXISTENCE).verdict == "untested"

    def measured(self, symbol: Symbol) -> bool | None:
        """Whether a function ran, if `--coverage` says. Its header runs on import, so only its body counts."""
        coverage = self.coverage
        if not coverage or not symbol.is_callable or symbol.path not in coverage.lines:
            return None
        statements = self._review.head.syntax(symbol).body.children
        first = max(statements[0].line, symbol.line + 1) if statements else symbol.lines.stop
        return coverage.ran(symbol.path, range(first, symbol.lines.stop))

    def callers(self, symbol: Symbol) -> list[Link]:
        """The first certain call in each of its direct callers outside the tests, nearest first."""
        first: dict[Symbol, Link] = {}
        for link in self._calls_of(symbol):
            if link.is_certain:
                first.setdefault(link.source, link)
        return list(first.values())

    def dependants(self, symbol: Symbol) -> int:
        """How many functions outside the tests are likely to call it. Of very many, it counts the nearest."""
        return len({link.source for link in self._calls_of(symbol)})

    def _calls_of(self, symbol: Symbol) -> list[Link]:
        head = self._review.head
        # Nobody calls a migration's class or its fields, and every other migration has the same names.
        if not symbol.is_callable and head.derived(Knowledge).migration(symbol.file):
            return []
        if symbol not in self._calls:
            suite = head.derived(Suite)
            links = graph_of(head).links_to(symbol, self._caller_budget, down_to=Certainty.LIKELY, without=suite.paths)
            self._calls[symbol] = [
                link
                for link in links
                if link.kind is LinkKind.CALL and not suite.holds(link.source) and not symbol.holds(link.source)
            ]
        return self._calls[symbol]
