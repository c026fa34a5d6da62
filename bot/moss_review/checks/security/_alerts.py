"""Restates what another tool says as a claim."""

from moss_review.change.review import Review
from moss_review.checks.security._weaknesses import cwe_name, fault_name, owasp_name
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.scanning import Alert


def claim_of(review: Review, variant: str, alert: Alert) -> Claim:
    last = len(review.head.lines(alert.path))
    place = Place(alert.path, min(alert.line, last), min(alert.end_line, last))
    return Claim(
        place,
        symbol_at(review, place),
        alert.message,
        severity=alert.severity,
        variant=variant,
        remedy=alert.remedy,
        cwe=cwe_name(alert.cwe),
        owasp=owasp_name(alert.cwe),
        fault=fault_name(alert.cwe),
    )


def symbol_at(review: Review, place: Place) -> str:
    file = review.head.source(place.path)
    return file.symbol_at(place.line).qualified if file else ""
