"""A request for an address, whoever makes it."""

import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from moss_review.frameworks.routing.keys import address_key
from moss_review.frameworks.routing.origins import spelt
from moss_review.frameworks.routing.paths import HOLE, literal_words
from moss_review.model.facts import OPAQUE, Combined, ExprId, Placed
from moss_review.model.links import Certainty, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

OWN_HOST = re.compile(rf"(?:https?:)?//(?:localhost|127\.0\.0\.1|{HOLE})(?::[\d{HOLE}]+)?(?=/)")
ADDRESS = re.compile(rf"{HOLE}?/(?!/)[\w/.~@:+,=%{HOLE}-]*")


class RequestKind(Enum):
    FETCH = "fetch"
    """A script asks for it, or a form is sent to it."""
    VISIT = "visit"
    """The browser goes there, so a front end's own page will do."""
    MENTION = "mention"
    """A string spells it, and we do not see what becomes of that."""


class Request(Struct, frozen=True):
    address: str
    method: str
    """Empty if it is not known."""
    manner: RequestKind
    place: Place
    expr: ExprId = OPAQUE
    """The call that makes it."""

    @property
    def is_certain(self) -> bool:
        return self.manner is not RequestKind.MENTION and not self.address.startswith(HOLE)

    def link_from(self, file: SourceFile) -> Link:
        key = address_key(filter(None, [self.method]), self.address)
        kind = LinkKind.REFERENCE if self.manner is RequestKind.MENTION else LinkKind.CALL
        certainty = Certainty.CERTAIN if self.is_certain else Certainty.LIKELY
        return Link(file.symbol_at(self.place.line), key, kind, certainty, self.place, self.expr)


def address_in(text: str) -> str | None:
    """The path that a string asks for, if it may be the project's own and spells some of it out."""
    text = re.sub(f"{HOLE}+", HOLE, re.split("[?#]", text, maxsplit=1)[0])
    if host := OWN_HOST.match(text):
        text = HOLE + text[host.end() :]
    elif re.match(f"{HOLE}[a-z]+/", text):
        # The base ends with the slash.
        text = f"{HOLE}/{text[1:]}"
    return text if ADDRESS.fullmatch(text) and literal_words(text) else None


def redirect_to(code: Codebase, file: SourceFile, expr: ExprId) -> Iterator[Request]:
    first = file[expr]
    while isinstance(first, Combined) and first.parts:
        first = file[first.parts[0]]
    address = address_in(spelt(code, file, expr)) if isinstance(first, Placed) else None
    if isinstance(first, Placed) and address and address.startswith("/"):
        yield Request(address, "GET", RequestKind.VISIT, Place.at(file, first))
