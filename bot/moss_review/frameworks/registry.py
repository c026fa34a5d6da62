"""Finds the frameworks, which are listed nowhere, and makes their parts for a snapshot when they are first needed."""

import re
from collections.abc import Collection, Iterator
from fnmatch import translate
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType

from moss_review.frameworks.framework import Framework, Usage
from moss_review.frameworks.support.views import ViewStyle
from moss_review.languages.registry import language_name, language_named
from moss_review.languages.testing import Testing, testing_of
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase


def _modules_in(package: ModuleType) -> Iterator[ModuleType]:
    """A name that starts with an underscore is a helper, which its users import."""
    for each in iter_modules(getattr(package, "__path__", [])):
        if not each.name.startswith("_"):
            yield import_module(f"{package.__name__}.{each.name}")


@cache
def _known() -> dict[ModuleType, Usage]:
    modules = _modules_in(import_module("moss_review.frameworks"))
    return {module: module.USAGE for module in modules if hasattr(module, "USAGE")}


@cache
def _classes(framework: ModuleType) -> list[type[Framework]]:
    classes = [module.FRAMEWORK for module in (framework, *_modules_in(framework)) if hasattr(module, "FRAMEWORK")]
    for cls in classes:
        cls.usage = framework.USAGE
    return classes


def _family(path: str) -> str:
    name = language_name(path)
    return language_named(name).family if name else ""


@cache
def _file_pattern(usage: Usage) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, usage.files)))


def _readers(path: str) -> list[ModuleType]:
    family = _family(path)
    return [
        framework
        for framework, usage in _known().items()
        if usage.language == family or (usage.files and _file_pattern(usage).match(f"/{path}"))
    ]


class _Parts:
    """Those of one snapshot."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._made: dict[ModuleType, list[Framework]] = {}
        self._reading: dict[str, list[Framework]] = {}
        self._used: dict[ModuleType, bool] = {}
        self._knowing: dict[tuple[str, frozenset[str]], list[Framework]] = {}

    def of(self, framework: ModuleType) -> list[Framework]:
        if framework not in self._made:
            self._made[framework] = [cls(self._code) for cls in _classes(framework)]
        return self._made[framework]

    def if_used(self, framework: ModuleType) -> list[Framework]:
        if framework not in self._used:
            self._used[framework] = self._is_used(framework.USAGE)
        return self.of(framework) if self._used[framework] else []

    @cached_property
    def used(self) -> list[Framework]:
        return [part for framework in _known() for part in self.if_used(framework)]

    def reading(self, path: str) -> list[Framework]:
        if path not in self._reading:
            self._reading[path] = [part for framework in _readers(path) for part in self.if_used(framework)]
        return self._reading[path]

    def knowing(self, family: str, names: frozenset[str]) -> list[Framework]:
        if (family, names) not in self._knowing:
            self._knowing[family, names] = [
                part
                for framework, usage in _known().items()
                if usage.language == family
                and (not usage.packages or any(name.startswith(usage.packages) for name in names))
                for part in self.of(framework)
            ]
        return self._knowing[family, names]

    def _is_used(self, usage: Usage) -> bool:
        """The word table may name too many files. That costs only time, since parts match qualified names."""
        if not usage.packages:
            return True
        paths = (path for package in usage.packages for path in self._code.containing(package))
        return any(_family(path) == usage.language for path in paths)


def frameworks_of(code: Codebase) -> list[Framework]:
    """The parts of every framework that a snapshot uses."""
    return code.derived(_Parts).used


def frameworks_reading(code: Codebase, path: str) -> list[Framework]:
    """The parts that may be given a file. For most files that are not source, no search is needed to find none."""
    return code.derived(_Parts).reading(path)


def frameworks_for(code: Codebase, file: SourceFile) -> list[Framework]:
    """The parts of every framework for a file's language, used or not."""
    family = code.language(file).family
    frameworks = [framework for framework, usage in _known().items() if usage.language == family]
    return [part for framework in frameworks for part in code.derived(_Parts).of(framework)]


def frameworks_knowing(code: Codebase, file: SourceFile, name: str) -> list[Framework]:
    """The parts that may know a qualified name, which was met in this file. The name alone tells, with no search."""
    return frameworks_naming(code, code.language(file).family, [name])


def frameworks_naming(code: Codebase, family: str, names: Collection[str]) -> list[Framework]:
    """The parts that may know any of several qualified names of a language."""
    return code.derived(_Parts).knowing(family, frozenset(names))


def frameworks_among(code: Codebase, dependencies: frozenset[str]) -> list[Framework]:
    """The parts of the frameworks that a `package.json` depends on. No source file need name them."""
    return [
        part
        for framework, usage in _known().items()
        if usage.language == "javascript" and not dependencies.isdisjoint(usage.packages)
        for part in code.derived(_Parts).of(framework)
    ]


def _helpers_named(name: str, language: str) -> Iterator[ModuleType]:
    for framework, usage in _known().items():
        module = f"{framework.__name__}.{name}"
        if usage.language == language and hasattr(framework, "__path__") and find_spec(module):
            yield import_module(module)


@cache
def runner_of(language: str) -> Testing:
    """How a language's tests are run: the `RUNNER` in a framework's `_runner.py`, or else the language's own way."""
    runners: Iterator[Testing] = (module.RUNNER for module in _helpers_named("_runner", language))
    return next(runners, None) or testing_of(language)


@cache
def view_styles() -> list[ViewStyle]:
    """How Python's web frameworks call views: the `VIEWS` in each one's `_views.py`."""
    return [module.VIEWS for module in _helpers_named("_views", "python")]
