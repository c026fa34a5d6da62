"""Looks names up where a compiler tells types, fields and overloads of one name apart, as in Java and C#.

*Overloads* are the methods of one name, inherited ones too. An *extension* is a static function that is called as if
it were a method of its first argument. A lookup is *partial* if a library's base may have more overloads.

    class Cart { int size;  int size() {...}  int size(Unit unit) {...} }

For `cart.size(kilos)` the ordinary lookup finds all three. `_as_used` drops the field, since the name is called, and
`_fitting` drops `size()`, since there is one argument. The types of arguments are never compared.
"""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.model.facts import AnyExpr, Call, ExprId, Kind, Member, Name, Placed, Reference, Role, Subscript, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ANYTHING,
    NOT_KNOWN,
    NULL,
    UNKNOWN,
    Class,
    External,
    Function,
    Instance,
    Lookup,
    Module,
    Super,
    Values,
    union,
)
from moss_review.resolve import names
from moss_review.resolve.arguments import call_misfit
from moss_review.resolve.members import is_method

if TYPE_CHECKING:
    from moss_review.resolve.resolver import Resolver

TYPE_ROLES = (Role.TYPE, Role.BASE)
MOST_TYPE_PARTS = 60


def name_lookup(resolver: "Resolver", file: SourceFile, index: ExprId, name: Name) -> Lookup:
    """A local, else a member of a class around it, else what the file imports or its namespace has."""
    language, own = resolver.language, file.symbols[name.scope]
    scope, bindings = names.bindings_of(file, index, name)
    if scope.kind is not Kind.MODULE:
        is_type = name.role in TYPE_ROLES or (name.role is Role.CALLED and language.semantics.methods_are_apart)
        declared = [each for each in bindings if each.at <= index and (each.definition is not None or not is_type)]
        if declared:
            return names.bound_lookup(resolver, scope, name.name, declared)
    is_unsure = False
    for cls in (own, *own.enclosing()):
        if cls.kind is Kind.CLASS and not (name.role is Role.BASE and cls is own):
            members = resolver.member((Instance(cls),), name.name)
            if used := _as_used(resolver, name, members):
                return _fitting(file, name, _doubted(used) if is_unsure and name.role is Role.CALLED else used)
            is_unsure |= members.partial and name.role not in TYPE_ROLES
    found = resolver.scope_member(file.module, name.name) if name.name in file.module.definition.bindings else None
    if not found or any(symbol.kind is Kind.CLASS for symbol in found.symbols):
        # Its namespace has the file's own types too, with their other parts and their generic namesakes.
        wider = resolver.unbound_name(file, name.name)
        found = wider if not found or set(found.symbols) <= set(wider.symbols) else found
    if is_unsure and found.absent:
        return NOT_KNOWN
    if name.role is Role.CALLED:
        if any(isinstance(value, Class) for value in found.values):
            return NOT_KNOWN
        if is_unsure and found.partial and not found.symbols:
            return NOT_KNOWN
        if is_unsure:
            found = replace(found, partial=True)
    return _fitting(file, name, found)


def member_lookup(resolver: "Resolver", file: SourceFile, member: Member) -> Lookup:
    named = file[member.owner]
    if member.role is Role.CALLED and isinstance(named, Placed) and named.role in TYPE_ROLES:
        made = resolver.lookup(file, member.owner)
        return NOT_KNOWN if made.absent else made
    owners = resolver.values(file, member.owner)
    found = resolver.member(owners, member.name)
    if found.symbols and member.role is not Role.IMPORTED:
        found = _as_used(resolver, member, found) or NOT_KNOWN
    if not all(isinstance(owner, Class | Module | Super) for owner in owners) and member.role not in TYPE_ROLES:
        found = _extended(resolver, owners, found, resolver.language.types.extensions(resolver, file, member.name))
    return _fitting(file, member, found)


def of_arity(resolver: "Resolver", file: SourceFile, index: ExprId, found: Lookup) -> Lookup:
    """`Result` and `Result<T>` may be two types."""
    if len(found.values) < 2 or not all(isinstance(value, Class) for value in found.values):
        return found
    after = [file[each] for each in file.module.expressions[index : index + MOST_TYPE_PARTS]]
    arity = next((len(each.keys) for each in after if isinstance(each, Subscript) and each.owner == index), 0)
    symbols = tuple(cls for cls in found.symbols if resolver.language.types.type_arity(cls) == arity)
    values = tuple(value for value in found.values if isinstance(value, Class) and value.symbol in symbols)
    return Lookup(values, symbols) if values else found


