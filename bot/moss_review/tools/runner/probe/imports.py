"""Hooks into the import system."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import spec_from_file_location
from typing import TYPE_CHECKING

from . import Plan, below

if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class DjangoHook:
    """Waits for Django's test runner to be imported, which must not happen before the project's settings are."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "django.test.runner":
            return None
        sys.meta_path.remove(self)
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_take_over(module: ModuleType) -> None:
                from .django_runner import take_over

                load(module)
                take_over(module.DiscoverRunner)

            spec.loader.exec_module = load_and_take_over  # type: ignore[method-assign]
        return spec


class Redirect:
    """Turns every import that would end in the work tree to the scratch copy, however the project was installed."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._asking: set[str] = set()

    def install(self) -> None:
        sys.path[:] = [self._in_copy(entry) or entry if entry else entry for entry in sys.path]
        sys.meta_path.insert(0, self)

    def _in_copy(self, path: str) -> str | None:
        # An environment often lies inside the work tree, and so may the folder for temporary files.
        if "site-packages" in path or below(self._plan["copy"], path) is not None:
            return None
        inner = below(self._plan["original"], path)
        if inner is None or (inner and inner.split("/")[0] not in self._plan["tracked"]):
            return None
        return os.path.join(self._plan["copy"], inner).rstrip("/")

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """An editable install may be a finder of its own, which no entry of `sys.path` shows."""
        spec = self._ask_others(name, path, target)
        if not spec or not spec.has_location or not spec.origin or not spec.origin.endswith(".py"):
            return spec
        moved = self._in_copy(spec.origin)
        if moved and not os.path.exists(moved):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec_from_file_location(name, moved) if moved else spec

    def _ask_others(self, name: str, path: Sequence[str] | None, target: ModuleType | None) -> ModuleSpec | None:
        # Another finder may ask all the others too.
        if name in self._asking:
            return None
        self._asking.add(name)
        try:
            later = [
                finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")
            ]
            return next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        finally:
            self._asking.discard(name)
