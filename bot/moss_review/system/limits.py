"""Runs a child process under a limit on its CPU time.

The clock says nothing about a process: a laptop sleeps, a container is frozen, a runner is starved. So a limit counts
the CPU time that the process and its children have used, and one that is killed from outside is started again.

    with closing(Command("ruff", [ruff, "check", "a.py"], folder, cpu_seconds=60)) as command:
        ...  # It runs in the background meanwhile.
        finished = command.finish()
"""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Thread

from msgspec import Struct

from moss_review.model.errors import ReviewError

ATTEMPTS = 3
POLL_SECONDS = 1.0
"""Most processes end before the first look at them, which spares importing psutil."""
MOST_IDLE_POLLS = 600
"""A process that waits for ever uses no CPU time. A pause of the whole review, however long, is one poll."""
CRASH_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE", "SIGTRAP")
FIRST_WINDOWS_EXCEPTION = 0xC0000000


class Finished(Struct, frozen=True):
    status: int
    output: bytes
    errors: str


class Watchdog:
    """Kills a process if ours ends first, even by SIGKILL. It waits on a pipe, which the system then closes.

    Close it once the process has ended, since the same id may go to another. Windows has none.
    """

    def __init__(self, pid: int) -> None:
        self._process = None
        if os.name == "posix":
            words = ["/bin/sh", "-c", f"read line; kill -9 {pid}"]
            nowhere = subprocess.DEVNULL
            with suppress(FileNotFoundError):
                self._process = subprocess.Popen(words, env={}, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere)

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()


class Command:
    """Starts at once, or raises `OSError`. It may be run again, so it must not change its own input."""

    def __init__(
        self,
        name: str,
        words: Sequence[str],
        folder: Path,
        *,
        cpu_seconds: float,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._name, self._words, self._folder = name, words, folder
        self._cpu_seconds, self._environment = cpu_seconds, environment
        self._start()

    def _start(self) -> None:
        with ExitStack() as stack:
            # Files, since a full pipe would hold the process up until we come to read it.
            self._output = stack.enter_context(tempfile.TemporaryFile())
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            self._process = subprocess.Popen(
                self._words,
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._errors,
            )
            self._watchdog = stack.enter_context(closing(Watchdog(self._process.pid)))
            self._files = stack.pop_all()

    def finish(self) -> Finished:
        """Waits for its end. Raises `ReviewError` if it passes its limit, or is killed every time."""
        for attempt in range(ATTEMPTS):
            if attempt:
                self.close()
                self._start()
            status = self._wait()
            self._watchdog.close()
            if status >= 0 or is_crash(status):
                self._output.seek(0)
                self._errors.seek(0)
                return Finished(status, self._output.read(), self._errors.read().decode(errors="replace"))
        raise killed(self._name)

    def _wait(self) -> int:
        used, idle_polls = 0.0, 0
        # `wait` with a timeout sleeps between its looks, and would notice the end up to 50 ms late.
        waiter = Thread(target=self._process.wait, daemon=True)
        waiter.start()
        while True:
            waiter.join(POLL_SECONDS)
            if not waiter.is_alive():
                return self._process.wait()
            before, used = used, cpu_time(self._process.pid)
            idle_polls = idle_polls + 1 if used == before else 0
            if used > self._cpu_seconds:
                self.close()
                raise ReviewError(
                    f"{self._name} did not finish in {self._cpu_seconds:g} seconds of CPU time. "
                    "Split the change, or leave out its rules with `--skip`."
                )
            if idle_polls > MOST_IDLE_POLLS:
                self.close()
                raise ReviewError(f"{self._name} stopped working without ending. Run the review again.")

    def close(self) -> None:
        if self._process.poll() is None:
            kill_children(self._process.pid)
            self._process.kill()
            self._process.wait()
        self._files.close()


def cpu_time(pid: int) -> float:
    """The seconds that a process and its children have used."""
    import psutil

    total = 0.0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            times = member.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def kill_children(pid: int) -> None:
    """Those that left its process group too."""
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def is_crash(status: int) -> bool:
    """Whether a process died of its own fault, and not at the hands of a user or for lack of memory."""
    return status >= FIRST_WINDOWS_EXCEPTION or any(-status == getattr(signal, name, None) for name in CRASH_SIGNALS)


def killed(name: str) -> ReviewError:
    return ReviewError(
        f"{name} was killed {ATTEMPTS} times, perhaps for lack of memory. Free some and run the review again."
    )
