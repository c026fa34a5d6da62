"""Turns the claims of rules into findings: applies the settings, then adds context and a fingerprint."""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.ignores import is_ignored
from moss_review.checks.rule import Rule, Selection
from moss_review.driver.duplicates import without_duplicates
from moss_review.driver.folding import folded
from moss_review.index.stored_lines import with_stored_lines
from moss_review.languages.documents import format_of
from moss_review.languages.registry import language_name, supports
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.report import Evidence, Finding, Severity
from moss_review.model.secrets import BLANKS, mask
from moss_review.model.settings import matches

EXCERPT_LINES = 4
EXCERPT_WIDTH = 200
CREDENTIAL_FLAWS = ("CWE-259", "CWE-321")
"""A scanner may know a password that masking does not, so its line is not shown at all."""


def findings_from(review: Review, selection: Selection, claims: Iterable[tuple[Rule, Claim]]) -> list[Finding]:
    findings: dict[tuple[str, Place], Finding] = {}
    occurrences = Counter[str]()
    # A rule that is off must not take a fault from one that is on. An inline ignore silences the fault for all.
    shown = [
        (rule, claim)
        for rule, claim in claims
        if selection.admits(_names(rule, claim))
        and _is_wanted(review, selection, rule, claim)
        and _severity(review, rule, claim)
    ]
    for rule, claim in sorted(without_duplicates(review, shown), key=_order):
        names = _names(rule, claim)
        name, severity = names[0], _severity(review, rule, claim)
        view = rule.view(review)
        if not severity or (claim.ignorable and is_ignored(view, _in_head(view, claim.place), names)):
            continue
        if first := findings.get((name, claim.place)):
            findings[name, claim.place] = _joined(view, first, claim)
            continue
        finding = _finding(view, rule, name, severity, claim)
        # Findings that are alike in all but their line are told apart by their order.
        occurrences[finding.fingerprint] += 1
        digest = blake2b(f"{finding.fingerprint}{occurrences[finding.fingerprint]}".encode(), digest_size=16)
        findings[name, claim.place] = replace(finding, fingerprint=digest.hexdigest())
    return folded(list(findings.values()))


def _is_wanted(review: Review, selection: Selection, rule: Rule, claim: Claim) -> bool:
    """What is off by default must be asked for. A level for all of `bandit` does not ask for its weakest signs."""
    if not (rule.on_request or claim.on_request):
        return True
    names = _names(rule, claim)[:1] if claim.on_request else _names(rule, claim)
    return selection.asks_for(names) or review.settings.level(names, claim.place.path) is not None


def _names(rule: Rule, claim: Claim) -> tuple[str, str, str]:
    """What settings and ignores can call a claim, from the most exact."""
    return f"{rule.name}/{claim.variant}" if claim.variant else rule.name, rule.name, rule.check


def _order(found: tuple[Rule, Claim]) -> tuple[str, int, int]:
    rule, claim = found
    return claim.place.path, claim.place.line, rule.weigh(claim)[0].rank


def _finding(review: Review, rule: Rule, name: str, severity: Severity, claim: Claim) -> Finding:
    """Its fingerprint is still the text that the real one is made from."""
    stated, place = claim.place, _in_head(review, claim.place)
    code = review.base if stated.in_base else review.head
    lines = [] if claim.cwe in CREDENTIAL_FLAWS else code.lines(stated.path)[stated.line - 1 : stated.end_line]
    excerpt = [line[:EXCERPT_WIDTH] for line in lines[:EXCERPT_LINES]]
    file = code.source(stated.path)
    around = file.symbol_at(stated.line) if file else None
    within = around.qualified if around and around.kind is not Kind.MODULE else ""
    identity = mask(claim.identity) or "".join("".join(excerpt[:1]).split())
    shown = review.base if place.in_base else review.head
    document = code.document(stated.path)
    # A fix would replace lines of the stored file with those of the document.
    fix = claim.fix if document.line_map is None else None
    region = document.region_at(stated.line) if document.regions else None
    secrets = code.secrets_on(stated.path, range(stated.line, stated.end_line + 1))
    return Finding(
        check=rule.check,
        rule=name,
        severity=severity,
        path=place.path,
        line=shown.stored_line(place.path, place.line),
        end_line=shown.stored_line(place.path, place.end_line),
        symbol=claim.symbol,
        message=_without(secrets, claim.message),
        evidence=_evidence(review, claim),
        fingerprint=repr((name, place.path, claim.symbol, within, identity)),
        commit=review.base.id if place.in_base else "",
        cause=claim.cause,
        within=within or (region.name if region else ""),
        excerpt=excerpt if place.in_base == stated.in_base else [],
        remedy=claim.remedy,
        # A fix is cut from masked text, and would write the mask into the code.
        fix=None if secrets else fix,
        cwe=claim.cwe,
        owasp=claim.owasp,
        confidence=rule.weigh(claim)[1],
    )


def _evidence(review: Review, claim: Claim) -> list[Evidence]:
    sides = {review.base.id: review.base, "": review.head}
    return [with_stored_lines(item, sides[item.commit]) if item.commit in sides else item for item in claim.evidence]


def _without(secrets: list[bytes], message: str) -> str:
    """Another tool read the file as it is, and may quote a value, or its start, with nothing that marks it."""
    for secret in secrets:
        value = secret.decode(errors="replace")
        if len(value) >= len(BLANKS):
            starts = (re.escape(value[:length]) + "(?=…)" for length in range(len(BLANKS), min(len(value), 300)))
            message = re.sub("|".join([rf"(?<![A-Za-z]){re.escape(value)}(?![A-Za-z])", *starts]), BLANKS, message)
    return message


def _joined(review: Review, finding: Finding, claim: Claim) -> Finding:
    """One place gets one finding from a rule, and it tells all that is wrong there."""
    if claim.message in finding.message:
        return finding
    message, evidence = (
        f"{finding.message} {claim.message}",
        list(dict.fromkeys([*finding.evidence, *_evidence(review, claim)])),
    )
    cause = finding.cause if finding.cause == claim.cause else ""
    return replace(finding, message=message, evidence=evidence, cause=cause, fix=None)


def _in_head(review: Review, place: Place) -> Place:
    if not place.in_base or not (path := review.new_path(place.path)):
        return place
    line = review.line_in_head(place.path, place.line)
    return Place(path, line, line)


def _severity(review: Review, rule: Rule, claim: Claim) -> Severity | None:
    """None if the finding is not to be shown."""
    path, names, stated = claim.place.path, _names(rule, claim), rule.weigh(claim)[0]
    level = review.settings.level(names, path)
    if level == "off" or (matches(review.settings.ignore, path) and review.old_path(path) in (path, None)):
        return None
    if (language := claim.language or language_name(path)) and not supports(language, names):
        return None
    if (format := format_of(path)) and rule.check in format.without:
        return None
    code = review.base if claim.place.in_base else review.head
    # A change chooses its own folder names and header comments, so they cannot hide a failure or a flaw.
    is_advice = stated is not Severity.CRITICAL and rule.check != "security"
    if is_advice and code.is_generated(path):
        return None
    return Severity(level) if level else stated
