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
MONITORING_SLOT = 4
"""One of the two that Python has set aside for no kind of tool."""


class Tracer:
    """Since 3.12, Python can watch single functions, which costs the others nothing."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._watch = {path: set(lines) for path, lines in plan["watch"].items()}
        self._names = {os.path.basename(path) for path in self._watch}
        self._test = os.environ.get(TEST_VARIABLE, "")
        self._seen: set[tuple[str, int]] = set()
        self._paths: dict[str, str] = {}
        """For each file name that code carries, its watched path or an empty string."""
        self._holds_lines: dict[tuple[str, CodeType], bool] = {}

    def begin(self, test: str | None = None) -> None:
        """Starts tracing again too, in case the last test brought a tracer of its own."""
        if test is not None:
            self._test = os.environ[TEST_VARIABLE] = test
            self._seen.clear()
        if not self._watch:
            return
        if sys.version_info < (3, 12):
            threading.settrace(self._trace_call)
            sys.settrace(self._trace_call)
        elif not sys.monitoring.get_tool(MONITORING_SLOT):
            monitoring, events = sys.monitoring, sys.monitoring.events

            def on_start(code: CodeType, offset: int) -> object:
                if self._is_watched(code):
                    monitoring.set_local_events(MONITORING_SLOT, code, events.LINE)
                return monitoring.DISABLE

            monitoring.use_tool_id(MONITORING_SLOT, "moss-review")
            monitoring.register_callback(MONITORING_SLOT, events.PY_START, on_start)
            monitoring.register_callback(MONITORING_SLOT, events.LINE, self._on_line)
            monitoring.set_events(MONITORING_SLOT, events.PY_START)

    def _trace_call(self, frame: FrameType, event: str, argument: object) -> TraceFunction | None:
        # This runs for every call in the process, so the usual case comes first.
        if self._paths.get(frame.f_code.co_filename) == "":
            return None
        return self._trace_line if self._is_watched(frame.f_code) else None

    def _trace_line(self, frame: FrameType, event: str, argument: object) -> TraceFunction:
        if event == "line":
            self._on_line(frame.f_code, frame.f_lineno)
        return self._trace_line

    def _is_watched(self, code: CodeType) -> bool:
        if code.co_filename not in self._paths:
            # Looking at the disk could disturb a test that has mocked it, so the name is compared first.
            is_namesake = code.co_filename.rpartition("/")[2] in self._names
            inner = (is_namesake and below(self._plan["copy"], code.co_filename)) or ""
            self._paths[code.co_filename] = inner if inner in self._watch else ""
        if not (path := self._paths[code.co_filename]):
            return False
        if (path, code) not in self._holds_lines:
            self._holds_lines[path, code] = any(line in self._watch[path] for _, line in findlinestarts(code))
        return self._holds_lines[path, code]

    def _on_line(self, code: CodeType, line: int) -> None:
        path = self._paths[code.co_filename]
        if (path, line) not in self._seen:
            self._seen.add((path, line))
            if line in self._watch[path]:
                record(self._plan, "line", test=self._test, path=path, line=line)
