"""Cuts a report down to one part of a monorepo."""

from msgspec.structs import replace

from moss_review.model.report import Report
from moss_review.model.settings import matches


def narrowed(report: Report, patterns: tuple[str, ...]) -> Report:
    """A finding stays if it lands in that part or is caused there."""
    if not patterns:
        return report
    findings = [
        finding
        for finding in report.findings
        if any(matches(patterns, place.path) for place in finding.evidence) or matches(patterns, finding.path)
    ]
    return replace(
        report,
        findings=findings,
        changes=[change for change in report.changes if matches(patterns, change.path)],
        skipped=[item for item in report.skipped if not item.path or matches(patterns, item.path)],
        ignores=[item for item in report.ignores if matches(patterns, item.path)],
    )
