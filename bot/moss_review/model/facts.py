"""What one file defines, binds and mentions, read from its bytes alone. Every language is lowered to this shape.

A *definition* is a module, class, function, field or constant, and the scope that it opens. An *expression* is a row
of one flat table, in the order of evaluation. Rows name each other by *position*, so a position also says what comes
before what. A *binding* gives a name of a scope the value of an expression.

`total = cart.price(3)` is lowered to:

    1  Name "cart"                    role OWNER
    2  Member "price", owner 1        role CALLED
    3  Literal int
    4  Call of 2, arguments [3]       alias "total"

and the scope gains `bindings["total"] = [Binding(value=4, at=5)]`. Nothing here says what `cart` is: that may depend
on other files, so it is the resolver's job.
"""

from enum import IntEnum, StrEnum

from msgspec import Raw, Struct, msgpack

ExprId = int
DefinitionId = int

OPAQUE: ExprId = 0
"""The first expression of every file, which stands for anything that is not modelled."""
MODULE: DefinitionId = 0
MODULE_NAME = "<module>"
PAGE_SIZE = 128
END: ExprId = 2**31 - 1


class Role(IntEnum):
    """What the surrounding code does with an expression."""

    READ = 0
    CALLED = 1
    ARGUMENT = 2
    OWNER = 3
    """One of its members is used."""
    INDEXED = 4
    ITERATED = 5
    UNPACKED = 6
    AWAITED = 7
    TESTED = 8
    """A condition, or one side of a comparison."""
    OPERAND = 9
    FORMATTED = 10
    RETURNED = 11
    DISCARDED = 12
    WRITTEN = 13
    IMPORTED = 14
    TYPE = 15
    BASE = 16
    DECORATOR = 17
    PROBED = 19
    """Looked up in a way that tolerates its absence."""
    EXPORTED = 20
    KEY = 21
    """A key in a typed literal: a field if the type is a record, else an ordinary name. Or an object's bare key."""


class Expr(Struct, array_like=True, gc=False, tag_field="tag"):
    pass


class Opaque(Expr, tag=0):
    pass


class Placed(Expr):
    """An expression that a finding can point at."""

    scope: DefinitionId
    line: int
    end_line: int
    role: Role
    context: int
    """The call, if it is called or an argument. The number of targets, if it is unpacked."""
    alias: str
    """The name or field that it is assigned to."""

    @property
    def lines(self) -> range:
        return range(self.line, self.end_line + 1)


class Reference(Placed):
    name: str


class Name(Reference, tag=1):
    pass


class Member(Reference, tag=2):
    owner: ExprId


class Import(Reference, tag=3):
    """One name from a module or, with an empty name, the module."""

    module: str


class Injected(Reference, tag=4):
    """A value that a framework supplies by name, such as a pytest fixture."""


class Call(Placed, tag=5):
    target: ExprId
    arguments: list[ExprId]
    keywords: dict[str, ExprId]
    spreads: list[ExprId]
    """Unpacked arguments, which hide how many there are."""
    end: int
    """The byte at which it ends, which ties it to its node in a syntax tree."""

    def argument(self, position: int, keyword: str) -> ExprId:
        return self.arguments[position] if 0 <= position < len(self.arguments) else self.keywords.get(keyword, OPAQUE)


class Text(Placed, tag=6):
    value: str


class Literal(Expr, tag=7):
    type: str
    """The library type of a number or the like. Empty for the null value."""
    truth: bool | None = None
    number: int | None = None
    """Its value, if it is a single digit."""


class Shape(StrEnum):
    """The kinds of library container whose contents are followed."""

    SEQUENCE = "sequence"
    TUPLE = "tuple"
    MAPPING = "mapping"
    OBJECT = "object"
    """A JavaScript object literal: a mapping whose keys are also its members."""
    CALLABLE = "callable"
    AWAITABLE = "awaitable"
    CONTEXT = "context"
    TYPE = "type"


class Collection(Expr, tag=8):
    """A literal collection. A mapping's items are its values."""

    shape: Shape
    items: list[ExprId]
    keys: list[ExprId] = []
    """The key of each item of a mapping or an object, or `OPAQUE` for a spread. A bare name is a `Text`."""


class Subscript(Expr, tag=9):
    owner: ExprId
    keys: list[ExprId]


