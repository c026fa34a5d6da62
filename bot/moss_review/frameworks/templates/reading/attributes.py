"""The attributes that a template reads, each with the classes of the repository that it is read from."""

from collections.abc import Iterator
from posixpath import basename

from msgspec import Struct

from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.variables import Variables
from moss_review.frameworks.templates.reading.views import NAME_SUFFIXES
from moss_review.languages.documents.template.outline import CALLED, ELEMENT, Read
from moss_review.model.symbols import Symbol
from moss_review.model.values import NULL, Class, Instance, Lookup
from moss_review.resolve.codebase import Codebase


class TemplateAttribute(Struct, frozen=True):
    path: str
    read: Read
    position: int
    """Among the read's names."""

    @property
    def name(self) -> str:
        return self.read.names[self.position]

    def owners(self, code: Codebase) -> tuple[list[Symbol], bool]:
        """The classes, and whether it can be read from nothing else."""
        values = code.derived(Variables).values(self.path, self.read.origin_at(self.position))
        present = [value for value in values if value is not NULL]
        classes = [value.symbol for value in present if isinstance(value, Instance | Class)]
        return list(dict.fromkeys(classes)), bool(classes) and len(classes) == len(present)

    def is_named_after(self, cls: Symbol) -> bool:
        """Whether its owner has a class's name, as `current_user` has, or is the `object` of that class's page."""
        owner = self.read.names[self.position - 1]
        if owner == "object":
            owner = basename(self.path).partition(".")[0]
            for suffix in (*NAME_SUFFIXES.values(), "_edit"):
                owner = owner.removesuffix(suffix)
        words = owner.lower().split("_")
        return any("".join(words[start:]) == cls.name.lower() for start in range(len(words)))


def attributes_in(code: Codebase, path: str, name: str | None = None) -> Iterator[TemplateAttribute]:
    for read in code.derived(Outlines).of(path).reads:
        for position, each in enumerate(read.names[1:], 1):
            if each not in (CALLED, ELEMENT) and name in (None, each):
                yield TemplateAttribute(path, read, position)


def member_of(code: Codebase, cls: Symbol, name: str) -> Lookup:
    return code.resolver(cls.file).member((Instance(cls),), name)
