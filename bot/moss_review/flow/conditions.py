"""Which conditions hold at each point of a function.

A *condition* is a test with its *sign*: how it came out on every path that leads here.

    if user is None or not user.is_staff:
        abort(403)
    show(user)        # `user is None` is false, and `user.is_staff` is true

A `not` goes into the sign, and `and` and `or` are taken apart. An `or` that is true, or an `and` that
is false, says nothing of any one part, and is kept whole. Assigning to something ends the conditions that read it. A
call is taken to change nothing.
"""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import astuple, replace

from moss_review.flow import tree
from moss_review.flow.forward import FlowState, ForwardAnalysis
from moss_review.flow.tree import AccessPath, FlowNode, path_of

if TYPE_CHECKING:
    from moss_review.flow.control import ControlFlow

NEGATED = {"!=": "==", "is not": "is", "not in": "in"}


class Condition(Struct, frozen=True):
    test: FlowNode
    """As it is written, less any `not` before it."""
    holds: bool

    @property
    def positive(self) -> "Condition":
        """The same, with `!=`, `is not` or `not in` moved into the sign."""
        if isinstance(self.test, tree.CompareExpr) and self.test.operator in NEGATED:
            return Condition(replace(self.test, operator=NEGATED[self.test.operator]), not self.holds)
        return self

    @property
    def key(self) -> Hashable:
        """Equal for conditions that say the same, wherever they stand and in whichever snapshot."""
        positive = self.positive
        return _structure(positive.test), positive.holds


def is_null_under(conditions: Iterable[Condition], path: AccessPath) -> bool | None:
    """Whether the conditions show that a variable or member is null, or that it is not. None if they show neither."""
    for condition in (each.positive for each in conditions):
        match condition.test:
            case tree.CompareExpr(left, "is" | "==", right):
                for subject, other in ((left, right), (right, left)):
                    if tree.is_null(other) and path_of(subject) == path:
                        return condition.holds
                    if tree.is_null(other) and not condition.holds and _is_within(subject, path):
                        return False
                    is_value = isinstance(other, tree.TextExpr | tree.LiteralExpr) and not tree.is_null(other)
                    if is_value and condition.holds and _is_within(subject, path):
                        return False
            case tree.BinaryExpr(subject, "instanceof") | subject if condition.holds and _is_within(subject, path):
                return False
    return None


def _is_within(node: FlowNode, path: AccessPath) -> bool:
    return path_of(node)[: len(path)] == path


def _structure(node: FlowNode) -> Hashable:
    """All but its place."""
    parts = []
    for part in tree.walk(node):
        own = astuple(part)[: len(type(part).__match_args__)]
        plain = (repr(field) for field in own if isinstance(field, str | int | float))
        keywords = part.keywords if isinstance(part, tree.CallExpr) else ()
        parts.append((type(part), *plain, *keywords, len(list(part.children()))))
    return tuple(parts)


class Holding(FlowState):
    numbers: frozenset[int] = frozenset()
    """Each stands for the conditions that are written alike."""


class ConditionAnalysis(ForwardAnalysis[Holding]):
    def __init__(self, flow: "ControlFlow") -> None:
        super().__init__(flow, Holding())
        self.exits: dict[FlowNode, list[Holding]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._alike: dict[int, list[Condition]] = {}
        self._reads: dict[int, set[AccessPath]] = {}

    def conditions(self, state: Holding, before: int) -> list[Condition]:
        """In source order. Of several tests that are written alike, it gives the last before an offset."""
        found = []
        for number in state.numbers:
            earlier = [each for each in self._alike[number] if each.test.start < before]
            found.append(max(earlier or self._alike[number], key=lambda each: each.test.start))
        return sorted(found, key=lambda each: (each.test.start, each.test.end, each.holds))

    def join(self, states: list[Holding]) -> Holding:
        return Holding(frozenset.intersection(*(state.numbers for state in states)))

    def assume(self, test: FlowNode, holds: bool) -> None:
        if isinstance(test, tree.LogicalExpr) and test.operator == ("and" if holds else "or"):
            # Each of its parts has been assumed.
            return
        condition = Condition(test, holds)
        number = self._numbers.setdefault(condition.key, len(self._numbers))
        self._alike.setdefault(number, []).append(condition)
        if number not in self._reads:
            self._reads[number] = set(map(path_of, tree.walk(test)))
        self.state = Holding(self.state.numbers | {number})

    def assign(self, target: FlowNode, value: FlowNode | None) -> None:
        self.unbind(target)

    def unbind(self, target: FlowNode) -> None:
        # Under a computed key, any element may have changed.
        while isinstance(target, tree.IndexExpr) and not path_of(target):
            target = target.owner
        if path := path_of(target):
            kept = frozenset(number for number in self.state.numbers if path not in self._reads[number])
            self.state = replace(self.state, numbers=kept)

    def leave(self, node: FlowNode) -> None:
        self.exits.setdefault(node, []).append(self.state.copy())
