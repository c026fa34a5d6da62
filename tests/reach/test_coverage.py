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
    base = repo.commit({"shop.py": "", "test_shop.py": "def test_nothing(): pass\n"})
    head = repo.commit({"shop.py": "def fee(total):\n    return total + 1\n"})
    repo.write({"lcov.info": "SF:shop.py\nDA:2,1\nDA:40,1\nend_of_record\n"})
    done = repo.run("--base", base, "--head", head, "--only", "tests", "--coverage", "lcov.info", "--format", "json")
    report = json.loads(done.stdout)
    assert [each["rule"] for each in report["findings"]] == ["untested-change"]
    assert [each["path"] for each in report["skipped"]] == ["shop.py"]
