"""Sees that a flaw which several rules find is one finding."""

from moss_review.change.review import Review
from moss_review.checks.security._weaknesses import cwe_name, family, owasp_name
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.report import Severity
from moss_review.model.scanning import Alert


class Ledger:
    """The flaws of one review. Rules run from the gravest down, and the first to enter a flaw keeps it."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._places: dict[tuple[str, int], list[Place]] = {}
        self.critical: list[Place] = []

    def enter(self, rule: str, place: Place, cwe: int, severity: Severity) -> bool:
        """False if the flaw is reported already."""
        known = self._places.setdefault((place.path, family(cwe)), [])
        if cwe and any(place.line <= other.end_line and other.line <= place.end_line for other in known):
            return False
        if self._review.settings.level((rule, rule.partition("/")[0]), place.path) != "off":
            known.append(place)
        if severity is Severity.CRITICAL:
            self.critical.append(place)
        return True

    def claim(self, rule: str, variant: str, alert: Alert) -> Claim | None:
        last = len(self._review.head.lines(alert.path))
        place = Place(alert.path, min(alert.line, last), min(alert.end_line, last))
        if not self.enter(f"{rule}/{variant}", place, alert.cwe, alert.severity):
            return None
        return Claim(
            place,
            symbol_at(self._review, place),
            alert.message,
            severity=alert.severity,
            variant=variant,
            remedy=alert.remedy,
            cwe=cwe_name(alert.cwe),
            owasp=owasp_name(alert.cwe),
        )


def symbol_at(review: Review, place: Place) -> str:
    file = review.head.source(place.path)
    return file.symbol_at(place.line).qualified if file else ""
