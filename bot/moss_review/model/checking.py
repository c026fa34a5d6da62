"""What the faults check asks of a checker, such as ty or ruff, and what it gets back."""

from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Struct

from moss_review.model.diff import BlobId

OLDEST_PYTHON, NEWEST_PYTHON = 7, 15
"""The minor versions of Python 3 that the checkers know."""


class CheckJob(Struct, frozen=True):
    """Everything on which a checker's answer depends."""

    checked: tuple[str, ...]
    files: tuple[tuple[str, BlobId], ...]
    """The checked files and what they import, by path."""
    python: int
    """The minor version to assume."""
    roots: tuple[str, ...] = ()
    """The folders that imports start from, in order."""
    blanks: tuple[tuple[str, int, int], ...] = ()
    """Expressions, by path and range of bytes, to replace with a value of unknown type."""


class Diagnostic(Struct, frozen=True):
    """A checker's remark. It becomes a finding only if a rule can show that it means a failure."""

    code: str
    message: str
    """In the checker's words, but with no string from the source: `Literal["a"]` reads `str`."""
    path: str
    line: int
    column: int
    """In characters, from 0."""
    end_line: int
    end_column: int

    @property
    def quoted(self) -> list[str]:
        """The names and types that its message has in backticks."""
        return self.message.split("`")[1::2]


ReadBlobs = Callable[[Sequence[BlobId]], list[bytes]]


class Checker(Protocol):
    name: str

    def start(self, job: CheckJob, read: ReadBlobs) -> None:
        """Begins in the background, so that `check` has less to wait for."""

    def check(self, job: CheckJob, read: ReadBlobs) -> list[Diagnostic]:
        """Raises `ReviewError` if the checker crashed."""

    def close(self) -> None:
        """Ends its processes and removes its files."""
