"""What ty and ruff share: each job is one run on a scratch copy.

The copy holds Python files and nothing else, so no setting, stub or environment of the repository has a say.
"""

import os
import re
from abc import abstractmethod
from functools import partial
from importlib.util import decode_source
from pathlib import Path

import msgspec

from moss_review.model.checking import CheckJob, Diagnostic, ReadBlobs
from moss_review.model.errors import ReviewError
from moss_review.model.scanning import ResultCache
from moss_review.system.limits import Finished
from moss_review.system.programs import installed_program
from moss_review.tools.background import BackgroundTool

LEAST_CPU_SECONDS = 30
CPU_SECONDS_PER_FILE = 0.1
"""Many times what a file takes. The limit follows the job, so that a checker that hangs is soon ended."""
PLAIN_PATH = re.compile(r"(?:\w[\w.-]{0,80}/){0,20}\w[\w-]{0,80}\.py", re.ASCII)
"""Any other file is copied under a made-up name, since its own may be no path at all on this system."""


def program_path(name: str) -> str:
    if path := installed_program(name):
        return path
    raise ReviewError(f"{name} is not installed. Reinstall moss-review.")


class ProcessChecker(BackgroundTool[CheckJob, list[Diagnostic]]):
    def __init__(self, cache: ResultCache) -> None:
        super().__init__(cache, list[Diagnostic], skipped_as="faults")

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
        if not self._needs_run(job):
            return
        folder = self._new_folder()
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
        paths |= {str(folder / "tree" / name): path for name, path in paths.items()}
        placed = partial(self._placed, paths)
        self._launch([job], words, folder / "tree", placed, cpu_seconds=seconds, environment=environment)

    def check(self, job: CheckJob, read: ReadBlobs) -> list[Diagnostic]:
        self.start(job, read)
        return self._result(job)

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

    def _placed(self, paths: dict[str, str], finished: Finished) -> list[list[Diagnostic]] | None:
        if finished.status:
            return None
        known = [each for each in self._read(finished.output) if each.path in paths]
        placed = {msgspec.structs.replace(each, path=paths[each.path]) for each in known}
        return [sorted(placed, key=lambda each: (each.path, each.line, each.column, each.code, each.message))]

    def _version(self, job: CheckJob) -> bytes:
        # This costs less than asking the program, and also follows the code that drives it.
        program = Path(program_path(self.name)).stat()
        drivers = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in ("process", self.name))
        return f"{program.st_size} {program.st_mtime_ns}".encode() + drivers


def _unknown_value(expression: bytes) -> bytes:
    """A name that nothing defines, over as many bytes and lines."""
    return b"Z" + re.sub(rb"[^\n]", b" ", expression[1:])
