"""How much care a changed symbol asks of its reviewer."""

from moss_review.change.changes import ChangedSymbol
from moss_review.model.report import Risk, Verdict

SEVERAL_CALLERS = 2
MANY_CALLERS = 6


def risk_of(change: ChangedSymbol, callers: int, verdict: Verdict) -> Risk:
    """Points for what changed, for how many depend on it and for the lack of tests. Two are medium, three high."""
    if change.old and not (change.signature_changed or change.body_changed):
        return "low"
    what = 2 if change.signature_changed else 1 if change.body_changed else 0
    points = what + (callers >= SEVERAL_CALLERS) + (callers >= MANY_CALLERS) + 2 * (verdict == "untested")
    return "high" if points >= 3 else "medium" if points == 2 else "low"
