"""The spaces of routes.

An address's key is its methods and its path: a route declares `GET,POST /orders/{id}`, and a request links to
`POST /orders/…`. So these keys need not be equal for one to lead to the other.
"""

from collections.abc import Iterable

from msgspec import Struct

from moss_review.frameworks.routing.paths import closeness, methods_agree
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.model.links import Key
from moss_review.model.symbols import Symbol

URL_NAMES = Space("url-name", "route name", errors=frozenset({"NoReverseMatch"}))
ENDPOINTS = Space("endpoint", "endpoint", errors=frozenset({"BuildError", "NoMatchFound"}))
ADDRESSES = Space("address", "route")
NAME_SPACES = {space.name: space for space in (URL_NAMES, ENDPOINTS)}
ROUTE_SPACES = (URL_NAMES.name, ENDPOINTS.name, ADDRESSES.name)


class Passes(Struct, frozen=True):
    """What a use of a route's name gives for the route's parameters."""

    count: int = 0
    names: frozenset[str] = frozenset()
    may_be_more: bool = False
    """Whether names that the route lacks are put in the query."""


def blueprint_of(view: Symbol, declarations: Iterable[Declaration]) -> str | None:
    """What stands before `.cart` in a view's `url_for(".cart")`, with its dot. None unless the view has just one."""
    names = {each.key.name for each in declarations if each.symbol is view and each.key.space == ENDPOINTS.name}
    namespaces = {name[: name.rfind(".") + 1] for name in names}
    return namespaces.pop() if len(namespaces) == 1 else None


def address_key(methods: Iterable[str], path: str) -> Key:
    return Key(ADDRESSES.name, f"{','.join(sorted(methods))} {path}".lstrip())


def address_of(key: Key) -> tuple[str, str]:
    methods, _, path = key.name.partition(" ") if key.name[:1].isalpha() else ("", "", key.name)
    return methods, path


def leads_to(used: Key, declared: Key) -> bool:
    if used.space != ADDRESSES.name or declared.space != ADDRESSES.name:
        return used == declared
    (method, address), (methods, path) = address_of(used), address_of(declared)
    score = closeness(path, address) if methods_agree(frozenset(filter(None, methods.split(","))), method) else None
    return bool(score) or (score is not None and path == "/")
