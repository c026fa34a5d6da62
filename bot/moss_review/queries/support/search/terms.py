"""Code and questions as plain words."""

import re

WORD = re.compile(r"[^\W_]+")
HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
HUMPED = re.compile(r"\b(?=\w*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))\w+")
STOP_WORDS = frozenset(
    """a an and any are as at be been but by can could did do does for from has have how i if in into is it its no not
    of on or our should so than that the their them then there these they this to too use used uses using versus via
    vs was we were what when where whether which while who why will with without would""".split()
)


def words(text: str) -> list[str]:
    """Identifiers fall into their parts: `parseURL` and `parse_url` both give `parse` and `url`."""
    return WORD.findall(HUMP.sub(" ", text).lower())


def searchable(text: str) -> str:
    """The words, and then each humped identifier whole, so that `github` finds `GitHub`."""
    return " ".join([*words(text), *HUMPED.findall(text.replace("_", " "))])


def stem(word: str) -> str:
    """Crude, but enough to see that a name and a question share a word."""
    return re.sub(r"(?<=...)(?:ing|ed|ers?|ions?|ies|es|[esy])$", "", word)[:6]
