"""Reads what lists and mappings spell out."""

from collections.abc import Iterator

from moss_review.frameworks.support.classes import pieces
from moss_review.model.facts import Collection, ExprId, Shape, Text
from moss_review.model.symbols import SourceFile


def entries_of(file: SourceFile, expr: ExprId) -> dict[str, ExprId] | None:
    """A mapping's values by their keys. None unless it is a literal whose every key is a string."""
    found = file[expr]
    if not isinstance(found, Collection) or found.shape is not Shape.MAPPING:
        return None
    keys = [key.value for key in map(file.__getitem__, found.keys) if isinstance(key, Text)]
    return dict(zip(keys, found.items, strict=True)) if len(keys) == len(found.items) else None


def strings_under(file: SourceFile, expr: ExprId, trail: str) -> Iterator[tuple[str, ExprId, Text]]:
    """The strings in a value, each with the keys that lead to it: `CACHES/default/BACKEND` for the trail `CACHES`."""
    pending, seen = [(trail, expr)], set[ExprId]()
    while pending:
        trail, expr = pending.pop()
        for piece in pieces(file, expr, seen):
            found = file[piece]
            if isinstance(found, Text):
                yield trail, piece, found
            elif isinstance(found, Collection):
                for key, item in zip(map(file.__getitem__, found.keys), found.items, strict=True):
                    pending.append((f"{trail}/{key.value if isinstance(key, Text) else '?'}", item))
