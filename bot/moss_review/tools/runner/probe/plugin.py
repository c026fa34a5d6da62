"""The pytest plugin: keeps the chosen tests, and logs how each one ends. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import pytest

from . import below, choice, record
from .events import record_failure, record_skip, record_statements
from .startup import plan, tracer

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    from pluggy import Result

# A pytest that a test starts is that test's own business.
os.environ["PYTEST_PLUGINS"] = ",".join(name for name in os.getenv("PYTEST_PLUGINS", "").split(",") if name != __name__)


def _path(node: pytest.Item | pytest.Collector) -> str:
    return below(plan["copy"], str(getattr(node, "path", None) or node.fspath)) or ""


def _id(node: pytest.Item | pytest.Collector) -> str:
    """pytest's own ids start at its root folder, which need not be the repository's."""
    name = node.nodeid.partition("::")[2]
    return f"{_path(node)}::{name or node.name}" if name or isinstance(node, pytest.Item) else _path(node)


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
    inner = below(plan["copy"], str(path)) or ""
    if choice.may_hold_chosen(inner) or inner.endswith("__init__.py"):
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
    record_statements()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> Iterator[None]:
    yield
    ranks = {item: choice.rank(_id(item), getattr(item, "function", None)) for item in items}
    items[:] = [item for item in items if ranks[item] is not None]
    if plan["until_failure"]:
        items.sort(key=lambda item: ranks[item] or 0)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Result[pytest.CollectReport], None]:
    report = (yield).get_result()
    if report.skipped and choice.may_hold_chosen(_path(collector)):
        record_skip(_path(collector), _skip_reason(report))


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].partition("Skipped: ")[2]
    return f"expected to fail: {getattr(report, 'wasxfail', '')}".rstrip(": ")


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
    elif report.skipped:
        record_skip(_id(item), _skip_reason(report), report.duration)
    elif report.when == "call":
        record(plan, "outcome", test=_id(item), outcome=report.outcome, seconds=report.duration)
    elif report.when == "setup":
        record(plan, "ready", test=_id(item), seconds=report.duration)


def pytest_exception_interact(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[object], report: pytest.CollectReport
) -> None:
    if report.when == "collect" and choice.may_hold_chosen(_path(node)):
        _record_failure(_path(node), call.excinfo, report)


def _record_failure(
    test: str, caught: pytest.ExceptionInfo[BaseException] | None, report: pytest.TestReport | pytest.CollectReport
) -> None:
    error = caught.value if caught else None
    # pytest wraps what goes wrong in an import.
    while error and type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__context__:
        error = error.__context__
    record_failure(test, error or str(report.longrepr), getattr(report, "duration", 0))
