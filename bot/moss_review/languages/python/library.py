"""What the standard library's types and functions mean to the resolver."""

import builtins
import sys
from collections.abc import Callable

from msgspec.structs import replace

from moss_review.languages.language import Resolving
from moss_review.model.facts import Call, ExprId, Shape
from moss_review.model.symbols import SourceFile
from moss_review.model.values import (
    ANYTHING,
    NOT_THERE,
    NULL,
    UNKNOWN,
    Class,
    Function,
    Holder,
    Instance,
    Meaning,
    Outside,
    Value,
    Values,
    union,
)

TYPING_MODULES = ("builtins", "typing", "collections", "collections.abc", "contextlib", "asyncio")
SEQUENCES = """list set frozenset deque sequence mutablesequence mutableset abstractset collection iterable iterator
    generator asynciterable asynciterator asyncgenerator reversible keysview valuesview"""
MAPPINGS = "dict mapping mutablemapping defaultdict ordereddict chainmap"
CONTEXTS = "contextmanager asynccontextmanager abstractcontextmanager abstractasynccontextmanager"
SHAPES = {
    **dict.fromkeys(SEQUENCES.split(), Shape.SEQUENCE),
    **dict.fromkeys(MAPPINGS.split(), Shape.MAPPING),
    **dict.fromkeys(CONTEXTS.split(), Shape.CONTEXT),
    **dict.fromkeys(("awaitable", "coroutine", "future", "task"), Shape.AWAITABLE),
    "tuple": Shape.TUPLE,
    "callable": Shape.CALLABLE,
}
UNINFORMATIVE = (
    "typing.Any",
    "builtins.object",
    "builtins.type",
    "typing.Callable",
    "collections.abc.Callable",
)
PLAIN_TYPES = {
    f"builtins.{name}()": getattr(builtins, name)
    for name in ("str", "bytes", "int", "float", "bool", "list", "dict", "set", "tuple")
}
HOLDER_TYPES = {Shape.SEQUENCE: "list", Shape.TUPLE: "tuple", Shape.MAPPING: "dict"}
LONGEST_NAME = 200
SELF = Outside("typing.Self()")


def generic(resolver: Resolving, owner: Outside, file: SourceFile, keys: list[ExprId]) -> Values:
    module, _, name = owner.name.rpartition(".")
    if module not in TYPING_MODULES or not keys:
        return (Outside(f"{owner.name}[]"),)
    parts = [resolver.instances(file, key) for key in keys]
    return (Holder(Shape.TYPE, (_generic_instances(name.lower(), parts, owner),)),)


def _generic_instances(name: str, parts: list[Values], owner: Outside) -> Values:
    if name in ("optional", "union"):
        return union([*parts, (NULL,) if name == "optional" else ()])
    if name in ("annotated", "final", "classvar", "required", "notrequired"):
        return parts[0]
    if name == "type":
        return tuple(Class(value.symbol, exact=False) if isinstance(value, Instance) else UNKNOWN for value in parts[0])
    match shape := SHAPES.get(name):
        case None:
            return instances(owner)
        case Shape.TUPLE if len(parts) == 2 and parts[1] == ANYTHING:
            return (Holder(Shape.SEQUENCE, (parts[0],)),)
        case Shape.TUPLE | Shape.MAPPING:
            return (Holder(shape, tuple(parts)),)
        case Shape.CALLABLE | Shape.AWAITABLE:
            return (Holder(shape, (parts[-1],)),)
    return (Holder(shape, (parts[0],)),)


def instances(annotation: Outside) -> Values:
    if annotation.name in UNINFORMATIVE or annotation.name.endswith(")"):
        return ANYTHING
    return (Outside(f"{annotation.name.removesuffix('[]')}()"),)


def member(owner: Outside, name: str) -> Meaning:
    if (plain := PLAIN_TYPES.get(owner.name)) and not hasattr(plain, name):
        return NOT_THERE
    return Meaning((Outside(f"{owner.name}.{name}"),) if len(owner.name) < LONGEST_NAME else ANYTHING)


def holder_member(holder: Holder, name: str) -> Meaning:
    def returning(*values: Value) -> Meaning:
        return Meaning((Holder(Shape.CALLABLE, (values,)),))

    if holder.shape is Shape.MAPPING and name in ("keys", "values", "items"):
        views = {
            "keys": holder.parts[0],
            "values": holder.parts[-1],
            "items": (Holder(Shape.TUPLE, holder.parts),),
        }
        return returning(Holder(Shape.SEQUENCE, (views[name],)))
    if holder.shape in (Shape.MAPPING, Shape.SEQUENCE) and name in ("get", "pop", "popleft", "setdefault"):
        return returning(*holder.parts[-1])
    if name == "copy":
        return returning(holder)
    return Meaning((Outside(f"builtins.{HOLDER_TYPES.get(holder.shape, 'object')}().{name}"),))


def is_sealed(outside: Outside) -> bool:
    is_standard = outside.name.partition(".")[0] in sys.stdlib_module_names
    return outside.name in PLAIN_TYPES or (
        is_standard and not outside.name.endswith((")", "]")) and "(" not in outside.name
    )


def result(resolver: Resolving, callee: Outside, file: SourceFile, call: Call) -> Values:
    if call.arguments and (model := RESULTS.get(callee.name)):
        return model(resolver, [resolver.values(file, argument) for argument in call.arguments], call)
    return ANYTHING if callee.name == "builtins.getattr" else (Outside(f"{callee.name}()"),)


def _partial(resolver: Resolving, arguments: list[Values], call: Call) -> Values:
    return tuple(
        replace(
            value,
            filled=value.filled + len(arguments) - 1,
            supplied=value.supplied.union(call.keywords),
            wrapped=value.wrapped or bool(call.spreads),
        )
        if isinstance(value, Function)
        else Holder(Shape.CALLABLE, (resolver.results((value,)),))
        for value in arguments[0]
    )


def _sequence(element: Values) -> Values:
    return (Holder(Shape.SEQUENCE, (element,)),)


def _type(resolver: Resolving, arguments: list[Values], call: Call) -> Values:
    return tuple(Class(value.symbol, value.exact) if isinstance(value, Instance) else UNKNOWN for value in arguments[0])


Model = Callable[[Resolving, list[Values], Call], Values]
SAME = (
    "copy.copy",
    "copy.deepcopy",
    "dataclasses.replace",
    "functools.update_wrapper",
    "functools.wraps()",
    "weakref.proxy",
)
COPIES = ("list", "set", "frozenset", "tuple", "sorted", "reversed", "iter")
RESULTS: dict[str, Model] = {
    "functools.partial": _partial,
    "builtins.type": _type,
    **dict.fromkeys(SAME, lambda resolver, arguments, call: arguments[0]),
    **dict.fromkeys(
        (f"builtins.{name}" for name in COPIES),
        lambda resolver, arguments, call: _sequence(resolver.elements(arguments[0])),
    ),
    "builtins.filter": lambda resolver, arguments, call: _sequence(resolver.elements(arguments[-1])),
    "builtins.map": lambda resolver, arguments, call: _sequence(resolver.results(arguments[0])),
    "builtins.next": lambda resolver, arguments, call: union([resolver.elements(arguments[0]), *arguments[1:]]),
    "builtins.enumerate": lambda resolver, arguments, call: _sequence(
        (Holder(Shape.TUPLE, ((Outside("builtins.int()"),), resolver.elements(arguments[0]))),)
    ),
    "builtins.zip": lambda resolver, arguments, call: _sequence(
        (Holder(Shape.TUPLE, tuple(map(resolver.elements, arguments))),)
    ),
}
