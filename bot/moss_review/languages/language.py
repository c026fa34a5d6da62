"""What a language tells the shared resolver and rules. Each hook has the answer that most languages give."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Protocol, TypeVar

import tree_sitter

from moss_review.languages.lowering import Lowering
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.facts import AnyExpr, Call, ExprId, Injected, Trait
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ANYTHING,
    NOT_KNOWN,
    Class,
    Container,
    External,
    Function,
    Instance,
    Lookup,
    Module,
    Signature,
    Values,
)

T = TypeVar("T")

USUAL_CHECKS = frozenset(
    "callers dead-code drift untested-change tests-not-updated weakened-test uncovered-lines".split()
)
"""What works from the facts alone, with no knowledge of a language's libraries or its test runner."""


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


def is_listed_entry_point(symbol: Symbol, settings: Settings, other_spellings: Sequence[str] = ()) -> bool:
    """Whether the `entry-points` setting names a symbol, one of its decorators or one of its bases."""
    marks = map(symbol.file.name_of, (*symbol.definition.decorators, *symbol.definition.bases))
    spellings = [symbol.name, symbol.qualified, symbol.address, *marks, *other_spellings]
    return any(fnmatchcase(spelling, pattern) for pattern in settings.entry_points for spelling in spellings)


class Language(ABC):
    name: ClassVar[str]
    checks: ClassVar[frozenset[str]] = USUAL_CHECKS
    """The checks and rules that it supports."""
    lowering: ClassVar[type[Lowering]]
    syntax: ClassVar[type[SyntaxReader]]

    string_type: ClassVar[str] = "string"
    self_type: ClassVar[External | None] = None
    """The declared result of a method that returns an instance of its receiver's class."""
    explicit_receiver: ClassVar[bool] = False
    """Whether a method lists its receiver as its first parameter."""
    types_make_values: ClassVar[bool] = False
    """Whether naming a type can bring a value of it into being, as a literal or a zero value does."""
    overrides_private: ClassVar[bool] = False
    """Whether a private method can override a base's."""
    class_scope_is_visible: ClassVar[bool] = False
    """Whether a method can name its class's members with no receiver."""
    has_overloads: ClassVar[bool] = False
    """Whether a compiler picks among the methods of one name, inherited ones too, and checks every override."""
    methods_are_apart: ClassVar[bool] = False
    """Whether a call never means a variable or field of the method's name."""
    absence_errors: ClassVar[frozenset[str]] = frozenset()
    """Code that catches one of these expects that a name may be missing."""
    misfit_errors: ClassVar[frozenset[str]] = frozenset()
    """Code that catches one of these expects that a call may not fit."""
    reflection_words: ClassVar[tuple[str, ...]] = ()
    """A file that looks members up by computed names holds one of these."""
    tolerated_misfits: ClassVar[frozenset[str]] = frozenset()
    """The ways in which a call may differ from its function's parameters and still run."""
    coroutines_are_lazy: ClassVar[bool] = False
    """Whether an async function runs only once it is awaited, and nothing else can be awaited."""
    protocol_methods: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The methods behind `construct`, `call`, `await`, `index`, `iterate`, `next`, `enter` and `exit`."""
    tolerated_in_overrides: ClassVar[frozenset[str]] = frozenset()
    """The ways in which a call that fits a base's method may differ from an override's parameters."""
    declared_types_bind: ClassVar[bool] = False
    """Whether a declared type that we cannot read still decides what a value allows."""
    members_are_declared: ClassVar[bool] = False
    """Whether assigning to a member needs the member, and does not make it."""
    enforces_privacy: ClassVar[bool] = False
    """Whether a private top-level definition is out of reach of strings, data files and unknown receivers."""
    sees_every_name: ClassVar[bool] = True
    """False where globals and members have sources that we cannot see, so only the loss of one is certain."""
    has_subtypes: ClassVar[bool] = True
    """False where a base only lends its members, and nothing but an interface can stand for another type."""
    counts_results: ClassVar[bool] = False
    """Whether a function declares how many results it has, and `f(g())` passes them all."""
    wildcards_bind_names: ClassVar[bool] = True
    """False where a wildcard only passes another module's names on."""
    default_export: ClassVar[str] = ""
    """The name of the export that importers get without spelling it."""

    @abstractmethod
    def load_grammar(self) -> object: ...

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(self.load_grammar())

    @property
    def family(self) -> str:
        """Languages of one family can import each other."""
        return self.name

    @property
    def folders(self) -> set[Path]:
        """Where the code lies that reads its files."""
        modules = [sys.modules[cls.__module__] for cls in self.lowering.__mro__ if issubclass(cls, Lowering)]
        return {Path(module.__file__ or "").parent for module in modules}

    # Modules and names

    @abstractmethod
    def find_module(self, files: Files, importer: str, specifier: str) -> Values: ...

    def module_words(self, path: str) -> list[str]:
        """An import of this file holds one of these words."""
        return [path.rpartition("/")[2].partition(".")[0]]

    def module_of(self, files: Files, path: str) -> Module:
        """The module that a file is, or is part of."""
        return Module(path, (path,))

    def files_naming(self, files: Files, path: str, name: str) -> list[str]:
        """The files that may refer to what this file offers under a name."""
        return files.containing(name)

    def module_offers(self, file: SourceFile, name: str) -> bool:
        """Whether importers can see what this file binds to a name."""
        return True

    def package_files(self, path: str) -> list[str]:
        """The files that may offer this file's names as their package's own."""
        return []

    def wildcard_offers(self, file: SourceFile, name: str) -> bool:
        """Whether importing everything from this file brings the name along."""
        return True

    def unbound_name(self, resolver: Resolving, file: SourceFile, name: str) -> Lookup:
        """A name that no scope of its file binds: a built-in, or another file's of the same package."""
        return NOT_KNOWN

    def unbound_module_member(self, resolver: Resolving, module: Module, name: str) -> Lookup:
        return NOT_KNOWN

    def passes_imports_on(self, path: str) -> bool:
        """Whether this file imports names for others to use, so that the import alone keeps them alive."""
        return False

    def other_names(self, symbol: Symbol) -> list[str]:
        """Names besides its own by which code can refer to a symbol."""
        return []

    def absent_values(self, expr: AnyExpr) -> Values:
        """What a reference stands for when the repository has nothing of its name."""
        return ANYTHING

    def injected(self, resolver: Resolving, file: SourceFile, reference: Injected) -> Lookup:
        return NOT_KNOWN

    # Classes and functions

    def owner_of(self, resolver: Resolving, member: Symbol) -> Symbol | None:
        """The class of a method or field."""
        if member.definition.owner:
            owners = resolver.values(member.file, member.definition.owner)
            return next((owner.symbol for owner in owners if isinstance(owner, Class)), None)
        return member.parent if member.is_member and member.parent is not member.file.module else None

    def files_extending(self, resolver: Resolving, cls: Symbol, name: str) -> list[SourceFile]:
        """The files that may declare a method of this name for a class, outside the class."""
        return []

    def parts_of(self, resolver: Resolving, cls: Symbol) -> list[Symbol]:
        """The declarations that together make a class, this one first."""
        return [cls]

    def extensions(self, resolver: Resolving, file: SourceFile, name: str) -> list[Symbol]:
        """The functions of this name that a file can call as if they were methods of their first argument."""
        return []

    def type_arity(self, cls: Symbol) -> int:
        """How many type arguments a class takes, where that tells it from others of its name."""
        return 0

    def is_given_to_all(self, cls: Symbol, name: str) -> bool:
        """Whether the language gives every class of this kind a member of this name."""
        return False

    def must_override(self, method: Symbol) -> bool:
        """Whether a method says that it replaces a base's, so that it is an error if it does not."""
        return False

    def may_inherit(self, files: Files, path: str, name: str) -> bool:
        """Whether a file's text could derive a class from this name, or give it another. A no saves parsing it."""
        return True

    def may_have_namesake(self, files: Files, method: Symbol) -> bool:
        """Whether the text of any file could define another member of this name. A no saves finding subclasses."""
        return True

    def own_member(self, resolver: Resolving, cls: Symbol, name: str) -> Lookup | None:
        """A member that the class itself declares."""
        if (inside := resolver.scope_member(cls, name)) is not None:
            return inside
        files = self.files_extending(resolver, cls, name)
        methods = tuple(method for file in files for method in file.named.get(f"{cls.name}.{name}", ()))
        return Lookup(tuple(map(Function, methods)), methods) if methods else None

    def external_base_has(self, base: External, name: str) -> bool | None:
        """Whether a library class gives its subclasses this member, or None if that is not known."""
        return None

    def unbound_member(self, resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
        """A member that none of the class's ancestors has."""
        return NOT_KNOWN

    def is_gone(self, resolver: Resolving, cls: Symbol, name: str) -> bool:
        """Whether a member that the class used to declare is unlikely to come from its library bases instead."""
        return False

    def bound_member(self, resolver: Resolving, cls: Symbol, lookup: Lookup) -> Lookup:
        """What a member that `cls` declares turns into when it is looked up."""
        return lookup

    def definition_values(self, resolver: Resolving, symbol: Symbol) -> Values:
        """What a function's or class's name stands for, once its decorators have run."""
        return (Function(symbol),) if symbol.is_callable else (Class(symbol),)

    def constructors(self, resolver: Resolving, cls: Symbol) -> list[Signature] | None:
        """What making an instance takes, or None if that is not certain."""
        if cls.has(Trait.INTERFACE) or not self.has_subtypes:
            return None
        for ancestor in resolver.ancestors(cls):
            if not isinstance(ancestor, Symbol) or ancestor.file.facts.damaged:
                return None
            if declared := [child for child in ancestor.children if child.has(Trait.CONSTRUCTOR)]:
                return [Signature(child, tuple(child.definition.parameters)) for child in declared]
        return [Signature(cls, ())]

    def enforces_abstract(self, resolver: Resolving, cls: Symbol) -> bool:
        """Whether a class that lacks an abstract method cannot be instantiated."""
        return True

    def error_ancestry(self, resolver: Resolving, error: Class | External) -> set[str] | None:
        """The names under which an error can be caught, or None if they are not all known."""
        return None

    # Libraries

    def external_member(self, owner: External, name: str) -> Lookup:
        return Lookup((External(f"{owner.name}.{name}"),))

    def external_result(self, resolver: Resolving, callee: External, file: SourceFile, call: Call) -> Values:
        return (External(f"{callee.name}()"),)

    def external_instances(self, annotation: External) -> Values:
        return (External(f"{annotation.name}()"),)

    def external_generic(self, resolver: Resolving, owner: External, file: SourceFile, keys: list[ExprId]) -> Values:
        """A library name with a subscript, such as `list[Order]`."""
        return (External(f"{owner.name}[]"),)

    def container_member(self, container: Container, name: str) -> Lookup:
        return Lookup(ANYTHING)

    def is_sealed(self, external: External) -> bool:
        """Whether a library value is certainly not an object of this repository."""
        return "(" not in external.name

    # Tests and liveness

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

    def promised_names(self, resolver: Resolving, file: SourceFile) -> list[str]:
        """The names that a published package explicitly exports from this file."""
        return []

    def declared_entry_points(self, files: Files) -> list[tuple[str, int, str, str]]:
        """The manifest's path and line, the module and the dotted name of each declared entry point."""
        return []

    def is_dependency(self, files: Files, specifier: str) -> bool:
        """Whether a manifest names the package that an import asks for."""
        return False