def library_type(expr: AnyExpr) -> Values:
    """A type that the repository does not declare is taken to be a library's."""
    return (External(expr.name),) if isinstance(expr, Name) and expr.role in TYPE_ROLES else ANYTHING


def _doubted(lookup: Lookup) -> Lookup:
    """A nearer class has a library's base, whose method of this name would win."""
    return Lookup(union([lookup.values, [UNKNOWN]]), lookup.symbols, partial=True)


def _as_used(resolver: "Resolver", reference: Reference, found: Lookup) -> Lookup | None:
    """Those of the members of a name that this use can mean."""
    symbols = [symbol for symbol in found.symbols if not symbol.has(Trait.CONSTRUCTOR)]
    methods = [symbol for symbol in symbols if is_method(symbol)]
    types = [symbol for symbol in symbols if symbol.kind is Kind.CLASS]
    others = [symbol for symbol in symbols if symbol not in methods]
    if reference.role in TYPE_ROLES:
        return Lookup(tuple(map(Class, types)), tuple(types)) if types else None
    if reference.role is Role.CALLED and (methods or resolver.language.semantics.methods_are_apart):
        values = tuple(
            value
            for value in found.values
            if (value.symbol in methods if isinstance(value, Function) else value is UNKNOWN and not others)
        )
        is_cut_short = sum(isinstance(value, Function) for value in values) < len(methods)
        return Lookup(values + (UNKNOWN,) * is_cut_short, tuple(methods), found.partial) if methods else None
    if others:
        return Lookup(tuple(each for each in found.values if not isinstance(each, Function)), tuple(others))
    is_owner = reference.role is Role.OWNER and not resolver.language.semantics.methods_are_apart
    return found if methods and not is_owner else None


def _extended(resolver: "Resolver", owners: Values, found: Lookup, extensions: list[Symbol]) -> Lookup:
    """Adds the functions that may take the receiver as their first argument."""
    verdicts = {extension: _accepts(resolver, extension, owners) for extension in extensions}
    if not (possible := [extension for extension, verdict in verdicts.items() if verdict is not False]):
        return found
    is_own = all(isinstance(owner, Instance) or owner is NULL for owner in owners)
    is_sure = is_own or any(verdicts.values())
    declared = found.values
    if not found.symbols:
        declared = () if is_sure else ANYTHING
    values = union([declared, (Function(extension, filled=1) for extension in possible)])
    return Lookup(values, (*found.symbols, *possible), found.partial or not is_own)


def _accepts(resolver: "Resolver", extension: Symbol, owners: Values) -> bool | None:
    """Whether the receiver fits an extension's first parameter, or None if that is not known."""
    wanted = resolver.instances(extension.file, extension.definition.parameters[0].annotation)
    if all(owner in wanted and isinstance(owner, Instance | External) for owner in owners):
        return True
    classes = [each.symbol for each in wanted if isinstance(each, Instance)]
    instances = [owner.symbol for owner in owners if isinstance(owner, Instance)]
    if len(classes) < len(wanted) or len(instances) < len(owners):
        return None
    lines = [resolver.ancestors(cls) for cls in instances]
    return None if any(None in line or any(cls in line for cls in classes) for line in lines) else False


def _fitting(file: SourceFile, reference: Reference, found: Lookup) -> Lookup:
    """The overloads that take as many arguments as the call has, if any does."""
    call = file[reference.context] if reference.role is Role.CALLED else None
    functions = [value for value in found.values if isinstance(value, Function)]
    if not isinstance(call, Call) or len(functions) < 2:
        return found
    unfit = {each.symbol for each in functions if call_misfit(each.signature(), call)}
    if all(each.symbol in unfit for each in functions):
        return found
    values = tuple(each for each in found.values if not isinstance(each, Function) or each.symbol not in unfit)
    return Lookup(values, tuple(symbol for symbol in found.symbols if symbol not in unfit), found.partial)
