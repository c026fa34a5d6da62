"""Whether a team tests a kind of code, judged by the functions that lie nearest to it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from posixpath import commonprefix, dirname, splitext

from moss_review.change.logic import is_product
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.search import Effort, Reach, Reached
from moss_review.graph.reach.suite import words_of
from moss_review.graph.reach.visits import file_route, is_visited, may_be_clicked
from moss_review.model.facts import Trait
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

ONE_TEST = Effort(tests=1, expansions=200, size=300_000)
SIBLING_BYTES = 600_000
MOST_SIBLINGS = 6
ENOUGH_SIBLINGS = 3
MOST_FILES = 6
FROM_EACH_FILE = 2
MOST_PAGES = 100
SAMPLED_PAGES = 20
USUAL = 0.5
"""From this share on, the team tests such code."""
FIRM = 0.75
"""And from this one on, it does so as a rule."""


class Custom:
    """Share one: `review.derived(Custom)`."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._search = Reach(review.head, review.derived(ChangeReach).budget(SIBLING_BYTES))
        self._scores: dict[Symbol, float | None] = {}

    def tested_share(self, function: Symbol) -> float:
        """From 0 to 1, how many of its siblings a test reaches: those in its file or, with few there, nearby."""
        head = self._review.head
        if head.derived(Drivers).runs_in_browser(function) and file_route(head, function.path):
            return max(self._visited_share(function.path), self._reached_share(function))
        return self._reached_share(function)

    def is_tested_unseen(self, function: Symbol) -> bool:
        """Whether its module has tests of its own that lead us to none of its code. They run it in some other way."""
        head, words = self._review.head, _stem_words(function.path)
        if not words or self._review.derived(ChangeReach).measured(function) is not None:
            return False
        namesakes = head.derived(_paths_by_stem)[words]
        tests = [path for path in namesakes if head.is_test(path)]
        if not tests or len(namesakes) - len(tests) > 1:
            return False
        names = {each.name for each in function.file.module.children}
        if any(not names.isdisjoint(file.facts.mentions) for file in head.load(tests)):
            return False
        return not any(map(self._score, self._sample(function.path, MOST_SIBLINGS, function)))

    def _visited_share(self, path: str) -> float:
        """A page's siblings are the other pages. One that a test may click its way to counts half."""
        head = self._review.head
        others = list(islice(self._neighbours(path), MOST_PAGES))
        routes = [route for other in others[:: 1 + len(others) // SAMPLED_PAGES] if (route := file_route(head, other))]
        scores = [1 if is_visited(head, route) else may_be_clicked(head, route) / 2 for route in routes]
        return sum(scores) / len(scores) if scores else 0

    def _reached_share(self, function: Symbol) -> float:
        siblings = self._sample(function.path, MOST_SIBLINGS, function)
        if len(siblings) < ENOUGH_SIBLINGS:
            for path in islice(self._neighbours(function.path), MOST_FILES):
                siblings += self._sample(path, FROM_EACH_FILE, function)
                if len(siblings) >= MOST_SIBLINGS:
                    break
        scores = [score for score in map(self._score, siblings) if score is not None]
        share = sum(scores) / len(scores) if scores else 0
        # Guesses alone do not show a custom.
        return share if 1 in scores else share / 2

    def _sample(self, path: str, size: int, without: Symbol) -> list[Symbol]:
        """Spread over the file. What the change adds with no test says nothing of the team's custom."""
        review, file = self._review, self._review.head.source(path)
        functions = [
            symbol
            for symbol in (file.symbols if file else ())
            if symbol.is_callable and not symbol.is_local and symbol.file.principal(symbol.qualified) is symbol
            if not symbol.holds(without) and not symbol.has(Trait.STUB, Trait.ABSTRACT) and not symbol.is_test_only
        ]
        added = [each for each in functions if (change := review.change_of(each)) and not change.old]
        old = [each for each in functions if each not in added]
        spread = old[:: max(1, len(old) // size)][:size]
        return spread + [each for each in added[: size - len(spread)] if self._score(each) == 1]

    def _neighbours(self, path: str) -> Iterator[str]:
        """The files of its kind, nearest first."""
        head, folder, suffix = self._review.head, dirname(path), splitext(path)[1]
        others = [other for other in head.source_paths if other != path and other.endswith(suffix)]
        others.sort(key=lambda other: (dirname(other) != folder, -len(commonprefix([other, path])), other))
        return (other for other in others if is_product(head, other))

    def _score(self, sibling: Symbol) -> float | None:
        if sibling not in self._scores:
            reach = self._review.derived(ChangeReach)
            if (ran := reach.measured(sibling)) is not None:
                self._scores[sibling] = ran
            elif self._review.change_of(sibling):
                # The report asks this anyway.
                self._scores[sibling] = _score_of(reach.of(sibling))
            else:
                self._scores[sibling] = _score_of(self._search.of(sibling, ONE_TEST))
        return self._scores[sibling]


def _score_of(reached: Reached) -> float | None:
    """One that a test only may reach counts half. One whose search was too wide to finish does not count."""
    if reached.verdict == "tested":
        return 1
    if reached.tests:
        return 0.5
    return None if reached.is_cut else 0


def _stem_words(path: str) -> frozenset[str]:
    """Equal for `history/__init__.py`, `history.ts` and `test_history.py`."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return words_of(folders[-1] if folders and stem in ("__init__", "index", "mod") else stem)


def _paths_by_stem(code: Codebase) -> defaultdict[frozenset[str], list[str]]:
    paths = defaultdict[frozenset[str], list[str]](list)
    for path in code.source_paths:
        paths[_stem_words(path)].append(path)
    return paths
