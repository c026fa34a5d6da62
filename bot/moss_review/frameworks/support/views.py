"""How a Python web framework calls a view, and what it does with the result.

A framework's folder sets `VIEWS` in `_views.py`. That is read whether or not the framework is seen in use, since a
view's file may import nothing of it.
"""

import re
from collections.abc import Callable

from msgspec import Struct

from moss_review.frameworks.support.names import NO_NAMES, Names
from moss_review.frameworks.support.security import EVERY_HAZARD, NO_HAZARD, Hazard, Hazards
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

REQUEST = "request"
"""What all of them call it."""
VERBS = ("route", "get", "post", "put", "patch", "delete", "api_route", "websocket")
"""The methods that declare a route, or answer one."""
ONE_SEGMENT: Hazards = EVERY_HAZARD - {Hazard.FETCH, Hazard.REDIRECT, Hazard.PATH}
"""A part of a URL that holds no slash."""


class Validation(Struct, frozen=True):
    """How a library checks a value against its declared type."""

    package: str
    model_bases: Names
    harmless_types: frozenset[str]
    containers: frozenset[str]
    """These are as harmless as their elements."""
    free_types: frozenset[str]
    """These let any text through."""
    restricting_keywords: frozenset[str]
    suppliers: Names
    """With a call of one of these in its declaration, other code decides what the value is."""
    has_validator: Callable[[Symbol, str], bool]
    """Whether a model has code of its own that looks at a field."""


class ViewStyle(Struct, frozen=True):
    framework: str
    """As its routes name it."""
    packages: frozenset[str]
    request: str = ""
    """The qualified name of what a parameter `request` holds, in a file that imports one of `request_packages`."""
    request_packages: frozenset[str] = frozenset()
    is_request_held: bool = False
    """Whether a class-based view has it as `self.request`."""
    is_request_global: bool = False
    telling_members: frozenset[str] = frozenset()
    """The members that give its request away in a file that imports nothing of it."""
    route_list: str = ""
    """The variable that lists its routes. Empty where decorators declare them."""
    routes_to: Callable[[Codebase, Symbol], list[str]] | None = None
    """The patterns in those lists that lead to a view."""
    validation: Validation | None = None
    """Set where it fills parameters from the request by their declared types."""
    page_classes: Names = NO_NAMES
    """A route that names one of these sends a returned text as a page."""
    page_keepers: Names | None = None
    """Set where a returned text is a page by default: the decorators that leave it so."""


def packages_of(file: SourceFile) -> set[str]:
    return {imported.module.partition(".")[0] for _, imported in file.imports()}


def captured_hazards(pattern: str, name: str) -> Hazards | None:
    """What a route lets through for `<name>` or `<converter:name>`. None without one, or for an unknown converter."""
    converters = set(re.findall(rf"(?<!\?P)<(?:([^<>:]+):)?{name}>", pattern))
    if "path" in converters:
        return EVERY_HAZARD
    if converters & {"", "str", "string"}:
        return ONE_SEGMENT
    return NO_HAZARD if converters and converters <= {"int", "float", "uuid", "slug"} else None
