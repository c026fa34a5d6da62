"""Routes, commands and programs: code that a test starts by saying its name in a string."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.registry import runner_of
from moss_review.frameworks.routing.paths import HOLE
from moss_review.graph.graph import graph_of
from moss_review.graph.reach import costs
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.hops import Hop, Work
from moss_review.graph.reach.triggers import Trigger, declared_triggers, requests_in, telling_words
from moss_review.languages.registry import language_of
from moss_review.model.facts import Member
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

if TYPE_CHECKING:
    from moss_review.graph.reach.graph import ReachGraph

LARGEST_SETTINGS = 200_000
DOTTED_START = re.compile(r"""(["']|= |^\s+)(\w+\.)*$""")
"""What stands before the end of a module's name in a string or a setting, and not in an import."""


def started(graph: "ReachGraph", symbol: Symbol) -> Work:
    testing = runner_of(symbol.file.language)
    starters = {path for word in testing.process_words for path in graph.code.containing(word)} & graph.suite.paths
    if not starters:
        return
    for name in (*testing.program_names(graph.code, symbol), *graph.code.derived(Knowledge).program_names(symbol)):
        paths = starters.intersection(graph.code.containing(name))
        yield from graph.in_files(symbol, paths, partial(_requests, graph, Trigger(names=(name,))))


def _requests(graph: "ReachGraph", trigger: Trigger, file: SourceFile) -> Work:
    in_tests = file.path in graph.suite.paths
    declared = {call.line for call in graph.summary(file).routes} if not in_tests else set()
    texts = [text for text in graph.summary(file).texts if text.line not in declared]
    yield from requests_in(file, texts, trigger, in_tests)


def _requests_of_view(graph: "ReachGraph", trigger: Trigger, file: SourceFile) -> Work:
    """A framework links the product's own requests to its views. In a test, a word alone only leaves a doubt."""
    if file.path not in graph.suite.paths:
        return
    texts = graph.summary(file).texts
    addresses = [text for text in texts if "/" in text.value or text.value.endswith(trigger.names)]
    yield from requests_in(file, addresses, trigger, in_tests=True)
    if any(requests_in(file, texts, trigger, in_tests=True)):
        yield None


def triggered(graph: "ReachGraph", symbol: Symbol, trigger: Trigger) -> Work:
    """A route or command that no test names is run only by a test that goes through all of them."""
    whole_paths = graph.paths_to(symbol) if trigger.url is not None else []
    if whole_paths and not telling_words(trigger):
        # Only the prefixes of its routers tell it from the others.
        for path in whole_paths:
            yield from _triggered(graph, symbol, Trigger(path.replace(HOLE, ""), trigger.names))
    else:
        yield from _triggered(graph, symbol, trigger)


def _triggered(graph: "ReachGraph", symbol: Symbol, trigger: Trigger) -> Work:
    words = telling_words(trigger)
    paths = {path for word in words for path in graph.code.containing(word)} if words else set(graph.suite.paths)
    read = _requests_of_view if trigger.url is not None and graph.paths_to(symbol) else _requests
    yield from graph.in_files(symbol, paths, partial(read, graph, trigger))
    testing = runner_of(symbol.file.language)
    lists = testing.command_lists if trigger.url is None else testing.route_lists
    named_in_data = any(not language_of(path) and graph.code.is_test(path) for path in paths)
    is_driven = graph.code.derived(Drivers).may_request(words, is_route=trigger.url is not None)
    if graph.suite.holds(symbol):
        return
    if not words or named_in_data or is_driven or any(map(partial(_goes_through, graph), lists)):
        yield None


def _goes_through(graph: "ReachGraph", word: str) -> bool:
    paths = graph.suite.paths.intersection(graph.code.containing(word))
    use = re.compile(rf"\b(in \S*|import |\w\(\S*){word}\b|\b{word}(\.\w+)?\(")
    return bool(graph.code.sift(paths, use.search))


def registries(graph: "ReachGraph", symbol: Symbol) -> Work:
    """Whoever uses the object that a decorator registers a function with may run that function."""
    file, is_named = symbol.file, bool(declared_triggers(graph.code, symbol))
    for decorator in symbol.definition.decorators:
        target = getattr(file[decorator], "target", decorator)
        root = member.owner if isinstance(member := file[target], Member) else target
        for registry in graph.code.resolver(file).lookup(file, root).symbols:
            if not is_named:
                yield Hop(registry, costs.INSTANCE, Certainty.POSSIBLE)
            elif not declared_triggers(graph.code, registry) and graph.code.derived(Knowledge).command_names(symbol):
                # An application with one command runs it without being told its name.
                siblings = [other for other in file.module.children if declared_triggers(graph.code, other)]
                yield from [Hop(registry, costs.REFERENCE, Certainty.LIKELY)] if len(siblings) < 2 else ()


def is_plug_in_hook(code: Codebase, symbol: Symbol) -> bool:
    """A function that nothing calls, in a module that a string or a setting names, is there for whatever loads that."""
    if symbol.parent is not symbol.file.module or not symbol.is_callable or symbol.definition.decorators:
        return False
    is_named = symbol.path.endswith(".py") and code.derived(_named_modules)(symbol.path)
    return is_named and not any(graph_of(code).links_to(symbol, down_to=Certainty.CERTAIN))


def _named_modules(code: Codebase) -> Callable[[str], bool]:
    @cache
    def is_named(path: str) -> bool:
        words = path.removesuffix(".py").removesuffix("/__init__").split("/")[-2:]
        end = re.compile(rf"""(?m){re.escape(".".join(words))}(["']|$)""")

        def names_it(text: str) -> bool:
            lines = (text[text.rfind("\n", 0, each.start()) + 1 : each.start()] for each in end.finditer(text))
            return any(DOTTED_START.search(line[-200:]) for line in lines)

        paths = set(code.containing(words[0])) & set(code.containing(words[-1]))
        small = (each for each in sorted(paths) if code.size(each) <= LARGEST_SETTINGS)
        return len(words) == 2 and bool(code.sift(small, names_it))

    return is_named