class Either(Expr, tag=10):
    """Any one of several values, as `a or b` is."""

    options: list[ExprId]


class Combined(Expr, tag=11):
    """The result of an operator or, with an empty operator, of a string template."""

    operator: str
    parts: list[ExprId]


class Derivation(IntEnum):
    """How a value is taken from another."""

    ELEMENT = 0
    PART = 1
    AWAITED = 2
    ENTERED = 3
    SLICE = 4
    PARAMETER = 5
    """What a function of the source's type is passed. Its `Container` lists the result, then the parameters."""
    VALUE = 6
    """The source itself or, if it names a type that has only one value, that value."""
    SCOPE = 7
    """The source as the start of a path. A function there stands for the module of its name, which it hides."""


class Derived(Expr, tag=12):
    """What a loop, an unpacking or the like takes from its source."""

    step: Derivation
    source: ExprId
    position: int = 0


class Typed(Expr, tag=13):
    """A value whose type is declared, cast or checked."""

    annotation: ExprId
    value: ExprId


class Defined(Expr, tag=14):
    """The function or class that a definition makes."""

    definition: DefinitionId


class Argument(Expr, tag=15):
    """Whatever a caller passes for a parameter."""

    function: DefinitionId
    position: int


class Receiver(Expr, tag=16):
    """`self`, `this` or `cls` in a method; with `inherited`, `super`."""

    method: DefinitionId
    inherited: bool = False


class Shaped(Expr, tag=17):
    """A type that is built from others, such as `Order[]`. The parts are those of a `Container`."""

    shape: Shape
    parts: list[ExprId]


AnyExpr = (
    Opaque | Name | Member | Import | Injected | Call | Text | Literal | Collection | Subscript | Either
    | Combined | Derived | Typed | Defined | Argument | Receiver | Shaped
)  # fmt: skip


class Binding(Struct, array_like=True, gc=False):
    """One assignment of a name. The positions say which expressions can see it."""

    value: ExprId
    at: ExprId
    definition: DefinitionId | None = None
    until: ExprId = END
    """The end of its branch. Up to there it hides the bindings before it."""
    hidden: list[tuple[ExprId, ExprId]] = []
    """Where control cannot go from it: the other branches of its choice, and all that follows a `return`."""
    since: ExprId = END
    """The start of the loop that carries it back to earlier expressions."""
    stores: bool = False
    """Whether it puts the value into the collection of that name, and does not replace the collection."""
    is_inner: bool = False
    """Whether it belongs to one expression and not to the whole scope, as a comprehension's variable does."""
    is_constant: bool = False
    """Whether assigning to the name fails."""
    dead_zone: tuple[ExprId, ExprId] = (0, 0)
    """Where its own scope sees it though it has no value yet, so that reading it fails."""

    def can_reach(self, position: ExprId) -> bool:
        return not any(start <= position < end for start, end in self.hidden)


class Passing(IntEnum):
    """How an argument reaches a parameter. In order: `a`, `b`, `d`, `c` and `e` in `f(a, /, b, *c, d, **e)`."""

    POSITION = 0
    EITHER = 1
    KEYWORD = 2
    REST = 3
    KEYWORD_REST = 4


class Parameter(Struct, array_like=True, gc=False, frozen=True):
    name: str
    passing: Passing = Passing.POSITION
    optional: bool = False
    annotation: ExprId = OPAQUE
    default: ExprId = OPAQUE


class Kind(StrEnum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    METHOD = "method"
    LAMBDA = "lambda"
    FIELD = "field"
    CONSTANT = "constant"


CALLABLE_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.LAMBDA)


