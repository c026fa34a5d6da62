from typing import Annotated

from msgspec import Meta, Struct

from moss_review.graph.liveness import dead_closure, may_override_library
from moss_review.model.settings import matches
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.workspace import Workspace


class DeadSymbol(Struct):
    symbol: str
    path: str
    line: int
    kind: str
    only_used_by: str
    """The dead symbol that uses it, if any does."""


class DeadCode(Answer):
    dead: list[DeadSymbol]

    def text(self) -> str:
        lines = [
            f"{each.path}:{each.line}: {each.kind} {each.symbol}"
            + (f", used only by {each.only_used_by}" if each.only_used_by else "")
            for each in self.dead
        ]
        return "\n".join(lines) or "No dead code found."

    def symbols(self) -> list[str]:
        return [f"{each.path}::{each.symbol}" for each in self.dead]


def dead(workspace: Workspace, path: Annotated[str, Meta(description="look only under this path")] = "") -> DeadCode:
    """Lists the functions, methods, classes and constants that nothing uses."""
    code = workspace.code
    files = [file for file in code.load(code.source_paths) if file.path.startswith(path.removeprefix("./"))]
    ours = [file for file in files if not matches(code.settings.ignore, file.path) and not code.is_generated(file.path)]
    candidates = [symbol for file in ours for symbol in file.symbols if not may_override_library(code, symbol)]
    found = dead_closure(code, candidates)
    return DeadCode(
        dead=[
            DeadSymbol(
                symbol.qualified,
                symbol.path,
                symbol.line,
                symbol.kind.value,
                through.qualified if through else "",
            )
            for symbol in candidates
            if symbol in found
            for through in [found[symbol]]
        ]
    )
