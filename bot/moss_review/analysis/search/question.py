"""Reads a question: its words, the names in it, and what kind of thing it asks for."""

import re
from itertools import pairwise

from moss_review.analysis.search.terms import HUMPED, STOP_WORDS, stem, words

MOST_WORDS = 64
NAME = re.compile(r"\w+(?:(?:\.|::)\w+)*")
LOOKS_LIKE_CODE = re.compile(r"_|\w(\.|::)\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
NEGATION = re.compile(r"(?i)(?<=\w )(?:(?:that|which) (?:is|are|does|do) )?(?:not|without|except|rather than)\b.*")
CALLABLES = ("function", "method")
KIND_WORDS = {
    **dict.fromkeys(("function", "fn", "def", "func", "method"), CALLABLES),
    **dict.fromkeys(("class", "struct", "enum", "interface", "trait", "table"), ("class",)),
    **dict.fromkeys(("constant", "const"), ("constant",)),
}
TEST_WORDS = frozenset(("test", "tests", "spec", "fixture", "fixtures"))
DOC_WORDS = frozenset(("doc", "docs", "documentation", "readme", "guide", "changelog", "manual"))


class Question:
    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.exact = self.text.strip("`").removesuffix("()").replace("::", ".")
        """What a symbol is called, if the question is only its name."""
        everything = words(self.text)[:MOST_WORDS]
        self.words = [word for word in everything if word not in STOP_WORDS] or everything
        self.stems = set(map(stem, everything))
        spelt = NAME.findall(self.text)[:MOST_WORDS]
        self.names = [name.replace("::", ".") for name in spelt if LOOKS_LIKE_CODE.search(name)]
        """The words that can only be identifiers."""
        self.plain_names = spelt
        first = next((word for word in map(_singular, spelt[:4]) if word in KIND_WORDS), "")
        self.kinds = KIND_WORDS.get(first or _singular("".join(spelt[-1:])), ())
        self.wants_tests = not TEST_WORDS.isdisjoint(everything)
        self.wants_docs = not DOC_WORDS.isdisjoint(everything)
        self._pairs = [pair for pair in pairwise(everything) if STOP_WORDS.isdisjoint(pair)]

    def phrases(self) -> list[str]:
        """Words that stand together in the question count once more where they stand together in the code."""
        whole = [name.lower() for name in HUMPED.findall(self.text.replace("_", " "))[:MOST_WORDS]]
        return list(dict.fromkeys([*self.words, *whole, *map(" ".join, self._pairs)]))

    def gist(self) -> str:
        return " ".join(words(self.text))


def _singular(word: str) -> str:
    lower = word.lower()
    return "class" if lower.startswith("class") and len(lower) < 8 else lower.removesuffix("s")
