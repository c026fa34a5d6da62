"""The names that a module gets from code which it hands itself to, and that no statement of its own binds."""

import sys

from moss_review.languages.language import Resolving
from moss_review.languages.python.class_hooks import tools_of
from moss_review.model.facts import MODULE, Call, Kind, Reference, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_KNOWN, Class, External, Function, Lookup, Value

GLOBAL_ENUM = External("enum.global_enum")
SETTERS = frozenset({"builtins.setattr", "builtins.vars", "builtins.exec", "__dict__", "__class__", "__getattr__"})


def supplied_name(resolver: Resolving, file: SourceFile, name: str) -> Lookup | None:
    """What a name that the module does not bind may still be. None if nothing supplies it."""
    if file.module.has(Trait.OPEN):
        return NOT_KNOWN
    for cls in _global_enums(resolver, file):
        if any(child.name == name and child.kind is Kind.FIELD for child in cls.children):
            return resolver.member((Class(cls),), name)
    callees = _receivers_of_name(resolver, file)
    is_spelt = any(not isinstance(file[index], Reference) for index in file.facts.mentions.get(name, ()))
    if (callees and is_spelt) or any(_fills_modules(resolver, callee) for callee in callees):
        return NOT_KNOWN
    return None


def hands_name_to_library(resolver: Resolving, file: SourceFile) -> bool:
    """After `lazy.install(__name__)` it may have any name, though one that it stops binding is unlikely to stay."""
    return any(
        not isinstance(callee, Function | Class) and not _is_standard(callee)
        for callee in _receivers_of_name(resolver, file)
    )


def _is_standard(callee: Value) -> bool:
    return isinstance(callee, External) and callee.name.partition(".")[0] in sys.stdlib_module_names


def _global_enums(resolver: Resolving, file: SourceFile) -> list[Symbol]:
    """`enum.global_enum` copies the members of an enumeration into its module."""
    if "global_enum" not in file.facts.mentions:
        return []
    found = [
        child
        for child in file.module.children
        if any(GLOBAL_ENUM in resolver.values(file, decorator) for decorator in child.definition.decorators)
    ]
    for _, call in file.calls():
        if call.scope == MODULE and GLOBAL_ENUM in resolver.values(file, call.target):
            found += resolver.lookup(file, call.argument(0, "cls")).symbols
    return found


def _receivers_of_name(resolver: Resolving, file: SourceFile) -> list[Value]:
    """What the module calls with its `__name__` for the effect alone. `log = getLogger(__name__)` is no such call."""
    callees: list[Value] = []
    for _, reference in file.references_to("__name__"):
        call = file[reference.context] if reference.role is Role.ARGUMENT else None
        if isinstance(call, Call) and call.scope == MODULE and call.role is Role.DISCARDED:
            callees += resolver.values(file, call.target)
    return callees


def _fills_modules(resolver: Resolving, callee: Value) -> bool:
    """Whether a function of the repository sets members by computed names."""
    if not isinstance(callee, Function):
        return False
    tools = tools_of(resolver, [callee.symbol])
    return not SETTERS.isdisjoint(tools)
