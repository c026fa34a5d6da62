"""The report for a terminal or, without colour, for a log or a pipe."""

import re
from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from moss_review.model.prose import counted
from moss_review.model.report import Change, Evidence, Finding, Report, Severity
from moss_review.report import outline
from moss_review.report.escape import clipped, one_line

MOST_CHANGES = 10
MOST_DRIFT = 3
MOST_SKIPPED = 10
MOST_EXCERPTS = 3
MOST_EXCERPT_LINES = 6
LONGEST_SOURCE_LINE = 160

BOLD, DIM, RED, GREEN, YELLOW, BLUE, CYAN = "1", "2", "1;31", "1;32", "1;33", "1;34", "1;36"
SEVERITY_STYLES = {Severity.CRITICAL: RED, Severity.WARNING: YELLOW, Severity.SUGGESTION: CYAN}
RISK_STYLES = {"high": RED, "medium": YELLOW, "low": DIM}


def text(report: Report, *, colour: bool) -> str:
    return (ColourText if colour else PlainText)(report).render()


class PlainText:
    """A line that starts with `path:line:` is a finding; all that belongs to it is indented."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def render(self) -> str:
        sections = [
            self.changes(),
            *map(self.group, outline.grouped(self.report.findings)),
            self.ignores(),
            self.skipped(),
            self.errors(),
            [self.paint(outline.headline(self.report), self.verdict_style())],
        ]
        return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"

    def paint(self, words: str, style: str = "") -> str:
        """Every string of the report passes through here."""
        return one_line(words)

    def verdict_style(self) -> str:
        if not self.report.complete:
            return RED
        if self.report.findings:
            return SEVERITY_STYLES[outline.gravest_first(self.report.findings)[0].severity]
        return GREEN if outline.is_clean(self.report) else YELLOW

    def group(self, group: outline.Group) -> Iterator[str]:
        if len(group.findings) > 1 and group.first.cause:
            yield self.paint(f"{group.first.cause} ({len(group.findings)} places)", BOLD)
        evidence, remedy = group.evidence, group.remedy
        shared = set(evidence)
        for position, finding in enumerate(group.findings):
            yield from self.finding(finding, position)
            own = [item for item in finding.evidence if item not in shared]
            yield from self.advice(own, "" if remedy else finding.remedy)
        yield from self.advice(evidence, remedy)

    def finding(self, finding: Finding, position: int) -> Iterator[str]:
        place = outline.location(finding.path, finding.line)
        where = outline.elsewhere(self.report, finding.commit)
        yield self.paint(f"{place}: {finding.severity} [{finding.rule}] {_message(finding)}{where}")

    def advice(self, evidence: list[Evidence], remedy: str) -> Iterator[str]:
        for item in evidence:
            yield f"  {self.paint('see:', BLUE)} {self.paint(outline.evidence_line(self.report, item))}"
        if remedy:
            yield f"  {self.paint('help:', CYAN)} {self.paint(remedy)}"

    def changes(self) -> Iterator[str]:
        changes = outline.notable_changes(self.report)
        if changes:
            yield self.paint("What changed", BOLD)
        for change in changes[:MOST_CHANGES]:
            yield from self.change(change)
        yield from self.rest(len(changes) - MOST_CHANGES, "  ")

    def change(self, change: Change) -> Iterator[str]:
        kind = " ".join(filter(None, outline.origin(change, str)))
        facts = [self.paint(kind)]
        if change.risk != "low":
            facts.append(self.paint(f"{change.risk} risk", RISK_STYLES[change.risk]))
        if change.verdict == "untested":
            facts.append("untested")
        place = self.paint(f"({outline.location(change.path, change.line)})", DIM)
        yield f"  {self.paint(change.symbol, BOLD)} {place}: {', '.join(facts)}"
        for drift in change.drift[:MOST_DRIFT]:
            yield f"    - {self.paint(drift)}"
        yield from self.rest(len(change.drift) - MOST_DRIFT, "    ")

    def ignores(self) -> Iterator[str]:
        if self.report.ignores:
            yield self.paint(f"{counted(len(self.report.ignores), 'inline ignore')} added", BOLD)
        for item in self.report.ignores:
            place = outline.location(item.path, item.line)
            yield self.paint(f"  {item.rule} at {place}: {item.reason or 'no reason given'}")

    def skipped(self) -> Iterator[str]:
        skipped = outline.skipped_in_order(self.report)
        if skipped:
            yield self.paint("Skipped", BOLD)
        for item in skipped[:MOST_SKIPPED]:
            yield self.paint(f"  {item.path}: {item.reason}" if item.path else f"  {item.reason}")
        yield from self.rest(len(skipped) - MOST_SKIPPED, "  ")

    def errors(self) -> Iterator[str]:
        for error in self.report.errors:
            yield f"{self.paint('error:', RED)} {self.paint(' '.join(error.split()))}"

    def rest(self, count: int, indent: str) -> Iterator[str]:
        if count > 0:
            yield self.paint(f"{indent}and {count} more (see --format json)", DIM)


class ColourText(PlainText):
    """Each finding stands over its source, which is underlined."""

    def paint(self, words: str, style: str = "") -> str:
        return f"\x1b[{style}m{one_line(words)}\x1b[0m" if style else one_line(words)

    def finding(self, finding: Finding, position: int) -> Iterator[str]:
        style = SEVERITY_STYLES[finding.severity]
        label = self.paint(f"{finding.severity}[{finding.rule}]", style)
        yield f"{label} {self.paint(_message(finding), BOLD)}"
        place = outline.location(finding.path, finding.line) + outline.elsewhere(self.report, finding.commit)
        within = self.paint(f" in {finding.within}", DIM) if finding.within else ""
        yield f"  {self.paint('-->', BLUE)} {self.paint(place)}{within}"
        if finding.excerpt and position < MOST_EXCERPTS:
            yield from self.excerpt(finding, style)

    def excerpt(self, finding: Finding, style: str) -> Iterator[str]:
        lines = [_source_line(line) for line in finding.excerpt[:MOST_EXCERPT_LINES]]
        first, last = outline.lines_of(finding)
        width = max(2, len(str(first + len(lines) - 1)))
        margin = self.paint(f"{'':{width}} |", BLUE)
        yield margin
        for number, line in enumerate(lines, first):
            gutter = self.paint(f"{number:{width}} |", BLUE)
            if first < last:
                yield f"{gutter} {self.paint('┃' if number <= last else ' ', style)} {line}"
                continue
            yield f"{gutter} {line}"
            if number == first and (source := line.lstrip()):
                yield f"{margin} {line.removesuffix(source)}{self.paint('^' * _columns(source), style)}"
        if finding.fix:
            for line in re.split("\r?\n", finding.fix.replacement.rstrip("\r\n"))[:MOST_EXCERPT_LINES]:
                yield f"{self.paint('fix'.rjust(width + 1) + '|', GREEN)} {_source_line(line)}"
        yield margin


def _message(finding: Finding) -> str:
    return f"{finding.message} ({outline.MODEL_NOTE})" if outline.by_model(finding) else finding.message


def _source_line(line: str) -> str:
    return one_line(clipped(line.rstrip().expandtabs(4), LONGEST_SOURCE_LINE))


def _columns(source: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else not combining(letter) for letter in source)
