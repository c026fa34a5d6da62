"""The one graph: who uses what, across languages and frameworks. No link is stored; each is found when asked for.

A *link* goes from the symbol whose text holds a mention (its *source*) to a *target*: a symbol, or a *key*, which is a
name outside any language's scopes. A plug-in *declares* a key with a symbol, and a link to the key leads on to it.

    urls.py      path("cart/", show_cart, name="cart")    declares Key("url-name", "cart") with `show_cart`
    base.html    {% url "cart" %}                         links the file to that key

`links_to(show_cart)` gives the reference in `urls.py`, which the resolver sees, and the link from `base.html`.
`links_from` gives the same links from their other end.
"""

from collections.abc import Collection, Iterator
from itertools import chain

from moss_review.graph.indirect import indirect_links
from moss_review.graph.outgoing import Outgoing
from moss_review.graph.taught import TaughtLinks
from moss_review.index.budget import Budget
from moss_review.languages.registry import language_name
from moss_review.model.facts import Kind
from moss_review.model.links import Certainty, Key, Link
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import ReferenceSearch


class LinkSearch:
    """Iterate over it for the links, nearest files first. It reads no further than it is asked to."""

    def __init__(
        self, graph: "Graph", target: Symbol | Key, budget: Budget, down_to: Certainty, without: Collection[str]
    ) -> None:
        self.target, self._graph, self._budget, self._down_to, self._without = target, graph, budget, down_to, without
        self.complete = True
        """Once it has run out: whether every file that could hold a link was read."""

    def __iter__(self) -> Iterator[Link]:
        for link in chain(self._in_code(), self._taught(), self._indirect()):
            if link.certainty <= self._down_to and link.place.path not in self._without:
                yield link

    def _in_code(self) -> Iterator[Link]:
        if isinstance(self.target, Key) or self.target.kind is Kind.MODULE:
            return
        # A mixin gives only a possible link, so a caller that wants better is spared the search for it.
        finds_mixins = self._down_to >= Certainty.POSSIBLE
        search = ReferenceSearch(
            self._graph.code, self.target, self._budget, without=self._without, finds_mixins=finds_mixins
        )
        yield from search
        self.complete &= search.complete

    def _taught(self) -> Iterator[Link]:
        return self._graph.taught.links_to(self.target, self._admits)

    def _indirect(self) -> Iterator[Link]:
        if self._down_to is Certainty.CONCEIVABLE and isinstance(self.target, Symbol):
            yield from indirect_links(self._graph.code, self.target)

    def _admits(self, path: str) -> bool:
        if path in self._without:
            return False
        code = self._graph.code
        is_read = self._budget.admits(path, code.size(path))
        if is_read and language_name(path):
            is_read = code.source(path) is not None
        self.complete &= is_read
        return is_read


class Graph:
    """One for each snapshot: get it with `graph_of`."""

    def __init__(self, code: Codebase) -> None:
        self.code = code
        self.taught = TaughtLinks(code)
        self.outgoing = Outgoing(code)

    def links_to(
        self,
        target: Symbol | Key,
        budget: Budget | None = None,
        *,
        down_to: Certainty = Certainty.POSSIBLE,
        without: Collection[str] = (),
    ) -> LinkSearch:
        """The links that are at least as sure as `down_to`, and that do not start in the files `without`."""
        return LinkSearch(self, target, budget or Budget(), down_to, without)

    def links_from(self, source: Symbol, budget: Budget | None = None) -> Iterator[Link]:
        """The links that a symbol's text shows, its nested definitions included.

        It has every certain link that `links_to` has. A guess such as "any method of this name" is not among them.
        The budget is for following aliases back; where it runs out, a call through one is only likely.
        """
        yield from self.outgoing.links_from(source, budget)
        yield from self.taught.links_from(source)

    def declarations(self, key: Key) -> list[Symbol]:
        """The symbols that a key is declared with. `Knowledge.declarations` also has those that lead to none."""
        return self.taught.declarations(key)


def graph_of(code: Codebase) -> Graph:
    return code.derived(Graph)
