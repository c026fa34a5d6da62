"""Ranks symbols by words and by meaning.

A symbol's score is its evidence times its fitness. *Evidence* adds up its match by words, where the best has 1, its
match by meaning, and whether the question spells out its name. *Fitness* is how likely such a symbol is to be wanted at
all. So a test with the best words and the nearest vector has (1 + 0.6) / 3, and loses to the function that it tests
if that matches half as well.

`benchmarks/search.py` measures the weights. Change one only for a gain across the projects that are kept for fitting.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from msgspec import Struct

from moss_review.model.embedding import Digest, Embedder, NoModelError, digest
from moss_review.model.errors import ReviewError
from moss_review.model.prose import counted
from moss_review.model.settings import matches
from moss_review.queries.support.search.passages import passages
from moss_review.queries.support.search.question import Question, spoken_language
from moss_review.queries.support.search.table import Entry, PassageTable, Within
from moss_review.queries.support.search.terms import STOP_WORDS, stem, words
from moss_review.resolve.codebase import Codebase

CANDIDATES = 250
PHRASE_WEIGHT = 0.4
MEANING_WEIGHT = 0.6
NAMED_WEIGHT = 0.5
NAME_BONUS = 0.15
"""For a name that is made of the question's words alone."""
KIND_FACTOR = 1.3
"""For the kind that the question asks for, as in "struct that holds a route"."""
SIZE_POWER = 0.1
LONGEST = 50
"""Words and vectors both favour short texts, but the code that does the work is seldom a one-liner."""
SIDE_FACTOR = 1 / 3
"""For tests, docs, fields and generated code, which share their words with the code that they are about."""
SENTIMENT_SHIFT = 0.15
MOST_EMBEDDED_AT_ONCE = 100
LEAST_SHARE_EMBEDDED = 0.8


class Hit(Struct, frozen=True):
    entry: Entry
    score: float
    is_exact: bool
    """Whether the question is just its name."""


class Ranking(Struct, frozen=True):
    hits: list[Hit]
    by_meaning: bool
    notice: str
    """Why meaning played no part, or only some."""


class AboutFile(Struct, frozen=True):
    is_page: bool
    is_test: bool
    is_foreign: bool


