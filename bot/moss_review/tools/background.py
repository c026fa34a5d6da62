"""What ty, ruff, bandit and semgrep share: a cache in front of a background process.

A *job* is everything on which one result depends. A *run* is one process, which does one or more jobs in a scratch
folder, so that no file of the repository can configure it or be imported. A review starts its runs early, and waits
for one only when a rule asks for a result.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from moss_review.model.errors import ReviewError
from moss_review.model.scanning import ResultCache
from moss_review.system.folders import TemporaryFolder
from moss_review.system.limits import Command, Finished

Job = TypeVar("Job")
Result = TypeVar("Result")

ReadResults = Callable[[Finished], list[Result] | None]
"""Gives one result for each job of a run, or None if the process failed."""


class BackgroundTool(ABC, Generic[Job, Result]):
    name: str

    def __init__(self, cache: ResultCache, result_type: type[Result], skipped_as: str) -> None:
        self._cache, self._result_type, self._skipped_as = cache, result_type, skipped_as
        self._results: dict[Job, Result] = {}
        self._runs: dict[Job, tuple[Command, list[Job], ReadResults[Result]]] = {}
        self._resources = ExitStack()

    @abstractmethod
    def _version(self, job: Job) -> bytes:
        """Changes with the program and the rules that do a job, so that its cached result is then spoilt."""

    def _is_lasting(self, result: Result) -> bool:
        """Whether a result may be cached."""
        return True

    def close(self) -> None:
        self._runs.clear()
        self._resources.close()

    def _needs_run(self, job: Job) -> bool:
        if job in self._runs or job in self._results:
            return False
        if stored := self._cache.recall(self._key(job)):
            with suppress(msgspec.DecodeError):
                self._results[job] = msgspec.json.decode(stored, type=self._result_type)
        return job not in self._results

    def _new_folder(self) -> Path:
        return self._resources.enter_context(closing(TemporaryFolder())).path

    def _launch(
        self,
        jobs: list[Job],
        words: Sequence[str],
        folder: Path,
        read: ReadResults[Result],
        *,
        cpu_seconds: float,
        environment: Mapping[str, str],
    ) -> None:
        try:
            command = Command(self.name, words, folder, cpu_seconds=cpu_seconds, environment=environment)
        except OSError as error:
            raise self._failure(f"could not be started ({error.strerror})") from error
        self._resources.callback(command.close)
        self._runs |= dict.fromkeys(jobs, (command, jobs, read))

    def _result(self, job: Job) -> Result:
        """Waits for the job's run, if it was not answered from the cache."""
        if job not in self._results:
            self._collect(*self._runs[job])
        return self._results[job]

    def _collect(self, command: Command, jobs: list[Job], read: ReadResults[Result]) -> None:
        finished = command.finish()
        try:
            results = read(finished)
        except msgspec.DecodeError:
            results = None
        if results is None:
            last_words = finished.errors.strip().rpartition("\n")[2][:200]
            raise self._failure(f"crashed with status {finished.status}" + (f" ({last_words})" if last_words else ""))
        for job, result in zip(jobs, results, strict=True):
            self._results[job] = result
            if self._is_lasting(result):
                self._cache.remember(self._key(job), msgspec.json.encode(result))

    def _failure(self, cause: str) -> ReviewError:
        return ReviewError(f"{self.name} {cause}. Reinstall moss-review, or pass `--skip {self._skipped_as}`.")

    def _key(self, job: Job) -> str:
        return f"{self.name}:{hashlib.sha256(self._version(job) + msgspec.json.encode(job)).hexdigest()}"
