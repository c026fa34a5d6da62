"""The Reviewdog Diagnostic Format."""

from moss_review.model.report import Finding, Report, Severity
from moss_review.report import outline

SEVERITIES = {Severity.CRITICAL: "ERROR", Severity.WARNING: "WARNING", Severity.SUGGESTION: "INFO"}


def rdjson(report: Report) -> dict[str, object]:
    diagnostics = [_diagnostic(report, finding) for finding in outline.gravest_first(report.findings)]
    if outline.gaps(report):
        diagnostics.insert(0, _notice("partial-review", "INFO", outline.omissions(report)))
    if not report.complete:
        diagnostics.insert(0, _notice("incomplete-review", "ERROR", outline.failure(report)))
    return {"source": {"name": "moss-review"}, "diagnostics": diagnostics}


def _notice(name: str, severity: str, message: str) -> dict[str, object]:
    return {"message": message, "severity": severity, "code": {"value": name}}


def _diagnostic(report: Report, finding: Finding) -> dict[str, object]:
    lines = _range(*outline.lines_of(finding))
    diagnostic: dict[str, object] = {
        "message": outline.statement(finding),
        "location": {"path": finding.path, "range": lines},
        "severity": SEVERITIES[finding.severity],
        "code": {"value": finding.rule},
        "related_locations": [
            {
                "message": item.note + outline.elsewhere(report, item.commit),
                "location": {"path": item.path, "range": _range(max(1, item.line), max(1, item.line))},
            }
            for item in finding.evidence
        ],
    }
    if finding.fix and not outline.elsewhere(report, finding.commit):
        diagnostic["suggestions"] = [{"range": lines, "text": finding.fix.replacement.removesuffix("\n")}]
    return diagnostic


def _range(first: int, last: int) -> dict[str, object]:
    """With no columns, it stands for whole lines."""
    return {"start": {"line": first}, "end": {"line": last}}
