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
    Container,
    External,
    Function,
    Instance,
    Lookup,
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
CONTAINER_TYPES = {Shape.SEQUENCE: "list", Shape.TUPLE: "tuple", Shape.MAPPING: "dict"}
LONGEST_NAME = 200
SELF = External("typing.Self()")


def generic(resolver: Resolving, owner: External, file: SourceFile, keys: list[ExprId]) -> Values:
    module, _, name = owner.name.rpartition(".")
    if module not in TYPING_MODULES or not keys:
        return (External(f"{owner.name}[]"),)
    parts = [resolver.instances(file, key) for key in keys]
    return (Container(Shape.TYPE, (_generic_instances(name.lower(), parts, owner),)),)


def _generic_instances(name: str, parts: list[Values], owner: External) -> Values:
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
            return (Container(Shape.SEQUENCE, (parts[0],)),)
        case Shape.TUPLE | Shape.MAPPING:
            return (Container(shape, tuple(parts)),)
        case Shape.CALLABLE | Shape.AWAITABLE:
            return (Container(shape, (parts[-1],)),)
    return (Container(shape, (parts[0],)),)


def instances(annotation: External) -> Values:
    if annotation.name in UNINFORMATIVE or annotation.name.endswith(")"):
        return ANYTHING
    return (External(f"{annotation.name.removesuffix('[]')}()"),)


def member(owner: External, name: str) -> Lookup:
    if (plain := PLAIN_TYPES.get(owner.name)) and not hasattr(plain, name):
        return NOT_THERE
    return Lookup((External(f"{owner.name}.{name}"),) if len(owner.name) < LONGEST_NAME else ANYTHING)


def container_member(container: Container, name: str) -> Lookup:
    def returning(*values: Value) -> Lookup:
        return Lookup((Container(Shape.CALLABLE, (values,)),))

    if container.shape is Shape.MAPPING and name in ("keys", "values", "items"):
        views = {
            "keys": container.parts[0],
            "values": container.parts[-1],
            "items": (Container(Shape.TUPLE, container.parts),),
        }
        return returning(Container(Shape.SEQUENCE, (views[name],)))
    if container.shape in (Shape.MAPPING, Shape.SEQUENCE) and name in ("get", "pop", "popleft", "setdefault"):
        return returning(*container.parts[-1])
    if name == "copy":
        return returning(container)
    return Lookup((External(f"builtins.{CONTAINER_TYPES.get(container.shape, 'object')}().{name}"),))


def is_sealed(external: External) -> bool:
    is_standard = external.name.partition(".")[0] in sys.stdlib_module_names
    return external.name in PLAIN_TYPES or (
        is_standard and not external.name.endswith((")", "]")) and "(" not in external.name
    )


def result(resolver: Resolving, callee: External, file: SourceFile, call: Call) -> Values:
    if call.arguments and (model := RESULTS.get(callee.name)):
        return model(resolver, [resolver.values(file, argument) for argument in call.arguments], call)
    return ANYTHING if callee.name == "builtins.getattr" else (External(f"{callee.name}()"),)


def _partial(resolver: Resolving, arguments: list[Values], call: Call) -> Values:
    return tuple(
        replace(
            value,
            filled=value.filled + len(arguments) - 1,
            supplied=value.supplied.union(call.keywords),
            wrapped=value.wrapped or bool(call.spreads),
        )
        if isinstance(value, Function)
        else Container(Shape.CALLABLE, (resolver.results((value,)),))
        for value in arguments[0]
    )


def _sequence(element: Values) -> Values:
    return (Container(Shape.SEQUENCE, (element,)),)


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
        (Container(Shape.TUPLE, ((External("builtins.int()"),), resolver.elements(arguments[0]))),)
    ),
    "builtins.zip": lambda resolver, arguments, call: _sequence(
        (Container(Shape.TUPLE, tuple(map(resolver.elements, arguments))),)
    ),
}
