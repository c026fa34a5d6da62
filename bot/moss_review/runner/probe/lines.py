"""Records which of the watched lines each test runs."""

from __future__ import annotations

import os
import sys
import threading
from dis import findlinestarts
from typing import TYPE_CHECKING

from . import Plan, below, record

if TYPE_CHECKING:
    from types import CodeType, FrameType

    from _typeshed import TraceFunction

TEST_VARIABLE = "MOSS_REVIEW_TEST"


class Tracer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._watch = {path: set(lines) for path, lines in plan["watch"].items()}
        self._test = os.environ.get(TEST_VARIABLE, "")
        self._seen: set[tuple[str, int]] = set()
        self._paths: dict[str, str] = {}
        """For each file name that code carries, its watched path or an empty string."""
        self._is_watched: dict[tuple[str, CodeType], bool] = {}

    def begin(self, test: str | None = None) -> None:
        """Starts tracing again too, in case the last test brought a tracer of its own."""
        if not self._watch:
            return
        if test is not None:
            self._test = os.environ[TEST_VARIABLE] = test
            self._seen.clear()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> TraceFunction | None:
        path = self._paths.get(frame.f_code.co_filename)
        if path == "":
            return None
        code = frame.f_code
        if path is None:
            inner = below(self._plan["copy"], code.co_filename) or ""
            path = self._paths[code.co_filename] = inner if inner in self._watch else ""
        if path and (path, code) not in self._is_watched:
            self._is_watched[path, code] = any(line in self._watch[path] for _, line in findlinestarts(code))
        return self._on_line if path and self._is_watched[path, code] else None

    def _on_line(self, frame: FrameType, event: str, argument: object) -> TraceFunction:
        place = path, line = self._paths[frame.f_code.co_filename], frame.f_lineno
        if event == "line" and place not in self._seen:
            self._seen.add(place)
            if line in self._watch[path]:
                record(self._plan, "line", test=self._test, path=path, line=line)
        return self._on_line
