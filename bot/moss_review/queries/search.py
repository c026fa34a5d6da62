from typing import Annotated

from msgspec import Meta

from moss_review.model.errors import ReviewError
from moss_review.model.prose import code, nearest
from moss_review.model.settings import matches
from moss_review.queries.support.budget import Tokens, fitted
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.notes import Notebook
from moss_review.queries.support.places import Located
from moss_review.queries.support.search.passages import KINDS
from moss_review.queries.support.search.question import LANGUAGE_NAMES, spoken_language
from moss_review.queries.support.search.table import Within
from moss_review.queries.support.searching import checkout, searcher
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase


class SearchResult(Located):
    kind: str
    end_line: int
    heading: str
    score: float


class Results(Answer, omit_defaults=True):
    results: list[SearchResult]
    by_meaning: bool
    notice: str = ""
    ref: str = ""

    def text(self) -> str:
        lines = [f"{each}  ({each.kind})" + (f"\n    {each.heading}" if each.heading else "") for each in self.results]
        return "\n".join([*(lines or ["Nothing found."]), *filter(None, [self.notice])])

    def symbols(self) -> list[str]:
        if self.ref:
            raise ReviewError("Only `search` reads another checkout, so `--ref` cannot feed a pipeline. Leave it out.")
        return [each.address for each in self.results]


def search(
    workspace: Workspace,
    query: Annotated[str, Meta(description="a name, some words, or what the code does")],
    *,
    limit: Annotated[int, Meta(description="how many results", gt=0, le=10_000)] = 10,
    language: Annotated[str, Meta(description="only this language, such as python")] = "",
    kind: Annotated[str, Meta(description=f"only these kinds, with commas between: {', '.join(KINDS)}")] = "",
    path: Annotated[str, Meta(description="only under this path, or what fits this .gitignore pattern")] = "",
    ref: Annotated[str, Meta(description="search the checkout that `references` in the settings calls this")] = "",
    words: Annotated[bool, Meta(description="by words alone, which needs no model")] = False,
    tokens: Tokens = None,
) -> Results:
    """Finds code by its name, its words and its meaning. A symbol of exactly that name comes first."""
    codebase = checkout(workspace, ref).code
    within = Within(_paths(codebase, language.lower(), path), _kinds(kind.lower()))
    sentiment = codebase.derived(Notebook).sentiment
    ranking = searcher(workspace, ref).search(query, within, limit, sentiment, by_meaning=not words)
    found = [
        SearchResult(each.qualified, each.path, each.line, each.kind, each.end_line, each.heading, round(hit.score, 3))
        for hit in ranking.hits
        for each in [hit.entry]
    ]
    return fitted(lambda count: Results(found[:count], ranking.by_meaning, ranking.notice, ref), len(found), tokens)


def _paths(codebase: Codebase, language: str, pattern: str) -> tuple[str, ...] | None:
    paths, prefix = codebase.source_paths, pattern.removeprefix("./").removeprefix("/")
    if language:
        if language not in LANGUAGE_NAMES:
            hint = nearest(language, LANGUAGE_NAMES) or f" Use one of {', '.join(sorted(LANGUAGE_NAMES))}."
            raise ReviewError(f"There is no language {code(language)}.{hint}")
        paths = [path for path in paths if spoken_language(path) == language]
    if prefix not in ("", "."):
        try:
            paths = [path for path in paths if f"{path}/".startswith(f"{prefix}/") or matches((prefix,), path)]
        except ValueError:
            raise ReviewError(f"{code(pattern)} is no path pattern. Write it as in `.gitignore`.") from None
    return tuple(paths) if language or pattern else None


def _kinds(listing: str) -> tuple[str, ...] | None:
    kinds = tuple(listing.replace(",", " ").split())
    for kind in set(kinds).difference(KINDS):
        raise ReviewError(f"There is no kind {code(kind)}. Use {', '.join(KINDS)}.")
    return kinds or None
