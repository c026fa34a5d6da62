"""What the interpreter knows of a value: who can choose it, and where it can do harm."""

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from moss_review.frameworks.support.security import (
    EVERY_HAZARD,
    NO_HAZARD,
    Hazard,
    Hazards,
    RequestSource,
    ValueShape,
)
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol

HOLE = "\0"
"""Stands in a text for a part that is not known."""
LONGEST_TEXT = 400
LONGEST_KEY = 6
MOST_TAINTS = 16
MOST_FIELDS = 32
DEEPEST_FIELD = 3


URL_HAZARDS: Hazards = frozenset({Hazard.FETCH, Hazard.REDIRECT})

InputKey = tuple[str, ...]
"""Names one input. A longer key names a part of it."""
SENT = "<request>"
"""Begins the key of whatever is read from the request object."""
Checks = frozenset[tuple[InputKey, Hazard]]
"""Inputs that a test or a cast has shown to be harmless."""
NO_CHECKS: Checks = frozenset()


class TaintOrigin(IntEnum):
    REQUEST = 0
    PARAMETER = 1
    """Whatever the callers of the function under study pass."""
    UNKNOWN = 2


class Taint(Struct, frozen=True):
    origin: TaintOrigin
    key: InputKey
    hazards: Hazards = EVERY_HAZARD
    label: str = ""
    trail: tuple[Evidence, ...] = ()
    depth: int = 0
    """The fewest calls that have stood between it and the function under study."""
    made_from: tuple[InputKey, ...] = ()
    """For the result of a call that we cannot look into: the inputs that it was given."""
    encoded: Hazards = NO_HAZARD
    """Those that it gains when its percent-encoding is undone."""

    def decoded(self) -> "Taint":
        return replace(self, hazards=self.hazards | self.encoded, encoded=NO_HAZARD)

    def part(self, name: str) -> "Taint":
        if len(self.key) >= LONGEST_KEY:
            return self
        return replace(self, key=(*self.key, name), label=f'{self.label}["{name}"]')

    def member(self, name: str) -> "Taint":
        return replace(self.part(name), label=f"{self.label}.{name}")

    def after(self, checks: Checks) -> "Taint":
        by_input, taint = _settled_by_input(checks), self
        for length in range(len(self.key) + 1):
            settled = by_input.get(self.key[:length])
            if settled and not settled.isdisjoint(taint.hazards):
                taint = replace(taint, hazards=taint.hazards - settled)
        return taint


@lru_cache(maxsize=32)
def _settled_by_input(checks: Checks) -> dict[InputKey, set[Hazard]]:
    """The same checks are applied to every variable in turn."""
    by_input: dict[InputKey, set[Hazard]] = {}
    for key, hazard in checks:
        by_input.setdefault(key, set()).add(hazard)
    return by_input


class AbstractValue(Struct, frozen=True):
    taints: tuple[Taint, ...] = ()
    """Those of its fields too."""
    shape: ValueShape = ValueShape.OTHER
    text: str = HOLE
    fields: "tuple[tuple[str, AbstractValue], ...]" = ()
    rest: tuple[Taint, ...] = ()
    """Where it has fields, the taints of everything else in it."""
    height: int = 0
    model: Symbol | None = None
    """The class that has validated a request's body."""
    request: RequestSource | None = None
    """For a request, the framework's account of it."""
    library: str = ""
    """What a framework has passed it as, which the resolver cannot know: `express.Response()`."""
    tests: tuple[Checks, Checks] | None = None
    """For the result of a test: what is settled if it is true, and if it is false."""

    @property
    def constant(self) -> str | None:
        return None if HOLE in self.text else self.text

    @property
    def loose(self) -> tuple[Taint, ...]:
        return self.rest if self.fields else self.taints

    @property
    def is_followed(self) -> bool:
        return self.shape is ValueShape.REQUEST or any(
            taint.hazards and taint.origin is not TaintOrigin.UNKNOWN for taint in self.taints
        )

    def mapped(self, change: Callable[[Taint], Taint]) -> "AbstractValue":
        if not self.taints:
            return self
        fields = tuple((name, value.mapped(change)) for name, value in self.fields)
        taints, rest = tuple(map(change, self.taints)), tuple(map(change, self.rest))
        if (taints, fields, rest) == (self.taints, self.fields, self.rest):
            # Where branches meet, a value that is the very same in each needs no merging.
            return self
        return replace(self, taints=taints, fields=fields, rest=rest)

    def after(self, checks: Checks) -> "AbstractValue":
        return self.mapped(lambda taint: taint.after(checks)) if checks else self

    def without(self, hazards: Hazards) -> "AbstractValue":
        return self.mapped(lambda taint: replace(taint, hazards=taint.hazards - hazards))

    def checked(self, hazards: Hazards = EVERY_HAZARD) -> Checks:
        return frozenset((taint.key, hazard) for taint in self.taints for hazard in hazards)

    def examined(self, hazards: Hazards = EVERY_HAZARD) -> Checks:
        """A test of what a parser made of an input is a test of that input."""
        inputs = (key for taint in self.taints for key in taint.made_from)
        return self.checked(hazards) | {(key, hazard) for key in inputs for hazard in hazards}

    def field(self, name: str) -> "AbstractValue | None":
        return next((value for key, value in self.fields if key == name), None)

    def item(self, name: str | None = None) -> "AbstractValue":
        """The element under a constant key or, with none, any element."""
        shape = (
            ValueShape.TEXT
            if self.shape in (ValueShape.FORM, ValueShape.ENVIRON, ValueShape.TEXT)
            else ValueShape.OTHER
        )
        if name is None or self.shape is ValueShape.TEXT:
            others = [AbstractValue(self.loose, shape)] if self.loose or not self.fields else []
            return either([*others, *(value for _, value in self.fields)])
        if self.shape is ValueShape.COLLECTION and not self.fields:
            return AbstractValue(self.taints)
        if self.shape is ValueShape.ENVIRON and not name.startswith(("HTTP_", "QUERY_STRING")):
            return UNKNOWN
        return self.field(name) or AbstractValue(tuple(taint.part(name) for taint in self.loose), shape)

    def storing(self, name: str | None, value: "AbstractValue") -> "AbstractValue":
        if name is None:
            return collection(dict(self.fields), [*self.loose, *value.taints], self.shape)
        return collection({**dict(self.fields), name: value}, self.loose, self.shape)


