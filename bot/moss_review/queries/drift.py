from typing import Annotated

from msgspec import Meta, Struct

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import Aspect, comparison, describe
from moss_review.change.review import Review
from moss_review.model.prose import counted
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.workspace import Workspace


class Drifted(Struct):
    symbol: str
    path: str
    line: int
    kind: str
    size: int
    """How many of its statements changed or, if that is more, in how many ways its behaviour did."""
    drift: list[str]


class Drift(Answer):
    since: str
    drifted: list[Drifted]
    total: int
    """How many there are before the limit."""
    added: int
    removed: int

    def text(self) -> str:
        lines = [
            line
            for each in self.drifted
            for line in (f"{each.path}:{each.line}: {each.symbol}", *(f"  {sentence}" for sentence in each.drift))
        ]
        shown = f" (the first {len(self.drifted)} shown)" if self.total > len(self.drifted) else ""
        counts = f"{counted(self.total, 'symbol')} changed{shown}, {self.added} added and {self.removed} removed"
        return "\n".join([*lines, f"Since {self.since[:12]}: {counts}."])

    def symbols(self) -> list[str]:
        return [f"{each.path}::{each.symbol}" for each in self.drifted]


def drift(
    workspace: Workspace,
    ref: Annotated[str, Meta(description="the commit, tag or branch to compare the work tree with")],
    *,
    path: Annotated[str, Meta(description="look only under this path")] = "",
    limit: Annotated[int, Meta(gt=0, description="how many to show")] = 50,
    tests: Annotated[bool, Meta(description="include test code")] = False,
) -> Drift:
    """Lists the functions that behave or read differently since a revision, most changed first."""
    review = workspace.change_since(ref)
    changes = [
        change
        for change in review.changes
        if change.symbol.path.startswith(path.removeprefix("./"))
        and (tests or not review.head.is_test_code(change.symbol))
    ]
    kept = [each for each in changes if each.old and each.new and (each.kind == "cosmetic" or comparison(review, each))]
    drifted = sorted(
        (_drifted(review, change) for change in kept), key=lambda each: (-each.size, each.kind == "cosmetic")
    )
    return Drift(
        since=review.base.id,
        drifted=drifted[:limit],
        total=len(drifted),
        added=sum(not change.old for change in changes),
        removed=sum(not change.new for change in changes),
    )


def _drifted(review: Review, change: ChangedSymbol) -> Drifted:
    symbol, found = change.symbol, comparison(review, change)
    size = max(found.changed_steps, sum(each.aspect < Aspect.TYPE for each in found.differences)) if found else 0
    sentences = describe(review, change) or ["only its docstring, comments, layout or variable names changed"]
    return Drifted(symbol.qualified, symbol.path, symbol.line, change.kind, size, sentences)
