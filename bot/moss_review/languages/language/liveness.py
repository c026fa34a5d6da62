"""What a language counts as a test, as private, as exported and as an entry point."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fnmatch import fnmatchcase

from moss_review.languages.language.context import Resolving
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol


def is_listed_entry_point(symbol: Symbol, settings: Settings, other_spellings: Sequence[str] = ()) -> bool:
    """Whether the `entry-points` setting names a symbol, one of its decorators or one of its bases."""
    marks = map(symbol.file.name_of, (*symbol.definition.decorators, *symbol.definition.bases))
    spellings = [symbol.name, symbol.qualified, symbol.address, *marks, *other_spellings]
    return any(fnmatchcase(spelling, pattern) for pattern in settings.entry_points for spelling in spellings)


class Liveness(ABC):
    @abstractmethod
    def is_test_file(self, path: str) -> bool: ...

    @abstractmethod
    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        """Whether a symbol in a test file is a test that the runner collects."""

    @abstractmethod
    def is_private(self, symbol: Symbol) -> bool: ...

    @abstractmethod
    def is_exported(self, resolver: Resolving, symbol: Symbol) -> bool:
        """Whether it may be part of a published package's interface."""

    @abstractmethod
    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        """Whether the language or a framework uses it with no reference in the code."""

    def is_in_program(self, resolver: Resolving, path: str) -> bool:
        """Whether a file's package is published to be run, so that few will import it."""
        return False

    def promised_names(self, resolver: Resolving, file: SourceFile) -> list[str]:
        """The names that a published package explicitly exports from this file."""
        return []
