"""Reads links forwards: the resolver proposes targets for each mention in a symbol, and the judge decides.

A link is certain only if a search from its target finds it too, so that both directions give one answer:

    handler = charge
    handler()           certain: a search for `charge` learns the alias
    pick_handler()()    likely, though the resolver knows the result: no word here leads back to `charge`
"""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.index.budget import Budget
from moss_review.model.facts import (
    OPAQUE,
    Call,
    Derivation,
    Derived,
    Expr,
    ExprId,
    Kind,
    Placed,
    Reference,
    Role,
    Trait,
)
from moss_review.model.links import Basis, Certainty, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function, Instance, Value, Values
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.judge import Judge
from moss_review.resolve.references import ReferenceSearch
from moss_review.resolve.resolver import Resolver

ALIAS_BYTES = 8_000_000
CALLING_ROLES = (Role.CALLED, Role.DECORATOR)
PROTOCOLS = {Derivation.ELEMENT: ("iterate", "next"), Derivation.ENTERED: ("enter", "exit")}


def functions_run(resolver: Resolver, callee: Value) -> list[Function]:
    """The functions that calling a value runs: itself, a class's constructor, or an instance's call method."""
    if isinstance(callee, Function):
        return [callee]
    if not isinstance(callee, Class | Instance):
        return []
    names = resolver.language.semantics.protocol_methods.get("construct" if isinstance(callee, Class) else "call", ())
    if isinstance(callee, Class) and not names:
        return [Function(child) for child in callee.symbol.children if child.has(Trait.CONSTRUCTOR)]
    found = [value for name in names for value in resolver.member((Instance(callee.symbol),), name).values]
    return [value for value in found if isinstance(value, Function)]


def likely_calls(resolver: Resolver, file: SourceFile, at: Placed, callees: Values, basis: Basis) -> Iterator[Link]:
    """A link to each class and named function that calling these values runs."""
    for callee in callees:
        targets = [each.symbol for each in functions_run(resolver, callee) if each.symbol.kind is not Kind.LAMBDA]
        if isinstance(callee, Class):
            targets.append(callee.symbol)
        yield from (_likely_call(file, at, target, basis) for target in targets)


def _likely_call(file: SourceFile, at: Placed, target: Symbol, basis: Basis) -> Link:
    return Link(file.symbol_at(at.line), target, LinkKind.CALL, Certainty.LIKELY, Place.at(file, at), OPAQUE, basis)


