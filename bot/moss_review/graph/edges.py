"""The call graph, read forwards: what each symbol calls and names."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from moss_review.graph.inference import Site, functions_run, inferring_resolver
from moss_review.model.facts import Call, Derived, ExprId, Kind, Member, Placed, Reference, Role, Step, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, External, Instance, Values, is_vague
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.resolver import Resolver

INFERENCE_ROUNDS = 3
MOST_NAMESAKES = 8
"""A method name that more classes share says nothing about which of them a call means."""

EdgeKind = Literal[
    "call",
    "reference",
    "instantiate",
    "inherits",
    "implements",
    "parameter",
    "return",
    "field",
    "alias",
    "type",
]
PROTOCOLS = {Step.ELEMENT: ("iterate", "next"), Step.ENTERED: ("enter", "exit")}


class Edge(Struct, frozen=True):
    source: Symbol
    target: Symbol
    kind: EdgeKind
    certain: bool
    line: int


def runner_of(file: SourceFile, place: Placed) -> Symbol:
    """The function, or else the module, whose running evaluates an expression."""
    scope = file.symbols[place.scope]
    return next(
        (outer for outer in (scope, *scope.enclosing()) if outer.kind in (Kind.FUNCTION, Kind.METHOD)),
        file.module,
    )


def direct_edges(code: Codebase, within: Symbol) -> Iterator[Edge]:
    """The edges that the resolver finds from a symbol's own text, nested definitions included."""
    file, resolver = within.file, code.resolver(within.file)
    for index in within.expressions:
        expr = file[index]
        if isinstance(expr, Call):
            yield from _call_edges(resolver, file, expr, resolver.callees(file, expr))
        if isinstance(expr, Placed) and (
            expr.role is Role.DECORATOR or index in file.symbols[expr.scope].definition.raises
        ):
            callees = resolver.values(file, index)
            yield from _call_edges(
                resolver,
                file,
                expr,
                tuple(value for value in callees if not isinstance(value, Instance) or expr.role is Role.DECORATOR),
            )
        elif isinstance(expr, Reference) and expr.role not in (Role.CALLED, Role.IMPORTED, Role.EXPORTED):
            yield from _reference_edges(resolver, file, index, expr)
        elif isinstance(expr, Derived) and isinstance(place := file[expr.source], Placed):
            names = [
                name
                for protocol in PROTOCOLS.get(expr.step, ())
                for name in resolver.language.semantics.protocol_methods.get(protocol, ())
            ]
            instances = (
                tuple(value for value in resolver.values(file, expr.source) if isinstance(value, Instance))
                if names
                else ()
            )
            for method in (symbol for name in names for symbol in resolver.member(instances, name).symbols):
                yield Edge(runner_of(file, place), method, "call", False, place.line)


def _call_edges(
    resolver: Resolver, file: SourceFile, place: Placed, callees: Values, inferred: bool = False
) -> Iterator[Edge]:
    source = runner_of(file, place)
    addresses = {getattr(callee, "symbol", callee) for callee in callees if callee is not NULL}
    for callee in callees:
        functions = [
            function for function in functions_run(resolver, callee) if function.symbol.kind is not Kind.LAMBDA
        ]
        certain = len(addresses) == 1 and not inferred
        yield from (Edge(source, function.symbol, "call", certain, place.line) for function in functions)
        if isinstance(callee, Class):
            yield Edge(source, callee.symbol, "instantiate", certain, place.line)


def _reference_edges(resolver: Resolver, file: SourceFile, index: ExprId, reference: Reference) -> Iterator[Edge]:
    lookup, user = resolver.lookup(file, index), file.symbol_at(reference.line)
    for target in lookup.symbols:
        certain = len(lookup.symbols) == 1 and not lookup.partial
        if target.has(Trait.PROPERTY):
            yield Edge(runner_of(file, reference), target, "call", certain, reference.line)
        elif reference.role is Role.BASE:
            yield Edge(
                user,
                target,
                "implements" if target.has(Trait.INTERFACE) else "inherits",
                certain,
                reference.line,
            )
        elif reference.role is Role.TYPE:
            yield Edge(user, target, _type_edge_kind(user, index, reference), certain, reference.line)
        elif target is not user:
            # A function that is handed on may be called, but nothing here says that it is.
            yield Edge(user, target, "reference", certain and not target.is_callable, reference.line)


