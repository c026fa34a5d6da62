"""Rust's answers to the shared resolver's questions."""

import re
from posixpath import basename, dirname

import tree_sitter_rust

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
from moss_review.languages.rust import crates, expressions, items, library, macros, members, paths
from moss_review.languages.rust.state import RustState, never_built_lines
from moss_review.languages.rust.syntax import RustSyntax
from moss_review.model.facts import Trait
from moss_review.model.settings import Settings
from moss_review.model.symbols import Symbol
from moss_review.model.values import External, Signature

TEST_FILE = re.compile(r"(^|/)(tests?|benches|testdata)/|(^|/|_)tests?\.rs$")
HANDLERS = {**paths.HANDLERS, **macros.HANDLERS, **expressions.HANDLERS, **items.HANDLERS}


class RustLowering(RustState):
    handlers = HANDLERS

    def lower_file(self) -> None:
        super().lower_file()
        paths.prefer_items(self)
        self.leave_out(never_built_lines(self.root))


class RustModules(Modules):
    find_module = staticmethod(crates.find_module)
    unbound_name = staticmethod(members.unbound_name)
    unbound_module_member = staticmethod(members.unbound_module_member)

    def module_words(self, path: str) -> list[str]:
        return [basename(dirname(path))] if path.endswith("/mod.rs") else super().module_words(path)


class RustTypes(TypeSystem):
    owner_of = staticmethod(members.owner_of)
    own_member = staticmethod(members.own_member)
    unbound_member = staticmethod(members.unbound_member)

    def constructors(self, resolver: Resolving, cls: Symbol) -> list[Signature] | None:
        fields = tuple(cls.definition.parameters)
        return [Signature(cls, fields)] if fields and not cls.has(Trait.RETYPED) else None


class RustLibrary(Library):
    string_type = "str"
    external_generic = staticmethod(library.external_generic)
    external_result = staticmethod(library.external_result)
    container_member = staticmethod(library.container_member)

    def is_sealed(self, external: External) -> bool:
        """A trait of this repository can give methods to any type, and a library's pointer can hold one of ours."""
        return False


class RustLiveness(Liveness):
    def is_test_file(self, path: str) -> bool:
        return bool(TEST_FILE.search(path))

    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        return symbol.has(Trait.TEST)

    def is_private(self, symbol: Symbol) -> bool:
        return not symbol.has(Trait.PUBLIC)

    def is_exported(self, resolver: Resolving, symbol: Symbol) -> bool:
        """Whatever is `pub` in a library, unless its manifest forbids publishing it."""
        found = resolver.files.derived(crates.Crates)
        package, roots = found.package_of(symbol.path), found.roots(symbol.path)
        libraries = [found.library(folder) for folder in found.folders_above(symbol.path)[:1]]
        is_in_library = any(root in libraries for root in roots) if roots else any(libraries)
        return symbol.has(Trait.PUBLIC) and (not package or (is_in_library and package.publish is not False))

    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        """An `allow(dead_code)` holds for all the modules below it. A test file in no crate is a sample."""
        found = resolver.files.derived(crates.Crates)
        if self.is_test_file(symbol.path) and not found.roots(symbol.path):
            return True
        above = map(resolver.files.source, found.lineage(symbol.path))
        modules = [*symbol.enclosing(), *(file.module for file in above if file)]
        is_kept = any(module.has(Trait.REGISTERED) for module in modules if module.is_namespace)
        # `write!` and `writeln!` expand to a call of this method.
        if symbol.is_member and symbol.name == "write_fmt":
            return True
        # Generic code runs a trait's methods without naming the `impl`, as a macro does with what it registers.
        return is_kept or symbol.has(Trait.REGISTERED) or symbol.is_namespace or is_listed_entry_point(symbol, settings)


class Rust(Language):
    name = "rust"
    lowering = RustLowering
    syntax = RustSyntax
    load_grammar = staticmethod(tree_sitter_rust.language)

    semantics = Semantics(
        checking=Checking.STATIC,
        types_make_values=True,
        explicit_receiver=True,
        coroutines_are_lazy=True,
        sees_every_name=False,
    )
    modules = RustModules()
    types = RustTypes()
    library = RustLibrary()
    liveness = RustLiveness()
