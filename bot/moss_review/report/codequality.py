"""GitLab's Code Quality report."""

from moss_review.model.report import Finding, Report, Severity
from moss_review.report import outline

SEVERITIES = {Severity.CRITICAL: "critical", Severity.WARNING: "major", Severity.SUGGESTION: "info"}


def codequality(report: Report) -> list[dict[str, object]]:
    issues = [_issue(finding) for finding in outline.gravest_first(report.findings)]
    if outline.gaps(report):
        issues.insert(0, _notice(report, "partial-review", "minor", outline.omissions(report)))
    if not report.complete:
        issues.insert(0, _notice(report, "incomplete-review", "blocker", outline.failure(report)))
    return issues


def _notice(report: Report, name: str, severity: str, description: str) -> dict[str, object]:
    return {
        "description": description,
        "check_name": name,
        # GitLab hides an issue whose fingerprint is in the target branch's report too.
        "fingerprint": f"{name}-{report.head}",
        "severity": severity,
        "location": {"path": ".", "lines": {"begin": 1, "end": 1}},
    }


def _issue(finding: Finding) -> dict[str, object]:
    first, last = outline.lines_of(finding)
    return {
        "description": outline.statement(finding),
        "check_name": finding.rule,
        "fingerprint": finding.fingerprint,
        "severity": SEVERITIES[finding.severity],
        "location": {"path": finding.path or ".", "lines": {"begin": first, "end": last}},
    }
