"""The last ways to rule out: reflection, hooks, and a name in a template, a setting or another language."""

import re
from functools import partial
from typing import TYPE_CHECKING

from moss_review.frameworks.registry import runner_of
from moss_review.graph.indirect import data_links, find_name, reflective_links, whole_word
from moss_review.graph.reach import costs
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.handed import may_be_hook
from moss_review.graph.reach.hops import Hop, Work
from moss_review.model.facts import Role, Trait
from moss_review.model.links import Basis, Certainty
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

if TYPE_CHECKING:
    from moss_review.graph.reach.graph import ReachGraph

PAGE_SUFFIXES = (".html", ".jinja", ".jinja2", ".j2", ".vue", ".svelte", ".js", ".jsx", ".ts", ".tsx")


def remote_ways(graph: "ReachGraph", symbol: Symbol) -> Work:
    for user in dict.fromkeys(link.source for link in reflective_links(graph.code, symbol)):
        if _dispatches(graph, user, symbol):
            yield Hop(user, costs.OVERRIDE, Certainty.POSSIBLE)
        elif graph.suite.paths.intersection(graph.code.containing(symbol.name)):
            yield Hop(user, costs.REMOTE, Certainty.POSSIBLE)
    language, testing = graph.code.language(symbol.file), runner_of(symbol.file.language)
    if _is_named_in_data(graph, symbol) or _is_called_unseen(graph.code, symbol):
        yield None
    if (holder := symbol.parent) and not language.liveness.is_private(symbol):
        for name in [holder.name] if holder.parent else language.modules.module_words(symbol.path):
            places = _listings(graph.code, name, testing.listing_calls)
            yield from graph.in_files(symbol, places, partial(_listers, places))


def _is_called_unseen(code: Codebase, symbol: Symbol) -> bool:
    if code.is_test_code(symbol):
        return False
    resolver = code.resolver(symbol.file)
    owner = resolver.language.types.owner_of(resolver, symbol) if symbol.is_callable else None
    return code.derived(Drivers).may_load(symbol) or (owner is not None and may_be_hook(code, symbol, owner))


def _is_idle_page(graph: "ReachGraph", path: str, view: Symbol) -> bool:
    """Whether a file can name a view only to link to it, and no test follows such links."""
    code = graph.code
    is_page = path.endswith(PAGE_SUFFIXES) and not code.is_test(path)
    return is_page and bool(graph.paths_to(view)) and not code.derived(Drivers).may_follow(path, view)


def _is_named_in_data(graph: "ReachGraph", symbol: Symbol) -> bool:
    """Prose keeps nothing alive, but a test may run it: as its own data, or for its examples."""
    code = graph.code
    naming = (link.place.path for link in data_links(code, symbol) if link.basis is Basis.DATA)
    if any(not is_kind(path, PathKind.SIDE_CODE) and not _is_idle_page(graph, path, symbol) for path in naming):
        return True
    for path in code.containing(symbol.name):
        if is_kind(path, PathKind.INERT) and not is_kind(path, PathKind.SIDE_CODE):
            text = code.text(path) if code.is_test(path) else runner_of(symbol.file.language).examples(code.text(path))
            if (found := find_name(text, symbol.name)) and found[1] is Basis.DATA:
                return True
    return False


def _listings(code: Codebase, name: str, calls: tuple[str, ...]) -> dict[str, list[int]]:
    """The files and lines where one of these calls goes through all the members of a module or class."""
    places: dict[str, list[int]] = {}
    for call in calls:
        paths = code.containing(f"{call} {name}")
        if paths:
            listing = re.compile(rf"{whole_word(call).pattern}\(\s*(?:[\w.]*\.)?{re.escape(name)}\s*[,)]")
            for path in code.sift(paths, listing.search):
                text = code.text(path)
                lines = [text.count("\n", 0, found.start()) + 1 for found in listing.finditer(text)]
                places.setdefault(path, []).extend(lines)
    return places


def _listers(places: dict[str, list[int]], file: SourceFile) -> Work:
    yield from (Hop(file.symbol_at(line), costs.STRING, Certainty.POSSIBLE) for line in places[file.path])


def _dispatches(graph: "ReachGraph", user: Symbol, symbol: Symbol) -> bool:
    """Whether code may run what it looks up by any name at all. Most lookups only fetch data, by listed names."""
    file, language = user.file, graph.code.language(user.file)
    lookups = [each for each in file.facts.dispatches if each.line in user.lines]
    if not lookups or symbol.has(Trait.PROPERTY) or any(each.prefix or each.suffix for each in lookups):
        return True
    called = {file.name_of(call.target) for _, call in file.calls(user)}
    results = [call for _, call in file.calls(user) if file.name_of(call.target) in language.library.reflection_words]
    return (
        not called.isdisjoint(runner_of(file.language).listing_calls)
        or any(call.role is Role.CALLED or call.alias in called - {""} for call in results)
        or (any(call.role is Role.RETURNED for call in results) and _is_spelt(graph, symbol))
    )


def _is_spelt(graph: "ReachGraph", symbol: Symbol) -> bool:
    """Whether the repository holds a word from which a symbol's name could be computed."""
    name = symbol.name
    spellings = {name.upper(), name.title().replace("_", ""), name.capitalize()} - {name}
    return any(map(graph.code.containing, spellings)) or not graph.suite.paths.isdisjoint(
        graph.code.containing(name.replace("_", " "))
    )