class Trait(StrEnum):
    ASYNC = "async"
    GENERATOR = "generator"
    STATIC = "static"
    CLASS_METHOD = "class method"
    PROPERTY = "property"
    ACCESSOR = "accessor"
    """The setter or deleter of a property."""
    CONSTRUCTOR = "constructor"
    ABSTRACT = "abstract"
    STUB = "stub"
    """Its body does nothing, or only says that it is not implemented."""
    OVERLOAD = "overload"
    INTERFACE = "interface"
    """A type that others conform to by their shape, without naming it."""
    FALLS_THROUGH = "falls through"
    """Control can reach the end of its body."""
    ASSIGNED = "assigned"
    """A field that no declaration introduces, only an assignment in a method."""
    OPEN = "open"
    """It gains members at run time, so no name is provably absent from it."""
    PRIVATE = "private"
    """A member that is declared private, or a top-level definition that only its file can name."""
    PUBLIC = "public"
    """Declared open to other packages, in a language where that is not the default."""
    REGISTERED = "registered"
    """It is needed though nothing names it, as a test callback or a place in an enumeration is."""
    RETYPED = "retyped"
    """A function that callers see under a declared type, and not with its own parameters."""
    NAMESPACE = "namespace"
    """A module inside a file. It is kept as a class, but what it holds are not members, and it sees no outer name."""
    CONDITIONAL = "conditional"
    """Only some builds have it, so the others get it from somewhere else."""
    TEST_ONLY = "test only"
    """It is built only for the tests, though its file is part of the product."""
    TEST = "test"
    SUITE = "suite"
    """A callback that groups tests. What it runs, outside them, prepares each."""


class Definition(Struct, array_like=True, gc=False, omit_defaults=True):
    """A symbol, and the scope that it opens."""

    name: str
    qualified: str
    kind: Kind
    parent: DefinitionId
    line: int
    """The line of its name. `first_line` counts decorators too."""
    first_line: int
    end_line: int
    start: int
    end: int
    first_expr: ExprId
    end_expr: ExprId = END
    annotation: ExprId = OPAQUE
    """The declared type of a field or constant, or of a function's result."""
    results: list[ExprId] = []
    """What a function returns, or the initial value of a field or constant."""
    traits: set[Trait] = set()
    bindings: dict[str, list[Binding]] = {}
    parameters: list[Parameter] = []
    doc: str = ""
    decorators: list[ExprId] = []
    raises: list[ExprId] = []
    yields: list[ExprId] = []
    bases: list[ExprId] = []
    options: dict[str, ExprId] = {}
    """The keywords in a class's header, such as its metaclass."""
    fields: dict[str, list[Binding]] = {}
    """What a class's methods assign to its instances."""
    owner: ExprId = OPAQUE
    """The type of a method that is declared outside it."""


class TryBlock(Struct, array_like=True, gc=False):
    """A run of expressions in which certain errors are expected: the body of a `try`, or of `pytest.raises`."""

    start: ExprId
    end: ExprId
    errors: list[str]
    handlers: list[ExprId] = []
    """The expressions that name the errors, where it is a real `try`."""


class Dispatch(Struct, array_like=True, gc=False):
    """A member looked up by a computed name, of which only the ends are known."""

    owner: ExprId
    prefix: str
    suffix: str
    scope: DefinitionId
    line: int


class ExprPage(Struct, array_like=True, gc=False):
    """A run of the expression table. It stays encoded until it is read, since most questions need few pages."""

    line: int
    end_line: int
    encoded: Raw

    @staticmethod
    def of(expressions: list[AnyExpr]) -> "ExprPage":
        placed = [expr for expr in expressions if isinstance(expr, Placed)]
        line, end_line = min([expr.line for expr in placed] or [0]), max([expr.end_line for expr in placed] or [0])
        return ExprPage(line, end_line, Raw(msgpack.encode(expressions)))

    def read(self) -> list[AnyExpr]:
        return _PAGE_DECODER.decode(self.encoded)


_PAGE_DECODER = msgpack.Decoder(list[AnyExpr])


class Facts(Struct, array_like=True, gc=False):
    definitions: list[Definition]
    pages: list[ExprPage]
    mentions: dict[str, list[ExprId]]
    """For each name, the references to it and the strings that spell it."""
    snippets: list[tuple[int, int, str]]
    """The first line, last line and value of each string that could hold code."""
    imports: list[ExprId]
    wildcards: list[ExprId]
    """The modules whose every public name is imported."""
    exports: list[str] | None
    """The file's own list of what it offers, where it has one that can be read."""
    try_blocks: list[TryBlock]
    dispatches: list[Dispatch]
    type_only: list[tuple[ExprId, ExprId]]
    """Runs of expressions that only a type checker evaluates."""
    damaged: list[tuple[int, int]]
    """The first and last line of each piece of syntax that the grammar does not know. It may hide anything."""
    package: str = ""
    """The package or namespace that the file declares."""
    is_clean: bool = False
    """Whether masking is known to leave the file as it is."""
