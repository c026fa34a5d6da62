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
ABOUT_CODE = frozenset(
    ("function", "functions", "method", "methods", "named", "take", "takes", "implementation", "implementations")
)
"""These describe the code that is wanted, and do not stand in it."""
LANGUAGE_WORDS = {
    **{name: name for name in LANGUAGE_NAMES if len(name) > 2},
    **dict.fromkeys(("sqlite", "postgres", "postgresql", "mysql"), "sql"),
    "Go": "go",
    "C": "c",
}
"""The shortest count only with their capital."""
ABBREVIATIONS = re.findall(
    r"(\w+)=(\w+)",
    """addr=address arg=argument attr=attribute auth=authentication buf=buffer cmd=command cmp=compare
    config=configuration conn=connection ctx=context db=database dep=dependency dest=destination dict=dictionary
    dir=directory doc=document env=environment err=error exc=exception expr=expression fmt=format init=initialize
    init=initialise len=length max=maximum min=minimum msg=message num=number param=parameter pkg=package
    ref=reference repo=repository req=request resp=response spec=specification stats=statistics stmt=statement
    temp=temporary tmp=temporary var=variable""",
)
"""What code writes, and what people say."""
TEST_WORDS = frozenset(("test", "tests", "spec"))
DOC_WORDS = frozenset(("doc", "docs", "documentation", "readme", "guide", "changelog", "manual"))


class Question:
    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.exact = self.text.strip("`").removesuffix("()").replace("::", ".")
        """What a symbol is called, if the question is only its name."""
        everything = words(self.text)[:MOST_WORDS]
        idle = STOP_WORDS | ABOUT_CODE
        self.words = [word for word in everything if word not in idle] or everything
        self._other_forms = [other for word in everything for other in _other_forms(word)]
        self.stems = set(map(stem, everything + self._other_forms))
        spelt = NAME.findall(self.text)[:MOST_WORDS]
        self.names = [name.replace("::", ".") for name in spelt if LOOKS_LIKE_CODE.search(name)]
        """The words that can only be identifiers."""
        kind = next((word for word in map(_singular, spelt[:4] + spelt[-1:]) if word in KIND_WORDS), "")
        self.kinds = KIND_WORDS.get(kind, ())
        spoken = {*spelt, *map(str.lower, spelt), "sql" if kind == "table" else ""}
        self.languages = {language for word, language in LANGUAGE_WORDS.items() if word in spoken}
        self.wants_tests = not TEST_WORDS.isdisjoint(everything)
        self.wants_docs = not DOC_WORDS.isdisjoint(everything)
        self._pairs = [pair for pair in pairwise(everything) if idle.isdisjoint(pair)]

    def phrases(self) -> list[str]:
        """Words that stand together in the question count once more where they stand together in the code."""
        whole = [name.lower() for name in HUMPED.findall(self.text.replace("_", " "))[:MOST_WORDS]]
        return list(dict.fromkeys([*self.words, *self._other_forms, *whole, *map(" ".join, self._pairs)]))

    def gist(self) -> str:
        return " ".join(words(self.text))


def spoken_language(path: str) -> str:
    """A file's language as people call it."""
    name = (language_name(path) or "").rpartition(".")[2]
    return DIALECTS.get(name, name)


def _other_forms(word: str) -> list[str]:
    """Its abbreviation, or what it abbreviates."""
    shorter = [short for short, full in ABBREVIATIONS if word.startswith(full[:-1])]
    return shorter + [full for short, full in ABBREVIATIONS if word in (short, f"{short}s")]


def _singular(word: str) -> str:
    lower = word.lower()
    return "class" if lower.startswith("class") and len(lower) < 8 else lower.removesuffix("s")
