"""Finds the plug-ins. Each module or folder here that sets `FRAMEWORK` is one, and is listed nowhere else."""

from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from moss_review.frameworks.framework import Framework
from moss_review.resolve.codebase import Codebase


@cache
def _known() -> list[type[Framework]]:
    modules = [import_module(f"{__package__}.{each.name}") for each in iter_modules([str(Path(__file__).parent)])]
    return [module.FRAMEWORK for module in modules if hasattr(module, "FRAMEWORK")]


def frameworks_of(code: Codebase) -> list[Framework]:
    """The frameworks that a snapshot uses."""
    return code.derived(_applying)


def _applying(code: Codebase) -> list[Framework]:
    return [framework for known in _known() if (framework := known(code)).applies()]
