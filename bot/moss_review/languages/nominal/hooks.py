"""The answers that Java and C# both give to the shared resolver."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar

from moss_review.languages.language import (
    Checking,
    Library,
    Liveness,
    Modules,
    Resolving,
    Semantics,
    TypeSystem,
    is_listed_entry_point,
)
from moss_review.languages.nominal.layout import TypeIndex
from moss_review.languages.nominal.lowering import NAMESPACE, SUPERCLASS
from moss_review.model.facts import ExprId, Import, Kind, Shape, Trait
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ANYTHING,
    NOT_KNOWN,
    NOT_THERE,
    Class,
    Container,
    External,
    Instance,
    Lookup,
    Module,
    Signature,
    Values,
    union,
)

NOMINAL = Semantics(checking=Checking.NOMINAL, sees_every_name=False, wildcards_bind_names=False)
REFLECTING = frozenset(
    "getMethods getDeclaredMethods GetMethod GetMethods GetRuntimeMethods DeclaredMethods GetProperties".split()
)
"""A file that lists methods may call any of its own by a computed name."""
INERT_MARKS = frozenset(
    "Deprecated Obsolete SafeVarargs Nullable NonNull Nonnull NotNull Pure MethodImpl DebuggerStepThrough".split()
)


def namespace_of(cls: Symbol) -> str:
    found = cls.file[cls.definition.options.get(NAMESPACE, 0)]
    return found.module if isinstance(found, Import) else ""


def marks_of(symbol: Symbol) -> set[str]:
    return set(map(symbol.file.name_of, symbol.definition.decorators))


def is_marked(symbol: Symbol, *modifiers: str) -> bool:
    return any(modifier in symbol.definition.options for modifier in modifiers)


def lookup_of_types(types: Sequence[Symbol]) -> Lookup:
    """The first part of a partial class stands for all of them."""
    firsts = {(namespace_of(cls), variables_of(cls), is_marked(cls, "partial") or cls): cls for cls in reversed(types)}
    return Lookup(tuple(map(Class, reversed(firsts.values()))), tuple(types))


def variables_of(cls: Symbol) -> int:
    return sum(option.startswith("<") for option in cls.definition.options)


class NominalModules(Modules):
    layout: ClassVar[type[TypeIndex]]
    standard_types: ClassVar[frozenset[str]]
    """The library's types that need no import, or that projects declare only until their platform has them."""

    @abstractmethod
    def own_namespaces(self, file: SourceFile) -> list[str]:
        """The namespaces whose types a file sees with no import, nearest first."""

    def opened(self, resolver: Resolving, file: SourceFile) -> Values:
        """The namespaces and classes all of whose names a file imports."""
        return tuple(value for expr in file.facts.wildcards for value in resolver.values(file, expr))

    def opened_namespaces(self, resolver: Resolving, file: SourceFile) -> list[str]:
        return [imported.module for _, imported in file.wildcards() if not imported.name]

    def unbound_name(self, resolver: Resolving, file: SourceFile, name: str) -> Lookup:
        layout, own = resolver.files.derived(self.layout), self.own_namespaces(file)
        for namespace in own:
            if found := self._in_namespaces(layout, [namespace], name, file.path):
                return found
            if layout.has_namespace(inner := f"{namespace}.{name}".lstrip(".")) and layout.namespaces_nest:
                return Lookup((Module(inner, ()),))
        imported = self.opened_namespaces(resolver, file)
        if found := self._in_namespaces(layout, imported, name, file.path):
            return found
        if name in self.standard_types:
            return Lookup((External(name),))
        opened = self.opened(resolver, file)
        members = [resolver.member((each,), name) for each in opened if isinstance(each, Class)]
        is_hidden = any(not isinstance(each, Class | Module) for each in opened)
        if statics := [each for each in members if each.symbols]:
            merged = Lookup.merge(statics)
            return Lookup(merged.values, merged.symbols, merged.partial or is_hidden)
        if layout.has_namespace(name):
            return Lookup((Module(name, ()),))
        is_unsure = is_hidden or not all(each.absent for each in members) or layout.may_hide(name, file.path)
        return NOT_KNOWN if is_unsure else NOT_THERE

    def _in_namespaces(self, layout: TypeIndex, namespaces: Iterable[str], name: str, near: str) -> Lookup | None:
        types = [cls for each in namespaces for cls in layout.types(each, name) if namespace_of(cls) == each]
        if any(layout.is_standard(namespace_of(cls)) for cls in types):
            # It stands in for the library's own on older platforms.
            return NOT_KNOWN
        return lookup_of_types(layout.nearest(list(dict.fromkeys(types)), near)) if types else None

    def unbound_module_member(self, resolver: Resolving, module: Module, name: str) -> Lookup:
        """A generator or a library may add to any namespace."""
        layout, inner = resolver.files.derived(self.layout), f"{module.name}.{name}"
        found = self._in_namespaces(layout, [module.name], name, "")
        return found or (Lookup((Module(inner, ()),)) if layout.has_namespace(inner) else NOT_KNOWN)


