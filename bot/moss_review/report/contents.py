"""Chooses what the comment holds when it cannot hold everything."""

from collections import Counter
from enum import IntEnum

from moss_review.model.prose import counted, listed
from moss_review.model.report import Severity
from moss_review.report import outline
from moss_review.report.affected import diagram
from moss_review.report.layout import GroupView, Layout
from moss_review.report.markdown import prose

MOST_UNFOLDED = 6
MOST_ROWS = 50
FEW = 5
FEW_CAUSES = 20
FEW_OF_A_RULE = 3


class Turn(IntEnum):
    """The order in which items get room. A few of each kind come before all of one kind."""

    CAVEATS = 0
    FIRST_CRITICALS = 1
    FIRST_WARNINGS = 2
    OVERVIEW = 3
    CRITICALS = 4
    DETAIL = 5
    WARNINGS = 6
    REST = 7


TURNS = {
    Severity.CRITICAL: (Turn.FIRST_CRITICALS, Turn.CRITICALS),
    Severity.WARNING: (Turn.FIRST_WARNINGS, Turn.WARNINGS),
    Severity.SUGGESTION: (Turn.DETAIL, Turn.REST),
}


class Contents:
    """The report's items in one queue. Each belongs to a list, named or, for a group's places, numbered."""

    def __init__(self, layout: Layout) -> None:
        report = layout.report
        self.layout = layout
        self.groups = _varied(outline.grouped(report.findings))
        self.changes = outline.notable_changes(report)
        self.skipped = outline.skipped_in_order(report)
        self.diagram = diagram(report)
        self.queue: list[tuple[Turn, str | int]] = []
        self.enqueue("errors", len(report.errors), Turn.CAVEATS, Turn.REST)
        self.enqueue("ignores", len(report.ignores), Turn.CAVEATS, Turn.DETAIL)
        self.enqueue("skipped", min(len(self.skipped), MOST_ROWS), Turn.CAVEATS, Turn.REST)
        self.enqueue("changes", min(len(self.changes), MOST_ROWS), Turn.OVERVIEW, Turn.DETAIL)
        self.enqueue("diagram", bool(self.diagram), Turn.OVERVIEW, Turn.REST)
        causes: Counter[Severity] = Counter()
        for number, group in enumerate(self.groups):
            severity = group.first.severity
            causes[severity] += 1
            early, late = TURNS[severity]
            self.enqueue(number, len(group.findings), early if causes[severity] <= FEW_CAUSES else late, late)
        self.queue.sort(key=lambda item: item[0])

    def __len__(self) -> int:
        return len(self.queue)

    def enqueue(self, name: str | int, count: int, first_few: Turn, others: Turn) -> None:
        self.queue += [(first_few if position < FEW else others, name) for position in range(count)]

    def first(self, items: int) -> dict[str, object]:
        """The template's variables when there is room for this many items."""
        layout, report = self.layout, self.layout.report
        room = Counter(name for _, name in self.queue[:items])
        groups = [
            layout.group(group, group.findings[: room[number]])
            for number, group in enumerate(self.groups)
            if room[number]
        ]
        problems = [group for group in groups if group.severity != Severity.SUGGESTION]
        return {
            "errors": [prose(error) for error in report.errors[: room["errors"]]],
            "findings": problems[:MOST_UNFOLDED],
            "more_findings": problems[MOST_UNFOLDED:],
            "suggestions": groups[len(problems) :],
            "changes": [layout.change(change) for change in self.changes[: room["changes"]]],
            "diagram": self.diagram if room["diagram"] else "",
            "skipped": [layout.skipped(item) for item in self.skipped[: room["skipped"]]],
            "ignores": [layout.ignore(item) for item in report.ignores[: room["ignores"]]],
            "totals": {
                "changes": len(self.changes),
                "skipped": len(self.skipped),
                "skipped_steps": sum(not item.path for item in self.skipped),
                "ignores": len(report.ignores),
            },
            "left_out": self.left_out(room, groups),
        }

    def left_out(self, room: Counter[str | int], groups: list[GroupView]) -> str:
        report = self.layout.report
        shown = Counter(group.severity for group in groups for _ in group.places)
        missing = {
            "error": len(report.errors) - room["errors"],
            "critical finding": report.count(Severity.CRITICAL) - shown[Severity.CRITICAL],
            "warning": report.count(Severity.WARNING) - shown[Severity.WARNING],
            "suggestion": report.count(Severity.SUGGESTION) - shown[Severity.SUGGESTION],
            "changed symbol": len(self.changes) - room["changes"],
            "skipped file": len(self.skipped) - room["skipped"],
            "inline ignore": len(report.ignores) - room["ignores"],
            "diagram": bool(self.diagram) - room["diagram"],
        }
        return listed([counted(count, noun) for noun, count in missing.items() if count], len(missing))


def _varied(groups: list[outline.Group]) -> list[outline.Group]:
    """In a long list, one busy rule must not push the other rules out of sight."""
    if len(groups) <= MOST_UNFOLDED:
        return groups
    seen: Counter[tuple[Severity, str]] = Counter()

    def rank(group: outline.Group) -> tuple[int, bool]:
        seen[key := (group.first.severity, group.first.rule)] += 1
        return group.first.severity.rank, seen[key] > FEW_OF_A_RULE

    return sorted(groups, key=rank)
