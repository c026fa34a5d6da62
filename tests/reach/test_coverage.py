import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moss_review.model.errors import ReviewError
from moss_review.tools.coverage import read_coverage

LCOV = "SF:{}\nDA:1,1\nDA:2,0\nend_of_record\n"
HEAD = """
    def fee(total):
        if total > 50:
            return 0
        return 5

    def hidden(total):
        return total + 1

    def never(total):
        return total - 1
    """
TEST = """
    import shop

    def test_fee():
        assert shop.fee(1) == 5
        assert eval("shop.hid" + "den")(1) == 2
        assert shop.never
    """


@pytest.mark.parametrize(("form", "name"), [("xml", "coverage.xml"), ("lcov", "coverage.lcov")])
def test_measured_lines_overrule_the_estimate(repo, form, name):
    base = repo.commit({"shop.py": "def fee(total):\n    return 5\n"})
    head = repo.commit({"shop.py": HEAD, "test_shop.py": TEST})
    for arguments in (["run", "-m", "pytest", "-q"], [form]):
        subprocess.run([sys.executable, "-m", "coverage", *arguments], cwd=repo.path, check=True, capture_output=True)
    done = repo.run("--base", base, "--head", head, "--only", "tests", "--coverage", name, "--format", "json")
    report = json.loads(done.stdout)
    assert [(each["rule"], each["line"]) for each in report["findings"]] == [
        ("uncovered-lines", 3),
        ("uncovered-lines", 10),
    ]
    verdicts = {each["symbol"]: each["verdict"] for each in report["changes"] if not each["in_test"]}
    assert verdicts == {"fee": "tested", "hidden": "tested", "never": "untested"}


@pytest.mark.parametrize(
    "measured", ["src/shop/cart.py", "/ci/build/src/shop/cart.py", r"C:\ci\src\shop\cart.py", ".tox/lib/shop/cart.py"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_is_placed_by_the_end_of_its_path(measured, encoding):
    content = LCOV.format(measured).replace("\n", "\r\n").encode(encoding)
    coverage = read_coverage(content, "lcov.info", ["src/shop/cart.py", "other/cart.py"])
    assert coverage.lines == {"src/shop/cart.py": {1: True, 2: False}}


@pytest.mark.parametrize("content", ["", "{}", "<coverage/>", "SF:cart.py\nDA:1,1\n", LCOV.format("elsewhere.py")])
def test_a_useless_report_is_refused(content):
    with pytest.raises(ReviewError, match=r"lcov\.info"):
        read_coverage(content.encode(), "lcov.info", ["cart.py"])


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.integers(1, 9), st.integers(0, 3), min_size=1), min_size=1))
def test_a_line_ran_if_any_record_says_so(runs):
    records = ["SF:a.py\n" + "".join(f"DA:{line},{hits}\n" for line, hits in run.items()) for run in runs]
    coverage = read_coverage("".join(f"{each}end_of_record\n" for each in records).encode(), "lcov.info", ["a.py"])
    assert coverage.lines["a.py"] == {line: any(each.get(line) for each in runs) for run in runs for line in run}


def test_a_report_of_another_version_is_set_aside(repo):
    base = repo.commit({"shop.py": "def fee(total):\n    return total + 2\n", "test_cart.py": "def test_it(): pass\n"})
    head = repo.commit({"shop.py": "def fee(total):\n    return total + 1\n"})
    repo.write({"lcov.info": "SF:shop.py\nDA:2,1\nDA:40,1\nend_of_record\n"})
    done = repo.run("--base", base, "--head", head, "--only", "tests", "--coverage", "lcov.info", "--format", "json")
    report = json.loads(done.stdout)
    assert [each["rule"] for each in report["findings"]] == ["untested-change"]
    assert [each["path"] for each in report["skipped"]] == ["shop.py"]


MONOREPO = ["src/index.js", "api/src/index.js", "api/src/one.js", "web/src/index.js"]


