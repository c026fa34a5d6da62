"""A snapshot that can be asked what its names mean."""

import re
from collections.abc import Callable
from functools import cached_property

from moss_review.index.index import Index
from moss_review.index.snapshot import Snapshot
from moss_review.languages.language import Language
from moss_review.languages.language.context import Supplier
from moss_review.languages.plain import plain_file
from moss_review.languages.registry import language_name, language_named, language_of
from moss_review.model.diff import Tree
from moss_review.model.settings import Settings, matches
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.inheritance import Inheritance
from moss_review.resolve.resolver import Resolver

LONGEST_WRITTEN_LINE = 2000
TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|testdata|spec)/")
NOT_OURS = re.compile(
    r"(^|/)(_?vendor(ed)?|third[_-]?party|node_modules|site-packages|\.?venv|_*generated_*)/"
    r"|(_pb2(_grpc)?\.py|\.pb\.go|[._]gen(erated)?\.\w+|\.min\.js)$"
)
GENERATED_MARK = re.compile(rb"(?im)^\W{1,8}.{0,80}(@generated|do not edit|auto-?generated|generated (by|from|file))")


class Codebase(Snapshot):
    def __init__(
        self, tree: Tree, index: Index, settings: Settings, supplier: Callable[["Codebase"], Supplier]
    ) -> None:
        super().__init__(tree, index)
        self.settings = settings
        self.supplier = self.derived(supplier)
        self._resolvers: dict[str, Resolver] = {}
        self._plain_files: dict[str, SourceFile] = {}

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
        file = self.source(path)
        return file.principal(qualified) if file else None

    def is_test(self, path: str) -> bool:
        """Whether a file is part of the tests, their helpers and their data."""
        language = language_name(path)
        by_convention = (
            language_named(language).liveness.is_test_file(path) if language else bool(TEST_FOLDER.search(path))
        )
        return by_convention or matches(self.settings.tests, path)

    def is_test_code(self, symbol: Symbol) -> bool:
        """Some languages keep tests in the file that they test."""
        return self.is_test(symbol.path) or symbol.is_test_only

    def is_minified(self, path: str, line: int) -> bool:
        """A minifier reuses every short name, so nothing that we work out about such a line can be trusted."""
        return any(len(text) > LONGEST_WRITTEN_LINE for text in self.lines(path)[line - 1 : line])

    def is_generated(self, path: str) -> bool:
        """Whether a file is generated or vendored, so that nobody would act on advice about it."""
        if NOT_OURS.search(path) or matches(self.settings.generated, path):
            return True
        return language_of(path) is not None and bool(GENERATED_MARK.search(self.read(path)[:400]))
