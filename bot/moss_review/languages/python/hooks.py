"""Python's answers to the shared resolver's questions."""

import re
from collections.abc import Callable

import tree_sitter_python

from moss_review.languages.language import Files, Language, Library, Liveness, Modules, Resolving, Semantics, TypeSystem
from moss_review.languages.python import (
    classes,
    decorators,
    library,
    liveness,
    manifests,
    module_hooks,
    modules,
    testing,
)
from moss_review.languages.python.lowering import PythonLowering
from moss_review.languages.python.parts import Parts
from moss_review.languages.python.syntax import PythonSyntax
from moss_review.model.documents import blanked
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Values

MANY_COMMENTS = re.compile(rb"""(#[^#\n]*+\n)((?:[ \t]*+(?:#(?!.*(?:"{3}|'{3})).*+|\r)?\n){200,}+)""")
"""The grammar looks past all of them at each one, which takes time by the square of their number."""


class PythonModules(Modules):
    find_module = staticmethod(modules.find_module)
    module_words = staticmethod(modules.module_words)
    package_around = staticmethod(modules.package_around)
    module_of = staticmethod(modules.module_of)
    package_files = staticmethod(modules.package_files)
    wildcard_offers = staticmethod(modules.wildcard_offers)
    unbound_module_member = staticmethod(modules.unbound_module_member)
    unbound_name = staticmethod(modules.unbound_name)
    supplied_name = staticmethod(module_hooks.supplied_name)
    may_gain_names = staticmethod(module_hooks.hands_name_to_library)

    def passes_imports_on(self, path: str) -> bool:
        return path.endswith("__init__.py")

    def is_dependency(self, files: Files, specifier: str) -> bool:
        return specifier.partition(".")[0] in files.derived(manifests.Dependencies)


class PythonTypes(TypeSystem):
    may_inherit = staticmethod(classes.may_inherit)
    may_have_namesake = staticmethod(classes.may_have_namesake)
    enforces_abstract = staticmethod(classes.enforces_abstract)
    error_ancestry = staticmethod(classes.error_ancestry)
    unbound_member = staticmethod(classes.unbound_member)
    bound_member = staticmethod(classes.bound_member)
    constructors = staticmethod(classes.constructors)

    def definition_values(self, resolver: Resolving, symbol: Symbol) -> Values:
        return (decorators.decorated(resolver, symbol),) if symbol.is_callable else (Class(symbol),)


class PythonLibrary(Library):
    string_type = "builtins.str"
    self_type = library.SELF
    class_keepers = frozenset({*library.SAME, "builtins.type"})
    class_member = "__class__"
    reflection_words = ("getattr",)
    external_member = staticmethod(library.member)
    external_result = staticmethod(library.result)
    external_instances = staticmethod(library.instances)
    external_generic = staticmethod(library.generic)
    container_member = staticmethod(library.container_member)
    is_sealed = staticmethod(library.is_sealed)

    def external_base_has(self, base: External, name: str) -> bool | None:
        members = classes.known_members(base.name)
        return None if members is None else name in members


class PythonLiveness(Liveness):
    is_test_file = staticmethod(testing.is_test_file)
    is_test = staticmethod(testing.is_test)
    is_private = staticmethod(liveness.is_private)
    is_exported = staticmethod(liveness.is_exported)
    is_entry_point = staticmethod(liveness.is_entry_point)
    is_in_program = staticmethod(liveness.is_in_program)
    promised_names = staticmethod(liveness.promised_names)


class Python(Language):
    name = "python"
    checks = frozenset(
        {"callers", "faults", "tests", "dead-code", "drift", "conventions", "performance", "security", "notes"}
    )
    lowering = PythonLowering
    syntax = PythonSyntax
    load_grammar = staticmethod(tree_sitter_python.language)

    semantics = Semantics(
        explicit_receiver=True,
        overrides_private=True,
        coroutines_are_lazy=True,
        absence_errors=frozenset({"ImportError", "ModuleNotFoundError", "AttributeError", "NameError"}),
        misfit_errors=frozenset({"TypeError"}),
        protocol_methods={
            "construct": ("__new__", "__init__"),
            "exit": ("__exit__", "__aexit__"),
            "await": ("__await__",),
            "call": ("__call__",),
            "index": ("__getitem__",),
            "iterate": ("__iter__", "__aiter__"),
            "next": ("__next__", "__anext__"),
            "enter": ("__enter__", "__aenter__"),
        },
    )
    modules = PythonModules()
    types = PythonTypes()
    library = PythonLibrary()
    liveness = PythonLiveness()

    def prepared(self, content: bytes) -> bytes:
        return MANY_COMMENTS.sub(lambda run: run[1] + blanked(run[2]), content)

    def part_readers(self, file: SourceFile, content: bytes) -> Callable[[Symbol], PythonSyntax] | None:
        # How the grammar recovers from an error depends on what surrounds it.
        return None if file.facts.damaged else Parts(self.grammar, file, self.prepared(content)).reader
