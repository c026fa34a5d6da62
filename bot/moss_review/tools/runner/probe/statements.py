"""Lists the statements of a file, read by the interpreter that runs it."""

from __future__ import annotations

import ast
import re
from dis import findlinestarts
from types import CodeType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

EXCLUDED = re.compile(rb"(?i)#\s*pragma:?\s*no\s*cover|^\s*if (\w+\.)?TYPE_CHECKING:|^\s*if __name__ == .__main__.:")


def statements(source: bytes) -> list[list[int]]:
    """The lines of each statement that can run, without those of the statements inside it."""
    try:
        tree = ast.parse(source)
        runnable = set(_runnable(compile(tree, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    excluded = {number: line for number, line in enumerate(source.splitlines(), 1) if EXCLUDED.search(line)}
    return [list(lines) for lines in _own_lines(tree, excluded) if runnable.intersection(lines)]


def _runnable(code: CodeType) -> Iterator[int | None]:
    yield from (line for _, line in findlinestarts(code))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _runnable(constant)


def _own_lines(node: ast.AST, excluded: dict[int, bytes]) -> Iterator[range]:
    blocks = [getattr(node, name, None) for name in ("body", "handlers", "cases", "orelse", "finalbody")]
    inner = [block for block in blocks if block and isinstance(block, list)]
    if isinstance(node, (ast.stmt, ast.ExceptHandler)):
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        last = _first_line(inner[0][0]) - 1 if inner else node.end_lineno or first
        own = range(first, max(last, node.lineno) + 1)
        if excluded.keys() & own:
            inner = [node.orelse] if isinstance(node, ast.If) and node.orelse else []
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield own
    for block in inner:
        # An `else:` is no statement, but it may carry the comment.
        if excluded.get(_first_line(block[0]) - 1, b"").lstrip().startswith(b"else"):
            continue
        for child in block:
            yield from _own_lines(child, excluded)


def _first_line(node: ast.AST) -> int:
    parts = (getattr(node, "pattern", node), *getattr(node, "decorator_list", ()))
    return min(int(getattr(part, "lineno", 1)) for part in parts)
