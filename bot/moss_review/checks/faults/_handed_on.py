"""Follows the closure that is made where an instance used to be, by the names that hold it.

sign = Sign(height(120))        `height` returns a closure, and base called the class `Height` here
def __init__(self, limit):      `limit` holds it in the file of `Sign`
    self.rule = limit           and so does `rule`
"""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import flow_around, written
from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.null_paths import parameter_for
from moss_review.model.facts import Call, Role
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Function

MOST_HANDS = 3


def holders_of_closures(review: Review, cls: Symbol) -> Iterator[tuple[Symbol, SourceFile, str]]:
    """The function that took a class's place, with each file and name that hold its result."""
    head, found = review.head, dict[tuple[SourceFile, str], Symbol]()
    for file, index, call in written(review, Call):
        if not _took_the_place_of(review, cls, file, call):
            continue
        maker = head.resolver(file).callees(file, call)[0]
        flow = flow_around(head, file, call)
        node = flow.node_of(call) if flow else None
        if flow and node and isinstance(maker, Function) and _is_bare_closure(head.resolver(file).values(file, index)):
            found |= dict.fromkeys(_holders(flow, [node], MOST_HANDS), maker.symbol)
    yield from ((maker, file, name) for (file, name), maker in found.items())


def _took_the_place_of(review: Review, cls: Symbol, file: SourceFile, call: Call) -> bool:
    old = review.in_base(file.symbol_at(call.line))
    if not old:
        return False
    made = [each for index, each in old.file.references_to(cls.name) if index in old.expressions]
    return any(each.role is Role.CALLED for each in made)


def _is_bare_closure(values: tuple[object, ...]) -> bool:
    """A closure that is given attributes can stand in for the instance."""
    closures = [each.symbol for each in values if isinstance(each, Function) and each.symbol.is_local]
    uses = [use for each in closures for _, use in each.file.references_to(each.name)]
    return bool(closures) and all(use.role is not Role.OWNER for use in uses)


def _holders(flow: ControlFlow, values: list[tree.FlowNode], hands: int) -> Iterator[tuple[SourceFile, str]]:
    for node in flow.nodes:
        if isinstance(node, tree.AssignExpr) and node.value in values and (name := last_name(node.target)):
            yield flow.file, name
            values = values + [each for each in flow.nodes if tree.path_of(each) == tree.path_of(node.target)]
        elif isinstance(node, tree.CallExpr) and hands:
            for given in (each for each in node.children() if each in values):
                taken = parameter_for(flow, node, given)
                inner = control_flow(flow.code, taken[0]) if taken else None
                if taken and inner:
                    yield inner.file, taken[1]
                    yield from _holders(
                        inner, [each for each in inner.nodes if tree.path_of(each) == taken[1:]], hands - 1
                    )
