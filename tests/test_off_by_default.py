"""Rules that are too seldom useful run only when somebody asks for them."""

import pytest

from moss_review.api import review

NEIGHBOURS = {f"shop/part{number}.py": "from shop import base\n" for number in range(10)}


@pytest.mark.parametrize(
    ("settings", "only", "is_shown"),
    [
        ("", [], False),
        ("", ["imports"], True),
        ('levels = { imports = "suggestion" }', [], True),
        ('levels = { conventions = "warning" }', [], True),
        ('overrides = [{ paths = ["shop/"], levels = { imports = "warning" } }]', [], True),
        ('overrides = [{ paths = ["other/"], levels = { imports = "warning" } }]', [], False),
    ],
)
def test_a_level_or_only_switches_a_rule_on(repo, settings, only, is_shown):
    repo.commit(NEIGHBOURS | {"shop/__init__.py": "", "shop/base.py": "", ".moss-review.toml": settings})
    repo.write({"shop/cart.py": "from . import base\n"})
    report = review(repo.path, only=only, skip=["faults", "security"])
    assert [finding.rule for finding in report.findings] == ["imports"] * is_shown
