"""Each kind of clone, and reading from it."""

import os
import sys

import pytest

from moss_review.api import review
from moss_review.git import compare, merge
from moss_review.git.partial import LARGEST_FETCHED
from moss_review.git.patch import apply_patch
from moss_review.git.repository import Repository
from moss_review.model.errors import ReviewError
from support.repository import ScratchRepository


def paths(diff):
    return [file.path for file in diff.files]


def with_feature(repo):
    repo.commit({"src/a.py": "old\n", "docs/b.md": "b\n"})
    repo.git("checkout", "--quiet", "-b", "feature")
    repo.commit({"src/a.py": "new\n"})
    repo.git("checkout", "--quiet", "main")
    repo.commit({"src/a.py": "old\n", "docs/b.md": "moved on\n"})
    repo.git("config", "uploadpack.allowFilter", "true")


def clone(repo, *options):
    folder = repo.path.with_name("clone")
    repo.git("clone", "--quiet", *options, repo.path.as_uri(), folder)
    return folder


def test_many_blobs_and_reads_that_overlap(repo, opened):
    contents = [b"%d\n" % number * (1 + number % 50) for number in range(1500)]
    repo.commit({f"{number:04}": content for number, content in enumerate(contents)})
    repository = opened(repo.path)
    blobs = list(repository.tree("HEAD").files.values()) * 3
    paused = repository.read(blobs)
    assert next(paused) == contents[0]
    assert list(repository.read(blobs)) == contents * 3
    assert next(paused) == contents[1]
    with pytest.raises(ReviewError, match="cannot read the object"):
        repository.sizes(["1" * 40, *blobs])
    assert repository.sizes(blobs) == [len(content) for content in contents] * 3


@pytest.mark.parametrize("option", ["--no-checkout", "--sparse", "--filter=blob:none", "--filter=tree:0", "--depth=2"])
def test_kinds_of_clone(repo, opened, option):
    with_feature(repo)
    folder = clone(repo, option, "--no-single-branch")
    before = set(folder.rglob("*"))
    repository = opened(folder)
    diff = compare.commits(repository, "origin/main", "origin/feature")
    assert list(repository.read([diff.base.files["docs/b.md"], diff.head.files["src/a.py"]])) == [
        b"b\n",
        b"new\n",
    ]
    assert paths(diff) == paths(merge.merged(repository, diff)) == ["src/a.py"]
    assert apply_patch(repository, repo.git_bytes("diff", "main...feature")).files == diff.files
    assert repository.default_branch() == repo.git("rev-parse", "main")
    if option != "--no-checkout":
        assert compare.work_tree(repository, None).files == []
    assert set(folder.rglob("*")) == before


def test_a_bare_clone(repo, opened):
    with_feature(repo)
    repository = opened(clone(repo, "--bare") / "refs")
    assert repository.root is None
    assert paths(compare.commits(repository, "main", "feature")) == ["src/a.py"]
    assert paths(apply_patch(repository, repo.git_bytes("show", "feature"))) == ["src/a.py"]
    with pytest.raises(ReviewError, match="is bare"):
        repository.work_tree()


def test_a_shallow_clone_without_the_fork(repo, opened):
    with_feature(repo)
    with pytest.raises(ReviewError, match=r"shallow.*git fetch --unshallow"):
        compare.commits(opened(clone(repo, "--depth=1", "--no-single-branch")), "main", "origin/feature")


def test_a_blobless_clone_whose_remote_is_gone(repo, opened):
    with_feature(repo)
    folder = clone(repo, "--filter=blob:none")
    repo.path.rename(repo.path.with_name("gone"))
    with pytest.raises(ReviewError, match="partial clone lacks"):
        opened(folder).tree("origin/feature")


def with_large_files(repo):
    """One is there from the start, and the target branch adds another."""
    repo.commit({"docs/film.bin": b"1" * (LARGEST_FETCHED + 1), "docs/caller.py": "caller\n"})
    with_feature(repo)
    repo.commit({"data.json": b"2" * (LARGEST_FETCHED + 1)})


@pytest.mark.parametrize("kind", ["blob:none", "tree:0", "blob:limit=1k", "blob:limit=1m"])
def test_large_files_that_the_change_leaves_alone_are_not_fetched(either_git, repo, opened, kind):
    with_large_files(repo)
    repository = opened(clone(repo, f"--filter={kind}", "--no-checkout"))
    result = merge.merged(repository, compare.commits(repository, "origin/main", "origin/feature"))
    assert (paths(result), result.skipped) == (["src/a.py"], [])
    held = repository.scratch.git.text("cat-file", "--batch-all-objects", "--batch-check")
    assert {path for path, blob in result.head.files.items() if blob not in held} == {"docs/film.bin", "data.json"}
    assert repository.sizes([result.head.files["data.json"]])[0] > LARGEST_FETCHED


