"""How a plug-in describes where a client's data comes in, where it does harm, and what makes it harmless."""

from collections.abc import Mapping
from enum import Enum, auto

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


class RequestSource(Struct, frozen=True):
    requests: Names
    """The values that are the request, such as `flask.request` or `django.http.HttpRequest()`."""
    members: Mapping[str, Hazards]
    """Those of its members that the client chooses, each with the harm that it can do."""


class Sink(Struct, frozen=True):
    hazard: Hazard
    callees: Names
    position: int = 0
    """Of the argument at risk, which may be passed under one of `keywords` instead."""
    keywords: tuple[str, ...] = ()


class Sanitiser(Struct, frozen=True):
    """A call that hands on its first argument, less some hazards."""

    callees: Names
    removes: Hazards
