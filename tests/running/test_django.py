"""Django's own runner, on a real project with a database."""

import pytest

from moss_review.api import review

MODELS = """
    from django.db import models

    class Order(models.Model):
        total = models.IntegerField()

        def price(self):
            return self.total - 10 if self.total >= 100 else self.total
"""
TESTS = """
    from django.test import TestCase
    from shop.models import Order

    class PriceTests(TestCase):
        @classmethod
        def setUpTestData(cls):
            Order.objects.create(total=100)

        def test_price(self):
            with self.subTest("at the boundary"):
                self.assertEqual(Order.objects.get().price(), 90)

    class OtherTests(TestCase):
        def test_other(self):
            pass
"""
PROJECT = {
    "site/manage.py": """
        import os, sys
        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "options")
        execute_from_command_line(sys.argv)
    """,
    "site/options.py": """
        INSTALLED_APPS = ["shop"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
    """,
    "site/shop/__init__.py": "",
    "site/shop/models.py": MODELS,
    "site/shop/tests.py": TESTS,
}


@pytest.fixture
def run_tests(repo, monkeypatch):
    monkeypatch.setattr("moss_review.checks.tests._regressions.REPEATS", 1)

    def run(change, base=PROJECT):
        repo.commit(base)
        repo.write(change)
        report = review(repo.path, run_tests=True, only=["failing-test", "uncovered-lines"])
        assert report.errors == []
        return report

    return run


@pytest.mark.parametrize("settings", ["", "test-command = 'python site/manage.py test shop --parallel 2'"])
def test_a_failure_is_found_and_only_the_chosen_tests_run(run_tests, settings):
    report = run_tests({"site/shop/models.py": MODELS.replace(">=", ">")}, PROJECT | {".moss-review.toml": settings})
    (finding,) = report.findings
    assert (finding.severity, finding.symbol) == ("critical", "Order.price")
    assert "site/shop/tests.py::PriceTests::test_price` passed before" in finding.message
    assert "100 != 90" in finding.evidence[0].note
    assert report.test_run.ran == 1


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [("total = models", "amount = models", "TypeError"), ("class Order", "class Sale", "ImportError")],
)
def test_so_is_one_in_a_classs_set_up_or_in_an_import(run_tests, old, new, error):
    report = run_tests({"site/shop/models.py": MODELS.replace(old, new)})
    assert report.exit_code() == 1
    assert error in report.findings[0].evidence[0].note


def test_lines_are_measured_and_skips_are_counted(run_tests):
    guard = "price(self):\n            if self.total < 0:\n                return 0\n"
    skipped = TESTS.replace("    class Other", "    @__import__('unittest').skip('soon')\n    class Other")
    report = run_tests({"site/shop/models.py": MODELS.replace("price(self):\n", guard), "site/shop/tests.py": skipped})
    assert [(finding.rule, finding.line) for finding in report.findings] == [("uncovered-lines", 8)]
    assert (report.test_run.ran, report.test_run.newly_skipped) == (1, 1)
    assert "`soon`" in report.skipped[0].reason


def test_pytest_runs_the_tests_that_django_does_not_find(run_tests):
    assert run_tests({"test_plain.py": "def test_it():\n    pass\n"}).test_run.ran == 1
