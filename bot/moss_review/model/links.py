"""The one kind of edge between the parts of a repository, and the one scale of how sure we are of it."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from moss_review.model.facts import OPAQUE, ExprId, Placed
from moss_review.model.symbols import SourceFile, Symbol


class Place(Struct, frozen=True):
    path: str
    line: int
    end_line: int
    in_base: bool = False
    """Whether it is deleted code. The report then points at where it was."""

    @staticmethod
    def of(symbol: Symbol, *, in_base: bool = False) -> "Place":
        return Place(symbol.path, symbol.line, symbol.line, in_base)

    @staticmethod
    def at(file: SourceFile, expr: Placed) -> "Place":
        return Place(file.path, expr.line, expr.end_line)


class Key(Struct, frozen=True):
    """A name that lives outside any language's scopes, such as `Key("url-name", "shop:cart")`."""

    space: str
    name: str


class LinkKind(StrEnum):
    CALL = "call"
    """The source runs the target, or hands it to a framework that will."""
    REFERENCE = "reference"
    """The source names the target, and fails if it is not there."""


class Certainty(IntEnum):
    CERTAIN = 0
    """It can be no other target. Only such a link may accuse."""
    LIKELY = 1
    """The code shows it, though another target may be the one."""
    POSSIBLE = 2
    """Nothing rules it out. It can only acquit."""


class Link(Struct, frozen=True):
    source: Symbol
    target: Symbol | Key
    kind: LinkKind
    certainty: Certainty
    place: Place
    expr: ExprId = OPAQUE
    """The mention in the source's file, where that has a table of expressions."""
