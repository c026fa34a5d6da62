"""Which of the product's functions and classes a sentence is about."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import nlargest

from msgspec import Struct

from moss_review.languages.registry import is_source
from moss_review.model.errors import ReviewError
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.queries.support.search.table import Within
from moss_review.queries.support.searching import searcher
from moss_review.queries.support.workspace import Workspace

KINDS = ("function", "method", "class")
CANDIDATES = 150
FILE_WEIGHT = 0.2
"""How much it counts that other symbols of the same file fit too."""
SIZE_POWER = 0.25
LONGEST = 100
"""Work lands in long functions more often than in short ones, up to this many lines."""
CLASS_LINES = 3
"""A class counts as short, since its methods stand for themselves."""
SIDE_FACTOR = 0.5
RECENT = {"HEAD~2": 0.5, "HEAD~30": 0.35}
"""What having been edited since each revision adds. The best match by words has about 1."""
USUAL_EDITS = 10
MOST_RECENT_FILES = 300


class Candidate(Struct, frozen=True):
    path: str
    qualified: str
    lines: int


class Subjects(Struct, frozen=True):
    symbols: list[Symbol]
    notices: list[str]


def subjects_of(workspace: Workspace, text: str, limit: int, head_start: Mapping[Symbol, float] = {}) -> Subjects:
    """Likeliest first."""
    code, finder = workspace.code, searcher(workspace)
    paths = tuple(path for path in code.source_paths if _is_product(workspace, path))
    # Notes shift nothing here: code that the team warns of is no less likely to need the work.
    ranking = finder.search(text, Within(paths, KINDS), CANDIDATES)
    hits = [hit for hit in ranking.hits if finder.is_ours(hit.entry)]
    scores, by_file = defaultdict[Candidate, float](float), defaultdict[str, list[float]](list)
    for hit in hits:
        entry = hit.entry
        lines = CLASS_LINES if entry.kind == "class" else entry.end_line - entry.line + 1
        scores[Candidate(entry.path, entry.qualified, lines)] = hit.score + hit.is_exact * LONGEST
        by_file[entry.path].append(hit.score)
    for symbol, score in head_start.items():
        scores[Candidate(symbol.path, symbol.qualified, symbol.definition.end_line - symbol.line + 1)] += score

    def likelihood(each: Candidate) -> float:
        score = scores[each] + FILE_WEIGHT * sum(nlargest(3, by_file[each.path])) / 3
        size: float = min(each.lines, LONGEST) ** SIZE_POWER
        return score * size * (SIDE_FACTOR if is_kind(each.path, PathKind.SIDE_CODE) else 1)

    symbols = [code.symbol(each.path, each.qualified) for each in nlargest(limit, scores, key=likelihood)]
    notices = ["" if hits else "No code fits these words. Try others, or a name.", ranking.notice]
    return Subjects(list(dict.fromkeys(filter(None, symbols))), list(filter(None, notices)))


def lately_edited(workspace: Workspace) -> dict[Symbol, float]:
    """Work tends to go on where it was. The more functions a stretch of history edited, the less it says of each."""
    scores = defaultdict[Symbol, float](float)
    for revision, weight in RECENT.items():
        try:
            files = [file for file in workspace.change_since(revision).files if _is_product(workspace, file.path)]
        except ReviewError:  # The history is shorter than that.
            break
        if len(files) > MOST_RECENT_FILES:
            break
        edited = dict.fromkeys(
            source.principal(symbol.qualified) or symbol
            for file in files
            if (source := workspace.code.source(file.path)) and not workspace.code.is_generated(file.path)
            for hunk in file.hunks
            for symbol in map(source.symbol_at, hunk.added or [hunk.new_start])
            if symbol.is_callable and not symbol.is_test_only
        )
        for symbol in edited:
            scores[symbol] += weight / max(1, len(edited) / USUAL_EDITS) ** 0.5
    return scores


def _is_product(workspace: Workspace, path: str) -> bool:
    return is_source(path) and not workspace.code.is_test(path)
