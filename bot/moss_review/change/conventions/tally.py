"""Counts choices until they show a habit, or show that there is none."""

from collections import Counter
from collections.abc import Iterable, Iterator
from posixpath import dirname

from msgspec import Struct

from moss_review.change.conventions.choices import Choice, Observer
from moss_review.index.budget import Budget
from moss_review.languages.registry import language_name
from moss_review.model.paths import PathKind, is_kind
from moss_review.resolve.codebase import Codebase

ENOUGH = 8
SETTLING_CASES = 3
"""Once so many go the new code's way, and a quarter of all so far, no more neighbours are read."""


class Habit(Struct, frozen=True):
    group: str
    way: str
    count: int
    total: int

    def sentence(self) -> str:
        return f"{self.count} of {self.total} {self.group} here {self.way}"


def habit_among(group: str, ways: Iterable[str]) -> Habit | None:
    counts = Counter(ways)
    if counts.total() < ENOUGH:
        return None
    [(way, count)] = counts.most_common(1)
    return Habit(group, way, count, counts.total()) if 10 * count >= 9 * counts.total() else None


def rings(paths: list[str], path: str) -> Iterator[list[str]]:
    """The other files of a path's folder, then the rest of that folder's tree, then of each folder above it."""
    folder = dirname(path)
    yield [other for other in paths if dirname(other) == folder and other != path]
    left = [other for other in paths if dirname(other) != folder]
    while True:
        prefix = f"{folder}/" if folder else ""
        yield [other for other in left if other.startswith(prefix)]
        if not folder:
            return
        left, folder = [other for other in left if not other.startswith(prefix)], dirname(folder)


class Neighbours:
    """The code around one file, as it was before the change. Tests learn from tests, and the rest from the rest."""

    def __init__(self, base: Codebase, path: str, observe: Observer, budget: Budget) -> None:
        self._base, self._path, self._observe, self._budget = base, path, observe, budget
        self._choices: dict[str, list[Choice]] = {}

    def choices(self, path: str, group: str) -> list[Choice]:
        if path not in self._choices:
            file = self._base.source(path)
            self._choices[path] = list(self._observe(self._base, file, file.symbols)) if file else []
        return [choice for choice in self._choices[path] if choice.group == group]

    def habit_against(self, choice: Choice) -> tuple[Habit, Choice] | None:
        """The habit that a new choice breaks, and an example of it."""
        seen = self.choices(self._path, choice.group)
        alike = _count_like(choice, seen)
        # The file itself is the nearest neighbour of all.
        if 10 * alike > len(seen):
            return None
        for ring in rings(self._peers(choice.word), self._path):
            for path in self._readable(ring):
                found = self.choices(path, choice.group)
                seen += found
                alike += _count_like(choice, found)
                if alike >= SETTLING_CASES and 4 * alike > len(seen):
                    return None
            if len(seen) >= ENOUGH:
                break
        habit = habit_among(choice.group, (each.way for each in seen))
        if not habit or habit.way == choice.way:
            return None
        return habit, next(each for each in seen if each.way == habit.way)

    def _peers(self, word: str) -> list[str]:
        base, language, is_test = self._base, language_name(self._path), self._base.is_test(self._path)
        paths = base.containing(word) if word else base.source_paths
        own = (path for path in paths if language_name(path) == language and not is_kind(path, PathKind.STANDS_ALONE))
        return [path for path in own if base.is_test(path) == is_test]

    def _readable(self, paths: list[str]) -> Iterator[str]:
        """Small files first: the usual answer, that the new code is like the old, then costs least."""
        base = self._base
        sizes = dict(zip(paths, base.index.words.sizes([base.blobs[path] for path in paths]), strict=True))
        for path in sorted(paths, key=lambda path: (sizes[path], path)):
            if sizes[path] and self._budget.admits(path, sizes[path]) and not base.is_generated(path):
                yield path


def _count_like(choice: Choice, others: list[Choice]) -> int:
    return sum(other.way == choice.way for other in others)
