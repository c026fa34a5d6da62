"""Hunks between two texts, for those that git does not compare: documents, and very large files."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from moss_review.model.report import Hunk

LARGEST_MATCHED = 250_000
"""`difflib` takes time by the product of two lengths. A larger gap between anchors is one hunk."""


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    hunks: list[Hunk] = []
    old_start = new_start = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        for removed, added in _differences(old[old_start:old_end], new[new_start:new_end]):
            # Lines count from 1, and an empty side starts at the line before it.
            first_removed = old_start + removed.start + bool(removed)
            hunks.append(Hunk(first_removed, len(removed), new_start + added.start + bool(added), len(added)))
        old_start, new_start = old_end + 1, new_end + 1
    return hunks


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """As in a patience diff: the longest run, in order, of lines that each side has once."""
    in_old, in_new = Counter(old), Counter(new)
    positions = {line: index for index, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    pairs = [(positions[line], index) for index, line in enumerate(new) if line in positions]
    ends: list[tuple[int, int]] = []  # For each length, the lowest end of a run that long.
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair)
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = before[last]
    return run[::-1]


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    if old == new:
        return
    start, old_end, new_end = 0, len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    if (old_end - start) * (new_end - start) > LARGEST_MATCHED:
        yield range(start, old_end), range(start, new_end)
        return
    for tag, *bounds in SequenceMatcher(None, old[start:old_end], new[start:new_end]).get_opcodes():
        if tag != "equal":
            old_from, old_to, new_from, new_to = (start + int(bound) for bound in bounds)
            yield range(old_from, old_to), range(new_from, new_to)
