"""What every view says, and in which order."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec import Struct

from moss_review.model.prose import counted, listed
from moss_review.model.report import Change, Evidence, Finding, Report, Severity, Skipped

T = TypeVar("T")

RISKS = ("high", "medium", "low")
CALLABLES = {"function", "method"}
MODEL_NOTE = "a language model's opinion"
STEP_NAME = re.compile(r"[a-z][a-z-]{0,29}")
MOST_STEP_NAMES = 6


class Group(Struct, frozen=True):
    """Findings of one severity with one cause."""

    findings: list[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def evidence(self) -> list[Evidence]:
        """What all of them point at."""
        common = set(self.first.evidence).intersection(*(finding.evidence for finding in self.findings))
        return distinct(item for item in self.first.evidence if item in common)

    @property
    def remedy(self) -> str:
        """The remedy, if all of them have the same."""
        return self.first.remedy if all(item.remedy == self.first.remedy for item in self.findings) else ""


def distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def by_model(finding: Finding) -> bool:
    return finding.rule.startswith("llm/")


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.severity.rank, by_model(finding)))


def grouped(findings: Iterable[Finding]) -> list[Group]:
    groups: dict[object, Group] = {}
    for finding in gravest_first(findings):
        key = finding.severity, by_model(finding), finding.cause or (finding.rule, finding.message)
        groups.setdefault(key, Group([])).findings.append(finding)
    return list(groups.values())


def notable_changes(report: Report) -> list[Change]:
    """What changed in substance outside the tests, riskiest first."""
    changes = [change for change in report.changes if change.kind != "cosmetic" and not change.in_test]
    return sorted(changes, key=lambda change: (RISKS.index(change.risk), not change.drift))


def origin(change: Change, quote: Callable[[str], str]) -> tuple[str, str]:
    """The word for a change and, if the symbol had another place or name, which."""
    if not change.moved_from:
        return change.kind, ""
    path, _, former = change.moved_from.rpartition("::")
    if path != change.path:
        return "moved", f"from {quote(change.moved_from)}"
    if former == change.symbol:
        return "moved", "within its file"
    has_same_name = former.rpartition(".")[2] == change.symbol.rpartition(".")[2]
    return "moved" if has_same_name else "renamed", f"from {quote(former)}"


def skipped_in_order(report: Report) -> list[Skipped]:
    """Changed source first, then steps, then other files."""
    return sorted(report.skipped, key=lambda item: (not item.changed_source, bool(item.path)))


def is_clean(report: Report) -> bool:
    """Whether everything that matters was reviewed and nothing was found."""
    return report.complete and not report.findings and not gaps(report)


def verdict(report: Report) -> str:
    counts = [
        f"{count} critical" if severity == Severity.CRITICAL else counted(count, severity)
        for severity in Severity
        if (count := report.count(severity))
    ]
    found = ", ".join(counts)
    if not report.complete:
        return f"review incomplete, {found} so far" if found else "review incomplete"
    return found or ("no findings in what was reviewed" if gaps(report) else "no findings")


def gaps(report: Report) -> list[str]:
    """What was left out that a reader would assume was reviewed."""
    files = len({item.path for item in report.skipped if item.changed_source})
    steps = [item.step for item in report.skipped if not item.path and not item.changed_source]
    # A saved report may be forged, and a headline is not escaped.
    names = ", ".join(distinct(filter(STEP_NAME.fullmatch, steps))[:MOST_STEP_NAMES])
    found = [f"{counted(files, 'changed source file')} skipped"] if files else []
    if steps:
        found.append(f"{counted(len(steps), 'step')} skipped" + (f" ({names})" if names else ""))
    return found


def extent(report: Report) -> str:
    if changes := notable_changes(report):
        noun = "function" if all(change.symbol_kind in CALLABLES for change in changes) else "symbol"
        return f"{counted(len(changes), noun)} changed"
    return f"{counted(len(report.files), 'file')} changed" if report.files else ""


def tests_run(report: Report) -> str:
    if not (run := report.test_run):
        return ""
    ran = f"{counted(run.ran, 'test')} ran" if run.ran else "no test ran"
    failed = f", {run.failed} failed" if run.failed else ""
    return f"{ran}{failed}, {run.newly_skipped or 'none'} newly skipped"


def headline(report: Report) -> str:
    return " · ".join(
        filter(None, [f"moss-review: {verdict(report)}", *gaps(report), extent(report), tests_run(report)])
    )


def failure(report: Report) -> str:
    """For formats that hold only findings, where an empty list would read as a pass."""
    return " ".join(["The review is incomplete.", *report.errors])


def omissions(report: Report) -> str:
    """The `gaps`, by name."""
    names = [
        f"{item.path} ({item.reason})" if item.path else item.reason
        for item in skipped_in_order(report)
        if item.changed_source or not item.path
    ]
    return f"{listed(gaps(report))}: {listed(names)}"


def location(path: str, line: int) -> str:
    return f"{path}:{line}" if line > 0 else path


def elsewhere(report: Report, commit: str) -> str:
    """Words to follow a location whose lines do not count in head."""
    if commit in ("", report.head):
        return ""
    return " (before the change)" if commit == report.base else f" (at {commit[:7]})"


def lines_of(finding: Finding) -> tuple[int, int]:
    """Its first and last line, as other tools insist on them: from 1, and in order."""
    first = max(1, finding.line)
    return first, max(first, finding.end_line)


def statement(finding: Finding) -> str:
    """The finding in full, for formats with one field of text."""
    parts = [finding.message, finding.remedy, f"({MODEL_NOTE})" if by_model(finding) else ""]
    return " ".join(filter(None, parts))


def evidence_line(report: Report, item: Evidence) -> str:
    return f"{location(item.path, item.line)}{elsewhere(report, item.commit)}: {item.note}"
