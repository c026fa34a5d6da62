"""The answers of JavaScript, and of TypeScript with it, to the shared resolver's questions."""

import re
from typing import ClassVar

from moss_review.languages.javascript import library, liveness, manifests, modules
from moss_review.languages.javascript.lowering import JavaScriptLowering
from moss_review.languages.javascript.state import DEFAULT
from moss_review.languages.javascript.syntax import ScriptSyntax
from moss_review.languages.language import (
    Checking,
    Files,
    Language,
    Library,
    Liveness,
    Modules,
    Resolving,
    Semantics,
    TypeSystem,
)
from moss_review.languages.lowering import Lowering
from moss_review.languages.spellings import contexts
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import NOT_KNOWN, NOT_THERE, Class, Function, Instance, Lookup, Values

OBJECT_MEMBERS = frozenset(
    "constructor prototype name length call apply bind toString toLocaleString valueOf hasOwnProperty __proto__".split()
)

ASSIGNMENT = re.compile(r"\s*=(?!=)")
FAULT_RULES = frozenset(
    "undefined-name missing-attribute bad-import bad-call bad-operation missing-await missing-key near-miss".split()
)


class JavaScriptModules(Modules):
    find_module = staticmethod(modules.find_module)
    module_words = staticmethod(modules.module_words)
    module_offers = staticmethod(modules.module_offers)
    files_naming = staticmethod(modules.files_naming)
    wildcard_offers = staticmethod(modules.wildcard_offers)
    wildcards_to_try = staticmethod(modules.wildcards_to_try)
    unbound_module_member = staticmethod(modules.unbound_module_member)
    unbound_name = staticmethod(library.unbound_name)

    def is_dependency(self, files: Files, specifier: str) -> bool:
        name, packages = manifests.split_specifier(specifier)[0], files.derived(modules.NpmPackages).by_folder.values()
        return any(name in package.dependencies for package in packages)


class JavaScriptTypes(TypeSystem):
    def definition_values(self, resolver: Resolving, symbol: Symbol) -> Values:
        if symbol.is_callable:
            return (Function(symbol, wrapped=symbol.has(Trait.RETYPED)),)
        return (Class(symbol),) if symbol.kind is Kind.CLASS else (Instance(symbol, exact=True),)

    def may_have_namesake(self, files: Files, method: Symbol) -> bool:
        """A member's name stands after a dot only where it is used, or assigned."""

        def definitions(text: str) -> int:
            places = contexts(text, method.name)
            return sum(not before.endswith(".") or bool(ASSIGNMENT.match(after)) for before, after in places)

        others = [path for path in files.containing(method.name) if path != method.path and modules.SUFFIX.search(path)]
        return definitions(files.text(method.path)) > 1 or any(files.sift([path], definitions) for path in others)

    def unbound_member(self, resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
        """Another file may add to an interface, or to a class through its prototype."""
        classes = [cls for cls in resolver.ancestors(owner.symbol) if isinstance(cls, Symbol)]
        is_open = any(
            cls.has(Trait.OPEN) or _may_hide(resolver.files, cls, name) or len(cls.file.named[cls.qualified]) > 1
            for cls in classes
        )
        is_inherent = name in OBJECT_MEMBERS and (isinstance(owner, Class) or name not in ("name", "length"))
        return NOT_KNOWN if is_open or is_inherent or _is_added(resolver.files, name) else NOT_THERE


class JavaScriptLibrary(Library):
    external_generic = staticmethod(library.generic)


class JavaScriptLiveness(Liveness):
    is_private = staticmethod(liveness.is_private)
    is_exported = staticmethod(liveness.is_exported)
    is_entry_point = staticmethod(liveness.is_entry_point)
    promised_names = staticmethod(liveness.promised_names)

    def is_test_file(self, path: str) -> bool:
        return bool(liveness.TEST_FILE.search(path))

    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        return symbol.has(Trait.TEST)


class JavaScript(Language):
    name = "javascript"
    checks = Language.checks | FAULT_RULES | {"sensitive-change", "tainted-flow"}
    lowering: ClassVar[type[Lowering]] = JavaScriptLowering
    syntax = ScriptSyntax

    semantics: ClassVar[Semantics] = Semantics(
        checking=Checking.ANNOTATED,
        enforces_privacy=True,
        sees_every_name=False,
        wildcards_bind_names=False,
        default_export=DEFAULT,
        absence_errors=frozenset({"ReferenceError"}),
        misfit_errors=frozenset({"TypeError"}),
        tolerated_misfits=frozenset({"missing", "surplus"}),
        protocol_methods={"construct": ("constructor",)},
    )
    modules = JavaScriptModules()
    types = JavaScriptTypes()
    library = JavaScriptLibrary()
    liveness = JavaScriptLiveness()

    def load_grammar(self) -> object:
        import tree_sitter_javascript

        return tree_sitter_javascript.language()

    @property
    def family(self) -> str:
        return JavaScript.name


def _may_hide(files: Files, cls: Symbol, name: str) -> bool:
    """Syntax that the grammar does not know may hide a member that its file spells, or a base in the header."""
    file = cls.file
    return bool(file.facts.damaged) and (name in files.text(file.path) or file.is_damaged(cls.line, cls.line))


def _is_added(files: Files, name: str) -> bool:
    paths = {*files.containing(f"prototype {name}"), *files.containing(f"declare module {name}")}
    scripts = filter(modules.SUFFIX.search, sorted(paths))
    return bool(files.sift(scripts, lambda text: f".prototype.{name}" in text or _augments(text, name)))


def _augments(text: str, name: str) -> bool:
    return any(name in block.partition("\n}")[0] for block in text.split("declare module")[1:])
