"""The result of a review. Its JSON form is a contract: fields may be added, never changed."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

SCHEMA = 1


class Severity(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"
    SUGGESTION = "suggestion"

    @property
    def rank(self) -> int:
        """0 for the gravest, so that sorting puts it first."""
        return list(Severity).index(self)


class Confidence(StrEnum):
    """How sure we are that a finding is true, apart from how much it would matter."""

    CERTAIN = "certain"
    """The code proves it. Only such a claim can be critical."""
    LIKELY = "likely"
    """It rests on an assumption that usually holds."""
    POSSIBLE = "possible"
    """It is a guess, and so at most a suggestion."""

    @property
    def rank(self) -> int:
        """0 for the surest."""
        return list(Confidence).index(self)


ChangeKind = Literal["added", "removed", "moved", "signature", "behaviour", "cosmetic"]
FailOn = Literal["critical", "warning", "suggestion", "never"]
Risk = Literal["low", "medium", "high"]
Verdict = Literal["tested", "untested", "unknown"]


class Hunk(Struct, frozen=True):
    """Lines replaced, with no context. As in git, an empty side starts at the line before it."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int

    @property
    def removed(self) -> range:
        return range(self.old_start, self.old_start + self.old_count)

    @property
    def added(self) -> range:
        return range(self.new_start, self.new_start + self.new_count)


class FileDiff(Struct, frozen=True):
    """One changed file. A new file has no old path, a deleted one no new path, a binary one no hunks."""

    old_path: str | None
    new_path: str | None
    hunks: list[Hunk] = []

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    def added_lines(self) -> set[int]:
        return {line for hunk in self.hunks for line in hunk.added}

    def removed_lines(self) -> set[int]:
        return {line for hunk in self.hunks for line in hunk.removed}

    def line_in_head(self, old_line: int) -> int:
        """Where a line of base stands in head or, if it was replaced or deleted, where it was."""
        shift = 0
        for hunk in self.hunks:
            if old_line in hunk.removed:
                return max(1, hunk.new_start + min(old_line - hunk.old_start, max(0, hunk.new_count - 1)))
            if hunk.old_start < old_line:
                shift += hunk.new_count - hunk.old_count
        return old_line + shift

    def reversed(self) -> "FileDiff":
        hunks = [Hunk(hunk.new_start, hunk.new_count, hunk.old_start, hunk.old_count) for hunk in self.hunks]
        return FileDiff(self.new_path, self.old_path, hunks)


class Evidence(Struct, frozen=True, omit_defaults=True):
    path: str
    line: int
    note: str
    commit: str = ""
    """Set where the line counts in another commit than head: base, for code that the change deleted."""


class Fix(Struct, frozen=True):
    """Text that replaces the finding's lines, whole. Only a rule that is certain offers one."""

    replacement: str


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """In its prose, backticks enclose code. Text from the repository stands nowhere else."""

    check: str
    rule: str
    severity: Severity
    path: str
    line: int
    end_line: int
    symbol: str
    message: str
    evidence: list[Evidence]
    fingerprint: str
    commit: str = ""
    """Set where the lines count in another commit than head: a deleted file, or the target branch."""
    cause: str = ""
    """A heading that findings with one cause share, such as "`charge` now requires `currency`"."""
    within: str = ""
    """The function or class in which the finding sits."""
    excerpt: list[str] = []
    """The source from `line` on: a few lines at most, with secrets masked."""
    remedy: str = ""
    fix: Fix | None = None
    cwe: str = ""
    owasp: str = ""
    confidence: Confidence | None = None
    """Missing only in reports that release 0.1.0 saved."""


class Caller(Struct, frozen=True):
    symbol: str
    path: str
    line: int


class Change(Struct, frozen=True, kw_only=True):
    symbol: str
    path: str
    line: int
    kind: ChangeKind
    drift: list[str]
    risk: Risk
    tests: list[str]
    """Tests that reach it, likeliest first, as the test runner names them. The list may be cut short."""
    verdict: Verdict = "unknown"
    symbol_kind: str = "function"
    in_test: bool = False
    """Whether the symbol is itself test code."""
    callers: list[Caller] = []
    """Some of its certain, direct callers outside the tests."""
    moved_from: str = ""
    """Its former `path::Qualified.name`."""


class Skipped(Struct, frozen=True, omit_defaults=True):
    """A file, or with an empty path a step, that was left out."""

    path: str
    reason: str
    changed_source: bool = False
    """Whether it is source code that the change edits. The headline counts those."""
    step: str = ""
    """For a step, the word by which the headline names it: a rule's name, or `merge`."""


class Ignore(Struct, frozen=True):
    """An inline ignore comment that the change added."""

    path: str
    line: int
    rule: str
    reason: str


class RunSummary(Struct, frozen=True):
    """What `--run-tests` ran on head."""

    ran: int = 0
    failed: int = 0
    newly_skipped: int = 0
    """The tests that pass on base and do not run on head. `Report.skipped` has the causes."""
    whole_suite_because: str = ""
    """Empty where only the tests that reach the change were run."""


class Report(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    base: str
    head: str
    complete: bool
    changes: list[Change]
    findings: list[Finding]
    skipped: list[Skipped]
    errors: list[str] = []
    """Why the review is not complete."""
    ignores: list[Ignore] = []
    files: list[FileDiff] = []
    test_run: RunSummary | None = None

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def exit_code(self, fail_on: FailOn = "critical") -> int:
        """0 for a pass, 1 for a finding at or over `fail_on`, 2 if the review could not finish."""
        if not self.complete:
            return 2
        if fail_on == "never":
            return 0
        # A language model's opinion never fails a job.
        return int(any(each.severity.rank <= Severity(fail_on).rank for each in self.findings if each.check != "llm"))
