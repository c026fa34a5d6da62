from collections import Counter, defaultdict
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from moss_review.change.notes import NOTES_PATH, exists, read_notes
from moss_review.graph.graph import graph_of
from moss_review.graph.reach.search import EXISTENCE, Reach
from moss_review.index.budget import Budget
from moss_review.model.facts import Kind, Trait
from moss_review.model.links import LinkKind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import counted, listed
from moss_review.model.report import Skipped, Verdict
from moss_review.model.settings import matches
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.places import Located, section
from moss_review.queries.support.search.question import spoken_language
from moss_review.queries.support.searching import searcher
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase

MOST_JUDGED = 500
"""How many of the most called functions are searched for tests."""


class HotSpot(Located):
    callers: int
    verdict: Verdict

    def __str__(self) -> str:
        return f"{super().__str__()} ({counted(self.callers, 'caller')}, {self.verdict})"


class StaleNote(Struct):
    path: str
    line: int
    text: str
    gone: list[str]

    def __str__(self) -> str:
        return f"{self.path}:{self.line} mentions {listed(self.gone)}: {' '.join(self.text.split())}"


class Health(Answer):
    languages: dict[str, int]
    """How many source files each has."""
    functions: int
    without_vector: int
    hot_spots: list[HotSpot]
    untested_hot_spots: list[HotSpot]
    stale_notes: list[StaleNote]
    skipped: list[Skipped]

    def text(self) -> str:
        files = ", ".join(f"{count} {language}" for language, count in self.languages.items())
        lines = [f"{counted(self.functions, 'function')} in all. Files: {files or 'none'}."]
        if self.without_vector:
            lines.append(f"{counted(self.without_vector, 'symbol')} without a vector: run `moss-review index --embed`.")
        lines += section("Most called", self.hot_spots)
        lines += section("Most called of those that no test reaches", self.untested_hot_spots)
        lines += section("Notes on what is gone", self.stale_notes)
        return "\n".join(lines + section("Not read", (f"{each.path}: {each.reason}" for each in self.skipped)))

    def symbols(self) -> list[str]:
        return [each.address for each in self.untested_hot_spots]


def health(
    workspace: Workspace,
    *,
    limit: Annotated[int, Meta(description="how many hot spots to list", gt=0, le=MOST_JUDGED)] = 10,
) -> Health:
    """Sums up the repository: its most called functions, those of them that no test reaches, and its stale notes."""
    code = workspace.code
    files = code.load(code.source_paths)
    reach = Reach(code, Budget())
    called = _most_called(code, files)[:MOST_JUDGED]

    def spot(symbol: Symbol, callers: int) -> HotSpot:
        return HotSpot(symbol.qualified, symbol.path, symbol.line, callers, reach.of(symbol, EXISTENCE).verdict)

    untested = (each for each in (spot(*pair) for pair in called) if each.verdict == "untested")
    stale = [
        StaleNote(NOTES_PATH, note.line, note.text, gone)
        for note in read_notes(code)
        if (gone := [mention for mention in note.mentions if not exists(code, mention)])
    ]
    return Health(
        languages=dict(Counter(spoken_language(file.path) for file in files).most_common()),
        functions=sum(symbol.kind in (Kind.FUNCTION, Kind.METHOD) for file in files for symbol in file.symbols),
        without_vector=len(searcher(workspace).unembedded()),
        hot_spots=[spot(*pair) for pair in called[:limit]],
        untested_hot_spots=list(islice(untested, limit)),
        stale_notes=stale,
        skipped=[Skipped(path, reason) for path, reason in sorted(code.unread.items())],
    )


def _most_called(code: Codebase, files: list[SourceFile]) -> list[tuple[Symbol, int]]:
    """By their certain callers in the product's own code."""
    product = [file for file in files if not (code.is_test(file.path) or is_kind(file.path, PathKind.SIDE_CODE))]
    ours = {file for file in product if not (matches(code.settings.ignore, file.path) or code.is_generated(file.path))}
    callers = defaultdict[Symbol, set[Symbol]](set)
    for link in (link for file in files if file in ours for link in graph_of(code).links_from(file.module)):
        target = link.target
        if link.kind is not LinkKind.CALL or not link.is_certain or not isinstance(target, Symbol):
            continue
        if target.is_callable and target.file in ours and target is not link.source and not link.source.is_test_only:
            callers[target].add(link.source)
    counts = [(each, len(found)) for each, found in callers.items() if not each.has(Trait.STUB, Trait.ABSTRACT)]
    return sorted(counts, key=lambda pair: (-pair[1], pair[0].address))
