"""A shell command that can be ended together with all that it started."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from moss_review.system.limits import kill_children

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
            if process.returncode is None:
                kill_children(process.pid)
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
