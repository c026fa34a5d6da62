"""What the templates see. Every string here is finished Markdown, so no template can forget to escape."""

import re
from collections.abc import Callable, Collection

from msgspec import Struct

from moss_review.model.report import Change, Evidence, Finding, Ignore, Report, Severity, Skipped
from moss_review.report import outline
from moss_review.report.escape import clipped
from moss_review.report.markdown import code, linked, prose

Link = Callable[[str, str, int], str]
"""Makes a permanent link from a commit, a path and a line."""

ICONS = {Severity.CRITICAL: "🔴", Severity.WARNING: "🟡", Severity.SUGGESTION: "🔵"}
MOST_EVIDENCE = 6
MOST_DRIFT = 4
MOST_TESTS = 3
MOST_RULES = 4
LONGEST_TAG = 100
LONGEST_LINKED_PATH = 300
COMMIT = re.compile(r"[0-9a-f]{0,64}")
FIRST_SENTENCE = re.compile(r"((?:[^`]|`[^`]*`)+?)(?<!e\.g)(?<!i\.e)\.(?: (?=[A-Z`])(.*))?")


class PlaceView(Struct, frozen=True, kw_only=True):
    location: str
    within: str
    outside_diff: bool
    new: bool
    message: str
    """Empty, like the evidence and the remedy, where the group says it for all its places."""
    evidence: list[str]
    remedy: str


class GroupView(Struct, frozen=True, kw_only=True):
    severity: str
    icon: str
    title: str
    detail: str
    count: int
    outside_diff: int
    new: bool
    by_model: bool
    places: list[PlaceView]
    uniform: bool
    """Whether the places differ in nothing but where they are."""
    evidence: list[str]
    remedy: str
    tags: list[str]


class ChangeView(Struct, frozen=True, kw_only=True):
    symbol: str
    location: str
    kind: str
    drift: list[str]
    risk: str
    verdict: str
    tests: list[str]
    more_tests: bool


class Layout:
    def __init__(self, report: Report, link: Link | None, new: Collection[str] = ()) -> None:
        self.report = report
        self.link = link
        self.new = new
        self.edited = {file.path for file in report.files}
        self.deleted = {file.path for file in report.files if file.new_path is None}

    def location(self, path: str, line: int, commit: str = "") -> str:
        label = outline.location(path, line)
        commit = commit or self.report.head
        # Dots or a made-up commit would lead the link out of the repository.
        inside = not {"", ".", ".."} & set(re.split(r"[/\\]", path)) and COMMIT.fullmatch(commit)
        if self.link and inside and path.isprintable() and len(path) <= LONGEST_LINKED_PATH:
            return linked(label, self.link(commit, path, max(1, line)))
        return code(label)

    def group(self, group: outline.Group, shown: list[Finding]) -> GroupView:
        """A group, with the places of the findings that there is room for."""
        first, evidence, remedy = group.first, group.evidence, group.remedy
        one_message = all(finding.message == first.message for finding in group.findings)
        title, detail = _first_sentence(prose(first.message)) if one_message else (prose(first.cause), "")
        all_new = all(finding.fingerprint in self.new for finding in group.findings)
        shared = set(evidence)
        places = [
            PlaceView(
                location=self.location(finding.path, finding.line, finding.commit),
                within=_within(finding),
                outside_diff=self.is_outside_diff(finding),
                new=finding.fingerprint in self.new and not all_new,
                message="" if one_message else prose(finding.message),
                evidence=self.evidence([item for item in finding.evidence if item not in shared]),
                remedy="" if remedy else prose(finding.remedy),
            )
            for finding in shown
        ]
        rules = outline.distinct(finding.rule for finding in group.findings)[:MOST_RULES]
        return GroupView(
            severity=first.severity.value,
            icon=ICONS[first.severity],
            title=title or code(first.rule),
            detail=detail,
            count=len(group.findings),
            outside_diff=sum(map(self.is_outside_diff, group.findings)),
            new=all_new,
            by_model=outline.by_model(first),
            places=places,
            uniform=not any(place.message or place.evidence or place.remedy for place in places),
            evidence=self.evidence(evidence),
            remedy=prose(remedy),
            tags=[prose(clipped(tag, LONGEST_TAG)) for tag in [*rules, first.cwe, first.owasp] if tag],
        )

    def is_outside_diff(self, finding: Finding) -> bool:
        return bool(self.edited) and finding.path not in self.edited

    def evidence(self, items: list[Evidence]) -> list[str]:
        lines = []
        for item in items[:MOST_EVIDENCE]:
            note, place = prose(item.note).removesuffix("."), self.location(item.path, item.line, item.commit)
            lines.append(f"{note} ({place})" if note else place)
        return _with_rest(lines, len(items))

    def change(self, change: Change) -> ChangeView:
        commit = self.report.base if change.path in self.deleted else ""
        drift = _with_rest([prose(words) for words in change.drift[:MOST_DRIFT]], len(change.drift))
        kind, origin = outline.origin(change, code)
        return ChangeView(
            symbol=code(change.symbol),
            location=self.location(change.path, change.line, commit),
            kind=kind,
            drift=[origin, *drift] if origin else drift,
            risk=change.risk,
            verdict=change.verdict,
            tests=[code(test) for test in change.tests[:MOST_TESTS]],
            more_tests=len(change.tests) > MOST_TESTS,
        )

    def skipped(self, item: Skipped) -> str:
        subject = code(item.path) or "A step"
        return f"{subject}{' (changed source)' if item.changed_source else ''}: {prose(item.reason)}"

    def ignore(self, item: Ignore) -> str:
        # The reason is the author's own text, so all of it is code.
        reason = code(item.reason) or "no reason given"
        return f"{self.location(item.path, item.line)} ignores {code(item.rule)}: {reason}"


def _within(finding: Finding) -> str:
    obvious = finding.within == "<module>" or f"`{finding.within}`" in finding.message
    return "" if obvious else code(finding.within)


def _first_sentence(markdown: str) -> tuple[str, str]:
    match = FIRST_SENTENCE.fullmatch(markdown)
    return (match[1].strip(), match[2] or "") if match else (markdown, "")


def _with_rest(shown: list[str], total: int) -> list[str]:
    return [*shown, f"and {total - len(shown)} more"] if total > len(shown) else shown
