"""What ty and ruff share: a cache in front of a background process that sees only a scratch copy.

The copy holds Python files and nothing else, so no setting, stub or environment of the repository has a say.
"""

import hashlib
import os
import re
from abc import ABC, abstractmethod
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

import msgspec

from moss_review.model.checking import CheckJob, Diagnostic, ReadBlobs
from moss_review.model.errors import ReviewError
from moss_review.model.scanning import ResultCache
from moss_review.system.folders import TemporaryFolder
from moss_review.system.limits import Command
from moss_review.system.programs import installed_program

LEAST_CPU_SECONDS = 30
CPU_SECONDS_PER_FILE = 0.1
"""Many times what a file takes. The limit follows the job, so that a checker that hangs is soon ended."""
PLAIN_PATH = re.compile(r"(?:\w[\w.-]{0,80}/){0,20}\w[\w-]{0,80}\.py", re.ASCII)
"""Any other file is copied under a made-up name, since its own may be no path at all on this system."""


def program_path(name: str) -> str:
    if path := installed_program(name):
        return path
    raise ReviewError(f"{name} is not installed. Reinstall moss-review.")


class ProcessChecker(ABC):
    name: str

    def __init__(self, cache: ResultCache) -> None:
        self._cache = cache
        self._results: dict[CheckJob, list[Diagnostic]] = {}
        self._running: dict[CheckJob, tuple[Command, dict[str, str]]] = {}
        self._resources = ExitStack()

    @abstractmethod
    def _arguments(self, job: CheckJob, folder: Path) -> list[str]:
        """It runs in `folder/tree`, and may put what else it needs beside that."""

    @abstractmethod
    def _prepared(self, text: str) -> str:
        """The source as the checker is to see it. Every character keeps its place."""

    @abstractmethod
    def _read(self, output: bytes) -> list[Diagnostic]:
        """With the paths that the checker gave."""

    def start(self, job: CheckJob, read: ReadBlobs) -> None:
        if job in self._running or self._recall(job):
            return
        folder = self._resources.enter_context(closing(TemporaryFolder())).path
        paths = self._copy(job, read, folder / "tree")
        if not paths:
            self._results[job] = []
            return
        # A file of arguments, since a command line has room for few paths on Windows.
        (folder / "checked.txt").write_text("\n".join(paths), encoding="ascii")
        words = [program_path(self.name), *self._arguments(job, folder), f"@{folder / 'checked.txt'}"]
        # Both read the user's own settings from these folders, whatever their options say.
        environment = dict.fromkeys(["HOME", "APPDATA", "XDG_CONFIG_HOME"], str(folder))
        environment |= {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
        seconds = round(LEAST_CPU_SECONDS + CPU_SECONDS_PER_FILE * len(job.files))
        try:
            command = Command(self.name, words, folder / "tree", cpu_seconds=seconds, environment=environment)
        except OSError as error:
            raise self._failure(f"could not be started ({error.strerror})") from error
        self._resources.callback(command.close)
        self._running[job] = command, {str(folder / "tree" / name): path for name, path in paths.items()} | paths

    def check(self, job: CheckJob, read: ReadBlobs) -> list[Diagnostic]:
        self.start(job, read)
        if job not in self._results:
            self._results[job] = self._collect(*self._running[job])
            self._cache.remember(self._key(job), msgspec.msgpack.encode(self._results[job]))
        return self._results[job]

    def close(self) -> None:
        self._running.clear()
        self._resources.close()

    def _copy(self, job: CheckJob, read: ReadBlobs, tree: Path) -> dict[str, str]:
        """Gives the repository's path for each checked file's name in the copy."""
        paths, taken, checked = {}, set(), set(job.checked)
        contents = read([blob for _, blob in job.files])
        for number, ((path, _), content) in enumerate(zip(job.files, contents, strict=True)):
            for _, start, end in (blank for blank in job.blanks if blank[0] == path):
                content = content[:start] + _unknown_value(content[start:end]) + content[end:]
            try:
                text = self._prepared(decode_source(content))
            except (SyntaxError, ValueError, LookupError):
                # Python could not decode it either, and a guess at its text would prove nothing.
                continue
            name = path if PLAIN_PATH.fullmatch(path) and path.lower() not in taken else f"unnamed-{number}.py"
            taken.add(name.lower())
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_bytes(text.encode(errors="replace"))
            if path in checked:
                paths[name] = path
        return paths

    def _collect(self, command: Command, paths: dict[str, str]) -> list[Diagnostic]:
        finished = command.finish()
        with suppress(msgspec.DecodeError):
            if finished.status == 0:
                known = [each for each in self._read(finished.output) if each.path in paths]
                placed = {msgspec.structs.replace(each, path=paths[each.path]) for each in known}
                return sorted(placed, key=lambda each: (each.path, each.line, each.column, each.code, each.message))
        last_words = finished.errors.strip().rpartition("\n")[2][:200]
        raise self._failure(f"crashed with status {finished.status}" + (f" ({last_words})" if last_words else ""))

    def _failure(self, cause: str) -> ReviewError:
        return ReviewError(f"{self.name} {cause}. Reinstall moss-review, or pass `--skip faults`.")

    @cached_property
    def _version(self) -> bytes:
        """Changes with the program and with the code that drives it, and costs less than asking for its version."""
        program = Path(program_path(self.name)).stat()
        drivers = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in ("process", self.name))
        return f"{program.st_size} {program.st_mtime_ns}".encode() + drivers

    def _key(self, job: CheckJob) -> str:
        return f"{self.name}:{hashlib.sha256(self._version + repr(job).encode()).hexdigest()}"

    def _recall(self, job: CheckJob) -> bool:
        if job not in self._results and (stored := self._cache.recall(self._key(job))):
            with suppress(msgspec.DecodeError):
                self._results[job] = msgspec.msgpack.decode(stored, type=list[Diagnostic])
        return job in self._results


def _unknown_value(expression: bytes) -> bytes:
    """A name that nothing defines, over as many bytes and lines."""
    return b"Z" + re.sub(rb"[^\n]", b" ", expression[1:])
