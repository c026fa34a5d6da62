"""What the docs show is what the product does."""

import re
import subprocess
from pathlib import Path

import pytest

from moss_review.checks.rule import all_rules
from moss_review.cli.explain import manual

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_rule_pages_are_current():
    assert (ROOT / "docs/rules.md").read_text() == manual(all_rules()) + "\n", "Run scripts/generate-docs."


def test_the_readme_shows_the_real_output_of_the_demo():
    shown = re.search(r"```console\n\$ scripts/demo\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    done = subprocess.run([ROOT / "scripts/demo"], capture_output=True, text=True, check=True)
    assert done.stdout == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
