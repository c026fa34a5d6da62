"""Offers the name that was probably meant."""

import re
from collections.abc import Iterable

from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Fix
from moss_review.resolve.codebase import Codebase

CLOSE = 0.75


def meant_name(name: str, choices: Iterable[str]) -> str:
    """Empty unless one choice is close, and clearly the closest."""
    from difflib import SequenceMatcher

    def likeness(other: str) -> float:
        # Swapped letters count for little in a short name.
        is_shuffled = len(name) > 3 and sorted(other) == sorted(name)
        return max(SequenceMatcher(None, name.lower(), other.lower()).ratio(), 0.9 * is_shuffled)

    ranked = sorted(((likeness(each), each) for each in set(choices) - {name} if len(each) > 2), reverse=True)
    if not ranked or ranked[0][0] < CLOSE or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return ""
    return ranked[0][1]


def did_you_mean(meant: str) -> str:
    return f" Did you mean {code(meant)}?" if meant else ""


def renaming(head: Codebase, place: Place, name: str, meant: str, after: str = "") -> Fix | None:
    """Only if the name stands once on those lines, outside quotes. `after` is the text that must precede it."""
    text = "\n".join(head.lines(place.path)[place.line - 1 : place.end_line])
    before = re.escape(after) if after else r"(?<![\w.\"'])"
    mended, count = re.subn(rf"({before}){re.escape(name)}(?![\w\"'])", lambda found: found[1] + meant, text)
    return Fix(mended) if meant and count == 1 else None
