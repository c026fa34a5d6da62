"""A snapshot that can be asked what its names mean."""

from collections.abc import Callable
from functools import cached_property

from moss_review.index.index import Index
from moss_review.index.machine_made import says_generated
from moss_review.index.snapshot import Snapshot
from moss_review.languages.language import Language
from moss_review.languages.language.context import Supplier
from moss_review.languages.plain import plain_file
from moss_review.languages.registry import language_name, language_named, language_of
from moss_review.model.diff import Tree
from moss_review.model.facts import MODULE_NAME
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.settings import Settings, matches
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.inheritance import Inheritance
from moss_review.resolve.resolver import Resolver


class Codebase(Snapshot):
    def __init__(
        self, tree: Tree, index: Index, settings: Settings, supplier: Callable[["Codebase"], Supplier]
    ) -> None:
        super().__init__(tree, index)
        self.settings = settings
        self.was_hand_written: Callable[[str], bool] = lambda path: False
        """A review sets it, so that a header or a folder which the change chose silences nothing."""
        self.supplier = self.derived(supplier)
        self._resolvers: dict[str, Resolver] = {}
        self._plain_files: dict[str, SourceFile] = {}
        self._tests: dict[str, bool] = {}
        self._says_generated: dict[str, bool] = {}

    def resolver(self, file: SourceFile) -> Resolver:
        return self._resolvers.get(file.language) or self.resolver_named(file.language)

    def resolver_named(self, language: str) -> Resolver:
        family = language_named(language).family
        shared = self._resolvers.get(family) or Resolver(self, language_named(family))
        self._resolvers[family] = self._resolvers[language] = shared
        return shared

    def language(self, file: SourceFile) -> Language:
        return language_named(file.language)

    def plain_file(self, path: str) -> SourceFile:
        """A file as mere text, with its module as its only symbol."""
        if path not in self._plain_files:
            self._plain_files[path] = plain_file(path, self.text(path).count("\n") + 1)
        return self._plain_files[path]

    @cached_property
    def inheritance(self) -> Inheritance:
        return Inheritance(self)

    def symbol(self, path: str, qualified: str) -> Symbol | None:
        is_plain = qualified == MODULE_NAME and path in self.paths and not language_name(path)
        file = self.plain_file(path) if is_plain else self.source(path)
        return file.principal(qualified) if file else None

    def is_test(self, path: str) -> bool:
        """Whether a file is part of the tests, their helpers and their data."""
        if path not in self._tests:
            language = language_name(path)
            by_convention = (
                language_named(language).liveness.is_test_file(path) if language else is_kind(path, PathKind.TEST)
            )
            self._tests[path] = by_convention or matches(self.settings.tests, path)
        return self._tests[path]

    def is_test_code(self, symbol: Symbol) -> bool:
        """Some languages keep tests in the file that they test."""
        return self.is_test(symbol.path) or symbol.is_test_only

    def is_generated(self, path: str) -> bool:
        """Whether a file is generated or vendored, so that nobody would act on advice about it."""
        if matches(self.settings.generated, path):
            return True
        if path not in self._says_generated:
            looks_it = is_kind(path, PathKind.NOT_OURS) or (language_of(path) and says_generated(self.unmasked(path)))
            self._says_generated[path] = bool(looks_it)
        return self._says_generated[path] and not self.was_hand_written(path)
