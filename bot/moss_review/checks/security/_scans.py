"""Runs the scanners, and weighs their alerts by what else we know."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.change.introduced import function_at, introduced, of_alert
from moss_review.change.review import Review
from moss_review.checks.security._alerts import claim_of
from moss_review.checks.security._focus import sources_of
from moss_review.checks.security._weaknesses import HAZARDS, lowered
from moss_review.model.claims import Claim
from moss_review.model.report import FileDiff, Severity, Skipped
from moss_review.model.scanning import Alert, Scanner, Source, language_of
from moss_review.resolve.codebase import Codebase

if TYPE_CHECKING:
    from moss_review.flow.taint.frame import SinkUse


class Scans:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._sides: dict[str, tuple[list[Source], list[Source]]] = {}
        self._started: list[tuple[Scanner, list[Source], list[Source]]] = []

    def start(self, name: str) -> None:
        for scanner in (scanner for scanner in self._review.tools.scanners if scanner.name == name):
            diffs = [diff for diff in self._review.files if scanner.reads(diff.path)]
            diffs = [diff for diff in diffs if not self._is_only_moved(scanner, diff)]
            for diff in diffs:
                if diff.path not in self._sides:
                    self._sides[diff.path] = sources_of(self._review, diff)
            sides = [self._sides[diff.path] for diff in diffs]
            new = [source for _, sources in sides for source in sources if scanner.could_flag(source)]
            if new and not scanner.is_available():
                reason = f"`{name}` did not run: it is not installed, or has no build for this platform."
                self._review.skipped.append(Skipped("", reason, step=name))
            elif new:
                # Base goes into the same run, which costs far less than a second one would.
                old = [source for sources, _ in sides for source in sources]
                scanner.start([*new, *old])
                self._started.append((scanner, old, new))

    def _is_only_moved(self, scanner: Scanner, diff: FileDiff) -> bool:
        """Whether the scanner is sure to say of the file what it said in its old place."""
        base, head, old, new = self._review.base, self._review.head, diff.old_path, diff.new_path
        if not old or not new or base.blobs.get(old) != head.blobs.get(new):
            return False
        return base.is_test(old) == head.is_test(new) and scanner.reads_alike(old, new)

    def report(self, name: str) -> Iterator[Claim]:
        for scanner, old, new in self._started:
            if scanner.name == name:
                yield from (claim_of(self._review, alert.rule, alert) for alert in self._introduced(scanner, old, new))

    def _introduced(self, scanner: Scanner, old: list[Source], new: list[Source]) -> list[Alert]:
        review = self._review
        after, before = scanner.scan(new), scanner.scan(old)
        for source, scan in zip(new, after, strict=True):
            if scan.unread:
                review.skip(source.path, scan.unread, changed_source=True)
        # Where base could not be read, only the lines that the change wrote are known to be new.
        unread = {review.new_path(source.path) for source, scan in zip(old, before, strict=True) if scan.unread}
        found = [
            weighed
            for scan in after
            for alert in scan.alerts
            if (alert.path not in unread or touches_added_lines(review, alert))
            and (weighed := _weighed(review, review.head, alert))
        ]

        def in_base(paths: list[str]) -> list[Alert]:
            alerts = [alert for scan in before for alert in scan.alerts if alert.path in paths]
            return [weighed for alert in alerts if (weighed := _weighed(review, review.base, alert))]

        return [_by_its_callers(review, alert) for alert in introduced(review, found, in_base, of_alert)]


def touches_added_lines(review: Review, alert: Alert) -> bool:
    added = review.added_lines(alert.path)
    last = min(alert.end_line, len(review.head.lines(alert.path))) if added else 0
    return not added.isdisjoint(range(alert.line, last + 1))


def _weighed(review: Review, code: Codebase, alert: Alert) -> Alert | None:
    """None for a call that is only given constants and checked values."""
    severity = lowered(alert.severity) if code.is_test(alert.path) else alert.severity
    if not severity or ((uses := _uses(review, code, alert)) and not any(use.taints for use in uses)):
        return None
    return replace(alert, severity=severity)


def _by_its_callers(review: Review, alert: Alert) -> Alert:
    from moss_review.checks.security._flows import is_only_given_safe_values

    uses = _uses(review, review.head, alert) if alert.severity is Severity.WARNING else []
    if not uses or not all(is_only_given_safe_values(review, use) for use in uses):
        return alert
    message = f"{alert.message} For now, every caller passes a harmless value."
    return replace(alert, severity=Severity.SUGGESTION, message=message)


def _uses(review: Review, code: Codebase, alert: Alert) -> "list[SinkUse]":
    """What the interpreter knows of the call that an alert is about."""
    function = function_at(code, alert.path, alert.line) if language_of(alert.path) == "python" else None
    if not function or all(cwe != alert.cwe for cwe, _, _ in HAZARDS.values()):
        return []
    from moss_review.checks.security._flows import tracers

    tracer = review.derived(tracers)[code is review.head]
    return [
        use
        for use in tracer.study(function).uses
        if use.function is function and alert.line in use.lines and HAZARDS[use.hazard][0] == alert.cwe
    ]
