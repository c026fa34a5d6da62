"""Whether a method gives back an object of its receiver's class, so that a subclass gets one of its own.

    class Node:
        def clone(self):
            twin = copy.copy(self)
            return twin

On a `Tag(Node)`, `clone()` gives a `Tag`. Its result is traced back through variables, copies and other such methods
to the receiver.
"""

from enum import Enum
from typing import TYPE_CHECKING

from moss_review.model.facts import Call, Either, ExprId, Literal, Member, Name, Receiver, Typed
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Function
from moss_review.resolve.names import bindings_of

if TYPE_CHECKING:
    from moss_review.resolve.resolver import Resolver

MOST_STEPS = 200


class ReturnsReceiver(Enum):
    NEVER = 0
    SOMETIMES = 1
    ALWAYS = 2


def returns_receiver(resolver: "Resolver", method: Symbol) -> ReturnsReceiver:
    file = method.file
    pending, seen = list(method.definition.results), set[ExprId]()
    has_receiver = has_other = False
    while pending and len(seen) < MOST_STEPS:
        index = pending.pop()
        expr = file[index]
        if index in seen or (isinstance(expr, Literal) and not expr.type):
            continue
        seen.add(index)
        if isinstance(expr, Receiver):
            has_receiver = True
        elif origins := _origins(resolver, file, index):
            pending += origins
        else:
            has_other = True
    if not has_receiver:
        return ReturnsReceiver.NEVER
    return ReturnsReceiver.SOMETIMES if has_other or pending else ReturnsReceiver.ALWAYS


def _origins(resolver: "Resolver", file: SourceFile, index: ExprId) -> list[ExprId]:
    """The expressions whose class this one shares. Empty if it has a class of its own."""
    match expr := file[index]:
        case Typed():
            return [expr.value]
        case Either():
            return expr.options
        case Name():
            return [binding.value for binding in bindings_of(file, index, expr)[1] if not binding.stores]
        case Member() if expr.name == resolver.language.library.class_member:
            return [expr.owner]
        case Call():
            return _call_origins(resolver, file, expr)
    return []


def _call_origins(resolver: "Resolver", file: SourceFile, call: Call) -> list[ExprId]:
    callees, target = resolver.callees(file, call), file[call.target]
    if all(isinstance(each, Class) and not each.is_default for each in callees):
        return [call.target]
    if all(isinstance(each, External) and each.name in resolver.language.library.class_keepers for each in callees):
        return call.arguments[:1]
    methods = [each.symbol for each in callees if isinstance(each, Function) and each.receiver]
    if isinstance(target, Member) and any(
        resolver.returns_receiver(each) is not ReturnsReceiver.NEVER for each in methods
    ):
        return [target.owner]
    return []
