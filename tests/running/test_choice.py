"""That tests run wherever they cannot be ruled out, and that the report accounts for those that did not."""

import json

import pytest

from moss_review.api import review
from moss_review.model.report import RunSummary
from moss_review.report.formats import render

PROJECT = {
    "site_map.py": """
        import glob, runpy

        def title():
            (template,) = glob.glob("pages/*")
            return open(template).read().format(**runpy.run_path("op" + "tions.py"))
    """,
    "options.py": "NAME = 'Shop'\n",
    "pages/front.html": "{NAME}!",
    "test_site.py": "from site_map import title\n\ndef test_title():\n    assert title() == 'Shop!'\n",
    "test_other.py": "def test_other():\n    pass\n",
}


def run_tests(repo, change, base=PROJECT):
    repo.commit(base)
    repo.write(change)
    return review(repo.path, run_tests=True, only=["failing-test"])


@pytest.mark.parametrize(
    "change", [{"pages/front.html": "{NAME}?"}, {"options.py": "NAME = 'Store'\n"}, {"options.py": "NAME = ('Shop'\n"}]
)
def test_what_no_link_leads_to_runs_the_whole_suite(repo, monkeypatch, change):
    monkeypatch.setattr("moss_review.checks.tests._regressions.REPEATS", 1)
    report = run_tests(repo, change)
    assert report.exit_code() == 1
    assert (report.test_run.ran, report.test_run.failed) == (2, 1)
    assert report.test_run.whole_suite_because


def test_a_review_that_ran_no_test_says_so(repo):
    report = run_tests(repo, {"README.md": "Hello"})
    assert report.test_run == RunSummary()
    for format in ("text", "markdown"):
        assert "no findings in what was reviewed" in render(report, format)
        assert "no test ran" in render(report, format)


@pytest.mark.parametrize(
    ("change", "count", "cause"),
    [
        ({"conftest.py": "import pytest\n\ndef pytest_runtest_setup():\n    pytest.skip('soon')\n"}, 2, "`soon`"),
        ({"test_other.py": "import pytest\npytest.importorskip('gone')\n" + PROJECT["test_other.py"]}, 1, "'gone'"),
        ({"pytest.ini": "[pytest]\naddopts = --collect-only"}, 2, "ends without running them"),
        ({"pytest.ini": "[pytest]\naddopts = -k other"}, 1, "no longer collects"),
    ],
)
def test_newly_skipped_tests_are_counted_with_their_cause(repo, change, count, cause):
    report = run_tests(repo, change)
    assert [cause in skipped.reason for skipped in report.skipped] == [True]
    assert json.loads(render(report, "json"))["test_run"]["newly_skipped"] == count
    assert all(f"{count} newly skipped" in render(report, format) for format in ("text", "markdown"))


def test_a_test_that_was_skipped_before_or_is_deleted_is_not_newly_skipped(repo):
    old = {"test_old.py": "import pytest\n\n@pytest.mark.skip\ndef test_old():\n    pass\n"}
    report = run_tests(repo, {"data.json": "1", "test_other.py": ""}, PROJECT | old)
    assert (report.test_run.ran, report.test_run.newly_skipped, report.skipped) == (1, 0, [])


def test_running_out_of_time_is_no_pass(repo):
    slow = "import pytest, time\n\n@pytest.mark.parametrize('n', range(99))\ndef test_slow(n):\n    time.sleep(0.1)\n"
    base = PROJECT | {"test_slow.py": slow, ".moss-review.toml": "test-seconds = 3"}
    report = run_tests(repo, {"data.json": "1"}, base)
    assert report.exit_code() == 2


def test_the_tests_see_a_variable_only_if_it_is_asked_for(repo, monkeypatch):
    monkeypatch.setenv("SHOP_MODE", "1")
    monkeypatch.setenv("DB_LOGIN", "1")
    test = "import os\n\ndef test_it():\n    assert {'SHOP_MODE', 'DB_LOGIN'} & set(os.environ) == {'SHOP_MODE'}\n"
    report = run_tests(repo, {"test_it.py": test}, {".moss-review.toml": "test-variables = ['SHOP_*']"})
    assert report.test_run == RunSummary(ran=1)
