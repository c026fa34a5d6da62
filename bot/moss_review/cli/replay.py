"""Says what the review would have found in the last changes merged to the default branch."""

import argparse
from collections import Counter

from moss_review.cli.console import write
from moss_review.cli.options import add_cache_option, add_selection_options, open_project
from moss_review.git.history import merged_changes
from moss_review.model.errors import ReviewError
from moss_review.model.prose import counted
from moss_review.model.report import Report, Severity
from moss_review.report.escape import json_text, one_line, plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("count", nargs="?", type=int, default=20, metavar="N", help="how many changes (default: 20)")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_selection_options(parser)
    add_cache_option(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.count < 1:
        raise ReviewError("The number of changes must be 1 or more.")
    replayed = []
    with open_project(arguments) as project:
        settings = project.workspace().code
        for change in merged_changes(project.repository, arguments.count):
            report = project.review_with(
                settings,
                base=change.base,
                head=change.head,
                is_merge_base=True,
                only=arguments.only,
                skip=arguments.skip,
            )
            replayed.append((change, report))
            if arguments.format == "text":
                write(_entry(change.head, change.subject, report))
    reports = [report for _, report in replayed]
    if arguments.format == "json":
        changes = [{"commit": change.head, "subject": change.subject, "report": report} for change, report in replayed]
        write(json_text({"changes": changes}))
    else:
        write(_totals(reports))
    return 0 if all(report.complete for report in reports) else 2


def _entry(commit: str, subject: str, report: Report) -> str:
    loud = [finding for finding in report.findings if finding.severity is not Severity.SUGGESTION]
    lines = [f"{finding.severity} {finding.rule} {finding.path}:{finding.line}: {finding.message}" for finding in loud]
    lines += [f"error: {error}" for error in report.errors]
    return plain("\n  ".join([f"{commit[:10]} {one_line(subject)}", *map(one_line, lines)]))


def _totals(reports: list[Report]) -> str:
    blocked = sum(bool(report.count(Severity.CRITICAL)) for report in reports)
    quiet = sum(report.exit_code("warning") == 0 for report in reports)
    rules = Counter(
        (finding.severity.rank, f"{finding.severity} {finding.rule}")
        for report in reports
        for finding in report.findings
    )
    headline = (
        f"\n{counted(len(reports), 'change')}: {blocked} with a critical, {quiet} with nothing above a suggestion."
    )
    return "\n".join([headline, *(f"{count:6} {name}" for (_, name), count in sorted(rules.items()))])
