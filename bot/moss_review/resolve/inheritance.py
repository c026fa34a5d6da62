"""Subclasses and overrides, which only a search can find."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from moss_review.index.budget import Budget
from moss_review.model.facts import Role, Trait, Typed
from moss_review.model.links import Link
from moss_review.model.symbols import Symbol
from moss_review.model.values import External, Instance
from moss_review.resolve.references import ReferenceSearch, nominated

if TYPE_CHECKING:
    from moss_review.resolve.codebase import Codebase

NEARBY = 30
"""How many expressions may lie between a variable's type and the end of its value."""
MOST_SEARCHED = 60


class Inheritance:
    def __init__(self, code: "Codebase") -> None:
        self._code = code
        self._direct: dict[Symbol, list[Symbol]] = {}

    def own_ancestors(self, cls: Symbol) -> list[Symbol]:
        """The class, then those of its ancestors that this repository defines."""
        return [ancestor for ancestor in self._code.resolver(cls.file).ancestors(cls) if isinstance(ancestor, Symbol)]

    def subclasses(self, cls: Symbol) -> list[Symbol]:
        """At any depth."""
        family, known = [cls], {cls}
        for member in family:
            direct = self.direct_subclasses(member)
            family += [subclass for subclass in direct if subclass not in known]
            known.update(direct)
        return family[1:]

    def direct_subclasses(self, cls: Symbol) -> list[Symbol]:
        if cls not in self._direct:
            search = ReferenceSearch(self._code, cls, Budget(), as_base=True)
            self._direct[cls] = [use.file.symbols[use.context] for use in search if use.role is Role.BASE]
        return self._direct[cls]

    def implementers(self, interface: Symbol) -> list[Symbol]:
        """The classes that conform to an interface by shape, as far as passing, assigning or returning one shows."""
        declared = (
            [use for use in self._references(interface) if use.role is Role.TYPE]
            if interface.has(Trait.INTERFACE) and not self._code.language(interface.file).semantics.has_overloads
            else []
        )
        found = [cls for use in declared for cls in self._assigned_as(use) if cls is not interface]
        for function in dict.fromkeys(use.source for use in declared if use.source.is_callable):
            for use in self._references(function):
                found += self._passed_as(interface, use) if use.is_certain else []
        return list(dict.fromkeys(found))

    def _references(self, symbol: Symbol) -> ReferenceSearch:
        return ReferenceSearch(self._code, symbol, Budget(), finds_mixins=False)

    def _assigned_as(self, use: Link) -> Iterator[Symbol]:
        """The classes of what a function with this result type returns, or a variable of this type starts with."""
        file, scope = use.file, use.file.symbols[use.mention.scope] if use.mention else use.source
        given = list(scope.definition.results) if scope.definition.annotation == use.expr else []
        typed = [each for _, each in file.each(Typed, range(use.expr, use.expr + NEARBY))]
        given += [each.value for each in typed if each.annotation == use.expr]
        values = [value for expr in given for value in self._code.resolver(file).values(file, expr)]
        return (value.symbol for value in values if isinstance(value, Instance) and value.exact)

    def conformed(self, method: Symbol) -> list[Symbol]:
        """Where only shape ties a type to an interface, the interface methods that this one carries out."""
        resolver = self._code.resolver(method.file)
        if resolver.language.semantics.has_subtypes or not (cls := resolver.language.types.owner_of(resolver, method)):
            return []
        return [
            symbol
            for file in self._code.load(nominated(self._code, method.file, method.name)[:MOST_SEARCHED])
            for symbol in file.symbols
            if symbol.name == method.name and symbol.parent and cls in self.implementers(symbol.parent)
        ]

    def _passed_as(self, interface: Symbol, use: Link) -> Iterator[Symbol]:
        resolver, call = self._code.resolver(use.file), use.call
        for signature in (call and resolver.signatures(resolver.callees(use.file, call))) or ():
            for position, parameter in enumerate(signature.parameters):
                if call and Instance(interface) in resolver.instances(signature.symbol.file, parameter.annotation):
                    given = resolver.values(use.file, call.argument(position, parameter.name))
                    yield from (value.symbol for value in given if isinstance(value, Instance))

    def may_stand_in(self, cls: Symbol, declared: Symbol) -> bool:
        """Whether a value declared as one class may get its members from another."""
        return declared.has(Trait.INTERFACE) or declared in self.own_ancestors(cls) or self.are_mixed(cls, declared)

    def are_mixed(self, cls: Symbol, other: Symbol) -> bool:
        """Whether neither inherits from the other, but some class inherits from both."""
        if cls in self.own_ancestors(other) or other in self.own_ancestors(cls):
            return False
        # Either side's subclasses would show it, and the one that fewer files name is cheaper to search.
        rare, common = sorted((cls, other), key=lambda each: len(self._code.containing(each.name)))
        return any(common in self.own_ancestors(subclass) for subclass in self.subclasses(rare))

    def library_may_have(self, member: Symbol) -> bool:
        """Whether a base of its class that we cannot read may have a member of its name."""
        resolver = self._code.resolver(member.file)
        cls, has = resolver.language.types.owner_of(resolver, member), resolver.language.library.external_base_has
        bases = resolver.ancestors(cls) if cls else ()
        return any(
            base is None or (isinstance(base, External) and has(base, member.name) is not False) for base in bases
        )

    def extends_external(self, cls: Symbol, value: External) -> bool:
        return External(value.name.removesuffix("()")) in self._code.resolver(cls.file).ancestors(cls)

    def overridden(self, method: Symbol) -> list[Symbol]:
        """The members of ancestors that a method replaces, nearest first."""
        resolver = self._code.resolver(method.file)
        cls = resolver.language.types.owner_of(resolver, method)
        found = (
            [resolver.language.types.own_member(resolver, base, method.name) for base in self.own_ancestors(cls)[1:]]
            if cls and resolver.language.semantics.has_subtypes
            else []
        )
        return [symbol for lookup in found if lookup for symbol in lookup.symbols]

    def overrides(self, method: Symbol) -> list[Symbol]:
        """What subclasses have in a method's place."""
        resolver = self._code.resolver(method.file)
        if not resolver.language.types.may_have_namesake(self._code, method):
            return []
        cls = resolver.language.types.owner_of(resolver, method)
        if not cls:
            return []
        subtypes = [
            *(self.subclasses(cls) if resolver.language.semantics.has_subtypes else ()),
            *self.implementers(cls),
        ]
        found = [resolver.member((Instance(subtype),), method.name) for subtype in subtypes]
        inherited = {method}
        if resolver.language.semantics.has_overloads:
            inherited.update(resolver.member((Instance(cls),), method.name).symbols)
        return list(dict.fromkeys(each for lookup in found for each in lookup.symbols if each not in inherited))
