"""Turns the claims of rules into findings: applies the settings, then adds context and a fingerprint."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

from msgspec.structs import replace

from moss_review.analysis.review import Review
from moss_review.checks.ignores import is_ignored
from moss_review.checks.rule import Claim, Place, Rule, Selection
from moss_review.languages.registry import language_name, supports
from moss_review.model.facts import Kind
from moss_review.model.report import Finding, Severity
from moss_review.model.secrets import mask
from moss_review.model.settings import matches

EXCERPT_LINES = 4
EXCERPT_WIDTH = 200


def findings_from(review: Review, selection: Selection, claims: Iterable[tuple[Rule, Claim]]) -> list[Finding]:
    findings: dict[tuple[str, Place], Finding] = {}
    occurrences = Counter[tuple[str, ...]]()
    for rule, claim in sorted(
        claims,
        key=lambda found: (
            found[1].place.path,
            found[1].place.line,
            (found[1].severity or found[0].severity).rank,
        ),
    ):
        name = f"{rule.name}/{claim.variant}" if claim.variant else rule.name
        place = _in_head(review, claim.place)
        names = (name, rule.name, rule.check)
        severity = _severity(review, rule, claim, names)
        key = name, claim.place
        if not severity or not selection.admits(names) or is_ignored(review, place, names):
            continue
        if first := findings.get(key):
            findings[key] = _joined(first, claim)
            continue
        code = review.base if claim.place.in_base else review.head
        lines = code.masked_lines(claim.place.path)
        excerpt = [line[:EXCERPT_WIDTH] for line in lines[claim.place.line - 1 : claim.place.end_line][:EXCERPT_LINES]]
        file = code.source(claim.place.path)
        within = file.symbol_at(claim.place.line) if file else None
        enclosing = within.qualified if within and within.kind is not Kind.MODULE else ""
        identity = (
            name,
            place.path,
            claim.symbol,
            enclosing,
            mask(claim.identity) or "".join("".join(excerpt[:1]).split()),
        )
        occurrences[identity] += 1
        findings[key] = Finding(
            check=rule.check,
            rule=name,
            severity=severity,
            path=place.path,
            line=place.line,
            end_line=place.end_line,
            symbol=claim.symbol,
            message=claim.message,
            evidence=list(claim.evidence),
            fingerprint=blake2b(repr((identity, occurrences[identity])).encode(), digest_size=16).hexdigest(),
            commit=review.base.id if place.in_base else "",
            cause=claim.cause,
            within=enclosing,
            excerpt=excerpt if place.in_base == claim.place.in_base else [],
            remedy=claim.remedy,
            fix=claim.fix if claim.fix and mask(claim.fix.replacement) == claim.fix.replacement else None,
            cwe=claim.cwe,
            owasp=claim.owasp,
        )
    return list(findings.values())


def _joined(finding: Finding, claim: Claim) -> Finding:
    """One place gets one finding from a rule, and it tells all that is wrong there."""
    if claim.message in finding.message:
        return finding
    message, evidence = (
        f"{finding.message} {claim.message}",
        list(dict.fromkeys([*finding.evidence, *claim.evidence])),
    )
    return replace(finding, message=message, evidence=evidence, cause="", fix=None)


def _in_head(review: Review, place: Place) -> Place:
    if not place.in_base or not (path := review.new_path(place.path)):
        return place
    line = review.line_in_head(place.path, place.line)
    return Place(path, line, line)


def _severity(review: Review, rule: Rule, claim: Claim, names: tuple[str, ...]) -> Severity | None:
    """None if the finding is not to be shown."""
    path, stated = claim.place.path, claim.severity or rule.severity
    level = review.settings.level(names, path)
    if level == "off" or (matches(review.settings.ignore, path) and review.old_path(path) in (path, None)):
        return None
    if (language := claim.language or language_name(path)) and not supports(language, names):
        return None
    # A change chooses its own folder names and header comments, so they cannot hide a failure or a flaw.
    is_advice = stated is not Severity.CRITICAL and rule.check != "security"
    if is_advice and (review.base if claim.place.in_base else review.head).is_generated(path):
        return None
    return Severity(level) if level else stated