class NominalTypes(TypeSystem):
    universal_members: ClassVar[frozenset[str]]
    enum_members: ClassVar[frozenset[str]]

    def is_open(self, cls: Symbol) -> bool:
        """Whether it may have members that its source does not show."""
        return cls.has(Trait.OPEN) or cls.file.is_damaged(cls.lines[0], cls.lines[-1])

    def _lineage(self, resolver: Resolving, cls: Symbol) -> list[Symbol]:
        owns = [each for each in resolver.ancestors(cls) if isinstance(each, Symbol)]
        return [part for each in owns for part in self.parts_of(resolver, each)]

    def own_member(self, resolver: Resolving, cls: Symbol, name: str) -> Lookup | None:
        parts = self.parts_of(resolver, cls)
        found = [(part.file, binding) for part in parts for binding in part.definition.bindings.get(name, ())]
        if not found:
            return None
        values = union(resolver.values(file, binding.value) for file, binding in found)
        if any(self.may_overload(part, name) for part in parts):
            values = union([values, ANYTHING])
        symbols = tuple(file.symbols[binding.definition] for file, binding in found if binding.definition)
        return Lookup(values, symbols, partial=not symbols)

    def may_overload(self, cls: Symbol, name: str) -> bool:
        """Whether a class may have more methods of a name than its source shows."""
        return self.is_given_to_all(cls, name) or cls.file.is_damaged(cls.lines[0], cls.lines[-1])

    def type_arity(self, cls: Symbol) -> int:
        return variables_of(cls)

    def is_given_to_all(self, cls: Symbol, name: str) -> bool:
        return name in self.universal_members or (is_marked(cls, "enum") and name in self.enum_members)

    def unbound_member(self, resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
        is_given = self.is_given_to_all(owner.symbol, name)
        return NOT_KNOWN if is_given or any(map(self.is_open, self._lineage(resolver, owner.symbol))) else NOT_THERE

    def constructors(self, resolver: Resolving, cls: Symbol) -> list[Signature] | None:
        parts = self.parts_of(resolver, cls)
        is_unread = any(not each.definition for part in parts for each in part.definition.bindings.get(cls.name, ()))
        if is_unread or cls.has(Trait.INTERFACE) or any(map(self.is_open, parts)):
            return None
        makers = [child for part in parts for child in part.children if child.has(Trait.CONSTRUCTOR)]
        makers += [part for part in parts if part.definition.parameters]
        found = [Signature(maker, tuple(maker.definition.parameters)) for maker in makers]
        if not found or is_marked(cls, "struct"):
            found.append(Signature(cls, ()))
        return found

    def enforces_abstract(self, resolver: Resolving, cls: Symbol) -> bool:
        """A library's class among the ancestors may carry any method out."""
        lineage = self._lineage(resolver, cls)
        superclasses = [
            resolver.values(each.file, each.definition.options[SUPERCLASS])
            for each in lineage
            if SUPERCLASS in each.definition.options
        ]
        return (
            not any(part.has(Trait.ABSTRACT, Trait.INTERFACE) for part in self.parts_of(resolver, cls))
            and not any(map(self.is_open, lineage))
            and all(isinstance(value, Class) for values in superclasses for value in values)
        )

    def must_override(self, method: Symbol) -> bool:
        is_declared = is_marked(method, "override") or "Override" in marks_of(method)
        is_accessor = bool(method.parent and is_marked(method.parent, "record") and not method.definition.parameters)
        return is_declared and not is_accessor and method.name not in self.universal_members


class NominalLibrary(Library):
    library_interfaces: ClassVar[Mapping[str, Collection[str]]]
    """Common bases, with all the members that they have."""
    containers: ClassVar[Mapping[str, Shape]]
    element_getters: ClassVar[frozenset[str]]

    def external_base_has(self, base: External, name: str) -> bool | None:
        known = self.library_interfaces.get(base.name.rpartition(".")[2])
        return None if known is None or name in known else False

    def external_generic(self, resolver: Resolving, owner: External, file: SourceFile, keys: list[ExprId]) -> Values:
        if owner.name.endswith(")"):
            return ANYTHING
        shape = self.containers.get(owner.name.rpartition(".")[2])
        if not shape or not keys:
            return (owner,)
        return (Container(Shape.TYPE, ((Container(shape, tuple(resolver.instances(file, key) for key in keys)),),)),)

    def external_instances(self, annotation: External) -> Values:
        return ANYTHING if annotation.name == "dynamic" else super().external_instances(annotation)

    def external_member(self, owner: External, name: str) -> Lookup:
        """A library's generic method may give back anything."""
        return Lookup(ANYTHING) if "(" in owner.name else super().external_member(owner, name)

    def container_member(self, container: Container, name: str) -> Lookup:
        return Lookup((Container(Shape.CALLABLE, container.parts[-1:]),) if name in self.element_getters else ANYTHING)


class NominalLiveness(Liveness):
    test_file: ClassVar[re.Pattern[str]]
    test_mark: ClassVar[re.Pattern[str]]
    conventional: ClassVar[re.Pattern[str]]
    """The methods that the platform or a framework finds by their name."""

    def __init__(self, modules: NominalModules, types: NominalTypes, library: NominalLibrary) -> None:
        self.modules, self.types, self.library = modules, types, library

    def is_test_file(self, path: str) -> bool:
        return bool(self.test_file.search(path))

    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        return symbol.kind is Kind.METHOD and any(map(self.test_mark.fullmatch, marks_of(symbol)))

    def is_private(self, symbol: Symbol) -> bool:
        return symbol.has(Trait.PRIVATE)

    def is_exported(self, resolver: Resolving, symbol: Symbol) -> bool:
        chain = [symbol, *symbol.enclosing()][:-1]
        is_visible = all(
            is_marked(each, "public", "protected", "partial") or (each.parent and each.parent.has(Trait.INTERFACE))
            for each in chain
        )
        return is_visible and not resolver.files.derived(self.modules.layout).is_program(symbol.path)

    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        """Frameworks find code by its annotations, its bases and its name."""
        if marks_of(symbol) - INERT_MARKS or is_listed_entry_point(symbol, settings):
            return True
        if symbol.kind is Kind.CLASS:
            is_scanned = bool(symbol.definition.bases) and not self.is_private(symbol)
            return is_scanned or any(self._is_found_by_platform(child) for child in symbol.children)
        if not (cls := symbol.parent) or cls.kind is not Kind.CLASS:
            return False
        if self.conventional.fullmatch(symbol.name) and not (symbol.has(Trait.PRIVATE) and symbol.name[1:3] == "et"):
            return True
        if not REFLECTING.isdisjoint(symbol.file.facts.mentions):
            return True
        if is_marked(symbol, "override", "partial", "extern", "native") or symbol.name in self.types.universal_members:
            return True
        bases = [base for base in resolver.ancestors(cls) if not isinstance(base, Symbol)]
        may_be_hook = any(not base or self.library.external_base_has(base, symbol.name) is not False for base in bases)
        is_action = is_marked(symbol, "public") and cls.name.endswith("Controller")
        return (may_be_hook and not self.is_private(symbol)) or is_action

    def _is_found_by_platform(self, member: Symbol) -> bool:
        """Whether a member is reached without its class being named."""
        if member.kind is Kind.CLASS:
            return any(map(self._is_found_by_platform, member.children))
        is_start = member.name.lower() == "main"
        return is_start or is_marked(member, "this") or bool(marks_of(member) - INERT_MARKS - {"Override"})
