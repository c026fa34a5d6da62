from typing import Annotated

from msgspec import Meta, Struct

from moss_review.graph.whole import all_links
from moss_review.model.links import LinkKind
from moss_review.model.symbols import Symbol
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.kinds import edge_kind
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase


class GraphEdge(Struct, rename={"source": "from", "target": "to"}):
    source: str
    target: str
    kind: str
    certain: bool
    line: int


class CallGraph(Answer):
    edges: list[GraphEdge]

    def text(self) -> str:
        return "\n".join(
            f"{edge.source} -> {edge.target} ({edge.kind}{'' if edge.certain else ', possible'})" for edge in self.edges
        )

    def symbols(self) -> list[str]:
        return list(dict.fromkeys(edge.target for edge in self.edges))

    def diagram(self) -> list[tuple[str, str, bool]]:
        return [(edge.source, edge.target, edge.certain) for edge in self.edges if edge.kind == "call"]


def graph(
    workspace: Workspace,
    path: Annotated[str, Meta(description="only the edges that start or end under this path")] = "",
    *,
    certain: Annotated[bool, Meta(description="leave out the edges that are only possible")] = False,
) -> CallGraph:
    """Prints the call graph, with the references and type edges beside it."""
    prefix = path.removeprefix("./")
    edges = [
        edge
        for edge in _edges(workspace.code)
        if (edge.certain or not certain) and (edge.source.startswith(prefix) or edge.target.startswith(prefix))
    ]
    return CallGraph(edges=edges)


def _edges(code: Codebase) -> list[GraphEdge]:
    """One for each source, target and kind: the first certain link, if any is."""
    best: dict[tuple[str, str, str], GraphEdge] = {}
    for link in all_links(code):
        target = link.target
        if not isinstance(target, Symbol) or link.kind is LinkKind.IMPORT:
            continue
        source_address, target_address, kind = ends = link.source.address, target.address, edge_kind(link, target)
        if kind == "reference" and target is link.source:
            continue
        if ends not in best or link.is_certain > best[ends].certain:
            line = code.stored_line(link.place.path, link.place.line)
            best[ends] = GraphEdge(source_address, target_address, kind, link.is_certain, line)
    return sorted(best.values(), key=lambda edge: (edge.source.partition("::")[0], edge.line))
