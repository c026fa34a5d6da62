"""Sees that a fault which several rules find is one finding."""

from moss_review.change.review import Review
from moss_review.checks.rule import Rule
from moss_review.model.claims import Claim


def without_duplicates(review: Review, claims: list[tuple[Rule, Claim]]) -> list[tuple[Rule, Claim]]:
    """Claims are about one fault if they name the same `fault` and share a line. The best told is kept."""
    kept: list[tuple[Rule, Claim]] = []
    teller: dict[tuple[str, str, bool, int], tuple[str, str]] = {}
    for rule, claim in sorted(claims, key=_merit):
        place, name = claim.place, (rule.name, claim.variant)
        lines = range(place.line, place.end_line + 1) if claim.fault else ()
        code = rule.view(review).base if place.in_base else rule.view(review).head
        spots = [(claim.fault, place.path, place.in_base, code.stored_line(place.path, line)) for line in lines]
        if all(teller.get(spot, name) == name for spot in spots):
            teller.update(dict.fromkeys(spots, name))
            kept.append((rule, claim))
    return kept


def _merit(found: tuple[Rule, Claim]) -> tuple[int, int, bool, bool, bool]:
    """The gravest and surest first, then the one that helps the author most."""
    rule, claim = found
    severity, confidence = rule.weigh(claim)
    return severity.rank, confidence.rank, not claim.evidence, not claim.fix, not claim.remedy
