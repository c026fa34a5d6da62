"""C's answers to the shared resolver's questions."""

import re

import tree_sitter_c

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.c import declarations, expressions, linking, preprocessor
from moss_review.languages.c.syntax import CSyntax
from moss_review.languages.language import (
    Checking,
    Files,
    Language,
    Liveness,
    Modules,
    Resolving,
    Semantics,
    TypeSystem,
    is_listed_entry_point,
)
from moss_review.model.facts import MODULE, Facts, Kind, Trait
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol

TEST_FILE = re.compile(
    r"(?i)(^|/)((unit_?)?tests?|testdata|testsuite)/|(^|/)(test|check)[_-][^/]*$|(^|[/_-])tests?\.[ch]$"
)
TEST_NAME = re.compile(r"(?i)^test|_tests?$|^main$")
CPLUSPLUS = re.compile(rb"(?m)^\s*(namespace\s+\w*\s*\{|template\s*<|class\s+\w[\w\s]*[:{]|public:|@interface\b)")
BUILD_FILE = re.compile(r"(?i)(^|/)(makefile(\.\w+)?|cmakelists\.txt|meson\.build|build(\.bazel|\.zig)?)$")
BUILDS_LIBRARY = re.compile(r"library\s*\(|LIBRARIES\s*\+?=|-shared\b|\$\(AR\)|\bar\s+-?rc|Library\(")
MAIN = re.compile(r"\bmain\s*\(")


class CLowering(BlockLowering):
    handlers = expressions.HANDLERS | preprocessor.HANDLERS | declarations.HANDLERS

    def lower_file(self) -> None:
        if not self._is_cplusplus():
            super().lower_file()

    def facts(self) -> Facts:
        """A header in C++ is all syntax that the grammar does not know."""
        facts = super().facts()
        facts.damaged = [(1, self.definitions[MODULE].end_line)] if self._is_cplusplus() else facts.damaged
        return facts

    def _is_cplusplus(self) -> bool:
        text = self.root.text or b""
        return b"__cplusplus" not in text and bool(CPLUSPLUS.search(text))


def _is_library(files: Files) -> bool:
    programs = (path for path in linking.sources_with(files, "main") if not TEST_FILE.search(path))
    builds = (path for path in files.paths if BUILD_FILE.search(path))
    return any(BUILDS_LIBRARY.search(files.text(path)) for path in builds) or not any(
        MAIN.search(files.text(path)) for path in programs
    )


class CModules(Modules):
    find_module = staticmethod(linking.find_module)
    unbound_name = staticmethod(linking.unbound_name)

    def wildcard_offers(self, file: SourceFile, name: str) -> bool:
        return file.path.endswith(".h") or linking.is_linked(file, name)


class CTypes(TypeSystem):
    unbound_member = staticmethod(linking.unbound_member)

    def constructors(self, resolver: Resolving, cls: Symbol) -> None:
        """A struct is made by a literal, not by a call."""


class CLiveness(Liveness):
    def is_test_file(self, path: str) -> bool:
        return bool(TEST_FILE.search(path))

    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        return symbol.has(Trait.TEST) or (symbol.kind is Kind.FUNCTION and bool(TEST_NAME.search(symbol.name)))

    def is_private(self, symbol: Symbol) -> bool:
        return symbol.has(Trait.STATIC) and symbol.path.endswith(".c")

    def is_exported(self, resolver: Resolving, symbol: Symbol) -> bool:
        """What a library's headers name. Any header's constants and types may be there for completeness."""
        files = resolver.files
        if symbol.path.endswith(".h"):
            return not symbol.is_callable or files.derived(_is_library)
        is_declared = any(path.endswith(".h") for path in files.containing(symbol.name))
        return not self.is_private(symbol) and is_declared and files.derived(_is_library)

    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        """A system header may read a macro, as it does `_GNU_SOURCE`, and a generator may collect the tests."""
        is_switch = symbol.kind is Kind.CONSTANT and not symbol.definition.annotation and _precedes_include(symbol)
        return (
            is_switch
            or (self.is_test_file(symbol.path) and self.is_test(resolver, symbol))
            or is_listed_entry_point(symbol, settings)
            or linking.is_pasted(resolver.files, symbol.path, symbol.name, anywhere=not self.is_private(symbol))
        )


class C(Language):
    name = "c"
    lowering = CLowering
    syntax = CSyntax
    load_grammar = staticmethod(tree_sitter_c.language)

    semantics = Semantics(checking=Checking.STATIC, types_make_values=True, has_subtypes=False, sees_every_name=False)
    modules = CModules()
    types = CTypes()
    liveness = CLiveness()


def _precedes_include(symbol: Symbol) -> bool:
    return any(imported.line > symbol.line for _, imported in symbol.file.imports())
