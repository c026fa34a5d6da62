"""Where a snapshot's types and projects lie."""

import re
from abc import ABC, abstractmethod
from posixpath import basename, dirname
from typing import ClassVar

from moss_review.languages.language import Files
from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol


class TypeIndex(ABC):
    manifest: ClassVar[re.Pattern[str]]
    program: ClassVar[re.Pattern[str]]
    """What the manifest of a program says, and that of a library does not."""
    kindred: ClassVar[tuple[str, ...]]
    """The suffixes of other files that compile to a type of the file's name."""
    namespaces_nest: ClassVar[bool] = False

    def __init__(self, files: Files) -> None:
        self.files = files
        self.manifests: dict[str, list[str]] = {}
        self.kindred_names: set[str] = set()
        for path in files.paths:
            if self.manifest.search(path):
                self.manifests.setdefault(dirname(path), []).append(path)
            elif path.endswith(self.kindred):
                self.kindred_names.add(basename(path).partition(".")[0])

    @abstractmethod
    def has_namespace(self, namespace: str) -> bool: ...

    @abstractmethod
    def candidates(self, namespace: str, name: str) -> list[str]:
        """The files that may declare a type."""

    @abstractmethod
    def may_hide(self, name: str, near: str) -> bool:
        """Whether a type of this name may be declared where we cannot read it."""

    def is_standard(self, namespace: str) -> bool:
        return False

    def types(self, namespace: str, name: str) -> list[Symbol]:
        sources = filter(None, map(self.files.source, self.candidates(namespace, name)))
        return [each for source in sources for each in source.named.get(name, ()) if each.kind is Kind.CLASS]

    def is_unreadable(self, paths: list[str]) -> bool:
        return any(not source or source.facts.damaged for source in map(self.files.source, paths))

    def project_of(self, path: str) -> str | None:
        while path:
            if (path := dirname(path)) in self.manifests:
                return path
        return None

    def nearest(self, types: list[Symbol], near: str) -> list[Symbol]:
        """Projects of one repository may each have a type of the same full name."""
        projects = [self.project_of(cls.path) for cls in types]
        own = self.project_of(near)
        return [cls for cls, project in zip(types, projects, strict=True) if project == own] or types

    def is_program(self, path: str) -> bool:
        project = self.project_of(path)
        manifests = [] if project is None else self.manifests[project]
        return any(self.program.search(self.files.text(manifest)) for manifest in manifests)
