"""The unit of work in a search, so that a review reads a file only when it has to."""

from collections.abc import Callable, Iterable, Iterator

from moss_review.graph.reach.steps import Proof, Step, Ways
from moss_review.model.symbols import Symbol

LAST = 50.0
"""The delay of work that is worth doing only when nothing else has found a test."""


class Lead:
    """A piece of work that finds some ways into a symbol, and may turn up further leads."""

    __slots__ = ("delay", "further", "path", "ways", "work")

    def __init__(self, work: "Callable[[], Iterable[Step | Lead | None]]", path: str = "", delay: float = 0) -> None:
        self.work, self.path, self.delay = work, path, delay
        self.ways: Ways | None = None
        self.further: list[Lead] = []

    def follow(self) -> Ways:
        if self.ways is None:
            found = list(self.work())
            best: dict[tuple[Symbol, Proof], Step] = {}
            for step in found:
                if isinstance(step, Step) and step.cost < best.setdefault((step.user, step.proof), step).cost:
                    best[step.user, step.proof] = step
            self.further = [lead for lead in found if isinstance(lead, Lead)]
            self.ways = Ways(list(best.values()), None in found)
        return self.ways


Findings = Iterator[Step | Lead | None]
"""None stands for a way that we cannot follow."""
