"""What a habit is made of: a choice that code makes again and again."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase


class Choice(Struct, frozen=True):
    """One place where code goes one of several ways."""

    group: str
    """What it is counted among, in the plural: "functions"."""
    way: str
    """To follow the group: "are named in snake_case"."""
    symbol: Symbol
    line: int
    subject: str
    """To start a finding: "`fetchUser` is named in camelCase"."""
    is_sound: bool = False
    """Whether nobody would ask for the other way, whatever the neighbours do."""
    word: str = ""
    """Only files that hold this word make the same choice."""


Observer = Callable[[Codebase, SourceFile, Sequence[Symbol]], Iterator[Choice]]
"""Gives the choices that some symbols of a file make in their own text."""
