import json

import pytest

from moss_review.change.notes import names_path

NOTE = '[[note]]\ntext = "Careful."\nsentiment = -1\nmentions = ["total"]\n'


def review(repo, notes, changed=None):
    base = repo.commit({"a.py": "def total():\n    return 1\n", "docs/notes.toml": notes})
    head = repo.commit({"a.py": "def total():\n    return 2\n", **(changed or {})})
    done = repo.run("--base", base, "--head", head, "--only", "notes", "--format", "json")
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    "notes", [b"\xef\xbb\xbf" + NOTE.replace("\n", "\r\n").encode(), NOTE.replace('["total"]', '" total() "')]
)
def test_notes_as_people_save_them(repo, notes):
    _, report = review(repo, notes)
    assert [(each["rule"], each["severity"]) for each in report["findings"]] == [("note", "warning")]


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        (NOTE + NOTE.replace("-1", "-3"), "in note 2, at `sentiment`"),
        (NOTE.replace("mentions", "mention"), "unknown field `mention`"),
        (NOTE.replace('"Careful."', "Careful."), "line 2"),
        (NOTE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_names_its_fault_and_is_no_pass(repo, notes, cause):
    status, report = review(repo, notes)
    assert (status, [cause in error for error in report["errors"]]) == (2, [True])


def test_the_change_that_mends_the_file_can_pass(repo):
    status, report = review(repo, "[[note]", {"docs/notes.toml": NOTE})
    assert (status, ["notes were not applied" in each["reason"] for each in report["skipped"]]) == (0, [True])


def test_a_change_that_breaks_the_file_is_told_and_still_gets_its_notes(repo):
    _, report = review(repo, NOTE, {"docs/notes.toml": "[[note]"})
    assert [each["path"] for each in report["skipped"]] == ["docs/notes.toml"]
    assert [each["rule"] for each in report["findings"]] == ["note"]


@pytest.mark.parametrize(
    ("mention", "fits"),
    [("src", True), ("shop/", True), ("cart.py", True), ("src/**/*.py", True), ("art.py", False), ("cart", False)],
)
def test_mentions_of_paths(mention, fits):
    assert names_path(mention, "src/shop/cart.py") == fits


def test_patterns_give_counts_and_exceptions(repo):
    functions = "".join(f"def get_{letter}(): ...\n" for letter in "abcdefghi")
    repo.commit({"app/a.py": f"{functions}def getAll(): ...\n", "tools/b.py": "def run_it(): ...\n"})
    assert (
        "naming: 9 of 10 functions here are named in snake_case (not app/a.py:10)" in repo.run("patterns", "app").stdout
    )
    assert "No habit yet" in repo.run("patterns", "tools").stdout
    assert repo.run("patterns", "nowhere").returncode == 2
