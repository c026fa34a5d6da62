"""Moves, reformats and vendored code skip work, and lose no finding by it."""

from moss_review.api import review
from moss_review.index.index import Index


def rules_at(repo, *only):
    report = review(repo.path, base="HEAD~", head="HEAD", only=list(only))
    assert report.complete
    return {(finding.rule.partition("/")[0], finding.path) for finding in report.findings}


def test_a_moved_module_with_a_common_name_is_sought_only_where_its_package_is_named(repo, monkeypatch):
    files = {"app/__init__.py": "", "app/main.py": "from app.p7.const import NAME\n"}
    for number in range(60):
        files[f"app/p{number}/__init__.py"] = f"from .const import NAME\n\nORDER = {number}\n"
        files[f"app/p{number}/const.py"] = f'NAME = "plug-in number {number}"\n'
    repo.commit(files)
    repo.git("mv", "app/p7/const.py", "app/p7/names.py")
    repo.commit()
    asked, facts = set(), Index.facts

    def recording(self, requests, **options):
        asked.update(requests)
        return facts(self, requests, **options)

    monkeypatch.setattr(Index, "facts", recording)
    found = rules_at(repo, "missing-symbol")
    assert found == {("missing-symbol", "app/main.py"), ("missing-symbol", "app/p7/__init__.py")}
    assert len(asked) < 10


def test_an_unedited_file_is_judged_if_its_import_leads_elsewhere_after_the_move(repo):
    repo.commit(
        {
            "old/__init__.py": "",
            "old/prices.py": "def total():\n    return 1\n",
            "old/cart.py": "from . import prices\n\n\ndef pay():\n    return prices.total()\n",
            "new/__init__.py": "",
            "new/prices.py": "RATE = 2\n",
        }
    )
    repo.git("mv", "old/cart.py", "new/cart.py")
    repo.commit()
    assert rules_at(repo, "missing-symbol") == {("missing-symbol", "new/cart.py")}


def test_a_reformat_does_not_hide_the_flaw_that_comes_with_it(repo):
    before = "import {0}\n\n\ndef load(data):\n    return {0}.loads(data)\n"
    after = "import {0}\n\n\ndef load(data):\n    return {0}.loads(\n        data,\n    )\n"
    aliased = "import {0} as codec\n\n\ndef load(data):\n    return codec.loads({1}data)\n"
    repo.commit({"same.py": before.format("pickle"), "swapped.py": aliased.format("json", "")})
    repo.commit({"same.py": after.format("pickle"), "swapped.py": aliased.format("pickle", "\n        ")})
    assert rules_at(repo, "bandit") == {("bandit", "swapped.py")}
