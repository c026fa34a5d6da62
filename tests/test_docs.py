"""What the docs show is what the product does."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from moss_review.checks.rule import all_rules
from moss_review.cli.explain import introduction, manual

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
FENCED = re.compile(r"(?ms)^ *(`{3,}).*?^ *\1$")

DEMO_PAGES = """
from datetime import date
from django.test import TestCase
from shop.models import Order

class Pages(TestCase):
    def test_history(self):
        self.client.get("/orders/")

    def test_date(self):
        Order(1, date(2026, 3, 14)).save()
        self.assertContains(self.client.get("/orders/1/"), "14 March 2026")
"""


def test_the_rule_pages_are_current():
    assert (ROOT / "docs/rules.md").read_text() == manual(all_rules()) + "\n", "Run scripts/generate-docs."


def test_the_readme_shows_the_real_output_of_the_demo():
    shown = re.search(r"```console\n\$ scripts/demo\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    done = subprocess.run([ROOT / "scripts/demo"], capture_output=True, text=True, check=True)
    assert done.stdout == shown


def test_the_demo_change_passes_its_tests_and_breaks_both_pages_in_real_django(tmp_path):
    def django_test(label):
        command = [sys.executable, "-B", "-m", "django", "test", label, "--settings", "settings"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    shutil.copytree(ROOT / "fixtures/demo", tmp_path, dirs_exist_ok=True)
    (tmp_path / "pages.py").write_text(DEMO_PAGES)
    assert django_test("pages").returncode == 0

    subprocess.run(["git", "apply", ROOT / "fixtures/demo.patch"], cwd=tmp_path, check=True)
    assert django_test("shop").returncode == 0
    failures = django_test("pages").stderr
    assert "Cannot resolve keyword 'placed'" in failures
    assert "Couldn't find '14 March 2026'" in failures


def test_explain_opens_a_check_with_its_introduction_and_a_rule_without():
    def explain(name):
        return subprocess.check_output([Path(sys.executable).with_name("moss-review"), "explain", name], text=True)

    shown = explain("dead-code")
    assert shown.startswith(introduction("dead-code"))
    assert explain("orphaned").strip() in shown.removeprefix(introduction("dead-code"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text()))
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose)
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"](docs/{page.name})" not in readme] == []


def test_the_pages_that_code_and_templates_name_exist():
    sources = [*ROOT.glob("bot/**/*.py"), *ROOT.glob("templates/*.*"), ROOT / "action.yml"]
    named = {page for source in sources for page in re.findall(r"docs/[\w-]+\.md", source.read_text())}
    named.discard("docs/guide.md")  # An example in a docstring.
    assert [page for page in named if not (ROOT / page).exists()] == []
