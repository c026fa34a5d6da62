"""Tells from a file's text that it only uses a name, which saves parsing it in a search for definitions."""

import re
from collections.abc import Iterator

LONGEST_CONTEXT = 200
WORD_CHARACTER = re.compile(r"\w")


def contexts(text: str, name: str) -> Iterator[tuple[str, str]]:
    """For each place that spells a name as a whole word, what stands before it on its line, and what after."""
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        before = text[max(0, start - LONGEST_CONTEXT) : start].rpartition("\n")[2]
        after = text[end : end + LONGEST_CONTEXT].partition("\n")[0]
        if not WORD_CHARACTER.match(before[-1:]) and not WORD_CHARACTER.match(after):
            yield before, after
        start = text.find(name, end)
