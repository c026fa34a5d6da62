"""Runs git, and turns its failures into messages."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.system.programs import find_program

INSTALL_GIT = "Install git 2.31 or later and put it on PATH."

Meanwhile = Callable[[], object] | None
"""Other work to do while a command runs."""


class GitResult(Struct, frozen=True):
    status: int
    output: bytes
    errors: str

    @property
    def text(self) -> str:
        return readable(self.output).strip()

    @property
    def complaint(self) -> str:
        """The line in which git says what went wrong."""
        lines = self.errors.strip().splitlines() or [f"exit status {self.status}"]
        first = next((line for line in lines if line.startswith(("error: ", "fatal: "))), lines[-1])
        line = first.removeprefix("error: ").removeprefix("fatal: ").rstrip(".")
        return printable(line)


class Git:
    """The git command, bound to one folder and one environment. Calling it gives its output."""

    def __init__(self, folder: Path, environment: dict[str, str], options: tuple[str, ...] = ()) -> None:
        self._folder = folder
        self._environment = environment
        self._options = options

    def __call__(self, *arguments: str, stdin: bytes = b"", meanwhile: Meanwhile = None) -> bytes:
        outcome = self.attempt(*arguments, stdin=stdin, meanwhile=meanwhile)
        if outcome.status:
            raise ReviewError(
                f"`git {arguments[0]}` failed: {outcome.complaint}. "
                "Check that the temporary folder has room and that `git fsck` passes."
            )
        return outcome.output

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return readable(self(*arguments, stdin=stdin)).strip()

    def attempt(self, *arguments: str, stdin: bytes = b"", meanwhile: Meanwhile = None) -> GitResult:
        """Runs a command that may fail."""
        with self.start(*arguments, errors=subprocess.PIPE) as process:
            try:
                if meanwhile:
                    meanwhile()
                output, errors = process.communicate(stdin)
            except BaseException:
                process.kill()
                raise
        return GitResult(process.returncode, output, readable(errors))

    def start(self, *arguments: str, errors: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        program = find_program("git", os.get_exec_path(self._environment))
        if program is None:
            raise ReviewError(f"git was not found. {INSTALL_GIT}")
        try:
            return subprocess.Popen(
                [program, "-C", self._folder, *self._options, *arguments],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise ReviewError(f"git could not be started: {error.strerror}. {INSTALL_GIT}") from error

    def with_environment(self, **variables: str) -> "Git":
        return Git(self._folder, self._environment | variables, self._options)

    def with_settings(self, settings: dict[str, str]) -> "Git":
        options = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
        return Git(self._folder, self._environment, (*self._options, *options))


def readable(data: bytes) -> str:
    r"""Bytes that are not UTF-8 become `\xe9` and the like, which keeps paths distinct and fit for JSON."""
    return data.decode(errors="backslashreplace")


def printable(text: str, limit: int = 200) -> str:
    """Untrusted text, made safe to show on one line of a terminal."""
    return "".join(character if character.isprintable() else "?" for character in text[:limit])


def records(output: bytes) -> list[bytes]:
    """Splits what git prints under `-z`."""
    return output.split(b"\0")[:-1]
