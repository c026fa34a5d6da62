"""Temporary folders that a later run removes, if this one is killed before it can.

Each holds a lock file that its owner keeps open. The system lets go of the lock however the owner ends, so a lock
that can be taken marks a folder as abandoned. A process id could not tell: containers share `/tmp`, but not their ids.
"""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

PREFIX = "moss-review-"
LOCK = ".in-use"


class TemporaryFolder:
    def __init__(self) -> None:
        _sweep_once(tempfile.gettempdir())
        self._temporary = tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True)
        self.path = Path(self._temporary.name).resolve()
        self._lock = _hold(self.path / LOCK)

    def close(self) -> None:
        self._lock.close()
        self._temporary.cleanup()


@cache
def _sweep_once(parent: str) -> None:
    # A folder whose lock is held or missing raises an error, and is left alone.
    with suppress(OSError):
        for folder in Path(parent).glob(f"{PREFIX}*"):
            with suppress(OSError):
                if not folder.is_symlink() and _is_abandoned(folder):
                    shutil.rmtree(folder, ignore_errors=True)


if sys.platform == "win32":

    def _hold(lock: Path) -> BinaryIO:
        return lock.open("wb")

    def _is_abandoned(folder: Path) -> bool:
        # Windows refuses to delete a file that is open, and keeps other users out of a temporary folder.
        (folder / LOCK).unlink()
        return True

else:
    import fcntl

    def _hold(lock: Path) -> BinaryIO:
        # It gets its name only once it is locked. Where locks do not work, the folder is thus never swept.
        unnamed = lock.with_suffix(".new")
        file = unnamed.open("wb")
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
            unnamed.rename(lock)
        return file

    def _is_abandoned(folder: Path) -> bool:
        if folder.lstat().st_uid != os.getuid():
            return False
        with (folder / LOCK).open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
