"""Finds the repository that a folder belongs to."""

import os
from pathlib import Path

from msgspec import Struct

from moss_review.git.process import Git, GitResult
from moss_review.model.errors import ReviewError

# Git sets these for hooks and aliases. They describe the caller's repository, which need not be ours.
LOCAL_VARIABLES = frozenset(
    {
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_WORK_TREE",
    }
)


class Location(Struct, frozen=True):
    root: Path | None
    git_dir: Path
    common_dir: Path
    index: Path
    object_dirs: list[Path]
    object_format: str


def user_environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in LOCAL_VARIABLES and not name.endswith("_PATHSPECS")
    }
    return kept | {"LC_ALL": "C"}


def locate(path: Path) -> Location:
    folder = path.resolve()
    if not folder.is_dir():
        raise ReviewError(f"{folder} is not a folder. Name a folder inside a git repository.")
    found = _ask(folder, {})
    named = {name: Path(os.environ[name]).resolve() for name in ("GIT_DIR", "GIT_WORK_TREE") if os.getenv(name)}
    in_named_work_tree = "GIT_WORK_TREE" in named and folder.is_relative_to(named["GIT_WORK_TREE"])
    if "GIT_DIR" in named and (found.status or in_named_work_tree):
        found = _ask(folder, named)
    if found.status:
        raise ReviewError(_explain(folder, found))

    git_dir_line, common_line, object_format, bare, inside, *up = os.fsdecode(found.output).split("\n")
    git_dir, common_dir = (folder / git_dir_line).resolve(), (folder / common_line).resolve()
    root: Path | None
    if inside == "true":
        root = (folder / up[0]).resolve()
    else:
        root = git_dir.parent if bare == "false" and git_dir.name == ".git" else None

    # `git commit --all` shows its hooks another index, and a push keeps new objects apart at first.
    index = _inherited("GIT_INDEX_FILE", root or git_dir, git_dir) or git_dir / "index"
    incoming = _inherited("GIT_OBJECT_DIRECTORY", git_dir, common_dir)
    object_dirs = [common_dir / "objects", *([incoming] if incoming else [])]
    return Location(root, git_dir, common_dir, index, object_dirs, object_format)


def _ask(folder: Path, variables: dict[str, Path]) -> GitResult:
    git = Git(folder, user_environment() | {name: str(value) for name, value in variables.items()})
    return git.attempt(
        "rev-parse",
        "--git-dir",
        "--git-common-dir",
        "--show-object-format",
        "--is-bare-repository",
        "--is-inside-work-tree",
        "--show-cdup",
    )


def _inherited(variable: str, start: Path, owner: Path) -> Path | None:
    """The path in an environment variable, if it lies in this repository."""
    value = os.getenv(variable)
    path = (start / value).resolve() if value else None
    return path if path and path.is_relative_to(owner) else None


def _explain(folder: Path, failure: GitResult) -> str:
    if "safe.directory" in failure.errors:
        command = failure.errors.strip().splitlines()[-1].strip()
        return f"Git distrusts this repository because another user owns it. If you trust it, run `{command}`."
    if "not a git repository" in failure.errors:
        return f"{folder} is not in a git repository. Run moss-review in the one that the change belongs to."
    return f"Git cannot open the repository at {folder}: {failure.complaint}. Check that `git status` works."
