import shutil
import subprocess

import msgspec
import pytest

from moss_review.git import compare, merge
from moss_review.git.history import merged_changes
from moss_review.git.hunks import LARGEST_FILE
from moss_review.model.errors import ReviewError
from moss_review.model.report import FileDiff, Hunk, Skipped

LINES = "".join(f"line {number}\n" for number in range(20))


def paths(diff):
    return [file.path for file in diff.files]


def diverge(repo, on_main, on_feature):
    fork = repo.commit({"a.py": LINES, "b.py": "b\n"})
    tip = repo.commit(on_main)
    repo.git("checkout", "--quiet", "-b", "feature", fork)
    repo.commit(on_feature)
    return fork, tip


def test_commits_are_compared_from_their_fork(repo, opened):
    fork, tip = diverge(repo, {"b.py": "main\n"}, {"a.py": None, "c.py": LINES.replace("line 4", "four")})
    diff = compare.commits(opened(repo.path), "main", "feature")
    assert (diff.base.id, diff.target) == (fork, tip)
    assert diff.files == [FileDiff("a.py", "c.py", [Hunk(5, 1, 5, 1)])]


def test_a_tree_lists_the_same_whichever_was_listed_before(repo, opened):
    (repo.path / "was_link").symlink_to("kept.py")
    (repo.path / "gone_link").symlink_to("kept.py")
    first = repo.commit({"kept.py": "1", "edited.py": "2", "was_file": "3", "to_link": "4", "was_folder/a.py": "5"})
    repo.git("rm", "-rq", "was_link", "gone_link", "was_file", "to_link", "was_folder")
    (repo.path / "to_link").symlink_to("kept.py")
    second = repo.commit({"a\tnew.py": "6", "edited.py": "7", "was_file/a.py": "8", "was_folder": "9", "was_link": "0"})
    for before, commit in ((first, second), (second, first)):
        repository, alone = opened(repo.path), opened(repo.path).tree(commit)
        repository.tree(before)
        assert repository.tree(commit) == alone
        assert list(repository.tree(commit).files) == list(alone.files)
    assert (alone.links, len(alone.files)) == ({"was_link", "gone_link"}, 5)


def test_work_tree_staged_and_committed(repo, opened):
    diverge(repo, {}, {"committed.py": "1\n", ".gitignore": "ignored.py\n"})
    repo.write({"staged.py": "2\n"})
    repo.git("add", ".")
    repo.write({"b.py": None, "new/untracked.py": "3\n", "ignored.py": "4\n"})
    repository = opened(repo.path / "new")
    assert paths(compare.staged(repository)) == ["staged.py"]
    expected = [".gitignore", "b.py", "committed.py", "new/untracked.py", "staged.py"]
    assert paths(compare.work_tree(repository, None)) == expected
    repo.write({"new/untracked.py": None, "b.py": "b\n"})
    assert paths(compare.work_tree(repository, "HEAD")) == ["staged.py"]


def test_files_folders_and_links_that_trade_places(repo, opened):
    repo.commit({"file": "1\n", "folder/x": "2\n", "linked/y": "3\n", "to link": "4\n"})
    repo.git("rm", "-rq", "file", "folder", "linked", "to link")
    repo.git("reset", "--quiet")
    repo.write({"file/x": "5\n", "folder": "6\n"})
    for name in ("linked", "to link"):
        (repo.path / name).symlink_to("file")
    diff = compare.work_tree(opened(repo.path), None)
    assert set(diff.head.files) == {"file/x", "folder"}
    assert FileDiff("to link", None, [Hunk(1, 1, 0, 0)]) in diff.files
    assert Skipped("linked", "a symbolic link") in diff.skipped


def test_untracked_things_that_are_no_part_of_the_change(repo, opened):
    repo.commit()
    repo.write({"env/pyvenv.cfg": "", "env/lib/x.py": "x\n", "web/node_modules/x.js": "x\n", "a.py": "a\n"})
    repo.git("init", "--quiet", "nested")
    with (repo.path / "data.bin").open("wb") as file:
        file.truncate(2**30)
    diff = compare.work_tree(opened(repo.path), None)
    assert paths(diff) == ["a.py"]
    assert [skipped.path for skipped in diff.skipped] == ["env/", "web/node_modules/", "data.bin"]


def test_before_the_first_commit(repo, opened):
    repo.write({"a.py": "a\n"})
    repository = opened(repo.path)
    assert paths(compare.work_tree(repository, None)) == ["a.py"]
    assert paths(compare.staged(repository)) == []


def test_with_no_default_branch(repo, opened):
    repo.git("checkout", "--quiet", "-b", "trunk")
    repo.commit({"a.py": "a\n"})
    repo.write({"b.py": "b\n"})
    diff = compare.work_tree(opened(repo.path), None)
    assert paths(diff) == ["b.py"]
    assert "--base" in diff.remarks[0]


