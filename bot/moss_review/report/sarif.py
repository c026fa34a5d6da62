"""SARIF 2.1.0, within the limits of GitHub's code scanning and of GitLab."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from moss_review.model.report import Finding, Report, Severity
from moss_review.report import outline
from moss_review.report.escape import clipped
from moss_review.version import VERSION

LEVELS = {Severity.CRITICAL: "error", Severity.WARNING: "warning", Severity.SUGGESTION: "note"}
SECURITY_SCORES = {Severity.CRITICAL: "9.0", Severity.WARNING: "5.5", Severity.SUGGESTION: "2.0"}
MOST_RESULTS = 5_000
MOST_RELATED = 100
LONGEST_MESSAGE = 1_024

Json = dict[str, object]


def sarif(report: Report, descriptions: Mapping[str, str]) -> Json:
    findings = outline.gravest_first(report.findings)[:MOST_RESULTS]
    gravest = {finding.rule: finding for finding in reversed(findings)}
    indexes = {rule: index for index, rule in enumerate(sorted(gravest))}
    rules = [_rule(gravest[rule], descriptions) for rule in indexes]
    run = {
        "tool": {"driver": {"name": "moss-review", "version": VERSION, "rules": rules}},
        "invocations": [_invocation(report)],
        "results": [_result(report, finding, indexes[finding.rule]) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding, descriptions: Mapping[str, str]) -> Json:
    family = finding.rule.partition("/")[0]
    page = (descriptions.get(finding.rule) or descriptions.get(family) or finding.rule).strip()
    tags = [finding.check, *(f"external/cwe/cwe-{number}" for number in re.findall(r"\d+", finding.cwe)[:1])]
    properties: Json = {"tags": outline.distinct(tags)}
    if finding.check == "security":
        properties["security-severity"] = SECURITY_SCORES[finding.severity]
    title = page.partition("\n")[0]
    if family != finding.rule and finding.rule not in descriptions and family in descriptions:
        # Code scanning lists alerts under this title, which all of a scanner's rules would share.
        title = f"{finding.rule}: {title}"
    return {
        "id": finding.rule,
        "shortDescription": {"text": clipped(title, LONGEST_MESSAGE)},
        "fullDescription": {"text": clipped(" ".join(page.split()), LONGEST_MESSAGE)},
        "help": {"text": page},
        "defaultConfiguration": {"level": LEVELS[finding.severity]},
        "properties": properties,
    }


def _invocation(report: Report) -> Json:
    notes = [("error", error) for error in report.errors]
    notes += [
        (
            "warning" if item.changed_source or not item.path else "note",
            f"Skipped {item.path or item.step or 'a step'}: {item.reason}",
        )
        for item in outline.skipped_in_order(report)[:MOST_RELATED]
    ]
    if (surplus := len(report.findings) - MOST_RESULTS) > 0:
        notes.append(("warning", f"Left out the {surplus} least grave findings: hosts keep {MOST_RESULTS}."))
    return {
        "executionSuccessful": report.complete,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notes],
    }


def _result(report: Report, finding: Finding, rule_index: int) -> Json:
    place = _location(finding.path, *outline.lines_of(finding))
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": LEVELS[finding.severity],
        "message": _message(outline.statement(finding) + outline.elsewhere(report, finding.commit)),
        "locations": [{"physicalLocation": place}],
        # The only key that GitHub reads to tell whether it has seen an alert before.
        "partialFingerprints": {"primaryLocationLineHash": finding.fingerprint},
        "relatedLocations": [
            {
                "id": number,
                "physicalLocation": _location(item.path, max(1, item.line), max(1, item.line)),
                "message": _message(item.note + outline.elsewhere(report, item.commit)),
            }
            for number, item in enumerate(finding.evidence[:MOST_RELATED], 1)
        ],
    }
    if finding.confidence:
        result["properties"] = {"confidence": finding.confidence.value}
    if finding.fix and not outline.elsewhere(report, finding.commit):
        # A region with no columns stops short of its last line break.
        inserted = {"text": finding.fix.replacement.removesuffix("\n")}
        replacement = {"deletedRegion": place["region"], "insertedContent": inserted}
        edit = {"artifactLocation": place["artifactLocation"], "replacements": [replacement]}
        result["fixes"] = [{"artifactChanges": [edit]}]
    return result


def _location(path: str, first: int, last: int) -> Json:
    return {
        "artifactLocation": {
            "uri": quote(path, errors="replace").lstrip("/") or ".",
            "uriBaseId": "%SRCROOT%",
        },
        "region": {"startLine": first, "endLine": last},
    }


def _message(text: str) -> Json:
    """In SARIF's plain text, braces mark a placeholder and `[text](target)` a link."""
    text = text.replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": clipped(text, LONGEST_MESSAGE)}
