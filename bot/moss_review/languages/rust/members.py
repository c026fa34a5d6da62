"""Finds what the `impl` blocks of any file give a type, and decides when a name is surely absent."""

import re
from collections.abc import Iterator

from moss_review.languages.language import Files, Resolving
from moss_review.languages.rust.crates import Crates
from moss_review.languages.rust.library import COMMON_METHODS, PRELUDE, SMALL_TRAITS
from moss_review.model.facts import ExprId, Kind, Role, Text, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_KNOWN, NOT_THERE, Class, External, Function, Instance, Lookup, Module, union

MACRO = re.compile(r"(?:macro_rules!|proc_macro_derive\()\s*(\w+)")


class Impls:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._holders: dict[Symbol, list[SourceFile]] = {}
        self._declaring: dict[str, list[str]] = {}

    def files_for(self, cls: Symbol) -> list[SourceFile]:
        """The files that may have an `impl` for a type."""
        if cls not in self._holders:
            header = re.compile(rf"impl\b[^{{;]{{0,400}}\b{re.escape(cls.name)}\b")
            paths = [cls.path, *self._files.sift(self._rust(cls.name), header.search)]
            self._holders[cls] = [file for path in dict.fromkeys(paths) if (file := self._files.source(path))]
        return self._holders[cls]

    def declaring(self, name: str) -> list[str]:
        """The files whose text declares an item of this name, if only inside a macro."""
        if name not in self._declaring:
            header = re.compile(rf"\b(fn|const|type|macro_rules!|macro)\s+{re.escape(name)}\b")
            self._declaring[name] = self._files.sift(self._rust(name), header.search)
        return self._declaring[name]

    def _rust(self, word: str) -> list[str]:
        return [path for path in self._files.containing(word) if path.endswith(".rs")]


def _types(resolver: Resolving, file: SourceFile, annotation: ExprId) -> list[Symbol]:
    return [value.symbol for value in resolver.instances(file, annotation) if isinstance(value, Instance)]


def owner_of(resolver: Resolving, member: Symbol) -> Symbol | None:
    if member.definition.owner:
        return next(iter(_types(resolver, member.file, member.definition.owner)), None)
    return member.parent if member.is_member else None


def _trait_impls(resolver: Resolving, cls: Symbol) -> Iterator[Symbol]:
    for file in resolver.files.derived(Impls).files_for(cls):
        for symbol in file.symbols:
            is_candidate = symbol.kind is Kind.CLASS and symbol.definition.annotation and cls.name in symbol.name
            if is_candidate and cls in _types(resolver, file, symbol.definition.annotation):
                yield symbol


def own_member(resolver: Resolving, cls: Symbol, name: str) -> Lookup | None:
    """An inherent method comes before a trait's, and both before a field of the same name."""
    inside = resolver.scope_member(cls, name)
    if cls.is_namespace or cls.definition.annotation or name.startswith(".") or (inside and cls.has(Trait.ABSTRACT)):
        return inside
    inherent = tuple(
        symbol
        for file in resolver.files.derived(Impls).files_for(cls)
        for symbol in file.symbols
        if symbol.definition.owner and symbol.name == name and cls in _types(resolver, file, symbol.definition.owner)
    )
    if inherent:
        values = (
            (Function(each),) if each.is_callable else resolver.instances(each.file, each.definition.annotation)
            for each in inherent
        )
        return Lookup(union(values), inherent)
    impls = list(_trait_impls(resolver, cls))
    bases = [base for impl in impls for base in resolver.ancestors(impl)[1:2] if isinstance(base, Symbol)]
    for scopes in (impls, bases):
        found = [lookup for scope in scopes if (lookup := resolver.scope_member(scope, name))]
        if not found:
            continue
        if name in COMMON_METHODS and name != "default":
            # A library's trait, or one for all types, may have a method of this name too.
            found.append(NOT_KNOWN)
        return Lookup.merge(found)
    return inside


