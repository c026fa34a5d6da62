import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moss_review.model.errors import ReviewError
from moss_review.model.report import Severity
from moss_review.tools.scanners.sarif import read_sarif


def result(uri="app.py", **fields):
    place = {"artifactLocation": {"uri": uri, "uriBaseId": "SRC"}, "region": {"startLine": 3}}
    return {"ruleId": "R1", "message": {"text": "Bad."}, "locations": [{"physicalLocation": place}], **fields}


def log(*results, rules=(), **fields):
    run = {"tool": {"driver": {"name": "Some Tool", "rules": rules}}, "results": results, **fields}
    return json.dumps({"version": "2.1.0", "runs": [run]})


def read(text, encoding="utf-8"):
    return read_sarif(text.encode(encoding), "out.sarif", Path("/home/me/shop"))


def test_the_output_of_ruff(tmp_path):
    (tmp_path / "my app.py").write_text("\nimport os\n")
    ruff = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--output-format=sarif"]
    output = subprocess.run(ruff, cwd=tmp_path, capture_output=True).stdout
    [alert] = read_sarif(output, "ruff.sarif", tmp_path)
    assert (alert.tool, alert.path, alert.line, alert.severity) == ("ruff", "my app.py", 2, Severity.WARNING)
    assert "imported but unused" in alert.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    assert read(log(result("src\\app.py")), encoding) == read(log(result("./src/app.py")))


def test_a_base_uri_is_followed():
    [alert] = read(log(result(), originalUriBaseIds={"SRC": {"uri": "file:///home/me/shop/src/"}}))
    assert alert.path == "src/app.py"


def test_only_a_grave_result_with_a_path_is_critical():
    rule = {"id": "R1", "properties": {"security-severity": "9.8", "tags": ["external/cwe/cwe-078"]}}
    alerts = read(log(result(codeFlows=[{}]), result(level="error"), result(level="note"), rules=[rule]))
    assert [alert.severity for alert in alerts] == list(Severity)
    assert alerts[0].cwe == 78


def test_what_the_tool_itself_dismissed_is_left_out():
    dismissed = [result(suppressions=[{"kind": "inSource"}]), result(kind="pass"), result(locations=[])]
    assert read(log(*dismissed, result(baselineState="absent"))) == []


def test_its_text_stays_text():
    [alert] = read(log(result(ruleId="a`b\n<c>", message={"text": "`@team`\n{0}", "arguments": ["x"]})))
    assert (alert.rule, alert.message) == ("a-b-c", "`some-tool` reports `'@team' x`")


@pytest.mark.parametrize("text", ["", "[]", '{"runs": [', log(invocations=[{"executionSuccessful": False}])])
def test_a_bad_file_is_refused(text):
    with pytest.raises(ReviewError, match=r"out\.sarif"):
        read(text)


@given(st.text(), st.text())
def test_any_uri_and_rule_can_be_read(uri, rule):
    [alert] = read(log(result(uri, ruleId=rule)))
    assert alert.line == 3 and "`" not in alert.rule