@pytest.mark.parametrize(
    ("names", "folder", "placed"),
    [
        (["src/index.js"], ("web", "coverage"), ["web/src/index.js"]),
        (["src/index.js"], (), ["src/index.js"]),
        (["src/index.js", "src/one.js"], (), ["api/src/index.js", "api/src/one.js"]),
        (["/ci/web/src/index.js"], ("api",), ["web/src/index.js"]),
        (["/app/src/index.js", "/app/src/one.js"], (), ["api/src/index.js", "api/src/one.js"]),
        (["../src/one.js", "node_modules/left/src/index.js"], (), ["api/src/one.js"]),
    ],
)
def test_namesakes_are_told_apart(names, folder, placed):
    content = "".join(map(LCOV.format, names)).encode()
    assert list(read_coverage(content, "lcov.info", MONOREPO, folder).lines) == placed


def test_jacoco():
    content = b"""<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "r.dtd">
        <report name="a"><group name="b"><package name="org/shop"><sourcefile name="Cart.java">
        <line nr="3" mi="1" ci="2"/><line nr="5" mi="2" ci="0"/></sourcefile></package></group></report>"""
    path = "src/main/java/org/shop/Cart.java"
    assert read_coverage(content, "jacoco.xml", [path, "Cart.java"]).lines == {path: {3: True, 5: False}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_go_profile_of_a_module_in_a_subfolder(encoding):
    blocks = ["main.go:3.20,4.11 1 1", "main.go:4.11,6.3 1 0", "tax/rate.go:2.9,2.30 1 0"]
    content = "mode: set\n" + "".join(f"example.com/shop/{block}\n" for block in blocks)
    coverage = read_coverage(content.encode(encoding), "c.out", ["svc/main.go", "svc/tax/rate.go", "cli/main.go"])
    assert coverage.lines == {"svc/main.go": {3: True, 4: True, 5: False, 6: False}, "svc/tax/rate.go": {2: False}}


def reviewed(repo, before, after, reports, *options):
    base, head = repo.commit(before), repo.commit(after)
    repo.write(reports)
    report = json.loads(repo.run("--base", base, "--head", head, "--format", "json", *options).stdout)
    return [(each["path"], each["line"]) for each in report["findings"]], [each["path"] for each in report["skipped"]]


def test_reports_are_merged_and_a_statement_counts_whole(repo):
    code = "def fee(n):\n    if n:\n        return max(\n            n,\n            {0},\n        )\n    return {0}\n"
    reports = {
        "a.info": "SF:fee.py\nDA:2,1\nDA:3,0\nDA:7,1\nend_of_record\n",
        "b.info": "SF:fee.py\nDA:2,0\nDA:3,0\nDA:7,0\nend_of_record\n",
    }
    options = ("--only", "uncovered-lines", "--coverage", "a.info", "--coverage", "b.info")
    found = reviewed(repo, {"fee.py": code.format(1)}, {"fee.py": code.format(2)}, reports, *options)
    assert found == ([("fee.py", 5)], [])


@pytest.mark.parametrize("option", ["--coverage", "--sarif"])
@pytest.mark.parametrize(
    ("report", "expected"), [("api/out/r", ([("api/src/fee.py", 2)], [])), ("r", ([], ["api/src/fee.py"]))]
)
def test_a_report_of_a_package_is_placed_or_listed(repo, option, report, expected):
    place = {"artifactLocation": {"uri": "src/fee.py"}, "region": {"startLine": 2}}
    result = {"message": {"text": "Bad."}, "locations": [{"physicalLocation": place}]}
    sarif = json.dumps({"runs": [{"tool": {"driver": {"name": "lint"}}, "results": [result]}]})
    before = dict.fromkeys(["api/src/fee.py", "web/src/fee.py"], "def fee():\n    return 1\n")
    after = {"api/src/fee.py": "def fee():\n    return 2\n"}
    reports = {report: sarif if option == "--sarif" else LCOV.format("src/fee.py")}
    assert reviewed(repo, before, after, reports, "--only", "uncovered-lines,sarif", option, report) == expected
