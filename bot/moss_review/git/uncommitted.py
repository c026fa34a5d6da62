"""Writes the work tree, or the index, as a tree. Each function is handed git with a copy of the index."""

import os
from collections.abc import Iterable
from pathlib import Path

from moss_review.git.process import Git, Meanwhile, readable, records
from moss_review.model.report import Skipped

LARGEST_UNTRACKED_MB = 20


def write_work_tree(git: Git, root: Path, meanwhile: Meanwhile = None) -> tuple[str, list[Skipped]]:
    git = _without_filters(git)
    options = "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules"
    status = git("status", *options, meanwhile=meanwhile)
    entries = [(entry[:2], entry[3:]) for entry in records(status) if entry[1:2] != b" "]
    installed = _installed_folders(path for state, path in entries if state == b"??")
    skipped = [Skipped(readable(folder), "untracked, and holds installed packages") for folder in installed]
    present, gone = [], []
    for state, path in entries:
        file = root / os.fsdecode(path)
        untracked = state == b"??"
        if untracked and (path.endswith(b"/") or path.startswith(installed)):
            continue  # Git lists a folder only where it is a repository of its own.
        if (state.endswith(b"D") and state != b"UD") or not os.path.lexists(file):
            gone.append(path)
        elif reason := _reason_to_skip(file, untracked):
            skipped.append(Skipped(readable(path), reason))
        else:
            present.append(path)
    if gone:
        git("update-index", "--force-remove", "-z", "--stdin", stdin=b"\0".join(gone))
    if present:
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=b"\0".join(present))
    tree, conflicted = write_index(git)
    return tree, skipped + conflicted


def write_index(git: Git) -> tuple[str, list[Skipped]]:
    """Files with unresolved conflicts are taken as the current branch has them."""
    written = git.attempt("write-tree", "--missing-ok")
    if not written.status:
        return written.text, []
    resolved: dict[bytes, bytes] = {}
    for entry in records(git("ls-files", "--unmerged", "-z")):
        details, path = entry.split(b"\t", 1)
        mode, blob, stage = details.split()
        if stage == b"2" or path not in resolved:
            resolved[path] = b"%s %s\t%s\0" % (mode if stage == b"2" else b"0", blob, path)
    git("update-index", "-z", "--index-info", stdin=b"".join(resolved.values()))
    skipped = [Skipped(readable(path), "has unresolved conflicts") for path in resolved]
    return git.text("write-tree", "--missing-ok"), skipped


def _without_filters(git: Git) -> Git:
    """The change's .gitattributes chooses which filter runs, and a filter can hide or rewrite any line."""
    names = records(git.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.").output)
    return git.with_settings({os.fsdecode(name): "" for name in names})


def _installed_folders(untracked: Iterable[bytes]) -> tuple[bytes, ...]:
    """Virtual environments and `node_modules` that no .gitignore covers yet."""
    folders = set()
    for path in untracked:
        before, found, _ = (b"/" + path).partition(b"/node_modules/")
        if found:
            folders.add((before + found)[1:])
        elif path.endswith(b"/pyvenv.cfg"):
            folders.add(path.removesuffix(b"pyvenv.cfg"))
    return tuple(sorted(folders))


def _reason_to_skip(file: Path, untracked: bool) -> str | None:
    if file.is_symlink() or file.is_dir():
        return None
    if not file.is_file() or not os.access(file, os.R_OK):
        return "cannot be read"
    if untracked and file.stat().st_size > LARGEST_UNTRACKED_MB * 2**20:
        return f"untracked, and larger than {LARGEST_UNTRACKED_MB} MB"
    return None
