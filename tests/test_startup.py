"""What a command has imported by the time that its workers get their first files."""

import subprocess
import sys

import pytest

HEAVY = ("checks", "change", "flow", "frameworks", "graph", "resolve", "tools")


def imported_by(module):
    program = f"import sys, {module}; print(*sys.modules)"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()


def test_workers_start_before_any_library_is_imported():
    assert {"msgspec", "apsw", "tree_sitter"}.isdisjoint(imported_by("moss_review.cli.main"))


@pytest.mark.parametrize("command", ["review", "index"])
def test_the_rules_are_left_until_the_workers_are_busy(command):
    names = imported_by(f"moss_review.cli.{command}")
    assert [name for name in names if name.removeprefix("moss_review.") in HEAVY] == []
