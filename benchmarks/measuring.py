"""What the benchmarks share: git, scratch clones and the cost of one command."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(sys.executable).parent
MOSS_REVIEW = str(PROGRAMS / "moss-review")
GIT_SETTINGS = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0")


class Cost(NamedTuple):
    seconds: float
    """Of CPU time, with the command's children."""
    megabytes: float
    """The peak of the largest of its processes."""


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *GIT_SETTINGS, *arguments], cwd=folder, text=True).strip()


def commit_all(clone: Path) -> None:
    git(clone, "add", "--all", "--force")
    git(clone, "commit", "--quiet", "--message", "Change")


@contextmanager
def scratch_clone(source: Path | None) -> Iterator[Path]:
    """A clone that may be edited freely or, with no source, an empty repository."""
    with tempfile.TemporaryDirectory() as scratch:
        if source:
            git(Path(scratch), "clone", "--quiet", "--shared", str(source.resolve()), "clone")
        else:
            git(Path(scratch), "init", "--quiet", "clone")
        yield Path(scratch, "clone")


def cost_of(folder: Path, *command: str) -> Cost:
    """A review may exit 1 for its findings. Anything worse would make the figures meaningless, so it raises."""
    with tempfile.TemporaryFile() as remarks:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=remarks)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            remarks.seek(0)
            sys.stderr.buffer.write(remarks.read())
            raise subprocess.CalledProcessError(process.returncode, command)
    units_per_megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / units_per_megabyte)


def megabytes_held(process: int) -> float:
    """By a running process and its children, with shared pages counted once. It reads Linux's /proc."""
    try:
        own = next(line for line in Path(f"/proc/{process}/smaps_rollup").read_text().splitlines() if "Pss:" in line)
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
    except (OSError, StopIteration):
        return 0
    return int(own.split()[1]) / 1024 + sum(megabytes_held(int(child)) for child in children.split())
