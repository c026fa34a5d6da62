"""C#'s answers to the shared resolver's questions."""

import re
from collections.abc import Collection, Mapping
from posixpath import dirname
from typing import ClassVar

import tree_sitter_c_sharp
from tree_sitter import Node

from moss_review.languages.csharp import definitions, expressions
from moss_review.languages.csharp.layout import CSharpTypeIndex
from moss_review.languages.language import Files, Language, Resolving
from moss_review.languages.nominal.hooks import (
    NOMINAL,
    NominalLibrary,
    NominalLiveness,
    NominalModules,
    NominalTypes,
    is_marked,
    namespace_of,
    variables_of,
)
from moss_review.languages.nominal.lowering import NominalLowering
from moss_review.languages.nominal.syntax import FORMS, NominalSyntax
from moss_review.model.facts import Kind, Shape
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.syntax import Form
from moss_review.model.values import NOT_KNOWN, UNKNOWN, External, Lookup, Module, Values

HANDLERS = {**expressions.HANDLERS, **definitions.HANDLERS}


class CSharpLowering(NominalLowering):
    handlers = HANDLERS

    read_header = definitions.read_header
    read_parameters = definitions.read_parameters

    def lower_file(self) -> None:
        super().lower_file()
        definitions.note_rivals(self)
        self.leave_out(definitions.never_built_lines(self.root))


class CSharpSyntax(NominalSyntax):
    forms = FORMS | {
        **dict.fromkeys(("declaration_list", "enum_member_declaration_list"), Form.BLOCK),
        **dict.fromkeys(("integer_literal", "real_literal", "boolean_literal"), Form.LITERAL),
        **dict.fromkeys(("verbatim_string_literal", "raw_string_literal"), Form.STRING),
        **dict.fromkeys(("member_access_expression", "member_binding_expression"), Form.MEMBER),
        "using_directive": Form.IMPORT,
        "foreach_statement": Form.LOOP,
        "throw_expression": Form.RAISE,
        "variable_declarator": Form.ASSIGN,
        "invocation_expression": Form.CALL,
        "await_expression": Form.AWAIT,
        "conditional_expression": Form.TERNARY,
        "prefix_unary_expression": Form.UNARY,
        "implicit_parameter": Form.NAME,
    }
    transparent = (*NominalSyntax.transparent, "argument", "local_declaration_statement")

    def is_noise(self, node: Node) -> bool:
        """Unlike a comment, a condition of compilation changes what runs."""
        return super().is_noise(node) and not node.type.startswith(("preproc_if", "preproc_el", "preproc_endif"))

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        """A namespace only wraps what the file declares."""
        parts = super().parts(node)
        if node.type.endswith("namespace_declaration"):
            inner = [
                each for field, part in parts for each in (self.parts(part) if field == "body" else [(field, part)])
            ]
            return [(field, part) for field, part in inner if part.is_named and field != "name"]
        return [
            each
            for field, part in parts
            for each in (self.parts(part) if part.type.endswith("namespace_declaration") else [(field, part)])
        ]


class CSharpModules(NominalModules):
    layout = CSharpTypeIndex
    standard_types = frozenset(
        """bool byte char decimal double dynamic float int long nint nuint object sbyte short string uint ulong
        ushort void Action ArgumentException ArgumentNullException Array Assert CancellationToken Console
        Convert DateTime DateTimeOffset Dictionary Enum Enumerable Exception Func Guid IDisposable IEnumerable
        InvalidOperationException List Math System Task TimeSpan Type Uri DateOnly HashCode Index Lazy Lock
        OrderedDictionary PriorityQueue Range ReadOnlyDictionary ReadOnlySet ReferenceEqualityComparer
        TimeOnly TimeProvider UnreachableException""".split()
    )

    def find_module(self, files: Files, importer: str, specifier: str) -> Values:
        """The platform's namespaces count as open to view, or no type could ever be missed."""
        is_platform = specifier.partition(".")[0] in ("System", "Microsoft", "Xunit", "NUnit")
        is_seen = is_platform or not specifier or files.derived(CSharpTypeIndex).has_namespace(specifier)
        return (Module(specifier, ()) if is_seen else External(specifier),)

    def own_namespaces(self, file: SourceFile) -> list[str]:
        declared = {namespace_of(child) for child in file.module.children}
        around = {
            ".".join(words[:end]) for each in declared for words in [each.split(".")] for end in range(len(words) + 1)
        }
        return sorted(around | {""}, key=lambda namespace: (-len(namespace), namespace))

    def _importers(self, resolver: Resolving, file: SourceFile) -> list[SourceFile]:
        return list(dict.fromkeys([file, *resolver.files.derived(CSharpTypeIndex).global_files(file.path)]))

    def opened(self, resolver: Resolving, file: SourceFile) -> Values:
        written = [NominalModules.opened(self, resolver, each) for each in self._importers(resolver, file)]
        built = [
            (UNKNOWN,) if is_more else self.find_module(resolver.files, file.path, name)
            for name, is_more in resolver.files.derived(CSharpTypeIndex).project_usings(dirname(file.path))
        ]
        return tuple(value for values in written + built for value in values)

    def opened_namespaces(self, resolver: Resolving, file: SourceFile) -> list[str]:
        importers = self._importers(resolver, file)
        written = [name for each in importers for name in NominalModules.opened_namespaces(self, resolver, each)]
        written += [f"{outer}.{name}" for outer in self.own_namespaces(file)[:-1] for name in written]
        return written + [
            name for name, _ in resolver.files.derived(CSharpTypeIndex).project_usings(dirname(file.path))
        ]

    def unbound_name(self, resolver: Resolving, file: SourceFile, name: str) -> Lookup:
        for other in self._importers(resolver, file)[1:]:
            if name in other.module.definition.bindings and name not in other.named:
                return resolver.scope_member(other.module, name) or NOT_KNOWN
        return NOT_KNOWN if name in ("_", "args") else super().unbound_name(resolver, file, name)