@pytest.mark.parametrize(("limit", "steps"), [("1m", []), ("100k", [""])])
def test_large_files_out_of_reach_do_not_stop_the_review(repo, limit, steps):
    with_large_files(repo)
    folder = clone(repo, f"--filter=blob:limit={limit}", "--no-checkout")
    repo.path.rename(repo.path.with_name("gone"))
    report = review(folder, base="origin/main", head="origin/feature", only=["callers"])
    assert (report.errors, [item.path for item in report.skipped]) == ([], steps)


def test_a_large_file_that_the_change_touches_is_fetched(repo, opened):
    with_large_files(repo)
    repo.commit({"data.json": b"3" * (LARGEST_FETCHED + 2)})
    repository = opened(clone(repo, "--filter=blob:limit=1m", "--no-checkout"))
    diff = compare.commits(repository, "HEAD~", "HEAD")
    assert repository.sizes([diff.head.files[path] for path in paths(diff)]) == [LARGEST_FETCHED + 2]


def test_git_is_never_taken_from_the_reviewed_folder(repo, opened, monkeypatch):
    head = repo.commit({"git": "#!/bin/sh\nexit 1\n"})
    (repo.path / "git").chmod(0o755)
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert opened(repo.path).commit("HEAD") == head


def test_sha256_in_a_detached_linked_worktree(tmp_path, opened):
    repo = ScratchRepository(tmp_path / "repo", "--object-format=sha256")
    with_feature(repo)
    repo.git("worktree", "add", "--quiet", "--detach", tmp_path / "linked", "feature")
    (tmp_path / "linked/new.py").write_text("new\n")
    repository = opened(tmp_path / "linked/src")
    assert (repository.root, repository.common_dir) == (tmp_path / "linked", repo.path / ".git")
    assert paths(compare.work_tree(repository, None)) == ["new.py", "src/a.py"]
    assert paths(apply_patch(repository, repo.git_bytes("diff", "main...feature"))) == ["src/a.py"]


def test_a_submodule_is_named_but_not_read(repo, opened):
    library = ScratchRepository(repo.path / "library")
    library.commit({"a.py": "a\n"})
    base = repo.commit()
    library.commit({"a.py": "b\n"})
    repo.commit()
    repository = opened(repo.path)
    for diff in (compare.work_tree(repository, base), apply_patch(repository, repo.git_bytes("diff", base))):
        assert (diff.files, diff.head.files, diff.skipped[0].reason) == ([], {}, "a submodule")


@pytest.mark.parametrize("linked", [False, True])
def test_a_hook_sees_what_is_about_to_be_committed(repo, tmp_path, linked):
    repo.commit({"src/a.py": "a\n"})
    hook = repo.path / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(
        f"#!{sys.executable}\n"
        "from pathlib import Path\n"
        "from moss_review.git import compare, repository\n"
        "with repository.Repository(Path('src')) as repo:\n"
        f"    Path({str(tmp_path / 'seen')!r}).write_text(compare.staged(repo).files[0].path)\n"
    )
    hook.chmod(0o755)
    if linked:
        repo.git("worktree", "add", "--quiet", tmp_path / "linked")
        repo.path = tmp_path / "linked"
    repo.write({"src/a.py": "b\n"})
    repo.git("commit", "--quiet", "--all", "--message", "Change")
    assert (tmp_path / "seen").read_text() == "src/a.py"


def test_export_keeps_bytes_modes_and_links(repo, opened, tmp_path):
    repo.write({"run.sh": "$Id$\n", ".gitattributes": "*.sh eol=crlf ident export-ignore\n"})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("run.sh")
    repository = opened(repo.path)
    repository.export(repository.work_tree().id, tmp_path / "export")
    assert (tmp_path / "export/link").is_symlink()
    assert (tmp_path / "export/run.sh").read_bytes() == b"$Id$\n"
    assert os.access(tmp_path / "export/run.sh", os.X_OK)


def test_is_tracked(repo, opened, tmp_path):
    (repo.path / "link").symlink_to(tmp_path)
    repo.commit({"planted/cache.db": "x"})
    repository = opened(repo.path)
    tracked = ["planted/cache.db", "planted", "link/cache.db"]
    untracked = ["planted/other.db", "plant", ".git/moss-review/cache.db", "../cache.db"]
    assert [name for name in tracked + untracked if repository.is_tracked(repo.path / name)] == tracked


def test_closing_leaves_nothing_behind(repo):
    repo.write({"a.py": "a\n"})
    with Repository(repo.path) as repository:
        assert list(repository.read([repository.work_tree().files["a.py"]])) == [b"a\n"]
    assert not repository.scratch.folder.exists()


def test_no_repository(tmp_path):
    with pytest.raises(ReviewError, match="not in a git repository"):
        Repository(tmp_path)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("PATH", "/nowhere", "Install git"), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "safe.directory")],
)
def test_git_is_missing_or_distrustful(repo, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ReviewError, match=cause):
        Repository(repo.path)
