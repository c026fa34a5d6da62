"""Two trees and the hunks between them."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from moss_review.model.report import FileDiff, Skipped

BlobId = str


class Tree(Struct, frozen=True):
    """The regular files of a git tree."""

    id: str
    """The commit, or the tree itself where no commit holds it."""
    files: dict[str, BlobId]
    links: frozenset[str] = frozenset()
    """The paths of its symbolic links and submodules, which are never followed."""


class Diff(Struct, frozen=True):
    base: Tree
    head: Tree
    files: list[FileDiff]
    target: str | None = None
    """The commit at the tip of the branch that the change is meant for, where there is one."""
    skipped: list[Skipped] = []
    """What the input named but did not hold, such as a binary file that a patch leaves out."""
    remarks: list[str] = []
    """How the input was understood, for standard error."""


class BlobReader(Protocol):
    def sizes(self, blobs: Sequence[BlobId]) -> list[int]:
        """The size in bytes of each blob, in order."""

    def read(self, blobs: Sequence[BlobId]) -> Iterator[bytes]:
        """The content of each blob, in order."""

    def stream(self, blob: BlobId) -> Iterator[bytes]:
        """One blob's content in pieces, however large it is."""
