"""The events that pytest's plugin and the hook for Django's runner log alike."""

from __future__ import annotations

import os
import traceback

from . import below, record
from .startup import plan
from .statements import statements

LONGEST_ERROR = 2000


def record_statements() -> None:
    for path in plan["watch"]:
        with open(os.path.join(plan["copy"], path), "rb") as file:
            record(plan, "statements", path=path, lines=statements(file.read()))


def record_skip(test: str, reason: str, seconds: float = 0) -> None:
    record(plan, "outcome", test=test, outcome="skipped", seconds=seconds, error=_tidy(reason))


def record_failure(test: str, error: BaseException | str | None, seconds: float = 0) -> None:
    said, places = str(error), []
    if isinstance(error, BaseException):
        said = "".join(traceback.format_exception_only(type(error), error))
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        said = said.splitlines()[-1]
        places.append((error.filename or "", error.lineno or 0))
    frames = [(below(plan["copy"], name), line) for name, line in places if os.path.isfile(name)]
    frames = [(path, line) for path, line in frames if path and line]
    record(plan, "outcome", test=test, outcome="failed", seconds=seconds, error=_tidy(said), frames=frames)


def _tidy(said: str) -> str:
    return said.replace(plan["copy"] + "/", "")[:LONGEST_ERROR].encode(errors="backslashreplace").decode()
