"""Moves, reformats and vendored code skip work, and lose no finding by it."""

import pytest

from moss_review.api import review
from moss_review.index.index import Index


def last_change(repo, *only):
    report = review(repo.path, base="HEAD~", head="HEAD", only=list(only))
    assert report.complete
    return report


def rules_at(repo, *only):
    return {(finding.rule.partition("/")[0], finding.path) for finding in last_change(repo, *only).findings}


@pytest.fixture
def asked(monkeypatch):
    """The blobs whose facts a review asks for."""
    blobs, facts = set(), Index.facts

    def recording(self, requests, **options):
        blobs.update(requests)
        return facts(self, requests, **options)

    monkeypatch.setattr(Index, "facts", recording)
    return blobs


def package(folder, name=None, size=40):
    """Each of its modules imports `prices` by the package's name."""
    name = name or folder.rpartition("/")[2]
    files = {f"{folder}/__init__.py": "", f"{folder}/prices.py": "def total(count):\n    return count * 2\n"}
    for number in range(size):
        files[f"{folder}/part{number}.py"] = (
            f'from {name}.prices import total\n\n\ndef pay{number}():\n    print("paying for part {number}")\n'
            f"    return total({number})\n"
        )
    return files


def test_a_moved_module_with_a_common_name_is_sought_only_where_its_package_is_named(repo, asked):
    files = {"app/__init__.py": "", "app/main.py": "from app.p7.const import NAME\n"}
    for number in range(60):
        files[f"app/p{number}/__init__.py"] = f"from .const import NAME\n\nORDER = {number}\n"
        files[f"app/p{number}/const.py"] = f'NAME = "plug-in number {number}"\n'
    repo.commit(files)
    repo.git("mv", "app/p7/const.py", "app/p7/names.py")
    repo.commit()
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


def test_a_reformat_of_many_files_lists_each_and_reads_few(repo, asked):
    files = package("shop")
    repo.commit(files)
    repo.commit({path: text.replace('"', "'") for path, text in files.items()})
    report = last_change(repo)
    assert not report.findings
    assert [(change.symbol, change.kind) for change in report.changes] == [("<module>", "cosmetic")] * 40
    assert len(asked) < 40


def test_a_reformat_hides_neither_a_bad_indent_nor_a_caller_that_another_file_breaks(repo):
    files = package("shop", size=2) | {"shop/tax.py": "def rate():\n    low = 1\n    return low\n"}
    repo.commit(files)
    repo.commit(
        {
            "shop/part0.py": files["shop/part0.py"].replace('"', "'"),
            "shop/prices.py": "def total(count, unit):\n    return count * unit\n",
            "shop/tax.py": "def rate():\n    low = 1\n      return low\n",
        }
    )
    assert rules_at(repo, "broken-call", "syntax-error") == {
        ("broken-call", "shop/part0.py"),
        ("broken-call", "shop/part1.py"),
        ("syntax-error", "shop/tax.py"),
    }


def test_a_package_that_keeps_its_import_name_is_not_read_but_its_edits_are(repo, asked):
    repo.commit(package("shop"))
    (repo.path / "src").mkdir()
    repo.git("mv", "shop", "src/shop")
    repo.commit()
    report = last_change(repo)
    assert not report.findings and not asked
    assert {change.moved_from for change in report.changes} == {f"{path}::<module>" for path in package("shop")}
    repo.write({"src/shop/prices.py": "def total(count, unit):\n    return count * 2\n"})
    repo.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert len(rules_at(repo, "broken-call")) == 40


def test_a_package_that_leaves_its_fixtures_behind_is_read(repo):
    fixture = "import pytest\n\n\n@pytest.fixture\ndef till():\n    return 1\n"
    test = "def test_pay(till):\n    assert till\n"
    repo.commit(package("src/shop") | {"src/conftest.py": fixture, "src/shop/test_pay.py": test})
    repo.git("mv", "src/shop", "shop")
    repo.commit()
    assert rules_at(repo, "missing-symbol") == {("missing-symbol", "shop/test_pay.py")}


def test_a_large_package_that_is_renamed_without_its_imports_is_one_finding(repo, asked):
    repo.commit(package("shop"))
    repo.git("mv", "shop", "store")
    repo.commit()
    [finding] = last_change(repo).findings
    assert (finding.rule, finding.severity, finding.path) == ("missing-symbol", "critical", "store/part0.py")
    assert "The package `shop` was moved to `store`" in finding.message and "39 more files" in finding.message
    assert len(asked) < 10


