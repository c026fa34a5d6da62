"""Finds a project's settings without running `manage.py`.

A *root* is a module or class that sets one of the `MARKS`. The other *scopes* are what a root star-imports or inherits,
what star-imports or inherits a root, and the rest of a `settings` package.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from moss_review.languages.python.modules import module_words
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Module
from moss_review.resolve.codebase import Codebase

MARKS = ("INSTALLED_APPS", "ROOT_URLCONF")
STAR_IMPORT = re.compile(r"import[\s\\]*\*")
NEARBY = 80


def files_setting(code: Codebase, name: str) -> list[SourceFile]:
    """The files that may assign a setting. Hundreds of tests pass it as a keyword, and those are not parsed."""
    assigned = re.compile(rf"{name}(?<![.'\"]{name})[\w\t ,)]*(?::|[+]?=)")

    def may_assign(text: str) -> bool:
        return any(not _is_keyword(text, found) for found in assigned.finditer(text))

    paths = [path for path in code.containing(name) if path.endswith(".py")]
    test_cases = set(filter(code.is_test, code.containing(f"{name} override_settings class def self")))
    return code.load(code.sift([path for path in paths if path not in test_cases], may_assign))


def _is_keyword(text: str, found: re.Match[str]) -> bool:
    """As in `f(a, NAME=1)`. A statement may follow a comma too, but then hardly without a space before its `=`."""
    before = text[max(0, found.start() - NEARBY) : found.start()]
    return " " not in found[0] and not before.endswith("\n") and before.rstrip().endswith(("(", ","))


class SettingsModules:
    """Get it with `code.derived(SettingsModules)`."""

    def __init__(self, code: Codebase) -> None:
        self._code = code

    @cached_property
    def scopes(self) -> list[Symbol]:
        pending, found = list(self._roots()), dict[Symbol, None]()
        while pending:
            scope = pending.pop()
            if scope not in found:
                found[scope] = None
                pending += self._relatives(scope)
        return list(found)

    @cached_property
    def is_computed(self) -> bool:
        """Whether a module makes settings under names that it does not spell, as with `globals()`."""
        loaders = ("dynaconf", "split_settings")
        return any(
            scope.has(Trait.OPEN) or any(each.module.startswith(loaders) for _, each in scope.file.imports())
            for scope in self.scopes
        )

    @cached_property
    def takes_from_a_library(self) -> bool:
        """A bare name such as `local_settings` is a file that each deployment writes, and no library."""
        return any(
            isinstance(value, External) and "." in value.name
            for scope in self.scopes
            for wildcard in scope.file.facts.wildcards
            for value in self._code.resolver(scope.file).values(scope.file, wildcard)
        )

    def _roots(self) -> Iterator[Symbol]:
        for file in (file for mark in MARKS for file in files_setting(self._code, mark)):
            for scope in (file.module, *(child for child in file.module.children if child.kind is Kind.CLASS)):
                if any(child.name in MARKS and not self._is_a_copy(child) for child in scope.children):
                    yield scope

    def _is_a_copy(self, setting: Symbol) -> bool:
        """As `INSTALLED_APPS = settings.INSTALLED_APPS` is."""
        return any(setting.file.name_of(result) == setting.name for result in setting.definition.results)

    def _relatives(self, scope: Symbol) -> list[Symbol]:
        code, file = self._code, scope.file
        if scope.kind is Kind.CLASS:
            return [*code.inheritance.own_ancestors(scope), *code.inheritance.subclasses(scope)]
        files = code.load(self._star_imported(file))
        package, found, _ = f"/{file.path}".rpartition("/settings/")
        if found:
            files += self._python_files([path for path in code.source_paths if f"/{path}".startswith(package + found)])
        # Most files hold the word `settings`, so only those that are named like it, or lie beside it, are read.
        folder = file.path.removesuffix(basename(file.path))
        paths = code.containing(module_words(file.path)[0])
        nearby = [path for path in paths if "settings" in path or path == folder + basename(path)]
        importing = code.sift([path for path in nearby if path.endswith(".py")], STAR_IMPORT.search)
        files += [other for other in code.load(importing) if file.path in self._star_imported(other)]
        return [each.module for each in files]

    def _star_imported(self, file: SourceFile) -> list[str]:
        modules = [each for index in file.facts.wildcards for each in self._code.resolver(file).values(file, index)]
        return [path for module in modules if isinstance(module, Module) for path in module.paths]

    def _python_files(self, paths: list[str]) -> list[SourceFile]:
        return self._code.load(dict.fromkeys(path for path in paths if path.endswith(".py")))
