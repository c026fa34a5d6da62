"""The shell command that starts the tests: the team's own, pytest, or Django's `manage.py test`."""

import os
import re
import shlex
from pathlib import Path

from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.tools.runner.environment import project_program, project_scripts

PYTEST_SECTIONS = {
    "pytest.ini": b"",
    ".pytest.ini": b"",
    "pytest.toml": b"",
    "conftest.py": b"",
    "tests/conftest.py": b"",
    "pyproject.toml": b"[tool.pytest",
    "setup.cfg": b"[tool:pytest]",
    "tox.ini": b"[pytest]",
}
"""The files that show a project to use pytest, with what each must hold."""


class Launch(Struct, frozen=True):
    command: str
    scripts: Path | None
    """The `bin` folder of the project's environment, which goes first on PATH."""


def launches(setting: str, root: Path | None, tracked: set[str], copy: Path) -> list[Launch]:
    """The likeliest first. A later one is for when an earlier one finds no test."""
    for_pytest, for_django = (project_scripts(root, tracked, program) for program in ("pytest", "django-admin"))
    if setting:
        return [Launch(_anchored(setting, root, copy), for_pytest or for_django)]
    found = []
    if pytest := project_program("pytest", for_pytest):
        found.append(Launch(shlex.quote(str(pytest)), for_pytest))
    manage = _manage_script(copy)
    prefers_pytest = pytest and manage and (_uses_pytest(copy) or _uses_pytest(manage.parent))
    if manage and not prefers_pytest and (admin := project_program("django-admin", for_django)):
        python = admin.with_name("python") if admin.with_name("python").exists() else "python3"
        folder = f"./{manage.parent.relative_to(copy)}"
        found.insert(0, Launch(f"cd {shlex.quote(folder)} && {shlex.quote(str(python))} manage.py test", for_django))
    if not found:
        raise ReviewError(
            f"Cannot run the tests: there is no {'Django or ' if manage else ''}pytest in an active environment, "
            "in `.venv` or on PATH. Install the project's test dependencies, or set `test-command`."
        )
    return found


def _manage_script(copy: Path) -> Path | None:
    """One that lies deeper is more likely an example's than the project's."""
    scripts = [copy / "manage.py", *sorted(copy.glob("*/manage.py"))]
    return next((script for script in scripts if _holds(script, b"django")), None)


def _uses_pytest(folder: Path) -> bool:
    return any(_holds(folder / name, section) for name, section in PYTEST_SECTIONS.items())


def _holds(file: Path, text: bytes) -> bool:
    return file.is_file() and text in file.read_bytes()


def _anchored(setting: str, root: Path | None, copy: Path) -> str:
    def anchored(word: re.Match[str]) -> str:
        """A program such as `.venv/bin/pytest` is not part of the copy."""
        is_outside = root and (root / word[0]).is_file() and not (copy / word[0]).exists()
        return shlex.quote(f"{root}/{word[0]}") if is_outside and os.access(f"{root}/{word[0]}", os.X_OK) else word[0]

    command = re.sub(r"(?<!\S)[\w.-]+(/[\w.-]+)+(?!\S)", anchored, setting)
    return re.sub(r"\bPYTHONPATH=", 'PYTHONPATH="$PYTHONPATH":', command)
