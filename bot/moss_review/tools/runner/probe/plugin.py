"""The pytest plugin: keeps the chosen tests, and logs how each one ends. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import os
import traceback
from typing import TYPE_CHECKING

import pytest

from . import below, record
from .startup import plan, tracer
from .statements import statements

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    from pluggy import Result

LONGEST_ERROR = 2000

# A pytest that a test starts is that test's own business.
os.environ["PYTEST_PLUGINS"] = ",".join(name for name in os.getenv("PYTEST_PLUGINS", "").split(",") if name != __name__)

with open(plan["tests"], "rb") as _file:
    _chosen, _done = json.load(_file)
_ranks: dict[str, int] = {test: rank for rank, test in enumerate(_chosen or ())}
_files = {test.partition("::")[0] for test in _ranks}
_folders = {path[:end] for path in _files for end, letter in enumerate(path) if letter == "/"}
_done = set(_done)


def _path(node: pytest.Item | pytest.Collector) -> str:
    return below(plan["copy"], str(getattr(node, "path", None) or node.fspath)) or ""


def _id(node: pytest.Item | pytest.Collector) -> str:
    """pytest's own ids start at its root folder, which need not be the repository's."""
    name = node.nodeid.partition("::")[2]
    return f"{_path(node)}::{name or node.name}" if name or isinstance(node, pytest.Item) else _path(node)


def _names(item: pytest.Item) -> Iterator[str]:
    """All that would choose it: its id, what encloses it, and the method that it inherits."""
    yield (test := _id(item))
    path, _, name = test.partition("::")
    parts = name.partition("[")[0].split("::")
    yield from ("::".join([path, *parts[:length]]) for length in range(len(parts) + 1))
    function = getattr(item, "function", None)
    if code := getattr(function, "__code__", None):
        qualified = getattr(function, "__qualname__", "").replace(".", "::")
        yield f"{below(plan['copy'], code.co_filename)}::{qualified}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    # pytest-cov would take our tracer's place, and fail a part of the suite for covering too little.
    early_config.known_args_namespace.cov_source = []
    tracer.begin("")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    option = config.option
    option.numprocesses, option.dist, option.tx = 0, "no", []
    option.maxfail = int(plan["until_failure"])
    option.continue_on_collection_errors = True
    option.usepdb = option.lf = option.stepwise = False
    # Laying out a traceback takes longer than most tests, and nobody reads these.
    option.tbstyle = "native"
    yield


def _is_unwanted(path: object) -> bool | None:
    """Never False, so that what the project leaves out stays out."""
    inner = below(plan["copy"], str(path))
    if _chosen is None or not inner or inner in _files or inner in _folders or inner.endswith("__init__.py"):
        return None
    return True


class _Narrow:
    def pytest_ignore_collect(self, collection_path: object) -> bool | None:
        return _is_unwanted(collection_path)


class _NarrowBeforePytest7:
    def pytest_ignore_collect(self, path: object) -> bool | None:
        return _is_unwanted(path)


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Narrow() if hasattr(pytest, "version_tuple") else _NarrowBeforePytest7())
    for path in plan["watch"]:
        with open(os.path.join(plan["copy"], path), "rb") as file:
            record(plan, "statements", path=path, lines=statements(file.read()))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> Iterator[None]:
    yield
    ranks = {item: min((_ranks[name] for name in _names(item) if name in _ranks), default=-1) for item in items}
    items[:] = [item for item in items if (_chosen is None or ranks[item] >= 0) and _id(item) not in _done]
    if plan["until_failure"]:
        items.sort(key=ranks.__getitem__)


def pytest_collection_finish(session: pytest.Session) -> None:
    record(plan, "collected", tests=[_id(item) for item in session.items])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Result[object], None]:
    test = _id(item)
    record(plan, "started", test=test, line=(item.location[1] or 0) + 1)
    tracer.begin(test)
    # `pytest.exit` leaves the test unfinished.
    if (yield).excinfo is None:
        record(plan, "finished", test=test)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Result[pytest.TestReport], None]:
    report = (yield).get_result()
    if report.failed:
        _record_failure(_id(item), call.excinfo, report)
    elif report.when == "call" or report.skipped:
        record(plan, "outcome", test=_id(item), outcome=report.outcome, seconds=report.duration)
    elif report.when == "setup":
        record(plan, "ready", test=_id(item), seconds=report.duration)


def pytest_exception_interact(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[object], report: pytest.CollectReport
) -> None:
    if report.when == "collect" and (_chosen is None or _path(node) in _files | _folders | {""}):
        _record_failure(_path(node), call.excinfo, report)


def _record_failure(
    test: str, caught: pytest.ExceptionInfo[BaseException] | None, report: pytest.TestReport | pytest.CollectReport
) -> None:
    error = caught.value if caught else None
    # pytest wraps what goes wrong in an import.
    while error and type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__context__:
        error = error.__context__
    trace = error.__traceback__ if error else None
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(trace)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    frames = [(below(plan["copy"], name), line) for name, line in places if os.path.isfile(name)]
    said = "".join(traceback.format_exception_only(type(error), error)) if error else str(report.longrepr)
    if isinstance(error, SyntaxError):
        said = said.splitlines()[-1]
    record(
        plan,
        "outcome",
        test=test,
        outcome="failed",
        seconds=getattr(report, "duration", 0),
        error=said.replace(plan["copy"] + "/", "")[:LONGEST_ERROR].encode(errors="backslashreplace").decode(),
        frames=[(path, line) for path, line in frames if path and line],
    )
