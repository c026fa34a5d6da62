"""How a language finds modules, and the names that a file does not bind itself."""

from abc import ABC, abstractmethod

from moss_review.languages.language.context import Files, Resolving
from moss_review.model.facts import ExprId, Trait
from moss_review.model.symbols import SourceFile
from moss_review.model.values import (
    NOT_KNOWN,
    Lookup,
    Module,
    Values,
)


class Modules(ABC):
    @abstractmethod
    def find_module(self, files: Files, importer: str, specifier: str) -> Values: ...

    def module_words(self, path: str) -> list[str]:
        """An import of this file holds one of these words."""
        return [path.rpartition("/")[2].partition(".")[0]]

    def module_of(self, files: Files, path: str) -> Module:
        """The module that a file is, or is part of."""
        return Module(path, (path,))

    def package_around(self, files: Files, path: str) -> str | None:
        """A folder whose name any importer of this module must spell, unless it lies within that folder."""
        return None

    def files_naming(self, files: Files, path: str, name: str) -> list[str]:
        """The files that may refer to what this file offers under a name."""
        return files.containing(name)

    def module_offers(self, file: SourceFile, name: str) -> bool:
        """Whether importers can see what this file binds to a name."""
        return True

    def package_files(self, path: str) -> list[str]:
        """The files that may offer this file's names as their package's own."""
        return []

    def wildcard_offers(self, file: SourceFile, name: str) -> bool:
        """Whether importing everything from this file brings the name along."""
        return True

    def wildcards_to_try(self, resolver: Resolving, file: SourceFile, name: str) -> list[ExprId]:
        """A file's wildcards, in the order in which they are asked for a name."""
        return file.facts.wildcards[::-1]

    def files_defining(self, files: Files, module: Module, name: str) -> list[str]:
        """Of a module that is made of several files, those that may define a name."""
        holding = set(files.containing(name))
        return [path for path in module.paths if path in holding]

    def unbound_name(self, resolver: Resolving, file: SourceFile, name: str) -> Lookup:
        """A name that no scope of its file binds: a built-in, or another file's of the same package."""
        return NOT_KNOWN

    def unbound_module_member(self, resolver: Resolving, module: Module, name: str) -> Lookup:
        return NOT_KNOWN

    def supplied_name(self, resolver: Resolving, file: SourceFile, name: str) -> Lookup | None:
        """What a name that a module does not bind may become when it runs. None if nothing supplies it."""
        return NOT_KNOWN if file.module.has(Trait.OPEN) else None

    def may_gain_names(self, resolver: Resolving, file: SourceFile) -> bool:
        """Whether a library may add to a module, so that only the loss of one of its names is certain."""
        return False

    def passes_imports_on(self, path: str) -> bool:
        """Whether this file imports names for others to use, so that the import alone keeps them alive."""
        return False

    def is_dependency(self, files: Files, specifier: str) -> bool:
        """Whether a manifest names the package that an import asks for."""
        return False
