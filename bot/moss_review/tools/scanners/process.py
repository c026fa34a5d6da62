"""What bandit and semgrep share: a cache in front of one background process."""

import hashlib
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.model.scanning import ResultCache, Scan, Source, language_of
from moss_review.system.folders import TemporaryFolder
from moss_review.system.limits import Command
from moss_review.version import VERSION

CPU_SECONDS = 600


class ScanJob(Struct, frozen=True):
    """Everything on which the result for one source depends. The path is no part of it."""

    file_name: str
    text: str
    rules: tuple[str, ...]


def triggered(triggers: Iterable[str], text: str) -> bool:
    """Whether the text holds all that a rule needs in order to match."""
    # Python reads the compatibility forms of letters in a name as the plain ones.
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return all(re.search(trigger, text) for trigger in triggers)


class ProcessScanner(ABC):
    """Runs in a folder of its own, so that no file of the repository can configure it or be imported."""

    name: str

    def __init__(self, cache: ResultCache) -> None:
        self._cache = cache
        self._jobs: dict[Source, ScanJob | None] = {}
        self._results: dict[ScanJob, Scan] = {}
        self._running: list[tuple[Command, list[ScanJob]]] = []
        self._resources = ExitStack()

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
        under_way = {job for _, jobs in self._running for job in jobs}
        wanted = dict.fromkeys(filter(None, map(self._job, sources)))
        jobs = [job for job in wanted if job not in under_way and not self._recall(job)]
        if not jobs:
            return
        folder = self._resources.enter_context(closing(TemporaryFolder())).path
        words, environment = self._command(jobs, folder), self._environment(folder)
        try:
            command = Command(self.name, words, folder, cpu_seconds=CPU_SECONDS, environment=environment)
        except OSError as error:
            raise self._failure(f"could not be started ({error.strerror})") from error
        self._resources.callback(command.close)
        self._running.append((command, jobs))

    def scan(self, sources: Sequence[Source]) -> list[Scan]:
        self.start(sources)
        while self._running:
            self._collect(*self._running.pop())
        scans = []
        for source in sources:
            scan = self._results[job] if (job := self._job(source)) else Scan()
            alerts = [msgspec.structs.replace(alert, path=source.path) for alert in scan.alerts]
            scans.append(Scan(alerts, scan.unread))
        return scans

    def close(self) -> None:
        self._running.clear()
        self._resources.close()

    def _environment(self, folder: Path) -> dict[str, str]:
        return dict(os.environ)

    def _site_packages(self) -> Path:
        spec = find_spec(self.name)
        if spec is None or spec.origin is None:
            raise self._failure("is not installed")
        return Path(spec.origin).parents[1]

    def _failure(self, cause: str) -> ReviewError:
        return ReviewError(f"{self.name} {cause}. Reinstall moss-review, or pass `--skip {self.name}`.")

    def _job(self, source: Source) -> ScanJob | None:
        if source not in self._jobs:
            self._jobs[source] = self._plan(source)
        return self._jobs[source]

    def _key(self, job: ScanJob) -> str:
        # The folder's name gives the version at a fraction of what importing `importlib.metadata` costs.
        installed = sorted(path.name for path in self._site_packages().glob(f"{self.name}-*.dist-info"))
        facts = msgspec.json.encode([VERSION, installed, job, self._definitions(job)])
        return f"{self.name}:{hashlib.sha256(facts).hexdigest()}"

    def _recall(self, job: ScanJob) -> bool:
        if job not in self._results and (stored := self._cache.recall(self._key(job))):
            try:
                self._results[job] = msgspec.json.decode(stored, type=Scan)
            except msgspec.DecodeError:
                return False
        return job in self._results

    def _collect(self, command: Command, jobs: list[ScanJob]) -> None:
        finished = command.finish()
        try:
            scans = self._read(jobs, finished.output, finished.status)
        except msgspec.DecodeError:
            scans = None
        if scans is None:
            last_words = finished.errors.strip().rpartition("\n")[2][:200]
            raise self._failure(f"crashed with status {finished.status}" + (f" ({last_words})" if last_words else ""))
        for job, scan in zip(jobs, scans, strict=True):
            self._results[job] = scan
            # A failure may be syntax that a newer Python reads.
            if not scan.unread:
                self._cache.remember(self._key(job), msgspec.json.encode(scan))
