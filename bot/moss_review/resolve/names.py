"""Looks a name up through scopes, imports and modules.

A *scope* is a module, class or function. A *wildcard* is an import of all of a module's names. A name is *unbound* if
no scope of its file binds it, and the language then says what it means: a built-in, or a name of the same package.

    from billing import *

    def pay(order):
        return charge(order)

`order` is bound by `pay`. Neither `pay` nor the module binds `charge`, so the wildcard is asked, and finds the function
that `billing` has bound by its end. If `billing` lacks it and it is no built-in, the lookup is absent. If `billing` is
a library, the lookup is unknown.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.model.facts import (
    MODULE,
    Binding,
    ExprId,
    Import,
    Kind,
    Name,
    Receiver,
    Reference,
    Role,
    Trait,
    Typed,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ABSENT,
    NOT_KNOWN,
    NULL,
    UNKNOWN,
    Class,
    Container,
    Lookup,
    Module,
    Value,
    Values,
    is_vague,
    union,
)
from moss_review.resolve import scopes

if TYPE_CHECKING:
    from moss_review.resolve.resolver import Resolver


def bindings_of(file: SourceFile, index: ExprId, name: Reference) -> tuple[Symbol, list[Binding]]:
    """The scope that binds a name at this place, and the bindings that it may see there."""
    own = file.symbols[name.scope]
    in_function = False
    for scope in own.scopes:
        bindings = scope.definition.bindings.get(name.name)
        if bindings and (scope is own or scope.kind is not Kind.CLASS or scope.is_namespace):
            if scope.is_namespace and in_function:
                # A module's functions run after its body has.
                found = scopes.final(bindings) or bindings
            elif in_function:
                found = scopes.visible_later(bindings, index)
            else:
                found = scopes.reaching(bindings, index)
            if not found and (scope.kind is Kind.MODULE or (scope.is_callable and file.is_type_only(index))):
                found = scopes.visible_later(bindings, index)
            if found:
                return scope, found
        if scope.is_namespace:
            return scope, []
        in_function |= scope.is_callable
    return file.module, []


def name_lookup(resolver: "Resolver", file: SourceFile, index: ExprId, name: Reference) -> Lookup:
    scope, bindings = bindings_of(file, index, name)
    if bindings and scope.is_callable:
        return bound_lookup(resolver, scope, name.name, bindings)
    around = file.symbols[name.scope].scopes
    has_wildcards = bool(file.facts.wildcards) and resolver.language.semantics.wildcards_bind_names
    nearer = offered = None
    if has_wildcards:
        inner_scopes = around[: around.index(scope)]
        nearer = next(filter(None, (wildcard_lookup(resolver, inner, name.name) for inner in inner_scopes)), None)
    if nearer and nearer is not NOT_KNOWN:
        return nearer
    if bindings:
        return bound_lookup(resolver, scope, name.name, bindings)
    if has_wildcards:
        offered = wildcard_lookup(resolver, scope, name.name)
    if offered and offered is not NOT_KNOWN:
        return offered
    unbound = resolver.language.modules.unbound_name(resolver, file, name.name)
    # We follow control only roughly, so a name that is bound on any path is never called absent.
    visible_scopes = [outer for outer in around if outer.is_callable or outer is around[0]]
    may_be_bound = offered or nearer or any(name.name in outer.definition.bindings for outer in visible_scopes)
    return NOT_KNOWN if unbound.absent and may_be_bound else unbound


def bound_lookup(resolver: "Resolver", scope: Symbol, name: str, bindings: list[Binding]) -> Lookup:
    """What a name stands for, given the bindings that reach it."""
    file = scope.file
    lookup = Lookup.merge([_binding_lookup(resolver, file, binding) for binding in bindings if not binding.stores])
    if Container in map(type, lookup.values):
        stored = union(resolver.values(file, binding.value) for binding in bindings if binding.stores)
        lookup = replace(lookup, values=tuple(_with_stored(value, stored) for value in lookup.values))
    if UNKNOWN not in lookup.values or resolver.language.semantics.declared_types_bind:
        return lookup
    if declared := _declared_type(resolver, scope, name):
        known = [value for value in lookup.values if value is not UNKNOWN]
        return replace(lookup, values=union([known, declared]))
    return lookup


def _with_stored(value: Value, stored: Values) -> Value:
    """A container also holds what was put into it, unless its type says what it holds."""
    if not isinstance(value, Container) or not stored:
        return value
    if value.parts and UNKNOWN not in value.parts[-1]:
        return value
    return Container(value.shape, (*value.parts[:-1], union([*value.parts[-1:], stored])))


def _declared_type(resolver: "Resolver", scope: Symbol, name: str) -> Values:
    """A variable keeps the type that its first binding declares, whatever is assigned later."""
    definition = scope.definition
    for binding in (definition.bindings.get(name) or definition.fields.get(name, []))[:1]:
        if isinstance(first := scope.file[binding.value], Typed):
            declared = resolver.instances(scope.file, first.annotation)
            return () if any(map(is_vague, declared)) else declared
    return ()


def _binding_lookup(resolver: "Resolver", file: SourceFile, binding: Binding) -> Lookup:
    lookup = resolver.lookup(file, binding.value)
    if binding.definition is not None:
        return Lookup((UNKNOWN,) if lookup.absent else lookup.values, (file.symbols[binding.definition],))
    if lookup.absent:
        # The import or assignment itself is what fails, not each later use of the name.
        return NOT_KNOWN
    source = file[binding.value]
    if isinstance(source, Import) or (isinstance(source, Name) and source.role is Role.EXPORTED):
        return lookup
    if isinstance(source, Reference) and source.role is Role.IMPORTED:
        return lookup
    # After `pay = charge`, `pay` has the value of `charge`, but is not a name of that definition.
    return Lookup(lookup.values) if isinstance(source, Reference | Receiver) else lookup


def bound_member(resolver: "Resolver", scope: Symbol, name: str) -> Lookup | None:
    """A name that the body of a module or class binds, or that a class's methods assign."""
    definition, file = scope.definition, scope.file
    bindings = scopes.final(definition.bindings.get(name, [])) + definition.fields.get(name, [])
    if not bindings:
        if name in definition.fields:
            return NOT_KNOWN
        return wildcard_lookup(resolver, scope, name) if scope.is_namespace else None
    declared = [binding for binding in bindings if isinstance(file[binding.value], Typed)]
    lookup = bound_lookup(resolver, scope, name, bindings if scope.kind is Kind.MODULE else declared or bindings)
    defined = tuple(file.symbols[binding.definition] for binding in bindings if binding.definition is not None)
    # Further assignments to a field or constant are still that field or constant.
    is_variable = defined and all(symbol.kind in (Kind.FIELD, Kind.CONSTANT) for symbol in defined)
    return Lookup(lookup.values, defined) if is_variable and scope.kind is Kind.CLASS else lookup


