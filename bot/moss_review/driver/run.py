"""Runs the chosen rules and assembles the report. A step that crashes costs only its own results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from moss_review.change.files import is_reviewed
from moss_review.change.review import Review
from moss_review.checks.ignores import added_ignores
from moss_review.checks.rule import Rule, Selection
from moss_review.driver.findings import findings_from
from moss_review.driver.merge import only_in_merge
from moss_review.driver.summary import describe_changes
from moss_review.driver.unread import list_unread
from moss_review.index.stored_lines import with_stored_lines
from moss_review.model.claims import Claim
from moss_review.model.errors import ReviewError, describe_crash
from moss_review.model.report import Change, Finding, Report
from moss_review.model.secrets import mask_strings


def run_rules(review: Review, selection: Selection, merge: Callable[[], Review | None]) -> Report:
    errors: list[str] = []
    has_source = False
    with _recording(errors, "Reading the changed files"):
        review.set_aside_unaltered()
        has_source = bool(review.sources)
    rules = selection.to_run(review.settings.switched_on())
    for rule in rules:
        if rule.prepare:
            with _recording(errors, f"The rule `{rule.name}`"), _naming(review, rule.name):
                rule.prepare(review)
    changes: list[Change] = []
    with _recording(errors, "Describing the changes"):
        changes = describe_changes(review, with_tests=selection.has("tests"))
    # The language model comes last, so that it can be told what is known already.
    review.findings = _findings(review, selection, [rule for rule in rules if rule.check != "llm"], errors)
    opinions = _findings(review, selection, [rule for rule in rules if rule.check == "llm"], errors)
    findings = review.findings + opinions
    on_merge = [rule for rule in rules if rule.on_merge]
    with _recording(errors, "Checking the merge with the target branch"), _naming(review, "merge"):
        if on_merge and has_source and (merged := merge()):
            merged.set_aside_unaltered()
            findings += only_in_merge(review, merged, findings, _findings(merged, selection, on_merge, errors))
    with _recording(errors, "Listing the skipped files"):
        errors += list_unread(review)
    report = Report(
        base=review.base.id,
        head=review.head.id,
        complete=not errors,
        changes=with_stored_lines(changes, review.head),
        findings=sorted(
            findings, key=lambda finding: (finding.severity.rank, finding.path, finding.line, finding.rule)
        ),
        skipped=review.skipped,
        errors=errors,
        ignores=with_stored_lines(list(added_ignores(review)), review.head),
        files=[file for file in review.diff.files if is_reviewed(review.settings, file)],
        test_run=review.test_run,
    )
    # No credential leaves in a report, whichever rule quoted it.
    return msgspec.convert(mask_strings(msgspec.to_builtins(report)), Report)


def _findings(review: Review, selection: Selection, rules: list[Rule], errors: list[str]) -> list[Finding]:
    claims: list[tuple[Rule, Claim]] = []
    for rule in rules:
        with _recording(errors, f"The rule `{rule.name}`"), _naming(review, rule.name):
            for claim in rule.find(review):
                claims.append((rule, claim))
                review.claims.setdefault(rule.check, []).append(claim)
    return findings_from(review, selection, claims)


@contextmanager
def _recording(errors: list[str], step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = str(error) if isinstance(error, ReviewError) else f"{step} crashed: {describe_crash(error)}"
        if message not in errors:
            errors.append(message)


@contextmanager
def _naming(review: Review, step: str) -> Iterator[None]:
    """Says which step it was that left something out, for the headline."""
    start = len(review.skipped)
    try:
        yield
    finally:
        review.skipped[start:] = [
            each if each.path or each.step else replace(each, step=step) for each in review.skipped[start:]
        ]
