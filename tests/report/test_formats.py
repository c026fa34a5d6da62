import json
import re
import subprocess
import sys

import msgspec
import pytest

from moss_review.model.errors import ReviewError
from moss_review.model.report import Evidence, Report, Skipped
from moss_review.report.formats import FORMATS, render
from support.reports import BASE, clean_report, finding, large_report, report, usual_report


def parsed(value, format, **options):
    return json.loads(render(value, format, **options))


def test_json_decodes_to_the_same_report():
    assert msgspec.json.decode(render(usual_report(), "json"), type=Report) == usual_report()


def test_text_and_json_import_nothing_heavy():
    program = """
import sys
from moss_review.model.report import Report
from moss_review.report.formats import render
for format in ("text", "json"):
    render(Report(base="", head="", complete=True, changes=[], findings=[], skipped=[]), format, colour=True)
sys.exit(bool({"jinja2", "rich"} & set(sys.modules)))
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_unknown_format_lists_the_known():
    with pytest.raises(ReviewError, match="text, markdown"):
        render(report(), "xml")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_why_a_review_failed(format):
    text = render(report(complete=False, errors=["bandit crashed."]), format)
    assert "bandit crashed." in text
    assert "no findings" not in text
    assert text.endswith("\n")


def test_piped_text_has_one_unindented_line_for_each_finding():
    text = render(usual_report(), "text")
    assert re.findall(r"^(\S+):(\d+): (\w+)", text, re.MULTILINE) == [
        (item.path, str(item.line), item.severity) for item in usual_report().findings
    ]
    assert text.count("  see: shop/billing.py:1: `currency` added here\n  help: Pass") == 1
    assert "see: shop/tax.py:22 (before the change)" in text
    assert text.endswith("\n\nmoss-review: 2 critical, 2 warnings, 1 suggestion · 4 functions changed\n")
    assert "\x1b" not in text


def test_clean_text_still_tells_the_drift():
    assert render(clean_report(), "text") == (
        "What changed\n  charge (shop/billing.py:1): behaviour\n    - `>` became `>=`\n\n"
        "moss-review: no findings · 1 function changed\n"
    )


def test_text_shortens_the_changes_but_never_the_findings():
    large = large_report()
    text = render(large, "text")
    assert "and 294 more" in text
    assert len(re.findall(r"^\S+:\d+: ", text, re.MULTILINE)) == len(large.findings)
    assert "1 changed source file skipped" in text.splitlines()[-1]


def test_colour_underlines_the_source():
    text = render(report(finding(within="pay", excerpt=["\tcharge('名')"])), "text", colour=True)
    assert text.startswith("\x1b[1;31mcritical[broken-call]")
    assert re.sub(r"\x1b\[[\d;]+m", "", text).splitlines()[1:6] == [
        "  --> shop/api.py:40 in pay",
        "   |",
        "40 |     charge('名')",
        "   |     ^^^^^^^^^^^^",
        "   |",
    ]


def test_sarif_describes_rules_and_places_results():
    usual = usual_report()
    descriptions = {"bandit": "Bandit's findings.\n\nMore.", "broken-call": "A call does not fit.\n\nWhy."}
    (run,) = parsed(usual, "sarif", descriptions=descriptions)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rules[result["ruleIndex"]]["id"] for result in run["results"]] == [f.rule for f in usual.findings]
    assert [rule["shortDescription"]["text"] for rule in rules[:2]] == [
        "bandit/B506: Bandit's findings.",
        "A call does not fit.",
    ]
    assert rules[0]["properties"] == {"tags": ["security", "external/cwe/cwe-20"], "security-severity": "5.5"}
    result = run["results"][1]
    assert result["level"] == "error"
    assert result["partialFingerprints"] == {"primaryLocationLineHash": usual.findings[1].fingerprint}
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 18, "endLine": 20}
    assert result["relatedLocations"][0]["message"]["text"] == "`currency` added here"
    assert run["invocations"][0]["executionSuccessful"]


def test_sarif_keeps_to_what_hosts_accept():
    odd = finding(path="a b/ü#.py", line=0, message="[x](y) {0} " + "long " * 400)
    (run,) = parsed(report(odd, *[finding()] * 5_000, complete=False), "sarif")["runs"]
    assert len(run["results"]) == 5_000
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("a%20b/%C3%BC%23.py", 1)
    message = run["results"][0]["message"]["text"]
    assert message.startswith(r"\[x\](y) {{0}} long")
    assert len(message) == 1_024
    assert not run["invocations"][0]["executionSuccessful"]
    assert "Left out" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_code_quality():
    issues = parsed(usual_report(), "codequality")
    assert [issue["severity"] for issue in issues] == ["critical", "critical", "major", "major", "info"]
    assert issues[3] == {
        "description": "`yaml.load` can build any object that its input names. Use `yaml.safe_load`.",
        "check_name": "bandit/B506",
        "fingerprint": usual_report().findings[3].fingerprint,
        "severity": "major",
        "location": {"path": "shop/tax.py", "lines": {"begin": 9, "end": 9}},
    }
    assert parsed(clean_report(), "codequality") == []


def test_rdjson_carries_the_fix():
    diagnostic = parsed(usual_report(), "rdjson")["diagnostics"][3]
    lines = {"start": {"line": 9}, "end": {"line": 9}}
    assert diagnostic["severity"] == "WARNING"
    assert diagnostic["location"] == {"path": "shop/tax.py", "range": lines}
    assert diagnostic["suggestions"] == [{"range": lines, "text": "    return yaml.safe_load(text)"}]


def test_an_annotation_encodes_its_separators():
    odd = finding(path="a,b:c%.py", message="100% sure.", evidence=[Evidence("x.py", 2, "here")])
    assert render(report(odd), "github").splitlines()[0] == (
        "::error file=a%2Cb%3Ac%25.py,line=40,endLine=40,title=moss-review%3A broken-call::100%25 sure.%0Ax.py:2: here"
    )


def test_findings_past_ten_annotations_go_to_the_log():
    lines = render(report(*(finding(line=n) for n in range(1, 13)), complete=False), "github").splitlines()
    assert sum(line.startswith("::error") for line in lines) == 10
    assert lines[-2].startswith("critical [broken-call] shop/api.py:12: ")


def test_an_annotation_marks_no_line_of_another_commit():
    line = render(report(finding(commit=BASE)), "github").splitlines()[0]
    assert "file=" not in line
    assert "::shop/api.py:40 (before the change): " in line


def test_skipped_source_gets_an_annotation():
    text = render(report(skipped=[Skipped("big.py", "too large", changed_source=True)]), "github")
    assert text.startswith("::warning title=moss-review::1 changed source file skipped: big.py (too large)\n")