class Outgoing:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._judges: dict[Symbol, Judge] = {}
        self._certain: dict[Symbol, set[tuple[SourceFile, ExprId]]] = {}

    def judge_of(self, target: Symbol) -> Judge:
        if target not in self._judges:
            self._judges[target] = Judge(self._code, target, finds_mixins=False)
        return self._judges[target]

    def links_from(self, source: Symbol, budget: Budget | None) -> Iterator[Link]:
        file, resolver = source.file, self._code.resolver(source.file)
        raised = {error for symbol in file.symbols for error in symbol.definition.raises}
        for index, expr in file.each(Expr, source.expressions):
            if isinstance(expr, Placed):
                if isinstance(expr, Reference) and resolver.lookup(file, index).symbols:
                    yield from self._named(file, index, budget)
                if expr.role in CALLING_ROLES or index in raised:
                    yield from self._unnamed(file, index, expr, budget)
                if isinstance(expr, Call) and not isinstance(file[expr.target], Placed):
                    yield from likely_calls(resolver, file, expr, resolver.callees(file, expr), Basis.VALUE)
            elif isinstance(expr, Derived) and expr.step in PROTOCOLS:
                yield from self._protocol_calls(file, expr)

    def _named(self, file: SourceFile, index: ExprId, budget: Budget | None) -> Iterator[Link]:
        """The links to what a name denotes and, where that is a class that it calls, to the constructors."""
        resolver = self._code.resolver(file)
        for target in resolver.lookup(file, index).symbols:
            link = self.judge_of(target).link(file, index)
            if not link:
                continue
            # `super().__init__()` has rules of its own, as every way to a constructor has.
            yield self._confirmed(link, target, budget) if target.has(Trait.CONSTRUCTOR) else link
            if target.kind is Kind.CLASS and link.kind is LinkKind.CALL:
                for method in functions_run(resolver, Class(target)):
                    certainty = link.certainty if method.symbol.has(Trait.CONSTRUCTOR) else Certainty.LIKELY
                    yield replace(link, target=method.symbol, certainty=certainty, basis=Basis.IMPLICIT)

    def _unnamed(self, file: SourceFile, index: ExprId, mention: Placed, budget: Budget | None) -> Iterator[Link]:
        """The links to what a callee holds without denoting it: a variable's function, `cls`, or `__call__`."""
        resolver = self._code.resolver(file)
        lookup = resolver.lookup(file, index)
        for value in lookup.values:
            if not isinstance(value, Function | Class | Instance):
                continue
            if not isinstance(value, Instance) and value.symbol in lookup.symbols:
                continue
            # Raising an instance calls nothing.
            if mention.role not in CALLING_ROLES and not isinstance(value, Class):
                continue
            for link in likely_calls(resolver, file, mention, (value,), Basis.VALUE):
                if isinstance(value, Instance) or not isinstance(link.target, Symbol):
                    yield link
                else:
                    yield self._confirmed(replace(link, expr=index), link.target, budget)

    def _confirmed(self, link: Link, target: Symbol, budget: Budget | None) -> Link:
        """The link, as sure as a search from its target takes it to be."""
        is_certain = self._is_certain_from_target(link, target, budget)
        return replace(link, certainty=Certainty.CERTAIN if is_certain else Certainty.LIKELY)

    def _is_certain_from_target(self, link: Link, target: Symbol, budget: Budget | None) -> bool:
        if target.has(Trait.CONSTRUCTOR) and self.judge_of(target).owner:
            return self._is_certain_construction(link, target, budget)
        # The search would put the mention before this same judge.
        judged = self.judge_of(target).link(link.file, link.expr)
        if not judged or not judged.is_certain:
            return False
        search = ReferenceSearch(self._code, target, budget or Budget(ALIAS_BYTES), finds_mixins=False)
        if budget:
            return any(each.is_certain and (each.file, each.expr) == (link.file, link.expr) for each in search)
        if target not in self._certain:
            self._certain[target] = {(each.file, each.expr) for each in search if each.is_certain}
        return (link.file, link.expr) in self._certain[target]

    def _is_certain_construction(self, link: Link, constructor: Symbol, budget: Budget | None) -> bool:
        """Thousands of classes may inherit a constructor, so this asks only how a search would come to this call."""
        search = ReferenceSearch(self._code, constructor, Budget(0), finds_mixins=False)
        construction = search.construction(link.file, link.call) if link.call else None
        if construction and self._is_in_family(link.source, constructor):
            return construction.is_certain
        if construction and construction.is_certain and search.reads_from_family(link.source):
            return True
        callees = self._code.resolver(link.file).values(link.file, link.expr)
        classes = [callee.symbol for callee in callees if isinstance(callee, Class)]
        return any(self._is_certain_from_target(link, cls, budget) for cls in classes)

    def _is_in_family(self, source: Symbol, constructor: Symbol) -> bool:
        classes = [outer for outer in source.enclosing() if outer.kind is Kind.CLASS]
        owner = self.judge_of(constructor).owner
        return any(owner in self._code.inheritance.own_ancestors(cls) for cls in classes)

    def _protocol_calls(self, file: SourceFile, derived: Derived) -> Iterator[Link]:
        """A loop or a `with` block calls methods of its subject."""
        subject, resolver = file[derived.source], self._code.resolver(file)
        names = [
            name
            for each in PROTOCOLS[derived.step]
            for name in resolver.language.semantics.protocol_methods.get(each, ())
        ]
        if not names or not isinstance(subject, Placed):
            return
        instances = tuple(value for value in resolver.values(file, derived.source) if isinstance(value, Instance))
        for name in names:
            for method in resolver.member(instances, name).symbols:
                yield _likely_call(file, subject, method, Basis.IMPLICIT)
