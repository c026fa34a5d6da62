"""Reads the probe's log as it grows."""

from typing import BinaryIO

import msgspec
from msgspec import Struct

from moss_review.model.running import Outcome, Result, Run


class _Event(Struct, tag_field="event", tag=lambda name: name.lower().lstrip("_")):
    pass


class _Statements(_Event):
    path: str
    lines: list[list[int]]


class _Collected(_Event):
    tests: list[str]


class _Started(_Event):
    test: str
    line: int


class _Ready(_Event):
    test: str
    seconds: float


class _Line(_Event):
    test: str
    path: str
    line: int


class _Outcome(_Event):
    test: str
    outcome: Outcome
    seconds: float
    error: str = ""
    frames: list[tuple[str, int]] = []


class _Finished(_Event):
    test: str


_DECODER = msgspec.json.Decoder(_Statements | _Collected | _Started | _Ready | _Line | _Outcome | _Finished)


class Log:
    """Adds what one process of the runner reports to a run."""

    def __init__(self, file: BinaryIO, run: Run) -> None:
        self._file, self._run, self._unread = file, run, b""
        self.collected: list[str] | None = None
        self.running: Result | None = None
        self.steps = 0
        """Grows whenever a test starts or finishes."""

    def catch_up(self) -> None:
        *lines, self._unread = (self._unread + self._file.read()).split(b"\n")
        for line in lines:
            try:
                event = _DECODER.decode(line)
            except msgspec.DecodeError:
                continue  # The code under test can write here too.
            self._take(event)

    def _take(self, event: _Event) -> None:
        results = self._run.results
        match event:
            case _Statements(path, lines):
                self._run.statements[path] = lines
            case _Collected(tests):
                self.collected = tests
            case _Started(test, line):
                self.running = results[test] = Result(id=test, outcome=Outcome.SKIPPED, line=line)
                self.steps += 1
            case _Ready(test, seconds) if test in results:
                results[test].was_set_up, results[test].seconds = True, seconds
            case _Line(test, path, line):
                self._run.executed.setdefault(path, set()).add(line)
                if test in results:
                    results[test].executed.setdefault(path, set()).add(line)
            case _Outcome(test, outcome, seconds, error, frames):
                result = results.setdefault(test, Result(id=test, outcome=Outcome.SKIPPED))
                result.seconds += seconds
                # The first failure stands, whatever a later subtest or the teardown says.
                if not result.is_bad:
                    result.outcome, result.error, result.frames = outcome, error, frames
            case _Finished():
                self.running = None
                self.steps += 1
