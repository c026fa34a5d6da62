"""GitHub workflow commands, which put findings beside the diff and need no token."""

from collections import Counter

from moss_review.model.report import Finding, Report, Severity
from moss_review.report import outline
from moss_review.report.escape import clipped, one_line

LEVELS = {Severity.CRITICAL: "error", Severity.WARNING: "warning", Severity.SUGGESTION: "notice"}
MOST_PER_LEVEL = 10
LONGEST_MESSAGE = 4_096
MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(report: Report) -> str:
    """GitHub keeps ten of each level from a step. The findings past those become lines of the log."""
    lines = []
    used: Counter[str] = Counter()
    if not report.complete:
        lines.append(_command("error", {"title": "moss-review"}, [outline.failure(report)]))
        used["error"] += 1
    if outline.gaps(report):
        lines.append(_command("warning", {"title": "moss-review"}, [outline.omissions(report)]))
        used["warning"] += 1
    for finding in outline.gravest_first(report.findings):
        level = LEVELS[finding.severity]
        used[level] += 1
        if used[level] <= MOST_PER_LEVEL:
            lines.append(_annotation(report, finding))
        else:
            lines.append(one_line(f"{finding.severity} [{finding.rule}] {_placed(report, finding)}"))
    return "\n".join([*lines, outline.headline(report)]) + "\n"


def _annotation(report: Report, finding: Finding) -> str:
    properties = {"title": f"moss-review: {finding.rule}"}
    if outline.elsewhere(report, finding.commit):
        # An annotation marks a line of head, and this is none.
        message = _placed(report, finding)
    else:
        first, last = outline.lines_of(finding)
        properties = {"file": finding.path, "line": str(first), "endLine": str(last), **properties}
        message = outline.statement(finding)
    evidence = [outline.evidence_line(report, item) for item in finding.evidence]
    return _command(LEVELS[finding.severity], properties, [message, *evidence])


def _placed(report: Report, finding: Finding) -> str:
    place = outline.location(finding.path, finding.line) + outline.elsewhere(report, finding.commit)
    return f"{place}: {outline.statement(finding)}"


def _command(level: str, properties: dict[str, str], lines: list[str]) -> str:
    fields = ",".join(f"{key}={one_line(text).translate(PROPERTY_ESCAPES)}" for key, text in properties.items())
    message = clipped("\n".join(map(one_line, lines)), LONGEST_MESSAGE)
    return f"::{level} {fields}::{message.translate(MESSAGE_ESCAPES)}"
