"""Decides which variables the tests get to see, and finds the project's programs."""

import os
import sysconfig
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from moss_review.system.programs import find_program

# No list of names can tell every credential, so a variable is withheld unless it is known to be needed.
ALLOWED = """
    PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE CI
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH SSL_CERT_FILE SSL_CERT_DIR
    VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONHOME PYTHONPATH PYTHONHASHSEED PYTHONUTF8 PYTHONWARNINGS
    PYTEST_ADDOPTS PYTEST_PLUGINS PYTEST_DISABLE_PLUGIN_AUTOLOAD DJANGO_SETTINGS_MODULE
""".split()
ENVIRONMENT_FOLDERS = (".venv", "venv", "env")


def allowed_variables(variables: Mapping[str, str], more: Collection[str]) -> dict[str, str]:
    """`more` holds names, in which `*` stands for any text."""
    return {
        name: value
        for name, value in variables.items()
        if name in ALLOWED or (any(fnmatchcase(name, each) for each in more) and not name.startswith("MOSS_REVIEW_"))
    }


def project_scripts(root: Path | None, tracked: set[str], program: str) -> Path | None:
    """The `bin` folder of the first environment that has a program: an active one, or one in the work tree."""
    folders = [Path(active).absolute() for active in [os.getenv("VIRTUAL_ENV")] if active]
    # Conda's base environment is active in many shells that have nothing to do with it.
    if (conda := os.getenv("CONDA_PREFIX")) and os.getenv("CONDA_DEFAULT_ENV") != "base":
        folders.append(Path(conda))
    folders += [root / name for name in ENVIRONMENT_FOLDERS if root and name not in tracked]
    return next((folder / "bin" for folder in folders if (folder / "bin" / program).is_file()), None)


def project_program(program: str, scripts: Path | None) -> Path | None:
    """In the project's environment, else on PATH, else beside moss-review."""
    found = find_program(program, [str(scripts or ""), *os.get_exec_path(), sysconfig.get_path("scripts")])
    return Path(found) if found else None
