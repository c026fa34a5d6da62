"""Odd files and a cache in a bad state cost at most the file or the time, never the review."""

import json
import random
import resource
import subprocess

import apsw
import pytest

from moss_review.api import Project, review
from moss_review.checks.rule import rules_named
from moss_review.index import store
from support.repository import MOSS_REVIEW

BEFORE = {"billing.py": "def charge(amount): ...\n", "shop.py": "from billing import charge\n\ncharge(5)\n"}
BREAK = {"billing.py": "def charge(amount, currency): ...\n"}
ODD_FILES = {
    "a syntax error": b"def broken(:\n    return 1\n",
    "deep indentation": b"".join(b" " * depth + b"if x:\n" for depth in range(600)) + b" " * 600 + b"y = 'a'\n",
    "nested calls": b"x = " + b"f(" * 50_000 + b")" * 50_000 + b"\n",
    "a long line": b"x = '" + b"a" * 9_000_000 + b"'\n",
    "random bytes": random.Random(1).randbytes(200_000),
    "UTF-16": "x = 1\n".encode("utf-16"),
}


@pytest.fixture
def broken(repo):
    repo.commit(BEFORE)
    repo.write(BREAK)
    return repo


def criticals(report):
    return [(each.rule, each.path) for each in report.findings if each.severity == "critical"]


def assert_sound(repo, **options):
    report = review(repo.path, **options)
    assert (report.errors, criticals(report)) == ([], [("broken-call", "shop.py")])
    return report


def cache_of(repo):
    return repo.path / ".git/moss-review" / store.FILE_NAME


@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_file_is_skipped_by_name(broken, name):
    broken.write({"tests/odd.py": ODD_FILES[name]})
    skipped = assert_sound(broken).skipped
    assert {each.path for each in skipped} == {"tests/odd.py"}
    assert any(each.changed_source for each in skipped)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbffrom billing import charge\r\n\r\ncharge(5)\r\n",
        b"from billing import charge  # coding: latin-1\n# caf\xe9\ncharge(5)",
        b"from billing import charge\n\x0c\ncharge('\xe2\x80\xa8')\n",
    ],
)
def test_source_as_editors_save_it(repo, saved):
    repo.commit(BEFORE | {"shop.py": saved})
    repo.write(BREAK)
    assert assert_sound(repo).findings[0].line == 3


def test_names_outside_ascii(repo):
    repo.commit({"größe.py": "def 计算(a): ...\n", "app.py": "from größe import 计算\n计算(1)\n"})
    repo.write({"größe.py": "def 计算(a, b): ...\n"})
    assert criticals(review(repo.path)) == [("broken-call", "app.py")]


def test_a_use_in_a_file_too_large_to_parse_keeps_a_function_alive(repo):
    repo.commit({"big.py": "import lib\nlib.helper()\n" + "# padding\n" * 120_000})
    repo.write({"lib.py": "def helper(): ...\n"})
    assert review(repo.path, only=["dead-code"]).findings == []


@pytest.mark.parametrize("damage", ["garbage", "truncated", "foreign", "bad rows"])
def test_a_damaged_cache_is_rebuilt(broken, damage):
    expected = assert_sound(broken)
    cache = cache_of(broken)
    if damage == "garbage":
        cache.write_bytes(b"not a database" * 1000)
    elif damage == "truncated":
        cache.write_bytes(cache.read_bytes()[:9000])
    else:
        database = apsw.Connection(str(cache))
        database.execute("PRAGMA user_version = 999" if damage == "foreign" else "UPDATE entries SET value = x'c1c1'")
        database.close()
    assert assert_sound(broken) == expected
    assert apsw.Connection(str(cache)).execute("SELECT count(*) FROM entries").get > 0


def test_an_unusable_cache_folder_is_bypassed(broken, tmp_path):
    (tmp_path / "file").touch()
    assert_sound(broken, cache_dir=tmp_path / "file" / "cache")


def test_a_cache_that_cannot_grow_is_bypassed(repo):
    base, head = repo.commit(BEFORE), repo.commit(BREAK)
    done = subprocess.run(
        [MOSS_REVIEW, "--base", base, "--head", head, "--only", "callers", "--format", "json"],
        cwd=repo.path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert (done.returncode, json.loads(done.stdout)["findings"][0]["rule"]) == (1, "broken-call")


def test_a_cache_that_git_tracks_is_not_read(broken):
    assert_sound(broken, cache_dir=broken.path / "cache")
    database = apsw.Connection(str(broken.path / "cache" / store.FILE_NAME))
    database.execute("INSERT INTO words (words) VALUES ('delete-all')")
    database.close()
    broken.git("add", "cache")
    assert_sound(broken, cache_dir=broken.path / "cache")


def test_four_runs_share_one_cache(broken):
    command = [MOSS_REVIEW, "--only", "callers", "--format", "json"]
    runs = [subprocess.Popen(command, cwd=broken.path, stdout=subprocess.PIPE) for _ in range(4)]
    outputs = {run.communicate()[0] for run in runs}
    assert [run.returncode for run in runs] == [1] * 4
    assert len(outputs) == 1


def test_what_no_run_has_used_for_a_month_is_pruned(repo, monkeypatch):
    repo.commit({"old.py": "def unused(): ...\n"})
    with Project(repo.path) as project:
        project.workspace().code.fill(lambda _: None)
    old_blob = repo.git("rev-parse", "HEAD:old.py")
    repo.commit(BEFORE | {"old.py": None})
    repo.write(BREAK)
    later = store.time.time() + 40 * 86_400
    monkeypatch.setattr(store.time, "time", lambda: later)
    assert_sound(repo)
    assert_sound(repo)
    database = apsw.Connection(str(cache_of(repo)))
    stored = database.execute("SELECT key FROM entries UNION SELECT oid FROM blobs").get
    assert stored
    assert not any(old_blob in key for key in stored)


def test_a_rule_that_crashes_makes_the_review_incomplete_and_costs_no_other_finding(broken, monkeypatch):
    [rule] = rules_named("orphaned")
    monkeypatch.setitem(rule.find.__globals__, "newly_dead", lambda review: 1 / 0)
    report = review(broken.path)
    assert (report.complete, report.exit_code("never"), criticals(report)) == (False, 2, [("broken-call", "shop.py")])
    assert "`orphaned` crashed: `ZeroDivisionError" in report.errors[0]


def test_numbered_names_nominate_only_their_own_files(repo):
    repo.commit({f"m{number}.py": f"def step_{number}(): ...\n" for number in range(30)})
    with Project(repo.path) as project:
        assert project.workspace().code.containing("step_12") == ["m12.py"]
