"""The tests of a snapshot: where they lie, and which files are likeliest to be about some code."""

import re
from functools import cached_property, lru_cache
from itertools import chain
from math import log

from msgspec import Struct

from moss_review.frameworks.registry import runner_of
from moss_review.languages.registry import language_name, language_of
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

TEST_NAME = re.compile(r"(?i)(?<!conf)test|spec")
NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+")
FILLER = frozenset({"test", "spec", "src", "lib", "init", "get", "set", "the", "impl", "base", "main"})


class Test(Struct, frozen=True):
    path: str
    symbol: str
    id: str
    """As the test runner takes it."""
    line: int


@lru_cache(maxsize=20_000)
def words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in NAME_WORD.findall(name) if len(word) > 2) - FILLER


def path_words(path: str) -> frozenset[str]:
    return words_of(" ".join(path.rpartition(".")[0].split("/")[-2:]))


def affinity(symbol: Symbol, path: str) -> float:
    """From 0 to 1, how far a file's name says that it is about a symbol."""
    theirs = path_words(path)
    return len(theirs & (path_words(symbol.path) | words_of(symbol.qualified))) / (len(theirs) or 1)


class Suite:
    def __init__(self, code: Codebase) -> None:
        self._code = code

    @cached_property
    def paths(self) -> frozenset[str]:
        """The tests' source files, helpers included."""
        code = self._code
        named = [(path, language_name(path) or "") for path in code.source_paths if code.is_test(path)]
        return frozenset(path for path, language in named if not runner_of(language).is_misnamed(code, path))

    @cached_property
    def size(self) -> int:
        """About how many files hold tests. Never 0, though they may all lie beside the code."""
        return sum(bool(TEST_NAME.search(path.rpartition("/")[2])) for path in self.paths) or len(self.paths) or 1

    def shared_words(self, symbol: Symbol) -> dict[str, float]:
        """For each test file, from 0 to 1, how many of the words in a symbol's name it holds. Rare ones count most."""
        words, shares = [word for word in NAME_WORD.findall(symbol.qualified) if len(word) > 2], dict[str, float]()
        for word in words:
            holders = self.paths.intersection([*self._code.containing(word), *self._code.containing(word.lower())])
            rarity = max(0, 1 - log(len(holders) or 1) / log(self.size + 1))
            shares.update({path: shares.get(path, 0) + rarity / len(words) for path in holders})
        return shares

    def is_test(self, symbol: Symbol) -> bool:
        language = self._code.language(symbol.file)
        return (
            symbol.is_callable
            and language.liveness.is_test(self._code.resolver(symbol.file), symbol)
            and self.holds(symbol)
        )

    def holds(self, symbol: Symbol) -> bool:
        """Whether it is test code."""
        return symbol.path in self.paths or symbol.is_test_only

    def within(self, holder: Symbol) -> list[Symbol]:
        """The tests of a module or a class, inherited ones too."""
        holders = [holder, *(self._code.inheritance.own_ancestors(holder)[1:] if holder.definition.bases else ())]
        children = [child for each in holders for child in each.children]
        groups = [child for child in holder.children if child.children and not self.is_test(child)]
        return [*filter(self.is_test, children), *(test for group in groups for test in self.within(group))]

    def exists_for(self, symbol: Symbol) -> bool:
        """Whether there is any test code in a symbol's language."""
        family = self._code.language(symbol.file).family
        mark = runner_of(symbol.file.language).inline_mark
        marked = (path for path in self._code.containing(mark) if mark in self._code.text(path)) if mark else ()
        return any((language := language_of(path)) and language.family == family for path in chain(self.paths, marked))
