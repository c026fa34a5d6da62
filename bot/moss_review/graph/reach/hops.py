"""The units of a search for tests: a hop back from a symbol, and the expansion that finds hops."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from moss_review.model.links import Certainty
from moss_review.model.symbols import Symbol


class Hop(Struct, frozen=True, gc=False):
    """Running `source` may run the symbol in hand."""

    source: Symbol
    cost: float
    """Grows as that gets less likely. Costs add up along a path."""
    certainty: Certainty
    is_subclass: bool = False


class Predecessors(Struct):
    """Some of the ways in which a symbol comes to run."""

    hops: list[Hop] = []
    is_open: bool = False
    """Whether something that we cannot follow may run it too."""


class Expansion:
    """A piece of work that finds hops into a symbol, and may turn up further expansions.

    It reads at most the file at `path`, so a search pays for a file only when it gets that far. `delay` puts off the
    work that is less likely to find a test.
    """

    __slots__ = ("delay", "found", "further", "path", "work")

    def __init__(
        self, work: "Callable[[], Iterable[Hop | Expansion | None]]", path: str = "", delay: float = 0
    ) -> None:
        self.work, self.path, self.delay = work, path, delay
        self.found: Predecessors | None = None
        self.further: list[Expansion] = []

    def run(self) -> Predecessors:
        """The cheapest hop from each source at each certainty. The work is done once."""
        if self.found is None:
            results = list(self.work())
            cheapest: dict[tuple[Symbol, Certainty], Hop] = {}
            for hop in results:
                if isinstance(hop, Hop) and hop.cost < cheapest.setdefault((hop.source, hop.certainty), hop).cost:
                    cheapest[hop.source, hop.certainty] = hop
            self.further = [each for each in results if isinstance(each, Expansion)]
            self.found = Predecessors(list(cheapest.values()), None in results)
        return self.found


Work = Iterator[Hop | Expansion | None]
"""What an expansion yields. None stands for a way in that we cannot follow."""
