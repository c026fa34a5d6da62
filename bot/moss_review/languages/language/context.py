"""What the hooks of a language may ask of a snapshot and of the resolver."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol, TypeVar

from moss_review.model.facts import ExprId
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    External,
    Lookup,
    Values,
)

T = TypeVar("T")


class Files(Protocol):
    """One snapshot."""

    @property
    def paths(self) -> Collection[str]: ...

    def text(self, path: str) -> str: ...

    def source(self, path: str) -> SourceFile | None: ...

    def containing(self, word: str) -> list[str]: ...

    def derived(self, compute: Callable[["Files"], T]) -> T:
        """Computes something of the whole snapshot once, such as its import roots."""


class Resolving(Protocol):
    """The resolver, as hooks see it."""

    @property
    def files(self) -> Files: ...

    def values(self, file: SourceFile, expr: ExprId) -> Values: ...

    def lookup(self, file: SourceFile, expr: ExprId) -> Lookup: ...

    def scope_member(self, scope: Symbol, name: str) -> Lookup | None:
        """What a module or class body has bound to a name by its end."""

    def member(self, owners: Values, name: str) -> Lookup: ...

    def ancestors(self, cls: Symbol) -> Sequence[Symbol | External | None]:
        """The class and its bases in lookup order. None stands for a base that is not known."""

    def instances(self, file: SourceFile, annotation: ExprId) -> Values: ...

    def results(self, callees: Values) -> Values: ...

    def elements(self, values: Values) -> Values: ...