def unbound_member(resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
    cls = owner.symbol
    if cls.is_namespace:
        return _unbound_in(resolver, cls, name)
    if name in COMMON_METHODS or cls.has(Trait.OPEN):
        return NOT_KNOWN
    name = name.removeprefix(".")
    impls = resolver.files.derived(Impls)
    for impl in _trait_impls(resolver, cls):
        for base in resolver.ancestors(impl)[1:]:
            if not isinstance(base, Symbol) and not (base and base.name.rpartition(".")[2] in SMALL_TRAITS):
                return NOT_KNOWN
    if any(
        file.facts.damaged or _is_in_macro(file, cls.name) or file.module.has(Trait.OPEN)
        for file in impls.files_for(cls)
    ):
        return NOT_KNOWN
    is_hidden = any(_may_give(resolver, resolver.files.source(path), name) for path in impls.declaring(name))
    return NOT_KNOWN if is_hidden else NOT_THERE


def _may_give(resolver: Resolving, file: SourceFile | None, name: str) -> bool:
    """Whether a file may give a member to a type that we cannot tell: by a macro, or through a trait."""
    if not file or file.facts.damaged or _is_in_macro(file, name):
        return True
    return any(
        symbol.name == name
        and symbol.is_member
        and ((owner := owner_of(resolver, symbol)) is None or owner.has(Trait.ABSTRACT))
        for symbol in file.symbols
    )


def _is_in_macro(file: SourceFile, name: str) -> bool:
    """Whether a macro outside any function, or the definition of a macro, spells a name."""
    texts = [found for index in file.facts.mentions.get(name, ()) if isinstance(found := file[index], Text)]
    scopes = [file.symbols[text.scope] for text in texts if text.role is not Role.DECORATOR]
    return any(not scope.is_callable or scope.has(Trait.RETYPED) for scope in scopes)


def _unbound_in(resolver: Resolving, module: Symbol, name: str) -> Lookup:
    file, files = module.file, resolver.files
    if module.has(Trait.OPEN) or file.facts.damaged or _is_in_macro(file, name):
        return NOT_KNOWN
    # Macros name what they generate after the item that they stand on, as `OrderBuilder` is.
    plain = name.replace("_", "").lower()
    generators = [child for child in module.children if child.has(Trait.OPEN, Trait.RETYPED)]
    if any(child.name.replace("_", "").lower() in plain for child in generators):
        return NOT_KNOWN
    # Or an attribute says what to call it, as `#[builder(name = Plan)]` does.
    if generators and any(isinstance(file[index], Text) for index in file.facts.mentions.get(name, ())):
        return NOT_KNOWN
    return NOT_KNOWN if name in files.derived(_macro_names) else NOT_THERE


def _macro_names(files: Files) -> set[str]:
    paths = {*files.containing("macro_rules"), *files.containing("proc_macro_derive")}
    return {name for path in paths for name in MACRO.findall(files.text(path))}


def unbound_module_member(resolver: Resolving, module: Module, name: str) -> Lookup:
    file = resolver.files.source(module.paths[0])
    return _unbound_in(resolver, file.module, name) if file else NOT_KNOWN


def unbound_name(resolver: Resolving, file: SourceFile, name: str) -> Lookup:
    crates = resolver.files.derived(Crates)
    if name in PRELUDE:
        return Lookup((External(f"std.{name}"),))
    if crate := crates.crate(file.path, name):
        return Lookup(crate)
    # In the 2015 edition a `use` starts from the crate's root. A file outside any crate may be part of another file.
    package = crates.package_of(file.path)
    is_unsure = not package or package.edition == "2015" or not crates.roots(file.path)
    is_open = any(symbol.is_namespace and symbol.has(Trait.OPEN) for symbol in file.symbols)
    return NOT_KNOWN if is_unsure or is_open else _unbound_in(resolver, file.module, name)
