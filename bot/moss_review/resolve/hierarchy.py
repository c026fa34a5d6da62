"""The order in which a class's ancestors are searched."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def linearise(lines: Sequence[Sequence[T]]) -> list[T]:
    """Merges the bases' own orders by C3. Where they contradict each other, the leftmost wins."""
    if len(lines) == 1:
        return list(dict.fromkeys(lines[0]))
    pending = [list(line) for line in [*lines, [line[0] for line in lines]] if line]
    order: list[T] = []
    while pending:
        heads = [line[0] for line in pending]
        chosen = next((head for head in heads if not any(head in line[1:] for line in pending)), heads[0])
        order.append(chosen)
        for line in pending:
            while chosen in line:
                line.remove(chosen)
        pending = [line for line in pending if line]
    return order


def by_depth(lines: Sequence[Sequence[T]]) -> list[T]:
    """Merges the orders of embedded types, where the shallowest member wins."""
    ranked = [(depth, item) for line in lines for depth, item in enumerate(line)]
    return list(dict.fromkeys(item for _, item in sorted(ranked, key=lambda each: each[0])))
