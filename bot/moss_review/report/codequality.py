"""GitLab's Code Quality report."""

from moss_review.model.report import Finding, Report, Severity
from moss_review.report import outline

SEVERITIES = {Severity.CRITICAL: "critical", Severity.WARNING: "major", Severity.SUGGESTION: "info"}


def codequality(report: Report) -> list[dict[str, object]]:
    issues = [_issue(finding) for finding in outline.gravest_first(report.findings)]
    if not report.complete:
        failure: dict[str, object] = {
            "description": outline.failure(report),
            "check_name": "incomplete-review",
            # GitLab hides an issue whose fingerprint is in the target branch's report too.
            "fingerprint": f"incomplete-review-{report.head}",
            "severity": "blocker",
            "location": {"path": ".", "lines": {"begin": 1, "end": 1}},
        }
        issues.insert(0, failure)
    return issues


def _issue(finding: Finding) -> dict[str, object]:
    first, last = outline.lines_of(finding)
    return {
        "description": outline.statement(finding),
        "check_name": finding.rule,
        "fingerprint": finding.fingerprint,
        "severity": SEVERITIES[finding.severity],
        "location": {"path": finding.path or ".", "lines": {"begin": first, "end": last}},
    }
