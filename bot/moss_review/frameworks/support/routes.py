"""Routes, and the guess at one whose router we cannot resolve, as when a function is handed the application."""

import re

from msgspec import Struct

from moss_review.frameworks.support.names import text_of
from moss_review.model.facts import OPAQUE, Call, Role
from moss_review.model.symbols import SourceFile

ROUTING_CALL = re.compile(
    r"(?i)get|post|put|patch|delete|head|options|all|any|route|websocket|handle(func)?|\w+mapping|(map|http)[a-z]+"
)
WITHOUT_A_SLASH = ("path", "re_path", "url", "add_url_rule", "add_route", "add_api_route", "api_route", "Route")
"""These declare a route whatever its address looks like."""


class Route(Struct, frozen=True):
    url: str
    """It may hold placeholders, and may lack a prefix that a router adds."""
    names: tuple[str, ...] = ()
    """The names from which its address is built."""
    framework: str = ""
    """Empty if the call only looks like a route. Such a guess may acquit, but never accuse."""


def guessed_route(file: SourceFile, call: Call) -> Route | None:
    url, name = text_of(file, call.argument(0, "path")), file.name_of(call.target)
    if url is None:
        return None
    is_plain = name in WITHOUT_A_SLASH or (name in ("get", "post") and call.role is Role.DECORATOR)
    if not (is_plain and file.language == "python") and not (url.startswith("/") and ROUTING_CALL.fullmatch(name)):
        return None
    names = [text_of(file, call.keywords.get(keyword, OPAQUE)) for keyword in ("name", "endpoint")]
    return Route(url, tuple(filter(None, names)))
