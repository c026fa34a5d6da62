"""Lowers Python's calls, among them those that reach a member through its name in a string."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import operands, text_of
from moss_review.languages.python.state import PythonState
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Call,
    Combined,
    Dispatch,
    ExprId,
    Injected,
    Kind,
    Member,
    Name,
    Receiver,
    Role,
    Text,
    Trait,
)

TYPE_MAKERS = ("TypeVar", "NewType", "TypeAliasType")
PLACEHOLDER = re.compile(r"%\w|\{.*?\}")


def call(state: PythonState, node: Node) -> ExprId:
    outer, state.role = state.role, Role.READ
    target = state.field(node, "function")
    name = "" if isinstance(state.expressions[target], Call) else state.name_of(target)
    given = node.child_by_field_name("arguments")
    nodes = operands(given) if given and given.type == "argument_list" else [given] if given else []
    if name == "cast" and len(nodes) == 2 and _owner_name(state, target) in ("", "t", "typing", "tp"):
        result = state.typed(state.annotation(nodes[0]), state.value(nodes[1]))
    else:
        result = _plain_call(state, node, target, nodes)
        made = state.expressions[result]
        if (special := SPECIAL.get(name)) and isinstance(made, Call):
            result = special(state, made, node) or result
    state.role = outer
    return result


def _plain_call(state: PythonState, node: Node, target: ExprId, nodes: list[Node]) -> ExprId:
    arguments, keywords, spreads = [], {}, []
    takes_types = state.typing_name(target) in TYPE_MAKERS
    for position, argument in enumerate(nodes):
        # What follows the name of a new type is a type, and may be quoted.
        lower = state.quoted_or_plain_type if takes_types and position else state.value
        kind = argument.type
        if kind == "keyword_argument":
            keywords[text_of(argument.named_children[0])] = lower(argument.child_by_field_name("value"))
        elif kind in ("list_splat", "dictionary_splat"):
            spreads.append(state.value(operands(argument)[0]))
        else:
            arguments.append(lower(argument))
    return state.call(node, target, arguments, keywords, spreads)


def _owner_name(state: PythonState, target: ExprId) -> str:
    member = state.expressions[target]
    return (state.name_of(member.owner) or "?") if isinstance(member, Member) else ""


def _string(state: PythonState, arguments: list[ExprId], position: int) -> str:
    found = state.expressions[arguments[position]] if position < len(arguments) else None
    return found.value if isinstance(found, Text) else ""


def _super(state: PythonState, made: Call, node: Node) -> ExprId:
    method = state.scope
    while method and state.definitions[method].kind is not Kind.METHOD:
        method = state.definitions[method].parent
    cls = state.definitions[state.definitions[method].parent]
    if method and all(state.name_of(first) == cls.name for first in made.arguments[:1]):
        return state.add(Receiver(method, inherited=True))
    return OPAQUE


def _get_attribute(state: PythonState, made: Call, node: Node) -> ExprId:
    if len(made.arguments) < 2:
        return OPAQUE
    owner, is_plain = made.arguments[0], state.name_of(made.target) == "getattr"
    if name := _string(state, made.arguments, 1):
        tolerant = not is_plain or len(made.arguments) > 2
        member = state.member(owner, name, node, Role.PROBED if tolerant else None)
        return OPAQUE if tolerant else member
    prefix, suffix = _known_ends(state, made.arguments[1])
    state.dispatches.append(Dispatch(owner, prefix, suffix, state.scope, made.line))
    return OPAQUE


def _known_ends(state: PythonState, expr: ExprId) -> tuple[str, str]:
    """How a computed name starts and ends."""
    found = state.expressions[expr]
    if isinstance(found, Name) and len(bindings := state.current.bindings.get(found.name, [])) == 1:
        return _known_ends(state, bindings[0].value) if bindings[0].value < expr else ("", "")
    if isinstance(found, Text):
        pieces = PLACEHOLDER.split(found.value)
        return pieces[0], pieces[-1]
    if isinstance(found, Combined) and found.parts:
        last = found.parts[0 if found.operator == "%" else -1]
        return _known_ends(state, found.parts[0])[0], _known_ends(state, last)[1]
    if isinstance(found, Call) and isinstance(method := state.expressions[found.target], Member):
        return _known_ends(state, method.owner) if method.name == "format" else ("", "")
    return "", ""


def _set_attribute(state: PythonState, made: Call, node: Node) -> None:
    # An object's own `setattr`, as a test double has, sets nothing that lasts.
    is_method = state.name_of(made.target) == "setattr" and _owner_name(state, made.target) not in ("", "builtins")
    if len(made.arguments) == 3 and not is_method:
        owner, cls = made.arguments[0], state.class_of_receiver(made.arguments[0])
        if name := _string(state, made.arguments, 1):
            state.member(owner, name, node, Role.WRITTEN)
            if cls is not None:
                state.bind_field(cls, name, made.arguments[2], node)
        elif cls is not None:
            state.open_class_of(owner)
        elif state.scope == MODULE:
            _open_named_scope(state, state.name_of(owner))


def _open_named_scope(state: PythonState, name: str) -> None:
    classes = [binding.definition for binding in state.current.bindings.get(name, []) if binding.definition]
    for scope in classes or [MODULE]:
        state.definitions[scope].traits.add(Trait.OPEN)


def _namespace(state: PythonState, made: Call, node: Node) -> None:
    if isinstance(state.expressions[made.target], Name):
        is_module = state.scope == MODULE or state.name_of(made.target) == "globals"
        scopes = [state.class_of_receiver(owner) for owner in made.arguments[:1]]
        for scope in [MODULE] if is_module else scopes or [state.scope]:
            if scope is not None:
                state.definitions[scope].traits.add(Trait.OPEN)


def _store(state: PythonState, made: Call, node: Node) -> None:
    method = state.expressions[made.target]
    if isinstance(method, Member) and isinstance(owner := state.expressions[method.owner], Name):
        state.exports_computed |= owner.name == "__all__"
        for value in made.arguments[-1:]:
            state.store(owner.name, value)


def _fixtures(state: PythonState, made: Call, node: Node) -> None:
    for position in range(len(made.arguments)):
        if name := _string(state, made.arguments, position):
            state.mention(name, Injected(state.scope, made.line, made.end_line, Role.READ, 0, "", name))


SPECIAL = {
    "super": _super,
    "getattr": _get_attribute,
    "hasattr": _get_attribute,
    "setattr": _set_attribute,
    "__setattr__": _set_attribute,
    **dict.fromkeys(("globals", "vars", "locals", "exec"), _namespace),
    **dict.fromkeys(("append", "add", "insert", "setdefault", "extend", "update"), _store),
    **dict.fromkeys(("usefixtures", "getfixturevalue"), _fixtures),
}

HANDLERS = {"call": call}
