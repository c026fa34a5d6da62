"""A shell command that can be ended together with all that it started."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

# The pipe closes however we end, even by SIGKILL, and the background job then ends the whole group.
GUARD = "exec 3<&0 </dev/null; { read _ <&3; kill -s KILL 0; } & exec 3<&-; "


@contextmanager
def started(
    command: str, folder: Path, variables: Mapping[str, str], output: Path
) -> Iterator[subprocess.Popen[bytes]]:
    with (
        output.open("wb") as file,
        subprocess.Popen(
            ["/bin/sh", "-c", GUARD + command],
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=file,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            for child in _descendants(process.pid) if process.returncode is None else ():
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def _descendants(ancestor: int) -> list[int]:
    """On Linux this finds the children that left the process group too."""
    children: dict[int, list[int]] = {}
    for status in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            parent = int((status / "stat").read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(status.name))
    family = [ancestor]
    for member in family:
        family += children.pop(member, [])
    return family[1:]
