"""Small helpers for the sentences in findings."""

from collections.abc import Iterable

LONGEST_CODE = 80


def code(text: str, limit: int = LONGEST_CODE) -> str:
    """Text from the repository as one short code span, which it cannot close early."""
    line = " ".join(text.replace("`", "'").split())
    return f"`{line if len(line) <= limit else line[: limit - 1] + '…'}`"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], limit: int = 4) -> str:
    """As in a sentence: "a, b and c", or "a, b and 3 more" past the limit."""
    shown = list(items)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
