"""Java's answers to the shared resolver's questions."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from posixpath import basename, dirname
from typing import ClassVar

import tree_sitter_java
from msgspec.structs import replace

from moss_review.languages.java.lowering import JavaLowering
from moss_review.languages.language import Files, Language
from moss_review.languages.nominal.hooks import NOMINAL, NominalLibrary, NominalLiveness, NominalModules, NominalTypes
from moss_review.languages.nominal.layout import TypeIndex
from moss_review.languages.nominal.syntax import FORMS, NominalSyntax
from moss_review.model.facts import Shape, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.syntax import Form
from moss_review.model.values import ANYTHING, External, Module, Values

DECLARATION = re.compile(r"(?:class|interface|enum|record)\s+(\w+)")
GENERATED_NAME = re.compile(r"(get|set|is|with)[A-Z]\w*|builder|toBuilder|of")


class JavaTypeIndex(TypeIndex):
    """A package is every folder that ends with its name, whatever the source root."""

    manifest = re.compile(r"(^|/)(pom\.xml|build\.gradle(\.kts)?)$")
    program = re.compile(
        r"spring-boot-maven-plugin|quarkus-maven-plugin|<packaging>war|com\.android\.application"
        r"""|id\W+(application|war|org\.springframework\.boot)["']|(?m:^\s*application\s*\{?$)"""
    )
    kindred = (".kt", ".scala", ".groovy", ".proto", ".avsc")

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._declared = cache(self._types_in)
        self.folders: dict[str, list[str]] = {}
        self.stems: dict[str, list[str]] = {}
        for path in files.paths:
            if path.endswith(".java"):
                self.folders.setdefault(dirname(path), []).append(path)
                self.stems.setdefault(basename(path).removesuffix(".java"), []).append(path)
        self.packages: dict[str, list[str]] = {}
        self.prefixes: set[str] = set()
        for folder, paths in self.folders.items():
            words = folder.split("/")
            for start in range(len(words)):
                self.packages.setdefault(".".join(words[start:]), []).extend(paths)
            root = next((at + 1 for at, word in enumerate(words) if word == "java"), 0)
            self.prefixes |= {".".join(words[root:end]) for end in range(root + 1, len(words) + 1)}

    def has_namespace(self, namespace: str) -> bool:
        return namespace in self.prefixes or ("." in namespace and namespace in self.packages)

    def candidates(self, namespace: str, name: str) -> list[str]:
        """Only a type that is not public can lie in a file of another name."""
        if not name[:1].isupper():
            return []
        package = self.packages.get(namespace, [])
        named = self.stems.get(name, [])
        return [path for path in named if path in package] or named + self._declaring(package, name)

    def _declaring(self, paths: list[str], name: str) -> list[str]:
        holding = sorted(set(paths).intersection(self.files.containing(name)))
        return [path for path in holding if name in self._declared(path)]

    def _types_in(self, path: str) -> set[str]:
        return set(DECLARATION.findall(self.files.text(path)))

    def may_hide(self, name: str, near: str) -> bool:
        return name in self.kindred_names or self.is_unreadable(self._declaring(self.folders[dirname(near)], name))


class JavaSyntax(NominalSyntax):
    forms = FORMS | {
        **dict.fromkeys(("constructor_body", "class_body", "interface_body", "enum_body"), Form.BLOCK),
        **dict.fromkeys(("import_declaration", "package_declaration"), Form.IMPORT),
        **dict.fromkeys(("decimal_integer_literal", "decimal_floating_point_literal", "true", "false"), Form.LITERAL),
        "enhanced_for_statement": Form.LOOP,
        "try_with_resources_statement": Form.TRY,
        "assert_statement": Form.ASSERT,
        "variable_declarator": Form.ASSIGN,
        "method_invocation": Form.CALL,
        "ternary_expression": Form.TERNARY,
        "unary_expression": Form.UNARY,
        "field_access": Form.MEMBER,
    }


class JavaModules(NominalModules):
    layout = JavaTypeIndex
    standard_types = frozenset(
        """boolean byte char double float int long short void com io java javax net org AutoCloseable Boolean
        Byte CharSequence Character Class ClassLoader Cloneable Comparable Deprecated Double Enum Error
        Exception Float FunctionalInterface IllegalArgumentException IllegalStateException Integer Iterable
        Long Math Number Object Override Record Runnable RuntimeException Short String StringBuilder
        SuppressWarnings System Thread Throwable UnsupportedOperationException Void""".split()
    )

    def find_module(self, files: Files, importer: str, specifier: str) -> Values:
        """A package, or the file of a class."""
        layout = files.derived(JavaTypeIndex)
        package, _, name = specifier.rpartition(".")
        if types := [cls for cls in layout.types(package, name) if cls.file.facts.package == package]:
            return (Module(specifier, tuple(dict.fromkeys(cls.path for cls in layout.nearest(types, importer)))),)
        if name in layout.kindred_names or layout.is_unreadable(layout.candidates(package, name)):
            return ANYTHING
        return (Module(specifier, ()) if layout.has_namespace(specifier) else External(specifier),)

    def own_namespaces(self, file: SourceFile) -> list[str]:
        return [file.facts.package]


class JavaTypes(NominalTypes):
    universal_members = frozenset("clone equals finalize getClass hashCode notify notifyAll toString wait".split())
    enum_members = frozenset("compareTo getDeclaringClass name ordinal valueOf values".split())

    def may_overload(self, cls: Symbol, name: str) -> bool:
        return (cls.has(Trait.OPEN) and bool(GENERATED_NAME.fullmatch(name))) or super().may_overload(cls, name)


class JavaLibrary(NominalLibrary):
    string_type = "String"
    library_interfaces: ClassVar[Mapping[str, Collection[str]]] = {
        **dict.fromkeys(("Serializable", "Cloneable", "RandomAccess"), ()),
        **dict.fromkeys(("AutoCloseable", "Closeable"), ("close",)),
        "Comparable": ("compareTo",),
        "Runnable": ("run",),
        "Callable": ("call",),
        "Iterable": ("iterator", "forEach", "spliterator"),
    }
    containers: ClassVar[Mapping[str, Shape]] = {
        **dict.fromkeys("ArrayList Collection Deque Iterable List Optional Queue Set Supplier".split(), Shape.SEQUENCE),
        **dict.fromkeys(("Map", "HashMap", "ConcurrentMap"), Shape.MAPPING),
    }
    element_getters = frozenset("get getFirst getLast orElse orElseThrow peek poll pop".split())


class JavaLiveness(NominalLiveness):
    test_file = re.compile(r"(^|/)src/(it|\w*[tT]est\w*)/|^(?!(.*/)?src/main/)((.*/)?tests?/|.*(Tests?|IT)\.java$)")
    test_mark = re.compile(r"\w*Test|TestFactory|TestTemplate|Theory|Property")
    conventional = re.compile(
        r"(get|set|is)[A-Z]\w*|main|premain|(read|write)Object(NoData)?|readResolve|writeReplace|valueOf|fromString"
    )


class Java(Language):
    name = "java"
    lowering = JavaLowering
    syntax = JavaSyntax
    load_grammar = staticmethod(tree_sitter_java.language)

    semantics = replace(NOMINAL, methods_are_apart=True)
    modules = JavaModules()
    types = JavaTypes()
    library = JavaLibrary()
    liveness = JavaLiveness(modules, types, library)
