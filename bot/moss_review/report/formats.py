"""The formats of a report. Each is imported when asked for, since Jinja alone takes longer than most."""

from collections.abc import Mapping

from moss_review.model.errors import ReviewError
from moss_review.model.report import Report
from moss_review.report.escape import json_text

FORMATS = ("text", "markdown", "json", "sarif", "codequality", "github", "rdjson")


def render(
    report: Report,
    format: str,
    *,
    colour: bool = False,
    templates: Mapping[str, str] | None = None,
    descriptions: Mapping[str, str] | None = None,
) -> str:
    """The report as text that ends in a line break and is safe to print.

    `templates` maps a template's file name to a team's own version, for Markdown.
    `descriptions` maps a rule's name to its documentation, for SARIF.
    """
    match format:
        case "text":
            from moss_review.report.text import text

            return text(report, colour=colour)
        case "markdown":
            from moss_review.report.comment import summary

            return summary(report, templates=templates) + "\n"
        case "json":
            return json_text(report)
        case "sarif":
            from moss_review.report.sarif import sarif

            return json_text(sarif(report, descriptions or {}))
        case "codequality":
            from moss_review.report.codequality import codequality

            return json_text(codequality(report))
        case "github":
            from moss_review.report.annotations import annotations

            return annotations(report)
        case "rdjson":
            from moss_review.report.rdjson import rdjson

            return json_text(rdjson(report))
    raise ReviewError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
