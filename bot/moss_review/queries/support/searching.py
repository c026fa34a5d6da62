"""Search as the queries use it: in this checkout or another, with the team's notes."""

from moss_review.model.errors import ReviewError
from moss_review.model.prose import code, nearest
from moss_review.queries.support.search.searcher import Searcher
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase


def checkout(workspace: Workspace, ref: str) -> Workspace:
    """The one that `references` in the settings lists under a name. With no name, this one."""
    references = workspace.code.settings.references
    if ref and ref not in references:
        hint = nearest(ref, references) or " Add its folder under `[references]`."
        raise ReviewError(f"The settings name no reference {code(ref)}.{hint}")
    return workspace.other_checkout(references[ref]) if ref else workspace


def searcher(workspace: Workspace, ref: str = "") -> Searcher:
    target = checkout(workspace, ref)
    opened = target.code.derived(_searchers)
    if ref not in opened:
        # Checkouts may share a cache file, so each has its rows under its own name.
        opened[ref] = Searcher(target.code, target.tools.embedder, workspace.code.settings.references.get(ref, ""))
    return opened[ref]


def _searchers(_: Codebase) -> dict[str, Searcher]:
    return {}