def wildcard_lookup(resolver: "Resolver", scope: Symbol, name: str) -> Lookup | None:
    """What a scope's wildcards bring. The last one wins, unless a compiler picks among them by rules of its own."""
    unsure, rivals, file = False, [], scope.file
    for wildcard in resolver.language.modules.wildcards_to_try(resolver, file, name):
        if not isinstance(place := file[wildcard], Reference) or place.scope != scope.index:
            continue
        for source in resolver.values(file, wildcard):
            for found in _offers(resolver, source, name):
                if found is NOT_KNOWN:
                    unsure = True
                elif found and not found.absent:
                    if not resolver.language.semantics.declared_types_bind:
                        return found
                    rivals.append(found)
    if rivals:
        return Lookup.merge(dict.fromkeys(rivals))
    return NOT_KNOWN if unsure else None


def _offers(resolver: "Resolver", source: Value, name: str) -> Iterator[Lookup | None]:
    """What a wildcard brings under a name, from each part of its source."""
    if isinstance(source, Module):
        yield from (_file_offers(resolver, source, path, name) for path in source.paths)
    elif isinstance(source, Class):
        yield resolver.scope_member(source.symbol, name)
        if source.symbol.has(Trait.OPEN):
            yield NOT_KNOWN
    elif source is not NULL:
        yield NOT_KNOWN


def _file_offers(resolver: "Resolver", module: Module, path: str, name: str) -> Lookup | None:
    file, modules = resolver.files.source(path), resolver.language.modules
    if file is None:
        return NOT_KNOWN
    if not modules.wildcard_offers(file, name):
        return None
    if file.facts.damaged:
        return NOT_KNOWN
    if found := resolver.scope_member(file.module, name):
        return found
    if file.facts.exports is not None:
        return resolver.member((module,), name)
    return modules.supplied_name(resolver, file, name)


def import_lookup(resolver: "Resolver", file: SourceFile, imported: Import) -> Lookup:
    modules = resolver.language.modules.find_module(resolver.files, file.path, imported.module)
    if not imported.name and imported.role is Role.READ and (whole := _replacement(resolver, modules)):
        return whole
    if not imported.name or modules == (ABSENT,):
        return Lookup(modules)
    if len(modules) == 1 and isinstance(module := modules[0], Module) and module.paths == (file.path,):
        # A package that imports from itself means its submodule, not the name that it is about to bind.
        own = resolver.language.modules.unbound_module_member(resolver, module, imported.name)
        is_bound_elsewhere = len(file.module.definition.bindings.get(imported.name, ())) > 1
        may_run_later = own.absent and imported.scope != MODULE
        if own is not NOT_KNOWN and not is_bound_elsewhere and not may_run_later:
            return own
    return resolver.member(modules, imported.name)


def _replacement(resolver: "Resolver", modules: Values) -> Lookup | None:
    """What a module has assigned in its own place, as `module.exports = f` does."""
    paths = [path for module in modules if isinstance(module, Module) for path in module.paths]
    source = resolver.files.source(paths[0]) if len(paths) == 1 and resolver.language.semantics.default_export else None
    if source and source.module.has(Trait.ASSIGNED):
        return resolver.scope_member(source.module, resolver.language.semantics.default_export)
    return None


def module_member(resolver: "Resolver", module: Module, name: str) -> Lookup:
    """Several files of a package may define a name, each for its own platform."""
    unsure, rivals = False, []
    modules = resolver.language.modules
    for path in modules.files_defining(resolver.files, module, name) if len(module.paths) > 1 else module.paths:
        source = resolver.files.source(path)
        found: Lookup | None = None
        if source is None:
            found = NOT_KNOWN
        elif modules.module_offers(source, name):
            found = resolver.scope_member(source.module, name)
        elif not resolver.language.semantics.wildcards_bind_names:
            found = resolver.wildcard_member(source.module, name)
        if found is NOT_KNOWN:
            unsure = True
        elif found:
            rivals.append(found)
    if rivals:
        return Lookup.merge(rivals)
    unbound = modules.unbound_module_member(resolver, module, name)
    return NOT_KNOWN if unsure and unbound.absent else unbound
