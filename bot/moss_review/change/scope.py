"""A review as one rule sees it: without the languages that do not support it and, for advice, without libraries."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from moss_review.change.bulk import bulk_files
from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.languages.registry import is_source, supports
from moss_review.model.report import FileDiff
from moss_review.model.symbols import SourceFile

T = TypeVar("T")


class Hidden(Struct, frozen=True):
    languages: frozenset[str] = frozenset()
    new_files: frozenset[str] = frozenset()


class Narrowed(Review):
    def __init__(self, whole: Review, hidden: Hidden, shared: Review | None) -> None:
        super().__init__(whole.diff, whole.base, whole.head, whole.trusted, whole.tools, whole.all_files)
        self.skipped, self.claims = whole.skipped, whole.claims
        self.files, self.unaltered = whole.files, whole.unaltered
        self._whole, self._hidden, self._shared = whole, hidden, shared

    @cached_property
    def sources(self) -> list[tuple[FileDiff, SourceFile | None, SourceFile | None]]:
        sides = [(diff, self._shown(old), self._shown(new)) for diff, old, new in self._whole.sources]
        return [
            (diff, old, new) for diff, old, new in sides if (old or new) and diff.path not in self._hidden.new_files
        ]

    @cached_property
    def changes(self) -> list[ChangedSymbol]:
        shown = [change for change in self._whole.changes if self._shown(change.symbol.file)]
        return [change for change in shown if change.old or change.symbol.path not in self._hidden.new_files]

    def derived(self, compute: Callable[[Review], T]) -> T:
        return self._shared.derived(compute) if self._shared else super().derived(compute)

    def _shown(self, file: SourceFile | None) -> SourceFile | None:
        return None if file is None or file.language in self._hidden.languages else file


def narrowed(review: Review, check: str, rule: str, siblings: Collection[str], *, is_advice: bool) -> Review:
    """What the rules of one check derive is worked out once, for every language that supports any of them."""
    # Whoever asks to run the tests wants all of them.
    bulk = review.derived(bulk_files) if is_advice and not review.tools.runner else frozenset()
    of_check = Hidden(_unsupported(review, [check, *siblings]), bulk)
    of_rule = Hidden(_unsupported(review, [check, rule]), bulk)
    views = review.derived(_views)
    if of_check not in views:
        views[of_check] = Narrowed(review, of_check, None)
    return views[of_check] if of_rule == of_check else Narrowed(review, of_rule, views[of_check])


def _views(review: Review) -> dict[Hidden, Review]:
    return {Hidden(): review}


def _unsupported(review: Review, names: list[str]) -> frozenset[str]:
    return frozenset(language for language in review.derived(_languages) if not supports(language, names))


def _languages(review: Review) -> set[str]:
    paths = [path for file in review.files for path in (file.old_path, file.new_path) if path and is_source(path)]
    return {language for code in (review.base, review.head) for _, language in code.requests(paths).values()}
