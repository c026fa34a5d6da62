"""What no fixture can show: fixes, causes, failures of the witnesses, and files as people save them."""

import sys

import pytest

from moss_review.api import review
from moss_review.tools.checkers import process

SLIP = "def area(width, height):\n    return width * hieght\n"


def faults(repo, before, after):
    base = repo.commit({"README.md": "A project.\n", **before})
    return review(repo.path, base=base, head=repo.commit(after), only=["faults"])


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        (SLIP, "    return width * height"),
        ("def home():\n    return os.getcwd()\n", "    import os\n    return os.getcwd()"),
        ("def home():\n    return Path('a')\n", "    from pathlib import Path\n    return Path('a')"),
    ],
)
def test_the_fix_is_the_nearest_name_or_the_usual_import(repo, text, mended):
    [finding] = faults(repo, {"other.py": "from pathlib import Path\n"}, {"new.py": text}).findings
    assert finding.fix.replacement == mended


def test_an_untouched_line_points_at_its_cause(repo):
    before = "def label(count):\n    size = 'big'\n    return size + '!'\n"
    [finding] = faults(repo, {"a.py": before}, {"a.py": before.replace("'big'", "3")}).findings
    assert (finding.line, [each.line for each in finding.evidence]) == (3, [2])


@pytest.mark.parametrize("path", ["plain.py", "odd [name].py", "@list.py", "dist/.hidden/é.py"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_any_name_and_encoding_gives_the_same_finding(repo, path, encoding):
    cookie = "# coding: latin-1" if encoding == "latin-1" else "# Plain."
    text = f"{cookie}\r\nimport os\r\nprint('é', 'a' + os.urandom(1))\r\n"
    report = faults(repo, {}, {path: text.encode(encoding)})
    assert [(each.rule, each.path, each.line) for each in report.findings] == [("bad-operation", path, 3)]


def test_a_crash_makes_the_review_incomplete(repo, monkeypatch):
    # Python, given ty's arguments, fails as a broken ty would.
    real = process.installed_program
    monkeypatch.setattr(process, "installed_program", lambda name: sys.executable if name == "ty" else real(name))
    report = faults(repo, {}, {"new.py": SLIP})
    assert not report.complete
    assert ["ty crashed with status" in error for error in report.errors] == [True]


def test_a_cosmetic_change_starts_no_type_checker(repo, monkeypatch):
    real = process.installed_program
    monkeypatch.setattr(process, "installed_program", lambda name: None if name == "ty" else real(name))
    report = faults(repo, {"a.py": SLIP}, {"a.py": SLIP.replace("\n", "  # Of a box.\n", 1)})
    assert (report.errors, report.findings) == ([], [])


def test_no_string_of_the_source_reaches_the_cache(repo):
    report = faults(repo, {}, {"a.py": "password = 'correct-horse-7'\nprint(password + 1)\n"})
    cached = b"".join(file.read_bytes() for file in (repo.path / ".git/moss-review").glob("*.sqlite*"))
    assert [each.rule for each in report.findings] == ["bad-operation"]
    assert b"unsupported-operator" in cached and b"correct-horse-7" not in cached


def test_a_syntax_error_is_not_blamed_on_our_parser(repo):
    report = faults(repo, {"a.py": "def fee():\n    return 1\n"}, {"a.py": "def fee(:\n    return 1\n"})
    assert [each.reason for each in report.skipped] == ["it has a syntax error, so it was read only in part"]


@pytest.mark.parametrize(("value", "rules"), [("getattr(item, 'cache', ())", []), ("(1, 2)", ["bad-operation"])])
def test_the_fallback_of_getattr_does_not_give_the_type(repo, value, rules):
    text = f"def forget(item, key):\n    cache = {value}\n    if key in cache:\n        del cache[key]\n"
    assert [finding.rule for finding in faults(repo, {}, {"new.py": text}).findings] == rules
