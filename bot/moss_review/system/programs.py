"""Finds the programs that we run, and never by way of the current folder, which holds the change under review.

On Windows both a bare name and `shutil.which` look there first. Elsewhere an empty or relative entry of PATH does.
"""

import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path


def find_program(name: str, folders: Iterable[str]) -> str | None:
    """The program's absolute path. `os.get_exec_path()` gives the folders of PATH."""
    file_name = f"{name}.exe" if sys.platform == "win32" else name
    for folder in folders:
        file = Path(folder, file_name)
        if file.is_absolute() and os.access(file, os.X_OK) and file.is_file():
            return str(file)
    return None


def installed_program(name: str) -> str | None:
    """A program that came with one of our dependencies. `uv tool` and pipx leave those off PATH."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    return find_program(name, [sysconfig.get_path("scripts", scheme) for scheme in schemes])
