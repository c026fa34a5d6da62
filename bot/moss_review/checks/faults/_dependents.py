"""Finds the untouched code in which ty may see harm that `callers` cannot."""

from collections.abc import Hashable, Iterator

from msgspec import Struct

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Collection, Kind, Literal, Member, Text
from moss_review.model.links import Certainty, LinkKind, Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol
from moss_review.model.values import is_vague
from moss_review.resolve.codebase import Codebase

MOST_FILES = 12
SEARCHED_BYTES = 2_000_000


class Dependent(Struct, frozen=True):
    place: Place
    cause: Evidence


def dependents(review: Review) -> dict[str, list[Dependent]]:
    """By file: the uses of what now gives another type, and what may be uses of a removed member."""
    budget = Budget(SEARCHED_BYTES)
    found: dict[str, list[Dependent]] = {}
    for change in review.changes:
        if change.symbol.file.language != "python" or review.head.is_test(change.symbol.path):
            continue
        for each in (*_retyped_uses(review, change, budget), *_unresolved_uses(review, change, budget)):
            if each.place.path.endswith(".py") and (each.place.path in found or len(found) < MOST_FILES):
                found.setdefault(each.place.path, []).append(each)
    return found


def _retyped_uses(review: Review, change: ChangedSymbol, budget: Budget) -> Iterator[Dependent]:
    if not change.old or not change.new or not (change.signature_changed or change.body_changed):
        return
    before, after = _stated_type(review.base, change.old), _stated_type(review.head, change.new)
    if before is None or after is None or before == after:
        return
    cause = Evidence(change.new.path, change.new.line, f"the type of {code(change.new.name)} changed here")
    for link in graph_of(review.head).links_to(change.new, budget, down_to=Certainty.CERTAIN):
        if link.kind is not LinkKind.IMPORT and not review.head.is_test(link.place.path):
            yield Dependent(link.place, cause)


def _unresolved_uses(review: Review, change: ChangedSymbol, budget: Budget) -> Iterator[Dependent]:
    """Where the resolver loses track of a receiver, in files that name its class, ty may not."""
    old, head = change.old, review.head
    cls = old.parent if old and old.is_member else None
    if not old or not cls or (change.new and change.new.name == old.name) or not review.in_head(cls):
        return
    cause = Evidence(old.path, old.line, f"{code(old.qualified)} was here", review.base.id)
    paths = sorted(set(head.containing(old.name)) & set(head.containing(cls.name)))
    for file in head.load(path for path in paths if path.endswith(".py") and budget.admits(path, head.size(path))):
        for _, use in file.references_to(old.name):
            if isinstance(use, Member) and any(map(is_vague, head.resolver(file).values(file, use.owner))):
                yield Dependent(Place.at(file, use), cause)


def _stated_type(side: Codebase, symbol: Symbol) -> Hashable:
    """A function's declared result, or the kind of literal that a constant holds."""
    if symbol.is_callable:
        result = side.syntax(symbol).header.child("return_type")
        return result.key() if result else None
    if symbol.kind not in (Kind.CONSTANT, Kind.FIELD) or not symbol.definition.results:
        return None
    match symbol.file[symbol.definition.results[0]]:
        case Collection(shape=kind) | Literal(type=kind):
            return kind
        case Text():
            return "text"
    return None
