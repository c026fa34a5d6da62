"""The rules of a language, as data. Each default is what most languages do."""

from collections.abc import Mapping
from enum import IntEnum

from msgspec import Struct

from moss_review.languages.lowering import NEVER_BUILT


class Checking(IntEnum):
    """How much of a program is checked before it runs. Each level includes those before it."""

    DYNAMIC = 0
    """Annotations are hints, as in Python."""
    ANNOTATED = 1
    """A declared type decides what a value allows, and members can still be added, as in JavaScript."""
    STATIC = 2
    """Every member is declared, as in Go."""
    NOMINAL = 3
    """A compiler also picks among overloads and checks every override, as in Java."""


class Semantics(Struct, frozen=True, kw_only=True):
    checking: Checking = Checking.DYNAMIC
    explicit_receiver: bool = False
    """Whether a method lists its receiver as its first parameter."""
    types_make_values: bool = False
    """Whether naming a type can bring a value of it into being, as a literal or a zero value does."""
    overrides_private: bool = False
    """Whether a private method can override a base's."""
    methods_are_apart: bool = False
    """Whether a call never means a variable or field of the method's name."""
    absence_errors: frozenset[str] = frozenset({NEVER_BUILT})
    """Code that catches one of these expects that a name may be missing."""
    misfit_errors: frozenset[str] = frozenset({NEVER_BUILT})
    """Code that catches one of these expects that a call may not fit."""
    tolerated_misfits: frozenset[str] = frozenset()
    """The ways in which a call may differ from its function's parameters and still run."""
    coroutines_are_lazy: bool = False
    """Whether an async function runs only once it is awaited, and nothing else can be awaited."""
    protocol_methods: Mapping[str, tuple[str, ...]] = {}
    """The methods behind `construct`, `call`, `await`, `index`, `iterate`, `next`, `enter` and `exit`."""
    tolerated_in_overrides: frozenset[str] = frozenset()
    """The ways in which a call that fits a base's method may differ from an override's parameters."""
    enforces_privacy: bool = False
    """Whether a private top-level definition is out of reach of strings, data files and unknown receivers."""
    sees_every_name: bool = True
    """False where globals and members have sources that we cannot see, so only the loss of one is certain."""
    has_subtypes: bool = True
    """False where a base only lends its members, and nothing but an interface can stand for another type."""
    counts_results: bool = False
    """Whether a function declares how many results it has, and `f(g())` passes them all."""
    wildcards_bind_names: bool = True
    """False where a wildcard only passes another module's names on."""
    default_export: str = ""
    """The name of the export that importers get without spelling it."""

    @property
    def declared_types_bind(self) -> bool:
        """Whether a declared type that we cannot read still decides what a value allows."""
        return self.checking >= Checking.ANNOTATED

    @property
    def members_are_declared(self) -> bool:
        """Whether assigning to a member needs the member, and does not make it."""
        return self.checking >= Checking.STATIC

    @property
    def has_overloads(self) -> bool:
        """Whether a compiler picks among the methods of one name, inherited ones too, and checks every override."""
        return self.checking is Checking.NOMINAL

    @property
    def class_scope_is_visible(self) -> bool:
        """Whether a method can name its class's members with no receiver."""
        return self.checking is Checking.NOMINAL
