"""What a caller does with a value."""

from moss_review.model.facts import Derivation, Derived, ExprId, Name, Placed, Role, Typed
from moss_review.model.symbols import SourceFile
from moss_review.resolve.names import bindings_of

CONSUMING = frozenset({Role.OWNER, Role.INDEXED, Role.ITERATED, Role.UNPACKED, Role.OPERAND, Role.CALLED})
"""What fails on a coroutine, or on nothing."""


def consumers(file: SourceFile, expr: ExprId, *, awaited: bool = False) -> list[Placed] | None:
    """The places that use a value: the expression itself, or the reads of the local variable that holds it.

    With `awaited`, those that use what awaiting it gives. None if the variable may hold something else there.
    """
    place = file[expr]
    if not isinstance(place, Placed):
        return None
    scope = file.symbols[place.scope]

    def holds(value: ExprId) -> bool:
        found = file[value]
        if isinstance(found, Typed):
            return holds(found.value)
        return found == Derived(Derivation.AWAITED, expr) if awaited else value == expr

    variables = [
        name for name, bindings in scope.definition.bindings.items() if any(holds(each.value) for each in bindings)
    ]
    if not variables:
        return [] if awaited else [place]
    reads: list[Placed] = []
    for index, read in file.references_to(variables[0]):
        if isinstance(read, Name) and index in scope.expressions:
            held = [holds(binding.value) for binding in bindings_of(file, index, read)[1] if not binding.stores]
            if any(held) and not all(held):
                return None
            reads += [read] if any(held) else []
    return reads


def roles_of(file: SourceFile, expr: ExprId, *, awaited: bool = False) -> set[Role]:
    return {place.role for place in consumers(file, expr, awaited=awaited) or ()}
