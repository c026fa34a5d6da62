"""Small helpers for the sentences in findings."""

from collections.abc import Iterable

from moss_review.model.secrets import mask

LONGEST_CODE = 80


def code(text: str, limit: int = LONGEST_CODE) -> str:
    """Text from the repository as one short code span, which it cannot close early."""
    # Masking comes first: a credential that is cut short is no longer recognised.
    line = " ".join(mask(text).replace("`", "'").split())
    return f"`{line if len(line) <= limit else line[: limit - 1] + '…'}`"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], limit: int = 4) -> str:
    """As in a sentence: "a, b and c", or "a, b and 3 more" past the limit."""
    shown = list(items)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the closest choice. Empty if none is close."""
    from difflib import get_close_matches

    return "".join(f" Did you mean `{match}`?" for match in get_close_matches(word, list(choices), 1, 0.5))
