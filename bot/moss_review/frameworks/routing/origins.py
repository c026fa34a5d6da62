"""Follows a name back to the expression that made its value, and spells out strings that are put together.

The resolver says of what class a value is. Routes also need to know *which* router it is, and *what* a string says:

    API = "/api"                                    # settings.py
    fetch(`${API}/orders/${order.id}`)              # is spelt "/api/orders/…"
"""

from collections.abc import Mapping

from moss_review.frameworks.routing.paths import HOLE
from moss_review.frameworks.support.names import qualified_name
from moss_review.model.facts import (
    OPAQUE,
    Argument,
    Binding,
    Call,
    Collection,
    Combined,
    Defined,
    Derivation,
    Derived,
    ExprId,
    Import,
    Kind,
    Literal,
    Member,
    Name,
    Role,
    Text,
    Trait,
    Typed,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Function, Instance, Module
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

Origin = tuple[SourceFile, ExprId]
Given = Mapping[tuple[Symbol, int], Origin]
"""What the calls that we have stepped into passed, by function and position."""

MOST_STEPS = 16
MOST_PARTS = 60
LONGEST = 400


def origin(
    code: Codebase, file: SourceFile, expr: ExprId, given: Given | None = None, steps: int = MOST_STEPS
) -> Origin:
    """The last expression on the way back that has only one source."""
    for left in range(steps, 0, -1):
        earlier = _source(code, file, expr, given or {}, left // 2)
        if earlier is None:
            break
        file, expr = earlier
    return file, expr


def _source(code: Codebase, file: SourceFile, expr: ExprId, given: Given, steps: int) -> Origin | None:
    match found := file[expr]:
        case Typed() if found.value:
            return file, found.value
        case Derived(step=Derivation.AWAITED | Derivation.ENTERED):
            return file, found.source
        case Argument():
            return given.get((file.symbols[found.function], found.position))
        case Name():
            return _only(file, bindings_of(file, expr, found)[1])
        case Import():
            for module in code.language(file).modules.find_module(code, file.path, found.module):
                if isinstance(module, Module) and module.paths and (other := code.source(module.paths[0])):
                    # `require` gives what the module has put in its own place.
                    is_replaced = not found.name and other.module.has(Trait.ASSIGNED)
                    return _held(other.module, "default" if is_replaced else found.name)
        case Member():
            return _member(code, file, found, given, steps)
    return None


def _member(code: Codebase, file: SourceFile, member: Member, given: Given, steps: int) -> Origin | None:
    home, made = origin(code, file, member.owner, given, steps)
    owner = home[made]
    if isinstance(owner, Collection):
        return (home, held) if (held := entry(home, made, member.name)) else None
    if isinstance(owner, Defined):
        return _held(home.symbols[owner.definition], member.name)
    resolver = code.resolver(file)
    for value in resolver.values(file, member.owner):
        if isinstance(value, Module) and value.paths and (other := code.source(value.paths[0])):
            return _held(other.module, member.name)
        if isinstance(value, Class | Instance):
            classes = [each for each in resolver.ancestors(value.symbol) if isinstance(each, Symbol)]
            return next(filter(None, (_held(cls, member.name) for cls in classes)), None)
    return None


def _held(scope: Symbol, name: str) -> Origin | None:
    definition = scope.definition
    # TypeScript's classes do not record what their methods assign.
    writes = [
        at for at, each in scope.file.references_to(name) if each.role is Role.WRITTEN and at in scope.expressions
    ]
    if scope.kind is Kind.CLASS and writes and name not in definition.fields:
        return None
    return _only(scope.file, [*definition.bindings.get(name, ()), *definition.fields.get(name, ())])


def _only(file: SourceFile, bindings: list[Binding]) -> Origin | None:
    """A variable that starts as nothing and is set once has one value."""
    values = {each.value for each in bindings if not each.stores and file[each.value] != Literal("")}
    values = values - {OPAQUE} if file.language != "python" and len(values) > 1 and not bindings[0].value else values
    return (file, values.pop()) if len(values) == 1 else None


def entry(file: SourceFile, expr: ExprId, key: str) -> ExprId:
    """What a literal mapping or object holds under a key."""
    found = file[expr]
    pairs = zip(found.keys, found.items, strict=False) if isinstance(found, Collection) else ()
    return next((item for each, item in pairs if isinstance(text := file[each], Text) and text.value == key), OPAQUE)


def keys_of(file: SourceFile, expr: ExprId) -> list[str] | None:
    """All the keys of a literal mapping or object, or None if some are computed."""
    found = file[expr]
    if not isinstance(found, Collection) or len(found.keys) != len(found.items):
        return None
    keys = [text.value for each in found.keys if isinstance(text := file[each], Text)]
    return keys if len(keys) == len(found.keys) else None


def own_function(code: Codebase, file: SourceFile, call: Call) -> Function | None:
    callees = code.resolver(file).callees(file, call)
    return callees[0] if len(callees) == 1 and isinstance(callees[0], Function) else None


def passing(function: Function, file: SourceFile, call: Call, given: Given) -> Given:
    passed = dict(given)
    for position, parameter in enumerate(function.symbol.definition.parameters):
        if argument := call.argument(position - function.filled, parameter.name):
            passed[function.symbol, position] = file, argument
        elif parameter.default and not call.spreads:
            passed[function.symbol, position] = function.symbol.file, parameter.default
    return passed


def maker(code: Codebase, file: SourceFile, expr: ExprId) -> tuple[SourceFile, Call, str] | None:
    """The call of a library that made an object, through the project's own factories, with the callee's name."""
    for _ in range(3):
        file, expr = origin(code, file, expr)
        call = file[expr]
        if not isinstance(call, Call):
            break
        if name := library_name(code, file, call.target):
            return file, call, name
        function = own_function(code, file, call)
        if not function or len(function.symbol.definition.results) != 1:
            break
        file, expr = function.symbol.file, function.symbol.definition.results[0]
    return None


def library_name(code: Codebase, file: SourceFile, expr: ExprId) -> str:
    """As `qualified_name`, but a class of the project goes by the library's class that it extends."""
    resolver = code.resolver(file)
    values = resolver.values(file, expr)
    if len(values) == 1 and isinstance(values[0], Class):
        return next((base.name for base in resolver.ancestors(values[0].symbol) if isinstance(base, External)), "")
    return qualified_name(code, file, expr)


def spelt(code: Codebase, file: SourceFile, expr: ExprId, given: Given | None = None) -> str:
    """A string's text, with a hole for each part that is computed."""
    text, pending = "", [(file, expr, given or {})]
    for _ in range(MOST_PARTS):
        if not pending or len(text) > LONGEST:
            break
        file, expr, passed = pending.pop()
        file, expr = origin(code, file, expr, passed)
        found = file[expr]
        function = own_function(code, file, found) if isinstance(found, Call) else None
        if isinstance(found, Text):
            text += found.value
        elif isinstance(found, Combined) and found.operator in ("", "+"):
            pending += [(file, part, passed) for part in reversed(found.parts)]
        elif isinstance(found, Combined) and found.operator == "%" and isinstance(form := file[found.parts[0]], Text):
            text += form.value.replace("%s", HOLE).replace("%d", HOLE)
        elif isinstance(found, Call) and function and len(results := function.symbol.definition.results) == 1:
            pending.append((function.symbol.file, results[0], passing(function, file, found, passed)))
        elif not text.endswith(HOLE):
            text += HOLE
    return text + HOLE if pending else text


def spelt_or(code: Codebase, file: SourceFile, expr: ExprId, default: str = "") -> str:
    """For an argument that may be left out, or be null."""
    return spelt(code, file, expr) if expr and file[expr] != Literal("") else default


def each_spelt(code: Codebase, file: SourceFile, expr: ExprId) -> list[str]:
    """For an argument that is a string or a list of them."""
    file, expr = origin(code, file, expr)
    found = file[expr]
    return [spelt(code, file, item) for item in (found.items if isinstance(found, Collection) else [expr])]


def methods_in(code: Codebase, file: SourceFile, expr: ExprId) -> frozenset[str]:
    """Empty, which stands for any, unless all are known."""
    methods = each_spelt(code, file, expr)
    return frozenset() if any(HOLE in method for method in methods) else frozenset(map(str.upper, methods))
