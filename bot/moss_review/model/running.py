"""Running a project's tests: what a rule may ask for, and what it learns."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Literal, Protocol

from msgspec import Struct

Side = Literal["base", "head"]
Lines = dict[str, set[int]]
"""Line numbers by path."""


class Outcome(StrEnum):
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed"
    HUNG = "hung"


class Stop(StrEnum):
    """Why a run ended before all its tests had their turn."""

    LATE = "late"
    CRASHES = "crashes"
    DECLINED = "declined"
    """The runner ended of its own accord."""


class Result(Struct, kw_only=True):
    id: str
    """`path::Class::test[case]`, from the repository's root. Only a path, for a file that could not be loaded."""
    outcome: Outcome
    line: int = 1
    seconds: float = 0
    error: str = ""
    """Or the reason for a skip."""
    was_set_up: bool = False
    """Whether its fixtures worked, so that the test itself began."""
    frames: list[tuple[str, int]] = []
    """The path and line of each frame of the traceback that lies in the repository, outermost first."""
    executed: Lines = {}

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def is_file(self) -> bool:
        return "::" not in self.id

    @property
    def is_bad(self) -> bool:
        return self.outcome in (Outcome.FAILED, Outcome.HUNG)


class Order(Struct, frozen=True, kw_only=True):
    """What to run, and how."""

    tests: Sequence[str] | None
    """Ids, or their beginnings: a function, a class or a file. None for the whole suite."""
    seconds: float
    seconds_each: float
    """A test that takes longer is ended, and counts as hung."""
    side: Side = "head"
    without: Sequence[str] = ()
    """Whole ids that are not to run."""
    watch: Lines = {}
    """The lines whose running is to be recorded."""
    edits: Mapping[str, bytes] = {}
    """Other content for some files, for this run only."""
    until_failure: bool = False
    """Whether to take the tests in the order given, and stop at the first that fails."""


class Run(Struct, kw_only=True):
    results: dict[str, Result] = {}
    executed: Lines = {}
    """The watched lines that ran at all, during imports too."""
    statements: dict[str, list[list[int]]] = {}
    """For each watched file, the lines of each statement, without those of the statements inside it."""
    left: list[str] = []
    """The tests that did not get their turn."""
    stop: Stop | None = None
    was_interrupted: bool = False
    """Whether a test hung, or the process died in one."""
    seconds: float = 0
    """How long it took, without any time for which the review was paused."""
    refusal: str = ""
    """Why the suite could not start, in its own words."""

    @property
    def bad(self) -> list[Result]:
        return [result for result in self.results.values() if result.is_bad]


class TestRunner(Protocol):
    def run(self, order: Order) -> Run: ...

    def close(self) -> None: ...
