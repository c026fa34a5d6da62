"""Finds the choices of new code that go against a habit of its neighbours."""

from collections.abc import Callable, Iterator

from moss_review.change.conventions.choices import Choice, Observer
from moss_review.change.conventions.observers import observers_for
from moss_review.change.conventions.tally import Neighbours
from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.index.budget import Budget
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile, Symbol

NEIGHBOUR_BYTES = 250_000
MOST_FILES = 60
MOST_REPEATS = 5


def breaches(review: Review, rule: str, is_free: Callable[[Choice], bool] = lambda _: True) -> Iterator[Claim]:
    """One claim for each file and habit. `is_free` says whether the author had a choice at all."""
    budget = Budget(NEIGHBOUR_BYTES)
    files = [new for _, _, new in review.sources if new and review.added_lines(new.path)]
    for file in [each for each in files if not is_kind(each.path, PathKind.STANDS_ALONE)][:MOST_FILES]:
        for observe in () if review.head.is_generated(file.path) else observers_for(review.head, file, rule):
            neighbours = Neighbours(review.base, review.old_path(file.path) or file.path, observe, budget)
            for choices in _new_choices(review, file, observe, neighbours):
                if (broken := neighbours.habit_against(choices[0])) and (choices := list(filter(is_free, choices))):
                    (habit, example), first = broken, choices[0]
                    repeats = [Evidence(file.path, each.line, "the same again") for each in choices[1:MOST_REPEATS]]
                    yield Claim(
                        Place(file.path, first.line, first.line),
                        first.symbol.qualified,
                        f"{first.subject}, but {habit.sentence()}.",
                        [Evidence(example.symbol.path, example.line, "one of them", review.base.id), *repeats],
                    )


def _new_choices(review: Review, file: SourceFile, observe: Observer, neighbours: Neighbours) -> Iterator[list[Choice]]:
    """Grouped by the way that they go. A choice that was only moved or edited is not new."""
    added = review.added_lines(file.path)
    edited = [symbol for symbol in dict.fromkeys(map(file.symbol_at, sorted(added))) if not _only_moved(review, symbol)]
    groups: dict[tuple[str, str], list[Choice]] = {}
    for choice in observe(review.head, file, edited):
        if choice.line in added and not choice.is_sound:
            groups.setdefault((choice.group, choice.way), []).append(choice)
    for choices in groups.values():
        if fresh := _unprecedented(review, file, choices, neighbours):
            yield fresh


def _unprecedented(review: Review, file: SourceFile, choices: list[Choice], neighbours: Neighbours) -> list[Choice]:
    def in_base(_: list[str]) -> list[Choice]:
        return neighbours.choices(review.old_path(file.path) or "", choices[0].group)

    def describe(choice: Choice) -> Occurrence:
        place = Place(choice.symbol.path, choice.line, choice.line)
        return Occurrence((choice.way, choice.subject), place, owner=choice.symbol)

    return introduced(review, choices, in_base, describe)


def _only_moved(review: Review, symbol: Symbol) -> bool:
    change = review.change_of(symbol)
    return bool(change and change.moved and change.old and change.old.name == symbol.name)
