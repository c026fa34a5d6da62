"""Says in plain words how a changed symbol now behaves differently. It rests on the shared forms alone."""

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift.comparison import Comparison
from moss_review.change.drift.difference import Aspect, Difference
from moss_review.change.review import Review
from moss_review.model.prose import counted
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form

__all__ = ["Aspect", "Comparison", "Difference", "comparison", "describe", "differences"]

MOST_SENTENCES = 5
MOST_TYPES = 2


def _comparisons(review: Review) -> dict[Symbol, Comparison]:
    return {
        change.new: Comparison(review, change, change.old, change.new)
        for change in review.changes
        if change.old and change.new and (change.signature_changed or change.body_changed)
    }


def comparison(review: Review, change: ChangedSymbol) -> Comparison | None:
    """None for a symbol that was added or removed, or that means what it meant."""
    return review.derived(_comparisons).get(change.symbol)


def differences(review: Review, change: ChangedSymbol) -> list[Difference]:
    """Most important first."""
    found = comparison(review, change)
    return found.differences if found else []


def describe(review: Review, change: ChangedSymbol) -> list[str]:
    """A few short sentences, most important first."""
    sentences = _sentences(differences(review, change))
    if len(sentences) > MOST_SENTENCES:
        sentences[MOST_SENTENCES - 1 :] = [counted(len(sentences) - MOST_SENTENCES + 1, "more difference")]
    return sentences


def _sentences(found: list[Difference]) -> list[str]:
    """One name that stands for another in many statements is told once, and many new types are counted."""
    told: dict[object, str] = {}
    types = sum(each.aspect is Aspect.TYPE for each in found)
    for each in found:
        if each.aspect is Aspect.TYPE and types > MOST_TYPES:
            told[Aspect.TYPE] = f"{types} declared types changed"
        elif each.old and each.new and each.old.form == each.new.form == Form.NAME:
            told.setdefault((each.old.token, each.new.token), each.text)
        else:
            told[each.text] = each.text
    return list(told.values())
