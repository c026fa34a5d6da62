"""Whether anything could use a symbol. Only the absence of even a possible use makes it dead."""

import re
from collections.abc import Collection, Iterator

from moss_review.graph.reflection import reflective_users
from moss_review.graph.uses import Use, is_sealed_off, nominated
from moss_review.languages.registry import language_of
from moss_review.model.facts import Kind, Member, Role, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import Instance
from moss_review.resolve.codebase import Codebase

PROSE = re.compile(
    r"(?i)\.(md|mdx|rst|txt|adoc|patch|diff|pyi|lock|log|po|svg|map)$|(^|/)(change(log|s)|history|news|readme)[^/]*$"
)
JUDGED_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.CONSTANT)


def whole_word(word: str) -> re.Pattern[str]:
    """The word comes first in the pattern, which makes the search many times as fast."""
    return re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)")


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
        or language.liveness.is_entry_point(resolver, symbol, code.settings)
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


def keeps_alive(code: Codebase, use: Use, symbol: Symbol) -> bool:
    if (symbol.holds(use.user) and use.place.role is not Role.EXPORTED) or (
        use.place.role is Role.WRITTEN and symbol.is_callable and use.certain
    ):
        return False
    return use.place.role is not Role.IMPORTED or code.language(use.file).modules.passes_imports_on(use.file.path)


def users(code: Codebase, symbol: Symbol) -> Iterator[Symbol | None]:
    """Whatever may use a symbol, surest first. None stands for a user that is not code we can read."""
    search = code.uses(symbol)
    yield from (use.user for use in search if keeps_alive(code, use, symbol))
    if not search.complete or _is_named_in_damage(code, symbol):
        yield None
    if not is_sealed_off(code, symbol) and _is_named_in_data(code, symbol):
        yield None
    yield from reflective_users(code, symbol)
    if symbol.is_member and not code.language(symbol.file).liveness.is_private(symbol):
        yield from _duck_users(code, symbol)


def _is_named_in_damage(code: Codebase, symbol: Symbol) -> bool:
    """Whether syntax that the grammar does not know, in the symbol's own file, may use it."""
    spans = symbol.file.facts.damaged
    return any(symbol.name in line for first, last in spans for line in code.lines(symbol.path)[first - 1 : last])


def _is_named_in_data(code: Codebase, symbol: Symbol) -> bool:
    """Settings, templates, scripts and other languages name code in ways that we cannot resolve."""
    word, family = whole_word(symbol.name), code.language(symbol.file).family
    return not (symbol.is_local and not symbol.is_member) and any(
        word.search(code.text(path))
        for path in code.containing(symbol.name)
        if not PROSE.search(path)
        and not (
            (language := language_of(path))
            and (language.family == family or code.language(symbol.file).liveness.is_private(symbol))
        )
    )


def _duck_users(code: Codebase, method: Symbol) -> Iterator[Symbol]:
    """A receiver's declared type does not stop anyone from passing another class with the same method."""
    resolver = code.resolver(method.file)
    for file in code.load(nominated(code, method.file, method.name)):
        for _, reference in file.references_to(method.name):
            user = file.symbol_at(reference.line)
            if isinstance(reference, Member) and not method.holds(user):
                owners = resolver.values(file, reference.owner)
                if any(
                    isinstance(owner, Instance) and not owner.exact and not owner.symbol.holds(user) for owner in owners
                ):
                    yield user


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
    resolver = code.resolver(symbol.file)
    lookups = [resolver.lookup(symbol.file, index) for index, _ in symbol.file.references(symbol)]
    return list(dict.fromkeys(used for lookup in lookups for used in lookup.symbols if not symbol.holds(used)))