def _type_edge_kind(user: Symbol, index: ExprId, reference: Reference) -> EdgeKind:
    if user.is_callable:
        if any(index <= parameter.annotation for parameter in user.definition.parameters):
            return "parameter"
        return "return" if index <= user.definition.annotation else "type"
    return (
        "field"
        if user.kind is Kind.FIELD
        else "type"
        if user.definition.annotation or user.kind is Kind.MODULE
        else "alias"
    )


def all_edges(code: Codebase) -> list[Edge]:
    """The whole repository's graph. Only the whole shows overrides, and where passed functions are called."""
    files = code.load(code.source_paths)
    edges = [edge for file in files for edge in direct_edges(code, file.module)]
    methods: dict[str, list[Symbol]] = {}
    for symbol in (symbol for file in files for symbol in file.symbols if symbol.kind is Kind.METHOD):
        methods.setdefault(symbol.name, []).append(symbol)
    edges += _inferred_edges(code, files)
    edges += [edge for file in files for edge in _dispatch_edges(code, file, methods)]
    best: dict[tuple[str, str, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: not edge.certain):
        best.setdefault((edge.source.address, edge.target.address, edge.kind), edge)
    return sorted(best.values(), key=lambda edge: (edge.source.path, edge.line))


def _inferred_edges(code: Codebase, files: list[SourceFile]) -> Iterator[Edge]:
    sites: dict[Symbol, dict[int, Site]] = {}

    def record(resolver: Resolver, file: SourceFile, call: Call) -> Values:
        callees = resolver.callees(file, call)
        for function in (function for callee in callees for function in functions_run(resolver, callee)):
            sites.setdefault(function.symbol, {})[id(call)] = Site(file, call, function.filled)
        return callees

    calls = [(file, call) for file in files for _, call in file.calls()]
    unclear = [(file, call) for file, call in calls if any(map(is_vague, record(code.resolver(file), file, call)))]
    for _ in range(INFERENCE_ROUNDS):
        known = defaultdict(list, {function: list(found.values()) for function, found in sites.items()})
        languages = {code.resolver(file).language for file in files}
        resolvers = {language: inferring_resolver(code, language, known.__getitem__) for language in languages}
        for file, call in unclear:
            resolver = resolvers[code.resolver(file).language]
            yield from _call_edges(resolver, file, call, record(resolver, file, call), inferred=True)
        if sum(map(len, sites.values())) == sum(map(len, known.values())):
            return


def _dispatch_edges(code: Codebase, file: SourceFile, methods: dict[str, list[Symbol]]) -> Iterator[Edge]:
    """A call may land in an override or, on a receiver of unknown type, in any method of that name."""
    resolver = code.resolver(file)
    for _, call in file.calls():
        if not isinstance(member := file[call.target], Member) or not (namesakes := methods.get(member.name)):
            continue
        for owner in resolver.values(file, member.owner):
            targets: list[Symbol] = []
            if isinstance(owner, Instance | Class) and not owner.exact:
                classes = [(method, resolver.language.types.owner_of(resolver, method)) for method in namesakes]
                targets = [
                    method
                    for method, cls in classes
                    if cls
                    and (owner.symbol.has(Trait.INTERFACE) or owner.symbol in code.inheritance.own_ancestors(cls))
                ]
            elif len(namesakes) <= MOST_NAMESAKES and (
                is_vague(owner) or (isinstance(owner, External) and not resolver.language.library.is_sealed(owner))
            ):
                targets = namesakes
            yield from (
                Edge(runner_of(file, call), method, "call", False, call.line)
                for method in targets
                if code.resolver(method.file) is resolver
            )
