"""What bandit and semgrep share: each source is a job, and those that are started together are one run."""

import os
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct

from moss_review.model.scanning import ResultCache, Scan, Source, language_of
from moss_review.tools.background import BackgroundTool
from moss_review.version import VERSION

CPU_SECONDS = 600


class ScanJob(Struct, frozen=True):
    """Everything on which the result for one source depends. The path is no part of it."""

    file_name: str
    text: str
    rules: tuple[str, ...]


def triggered(triggers: Iterable[str], text: str) -> bool:
    """Whether the text holds all that a rule needs in order to match.

    A pattern that starts with plain letters is searched many times as fast as any other, so list such a one first.
    """
    # Python reads the compatibility forms of letters in a name as the plain ones.
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return all(re.search(trigger, text) for trigger in triggers)


class ProcessScanner(BackgroundTool[ScanJob, Scan]):
    def __init__(self, cache: ResultCache) -> None:
        super().__init__(cache, Scan, skipped_as=self.name)
        self._jobs: dict[Source, ScanJob | None] = {}

    @abstractmethod
    def _plan(self, source: Source) -> ScanJob | None:
        """None where no rule could match."""

    @abstractmethod
    def _command(self, jobs: list[ScanJob], folder: Path) -> list[str]:
        """Writes the input into the folder."""

    @abstractmethod
    def _read(self, jobs: list[ScanJob], output: bytes, status: int) -> list[Scan] | None:
        """None if the process failed."""

    @abstractmethod
    def _definitions(self, job: ScanJob) -> object:
        """The job's rules as they are now defined, so that editing one spoils its cached results."""

    def is_available(self) -> bool:
        return True

    def reads_alike(self, path: str, other: str) -> bool:
        return Path(path).suffix == Path(other).suffix and language_of(path) == language_of(other)

    def could_flag(self, source: Source) -> bool:
        return self._job(source) is not None

    def start(self, sources: Sequence[Source]) -> None:
        wanted = dict.fromkeys(filter(None, map(self._job, sources)))
        jobs = [job for job in wanted if self._needs_run(job)]
        if not jobs:
            return
        folder = self._new_folder()
        self._launch(
            jobs,
            self._command(jobs, folder),
            folder,
            lambda finished: self._read(jobs, finished.output, finished.status),
            cpu_seconds=CPU_SECONDS,
            environment=self._environment(folder),
        )

    def scan(self, sources: Sequence[Source]) -> list[Scan]:
        self.start(sources)
        scans = []
        for source in sources:
            scan = self._result(job) if (job := self._job(source)) else Scan()
            alerts = [msgspec.structs.replace(alert, path=source.path) for alert in scan.alerts]
            scans.append(Scan(alerts, scan.unread))
        return scans

    def _environment(self, folder: Path) -> dict[str, str]:
        return dict(os.environ)

    def _site_packages(self) -> Path:
        spec = find_spec(self.name)
        if spec is None or spec.origin is None:
            raise self._failure("is not installed")
        return Path(spec.origin).parents[1]

    def _job(self, source: Source) -> ScanJob | None:
        if source not in self._jobs:
            self._jobs[source] = self._plan(source)
        return self._jobs[source]

    @cached_property
    def _installed(self) -> list[str]:
        # The folder's name gives the version at a fraction of what importing `importlib.metadata` costs.
        return sorted(path.name for path in self._site_packages().glob(f"{self.name}-*.dist-info"))

    def _version(self, job: ScanJob) -> bytes:
        return msgspec.json.encode([VERSION, self._installed, self._definitions(job)])

    def _is_lasting(self, result: Scan) -> bool:
        # A failure may be syntax that a newer Python reads.
        return not result.unread
