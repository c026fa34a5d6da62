"""Whether anything could use a symbol. Only the absence of even a conceivable link makes it dead.

A *root* is alive with no link to it: an export, an entry point, an override. The *suspects* are the symbols in
question. All are taken to be dead, and then each that has a link from outside the dead is revived:

    def _ping(): _pong()     suspects whose only links come from each other stay dead together
    def _pong(): _ping()
"""

from collections.abc import Collection, Iterator

from moss_review.frameworks.knowledge import Knowledge
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Kind, Role, Trait
from moss_review.model.links import Basis, Certainty, Link
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

JUDGED_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.CONSTANT)


def is_judged(symbol: Symbol) -> bool:
    """Fields are left alone: serialisers and templates read them in ways that no search finds."""
    return (
        symbol.kind in JUDGED_KINDS
        and symbol.file.principal(symbol.qualified) is symbol
        and not symbol.file.is_damaged(symbol.lines.start - 1, symbol.lines.stop)
    )


def is_worth_judging(code: Codebase, symbol: Symbol) -> bool:
    """A test's own classes and inner functions exist to be inspected or rejected, not called."""
    if not code.is_test_code(symbol):
        return True
    is_helper = symbol.parent is symbol.file.module and symbol.kind is not Kind.CLASS
    return is_helper or (code.language(symbol.file).liveness.is_private(symbol) and not symbol.is_local)


def is_used_from_outside(code: Codebase, symbol: Symbol) -> bool:
    """Whether it is exported, registered, an entry point or an override."""
    resolver = code.resolver(symbol.file)
    language = code.language(symbol.file)
    return (
        language.liveness.is_exported(resolver, symbol)
        or code.derived(Knowledge).is_entry_point(symbol)
        or symbol.has(Trait.CONSTRUCTOR, Trait.ABSTRACT, Trait.REGISTERED)
        or bool(code.inheritance.overridden(symbol))
        or any(outer.has(Trait.INTERFACE) for outer in symbol.enclosing())
    )


def may_override_library(code: Codebase, symbol: Symbol) -> bool:
    """A base that we cannot read may call a method of any name. Only a use of our own shows it to be our own."""
    return (
        symbol.is_callable
        and code.language(symbol.file).semantics.overrides_private
        and code.inheritance.library_may_have(symbol)
    )


def keeps_alive(code: Codebase, link: Link, symbol: Symbol) -> bool:
    """Its own recursion does not, nor an assignment that replaces it, nor an import that nothing uses."""
    if symbol.holds(link.source) and link.role is not Role.EXPORTED and link.basis is not Basis.REFLECTION:
        return False
    if link.role is Role.WRITTEN and symbol.is_callable and link.is_certain:
        return False
    return link.role is not Role.IMPORTED or code.derived(Knowledge).passes_imports_on(link.file)


def users(code: Codebase, symbol: Symbol) -> Iterator[Symbol | None]:
    """Whatever may use a symbol. None stands for a user that is not code we can read."""
    search = graph_of(code).links_to(symbol, down_to=Certainty.CONCEIVABLE)
    for link in search:
        if link.basis in (Basis.DATA, Basis.PLAIN_WORD):
            yield None
        elif symbol.kind is Kind.CONSTANT and link.role is Role.OWNER and symbol.holds(link.source):
            # Its value is worked out in any case, and hands on a callback that reads it.
            yield None
        elif keeps_alive(code, link, symbol):
            yield link.source
    if not search.complete:
        yield None


def dead_closure(code: Codebase, seeds: list[Symbol]) -> dict[Symbol, Symbol | None]:
    """The seeds that are dead, and what only they use. Each maps to a dead symbol that uses it, if one does."""
    suspects = dict.fromkeys(seed for seed in seeds if _may_be_dead(code, seed))
    # Functions that only call each other must be judged together.
    partners = [used for seed in suspects for used in _neighbours(seed) if seed in _neighbours(used)]
    suspects |= dict.fromkeys(partner for partner in partners if _may_be_dead(code, partner))
    while True:
        dead = _dead_among(code, suspects)
        used = [symbol for user in dead for symbol in referenced_by(code, user) if symbol not in suspects]
        if not (fresh := [symbol for symbol in used if _may_be_dead(code, symbol)]):
            return {symbol: user for symbol, user in dead.items() if dead.keys().isdisjoint(symbol.enclosing())}
        suspects |= dict.fromkeys(fresh)


def _may_be_dead(code: Codebase, symbol: Symbol) -> bool:
    return is_judged(symbol) and is_worth_judging(code, symbol) and not is_used_from_outside(code, symbol)


def _neighbours(symbol: Symbol) -> list[Symbol]:
    """The siblings whose names it mentions."""
    file, prefix = symbol.file, symbol.qualified.removesuffix(symbol.name)
    names = dict.fromkeys(reference.name for _, reference in file.references(symbol))
    return [other for name in names for other in file.named.get(prefix + name, ()) if other is not symbol]


def _dead_among(code: Codebase, suspects: Collection[Symbol]) -> dict[Symbol, Symbol | None]:
    """Takes all the suspects to be dead, then revives what the living use."""
    held_by: dict[Symbol, list[list[Symbol]]] = {}
    for symbol in suspects:
        holders = []
        for user in users(code, symbol):
            if not (around := [outer for outer in (user, *user.enclosing()) if outer in suspects] if user else []):
                break
            holders.append(around)
        else:
            held_by[symbol] = holders
    while revived := [
        symbol for symbol, holders in held_by.items() if any(held_by.keys().isdisjoint(around) for around in holders)
    ]:
        for symbol in revived:
            del held_by[symbol]
    return {
        symbol: next((outer for around in holders for outer in reversed(around) if outer in held_by), None)
        for symbol, holders in held_by.items()
    }


def referenced_by(code: Codebase, symbol: Symbol) -> list[Symbol]:
    """What it names outside itself. How sure each link is does not matter, so nothing is read to settle that."""
    links = graph_of(code).links_from(symbol, Budget(0))
    targets = [link.target for link in links if link.basis in (Basis.RESOLVED, Basis.FRAMEWORK)]
    return list(dict.fromkeys(each for each in targets if isinstance(each, Symbol) and not symbol.holds(each)))
