"""Looks a member up on a value.

The *owner* is the value before the dot. Its *ancestors* are its class and that class's bases, in lookup order. To
*bind* a function is to give it the owner as its receiver, which fills its first parameter where that is written out.

    class Order(Audited, library.Model): ...

`order.save` tries `Order`, then `Audited`. If one declares `save`, the answer is that method, bound to `order`. If not,
the search reaches `Model`, whose members are *unseen*, and the answer is partial. Only when every ancestor is seen and
none has the name does the language decide whether it is absent.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import (
    NOT_KNOWN,
    NOT_THERE,
    UNKNOWN,
    Class,
    Container,
    External,
    Function,
    Instance,
    Lookup,
    Module,
    Passed,
    Super,
    Value,
    Values,
    union,
)
from moss_review.resolve.names import module_member

if TYPE_CHECKING:
    from moss_review.resolve.resolver import Resolver


def member_of(resolver: "Resolver", owner: Value, name: str) -> Lookup:
    match owner:
        case Class(is_default=True):
            return Lookup.merge([_inherited(resolver, owner, name, skipped=0), NOT_KNOWN])
        case Instance() | Class():
            return _inherited(resolver, owner, name, skipped=0)
        case Super():
            found = _inherited(resolver, Instance(owner.symbol), name, skipped=1)
            if not found.symbols and owner.symbol.has(Trait.OPEN):
                # `super` looks past whatever its own class gains at run time.
                bases = resolver.ancestors(owner.symbol)[1:]
                if bases and all(
                    isinstance(each, Symbol) and resolver.member((Instance(each),), name).absent for each in bases
                ):
                    return NOT_THERE
            values = tuple(replace(each, direct=True) if isinstance(each, Function) else each for each in found.values)
            return replace(found, values=values)
        case Module():
            return module_member(resolver, owner, name)
        case External():
            supplied = resolver.supplier.library_member(resolver.language.family, owner, name)
            return supplied or resolver.language.library.external_member(owner, name)
        case Passed():
            return resolver.supplier.parameter_member(owner, name) or NOT_KNOWN
        case Container():
            return resolver.language.library.container_member(owner, name)
    return NOT_KNOWN


def _inherited(resolver: "Resolver", owner: Instance | Class, name: str, skipped: int) -> Lookup:
    """The member of the first ancestor that has it, past the `skipped` first ones."""
    language, ancestors = resolver.language, resolver.ancestors(owner.symbol)[skipped:]
    unseen: list[Value] = []
    for position, ancestor in enumerate(ancestors):
        if isinstance(ancestor, Symbol):
            if (found := language.types.own_member(resolver, ancestor, name)) is None:
                continue
            found = language.types.bound_member(resolver, ancestor, found)
            values = found.values
            if name not in ancestor.definition.fields or name in ancestor.definition.bindings:
                values = union(_bind(resolver, value, owner) for value in values)
            if found.symbols and found.symbols[0].kind is Kind.FIELD:
                values = resolver.supplier.field_values(owner, found.symbols[0]) or values
            if isinstance(owner, Instance) and _is_shadowed(found, name, ancestors[position + 1 :]):
                values = (*values, UNKNOWN)
            if language.semantics.has_overloads:
                further = _inherited(resolver, owner, name, skipped + position + 1)
                return _with_overloads(Lookup(values, found.symbols, bool(unseen)), further)
            return Lookup(union([values, unseen]), found.symbols, found.partial or bool(unseen))
        if ancestor and (supplied := resolver.supplier.member(owner, ancestor, name)):
            if supplied.absent:
                continue
            return Lookup(union([supplied.values, unseen]), supplied.symbols, supplied.partial or bool(unseen))
        has = language.library.external_base_has(ancestor, name) if ancestor else None
        if has is not False:
            unseen.append(External(f"{ancestor.name}().{name}") if ancestor else UNKNOWN)
        if has:
            break
    return Lookup(union([unseen]), partial=True) if unseen else language.types.unbound_member(resolver, owner, name)


def _with_overloads(own: Lookup, inherited: Lookup) -> Lookup:
    """A method hides only the inherited one that it overrides. The result is partial if a library may have more."""
    kept = [each for each in inherited.symbols if not any(replaces(symbol, each) for symbol in own.symbols)]
    values = [value for value in inherited.values if kept and (not isinstance(value, Function) or value.symbol in kept)]
    return Lookup(union([own.values, values]), (*own.symbols, *kept), own.partial or inherited.partial)


def replaces(member: Symbol, inherited: Symbol) -> bool:
    """Whether two members of one name may be the same overload. A type with no plain name matches any."""
    if not is_method(member) or not is_method(inherited):
        return is_method(member) == is_method(inherited)
    own, other = _parameter_types(member), _parameter_types(inherited)
    return len(own) == len(other) and all(a == b or not a or not b for a, b in zip(own, other, strict=True))


def is_method(symbol: Symbol) -> bool:
    return symbol.is_callable and not symbol.has(Trait.PROPERTY)


def _parameter_types(method: Symbol) -> list[str]:
    return [method.file.name_of(parameter.annotation) for parameter in method.definition.parameters]


def _is_shadowed(found: Lookup, name: str, bases: Sequence[Symbol | External | None]) -> bool:
    """What a base's methods assign to the instance hides the value that the class gives."""
    is_given = any(symbol.definition.results and not symbol.has(Trait.PROPERTY) for symbol in found.symbols)
    return is_given and any(isinstance(base, Symbol) and name in base.definition.fields for base in bases)


def _bind(resolver: "Resolver", value: Value, owner: Instance | Class) -> Values:
    """A function found in a class takes its receiver, and a property gives its result."""
    if isinstance(value, Class) and not owner.exact and not value.symbol.is_member:
        # A subclass may set a field such as `form_class` to any other class.
        return (replace(value, is_default=True),)
    if not isinstance(value, Function) or value.receiver or value.symbol.has(Trait.STATIC):
        return (value,)
    symbol, takes = value.symbol, int(resolver.language.semantics.explicit_receiver)
    if symbol.has(Trait.CLASS_METHOD):
        return (replace(value, receiver=Class(owner.symbol, owner.exact), filled=value.filled + takes),)
    if isinstance(owner, Class):
        return (UNKNOWN,) if symbol.has(Trait.PROPERTY) else (value,)
    if symbol.has(Trait.PROPERTY):
        return resolver.results((replace(value, receiver=owner, wrapped=False),))
    # A plain function kept in a class is often meant to be fetched through the class, or is a default.
    is_borrowed = symbol.kind is not Kind.METHOD and bool(takes)
    return (replace(value, receiver=owner, filled=value.filled + takes, wrapped=value.wrapped or is_borrowed),)
