"""Makes one finding of advice that has one cause and many places."""

from msgspec.structs import replace

from moss_review.model.report import Evidence, Finding, Severity

MOST_APART = 4
ADVICE_CHECKS = ("dead-code", "drift")
ADVICE_RULES = ("changed-contract", "public-api-break", "bad-import")
"""Below critical, these speak of what works today and may not tomorrow."""


def folded(findings: list[Finding]) -> list[Finding]:
    """The first place stands for all, and the others become its evidence. A fault keeps a finding for each place."""
    groups: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        is_advice = finding.check in ADVICE_CHECKS or finding.rule in ADVICE_RULES
        can_fold = is_advice and finding.cause and finding.severity is not Severity.CRITICAL
        groups.setdefault((finding.rule, finding.severity, finding.cause) if can_fold else position, []).append(finding)
    return [each for group in groups.values() for each in (group if len(group) <= MOST_APART else [_as_one(group)])]


def _as_one(group: list[Finding]) -> Finding:
    first, *others = group
    places = [
        Evidence(each.path, each.line, "the same here" if each.message == first.message else each.message, each.commit)
        for each in others
    ]
    message = f"{first.message} The same cause shows in {len(others)} more places."
    return replace(first, message=message, evidence=[*first.evidence, *places], fix=None)
