"""Cuts an answer down to what an agent's context can take, and says what it cut."""

import json
from itertools import accumulate, takewhile

from moss_review.cli.query import as_json
from moss_review.model.errors import ReviewError
from moss_review.queries.support.budget import BYTES_PER_TOKEN

FINDINGS_SHARE = 8
"""A report's findings are cut only while they take this many times the room of any other list."""


def bounded(text: str, format: str, tokens: int) -> str:
    room = tokens * BYTES_PER_TOKEN
    if len(text.encode()) <= room:
        return text
    return _shorter_json(text, room) if format == "json" else _fewer_lines(text, format, room)


def _shorter_json(text: str, room: int) -> str:
    """Lists begin with what matters most, so the largest loses its end until all fits."""
    answer = json.loads(text)
    lists = {name: value for name, value in answer.items() if isinstance(value, list)}
    cut: dict[str, int] = answer.setdefault("cut", {})

    def weight(name: str) -> float:
        return len(json.dumps(lists[name])) / (FINDINGS_SHARE if name == "findings" else 1)

    def shorten(name: str, kept: int) -> None:
        cut[name] = cut.get(name, 0) + len(lists[name]) - kept
        del lists[name][kept:]

    # A list may be a thousand times too long, and each further step writes the whole answer again.
    for name, items in lists.items():
        sizes = accumulate(len(as_json(item)) for item in items)
        fitting = sum(1 for _ in takewhile(lambda size: size <= room, sizes))
        if fitting < len(items):
            shorten(name, fitting)
    text = as_json(answer)
    while len(text.encode()) > room:
        name = max(filter(lists.get, lists), key=weight, default=None)
        if name is None:
            raise ReviewError("The answer is too long. Ask for less, or start the server with more `--tokens`.")
        shorten(name, len(lists[name]) * 3 // 4)
        text = as_json(answer)
    return text


def _fewer_lines(text: str, format: str, room: int) -> str:
    """The last line stays, since a review's verdict stands there."""
    body, _, last = text.rstrip().rpartition("\n")
    notice = "%% Cut short." if format == "mermaid" else "(Cut short. Ask for less to see the rest.)"
    ending = f"\n{notice}\n{last[: room // 10]}"
    start = body.encode()[: room - len(ending.encode())].decode(errors="ignore")
    return start.rpartition("\n")[0] + ending
