"""Lowers whatever binds a name in Python, other than definitions and imports."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import has_comma, operands, text_of
from moss_review.languages.python.state import PythonState
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Call,
    Collection,
    Combined,
    DefinitionId,
    Derivation,
    Derived,
    ExprId,
    Kind,
    Name,
    Role,
    Text,
)

PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
SPLATS = ("list_splat_pattern", "list_splat")
TYPE_COMMENT = re.compile(r"#\s*type:\s*+(?!ignore\b)([^#]+)")


def assignment(state: PythonState, node: Node) -> ExprId:
    start = state.position
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    annotation = state.annotation(node.child_by_field_name("type")) or _commented_type(state, node)
    declared = (state.typing_name(annotation) or state.name_of(annotation)) if annotation else ""
    value = state.aliased_type(right) if declared == "TypeAlias" else state.value(right)
    is_alias = declared in ("TypeAlias", "Final")
    first_new = len(state.definitions)
    assign(state, left, value if is_alias else state.typed(annotation, value), node)
    for definition in state.definitions[first_new:]:
        if definition.parent == state.scope:
            definition.annotation, definition.first_expr = annotation, start
            definition.results = [value] if right else []
    if left and left.type == "identifier" and left.text in (b"__all__", b"__slots__"):
        _list_names(state, text_of(left), value, node)
    return value


def _commented_type(state: PythonState, node: Node) -> ExprId:
    # A node finds its parent by a walk from the root.
    comment = state.has_type_comments and node.parent and node.parent.next_sibling
    if comment and comment.type == "comment" and comment.start_point[0] == node.end_point[0]:
        found = TYPE_COMMENT.match(text_of(comment))
        return state.quoted_type(found[1], comment) if found else OPAQUE
    return OPAQUE


def augmented_assignment(state: PythonState, node: Node) -> None:
    left = node.child_by_field_name("left")
    parts = [state.mark(state.value(left), Role.OPERAND), state.field(node, "right")]
    if left and left.type == "identifier":
        assign(state, left, state.add(Combined("+=", parts)))
        if text_of(left) == "__all__":
            _list_names(state, "__all__", parts[1], node)


def _list_names(state: PythonState, variable: str, value: ExprId, node: Node) -> None:
    listed = state.expressions[value]
    items = [state.expressions[item] for item in listed.items] if isinstance(listed, Collection) else [listed]
    names = [item.value for item in items if isinstance(item, Text)]
    if variable == "__slots__" and state.current.kind is Kind.CLASS:
        for name in names:
            state.current.fields.setdefault(name, [])
    elif state.scope == MODULE:
        for item in items:
            if isinstance(item, Text):
                item.role = Role.EXPORTED
        state.exports = [*(state.exports or []), *names]
        state.exports_computed |= len(names) < len(items)


def assign(state: PythonState, target: Node | None, value: ExprId, statement: Node | None = None) -> None:
    """With a `statement`, a name at the top of a module or class becomes a constant or field."""
    if target is None:
        return
    if target.type == "identifier":
        _assign_name(state, text_of(target), value, statement)
    elif target.type == "attribute":
        owner, name = state.field(target, "object"), text_of(target.named_children[-1])
        state.member(owner, name, target, Role.WRITTEN)
        if (cls := state.class_of_receiver(owner)) is not None:
            state.bind_field(cls, name, value, statement or target)
        if name == "__dict__":
            state.open_class_of(owner)
    elif target.type == "subscript":
        owner, *_ = [state.value(part) for part in operands(target)]
        if isinstance(holder := state.expressions[state.mark(owner, Role.INDEXED)], Name):
            state.store(holder.name, value)
    elif target.type in PATTERNS and (target.type != "tuple_pattern" or has_comma(target)):
        _unpack(state, operands(target), value, statement)
    else:
        for part in operands(target):
            assign(state, part, value, statement)


def _unpack(state: PythonState, targets: list[Node], value: ExprId, statement: Node | None) -> None:
    starred = next((index for index, target in enumerate(targets) if target.type in SPLATS), None)
    source = state.expressions[value]
    unpacked = source.source if isinstance(source, Derived) and source.step is Derivation.AWAITED else value
    if isinstance(call := state.expressions[unpacked], Call) and starred is None:
        call.context = len(targets)
    state.mark(value, Role.UNPACKED, len(targets) if starred is None else 0)
    for index, target in enumerate(targets):
        position = index if starred is None or index < starred else index - len(targets)
        part = Derived(Derivation.SLICE, value) if index == starred else Derived(Derivation.PART, value, position)
        assign(state, target, state.add(part), statement)


def _assign_name(state: PythonState, name: str, value: ExprId, statement: Node | None) -> None:
    if (outer := state.outer_names.get((state.scope, name))) is not None:
        state.bind_outer(outer, name, value)
        return
    definition: DefinitionId | None = None
    if statement and state.current.kind in (Kind.MODULE, Kind.CLASS):
        definition = state.define(name, Kind.CONSTANT if state.scope == MODULE else Kind.FIELD, statement)
    state.bind(name, value, definition)
    # `g = partial(f, 1)` makes `g` another name under which `f` is called.
    if isinstance(call := state.expressions[value], Call) and state.name_of(value).startswith("partial"):
        for function in call.arguments[:1]:
            state.note_alias(function, name)


def outer_declaration(state: PythonState, node: Node) -> None:
    for name in map(text_of, operands(node)):
        scope = MODULE
        if node.type == "nonlocal_statement":
            scope = state.current.parent
            while scope and name not in state.definitions[scope].bindings:
                scope = state.definitions[scope].parent
        if scope != state.scope:
            state.outer_names[state.scope, name] = scope


def type_alias(state: PythonState, node: Node) -> None:
    names = [part for part in _leaves(node.child_by_field_name("left")) if part.type == "identifier"]
    for parameter in names[1:]:
        state.bind(text_of(parameter), OPAQUE)
    start = state.position
    value = state.annotation(node.child_by_field_name("right"))
    state.type_only.append((start, state.position))
    assign(state, names[0] if names else None, value, node)


def _leaves(node: Node | None) -> list[Node]:
    if node is None:
        return []
    return [leaf for child in node.named_children for leaf in _leaves(child)] or [node]


HANDLERS = {
    "assignment": assignment,
    "augmented_assignment": augmented_assignment,
    "global_statement": outer_declaration,
    "nonlocal_statement": outer_declaration,
    "type_alias_statement": type_alias,
}
