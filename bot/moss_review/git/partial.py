"""Fills the gaps of a partial clone in a few requests, where git would fetch blob by blob.

A review reads every small file, since any may hold a caller, and no large one unless the change touches it.
But a tree does not give the sizes of its files. So a missing blob is fetched in one of two ways:

- *By id*, if it is another version of a small file that is checked out. The server sends it whatever its size.
- *By folder*, with a size filter. The server sends the folder's small files, and those still missing are large.

With `src/` checked out, an older `src/a.py` comes by id, `docs/guide.md` comes with `docs/`, and
`docs/demo.mp4` stays *absent*. Everything lands in the temporary object directory.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from moss_review.git.process import Git, readable, records
from moss_review.git.scratch import Scratch
from moss_review.model.diff import BlobId
from moss_review.model.errors import ReviewError

LARGEST_FETCHED = 2**20
LINK_MODE = "120000"
UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
FETCH = ("fetch", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")


class PartialClone:
    def __init__(self, git: Git, scratch: Scratch, root: Path | None) -> None:
        self._git = git.with_environment(GIT_TERMINAL_PROMPT="0").with_settings(
            {"fetch.negotiationAlgorithm": "noop", "fetch.writeCommitGraph": "false"}
        )
        self._scratch = scratch
        self._root = root
        self.absent: set[BlobId] = set()
        """The large blobs that were left on the server."""
        self.is_cut_off = False
        """Whether some of those may be small enough to read, and the server could not be asked."""

    def authorise(self, variables: dict[str, str]) -> None:
        self._git = self._git.with_environment(**variables)

    def complete(self, revision: str) -> None:
        """Fetches what a commit or tree lacks, apart from its large files."""
        missing = self._missing(revision)
        if not missing:
            return
        listing = self._scratch.git.attempt("ls-tree", "-r", "-t", "-z", revision)
        if listing.status:
            # A treeless clone. The folders come first, and name the blobs.
            self._fetch(self._git, missing, "blob:none")
            missing = self._missing(revision)
            listing = self._scratch.git.attempt("ls-tree", "-r", "-t", "-z", revision)

        folders = {"": self._scratch.git.text("rev-parse", f"{revision}^{{tree}}")}
        small, unsized = set(), set()
        for entry in records(listing.output):
            details, path = readable(entry).split("\t", 1)
            mode, kind, object_id = details.split()
            if kind == "tree":
                folders[f"{path}/"] = object_id
            elif object_id not in missing or self._limit >= LARGEST_FETCHED:
                continue
            elif mode == LINK_MODE or self._is_small_here(path):
                small.add(object_id)
            else:
                unsized.add(path[: path.rfind("/") + 1])
        try:
            if unsized:
                self._fetch_small_files([folders[folder] for folder in _outermost(unsized)])
            if small:
                self._fetch(self._git, small, "blob:none")
        except ReviewError:
            # A clone with a size filter lacks only what its owner calls large.
            if not self._limit:
                raise
            self.is_cut_off = True
        self.absent |= self._missing(revision)

    def obtain(self, blobs: Iterable[BlobId]) -> None:
        """Fetches these, however large."""
        if wanted := self.absent.intersection(blobs):
            self._fetch(self._git, wanted, "blob:none")
            self.absent -= wanted

    def _missing(self, revision: str) -> set[str]:
        listing = self._git.text("rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", revision)
        return {line[1:] for line in listing.split() if line.startswith("?")} - self.absent

    def _is_small_here(self, path: str) -> bool:
        try:
            return self._root is not None and (self._root / path).lstat().st_size <= LARGEST_FETCHED
        except OSError:
            return False

    def _fetch_small_files(self, folders: list[str]) -> None:
        # Git does not ask for a tree that it has, so it is shown an empty object directory.
        empty = self._scratch.folder / "incoming"
        (empty / "pack").mkdir(parents=True, exist_ok=True)
        git = self._git.with_environment(GIT_OBJECT_DIRECTORY=str(empty), GIT_REF_PARANOIA="0")
        self._fetch(git, folders, f"blob:limit={LARGEST_FETCHED + 1}")
        for file in list((empty / "pack").iterdir()):
            file.replace(self._scratch.objects / "pack" / file.name)

    def _fetch(self, git: Git, objects: Iterable[str], size_filter: str) -> None:
        request = "\n".join(sorted(objects)).encode()
        fetched = git.attempt(*FETCH, f"--filter={size_filter}", "--stdin", "--", self._remote, stdin=request)
        if fetched.status:
            raise ReviewError(
                f"This partial clone lacks files that the review needs, and fetching them failed: "
                f"{fetched.complaint}. Make the remote reachable, or clone without `--filter`."
            )

    @cached_property
    def _remote(self) -> str:
        names = self._git.attempt("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$").text.split()
        return names[0].removeprefix("remote.").removesuffix(".promisor") if names else "origin"

    @cached_property
    def _limit(self) -> int:
        """The clone holds every blob below this size, by the filter that it was made with."""
        made_with = self._git.attempt("config", f"remote.{self._remote}.partialCloneFilter").text
        found = re.fullmatch(r"blob:limit=(\d+)([kmg]?)", made_with.lower())
        return int(found[1]) * UNITS[found[2]] if found else 0


def _outermost(folders: set[str]) -> list[str]:
    """A folder comes with those inside it."""
    kept: list[str] = []
    for folder in sorted(folders):
        if not kept or not folder.startswith(kept[-1]):
            kept.append(folder)
    return kept
