"""However a patch was made and saved, it gives the same change as its commits."""

import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moss_review.git import compare
from moss_review.git.patch import apply_patch
from moss_review.git.repository import Repository
from support.repository import ScratchRepository

LINES = "".join(f"line {number}\n" for number in range(30)).encode()
BASE = {
    "m.py": b"x = 1\n",
    "src/m.py": b"x = 1\n",
    "src/long.py": LINES,
    "old name.py": LINES.upper(),
    "moved.py": b"stays the same\n",
    "gone.py": b"gone\n",
    "café.py": b"a\n",
    "latin.py": b"# caf\xe9\n\x0c\rx\n",
    "windows.py": b"a\r\n\r\nb\r\n",
    "open end.py": b"a\nb",
    "run.sh": b"true\n",
    "logo.png": b"\0old",
    "z.py": b"a\nb\n\n\n\nc\n",
}
EDIT = {
    "src/m.py": b"x = 2\n",
    "src/long.py": LINES.replace(b"line 3\n", b"").replace(b"line 25\n", b"line 25\n-- \nmore \n"),
    "old name.py": None,
    "new name.py": LINES.upper() + b"END\n",
    "moved.py": None,
    "src/moved.py": b"stays the same\n",
    "gone.py": None,
    "café.py": "é\n".encode(),
    'x b/e "f".py': b"",
    "x b/e f.py": b"",
    "bom.py": b"\xef\xbb\xbfx\n",
    "windows.py": b"a\r\n\r\nb\r\nc\r\n",
    "new windows.py": b"n\r\n",
    "open end.py": b"a\nc",
    "z.py": b"a\nB\n\n\n\nc\n",
    "logo.png": b"\0new",
}
LATIN = {"latin.py": b"# caf\xe9!\n\x0c\rx\n"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Two commits on top of `base`, and a clone that has never seen them."""
    repo = ScratchRepository(tmp_path_factory.mktemp("project"))
    repo.commit(BASE)
    repo.git("tag", "base")
    repo.clone = tmp_path_factory.mktemp("clone")
    repo.git("clone", "--quiet", "--no-local", ".", repo.clone)
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("m.py")
    repo.commit(EDIT)
    repo.git("tag", "edit")
    repo.commit(LATIN)
    return repo


def assert_same_change(project, patch, head):
    with Repository(project.path) as repository:
        expected = compare.commits(repository, "base", head)
        committed = apply_patch(repository, patch)
    assert (committed.base, committed.head.files, committed.files) == (
        expected.base,
        expected.head.files,
        expected.files,
    )
    with Repository(project.clone) as repository:
        unapplied = apply_patch(repository, patch)
    left_out = {skipped.path for skipped in unapplied.skipped} - {"link"}
    assert left_out == (set() if b"GIT binary" in patch else {"logo.png"})
    assert unapplied.files == [file for file in expected.files if file.path not in left_out]


@pytest.mark.parametrize(
    "command",
    [
        "diff base HEAD",
        "diff --binary base HEAD",
        "diff --no-prefix base HEAD",
        "diff --src-prefix=before/x/ --dst-prefix=after/y/ base HEAD",
        "-c diff.mnemonicPrefix=true diff base",
        "-c core.quotePath=false -c diff.suppressBlankEmpty=true diff base HEAD",
        "diff -U0 base HEAD",
        "diff -C -C -B --irreversible-delete base HEAD",
        "diff --no-renames --stat -p base HEAD",
        "diff --color=always base HEAD",
        "format-patch --stdout base",
        "format-patch --stdout --cover-letter --attach base",
        "log -p base..",
        "log -p --reverse --oneline --color=always base..",
    ],
)
def test_each_way_to_make_a_patch(project, command):
    assert_same_change(project, project.git_bytes(*command.split()), "HEAD")


def with_crlf(patch):
    return re.sub(rb"\r?\n", b"\r\n", patch)


SAVED = {
    "crlf": with_crlf,
    "crlf added blindly": lambda patch: patch.replace(b"\n", b"\r\n"),
    "lf only": lambda patch: patch.replace(b"\r\n", b"\n"),
    "powershell": lambda patch: with_crlf(patch).decode().encode("utf-16"),
    "bom": lambda patch: b"\xef\xbb\xbf" + patch,
    "blank context stripped": lambda patch: patch.replace(b"\n \n", b"\n\n").replace(b"\n \n", b"\n\n"),
    "end trimmed": bytes.rstrip,
    "in a chat message": lambda patch: b"Try this:\n```diff\n" + patch + b"```\nThanks\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_to_save_a_patch(project, form):
    assert_same_change(project, SAVED[form](project.git_bytes("diff", "base", "edit")), "edit")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("absolute", [False, True])
def test_plain_diff_of_two_folders(repo, opened, tmp_path, absolute, committed):
    before = {"m.py": "x = 1\n", "src/m.py": "x = 1\n", "src/gone.py": "gone\n"}
    edit = {"src/m.py": "x = 2\n", "src/gone.py": None, "src/new file.py": "new\n"}
    base, head = repo.commit(before), repo.commit(edit)
    repository = opened(repo.path)
    repository.export(base, tmp_path / "v1")
    repository.export(head, tmp_path / "deep/v2")
    folders = [tmp_path / name if absolute else name for name in ("v1", "deep/v2")]
    environment = {**os.environ, "TZ": "EST5"}
    patch = subprocess.run(["diff", "-ruN", *folders], cwd=tmp_path, env=environment, capture_output=True).stdout
    expected = compare.commits(repository, base, head)
    if not committed:
        repo.git("reset", "--quiet", "--hard", base)
    diff = apply_patch(repository, patch)
    assert (diff.base.files, diff.head.files) == (expected.base.files, expected.head.files)


@pytest.mark.parametrize("names", [("m.py.orig", "m.py"), ("m.py", "m.py.new"), ("./m.py", "./m.py")])
def test_plain_diff_of_one_file(repo, opened, names):
    repo.commit({"m.py": "a\n"})
    patch = "--- {}\n+++ {}\n@@ -1 +1 @@\n-a\n+b\n".format(*names).encode()
    assert [file.path for file in apply_patch(opened(repo.path), patch).files] == ["m.py"]


@pytest.mark.parametrize("command", ["format-patch --stdout", "log -p", "log -p --reverse"])
def test_a_series_gives_its_net_change(repo, opened, command):
    base = repo.commit({"a.py": LINES, "b.py": "b\n"})
    quoted = "Undo this\n\ndiff --git a/b.py b/b.py\n--- a/b.py\n+++ b/b.py\n@@ -1,9 +1 @@\n-b\n+quoted\n"
    repo.commit({"a.py": LINES + b"one\n", "brief.py": "brief\n"}, quoted)
    repo.commit({"a.py": LINES + b"two\n", "brief.py": None})
    repo.commit({"a.py": None, "c.py": LINES + b"two\n"})
    patch = repo.git_bytes(*command.split(), f"{base}..")
    repository = opened(repo.path)
    assert apply_patch(repository, patch).files == compare.commits(repository, base, "HEAD").files


lines = st.lists(
    st.sampled_from([b"a\n", b"a\n", b"b\n", b"\n", b"-- \n", b"++ x\n", b"c\r\n", b"\xe9", b"@@ -1 +1 @@\n"])
)
trees = st.dictionaries(st.sampled_from(["m.py", "src/m.py", "a b.py", "é\t.py", "b/m.py"]), lines.map(b"".join))
options = st.sampled_from(["-U3", "-U0", "-U1", "--no-prefix", "--no-renames", "--color=always", "--patience"])


@settings(max_examples=25)
@given(before=trees, after=trees, option=options, committed=st.booleans())
def test_any_patch_of_a_random_edit_gives_the_same_diff_as_its_commits(
    tmp_path_factory, before, after, option, committed
):
    repo = ScratchRepository(tmp_path_factory.mktemp("random"))
    base = repo.commit(before)
    head = repo.commit(dict.fromkeys(before) | after)
    patch = repo.git_bytes("diff", option, base, head)
    if not committed:
        repo.git("reset", "--quiet", "--hard", base)
    with Repository(repo.path) as repository:
        expected, diff = compare.commits(repository, base, head), apply_patch(repository, patch)
    assert (diff.base.files, diff.head.files, diff.files) == (
        expected.base.files,
        expected.head.files,
        expected.files,
    )
    assert not any("index" in remark for remark in diff.remarks)
