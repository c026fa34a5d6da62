"""Finding what a patch was made against, and refusing what cannot be reviewed."""

import re

import pytest

from moss_review.git.patch import LARGEST_PATCH, apply_patch
from moss_review.model.errors import ReviewError
from moss_review.model.report import FileDiff, Hunk

LINES = "".join(f"line {number}\n" for number in range(40))
EDITED = LINES.replace("line 5\n", "five\n").replace("line 25\n", "twenty-five\n")
CHANGE = [FileDiff("a.py", "a.py", [Hunk(6, 1, 6, 1), Hunk(26, 1, 26, 1)])]


def without_ids(patch):
    return re.sub(rb"index .*\n", b"", patch)


@pytest.fixture
def patch(repo):
    """An edit of a.py, left uncommitted."""
    repo.commit({"a.py": LINES})
    repo.write({"a.py": EDITED})
    return repo.git_bytes("diff")


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("state", ["unapplied", "applied", "staged", "committed", "buried"])
def test_applied_already_or_not(repo, opened, patch, state, ids):
    if state == "unapplied":
        repo.git("checkout", "--quiet", ".")
    elif state == "staged":
        repo.git("add", ".")
    elif state != "applied":
        repo.commit()
    if state == "buried":
        repo.commit({"a.py": "rewritten\n"})
    assert apply_patch(opened(repo.path), patch if ids else without_ids(patch)).files == CHANGE


def test_an_applied_patch_is_not_applied_twice(repo, opened):
    base = repo.commit({"a.py": "a\nb\n"})
    repo.commit({"a.py": "a\nnew\nb\n"})
    patch = repo.git_bytes("diff", "-U0", base)
    repository = opened(repo.path)
    assert apply_patch(repository, patch).base.id == base
    with pytest.raises(ReviewError, match=r"both as applied and as not.*--base"):
        apply_patch(repository, without_ids(patch))
    with pytest.raises(ReviewError, match="already holds the change"):
        apply_patch(repository, patch, base="HEAD")
    assert apply_patch(repository, without_ids(patch), base=base).head.files == repository.tree("HEAD").files


def test_a_patch_of_indentation_alone_is_not_ambiguous(repo, opened):
    repo.commit({"a.py": b"if a:\n  b\n"})
    patch = b"--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n if a:\n-  b\n+    b\n"
    assert apply_patch(opened(repo.path), patch).files == [FileDiff("a.py", "a.py", [Hunk(2, 1, 2, 1)])]


def test_each_diff_of_a_branch_finds_its_own_base(repo, opened):
    fork = repo.commit({"a.py": "a\n", "b.py": "b\n"})
    tip = repo.commit({"b.py": "moved on\n"})
    repo.git("checkout", "--quiet", "-b", "feature", fork)
    first = repo.commit({"helper.py": "helper\n"})
    repo.commit({"a.py": "committed\n"})
    repo.write({"a.py": "uncommitted\n"})
    repository = opened(repo.path)
    for revisions, base in {"main": tip, "main...": fork, "HEAD~": first}.items():
        assert apply_patch(repository, repo.git_bytes("diff", revisions)).base.id == base
    assert apply_patch(repository, repo.git_bytes("diff", "HEAD"), base="HEAD").base.id != first


def test_a_commit_of_a_merged_branch_keeps_the_commits_before_it(repo, opened):
    repo.commit({"a.py": "a\n"})
    repo.git("checkout", "--quiet", "-b", "feature")
    parent = repo.commit({"helper.py": "helper\n"})
    repo.commit({"a.py": "import helper\n"})
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
    assert apply_patch(opened(repo.path), repo.git_bytes("diff", parent, "feature")).base.id == parent


@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: re.sub(rb" +\n", b"\n", patch),
        lambda patch: patch.replace(b"\n", b"  \n"),
        lambda patch: patch.replace(b"\n", b"\r"),
    ],
)
def test_line_ends_that_an_editor_altered(repo, opened, saved):
    repo.commit({"a.py": b"context \nold \n"})
    repo.write({"a.py": b"context \nnew\n"})
    repository = opened(repo.path)
    diff = apply_patch(repository, saved(repo.git_bytes("diff")))
    assert diff.head.files == repository.work_tree().files