def test_an_unfinished_merge(repo, opened):
    _, tip = diverge(repo, {"b.py": "main\n", "theirs.py": "t\n"}, {"b.py": "feature\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("merge", "main")
    repository = opened(repo.path)
    diff = compare.work_tree(repository, None)
    assert (diff.base.id, paths(diff)) == (tip, ["b.py"])
    staged = compare.staged(repository)
    assert (paths(staged), staged.skipped) == (["theirs.py"], [Skipped("b.py", "has unresolved conflicts")])


def test_binary_and_large_files_are_listed_without_hunks(repo, opened):
    repo.commit()
    repo.write({"binary": b"\0\n", "large": b"x\n" * LARGEST_FILE, "small": b"x\n"})
    diff = compare.work_tree(opened(repo.path), None)
    assert {file.path: len(file.hunks) for file in diff.files} == {"binary": 0, "large": 0, "small": 1}


def test_a_large_file_that_moves_has_no_hunks_either(repo, opened):
    content = b"x\n" * LARGEST_FILE
    repo.commit({"large": content})
    repo.write({"large": None, "moved": content + b"y\n"})
    assert compare.work_tree(opened(repo.path), None).files == [FileDiff("large", "moved")]


def test_odd_names_are_fit_for_json(repo, opened):
    repo.commit()
    repo.write({"caf\udce9.py": "a\n", "line\nindex 1..2\n.py": "b\n", ":(top)*.py": "c\n"})
    diff = compare.work_tree(opened(repo.path), None)
    assert paths(diff) == list(diff.head.files) == [":(top)*.py", "caf\\xe9.py", "line\nindex 1..2\n.py"]
    assert msgspec.json.encode(diff)


def test_settings_and_attributes_alter_nothing_and_run_nothing(repo, opened, tmp_path, monkeypatch):
    diverge(repo, {"a.py": LINES + "main\n"}, {".gitattributes": "* -diff filter=x merge=x\n"})
    repo.write({"a.py": LINES.replace("line 4", "line  4").replace("line 6", "six")})
    expected = compare.work_tree(opened(repo.path), None)
    assert expected.files[1] == FileDiff("a.py", "a.py", [Hunk(5, 1, 5, 1), Hunk(7, 1, 7, 1)])

    program = repo.path / ".git/hooks/post-index-change"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    programs = ["filter.x.clean", "filter.x.smudge", "merge.x.driver", "diff.external", "core.fsmonitor"]
    settings = dict.fromkeys(programs, program) | {
        "filter.x.required": "true",
        "diff.interHunkContext": "9",
        "color.ui": "always",
        "core.bigFileThreshold": "1",
        "core.splitIndex": "true",
        "status.showUntrackedFiles": "no",
    }
    for name, value in settings.items():
        repo.git("config", name, value)
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=5")
    before = {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}

    repository = opened(repo.path)
    assert compare.work_tree(repository, None) == expected
    assert merge.merged(repository, expected).files == expected.files
    repository.export(expected.head.id, tmp_path / "export")
    assert not (tmp_path / "ran").exists()
    assert {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()} == before


def test_the_merge_holds_both_sides_and_keeps_conflicts_as_the_target_has_them(either_git, repo, opened):
    _, tip = diverge(repo, {"b.py": "main\n", "caller.py": "c\n"}, {"b.py": "feature\n", "a.py": "a\n"})
    repository = opened(repo.path)
    merged = merge.merged(repository, compare.commits(repository, "main", "feature"))
    assert (merged.base.id, paths(merged)) == (tip, ["a.py"])
    assert "caller.py" in merged.head.files
    assert merged.skipped == [Skipped("b.py", "conflicts with the target branch")]
    assert merge.merged(repository, compare.commits(repository, "feature~", "feature")) is None


def test_the_merge_follows_a_rename_and_joins_edits_of_one_file(either_git, repo, opened):
    ours, theirs = LINES.replace("line 2\n", "two\n"), LINES.replace("line 17", "seventeen")
    diverge(repo, {"a.py": None, "lib/a.py": ours}, {"a.py": theirs, "b.py": None})
    repository = opened(repo.path)
    merged = merge.merged(repository, compare.commits(repository, "main", "feature"))
    assert (list(merged.head.files), merged.skipped) == (["lib/a.py"], [])
    assert next(repository.read([merged.head.files["lib/a.py"]])).decode() == ours.replace("line 17", "seventeen")


def test_a_merge_that_git_cannot_make_is_named_in_the_headline(repo, tmp_path):
    diverge(repo, {"c.py": "c = 1\n"}, {"b.py": "b = 2\n"})
    broken = tmp_path / "git"
    refusal = 'case "$*" in *merge-tree*) echo "fatal: out of memory" >&2; exit 128; esac'
    broken.write_text(f'#!/bin/sh\n{refusal}\nexec "{shutil.which("git")}" "$@"\n')
    broken.chmod(0o755)
    result = repo.run("--base", "main", "--only", "callers", "--format", "markdown", env={"PATH": str(tmp_path)})
    assert "merge" in result.stdout.splitlines()[0]
    assert "out of memory" in result.stdout


@pytest.mark.parametrize("name", ["nowhere", "--output=x", "", "main..main", "^main", "a\0b"])
def test_an_unknown_ref(repo, opened, name):
    repo.commit()
    with pytest.raises(ReviewError, match="not a branch, tag or commit"):
        compare.commits(opened(repo.path), name, "HEAD")


def test_unrelated_histories(repo, opened):
    repo.commit({"a.py": "a\n"})
    repo.git("checkout", "--quiet", "--orphan", "pages")
    repo.commit(message="Pages")
    with pytest.raises(ReviewError, match="shares no history"):
        compare.commits(opened(repo.path), "main", "pages")


def test_merged_changes_follow_first_parents(repo, opened):
    fork, tip = diverge(repo, {"b.py": "main\n"}, {"c.py": "c\n"})
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--quiet", "--message", "Merge feature", "feature")
    changes = merged_changes(opened(repo.path), 5)
    assert [(change.base, change.subject) for change in changes] == [(tip, "Merge feature"), (fork, "Change")]
    assert merged_changes(opened(repo.path), 1) == changes[:1]
