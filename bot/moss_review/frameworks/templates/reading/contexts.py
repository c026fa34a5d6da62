"""The variables that Python code hands to a template.

    context = {"cart": cart}        cart
    context["total"] = cart.sum()   total
    context.update(extras(request)) whatever `extras` returns

The order of the steps is ignored: a variable counts if any path may set it. A context is *open* if a step that we
cannot read may add more.
"""

from msgspec import Struct

from moss_review.frameworks.support.names import Names, qualified_name, text_of
from moss_review.model.facts import (
    OPAQUE,
    Argument,
    Call,
    Collection,
    Combined,
    Derived,
    Either,
    ExprId,
    Literal,
    Member,
    Name,
    Passing,
    Role,
    Shape,
    Subscript,
    Text,
    Typed,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Function
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

COPYING = Names("builtins.dict", "copy.(deep)?copy", r"django.template(.context)?.(Request)?Context")
DJANGOS_CONTEXT = Names(r"django.\S+.get_context_data")
READING = frozenset("copy get items keys pop values".split())
MOST_STEPS = 300


class PlacedExpr(Struct, frozen=True):
    """An expression, where it stands."""

    file: SourceFile
    expr: ExprId


class ContextEntry(Struct, frozen=True):
    value: PlacedExpr
    line: int


class Context(Struct):
    entries: dict[str, list[ContextEntry]] = {}
    is_open: bool = False


class HelperCall(Struct, frozen=True):
    """A call of a helper, which says what its parameters stand for."""

    file: SourceFile
    call: Call
    callee: Function

    def given(self, position: int) -> ExprId:
        parameter = self.callee.symbol.definition.parameters[position]
        at = position - self.callee.filled if parameter.passing <= Passing.EITHER else -1
        return self.call.argument(at, parameter.name)


class ContextReader:
    """Gathers one context from any number of expressions."""

    def __init__(self, code: Codebase, callers: tuple[HelperCall, ...] = ()) -> None:
        self.context, self._code = Context(), code
        self._callers = {caller.callee.symbol: caller for caller in callers}
        self._seen: set[tuple[SourceFile, ExprId]] = set()
        self._names: set[tuple[Symbol, str]] = set()

    def add_mapping(self, file: SourceFile, expr: ExprId) -> None:
        if (file, expr) in self._seen:
            return
        self._seen.add((file, expr))
        match found := file[expr]:
            case _ if len(self._seen) > MOST_STEPS:
                self.context.is_open = True
            case Collection(shape=Shape.MAPPING):
                for key, value in zip(found.keys, found.items, strict=True):
                    spread = file[value]
                    if key == OPAQUE and isinstance(spread, Derived):
                        self.add_mapping(file, spread.source)
                    else:
                        self._add_keyed(file, key, value)
            case Either() | Combined():
                for part in found.options if isinstance(found, Either) else found.parts:
                    self.add_mapping(file, part)
            case Typed():
                self.add_mapping(file, found.value)
            case Name():
                self._add_variable(file, expr, found)
            case Call():
                self._add_result(file, found)
            case Argument():
                self._add_parameter(file.symbols[found.function], found.position)
            case Literal():
                pass
            case _:
                self.context.is_open = True

    def add_keywords(self, file: SourceFile, call: Call, without: tuple[str, ...] = ()) -> None:
        for name, value in call.keywords.items():
            if name not in without:
                self._add(name, file, value, getattr(file[value], "line", call.line))
        for spread in call.spreads:
            self.add_mapping(file, spread)

    def add_returned(self, function: Symbol) -> None:
        for result in function.definition.results:
            self.add_mapping(function.file, result)

    def _add(self, name: str, file: SourceFile, value: ExprId, line: int) -> None:
        self.context.entries.setdefault(name, []).append(ContextEntry(self._passed_for(PlacedExpr(file, value)), line))

    def _add_keyed(self, file: SourceFile, key: ExprId, value: ExprId) -> None:
        name = text_of(file, key)
        if name is None:
            self.context.is_open = True
        else:
            self._add(name, file, value, getattr(file[key], "line", 1))

    def _passed_for(self, given: PlacedExpr) -> PlacedExpr:
        """What the caller gave, if this is a helper's parameter."""
        parameter = parameter_behind(given.file, given.expr)
        caller = self._callers.get(given.file.symbols[parameter.function]) if parameter else None
        return PlacedExpr(caller.file, caller.given(parameter.position)) if caller and parameter else given

    def _add_variable(self, file: SourceFile, expr: ExprId, name: Name) -> None:
        scope, bindings = bindings_of(file, expr, name)
        self.context.is_open |= not bindings
        for binding in bindings:
            if not binding.stores:
                self.add_mapping(file, binding.value)
        if (scope, name.name) in self._names:
            return
        self._names.add((scope, name.name))
        stored = {each.at: each.value for each in scope.definition.bindings.get(name.name, ()) if each.stores}
        for index, mention in file.references_to(name.name):
            if not isinstance(mention, Name) or index not in scope.expressions:
                continue
            if mention.role is Role.INDEXED and not is_item_read(file, index):
                # In `context["total"] = total`, the key is the expression that follows the name.
                self._add_keyed(file, index + 1, stored.get(index + 2, OPAQUE))
            elif mention.role is Role.OWNER:
                self._add_method_call(file, index + 1)
            elif mention.role is Role.ARGUMENT and index != expr:
                self.context.is_open |= self._may_fill(file, mention)

    def _may_fill(self, file: SourceFile, mention: Name) -> bool:
        """Whether a call that gets the mapping, and whose result is dropped, is there to add to it."""
        call = file[mention.context]
        return isinstance(call, Call) and call.role is Role.DISCARDED and file.name_of(call.target) != "update"

    def _add_method_call(self, file: SourceFile, index: ExprId) -> None:
        method = file[index]
        call = file[method.context] if isinstance(method, Member) and method.role is Role.CALLED else None
        if not isinstance(call, Call) or file.name_of(index) in READING:
            return
        if file.name_of(index) == "setdefault":
            self._add_keyed(file, call.argument(0, ""), call.argument(1, ""))
        else:
            self._add_arguments(file, call, call.arguments)

    def _add_arguments(self, file: SourceFile, call: Call, mappings: list[ExprId]) -> None:
        for mapping in mappings:
            self.add_mapping(file, mapping)
        self.add_keywords(file, call)

    def _add_result(self, file: SourceFile, call: Call) -> None:
        library, method = qualified_name(self._code, file, call.target), file[call.target]
        if library in COPYING or library in DJANGOS_CONTEXT:
            self._add_arguments(file, call, call.arguments[-1:])
        elif library == "builtins.locals":
            for name, bindings in file.symbols[call.scope].definition.bindings.items():
                self._add(name, file, bindings[-1].value, call.line)
        elif isinstance(method, Member) and method.name == "copy":
            self.add_mapping(file, method.owner)
        else:
            for callee in self._code.resolver(file).callees(file, call):
                if isinstance(callee, Function):
                    self._callers.setdefault(callee.symbol, HelperCall(file, call, callee))
                    self.add_returned(callee.symbol)
                elif file.name_of(call.target) == "get_context_data":
                    # A mixin calls it on a base that only its subclasses bring.
                    self._add_arguments(file, call, [])
                else:
                    self.context.is_open = True

    def _add_parameter(self, function: Symbol, position: int) -> None:
        caller, parameters = self._callers.get(function), function.definition.parameters
        if not caller:
            # Django calls `get_context_data` with what the view's other attributes show.
            self.context.is_open |= function.name != "get_context_data"
        elif parameters[position].passing is Passing.KEYWORD_REST:
            self.add_keywords(caller.file, caller.call, tuple(each.name for each in parameters))
        elif given := caller.given(position):
            self.add_mapping(caller.file, given)


def is_item_read(file: SourceFile, owner: ExprId) -> bool:
    """Whether `owner["key"]` is read. An assignment to it leaves no `Subscript` after the key."""
    following = file.each(Subscript, range(owner + 2, owner + 3))
    return isinstance(file[owner + 1], Text | Name) and any(each.owner == owner for _, each in following)


def parameter_behind(file: SourceFile, expr: ExprId) -> Argument | None:
    """The parameter that a name holds, if it can hold nothing else."""
    name = file[expr]
    bindings = bindings_of(file, expr, name)[1] if isinstance(name, Name) else []
    value = file[bindings[0].value] if len(bindings) == 1 else None
    if isinstance(value, Typed):
        value = file[value.value]
    options = [file[each] for each in value.options] if isinstance(value, Either) else [value]
    return next((each for each in options if isinstance(each, Argument)), None)
