"""What an expression can stand for.

A *value* is what the resolver knows of an object without running anything: which module, class or function it is, or
which class it is an instance of. An expression has a tuple of values, and may be any one of them.

    Order              (Class(Order),)
    Order()            (Instance(Order, exact=True),)
    order.total        (Function(Order.total, receiver=Instance(Order), filled=1),)
    requests.get(url)  (External("requests.get()"),)
    found or None      (UNKNOWN, NULL)

A `Lookup` is the answer for a name. It is *found*, *absent* or *unknown*, and only an absent one may be reported.

No cycle runs through a value, so the garbage collector is told to pass over the millions that there can be.
"""

from collections.abc import Iterable
from enum import Enum
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from moss_review.model.facts import Parameter, Passing, Shape, Trait
from moss_review.model.links import Certainty
from moss_review.model.symbols import Symbol

MOST_VALUES = 24


class Special(Enum):
    UNKNOWN = "unknown"
    ABSENT = "absent"
    """A lookup that provably finds nothing."""
    NULL = "null"

    # An enum's own hash is written in Python, and every union of values takes it.
    __hash__ = object.__hash__


UNKNOWN, ABSENT, NULL = Special.UNKNOWN, Special.ABSENT, Special.NULL


class Module(Struct, frozen=True, gc=False):
    """One file, or the several files of a package."""

    name: str
    paths: tuple[str, ...]
    folders: tuple[str, ...] = ()
    """Where its submodules lie."""


class Class(Struct, frozen=True, gc=False):
    symbol: Symbol
    exact: bool = True
    """False where a subclass may stand in."""
    is_default: bool = False
    """Whether it is the value of a field that subclasses may set to any other class."""


class Instance(Struct, frozen=True, gc=False):
    symbol: Symbol
    exact: bool = False


class Super(Struct, frozen=True, gc=False):
    """An instance whose members are looked up past its own class."""

    symbol: Symbol


class Function(Struct, frozen=True, gc=False):
    symbol: Symbol
    receiver: Class | Instance | None = None
    filled: int = 0
    """How many leading parameters the receiver or a partial application supplies."""
    supplied: frozenset[str] = frozenset()
    """The keywords that a partial application supplies."""
    wrapped: bool = False
    """Whether a decorator that is not modelled may have changed what it takes and returns."""
    direct: bool = False
    """Whether it was picked through `super`, so that no override runs in its place."""
    context: bool = False
    """Whether a decorator turned the generator into a context manager."""
    rows: "Rows | None" = None
    """Those of the query that it is a custom method of. A query that it builds on `self` is about them too."""

    @property
    def is_virtual(self) -> bool:
        """Whether a subclass's override may run in its place."""
        is_fixed = self.direct or self.symbol.has(Trait.CONSTRUCTOR)
        return self.receiver is not None and not self.receiver.exact and not is_fixed

    def signature(self, filled: int = 0) -> "Signature":
        """What is left to pass, after `filled` more leading parameters."""
        left, parameters = self.filled + filled, []
        for parameter in self.symbol.definition.parameters:
            if left and parameter.passing <= Passing.EITHER:
                left -= 1
            else:
                parameters.append(replace(parameter, optional=True) if parameter.name in self.supplied else parameter)
        takes_rest = any(parameter.passing is Passing.REST for parameter in parameters)
        return Signature(self.symbol, tuple(parameters), 0 if takes_rest else left)


class External(Struct, frozen=True, gc=False):
    """Something from a library, by the way to it: `requests.get`, or `requests.Session().get`."""

    name: str
    rows: "Rows | None" = None
    """What it is about, if it is an ORM's query or one of its methods."""


class Rows(Struct, frozen=True, gc=False):
    """What a plug-in knows of a query, such as `Order.objects.filter(paid=True)`."""

    model: Symbol | External | None
    """None inside a custom manager or query set, which several models may share."""
    helpers: tuple[Symbol, ...] = ()
    """The classes of the repository that give it further methods."""
    are_instances: bool = True
    """False where it gives dictionaries or tuples."""
    completeness: Certainty = Certainty.CERTAIN
    """How sure it is that the query has gained no names, such as annotations, that we cannot see."""

    @property
    def elements(self) -> "Values":
        if self.model is None or not self.are_instances:
            return ANYTHING
        return (Instance(self.model) if isinstance(self.model, Symbol) else External(f"{self.model.name}()"),)


class Container(Struct, frozen=True, gc=False):
    """A library container and what it holds: one part, a mapping's keys and values, or a tuple's parts."""

    shape: Shape
    parts: "tuple[Values, ...]"


class Passed(Struct, frozen=True, gc=False):
    """Whatever callers pass for a parameter. Unknown, but a call that returns it gives its argument back."""

    function: Symbol
    position: int


Value = Special | Module | Class | Instance | Super | Function | External | Container | Passed
Values = tuple[Value, ...]

ANYTHING: Values = (UNKNOWN,)


def union(groups: Iterable[Iterable[Value]]) -> Values:
    values = tuple(dict.fromkeys(chain.from_iterable(groups)))
    return values if len(values) <= MOST_VALUES else (*values[: MOST_VALUES - 1], UNKNOWN)


def is_vague(value: Value) -> bool:
    return value is UNKNOWN or isinstance(value, Passed)


class Lookup(Struct, frozen=True, gc=False):
    """The answer to a lookup: found, absent or unknown."""

    values: Values
    symbols: tuple[Symbol, ...] = ()
    """The definitions that the name itself denotes. A constant is one, whatever its value."""
    partial: bool = False
    """Whether the lookup could also end somewhere that we cannot see."""

    @property
    def absent(self) -> bool:
        return self.values == (ABSENT,)

    @staticmethod
    def merge(lookups: Iterable["Lookup"]) -> "Lookup":
        """Any one of them. An option that lacks the name is taken to be ruled out by the code before."""
        options = list(lookups)
        if len(options) == 1 and not options[0].absent:
            return options[0]
        present = [lookup for lookup in options if not lookup.absent]
        if len(present) == 1:
            return present[0]
        if not present:
            return NOT_THERE if options else NOT_KNOWN
        return Lookup(
            union(lookup.values for lookup in present),
            tuple(dict.fromkeys(symbol for lookup in present for symbol in lookup.symbols)),
            any(lookup.partial or not lookup.symbols for lookup in present),
        )


NOT_KNOWN = Lookup(ANYTHING, partial=True)
NOT_THERE = Lookup((ABSENT,))


class Signature(Struct, frozen=True, gc=False):
    """What a call must pass, with the parameters that are already supplied left out."""

    symbol: Symbol
    """The function or, for a constructor that is generated or implied, the class."""
    parameters: tuple[Parameter, ...]
    surplus: int = 0
    """How many arguments are already supplied that no parameter takes."""
    errors: frozenset[str] = frozenset()
    """What a call that does not fit raises, where that is not the language's usual error."""
