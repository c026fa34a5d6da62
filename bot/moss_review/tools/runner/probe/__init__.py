"""What runs inside the project's interpreter, which may be Python 3.8 and holds nothing of ours but this folder.

It reads a plan from the file that `MOSS_REVIEW_PLAN` names, and appends what it sees to a log, one JSON event a
line. Each event is one write, so child processes can share the log and a process that is killed loses nothing.
"""

from __future__ import annotations

import json
import os
from typing import TypedDict

PLAN_VARIABLE = "MOSS_REVIEW_PLAN"
# Kept where neither a mock nor a fake file system will replace them.
_ORIGINALS = json.dumps, os.open, os.write, os.close, os.O_WRONLY | os.O_APPEND


class Plan(TypedDict):
    copy: str
    original: str
    """The work tree, or an empty string."""
    tracked: list[str]
    """The files and folders at the top of the repository."""
    log: str
    tests: str
    """The file that lists the tests to run. Only the runner's own process reads it."""
    watch: dict[str, list[int]]
    until_failure: bool


def read_plan() -> Plan:
    with open(os.environ[PLAN_VARIABLE], "rb") as file:
        plan: Plan = json.load(file)
    return plan


def record(plan: Plan, event: str, **facts: object) -> None:
    dumps, open_file, write, close, appending = _ORIGINALS
    # Opened each time, because a test may close every descriptor.
    log = open_file(plan["log"], appending)
    try:
        write(log, (dumps({"event": event, **facts}) + "\n").encode())
    finally:
        close(log)


def below(folder: str, path: str) -> str | None:
    """The path from a folder, if it lies in it."""
    real = os.path.realpath(path)
    return real[len(folder) + 1 :] if (real + "/").startswith(folder + "/") else None
