"""All the links of a repository at once. Only the whole shows where a function that is handed on gets called."""

from collections import defaultdict
from collections.abc import Iterator

from moss_review.graph.graph import graph_of
from moss_review.graph.inference import CallSite, RefiningResolver
from moss_review.graph.outgoing import functions_run, likely_calls
from moss_review.model.facts import Call, Kind, Member, Trait
from moss_review.model.links import Basis, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Value, Values, is_vague
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.resolver import Resolver

INFERENCE_ROUNDS = 3
MOST_NAMESAKES = 8
"""A method name that more classes share says nothing about which of them a call means."""


def all_links(code: Codebase) -> Iterator[Link]:
    """What `links_from` gives for each file, and the likely calls that no one file shows."""
    graph, files = graph_of(code), code.load(code.source_paths)
    for file in files:
        yield from graph.links_from(file.module)
    for file in graph.taught.plain_files():
        yield from graph.links_from(file.module)
    yield from _inferred_calls(code, files)
    methods = _Methods(code, files)
    for file in files:
        yield from methods.dispatched_calls(file)


def _inferred_calls(code: Codebase, files: list[SourceFile]) -> Iterator[Link]:
    """Each round learns what more parameters hold from the calls that the last one found."""
    sites: dict[Symbol, dict[int, CallSite]] = {}

    def record(resolver: Resolver, file: SourceFile, call: Call) -> Values:
        callees = resolver.callees(file, call)
        for function in (function for callee in callees for function in functions_run(resolver, callee)):
            sites.setdefault(function.symbol, {})[id(call)] = CallSite(file, call, function.filled)
        return callees

    calls = [(file, call) for file in files for _, call in file.calls()]
    unclear = [(file, call) for file, call in calls if any(map(is_vague, record(code.resolver(file), file, call)))]
    # Whatever its receiver turns out to be, `lines.append()` is not ours unless something here has an `append`.
    members = _member_names(files)
    unclear = [(file, call) for file, call in unclear if _may_be_ours(file, call, members)]
    languages = {code.resolver(file).language for file in files}
    for _ in range(INFERENCE_ROUNDS):
        known = defaultdict(list, {function: list(found.values()) for function, found in sites.items()})
        resolvers = {language: RefiningResolver(code, language, known.__getitem__) for language in languages}
        for file, call in unclear:
            resolver = resolvers[code.resolver(file).language]
            yield from likely_calls(resolver, file, call, record(resolver, file, call), Basis.VALUE)
        if sum(map(len, sites.values())) == sum(map(len, known.values())):
            return


def _member_names(files: list[SourceFile]) -> set[str]:
    names: set[str] = set()
    for symbol in (symbol for file in files for symbol in file.symbols):
        names.add(symbol.name)
        if not symbol.is_callable:
            names.update(symbol.definition.bindings, symbol.definition.fields)
    return names


def _may_be_ours(file: SourceFile, call: Call, members: set[str]) -> bool:
    callee = file[call.target]
    return not isinstance(callee, Member) or callee.name in members


class _Methods:
    """Proposes to the judge the methods in which a call may land, besides the one that it names."""

    def __init__(self, code: Codebase, files: list[SourceFile]) -> None:
        self._code = code
        self._named = defaultdict[tuple[Resolver, str], list[Symbol]](list)
        self._under = defaultdict[tuple[Symbol, str], list[Symbol]](list)
        """The methods of a name in a class and in its subclasses."""
        for method in (symbol for file in files for symbol in file.symbols if symbol.kind is Kind.METHOD):
            resolver = code.resolver(method.file)
            self._named[resolver, method.name].append(method)
            if owner := resolver.language.types.owner_of(resolver, method):
                for ancestor in code.inheritance.own_ancestors(owner)[1:]:
                    self._under[ancestor, method.name].append(method)

    def dispatched_calls(self, file: SourceFile) -> Iterator[Link]:
        resolver, judge_of = self._code.resolver(file), graph_of(self._code).outgoing.judge_of
        for _, call in file.calls():
            member = file[call.target]
            if not isinstance(member, Member) or (resolver, member.name) not in self._named:
                continue
            for receiver in resolver.values(file, member.owner):
                for method in self._candidates(resolver, receiver, member.name):
                    link = judge_of(method).link(file, call.target)
                    if link and link.basis is not Basis.RESOLVED:
                        yield link

    def _candidates(self, resolver: Resolver, receiver: Value, name: str) -> list[Symbol]:
        namesakes = self._named[resolver, name]
        if isinstance(receiver, Instance | Class) and not receiver.exact:
            return namesakes if receiver.symbol.has(Trait.INTERFACE) else self._under.get((receiver.symbol, name), [])
        is_unknown = is_vague(receiver) or isinstance(receiver, External)
        return namesakes if is_unknown and len(namesakes) <= MOST_NAMESAKES else []