CLEAN = AbstractValue()
UNKNOWN = AbstractValue((Taint(TaintOrigin.UNKNOWN, ("unknown",)),))


def distinct(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    first: dict[object, Taint] = {}
    for taint in taints:
        first.setdefault((taint.key, taint.hazards), taint)
    if len(first) <= MOST_TAINTS:
        return tuple(first.values())
    gravest = sorted(first.values(), key=lambda taint: (not taint.hazards, taint.origin))
    return (*gravest[: MOST_TAINTS - 1], *UNKNOWN.taints)


def mixed(values: Iterable[AbstractValue], shape: ValueShape = ValueShape.OTHER) -> AbstractValue:
    """Something made from all of them."""
    return AbstractValue(distinct(taint for value in values for taint in value.taints), shape)


def collection(
    fields: Mapping[str, AbstractValue], rest: Iterable[Taint] = (), shape: ValueShape = ValueShape.COLLECTION
) -> AbstractValue:
    loose = distinct(rest)
    taints = mixed([AbstractValue(loose), *fields.values()]).taints
    height = 1 + max((value.height for value in fields.values()), default=0)
    if not fields or height > DEEPEST_FIELD or len(fields) > MOST_FIELDS:
        return AbstractValue(taints, shape)
    return AbstractValue(taints, shape, fields=tuple(fields.items()), rest=loose, height=height)


def either(options: Iterable[AbstractValue]) -> AbstractValue:
    """Any one of them. None gives way to the rest, since no harm comes of it."""
    values = list({id(value): value for value in options}.values())
    if len(values) > 1:
        values = [value for value in values if value.text != "None" or value.shape is not ValueShape.LITERAL] or values
    if len(values) <= 1:
        return values[0] if values else CLEAN
    first = next((value for value in values if value.is_followed), values[0])
    if names := dict.fromkeys(name for value in values for name, _ in value.fields):
        fields = {name: either(value.item(name) for value in values) for name in names}
        return collection(fields, (taint for value in values for taint in value.loose), first.shape)
    texts = {value.text for value in values}
    text = first.text if len(texts) == 1 else _common_start(min(texts), max(texts)) + HOLE
    tests = None
    if known := [value.tests for value in values if value.tests]:
        tests = NO_CHECKS.union(*(test[0] for test in known)), NO_CHECKS.union(*(test[1] for test in known))
    return AbstractValue(mixed(values).taints, first.shape, text, model=first.model, request=first.request, tests=tests)


def _common_start(first: str, second: str) -> str:
    return "".join(pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))


def concatenated(parts: Iterable[AbstractValue]) -> AbstractValue:
    text, pieces = "", []
    for part in parts:
        # Only the beginning of a URL chooses its host.
        pieces.append(part if text in ("", "//", "http://", "https://") else part.without(URL_HAZARDS))
        text += part.text
    text = text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + HOLE
    return AbstractValue(mixed(pieces).taints, ValueShape.TEXT, text)


def text_value(text: str) -> AbstractValue:
    return AbstractValue(shape=ValueShape.TEXT, text=text)
