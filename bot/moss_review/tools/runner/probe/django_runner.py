"""Does for `manage.py test` what the plugin does for pytest: keeps the chosen tests, and logs how each one ends.

Django has no plugins, and a project may have a runner and a result class of its own. So we wrap the methods of the
two objects, whatever their classes: the runner's `build_suite` and `run_suite`, and the result's `add...`.
"""

from __future__ import annotations

import inspect
import os
import sys
import time
import unittest
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import below, choice, record
from .events import record_failure, record_skip, record_statements
from .startup import plan, tracer

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


def take_over(runner_class: Any) -> None:
    """Only the first runner is ours. One that a test makes is that test's own business."""
    original = runner_class.__init__

    def initialise(runner: Any, *arguments: object, **options: object) -> None:
        runner_class.__init__ = original
        original(runner, *arguments, **options)
        _adopt(runner)

    runner_class.__init__ = initialise


def _adopt(runner: Any) -> None:
    build_suite, run_suite = runner.build_suite, runner.run_suite

    def build_chosen(*arguments: object, **options: object) -> unittest.TestSuite:
        runner.parallel, runner.interactive, runner.pdb = 1, False, False
        runner.failfast = plan["until_failure"]
        tracer.begin("")
        record_statements()
        # The order stays Django's, since tests that flush the database must come last.
        tests = [test for test in _flat(build_suite(*arguments, **options)) if _is_to_run(test)]
        record(plan, "collected", tests=[_id(test) for test in tests])
        suite: unittest.TestSuite = runner.test_suite(tests)
        return suite

    def run_observed(suite: Any, **options: object) -> object:
        run, observer = suite.run, _Observer(list(_flat(suite)))
        suite.run = lambda result: run(observer.attach(result))
        return run_suite(suite, **options)

    runner.build_suite, runner.run_suite = build_chosen, run_observed


def _flat(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestCase):
            yield test
        else:
            yield from _flat(test)


def _id(test: unittest.TestCase) -> str:
    """In pytest's form, which is the one that the review uses."""
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None)
    path = below(plan["copy"], file) if file else None
    if not path:
        return f"::{test.id()}"
    return f"{path}::{type(test).__qualname__.replace('.', '::')}::{test._testMethodName}"


def _method(test: unittest.TestCase) -> object:
    return inspect.unwrap(getattr(type(test), test._testMethodName, _method))


def _is_to_run(test: unittest.TestCase) -> bool:
    if type(test).__module__ != "unittest.loader":
        return choice.rank(_id(test), _method(test)) is not None
    # unittest makes up a test, named after the module, for each that did not load. It keeps no traceback.
    module = test._testMethodName
    path = _path_of_module(module)
    if choice.may_hold_chosen(path):
        try:
            import_module(module)
        except unittest.SkipTest as skip:
            record_skip(path, str(skip))
        except (Exception, SystemExit) as error:
            record_failure(path, error)
        else:
            record_failure(path, getattr(test, "_exception", "it did not load"))
    return False


def _path_of_module(module: str) -> str:
    stems = [os.path.join(folder, *module.split(".")) for folder in sys.path]
    found = [below(plan["copy"], path) for stem in stems for path in (stem, f"{stem}.py") if os.path.exists(path)]
    return next(filter(None, found), "")


class _Observer:
    """Its methods hear what the result's methods of the same names are told."""

    def __init__(self, tests: list[unittest.TestCase]) -> None:
        # A suite lets go of each test that has run, and so must we.
        self._ids = [(f"{type(test).__module__}.{type(test).__qualname__}", _id(test)) for test in tests]
        # Kept where a test that mocks the clock will not replace it.
        self._clock = [time.perf_counter]
        self._began = 0.0

    def attach(self, result: unittest.TestResult) -> unittest.TestResult:
        listeners: dict[str, Callable[..., None]] = {
            "startTest": self._start,
            "stopTest": self._stop,
            "addSuccess": self._pass,
            "addError": self._fail,
            "addFailure": self._fail,
            "addSubTest": lambda test, _, caught: self._fail(test, caught),
            "addSkip": self._skip,
            "addExpectedFailure": lambda test, _: self._skip(test, "expected to fail"),
            "addUnexpectedSuccess": lambda test: record_failure(_id(test), "Unexpected success"),
        }
        for name, listener in listeners.items():
            setattr(result, name, _both(listener, getattr(result, name)))
        return result

    def _start(self, test: unittest.TestCase) -> None:
        code = getattr(_method(test), "__code__", None)
        is_own = code and below(plan["copy"], code.co_filename) == _id(test).partition("::")[0]
        record(plan, "started", test=_id(test), line=code.co_firstlineno if code and is_own else 1)
        record(plan, "ready", test=_id(test), seconds=0)
        tracer.begin(_id(test))
        self._began = self._clock[0]()

    def _stop(self, test: unittest.TestCase) -> None:
        record(plan, "finished", test=_id(test))
        tracer.begin("")

    def _pass(self, test: unittest.TestCase) -> None:
        record(plan, "outcome", test=_id(test), outcome="passed", seconds=max(0, self._clock[0]() - self._began))

    def _fail(self, test: unittest.TestCase, caught: tuple[object, BaseException, object] | None) -> None:
        if caught:
            for name in self._affected(test):
                record_failure(name, caught[1])

    def _skip(self, test: unittest.TestCase, reason: str) -> None:
        for name in self._affected(test):
            record_skip(name, reason)

    def _affected(self, test: Any) -> list[str]:
        if isinstance(test, unittest.TestCase):
            return [_id(getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test)]
        # A stand-in such as `setUpClass (shop.tests.CartTests)` speaks for a whole class or module.
        owner = test.id().partition("(")[2].rstrip(")")
        return [name for cls, name in self._ids if f"{cls}.".startswith(f"{owner}.")]


def _both(listener: Callable[..., None], method: Callable[..., object]) -> Callable[..., object]:
    def call(*arguments: object) -> object:
        listener(*arguments)
        return method(*arguments)

    return call
