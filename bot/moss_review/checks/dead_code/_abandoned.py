"""The symbols that lost a use in the change."""

from functools import cache, partial

from moss_review.change.review import Review
from moss_review.checks.dead_code._unseen_users import is_mixed_into_library_class
from moss_review.frameworks.knowledge import Knowledge
from moss_review.graph.liveness import dead_closure, may_override_library
from moss_review.model.facts import Kind, Member, Reference, Role
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.references import nominated

RARE_NAME = 6
"""A method name in more files than this is not traced from a receiver of unknown type."""


def abandoned(review: Review) -> dict[Symbol, tuple[SourceFile, int]]:
    """For each such symbol of head, the file and line of base where a use was."""
    found: dict[Symbol, tuple[SourceFile, int]] = {}
    methods_named = cache(partial(_methods_named, review))
    for old, removed in [(old, diff.removed_lines()) for diff, old, _ in review.sources if old]:
        if review.head.may_appear(old.path):
            continue
        passes_on = review.base.derived(Knowledge).passes_imports_on(old)
        for index, reference in old.each_on(Reference, removed):
            user = old.symbol_at(reference.line)
            change = review.change_of(user)
            if (reference.role is Role.IMPORTED and not passes_on) or (change and change.kind == "cosmetic"):
                continue
            lookup = review.base.resolver(old).lookup(old, index)
            guessed = methods_named(old, reference.name) if lookup.partial and isinstance(reference, Member) else []
            for former in (*lookup.symbols, *guessed):
                symbol = None if former.holds(user) else review.in_head(former)
                # An export that is only spelt anew was no use.
                if symbol and not (
                    reference.role is Role.EXPORTED and symbol.name in (symbol.file.facts.exports or ())
                ):
                    found.setdefault(symbol, (old, reference.line))
    for change in review.changes:
        hook = change.old
        if hook and hook.kind is Kind.METHOD and (not change.new or change.new.name != hook.name):
            overrides = filter(None, map(review.in_head, review.base.inheritance.overrides(hook)))
            own = [each for each in overrides if each not in found and not may_override_library(review.head, each)]
            found |= dict.fromkeys(own, (hook.file, hook.line))
    return found


def _methods_named(review: Review, near: SourceFile, name: str) -> list[Symbol]:
    """Those of base that a receiver of unknown type may have."""
    paths = nominated(review.base, near, name)
    files = review.base.load(paths) if len(paths) <= RARE_NAME else []
    methods = [each for file in files for each in file.symbols if each.name == name and each.kind is Kind.METHOD]
    # A guess does not show that the method is our own, and not one that its library base calls.
    return [method for method in methods if not may_override_library(review.base, method)]


def newly_dead(review: Review) -> dict[Symbol, Symbol | None]:
    """What is dead among the added and the abandoned, and what only those use."""
    added = [change.new for change in review.changes if change.new and not change.old]
    own = {symbol for symbol in added if not review.head.is_generated(symbol.path)}
    # No advice is given on generated code. It only matters where it may be the last user of other code.
    names = {symbol.name for symbol in (*own, *review.derived(abandoned))}
    wanted = [symbol for symbol in added if symbol in own or not symbol.file.facts.mentions.keys().isdisjoint(names)]
    judged = [symbol for symbol in wanted if not may_override_library(review.head, symbol)]
    left = [each for each in review.derived(abandoned) if not _may_serve_a_library(review, each)]
    return dead_closure(review.head, [*judged, *left])


def _may_serve_a_library(review: Review, symbol: Symbol) -> bool:
    cls = symbol.parent
    if symbol.kind is not Kind.METHOD or not cls or review.head.language(symbol.file).liveness.is_private(symbol):
        return False
    return is_mixed_into_library_class(review.head, cls, symbol)
