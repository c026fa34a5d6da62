"""Whether a browser suite may open a route that is a file. It gets there only by the route's address.

An address is known by its *ending*: its last literal segment, with the one before if that is spelt too. For
`/teams/{id}/billing/invoices`:

    page.goto(`/teams/${id}/billing/invoices`)    in a test              it may run
    redirect(`${team}/billing/invoices`)          in the product         it may run if that code does
    <a href="/teams/7/billing/invoices">          in the product         the same, if a test may click on "Invoices"
    `${site}/teams/7/billing/invoices`            a link for a mail      no test follows that
"""

import re
from functools import partial

from moss_review.frameworks.routing.paths import literal_words
from moss_review.frameworks.routing.table import RouteTable
from moss_review.graph.reach import costs
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.hops import Expansion, Hop, Work
from moss_review.graph.reach.suite import NAME_WORD
from moss_review.model.links import Certainty
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

MOST_FILES = 300
IMPORT = re.compile(r"""\b(from|import|require)[\s(]*['"]""")
LINK = re.compile(r"\b(href|to)\s*[=:]")
WHOLE_LINK = re.compile(r"`\$\{[^}]*(?i:url|host|origin)[^}]*\}/")
NAVIGATION = re.compile(r"(?i)redirect|navigate|goto|location|push\(|replace\(|fetch\(|open\(")


def entered(code: Codebase, symbol: Symbol) -> Work:
    """The ways in which a suite that drives the program may come to what a framework loads."""
    if not code.derived(Drivers).may_enter(symbol):
        return
    if route := file_route(code, symbol.path):
        yield from _visits(code, route, symbol.path)
    else:
        yield None


def file_route(code: Codebase, path: str) -> str | None:
    """The route that a file is, if a word tells it from the others."""
    routes = (part.served_at(path) for part in code.derived(RouteTable).parts(path))
    return next((route for route in routes if route and literal_words(route)), None)


def is_visited(code: Codebase, route: str) -> bool:
    """Whether a test spells its address."""
    tests = filter(code.is_test, code.containing(literal_words(route)[-1]))
    return any(_lines_spelling(code, path, route) for path in tests)


def may_be_clicked(code: Codebase, route: str) -> bool:
    """Whether one browser test holds all the words of its last segment, as the text of a link to it would."""
    tests = code.derived(Drivers).browser_tests
    for word in NAME_WORD.findall(literal_words(route)[-1]):
        forms = {word.lower(), word.lower().removesuffix("s")}
        spellings = forms | {form.capitalize() for form in forms}
        tests = tests.intersection(path for spelling in spellings for path in code.containing(spelling))
    return bool(tests)


def _visits(code: Codebase, route: str, own_path: str) -> Work:
    last = literal_words(route)[-1]
    naming = [path for path in code.containing(last) if path != own_path and not is_kind(path, PathKind.INERT)]
    if is_visited(code, route) or len(naming) > MOST_FILES:
        yield None
        return
    is_page = "api" not in literal_words(route)
    may_click = not is_page or may_be_clicked(code, route)
    spelling = [path for path in naming if _lines_spelling(code, path, route)]
    # With no place that spells the address, it is put together in a way that we cannot follow.
    if may_click and not spelling:
        yield None
        return
    for path in spelling:
        lines = [line for line, text in _lines_spelling(code, path, route) if _leads_on(text, may_click, is_page)]
        if lines:
            yield Expansion(partial(_senders, code, path, lines), path)


def _ending(route: str) -> re.Pattern[str]:
    """It takes a segment before the last for a different route's only if both are spelt out."""
    segments, last = route.split("/"), literal_words(route)[-1]
    before = segments[len(segments) - segments[::-1].index(last) - 2]
    start = rf"(?:(?<![\w-])|{re.escape(before)})" if literal_words(before) else ""
    return re.compile(rf"{start}\\?/{re.escape(last)}(?![\w-])")


def _lines_spelling(code: Codebase, path: str, route: str) -> list[tuple[int, str]]:
    # The pattern starts with no plain text, so it is slow, and is kept for the lines that hold the last segment.
    segment = f"/{literal_words(route)[-1]}"
    if not code.sift([path], lambda text: segment in text):
        return []
    ending = _ending(route)
    lines = [(line, text) for line, text in enumerate(code.lines(path), 1) if segment in text]
    return [(line, text) for line, text in lines if ending.search(text) and not IMPORT.search(text)]


def _leads_on(line: str, may_click: bool, is_page: bool) -> bool:
    if NAVIGATION.search(line) or not is_page:
        return True
    return not WHOLE_LINK.search(line) and (may_click or not LINK.search(line))


def _senders(code: Codebase, path: str, lines: list[int]) -> Work:
    file = code.source(path)
    for line in lines:
        yield Hop(file.symbol_at(line), costs.STRING, Certainty.POSSIBLE) if file else None
