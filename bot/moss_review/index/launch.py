"""Starts worker processes. It imports next to nothing, so that they can get ready while the main process does."""

import os
import subprocess
import sys

PYTHON_ERROR = 3

# Isolated mode keeps the reviewed folder off the import path, and the parent's path is handed down instead.
PROGRAM = f"""
import gc, os, signal, sys
gc.disable()
signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.excepthook = lambda kind, error, _: (print(repr(error), file=sys.stderr, flush=True), os._exit({PYTHON_ERROR}))
sys.path[:] = sys.argv[1].split(os.pathsep)
from moss_review.index.worker import serve
serve()
"""

_started_early: list[subprocess.Popen[bytes]] = []


def start_early(workers: int) -> None:
    """One that nobody takes ends with this process, which closes its input."""
    _started_early.extend(_start() for _ in range(min(workers, os.cpu_count() or 1)))


def worker_process() -> subprocess.Popen[bytes]:
    try:
        return _started_early.pop()
    except IndexError:
        return _start()


def _start() -> subprocess.Popen[bytes]:
    import_path = os.pathsep.join(filter(os.path.isabs, sys.path))
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", PROGRAM, import_path], stdin=pipe, stdout=pipe, stderr=pipe
    )
