"""What a language knows of code outside the repository: its standard library and its containers."""

from typing import ClassVar

from moss_review.languages.language.context import Resolving
from moss_review.model.facts import Call, ExprId
from moss_review.model.symbols import SourceFile
from moss_review.model.values import (
    ANYTHING,
    Container,
    External,
    Lookup,
    Values,
)


class Library:
    string_type: ClassVar[str] = "string"
    self_type: ClassVar[External | None] = None
    """The declared result of a method that returns an instance of its receiver's class."""
    reflection_words: ClassVar[tuple[str, ...]] = ()
    """A file that looks members up by computed names holds one of these."""

    class_keepers: ClassVar[frozenset[str]] = frozenset()
    """The functions that give a copy of their first argument, or its class."""
    class_member: ClassVar[str] = ""
    """The member that holds an instance's class."""

    def external_base_has(self, base: External, name: str) -> bool | None:
        """Whether a library class gives its subclasses this member, or None if that is not known."""
        return None

    def external_member(self, owner: External, name: str) -> Lookup:
        return Lookup((External(f"{owner.name}.{name}"),))

    def external_result(self, resolver: Resolving, callee: External, file: SourceFile, call: Call) -> Values:
        return (External(f"{callee.name}()"),)

    def external_instances(self, annotation: External) -> Values:
        return (External(f"{annotation.name}()"),)

    def external_generic(self, resolver: Resolving, owner: External, file: SourceFile, keys: list[ExprId]) -> Values:
        """A library name with a subscript, such as `list[Order]`."""
        return (External(f"{owner.name}[]"),)

    def container_member(self, container: Container, name: str) -> Lookup:
        return Lookup(ANYTHING)

    def is_sealed(self, external: External) -> bool:
        """Whether a library value is certainly not an object of this repository."""
        return "(" not in external.name
