"""The kinds of edge that `graph` and `impact` print, which are finer than the graph's own."""

from moss_review.model.facts import Kind, Trait
from moss_review.model.links import Link, LinkKind
from moss_review.model.symbols import Symbol


def edge_kind(link: Link, target: Symbol) -> str:
    if link.kind is LinkKind.CALL and not target.is_callable:
        return "instantiate" if target.kind is Kind.CLASS else "reference"
    if link.kind is LinkKind.INHERITS and target.has(Trait.INTERFACE):
        return "implements"
    if link.kind is LinkKind.TYPE:
        return _type_kind(link)
    return link.kind.value


def _type_kind(link: Link) -> str:
    """Expressions lie in the order in which they are written, so the position tells which annotation it is."""
    source, definition = link.source, link.source.definition
    if source.is_callable:
        if any(link.expr <= parameter.annotation for parameter in definition.parameters):
            return "parameter"
        return "return" if link.expr <= definition.annotation else "type"
    if source.kind is Kind.FIELD:
        return "field"
    return "type" if definition.annotation or source.kind is Kind.MODULE else "alias"
