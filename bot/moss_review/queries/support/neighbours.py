"""What stands next to a symbol in the call graph, found without building the whole graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from msgspec import Struct

from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Kind
from moss_review.model.links import Link, LinkKind
from moss_review.model.symbols import Symbol
from moss_review.queries.support.kinds import edge_kind
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import nominated

BYTES_PER_SEARCH = 8_000_000
BYTES_PER_SIDE_SEARCH = 1_000_000
"""For the symbols around the one that was asked about."""
MOST_SHARED = 10
MOST_RELATED = 10
SIGNATURE_KINDS = ("parameter", "return", "field")


class Neighbour(Struct, frozen=True):
    """The far end of a link, as an answer shows it."""

    symbol: Symbol
    kind: str
    certain: bool
    line: int
    """Where the use is, in the file of whichever symbol makes it."""


class Neighbourhood:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._users: dict[tuple[Symbol, int], tuple[list[Neighbour], bool]] = {}
        self._used: dict[Symbol, list[Neighbour]] = {}

    def users(self, symbol: Symbol, size: int = BYTES_PER_SEARCH) -> list[Neighbour]:
        """Certain ones first, and the product's before the tests'."""
        return self._search(symbol, size)[0]

    def are_all_users_known(self, symbol: Symbol) -> bool:
        return self._search(symbol, BYTES_PER_SEARCH)[1]

    def callers(self, symbol: Symbol, size: int = BYTES_PER_SEARCH) -> list[Neighbour]:
        """With those that only refer to it. One that does both is listed for its call."""
        users = [link for link in self.users(symbol, size) if link.kind not in ("inherits", "type")]
        calling = {(link.symbol, link.certain) for link in users if link.kind == "call"}
        return [link for link in users if link.kind == "call" or (link.symbol, link.certain) not in calling]

    def used(self, symbol: Symbol) -> list[Neighbour]:
        if symbol not in self._used:
            self._used[symbol] = _best(
                _neighbour(link, link.target, edge_kind(link, link.target))
                for link in graph_of(self._code).links_from(symbol)
                if isinstance(link.target, Symbol)
                and link.kind is not LinkKind.IMPORT
                and not symbol.holds(link.target)
            )
        return self._used[symbol]

    def callees(self, symbol: Symbol) -> list[Neighbour]:
        """With the functions that it hands on, which something else may call."""
        return _distinct(link for link in self.used(symbol) if link.symbol.is_callable)

    def types(self, symbol: Symbol) -> list[Neighbour]:
        """The classes that it names, and the aliases in its annotations."""
        links = [link for link in self.used(symbol) if not link.symbol.is_callable and not link.symbol.holds(symbol)]
        return _distinct(link for link in links if link.symbol.kind is Kind.CLASS or link.kind != "reference")

    def overrides(self, method: Symbol) -> list[Symbol]:
        """Files that hold the method's name are far fewer than the files of its class's subclasses."""
        code, budget = self._code, Budget(BYTES_PER_SEARCH)
        paths = nominated(code, method.file, method.name) if method.kind is Kind.METHOD else []
        return [
            other
            for file in code.load(path for path in paths if budget.admits(path, code.size(path)))
            for other in file.symbols
            if other.name == method.name and other.is_member and method in code.inheritance.overridden(other)
        ]

    def sharing_callers(self, symbol: Symbol) -> list[tuple[Symbol, int]]:
        """What its callers also call, and how many of them do."""
        callers = [link.symbol for link in self.callers(symbol) if self._is_product(link) and link.symbol.is_callable]
        return _most_shared(symbol, ([each for each in self.callees(it) if each.certain] for it in callers))

    def sharing_types(self, symbol: Symbol) -> list[tuple[Symbol, int]]:
        """The functions that also name the types of its signature, and how many of them."""
        types = dict.fromkeys(link.symbol for link in self.used(symbol) if link.kind in SIGNATURE_KINDS)
        groups = (self.users(each, BYTES_PER_SIDE_SEARCH) for each in types)
        return _most_shared(
            symbol, ([link for link in links if link.kind == "type" and self._is_product(link)] for links in groups)
        )

    def _is_product(self, link: Neighbour) -> bool:
        return link.certain and not self._code.is_test_code(link.symbol)

    def _search(self, symbol: Symbol, size: int) -> tuple[list[Neighbour], bool]:
        if (symbol, size) not in self._users:
            budget = Budget(size)
            subjects = [symbol, *symbol.children] if symbol.kind is Kind.MODULE else [symbol]
            searches = [
                graph_of(self._code).links_to(each, budget) for each in subjects if each.kind is not Kind.LAMBDA
            ]
            links = _best(
                _neighbour(link, link.source, link.kind.value)
                for search in searches
                for link in search
                if link.kind is not LinkKind.IMPORT and not symbol.holds(link.source)
            )
            links.sort(key=lambda link: (not link.certain, self._code.is_test_code(link.symbol)))
            self._users[symbol, size] = links, all(search.complete for search in searches)
        return self._users[symbol, size]


def walk(
    start: Symbol, step: Callable[[Symbol], list[Neighbour]], depth: int
) -> Iterator[tuple[Neighbour, Symbol, int]]:
    """Each symbol within reach once, with the one it was reached from and its distance.

    Only certain links are followed further: a guess built on a guess would list half the repository.
    """
    seen, front = {start}, [start]
    for distance in range(1, depth + 1):
        found = [(link, origin) for origin in front for link in step(origin)]
        front = []
        for link, origin in sorted(found, key=lambda pair: not pair[0].certain):
            if link.symbol not in seen:
                seen.add(link.symbol)
                front += [link.symbol] if link.certain and link.symbol.kind is not Kind.MODULE else []
                yield link, origin, distance
        if not front:
            return


def _neighbour(link: Link, end: Symbol, kind: str) -> Neighbour:
    return Neighbour(end, kind, link.is_certain, link.place.line)


def _best(links: Iterable[Neighbour]) -> list[Neighbour]:
    """One for each symbol and kind, in their order: the first certain one, if any is."""
    best: dict[tuple[Symbol, str], Neighbour] = {}
    for link in links:
        if (kept := best.get((link.symbol, link.kind))) is None or link.certain > kept.certain:
            best[link.symbol, link.kind] = link
    return list(best.values())


def _distinct(links: Iterable[Neighbour]) -> list[Neighbour]:
    first: dict[Symbol, Neighbour] = {}
    for link in sorted(links, key=lambda link: not link.certain):
        first.setdefault(link.symbol, link)
    return list(first.values())


def _most_shared(symbol: Symbol, groups: Iterable[list[Neighbour]]) -> list[tuple[Symbol, int]]:
    counts = Counter(link.symbol for links in islice(groups, MOST_SHARED) for link in links if link.symbol.is_callable)
    del counts[symbol]
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0].file is not symbol.file))[:MOST_RELATED]
