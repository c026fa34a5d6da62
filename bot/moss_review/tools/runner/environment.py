"""Finds the project's pytest, and decides which variables it gets to see."""

import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from moss_review.model.errors import ReviewError
from moss_review.model.secrets import find_secrets

SECRET_NAME = re.compile(
    r"TOKEN(?!IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|PRIVATE|WEBHOOK|COOKIE|CONNECTION_?STRING"
    r"|(^|_)(KEYS?|PAT|PASS|JWT|DSN|AUTH|AUTHORIZATION|ASKPASS|NETRC|KUBECONFIG)(_|$)|._PWD$",
    re.IGNORECASE,
)
# Through these a test could reach the real repository or environment, or steer the later steps of a CI job.
LEVER_NAME = re.compile(
    r"(MOSS_REVIEW|ACTIONS|INPUT)_|GIT_(?!AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|NOSYSTEM)$)"
    r"|(GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)|UV_PROJECT_ENVIRONMENT|OLDPWD|PYTEST_(CURRENT_TEST|XDIST_\w+))$"
)
LOGIN_IN_URL = re.compile(r"://[^/\s]*:[^/\s]*@|https?://[^/\s]+@")
ENVIRONMENT_FOLDERS = (".venv", "venv", "env")


def without_credentials(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in variables.items()
        if not (SECRET_NAME.search(name) or LEVER_NAME.match(name) or LOGIN_IN_URL.search(value))
        and not any(find_secrets(value))
    }


def project_scripts(root: Path | None, tracked: set[str]) -> Path | None:
    """The `bin` folder of the first environment that has pytest: an active one, or one in the work tree."""
    folders = [Path(active) for active in [os.getenv("VIRTUAL_ENV")] if active]
    # Conda's base environment is active in many shells that have nothing to do with it.
    if (conda := os.getenv("CONDA_PREFIX")) and os.getenv("CONDA_DEFAULT_ENV") != "base":
        folders.append(Path(conda))
    folders += [root / name for name in ENVIRONMENT_FOLDERS if root and name not in tracked]
    return next((folder / "bin" for folder in folders if (folder / "bin/pytest").is_file()), None)


def shell_command(setting: str, root: Path | None, copy: Path, search_path: str) -> str:
    if not setting:
        if not (found := shutil.which("pytest", path=search_path + os.pathsep + sysconfig.get_path("scripts"))):
            raise ReviewError(
                "Cannot run the tests: there is no pytest in an active environment, in `.venv` or on PATH. "
                "Install the project's test dependencies, or set `test-command`."
            )
        return shlex.quote(str(Path(found).absolute()))

    def anchored(word: re.Match[str]) -> str:
        """A program such as `.venv/bin/pytest` is not part of the copy."""
        is_outside = root and (root / word[0]).is_file() and not (copy / word[0]).exists()
        return shlex.quote(f"{root}/{word[0]}") if is_outside and os.access(f"{root}/{word[0]}", os.X_OK) else word[0]

    command = re.sub(r"(?<!\S)[\w.-]+(/[\w.-]+)+(?!\S)", anchored, setting)
    return re.sub(r"\bPYTHONPATH=", 'PYTHONPATH="$PYTHONPATH":', command)
