"""Finds what a template's use of a library, tag, filter, global or macro stands for."""

from enum import Enum

from msgspec import Struct

from moss_review.frameworks.templates.reading.folders import Folders, python_files_with
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.registrations import (
    FLASK_METHODS,
    PROCESSORS,
    TABLES,
    Registration,
    Registrations,
)
from moss_review.frameworks.templates.reading.supplied import DJANGO_FILTERS, DJANGO_LIBRARIES, DJANGO_TAGS
from moss_review.languages.documents.template.outline import Dialect, TemplateUse, UseKind
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase


class Unfound(Enum):
    SUPPLIED = "the engine has it, or a library whose names are computed may"
    UNKNOWN = "the repository lacks it, and a package may have it"
    ABSENT = "nothing that the template can see has it"


class Found(Struct, frozen=True):
    place: Place
    registration: Registration | None = None
    parameters: tuple[str, ...] | None = None
    """A macro's."""


def django_has(library: str, use: TemplateUse) -> bool:
    return use.name in DJANGO_LIBRARIES[library][use.kind is UseKind.FILTER].split()


class Callees:
    def __init__(self, code: Codebase) -> None:
        self._code, self._outlines = code, code.derived(Outlines)
        self._registrations = code.derived(Registrations)

    def find(self, path: str, use: TemplateUse) -> Found | Unfound:
        if use.kind is UseKind.LIBRARY:
            paths = self._registrations.libraries.get(use.name)
            if paths:
                return Found(Place(paths[0], 1, 1))
            return Unfound.SUPPLIED if use.name in DJANGO_LIBRARIES else Unfound.UNKNOWN
        if self._outlines.of(path).dialect is Dialect.DJANGO:
            return self._loaded(path, use)
        if use.kind is UseKind.MACRO:
            return self._macro(self._code.derived(Folders).paths_of(use.source), use.name)
        if use.kind is UseKind.GLOBAL and use.name in self._outlines.of(path).macros:
            return self._macro([path], use.name)
        from moss_review.languages.documents.template.jinja import is_built_in

        return self.in_environment(use) or (Unfound.SUPPLIED if is_built_in(use) else Unfound.UNKNOWN)

    def libraries_with(self, use: TemplateUse) -> list[str]:
        """The libraries that a Django template could load to get a tag or filter."""
        holding = set(self._code.containing(use.name))
        own = [
            name
            for name, paths in self._registrations.libraries.items()
            if any(self._registered(file, use) for file in self._code.load(holding.intersection(paths)))
        ]
        return own + [name for name in DJANGO_LIBRARIES if django_has(name, use)]

    def _registered(self, file: SourceFile, use: TemplateUse) -> Found | None:
        found = [each for each in self._registrations.of(file) if (each.kind, each.name) == (use.kind, use.name)]
        return Found(found[-1].place, found[-1]) if found else None

    def _loaded(self, path: str, use: TemplateUse) -> Found | Unfound:
        """A later `load` hides an earlier one, and all of them hide the builtins."""
        loads = [
            each for each in self._outlines.of(path).uses if each.kind is UseKind.LIBRARY and each.line <= use.line
        ]
        names = [each.name for each in reversed(loads) if not each.arguments or use.name in each.arguments]
        paths: list[str | None] = []
        for name in (*names, *self._registrations.django_builtins):
            if name in DJANGO_LIBRARIES and django_has(name, use):
                return Unfound.SUPPLIED
            paths += self._registrations.libraries.get(name) or ([] if name in DJANGO_LIBRARIES else [None])
        is_built_in = use.name in (DJANGO_FILTERS if use.kind is UseKind.FILTER else DJANGO_TAGS)
        files = [self._code.source(each or "") for each in (*paths, *self._registrations.builtins)]
        for file in filter(None, files):
            if found := self._registered(file, use):
                return found
        if is_built_in or any(self._registrations.is_open(file) for file in files if file):
            return Unfound.SUPPLIED
        return Unfound.ABSENT if all(files) else Unfound.UNKNOWN

    def _macro(self, paths: list[str], name: str) -> Found | Unfound:
        outlines = {path: self._outlines.of(path) for path in paths}
        for path, outline in outlines.items():
            if macro := outline.macros.get(name):
                return Found(Place(path, macro.line, macro.line), None, macro.parameters if len(paths) == 1 else None)
        # A template also exports what its parent does.
        is_open = any(
            each.is_damaged or any(inclusion.tag == "extends" for inclusion in each.inclusions)
            for each in outlines.values()
        )
        return Unfound.SUPPLIED if is_open or not paths else Unfound.ABSENT

    def in_environment(self, use: TemplateUse) -> Found | None:
        for file in python_files_with(self._code, use.name, *FLASK_METHODS, *PROCESSORS, *TABLES):
            if found := self._registered(file, use):
                return found
        return None
