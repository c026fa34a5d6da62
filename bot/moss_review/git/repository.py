"""A git repository, read without changing it."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Self

from moss_review.git.blobs import CatFile
from moss_review.git.location import locate, user_environment
from moss_review.git.partial import PartialClone
from moss_review.git.process import Git, printable, records
from moss_review.git.scratch import Scratch
from moss_review.git.trees import list_tree, list_tree_like
from moss_review.git.uncommitted import write_index, write_work_tree
from moss_review.model.diff import BlobId, Tree
from moss_review.model.errors import ReviewError
from moss_review.model.report import Skipped

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
STREAMED_PIECE = 2**20
UNSHALLOW = "Run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)."
ABSENT_SIZE = 2**30
"""Stands for the size of a file that a partial clone leaves on the server. It is above every limit on reading."""

# With these, git runs no program of the user's and writes nothing beside the real index.
READ_ONLY_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "",
    "core.splitIndex": "false",
    "core.untrackedCache": "false",
    "core.safecrlf": "false",
    "core.looseCompression": "0",
}
DEFAULT_BRANCHES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/remotes/upstream/HEAD",
    "refs/remotes/[^/]+/HEAD",
    "refs/heads/main",
    "refs/heads/master",
)


class Repository:
    """The repository that a folder belongs to. Trees made through it last until it is closed.

    `git("log", ...)` runs a command in it and returns the output; `git.attempt(...)` allows failure.
    """

    def __init__(self, path: Path) -> None:
        self._location = location = locate(path)
        self.root = location.root
        self.git_dir = location.git_dir
        self.common_dir = location.common_dir
        self.scratch = Scratch(location)
        variables = {
            "GIT_DIR": str(self.git_dir),
            "GIT_OBJECT_DIRECTORY": str(self.scratch.objects),
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_NO_REPLACE_OBJECTS": "1",
        } | ({"GIT_WORK_TREE": str(self.root)} if self.root else {})
        self.git = Git(self.root or self.git_dir, user_environment() | variables).with_settings(READ_ONLY_SETTINGS)
        self._is_partial = any((self.common_dir / "objects/pack").glob("*.promisor"))
        self.partial = PartialClone(self.git, self.scratch, self.root)
        self._sizes = CatFile(self.scratch.git, with_content=False)
        self._contents = CatFile(self.scratch.git, with_content=True)
        self._last_tree: Tree | None = None
        self._tree_by_id = lru_cache(maxsize=4)(self._list_tree)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._sizes.close()
        self._contents.close()
        self.scratch.close()

    def sizes(self, blobs: Sequence[BlobId]) -> list[int]:
        held = [blob for blob in blobs if blob not in self.partial.absent]
        sizes = {blob: size for blob, (size, _) in zip(held, self._sizes.ask(held), strict=True)}
        return [sizes.get(blob, ABSENT_SIZE) for blob in blobs]

    def read(self, blobs: Sequence[BlobId]) -> Iterator[bytes]:
        self.partial.obtain(blobs)
        return (content for _, content in self._contents.ask(blobs))

    def stream(self, blob: BlobId) -> Iterator[bytes]:
        self.partial.obtain([blob])
        [size] = self.sizes([blob])
        if size <= STREAMED_PIECE:
            yield from self.read([blob])
            return
        with self.scratch.git.start("cat-file", "blob", blob) as process:
            assert process.stdout
            while piece := process.stdout.read(STREAMED_PIECE):
                yield piece
        if process.returncode:
            raise ReviewError(f"Git cannot read the object {blob}. Run `git fsck`, or clone afresh.")

    @property
    def is_shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    def find_commit(self, revision: str) -> str | None:
        if revision.startswith("-") or not revision.isprintable():
            return None
        found = self.git.attempt("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").text
        return found if OBJECT_ID.fullmatch(found) else None

    def commit(self, revision: str) -> str:
        """The id of the commit that a branch, tag or other revision names."""
        if found := self.find_commit(revision):
            return found
        name = printable(revision)
        if self.find_commit(f"origin/{revision}"):
            remedy = f"Use `origin/{name}`."
        elif self.is_shallow:
            remedy = f"This clone is shallow, so it may not have been fetched. {UNSHALLOW}"
        else:
            remedy = "Check the spelling, or fetch it first."
        raise ReviewError(f"`{name}` is not a branch, tag or commit in this repository. {remedy}")

    def default_branch(self) -> str | None:
        """The commit at the tip of the remote's default branch, else of `main` or `master`."""
        patterns = [pattern.replace("[^/]+", "*") for pattern in DEFAULT_BRANCHES]
        listing = self.git.text("for-each-ref", "--format=%(objectname) %(refname)", *patterns)
        for pattern in DEFAULT_BRANCHES:
            if found := re.search(rf"^(\w+) {pattern}$", listing, re.MULTILINE):
                return found[1]
        return None

    def tree(self, revision: str) -> Tree:
        """The files of a revision, or of a tree given by its full id."""
        return self._tree_by_id(revision if OBJECT_ID.fullmatch(revision) else self.commit(revision))

    def _list_tree(self, object_id: str) -> Tree:
        if self._is_partial:
            self.partial.complete(object_id)
        git, last = self.scratch.git, self._last_tree
        self._last_tree = list_tree_like(git, object_id, last) if last else list_tree(git, object_id)
        return self._last_tree

    def empty_tree(self) -> Tree:
        return Tree(self.scratch.git.text("mktree"), {})

    def work_tree(self) -> Tree:
        """The files as they are now, untracked ones too."""
        return self.uncommitted()[0]

    def uncommitted(self, *, staged: bool = False, base: str | None = None) -> tuple[Tree, list[Skipped]]:
        """The work tree or the index, and what had to be left out of it.

        If it is to be compared with a `base`, that is listed while git looks through the work tree.
        """
        if self.root is None:
            raise ReviewError(
                "This repository is bare, so it has no uncommitted files. "
                "Use a checkout, or name two commits with `--base` and `--head`."
            )
        if self._is_partial and (head := self.find_commit("HEAD")):
            self.tree(head)
        meanwhile = partial(self.tree, base) if base else None
        with self.scratch.index(self.git, copy_of=self._location.index) as git:
            tree_id, skipped = write_index(git) if staged else write_work_tree(git, self.root, meanwhile)
        return self.tree(tree_id), skipped

    def is_tracked(self, path: Path) -> bool:
        """Whether git tracks this file, something in this folder, or a link or submodule on the way to it."""
        if self.root is None:
            return False
        absolute = Path.cwd() / path
        steps = [step.parent.resolve() / step.name for step in (absolute, *absolute.parents)]
        *inside, whole = [self._from_root(step) for step in (*steps, absolute.resolve())]
        names = {name for name in (*inside, whole) if name and not name.startswith(b".git/")} - {b".git"}
        if not names:
            return False
        tracked = records(self.git("ls-files", "-z").lower())
        return any(file in names or (whole and file.startswith(whole + b"/")) for file in tracked)

    def _from_root(self, path: Path) -> bytes:
        """In lower case, since many file systems ignore case. Empty for a path outside the work tree."""
        if self.root and self.root in path.parents:
            return os.fsencode(path.relative_to(self.root).as_posix()).lower()
        return b""

    def export(self, tree_id: str, folder: Path) -> None:
        """Writes a commit or tree into a folder, byte for byte, with modes and symbolic links."""
        self.partial.obtain(self.tree(tree_id).files.values())
        folder.mkdir(parents=True, exist_ok=True)
        with self.scratch.index() as git:
            checkout = git.with_settings({"core.bare": "false"})
            checkout.with_environment(GIT_WORK_TREE=str(folder.resolve()))("read-tree", "--reset", "-u", tree_id)
