"""How a plug-in describes where a client's data comes in, where it does harm, and what makes it harmless."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Literal

from msgspec import Struct

from moss_review.frameworks.support.names import Names


class Hazard(Enum):
    SQL = auto()
    COMMAND = auto()
    CODE = auto()
    TEMPLATE = auto()
    PATH = auto()
    HTML = auto()
    FETCH = auto()
    REDIRECT = auto()
    OBJECTS = auto()


Hazards = frozenset[Hazard]
EVERY_HAZARD: Hazards = frozenset(Hazard)
NO_HAZARD: Hazards = frozenset()


class ValueShape(Enum):
    OTHER = auto()
    TEXT = auto()
    LITERAL = auto()
    """A number, a boolean or None, with its spelling as the text."""
    COLLECTION = auto()
    REQUEST = auto()
    FORM = auto()
    """A mapping of texts, such as the query string."""
    ENVIRON = auto()
    """A mapping in which the client chooses only some entries."""
    MODEL = auto()
    """A request's body, which a class of the repository has validated."""
    URL = auto()
    PATH = auto()


class RequestMember(Struct, frozen=True):
    shape: ValueShape
    hazards: Hazards = EVERY_HAZARD
    is_encoded: bool = False
    """Whether it is percent-encoded, and so harmless until something decodes it."""
    source: "RequestSource | None" = None
    """Where it is a request in its turn, as `event.request` is."""
    library: str = ""
    """The qualified name by which the sinks among its methods are known."""


FORM = RequestMember(ValueShape.FORM)
BODY = RequestMember(ValueShape.OTHER)
# Nobody can choose the headers of another person's browser, so a page or a redirect made of them
# harms only the sender. A cookie can be planted.
HEADERS = RequestMember(ValueShape.FORM, EVERY_HAZARD - {Hazard.REDIRECT, Hazard.HTML})
ENVIRON = RequestMember(ValueShape.ENVIRON, HEADERS.hazards)
COOKIES = RequestMember(ValueShape.FORM, EVERY_HAZARD - {Hazard.REDIRECT})


class RequestSource(Struct, frozen=True):
    requests: Names
    """The values that are the request, such as `flask.request` or `django.http.HttpRequest()`."""
    members: Mapping[str, RequestMember]
    """Those of its members that the client chooses."""
    others: RequestMember | None = None
    """Where the client chooses all the rest too, as the elements of this."""


class Sink(Struct, frozen=True):
    hazard: Hazard
    callees: Names
    position: int = 0
    """Of the argument at risk, which may be passed under one of `keywords` instead."""
    keywords: tuple[str, ...] = ()
    needs: Literal["", "text", "html", "html header", "shell", "unsafe loader"] = ""
    """What the other arguments must ask for, or leave as the default, for it to do harm."""


class Sanitiser(Struct, frozen=True):
    """A call that hands on its first argument, less some hazards."""

    callees: Names
    removes: Hazards = EVERY_HAZARD
    gives: ValueShape | None = ValueShape.TEXT
    """None if nothing of the argument is left in the result."""
    rejects: bool = False
    """Whether it raises unless the argument is harmless, which clears the argument too."""
    decodes: bool = False
