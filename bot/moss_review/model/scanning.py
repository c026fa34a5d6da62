"""What the security check asks of a scanner, and what it gets back."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from moss_review.model.report import Severity

SUFFIXES = {
    "python": (".py", ".pyw", ".ipynb"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".tsx", ".mts", ".cts"),
    "go": (".go",),
    "java": (".java",),
    "yaml": (".yml", ".yaml"),
}


class Source(Struct, frozen=True):
    path: str
    text: str
    focus: str
    """The same lines, with the functions that the change cannot have affected left blank."""
    is_test: bool = False
    """A mere suggestion is not shown in tests, so no scanner need look for one."""


class Alert(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One result of another tool. The security check decides whether it becomes a finding."""

    tool: str
    rule: str
    path: str
    line: int
    end_line: int
    message: str
    severity: Severity
    cwe: int = 0
    remedy: str = ""


class Scan(Struct, frozen=True, omit_defaults=True):
    """What a scanner made of one source."""

    alerts: list[Alert] = []
    unread: str = ""
    """Why it could not read the source, or not all of it."""


class Scanner(Protocol):
    name: str

    def reads(self, path: str) -> bool:
        """Whether it may have a rule for files of this kind."""

    def is_available(self) -> bool:
        """False on a platform for which its makers publish no build."""

    def reads_alike(self, path: str, other: str) -> bool:
        """Whether the same text gets the same alerts at both paths."""

    def could_flag(self, source: Source) -> bool:
        """A quick look at the text. Where it says no, a scan would find nothing."""

    def start(self, sources: Sequence[Source]) -> None:
        """Begins to scan in the background, so that `scan` has less to wait for."""

    def scan(self, sources: Sequence[Source]) -> list[Scan]:
        """One result for each source, in order. Raises `ReviewError` if the scanner crashed."""

    def close(self) -> None:
        """Ends its processes and removes its files."""


class ResultCache(Protocol):
    """Only the main thread may use it."""

    def recall(self, key: str) -> bytes | None: ...

    def remember(self, key: str, value: bytes) -> None: ...


def language_of(path: str) -> str:
    """The language as semgrep names it, or nothing if none of our own rules reads it."""
    return next((name for name, suffixes in SUFFIXES.items() if path.endswith(suffixes)), "")
