import json

import pytest

from moss_review.api import review

SHOP = """
    def discount(total):
        return 10 if total >= 100 else 0

    def label(total):
        return f"{total} EUR"

    def price(total):
        return label(total - discount(total))
"""
TESTS = """
    import pytest
    from shop import label, price

    @pytest.mark.parametrize("total, shown", [(100, "90 EUR"), (200, "190 EUR")])
    def test_price(total, shown):
        assert price(total) == shown

    def test_label():
        assert label(1) == "1 EUR"
"""
BROKEN = SHOP.replace(">=", ">")


def run_tests(repo):
    return review(repo.path, run_tests=True, only=["failing-test"])


def told(report):
    assert report.errors == []
    return [(finding.severity, finding.path, finding.line, finding.symbol) for finding in report.findings]


def test_a_failure_is_tied_to_the_function_at_fault_and_other_tests_do_not_run(repo, tmp_path):
    unrelated = f"def test_other():\n    open({str(tmp_path / 'ran')!r}, 'w')\n"
    repo.commit({"shop.py": SHOP, "tests/test_shop.py": TESTS, "tests/test_other.py": unrelated})
    repo.write({"shop.py": BROKEN.replace('f"{total} EUR"', 'str(total) + " EUR"')})
    before = sorted(repo.path.rglob("[!.]*.py*"))
    done = repo.run("--run-tests", "--only", "failing-test", "--format", "json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["symbol"], finding["line"]) == (1, "discount", 2)
    assert finding["message"].startswith("`tests/test_shop.py::test_price[100-90 EUR]` passed before and now fails")
    assert [(each["line"], "'100 EUR' == '90 EUR'" in each["note"]) for each in finding["evidence"]] == [(6, True)]
    assert not (tmp_path / "ran").exists()
    assert sorted(repo.path.rglob("[!.]*.py*")) == before
    assert repo.git("status", "--porcelain", "--ignored") == " M shop.py"


def test_flaky_and_already_failing_tests_are_only_listed_and_a_new_one_is_a_warning(repo, tmp_path):
    tests = f"""
        from pathlib import Path
        from shop import discount

        def test_flaky():
            with Path({str(tmp_path / "count")!r}).open("a") as file:
                file.write("x")
                assert file.tell() > 1 and not discount(0)

        def test_old():
            assert discount(0) == 1
    """
    repo.commit({"shop.py": SHOP, "test_shop.py": tests})
    repo.write({"shop.py": BROKEN, "test_new.py": "import shop\n\ndef test_new():\n    assert shop.discount(100)\n"})
    report = run_tests(repo)
    assert told(report) == [("warning", "shop.py", 2, "discount")]
    assert "is new and fails" in report.findings[0].message
    old, flaky = (skipped.reason for skipped in report.skipped)
    assert "already failing before the change: `test_shop.py::test_old`" in old
    assert "flaky or dependent on other tests: `test_shop.py::test_flaky`" in flaky


def test_a_test_file_that_imports_a_removed_function_fails_to_load(repo):
    repo.commit({"shop.py": SHOP, "test_shop.py": TESTS})
    repo.write({"shop.py": SHOP.partition("    def price")[0]})
    report = run_tests(repo)
    assert [(finding.severity, finding.symbol) for finding in report.findings] == [("critical", "price")]
    assert "ImportError" in report.findings[0].evidence[0].note


def test_a_changed_constant_a_new_import_and_a_file_of_data_are_followed(repo):
    repo.commit(
        {
            "rates.py": "RATE = 2\n\ndef doubled(n):\n    return n * RATE\n",
            "names.py": "def first():\n    return open('names.txt').read()\n",
            "names.txt": "Ada",
            "plain.py": "def one():\n    return 1\n",
            "test_rates.py": "import rates\n\ndef test_it():\n    assert rates.doubled(1) == 2\n",
            "test_names.py": "import names\n\ndef test_it():\n    assert names.first() == 'Ada'\n",
            "test_plain.py": "import plain\n\ndef test_it():\n    assert plain.one()\n",
        }
    )
    repo.write(
        {
            "rates.py": "RATE = 3\n\ndef doubled(n):\n    return n * RATE\n",
            "names.txt": "Bo",
            "plain.py": "import not_installed\n\ndef one():\n    return 1\n",
        }
    )
    assert told(run_tests(repo)) == [
        ("critical", "plain.py", 1, "<module>"),
        ("critical", "rates.py", 1, "RATE"),
        ("critical", "test_names.py", 3, "test_it"),
    ]


def test_a_test_that_now_hangs_is_a_failure(repo, monkeypatch):
    monkeypatch.setattr("moss_review.checks.tests._trial.SHARE_OF_ONE_TEST", 0)
    monkeypatch.setattr("moss_review.checks.tests._trial.LEAST_FOR_ONE_TEST", 1)
    monkeypatch.setattr("moss_review.checks.tests._regressions.REPEATS", 1)
    repo.commit(
        {"wait.py": "def wait():\n    pass\n", "test_it.py": "import wait\n\ndef test_it():\n    wait.wait()\n"}
    )
    repo.write({"wait.py": "def wait():\n    __import__('time').sleep(600)\n"})
    (finding,) = run_tests(repo).findings
    assert (finding.symbol, "passed before and now hangs" in finding.message) == ("wait", True)


def test_a_suite_that_cannot_start_is_an_error_in_its_own_words(repo):
    repo.commit({"shop.py": SHOP, "test_shop.py": TESTS, "conftest.py": "import missing_driver"})
    repo.write({"shop.py": BROKEN})
    done = repo.run("--mutate", "--only", "tests")
    assert done.returncode == 2
    assert done.stdout.count("No module named 'missing_driver'") == 1


@pytest.mark.parametrize(
    "start",
    [
        "import missing_driver",
        "@pytest.fixture(autouse=True)\n    def database(): import missing_driver",
        "@pytest.fixture(autouse=True)\n    def database(): pytest.exit(\"No module named 'missing_driver'\")",
    ],
)
def test_so_is_one_in_which_no_test_begins_on_either_side(repo, start):
    repo.commit({"shop.py": SHOP, "test_shop.py": f"{TESTS}\n    {start}"})
    repo.write({"shop.py": BROKEN})
    report = run_tests(repo)
    assert report.exit_code() == 2
    assert "No module named 'missing_driver'" in report.errors[0]


def test_the_run_gives_the_uncovered_lines_but_not_those_that_a_failure_cut_off(repo):
    guard = "    def label(total):\n        if total < 0:\n            return 'free'\n"
    repo.commit({"shop.py": SHOP, "test_shop.py": TESTS})
    repo.write({"shop.py": SHOP.replace("    def label(total):\n", guard)})
    report = review(repo.path, run_tests=True, only=["uncovered-lines"])
    assert [(finding.rule, finding.line) for finding in report.findings] == [("uncovered-lines", 6)]
    repo.write({"shop.py": SHOP.replace("    def label(total):\n", guard.replace("< 0", "< 1 / 0"))})
    report = review(repo.path, run_tests=True, only=["failing-test", "uncovered-lines"])
    assert [(finding.rule, finding.line) for finding in report.findings] == [("failing-test", 5)]
