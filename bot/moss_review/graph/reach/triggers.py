"""Finds the code that requests a route or starts a command, which it does with a string."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from moss_review.frameworks.knowledge import Knowledge
from moss_review.graph.reach import costs
from moss_review.graph.reach.hops import Hop
from moss_review.model.facts import Call, Placed, Text
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

PLACEHOLDER = re.compile(r"\(.*?\)|<.*?>|\{.*?\}|(?<=/)[:*]\w*")
LITERAL_WORD = re.compile(r"[A-Za-z_]{2,}(?:-[A-Za-z_]+)*")
"""With its hyphens, since `update` alone is no sign of `bulk-update`."""


class Trigger(Struct, frozen=True):
    """What a test has to say for a framework to run some code."""

    url: str | None = None
    """A route, which may hold placeholders and may lack a prefix."""
    names: tuple[str, ...] = ()
    """A command's name, or the name from which a route's address is built."""


def declared_triggers(code: Codebase, symbol: Symbol) -> list[Trigger]:
    knowledge = code.derived(Knowledge)
    triggers = [Trigger(route.url, route.names or (symbol.name,)) for route in knowledge.routes_of(symbol)]
    if names := knowledge.command_names(symbol):
        triggers.append(Trigger(names=tuple(names)))
    return triggers


def route_around(code: Codebase, file: SourceFile, place: Placed, calls: Iterable[Call]) -> Trigger | None:
    """The route for which a mention names the handler, as in `path("cart/", views.cart)`."""
    for call in calls:
        is_around = call.line <= place.line <= call.end_line and call.scope == place.scope
        if is_around and (route := code.derived(Knowledge).route(file, call)):
            return Trigger(route.url, route.names)
    return None


def telling_words(trigger: Trigger) -> list[str]:
    """A request for the route or command holds one of these words. Empty if a route has no word of its own."""
    own = LITERAL_WORD.findall(PLACEHOLDER.sub("/", trigger.url or ""))[-1:]
    return [*own, *trigger.names] if own or trigger.url is None else []


def requests_in(file: SourceFile, texts: list[Text], trigger: Trigger, in_tests: bool) -> Iterator[Hop]:
    names = "|".join(map(re.escape, trigger.names))
    named = re.compile(rf"(^|[\s.:/])({names})(\.\w+)?($|\s)") if names else None
    words = re.compile(
        "|".join(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])" for word in telling_words(trigger)) or "^/"
    )
    address = _address(trigger.url) if trigger.url is not None else None
    for text in texts:
        user = file.symbol_at(text.line)
        if (address and address.search(text.value)) or (named and named.search(text.value)):
            if in_tests or " " not in text.value:
                yield Hop(user, costs.REFERENCE, Certainty.LIKELY if in_tests else Certainty.POSSIBLE)
        elif in_tests and words.search(text.value):
            yield Hop(user, costs.STRING, Certainty.POSSIBLE)


def _address(url: str) -> re.Pattern[str]:
    """A router may add a prefix, and a string may end where a placeholder is filled in."""
    pieces = PLACEHOLDER.split("/" + url.strip("^$").strip("/"))
    if not LITERAL_WORD.search("".join(pieces)):
        return re.compile("^" + "[^/?]+".join(map(re.escape, pieces)) + r"(\?|$)")
    whole = "[^/?]+".join(map(re.escape, pieces))
    options = [whole + r"/?(\?|$)"]
    if len(pieces) > 1 and LITERAL_WORD.search(pieces[-1]):
        options.append("^" + re.escape(pieces[-1]) + r"/?(\?|$)")
    elif len(pieces) > 1:
        options.append(re.escape(pieces[-2]) + "$")
    return re.compile("|".join(options))
