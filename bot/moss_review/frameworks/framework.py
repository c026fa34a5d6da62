"""What a plug-in can tell the graph and the rules. Each hook has the answer of a framework that says nothing."""

from collections.abc import Iterable
from typing import ClassVar

from moss_review.model.links import Key, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase


class Framework:
    """One is made for each snapshot that it applies to, so it may remember what it has worked out."""

    name: ClassVar[str]

    def __init__(self, code: Codebase) -> None:
        self.code = code

    def applies(self) -> bool:
        """Whether the repository uses it, going by a manifest or an import."""
        return True

    def declares(self, file: SourceFile) -> Iterable[tuple[Key, Symbol]]:
        """The keys that a file brings into being, each with the symbol that it leads to."""
        return ()

    def links(self, file: SourceFile) -> Iterable[Link]:
        """The links that start in a file and that the resolver cannot see."""
        return ()

    def words(self, target: Symbol | Key) -> Iterable[str]:
        """A file in which `links` or `declares` finds this target holds one of these words."""
        return ()

    def is_closed(self, space: str) -> bool:
        """Whether we can see every declaration of a space, so that a key with none does not exist."""
        return False