class CSharpTypes(NominalTypes):
    universal_members = frozenset(
        "Deconstruct Equals GetHashCode GetType MemberwiseClone PrintMembers ReferenceEquals ToString".split()
    )
    enum_members = frozenset(("CompareTo", "HasFlag"))

    def parts_of(self, resolver: Resolving, cls: Symbol) -> list[Symbol]:
        if not is_marked(cls, "partial"):
            return [cls]
        layout, top = resolver.files.derived(CSharpTypeIndex), [cls, *cls.enclosing()][-2]
        rivals = [each for each in layout.types("", top.name) if namespace_of(each) == namespace_of(top)]
        parts = [part for each in layout.nearest(rivals, cls.path) for part in each.file.named.get(cls.qualified, ())]
        same = [part for part in parts if part.kind is Kind.CLASS and variables_of(part) == variables_of(cls)]
        return list(dict.fromkeys([cls, *same]))

    def is_given_to_all(self, cls: Symbol, name: str) -> bool:
        """`Money?` is read as `Money`."""
        is_of_nullable = is_marked(cls, "struct", "enum") and name in ("HasValue", "Value", "GetValueOrDefault")
        return is_of_nullable or super().is_given_to_all(cls, name)

    def extensions(self, resolver: Resolving, file: SourceFile, name: str) -> list[Symbol]:
        found = resolver.files.derived(CSharpTypeIndex).extensions(name)
        if not found:
            return []
        modules = CSharpModules()
        seen = {*modules.own_namespaces(file), *modules.opened_namespaces(resolver, file)}
        return [each for each in found if each.parent and namespace_of(each.parent) in seen] or found


class CSharpLibrary(NominalLibrary):
    library_interfaces: ClassVar[Mapping[str, Collection[str]]] = {
        "IDisposable": ("Dispose",),
        "IAsyncDisposable": ("DisposeAsync",),
        "IEquatable": ("Equals",),
        "IComparable": ("CompareTo",),
        "ICloneable": ("Clone",),
    }
    containers: ClassVar[Mapping[str, Shape]] = {
        **dict.fromkeys(
            "HashSet ICollection IEnumerable IList IReadOnlyCollection IReadOnlyList List".split(), Shape.SEQUENCE
        ),
        **dict.fromkeys(("Task", "ValueTask"), Shape.AWAITABLE),
    }
    element_getters = frozenset("First FirstOrDefault Last LastOrDefault Single SingleOrDefault".split())


class CSharpLiveness(NominalLiveness):
    test_file = re.compile(r"(^|/)[Tt]ests?/|[\w.](Tests?|Specs)(\.\w+)*/|[a-z]Tests\.cs$")
    test_mark = re.compile(r"\w*(Fact|Theory)|Test|TestCase(Source)?|(Data)?TestMethod")
    conventional = re.compile(
        r"Main|Configure\w*|Invoke(Async)?|Dispose(Async)?|Get(Async)?Enumerator|GetAwaiter|GetResult|MoveNext(Async)?"
        r"|Add|TryParse|BindAsync|ShouldSerialize\w+|Create(Web)?HostBuilder|Page_\w+|Application_\w+"
    )

    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        """The compiler looks for types in `System` by name, and Unity calls private methods by name."""
        if any(namespace_of(each).partition(".")[0] == "System" for each in (symbol, *symbol.enclosing())):
            is_found = True
        elif symbol.kind is Kind.CLASS:
            is_found = symbol.name in ("Program", "Startup") or symbol.name.endswith("Controller")
        else:
            is_script = "UnityEngine" in self.modules.opened_namespaces(resolver, symbol.file)
            is_found = is_script and bool(symbol.parent and symbol.parent.definition.bases)
        return is_found or super().is_entry_point(resolver, symbol, settings)


class CSharp(Language):
    name = "csharp"
    lowering = CSharpLowering
    syntax = CSharpSyntax
    load_grammar = staticmethod(tree_sitter_c_sharp.language)

    semantics = NOMINAL
    modules = CSharpModules()
    types = CSharpTypes()
    library = CSharpLibrary()
    liveness = CSharpLiveness(modules, types, library)