def test_a_bare_diff_is_against_the_index(repo, opened):
    repo.commit({"a.py": "a\n"})
    repo.write({"helper.py": "helper\n"})
    repo.git("add", ".")
    repo.write({"a.py": "import helper\n"})
    diff = apply_patch(opened(repo.path), repo.git_bytes("diff"))
    assert [file.path for file in diff.files] == ["a.py"]
    assert "helper.py" in diff.head.files


def test_a_patch_from_another_version_applies_by_context(repo, opened, patch):
    repo.write({"a.py": LINES + "more\n"})
    repo.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    diff = apply_patch(opened(repo.path), patch)
    assert diff.files == CHANGE
    assert "context fits" in diff.remarks[0]


def test_a_relative_diff_does_not_land_on_a_namesake(repo, opened):
    repo.commit({"a.py": LINES + "other\n", "src/a.py": LINES})
    repo.write({"src/a.py": EDITED})
    patch = repo.git_bytes("diff", "--relative=src")
    repository = opened(repo.path / "src")
    for diff in (
        apply_patch(repository, patch),
        apply_patch(repository, without_ids(patch), directory="src"),
    ):
        assert [file.path for file in diff.files] == ["src/a.py"]


def test_strip_counts_as_in_git_apply(repo, opened, patch):
    deeper = patch.replace(b"/a.py", b"/project/a.py")
    assert apply_patch(opened(repo.path), deeper, strip=2).files == CHANGE
    with pytest.raises(ReviewError, match="Nothing is left"):
        apply_patch(opened(repo.path), deeper, strip=3)


def test_a_repository_with_no_commit(repo, opened):
    diff = apply_patch(opened(repo.path), b"--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x\n")
    assert diff.files == [FileDiff(None, "new.py", [Hunk(0, 0, 1, 1)])]


@pytest.mark.parametrize("data", [b"", b"\n", b"\xff\xfe"])
def test_an_empty_patch_changes_nothing(repo, opened, patch, data):
    assert apply_patch(opened(repo.path), data).files == []


def test_a_cut_anywhere_in_a_file_is_refused(repo, opened, patch):
    repository = opened(repo.path)
    line_ends = [found.end() for found in re.finditer(b"\n", patch)][:-1]
    for end in [*line_ends, *(end + 2 for end in line_ends)]:
        with pytest.raises(ReviewError, match="truncated"):
            apply_patch(repository, patch[:end])


def test_a_mail_cut_between_files_is_refused(repo, opened, patch):
    repo.commit({"b.py": "b\n"})
    mail = repo.git_bytes("format-patch", "--stdout", "-1")
    with pytest.raises(ReviewError, match="holds 1 of 2 files"):
        apply_patch(opened(repo.path), mail[: mail.rindex(b"diff --git")])


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--stat", "not a patch"), ("--name-only", "not a patch"), ("--word-diff", "without `--word-diff`")],
)
def test_output_that_is_no_patch(repo, opened, patch, option, cause):
    with pytest.raises(ReviewError, match=cause):
        apply_patch(opened(repo.path), repo.git_bytes("diff", option))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"print('hello')\n", "not a patch"),
        (bytes(range(256)), "not a patch"),
        (b"diff --git a/a.py b/a.py\nGIT binary patch\nliteral 4\nLcmZR`ODzWg0*?Vp\n\n", "truncated"),
        (b"diff --cc a.py\nindex 1,2..3\n", "combined diff"),
        (b"Submodule lib 1234567..89abcde:\n  > Change\n", "--submodule=short"),
        (b"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-other\n+text\n", "does not apply.*--base"),
        (b"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-line 0\n+one\n+surplus\n", "damaged"),
        (b"--- a/a.py\n+++ b/a.py\n@@ -1,999999999 +1,999999999 @@\n-line 0\n+one\n", "truncated"),
        (b"--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n", "not among the repository's own files"),
        (b"--- /dev/null\n+++ b/.git/x\n@@ -0,0 +1 @@\n+x\n", "not among the repository's own files"),
    ],
)
def test_bad_input_names_its_cause(repo, opened, patch, data, cause):
    with pytest.raises(ReviewError, match=cause):
        apply_patch(opened(repo.path), data)


def test_the_size_limit(repo, opened):
    with pytest.raises(ReviewError, match="larger than 50 MB"):
        apply_patch(opened(repo.path), bytes(LARGEST_PATCH + 1))
