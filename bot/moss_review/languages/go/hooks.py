"""Go's answers to the shared resolver's questions."""

import re
from posixpath import basename, dirname

import tree_sitter_go

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.go import definitions, expressions, packages
from moss_review.languages.go.syntax import GoSyntax
from moss_review.languages.language import (
    Checking,
    Language,
    Library,
    Liveness,
    Modules,
    Resolving,
    Semantics,
    TypeSystem,
    is_listed_entry_point,
)
from moss_review.model.facts import Kind
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_KNOWN, NOT_THERE, Class, External, Function, Instance, Lookup

TEST_FILE = re.compile(r"_test\.go$|(^|/)testdata/")
TEST_NAME = re.compile(r"(Test|Benchmark|Fuzz|Example)(?![a-z])")
UNIMPORTABLE = re.compile(r"(^|/)(internal|testdata)/|_test\.go$")
TOOL_FILE = re.compile(r"(^|/)(testdata|magefiles)/|(^|/)mage(file)?\.go$")


class GoLowering(BlockLowering):
    handlers = expressions.HANDLERS | definitions.HANDLERS


class GoModules(Modules):
    find_module = staticmethod(packages.find_module)
    module_of = staticmethod(packages.module_of)
    module_offers = staticmethod(packages.module_offers)
    files_naming = staticmethod(packages.files_naming)
    files_defining = staticmethod(packages.files_defining)
    unbound_name = staticmethod(packages.unbound_name)
    unbound_module_member = staticmethod(packages.unbound_module_member)

    def module_words(self, path: str) -> list[str]:
        return [basename(dirname(path))] if "/" in path else []

    def wildcard_offers(self, file: SourceFile, name: str) -> bool:
        return packages.is_public_name(name) and packages.module_offers(file, name)


class GoTypes(TypeSystem):
    def own_member(self, resolver: Resolving, cls: Symbol, name: str) -> Lookup | None:
        """Any file of the package may declare a method for the type."""
        field = resolver.scope_member(cls, name)
        if field is not None or cls.is_local:
            return field
        files = packages.defining_siblings(resolver.files, cls.file, name)
        methods = tuple(method for file in files for method in file.named.get(f"{cls.name}.{name}", ()))
        return Lookup(tuple(map(Function, methods)), methods) if methods else None

    def constructors(self, resolver: Resolving, cls: Symbol) -> None:
        """A struct is made by a literal, not by a call."""

    def unbound_member(self, resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
        classes = [cls for cls in resolver.ancestors(owner.symbol) if isinstance(cls, Symbol)]
        files = [file for cls in classes for file in packages.siblings(resolver.files, cls.file, name)]
        return NOT_KNOWN if packages.may_hide(files) else NOT_THERE


class GoLibrary(Library):
    def external_base_has(self, base: External, name: str) -> bool | None:
        return None if packages.is_public_name(name) else False


class GoLiveness(Liveness):
    def is_test_file(self, path: str) -> bool:
        return bool(TEST_FILE.search(path))

    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        return symbol.kind in (Kind.FUNCTION, Kind.METHOD) and bool(TEST_NAME.match(symbol.name))

    def is_private(self, symbol: Symbol) -> bool:
        return not packages.is_public_name(symbol.name)

    def is_exported(self, resolver: Resolving, symbol: Symbol) -> bool:
        """Any library may call a public method, through an interface or by reflection."""
        return not self.is_private(symbol) and (symbol.is_member or _is_importable(symbol.file))

    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        is_test = self.is_test_file(symbol.path) and self.is_test(resolver, symbol)
        return is_test or bool(TOOL_FILE.search(symbol.path)) or is_listed_entry_point(symbol, settings)

    def promised_names(self, resolver: Resolving, file: SourceFile) -> list[str]:
        """Programs have importable packages too, so only the one at a module's root counts as a promise."""
        module = resolver.files.derived(packages.ModuleRoots).modules.get(dirname(file.path), "")
        if "." not in module or not _is_importable(file):
            return []
        return [
            name
            for name in file.module.definition.bindings
            if packages.is_public_name(name) and packages.module_offers(file, name)
        ]


class Go(Language):
    name = "go"
    checks = Language.checks | {"sensitive-change"}
    lowering = GoLowering
    syntax = GoSyntax
    load_grammar = staticmethod(tree_sitter_go.language)

    semantics = Semantics(
        checking=Checking.STATIC,
        types_make_values=True,
        explicit_receiver=True,
        enforces_privacy=True,
        counts_results=True,
        has_subtypes=False,
    )
    modules = GoModules()
    types = GoTypes()
    library = GoLibrary()
    liveness = GoLiveness()


def _is_importable(file: SourceFile) -> bool:
    return file.facts.package != "main" and not UNIMPORTABLE.search(file.path)
