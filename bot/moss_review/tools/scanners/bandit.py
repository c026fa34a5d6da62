"""bandit, on the parts of Python files that a change can have affected."""

import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from moss_review.model.report import Severity
from moss_review.model.scanning import Alert, Scan, Source, language_of
from moss_review.tools.checkers.process import program_path
from moss_review.tools.scanners.bandit_tests import TESTS
from moss_review.tools.scanners.process import ProcessScanner, ScanJob, triggered


class _Result(Struct):
    test: str
    line: int
    end_line: int
    is_low: bool
    is_constant: bool


class _Outcome(Struct):
    results: list[_Result] = []
    unread: str = ""


class Bandit(ProcessScanner):
    name = "bandit"

    def reads(self, path: str) -> bool:
        return language_of(path) == "python"

    def _plan(self, source: Source) -> ScanJob | None:
        if not self.reads(source.path):
            return None
        wanted = (
            name for name, test in TESTS.items() if not source.is_test or test.severity is not Severity.SUGGESTION
        )
        tests = tuple(name for name in wanted if triggered(TESTS[name].triggers, source.focus))
        return ScanJob("source.py", source.focus, tests) if tests else None

    def _definitions(self, job: ScanJob) -> object:
        # Which syntax bandit reads, and which it leaves to ruff, depends on the Python that runs us.
        return sys.version_info[:2], [TESTS[name] for name in job.rules]

    def _command(self, jobs: list[ScanJob], folder: Path) -> list[str]:
        (folder / "jobs.json").write_bytes(msgspec.json.encode(jobs))
        worker = Path(__file__).with_name("bandit_worker.py")
        return [sys.executable, "-IS", str(worker), str(self._site_packages()), program_path("ruff"), "jobs.json"]

    def _read(self, jobs: list[ScanJob], output: bytes, status: int) -> list[Scan] | None:
        outcomes = msgspec.json.decode(output, type=list[_Outcome])
        return None if status else [Scan(_alerts(outcome.results), outcome.unread) for outcome in outcomes]


def _alerts(results: list[_Result]) -> list[Alert]:
    return [
        Alert(
            tool="bandit",
            rule=result.test,
            path="",
            line=result.line,
            end_line=result.end_line,
            message=test.message,
            severity=Severity.SUGGESTION if result.is_low else test.severity,
            cwe=test.cwe,
            remedy=test.remedy,
        )
        for result in results
        if not ((test := TESTS[result.test]).needs_input and result.is_constant)
    ]
