"""Which of the tests that a runner finds are to run. Only the runner's own process imports this."""

from __future__ import annotations

import json

from . import below
from .startup import plan

with open(plan["tests"], "rb") as _file:
    _chosen, _done = json.load(_file)
_ranks: dict[str, int] = {test: rank for rank, test in enumerate(_chosen or ())}
_files = {test.partition("::")[0] for test in _ranks}
_paths = _files | {path[:end] for path in _files for end, letter in enumerate(path) if letter == "/"}
_done = set(_done)


def may_hold_chosen(path: str) -> bool:
    """Of a file or folder. An empty path stands for one that could not be told."""
    return _chosen is None or not path or path in _paths


def rank(test: str, function: object) -> int | None:
    """Its place in the order, or None if it is not to run."""
    if test in _done:
        return None
    if _chosen is None:
        return 0
    # A test is chosen by its id, by what encloses it, or as the method that it inherits.
    path, _, name = test.partition("::")
    parts = name.partition("[")[0].split("::")
    names = [test, *("::".join([path, *parts[:length]]) for length in range(len(parts) + 1))]
    if code := getattr(function, "__code__", None):
        qualified = getattr(function, "__qualname__", "").replace(".", "::")
        names.append(f"{below(plan['copy'], code.co_filename)}::{qualified}")
    return min((_ranks[name] for name in names if name in _ranks), default=None)