def test_a_rename_with_its_imports_reports_those_that_were_forgotten(repo, asked):
    users = {"main.py": "from shop.prices import total\n\ntotal(1)\n", "job.py": "import shop.part3\n"}
    repo.commit(package("shop") | users)
    repo.git("mv", "shop", "store")
    renamed = package("store")
    del renamed["store/part7.py"]
    repo.commit(renamed | {"main.py": users["main.py"].replace("shop", "store")})
    findings = last_change(repo).findings
    assert {finding.path for finding in findings} == {"job.py", "store/part7.py"}
    assert {finding.cause for finding in findings} == {"The package `shop` was moved to `store`"}
    assert len(asked) < 10


def test_a_search_and_replace_that_hits_a_variable_is_reported(repo):
    main = "from argparse import Namespace\n\nshop = Namespace(prices=1)\nprint({}.prices)\n"
    repo.commit(package("shop", size=2) | {"main.py": main.format("shop")})
    repo.git("mv", "shop", "store")
    repo.commit(package("store", size=2) | {"main.py": main.format("store")})
    assert rules_at(repo, "undefined-name") == {("undefined-name", "main.py")}


def test_each_way_to_a_moved_subpackage_is_found_among_files_that_only_share_its_name(repo, asked):
    users = {
        "a.py": "from app.billing.prices import total\n",
        "b.py": "from app import (\n    core,\n    billing,\n)\n",
        "c.py": "import app as ours\n\nours.billing.prices.total(1)\n",
        "app/core.py": "from .billing import prices\n",
        "app/deep/inner.py": "from .. import billing\n",
        "test_d.py": 'from unittest.mock import patch\n\npatch("app.billing.prices.total")\n',
    }
    others = {f"app/other{number}.py": f"import app\n\nbilling = {number}\n" for number in range(30)}
    repo.commit(
        {"app/__init__.py": "", "app/deep/__init__.py": "", **package("app/billing", size=0), **users, **others}
    )
    repo.git("mv", "app/billing", "app/deep/money")
    repo.commit()
    findings = last_change(repo, "missing-symbol").findings
    assert {finding.path for finding in findings} == set(users)
    assert {finding.cause for finding in findings} == {"The package `app.billing` was moved to `app/deep/money`"}
    assert len(asked) < 15


def test_new_files_are_followed_wherever_a_request_can_come_from(repo):
    asking = "from flask import request\n\n\ndef term():\n    return request.args['q']\n"
    running = "import os\n\nfrom {} import term\n\n\ndef run():\n    os.system('ls ' + term())\n"
    direct = "import os\n\nfrom flask import request\n\n\ndef run():\n    os.system('ls ' + request.args['q'])\n"
    repo.commit({"asking.py": asking})
    repo.commit({"passing.py": "from asking import term\n", "run.py": running.format("passing"), "vendor/x.py": direct})
    assert rules_at(repo, "tainted-flow") == {("tainted-flow", "run.py"), ("tainted-flow", "vendor/x.py")}


def test_a_library_that_is_copied_in_gets_its_faults_reported_and_no_advice(repo):
    def unused(name):
        return f"def _{name}(items):\n    return [item for item in items if item > 2]\n\n\n"

    library = {f"libs/big/part{part}.py": "".join(unused(f"step{n}") for n in range(110)) for part in range(3)}
    repo.commit({"main.py": "print(1)\n"})
    repo.commit(library | {"libs/big/odd.py": "def f(a):\n    return a\n\n\nf(1, 2)\n", "mine/own.py": unused("idle")})
    report = last_change(repo, "broken-call", "unused-new")
    assert {(finding.rule, finding.path) for finding in report.findings} == {
        ("broken-call", "libs/big/odd.py"),
        ("unused-new", "mine/own.py"),
    }
    assert ["`libs` has 331 functions" in skipped.reason for skipped in report.skipped] == [True]


def test_a_file_that_follows_two_moved_packages_is_not_read(repo, asked):
    main = "from {0}shop.prices import total\nfrom {0}bank.prices import total as fee\n\nprint(total(1), fee(2))\n"
    bank = {"bank/__init__.py": "", "bank/prices.py": "def total(amount):\n    return amount / 100\n"}
    repo.commit(package("shop", size=0) | bank | {"apps/__init__.py": "", "main.py": main.format("")})
    repo.git("mv", "shop", "bank", "apps")
    repo.commit({"main.py": main.format("apps.")})
    report = last_change(repo, "missing-symbol")
    assert not report.findings
    assert ("main.py", "cosmetic") in {(change.path, change.kind) for change in report.changes}
    assert (repo.git("rev-parse", "HEAD~:main.py"), "python") not in asked


def test_a_project_folder_that_is_named_like_its_package_moves_unread(repo, asked):
    repo.commit(package("shop/shop"))
    (repo.path / "src").mkdir()
    repo.git("mv", "shop", "src/shop")
    repo.commit()
    assert not last_change(repo).findings
    assert len(asked) < 10