class Searcher:
    def __init__(self, code: Codebase, embedder: Callable[[], Embedder], checkout: str) -> None:
        self._code, self._embedder = code, embedder
        self.table = PassageTable(code, checkout)
        self._is_embedded = False
        self._files: dict[str, AboutFile] = {}

    def search(
        self,
        text: str,
        within: Within,
        limit: int,
        sentiment: Callable[[str, str], float] = lambda path, qualified: 0,
        *,
        by_meaning: bool = True,
    ) -> Ranking:
        if not text.strip():
            raise ReviewError("There is nothing to look for. Give a name or a few words.")
        question, depth = Question(text), max(CANDIDATES, limit)
        similar, notice = self._similar(question, within, depth) if by_meaning else ({}, "")
        evidence = defaultdict[Entry, float](float, self._by_words(question, within, depth))
        for entry, lead in _leads(similar, depth).items():
            evidence[entry] += MEANING_WEIGHT * lead
        names = question.exact, *question.names
        for entry in self.table.by_name({name.rpartition(".")[2] for name in names}, within):
            if any(_is_called(entry, name) for name in names):
                evidence[entry] += NAMED_WEIGHT
        hits = [
            Hit(
                entry,
                score * self._fitness(entry, question) * (1 + SENTIMENT_SHIFT * sentiment(entry.path, entry.qualified)),
                _exactness(entry, question) > 0,
            )
            for entry, score in evidence.items()
        ]
        hits.sort(key=lambda hit: (-_exactness(hit.entry, question), -hit.score, hit.entry.path, hit.entry.line))
        return Ranking(hits[:limit], bool(similar), notice)

    def unembedded(self) -> set[Digest]:
        return self._embedder().missing(self._gists)

    def embed(self, gists: set[Digest]) -> Iterator[int]:
        """Yields how many more are done. Each step is kept, so an interrupted run resumes."""
        files = self._code.load(sorted({entry.path for entry in self.table.by_gist(gists, Within())}))
        texts = dict.fromkeys(passage.gist() for file in files for passage in passages(self._code, file))
        return self._embedder().learn([text for text in texts if digest(text) in gists])

    @cached_property
    def _gists(self) -> set[Digest]:
        return self.table.gists(Within())

    def _by_words(self, question: Question, within: Within, depth: int) -> dict[Entry, float]:
        """From 1 down. Words count once more where they stand together as they do in the question."""
        scores = defaultdict[Entry, float](float, self.table.by_words(question.words, within, depth))
        for entry, score in self.table.by_words(question.phrases, within, depth).items():
            scores[entry] += PHRASE_WEIGHT * score
        best = max(scores.values(), default=1)
        return {entry: score / best for entry, score in scores.items()}

    def _similar(self, question: Question, within: Within, depth: int) -> tuple[dict[Entry, float], str]:
        missing = set() if self._is_embedded else self.unembedded()
        lack = f"{counted(len(missing), 'symbol')} of {len(self._gists)} without a vector"
        remedy = "`moss-review index --embed` computes them."
        is_topped_up = len(missing) <= MOST_EMBEDDED_AT_ONCE and len(missing) < len(self._gists)
        if not is_topped_up and len(missing) > len(self._gists) * (1 - LEAST_SHARE_EMBEDDED):
            return {}, f"Searched by words alone: {lack}. {remedy}"
        if not self._gists:
            return {}, ""
        try:
            if is_topped_up and not self._is_embedded:
                sum(self.embed(missing))
                self._is_embedded = True
            among = self._gists if within == Within() else self.table.gists(within)
            cosines = self._embedder().nearest(question.gist(), among, depth)
        except NoModelError as error:
            return {}, f"Searched by words alone. {error}"
        similar = {entry: cosines[entry.gist or 0] for entry in self.table.by_gist(cosines, within)}
        return similar, "" if is_topped_up else f"Searched partly by words alone: {lack}. {remedy}"

    def _fitness(self, entry: Entry, question: Question) -> float:
        own = _stems(entry.name)
        factors = (
            1 + NAME_BONUS * (len(own & question.stems) / max(len(own), 1)) ** 2,
            KIND_FACTOR if entry.kind in question.kinds else 1,
            math.pow(min(entry.end_line - entry.line + 1, LONGEST) / LONGEST, SIZE_POWER),
            math.pow(SIDE_FACTOR, self._sides(entry, question)),
        )
        return math.prod(factors)

    def _sides(self, entry: Entry, question: Question) -> int:
        """In how many ways it stands aside from the code that the question is likely to be about."""
        file = self._about(entry.path)
        is_test = (file.is_test or bool(entry.test_only)) and not question.wants_tests
        is_page = file.is_page and not question.wants_docs
        return is_test + is_page + file.is_foreign + (entry.kind in ("field", "module"))

    def is_ours(self, entry: Entry) -> bool:
        """Whether it is neither test code nor generated nor ignored."""
        file = self._about(entry.path)
        return not (file.is_test or file.is_foreign or entry.test_only)

    def _about(self, path: str) -> AboutFile:
        if path not in self._files:
            is_foreign = matches(self._code.settings.ignore, path) or self._code.is_generated(path)
            is_page = spoken_language(path) == "markdown"
            self._files[path] = AboutFile(is_page, self._code.is_test(path), is_foreign)
        return self._files[path]


def _leads(cosines: dict[Entry, float], depth: int) -> dict[Entry, float]:
    """From 1 for the nearest down to 0 for the last candidate, since each model has its own range of cosines."""
    best, last = max(cosines.values(), default=0), min(cosines.values(), default=0)
    if len(cosines) < depth:
        # Among a few symbols even the last may be near.
        last = min(last, 0)
    return {entry: (cosine - last) / (best - last or 1) for entry, cosine in cosines.items()}


@lru_cache(maxsize=20_000)
def _stems(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(name) if word not in STOP_WORDS)


def _is_called(entry: Entry, name: str) -> bool:
    module = entry.path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    return f".{module}.{entry.qualified}".endswith(f".{name}")


def _exactness(entry: Entry, question: Question) -> int:
    """A symbol of just that name comes first, and then one that differs only in case."""
    if _is_called(entry, question.exact):
        return 2
    return int(entry.kind != "module" and entry.name.lower() == question.exact.lower())
