"""What the hooks of a language may ask of a snapshot and of the resolver."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Protocol, TypeVar

from moss_review.model.facts import Call, ExprId, Injected
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    Class,
    External,
    Instance,
    Lookup,
    Passed,
    Signature,
    Values,
)

T = TypeVar("T")


class Files(Protocol):
    """One snapshot."""

    @property
    def paths(self) -> Collection[str]: ...

    @property
    def supplier(self) -> "Supplier": ...

    def read(self, path: str) -> bytes: ...

    def text(self, path: str) -> str: ...

    def sift(self, paths: Iterable[str], test: Callable[[str], object]) -> list[str]:
        """The files whose text passes a test."""

    def source(self, path: str) -> SourceFile | None: ...

    def is_linked(self, path: str) -> bool:
        """Whether a path is, or lies within, a symbolic link or a submodule."""

    def may_appear(self, path: str) -> bool:
        """Whether a path that the snapshot lacks may be there when the code runs."""

    def containing(self, word: str) -> list[str]: ...

    def derived(self, compute: Callable[["Files"], T]) -> T:
        """Computes something of the whole snapshot once, such as its import roots."""


class Supplier(Protocol):
    """What frameworks add to a language. They lie above the resolver, so a snapshot is handed this when it is made."""

    def result(self, callee: External, file: SourceFile, call: Call) -> Values:
        """What a library call gives, such as a model's instance. Empty if no framework knows."""

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        """A member that a library base gives to a class of the repository."""

    def library_member(self, family: str, owner: External, name: str) -> Lookup | None:
        """A member of a library's object that leads back into the repository, such as a query's custom method."""

    def parameter_member(self, parameter: Passed, name: str) -> Lookup | None:
        """A member of what a framework passes for a parameter, such as `request.user`."""

    def field_values(self, owner: Class | Instance, field: Symbol) -> Values:
        """What reading a field gives, where that is not what the class assigns to it. Empty if no framework knows."""

    def constructors(self, cls: Symbol, base: External) -> list[Signature] | None:
        """What a class takes whose constructor is a library base's."""

    def injected(self, file: SourceFile, reference: Injected) -> Lookup: ...

    def other_names(self, symbol: Symbol) -> list[str]:
        """The names under which a symbol is injected."""

    def module_aliases(self, folder: str, dependencies: frozenset[str]) -> dict[str, list[str]]:
        """The other ways to name a module that hold in a folder, whose manifests list these dependencies."""

    def global_name(self, file: SourceFile, name: str, dependencies: frozenset[str]) -> Lookup | None:
        """What a name that a file does not bind stands for, if a framework may supply it."""

    def is_neutral(self, file: SourceFile, decorator: str) -> bool: ...

    def keeps_signature(self, file: SourceFile, decorator: str) -> bool: ...

    def is_inert(self, file: SourceFile, base: str) -> bool: ...


class Resolving(Protocol):
    """The resolver, as hooks see it."""

    @property
    def files(self) -> Files: ...

    @property
    def supplier(self) -> Supplier: ...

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
