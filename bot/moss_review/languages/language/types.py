"""How a language's classes get their members, their constructors and their duties."""

from moss_review.languages.language.context import Files, Resolving
from moss_review.model.facts import Call, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    NOT_KNOWN,
    Class,
    External,
    Function,
    Instance,
    Lookup,
    Signature,
    Values,
)


class TypeSystem:
    def owner_of(self, resolver: Resolving, member: Symbol) -> Symbol | None:
        """The class of a method or field."""
        if member.definition.owner:
            owners = resolver.values(member.file, member.definition.owner)
            return next((owner.symbol for owner in owners if isinstance(owner, Class)), None)
        return member.parent if member.is_member and member.parent is not member.file.module else None

    def parts_of(self, resolver: Resolving, cls: Symbol) -> list[Symbol]:
        """The declarations that together make a class, this one first."""
        return [cls]

    def extensions(self, resolver: Resolving, file: SourceFile, name: str) -> list[Symbol]:
        """The functions of this name that a file can call as if they were methods of their first argument."""
        return []

    def type_arity(self, cls: Symbol) -> int:
        """How many type arguments a class takes, where that tells it from others of its name."""
        return 0

    def unchecked_misfits(self, file: SourceFile, call: Call) -> frozenset[str]:
        """The kinds of misfit that the compiler would reject, but does not see in this call."""
        return frozenset()

    def is_given_to_all(self, cls: Symbol, name: str) -> bool:
        """Whether the language gives every class of this kind a member of this name."""
        return False

    def must_override(self, method: Symbol) -> bool:
        """Whether a method says that it replaces a base's, so that it is an error if it does not."""
        return False

    def may_inherit(self, files: Files, path: str, name: str) -> bool:
        """Whether a file's text could derive a class from this name, or give it another. A no saves parsing it."""
        return True

    def may_have_namesake(self, files: Files, method: Symbol) -> bool:
        """Whether the text of any file could define another member of this name. A no saves finding subclasses."""
        return True

    def own_member(self, resolver: Resolving, cls: Symbol, name: str) -> Lookup | None:
        """A member that the class itself declares."""
        return resolver.scope_member(cls, name)

    def unbound_member(self, resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
        """A member that none of the class's ancestors has."""
        return NOT_KNOWN

    def bound_member(self, resolver: Resolving, cls: Symbol, lookup: Lookup) -> Lookup:
        """What a member that `cls` declares turns into when it is looked up."""
        return lookup

    def definition_values(self, resolver: Resolving, symbol: Symbol) -> Values:
        """What a function's or class's name stands for, once its decorators have run."""
        return (Function(symbol, wrapped=symbol.has(Trait.RETYPED)),) if symbol.is_callable else (Class(symbol),)

    def constructors(self, resolver: Resolving, cls: Symbol) -> list[Signature] | None:
        """What making an instance takes, or None if that is not certain."""
        if cls.has(Trait.INTERFACE):
            return None
        for ancestor in resolver.ancestors(cls):
            if not isinstance(ancestor, Symbol) or ancestor.file.facts.damaged:
                return None
            if declared := [child for child in ancestor.children if child.has(Trait.CONSTRUCTOR)]:
                return [Signature(child, tuple(child.definition.parameters)) for child in declared]
        return [Signature(cls, ())]

    def enforces_abstract(self, resolver: Resolving, cls: Symbol) -> bool:
        """Whether a class that lacks an abstract method cannot be instantiated."""
        return True

    def error_ancestry(self, resolver: Resolving, error: Class | External) -> set[str] | None:
        """The names under which an error can be caught, or None if they are not all known."""
        return None
