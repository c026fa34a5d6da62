"""What a template asks of the world outside it, read from its text alone.

The *context* is the variables that a template is rendered with. An *origin* is the way from a variable of the context
to a value. Loops and assignments are followed as the template is read, so every *read* knows its origin:

    {% for boat in marina.boats %}     Read(names=("marina", "boats"), origin=("marina",))
      {{ boat.owner.name|title }}      Read(names=("boat", "owner", "name"), origin=("marina", "boats", ELEMENT))
    {% endfor %}                       and a `TemplateUse` of the filter `title`
"""

from enum import StrEnum

from msgspec import Struct

Origin = tuple[str, ...]

UNTRACED: Origin = ()
"""The origin of what the template works out itself, such as a filter's result."""
ELEMENT = "[]"
CALLED = "()"
LONGEST_ORIGIN = 16


class Dialect(StrEnum):
    DJANGO = "django"
    JINJA = "jinja"


class UseKind(StrEnum):
    LIBRARY = "tag library"
    TAG = "tag"
    FILTER = "filter"
    TEST = "test"
    GLOBAL = "template global"
    MACRO = "macro"


class Read(Struct, frozen=True):
    names: tuple[str, ...]
    """As written: a variable, then attributes, `ELEMENT` for an index and `CALLED` for a call."""
    origin: Origin
    """That of the first name."""
    line: int
    is_free: bool
    """Whether the first name comes straight from the context."""
    is_conditional: bool
    """Whether it is tested, has a default, or stands under an `if`."""
    blocks: tuple[str, ...] = ()
    """The blocks around it, which a child may replace."""

    def origin_at(self, position: int) -> Origin:
        """That of the value from which the name at this position is taken."""
        return extended(self.origin, *self.names[1:position])


class TemplateUse(Struct, frozen=True):
    """A library that is loaded, or a tag, filter, test, function or macro that is called."""

    kind: UseKind
    name: str
    line: int
    arguments: tuple[str | None, ...] = ()
    """The text of each plain string. A filter's subject is not among them. For a library, what is taken from it."""
    keywords: dict[str, str | None] = {}
    is_called: bool = True
    """False for a mere import, and where unpacking hides the arguments."""
    is_stored: bool = False
    """Whether `as` keeps the result."""
    source: str = ""
    """The template that a macro is imported from."""
    origins: dict[int | str, Origin] = {}
    """Of the arguments, by position or keyword."""


class Inclusion(Struct, frozen=True):
    """An `extends`, `include` or `import` of a template whose name is written out."""

    tag: str
    name: str
    line: int
    is_optional: bool = False
    given: dict[str, Origin] = {}
    """The variables that it gets on top of the context."""
    is_isolated: bool = False
    """Whether it gets those alone."""
    is_conditional: bool = False
    blocks: tuple[str, ...] = ()


class Macro(Struct, frozen=True):
    line: int
    parameters: tuple[str, ...] | None
    """None where it takes anything, or is an exported variable."""


class Outline(Struct):
    dialect: Dialect
    reads: list[Read] = []
    uses: list[TemplateUse] = []
    inclusions: list[Inclusion] = []
    blocks: set[str] = set()
    macros: dict[str, Macro] = {}
    assigned: set[str] = set()
    """The names that it sets anywhere, other than for one loop or block."""
    looks_like_jinja: bool = False
    """Whether it was read as Django's, but has a call or a tag that only Jinja knows."""
    is_damaged: bool = False
    """Whether its syntax could not be read, so that it may hold anything."""


def parameter_origin(macro: str, parameter: str) -> Origin:
    """A macro's parameter counts as a variable that the macro's calls give, under a name that no variable can have."""
    return (f"{macro} {parameter}",)


def extended(origin: Origin, *steps: str) -> Origin:
    return (*origin, *steps) if origin and len(origin) + len(steps) <= LONGEST_ORIGIN else UNTRACED


class TemplateScope(Struct, frozen=True):
    """What holds at one place in a template."""

    names: dict[str, Origin] = {}
    is_conditional: bool = False
    blocks: tuple[str, ...] = ()

    def inner(
        self, names: dict[str, Origin] | None = None, *, is_conditional: bool = False, block: str = ""
    ) -> "TemplateScope":
        blocks = (*self.blocks, block) if block else self.blocks
        return TemplateScope(self.names | (names or {}), self.is_conditional or is_conditional, blocks)

    def read(self, names: tuple[str, ...], line: int, *, is_conditional: bool = False) -> Read:
        origin, is_free = self.names.get(names[0], names[:1]), names[0] not in self.names
        return Read(names, origin, line, is_free, self.is_conditional or is_conditional, self.blocks)

    def inclusion(
        self, tag: str, name: str, line: int, given: dict[str, Origin], *, is_isolated: bool, is_optional: bool = False
    ) -> Inclusion:
        given = given if is_isolated else self.names | given
        return Inclusion(tag, name, line, is_optional, given, is_isolated, self.is_conditional, self.blocks)


KEEPING_ELEMENTS = frozenset(
    "dictsort dictsortreversed list reject rejectattr reverse select selectattr slice sort unique".split()
)
TAKING_AN_ELEMENT = frozenset({"first", "last", "random"})
DEFAULTS = frozenset({"default", "default_if_none", "d", "yesno"})
MOST_NAMES = 200
"""A template that nests deeper, or sets more names, counts as damaged. It bounds the work of copying scopes."""


def filtered(origin: Origin, name: str) -> Origin:
    """What is left of an origin after a filter."""
    if name in TAKING_AN_ELEMENT:
        return extended(origin, ELEMENT)
    return origin if name in KEEPING_ELEMENTS else UNTRACED
