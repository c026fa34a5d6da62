import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from moss_review.model.scanning import SUFFIXES
from moss_review.tools.scanners.semgrep import OPTIONS, Semgrep
from moss_review.tools.scanners.semgrep_rules import PACK, our_rules
from moss_review.tools.scanners.semgrep_triggers import TRIGGERS
from support.scanning import MemoryCache, scan, whole


def read_cases():
    for language, suffixes in SUFFIXES.items():
        page = Path(__file__).with_name("rule_cases") / f"{language.replace('typescript', 'javascript')}.md"
        for rule, text in re.findall(r"^## (\S+)\n\n```\w+\n(.*?)^```", page.read_text(), re.M | re.S):
            yield f"{language}.{rule}", whole(f".github/workflows/{rule}{suffixes[0]}", text)


CASES = dict(read_cases())


def marked(source, mark):
    return {number for number, line in enumerate(source.text.split("\n"), 1) if line.endswith(mark)}


@pytest.fixture(scope="module")
def scans():
    return dict(zip(CASES, scan(Semgrep(MemoryCache(), {}), list(CASES.values())), strict=True))


def test_every_rule_has_a_case_that_fires_a_near_miss_and_advice():
    rules = [rule for language in SUFFIXES for rule in our_rules(language)]
    assert {rule.key for rule in rules} == CASES.keys()
    for rule in rules:
        assert marked(CASES[rule.key], "fires") and marked(CASES[rule.key], "near miss"), rule.key
        assert rule.cwe and rule.remedy and TRIGGERS[rule.language][rule.id], rule.key


def test_each_rule_fires_on_its_marked_lines_alone(scans):
    wrong = {
        key: (fired, scan.unread)
        for key, scan in scans.items()
        if (fired := {alert.line for alert in scan.alerts if key.endswith(f".{alert.rule}")})
        != marked(CASES[key], "fires")
        or scan.unread
    }
    assert wrong == {}


def test_the_supported_front_end_with_every_rule_finds_the_same(scans, tmp_path):
    """So neither `--experimental` nor the triggers lose a match."""
    sources = [source for key, source in CASES.items() if not key.startswith("typescript")]
    (tmp_path / ".github/workflows").mkdir(parents=True)
    for source in sources:
        (tmp_path / source.path).write_text(source.text)
    command = [Path(sys.executable).with_name("semgrep"), "scan", *OPTIONS, f"--config={PACK}"]
    run = subprocess.run([*command, *(source.path for source in sources)], cwd=tmp_path, capture_output=True)
    results = json.loads(run.stdout)["results"]
    assert {(result["path"], result["check_id"], result["start"]["line"]) for result in results} == {
        (alert.path, alert.rule, alert.line)
        for scan in scans.values()
        for alert in scan.alerts
        if not alert.path.endswith(".ts")
    }
