"""What calling, iterating, indexing or entering a value gives."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.model.facts import Derivation, Derived, Shape, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import (
    ANYTHING,
    NULL,
    UNKNOWN,
    Class,
    Container,
    External,
    Function,
    Instance,
    Passed,
    Value,
    Values,
    is_vague,
    union,
)
from moss_review.resolve.receivers import ReturnsReceiver

if TYPE_CHECKING:
    from moss_review.resolve.resolver import Resolver

Arguments = Callable[[int, str], Values]
"""The values passed at a position, or else under a keyword."""


def returned(resolver: "Resolver", function: Symbol) -> Values:
    """What any call of a function gives: its declared result, else what its body returns."""
    definition, file = function.definition, function.file
    values = resolver.instances(file, definition.annotation)
    if any(map(is_vague, values)):
        if function.has(Trait.GENERATOR):
            values = (Container(Shape.SEQUENCE, (union(resolver.values(file, item) for item in definition.yields),)),)
        elif definition.results and not function.has(Trait.STUB):
            inferred = union(resolver.values(file, result) for result in definition.results)
            values = union([certain_part(resolver, values) if definition.annotation else (), inferred])
    is_coroutine = function.has(Trait.ASYNC) and not function.has(Trait.GENERATOR)
    is_wrapped = any(isinstance(value, Container) and value.shape is Shape.AWAITABLE for value in values)
    return (Container(Shape.AWAITABLE, (values,)),) if is_coroutine and not is_wrapped else values


def certain_part(resolver: "Resolver", declared: Values) -> Values:
    """What stays of a partly unknown type once the value itself is looked at."""
    if resolver.language.semantics.declared_types_bind:
        return declared
    return tuple(value for value in declared if not is_vague(value))


def result_of(resolver: "Resolver", callee: Value, arguments: Arguments) -> Values:
    match callee:
        case Class():
            made = Instance(callee.symbol, callee.exact)
            return (made, UNKNOWN) if callee.is_default else (made,)
        case Function():
            values = union(
                _in_context(resolver, value, callee, arguments) for value in resolver.returned(callee.symbol)
            )
            if callee.context:
                values = (Container(Shape.CONTEXT, (resolver.elements(values),)),)
            return (*values, UNKNOWN) if callee.wrapped else values
        case Instance():
            return _through(resolver, callee, "call")
        case Container(shape=Shape.CALLABLE):
            return callee.parts[0]
        case External():
            return (External(f"{callee.name}()"),)
    return ANYTHING


def _in_context(resolver: "Resolver", value: Value, callee: Function, arguments: Arguments) -> Values:
    """What one value that a function returns becomes at a call, where its arguments and its receiver are known."""
    if isinstance(value, Passed) and value.function is callee.symbol:
        return arguments(value.position - callee.filled, callee.symbol.definition.parameters[value.position].name)
    if isinstance(value, Container) and value.shape is Shape.AWAITABLE:
        awaited = union(_in_context(resolver, part, callee, arguments) for part in value.parts[0])
        return (Container(Shape.AWAITABLE, (awaited,)),)
    receiver, language = callee.receiver, resolver.language
    if not receiver:
        return (value,)
    if callee.rows and isinstance(value, External) and value.rows and value.rows.model is None:
        return (replace(value, rows=replace(value.rows, model=callee.rows.model, helpers=callee.rows.helpers)),)
    own = Instance(receiver.symbol, receiver.exact)
    if value == language.library.self_type:
        return (own,)
    # Where a declared result binds, `return this` does not make it any narrower.
    is_declared = callee.symbol.definition.annotation and not language.semantics.explicit_receiver
    if isinstance(value, Instance) and language.semantics.has_subtypes and not is_declared:
        match resolver.returns_receiver(callee.symbol):
            case ReturnsReceiver.ALWAYS:
                return (own,)
            case ReturnsReceiver.SOMETIMES if not value.exact:
                return (value, own)
    return (value,)


def _through(resolver: "Resolver", instance: Instance, protocol: str) -> Values:
    """The result of the method behind an operation, such as `__iter__` for "iterate"."""
    for name in resolver.language.semantics.protocol_methods.get(protocol, ()):
        if (method := resolver.member((instance,), name)).symbols:
            functions = tuple(value for value in method.values if isinstance(value, Function))
            return union(awaited(value) or (value,) for value in resolver.results(functions))
    return ANYTHING


def awaited(value: Value) -> Values:
    return value.parts[0] if isinstance(value, Container) and value.shape is Shape.AWAITABLE else ()


def elements_of(resolver: "Resolver", value: Value) -> Values:
    match value:
        case Container(shape=Shape.SEQUENCE | Shape.MAPPING):
            return value.parts[0]
        case Container(shape=Shape.TUPLE):
            return union(value.parts)
        case External() if value.rows:
            return value.rows.elements
        case Instance():
            return union(
                _through(resolver, iterator, "next")
                if isinstance(iterator, Instance)
                else elements_of(resolver, iterator)
                for iterator in _through(resolver, value, "iterate")
            )
    return ANYTHING


def item_of(resolver: "Resolver", owner: Value, position: int | None) -> Values:
    match owner:
        case Container(shape=Shape.TUPLE) if position is not None and -len(owner.parts) <= position < len(owner.parts):
            return owner.parts[position]
        case Container(shape=Shape.TUPLE):
            return union(owner.parts)
        case Container(shape=Shape.SEQUENCE | Shape.MAPPING):
            return owner.parts[-1]
        case Class() | Function() | Container(shape=Shape.TYPE):
            return (owner,)
        case Instance() if underlying := owner.symbol.definition.annotation:
            # A named type that is defined as a slice or a map.
            holders = [
                each for each in resolver.instances(owner.symbol.file, underlying) if isinstance(each, Container)
            ]
            return union(item_of(resolver, holder, position) for holder in holders) or ANYTHING
        case Instance():
            return _through(resolver, owner, "index")
    return ANYTHING


def derived_from(resolver: "Resolver", derived: Derived, source: Value) -> Values:
    match derived.step, source:
        case Derivation.SCOPE, _:
            return ANYTHING if isinstance(source, Function) else (source,)
        case Derivation.VALUE, _:
            return (Instance(source.symbol, exact=True) if isinstance(source, Class) else source,)
        case Derivation.PART, Container(shape=Shape.TUPLE):
            return item_of(resolver, source, derived.position)
        case ((Derivation.ELEMENT | Derivation.PART), _):
            return elements_of(resolver, source)
        case Derivation.AWAITED, _:
            is_kept = isinstance(source, External) or not resolver.language.semantics.coroutines_are_lazy
            return awaited(source) or ((source,) if is_kept else ANYTHING)
        case Derivation.ENTERED, Container(shape=Shape.CONTEXT):
            return source.parts[0]
        case Derivation.ENTERED, Instance():
            return _through(resolver, source, "enter")
        case Derivation.ENTERED, External():
            return (source,)
        case Derivation.PARAMETER, Container(shape=Shape.CALLABLE) if derived.position + 1 < len(source.parts):
            return source.parts[derived.position + 1]
        case Derivation.SLICE, External() if source.rows:
            return (source,)
        case Derivation.SLICE, Container():
            return (Container(Shape.SEQUENCE, (elements_of(resolver, source),)),)
    return () if source is NULL else ANYTHING
