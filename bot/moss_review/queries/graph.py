from typing import Annotated

from msgspec import Meta, Struct

from moss_review.graph.edges import all_edges
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.workspace import Workspace


class GraphEdge(Struct, rename={"source": "from", "target": "to"}):
    source: str
    target: str
    kind: str
    certain: bool
    line: int


class Graph(Answer):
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
) -> Graph:
    """Prints the call graph, with the references and type edges beside it."""
    prefix = path.removeprefix("./")
    return Graph(
        edges=[
            GraphEdge(edge.source.address, edge.target.address, edge.kind, edge.certain, edge.line)
            for edge in all_edges(workspace.code)
            if (edge.certain or not certain)
            and (edge.source.address.startswith(prefix) or edge.target.address.startswith(prefix))
        ]
    )
