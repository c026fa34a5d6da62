"""Finds the untouched files in which a change of type can do harm."""

from collections.abc import Hashable

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Collection, Kind, Literal, Text
from moss_review.model.links import Certainty, Link, LinkKind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

MOST_FILES = 20
SEARCHED_BYTES = 2_000_000


def dependents(review: Review) -> dict[str, list[Link]]:
    """The uses, by file, of each function or constant that now gives another type. `callers` covers other changes."""
    head, budget = review.head, Budget(SEARCHED_BYTES)
    found: dict[str, list[Link]] = {}
    for change in review.changes:
        if change.symbol.file.language != "python" or not _gives_another_type(review, change):
            continue
        for link in graph_of(head).links_to(change.symbol, budget, down_to=Certainty.CERTAIN):
            path = link.place.path
            is_typed = link.kind is not LinkKind.IMPORT and path.endswith(".py") and not head.is_test(path)
            if is_typed and (path in found or len(found) < MOST_FILES):
                found.setdefault(path, []).append(link)
    return found


def _gives_another_type(review: Review, change: ChangedSymbol) -> bool:
    if not change.old or not change.new or not (change.signature_changed or change.body_changed):
        return False
    before, after = _stated_type(review.base, change.old), _stated_type(review.head, change.new)
    return before is not None and after is not None and before != after


def _stated_type(code: Codebase, symbol: Symbol) -> Hashable:
    """A function's declared result, or the kind of literal that a constant holds."""
    if symbol.is_callable:
        result = code.syntax(symbol).header.child("return_type")
        return result.key() if result else None
    if symbol.kind not in (Kind.CONSTANT, Kind.FIELD) or not symbol.definition.results:
        return None
    match symbol.file[symbol.definition.results[0]]:
        case Collection(shape=kind) | Literal(type=kind):
            return kind
        case Text():
            return "text"
    return None
