"""What a decorator leaves of the function under it."""

from msgspec.structs import replace

from moss_review.languages.language import Resolving
from moss_review.model.facts import Call, Defined, ExprId, Member, Name, Passing, Role, Typed
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Function, Passed, Value

NEUTRAL = frozenset(
    """builtins.staticmethod builtins.classmethod builtins.property abc.abstractmethod abc.abstractproperty
    functools.cache functools.lru_cache functools.cached_property functools.wraps functools.total_ordering
    typing.override typing.final typing.overload typing.no_type_check typing.runtime_checkable typing.deprecated
    warnings.deprecated enum.unique enum.global_enum
    dataclasses.dataclass attr.s attr.attrs attr.define attr.frozen attr.mutable
    attr.dataclass attrs.define attrs.frozen attrs.mutable""".split()
)
"""These neither change how a definition is called nor hand it to anyone."""
CONTEXT_MAKERS = ("contextlib.contextmanager", "contextlib.asynccontextmanager")
WRAPPING_CALLS = ("wraps", "update_wrapper")


def library_name(resolver: Resolving, file: SourceFile, expr: ExprId) -> str:
    """The library name of a decorator or a base, with or without a call after it. Empty if it has none."""
    found = file[expr]
    values = resolver.values(file, found.target if isinstance(found, Call) else expr)
    names = [value.name.removesuffix("[]") for value in values if isinstance(value, External)]
    return names[0] if names and len(names) == len(values) else ""


def is_neutral(resolver: Resolving, file: SourceFile, name: str) -> bool:
    return name in NEUTRAL or resolver.supplier.is_neutral(file, name)


def decorated(resolver: Resolving, symbol: Symbol) -> Function:
    function = Function(symbol)
    for decorator in symbol.definition.decorators:
        name = library_name(resolver, symbol.file, decorator)
        if name in CONTEXT_MAKERS:
            function = replace(function, context=True)
        elif not (
            is_neutral(resolver, symbol.file, name)
            or resolver.supplier.keeps_signature(symbol.file, name)
            or keeps_signature(resolver, symbol.file, decorator)
        ):
            function = replace(function, wrapped=True)
    return function


def _appliers(resolver: Resolving, file: SourceFile, decorator: ExprId) -> list[Function]:
    """The functions of this repository that receive the decorated definition, if all of them are known."""
    values = resolver.values(file, decorator)
    if isinstance(factory := file[decorator], Call):
        # A factory's annotation says only "a callable". Its return statements say which.
        makers = resolver.values(file, factory.target)
        values = tuple(value for maker in makers for value in _returned(resolver, maker))
    functions = [value for value in values if isinstance(value, Function) and not value.wrapped]
    return functions if len(functions) == len(values) else []


def _returned(resolver: Resolving, function: Value) -> list[Value]:
    if not isinstance(function, Function) or function.wrapped or not function.symbol.definition.results:
        return [External("")]
    symbol = function.symbol
    return [
        value
        for result in symbol.definition.results
        for value in resolver.values(symbol.file, _uncast(symbol.file, result))
    ]


def _uncast(file: SourceFile, expr: ExprId) -> ExprId:
    return found.value if isinstance(found := file[expr], Typed) else expr


def _root(file: SourceFile, expr: ExprId) -> ExprId:
    """`a` in `a.b(c)`."""
    found = file[expr]
    if isinstance(found, Call):
        return _root(file, found.target)
    return _root(file, found.owner) if isinstance(found, Member) else expr


def keeps_signature(resolver: Resolving, file: SourceFile, decorator: ExprId) -> bool:
    """Whether it returns its argument, or a wrapper that hands on whatever it is given."""
    appliers = _appliers(resolver, file, decorator)
    return bool(appliers) and all(
        value == Passed(applier.symbol, applier.filled) or _forwards(value, applier)
        for applier in appliers
        for value in _returned(resolver, applier)
    )


def _taken_name(applier: Function) -> str:
    parameters = applier.symbol.definition.parameters
    return parameters[applier.filled].name if applier.filled < len(parameters) else ""


def _forwards(wrapper: Value, applier: Function) -> bool:
    """Whether a wrapper calls the decorated function with just what it was given, whatever that is."""
    if not isinstance(wrapper, Function) or not applier.symbol.holds(wrapper.symbol):
        return False
    file, parameters = wrapper.symbol.file, wrapper.symbol.definition.parameters
    leading = [parameter for parameter in parameters if parameter.passing < Passing.REST]
    rests = [parameter.name for parameter in parameters if parameter.passing >= Passing.REST]
    if len(rests) != 2 or any(parameter.optional for parameter in leading):
        return False
    calls = [
        call
        for _, call in file.calls(wrapper.symbol)
        if isinstance(file[call.target], Name) and file.name_of(call.target) == _taken_name(applier)
    ]
    if not calls or _adapts_arguments(wrapper.symbol, rests) or _puts_off(wrapper.symbol, calls):
        return False
    return all(
        not call.keywords
        and list(map(file.name_of, call.arguments)) == [parameter.name for parameter in leading]
        and list(map(file.name_of, call.spreads)) == rests
        for call in calls
    )


def _adapts_arguments(wrapper: Symbol, rests: list[str]) -> bool:
    """Whether it changes its arguments, or decides what to do by which ones it got."""
    file = wrapper.file
    if any(len(wrapper.definition.bindings[name]) > 1 for name in rests):
        return True
    return any(
        reference.role in (Role.OWNER, Role.INDEXED, Role.TESTED)
        or (reference.role is Role.ARGUMENT and file.name_of(reference.context) == "len")
        for _, reference in file.references(wrapper)
        if reference.name in rests
    )


def _puts_off(wrapper: Symbol, calls: list[Call]) -> bool:
    """Whether it may catch a call that does not fit, or give back a function that takes the remaining arguments."""
    file = wrapper.file
    if any("TypeError" in block.errors for call in calls for block in file.try_blocks_around(call.target)):
        return True
    inner = {child.name for child in wrapper.children}
    return any(
        isinstance(file[result], Defined)
        or (isinstance(file[result], Name) and file.name_of(result) in inner)
        or (isinstance(file[result], Call) and file.name_of(result) == "partial")
        for result in wrapper.definition.results
    )


def may_register(resolver: Resolving, file: SourceFile, decorator: ExprId) -> bool:
    """Whether a decorator may keep the definition somewhere, to use it later."""
    name = library_name(resolver, file, decorator)
    if (
        is_neutral(resolver, file, name)
        or name in CONTEXT_MAKERS
        or resolver.lookup(file, _root(file, decorator)).absent
    ):
        return False
    appliers = _appliers(resolver, file, decorator)
    return not appliers or any(_lets_escape(applier) for applier in appliers)


def _lets_escape(applier: Function) -> bool:
    file = applier.symbol.file
    held = {_taken_name(applier), *(child.name for child in applier.symbol.children)}
    return any(
        reference.role not in (Role.CALLED, Role.RETURNED, Role.OWNER)
        and not (reference.role is Role.ARGUMENT and file.name_of(reference.context) in WRAPPING_CALLS)
        for _, reference in file.references(applier.symbol)
        if isinstance(reference, Name) and reference.name in held
    )
