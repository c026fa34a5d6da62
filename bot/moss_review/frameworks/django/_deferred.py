"""Lookups that are made when first read. A miss takes a search of the repository, and most are never read."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from moss_review.frameworks.support.fields import FieldLookup


class Deferred(Sequence[FieldLookup]):
    def __init__(self, make: Callable[[str], list[FieldLookup]], path: str) -> None:
        self._make, self._path = make, path

    @cached_property
    def _made(self) -> list[FieldLookup]:
        return self._make(self._path)

    def __len__(self) -> int:
        return len(self._made)

    def __getitem__(self, position: Any) -> Any:
        return self._made[position]
