"""Reads a question: its words, the names in it, and what kind of thing it asks for."""

import re
from itertools import pairwise

from moss_review.languages.registry import LANGUAGES, OUTLINED, UNRESOLVED, language_name
from moss_review.queries.support.search.terms import HUMPED, STOP_WORDS, stem, words

MOST_WORDS = 64
NAME = re.compile(r"\w+(?:(?:\.|::)\w+)*")
LOOKS_LIKE_CODE = re.compile(r"_|\w(\.|::)\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
DIALECTS = {"tsx": "typescript"}
LANGUAGE_NAMES = frozenset(name.rpartition(".")[2] for name in (*LANGUAGES, *UNRESOLVED, *OUTLINED)) - DIALECTS.keys()
CALLABLES = ("function", "method")
KIND_WORDS = {
    **dict.fromkeys(("function", "fn", "def", "func", "method"), CALLABLES),
    **dict.fromkeys(("class", "struct", "enum", "interface", "trait", "table"), ("class",)),
    **dict.fromkeys(("constant", "const"), ("constant",)),
}
ABOUT_CODE = frozenset(("function", "functions", "method", "methods"))
"""These describe the code that is wanted, and do not stand in it."""
TEST_WORDS = frozenset(("test", "tests", "spec"))
DOC_WORDS = frozenset(("doc", "docs", "documentation", "readme", "guide", "changelog", "manual"))


class Question:
    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.exact = self.text.strip("`").removesuffix("()").replace("::", ".")
        """What a symbol is called, if the question is only its name."""
        everything = words(self.text)[:MOST_WORDS]
        idle = STOP_WORDS | ABOUT_CODE
        self.words = list(dict.fromkeys([word for word in everything if word not in idle] or everything))
        pairs = [" ".join(pair) for pair in pairwise(everything) if not idle.issuperset(pair)]
        humped = HUMPED.findall(self.text.replace("_", " "))[:MOST_WORDS]
        self.phrases = list(dict.fromkeys([*pairs, *map(str.lower, humped)]))
        """Words that stand together: each two neighbours, and `GitHub` as one word, since code may write `github`."""
        self.stems = set(map(stem, everything))
        spelt = NAME.findall(self.text)[:MOST_WORDS]
        self.names = [name.replace("::", ".") for name in spelt if LOOKS_LIKE_CODE.search(name)]
        """The words that can only be identifiers."""
        kind = next((word for word in map(_singular, spelt[:4] + spelt[-1:]) if word in KIND_WORDS), "")
        self.kinds = KIND_WORDS.get(kind, ())
        self.wants_tests = not TEST_WORDS.isdisjoint(everything)
        self.wants_docs = not DOC_WORDS.isdisjoint(everything)

    def gist(self) -> str:
        return " ".join(words(self.text))


def spoken_language(path: str) -> str:
    """A file's language as people call it."""
    name = (language_name(path) or "").rpartition(".")[2]
    return DIALECTS.get(name, name)


def _singular(word: str) -> str:
    lower = word.lower()
    return "class" if lower.startswith("class") and len(lower) < 8 else lower.removesuffix("s")
