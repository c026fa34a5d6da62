"""Lowers Python's expressions."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import operands, text_of
from moss_review.languages.python.assignments import assign
from moss_review.languages.python.state import PythonState
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Collection,
    Combined,
    Derivation,
    Derived,
    Either,
    ExprId,
    Kind,
    Literal,
    Name,
    Role,
    Shape,
    Subscript,
    Trait,
)

LITERAL_TYPES = {
    "integer": "builtins.int",
    "float": "builtins.float",
    "true": "builtins.bool",
    "false": "builtins.bool",
    "none": "",
}
READ_ONLY_DICT = re.compile(r"__dict__(\.(items|keys|values|get|copy|pop)$| ==)|in \w+\.__dict__")
BUILTIN_GENERICS = ("list", "dict", "set", "frozenset", "tuple", "type")
TRUTHS = {"true": True, "false": False}


def attribute(state: PythonState, node: Node) -> ExprId:
    parts = node.named_children
    owner, name = state.value(parts[0]), text_of(parts[-1])
    if name == "__dict__" and node.parent and not READ_ONLY_DICT.search(text_of(node.parent)):
        state.open_class_of(owner)
    elif name == "modules" and state.name_of(owner) == "sys" and (state.scope == MODULE or _takes_own_module(node)):
        state.definitions[MODULE].traits.add(Trait.OPEN)
    return state.member(owner, name, node)


def _takes_own_module(modules: Node) -> bool:
    """Whether it is `sys.modules[__name__]`, through which a function can add to its own module."""
    key = modules.parent.child_by_field_name("subscript") if modules.parent else None
    return key is not None and key.text == b"__name__"


def subscript(state: PythonState, node: Node) -> ExprId:
    owner_node, *key_nodes = operands(node)
    owner = state.mark(state.value(owner_node), Role.INDEXED)
    if node.type == "generic_type":
        key_nodes = operands(key_nodes[0])
    if key_nodes and key_nodes[0].type == "slice":
        state.visit_children(key_nodes[0])
        return state.add(Derived(Derivation.SLICE, owner))
    # A literal type's keys and an annotated type's extras are values, though they stand in a type.
    generic = state.typing_name(owner)
    types = {"Literal": 0, "Annotated": 1}.get(generic or state.name_of(owner), len(key_nodes))
    is_generic = bool(generic) or (state.name_of(owner) in BUILTIN_GENERICS and _is_builtin(state, owner))
    lower_key = state.quoted_or_plain_type if is_generic else state.value
    keys = [lower_key(key) for key in key_nodes[:types]]
    outer, state.role = state.role, Role.READ
    keys += [state.value(key) for key in key_nodes[types:]]
    state.role = outer
    return state.add(Subscript(owner, keys))


def _is_builtin(state: PythonState, expr: ExprId) -> bool:
    name = state.expressions[expr]
    if not isinstance(name, Name):
        return False
    scope = state.current
    while name.name not in scope.bindings:
        if scope.kind is Kind.MODULE:
            return True
        scope = state.definitions[scope.parent]
    return False


def string_content(node: Node) -> str:
    if node.type == "concatenated_string":
        return "".join(map(string_content, operands(node)))
    return "".join(text_of(part) for part in node.named_children if part.type == "string_content")


def string(state: PythonState, node: Node) -> ExprId:
    if node.type == "concatenated_string":
        pieces = operands(node)
        opening = pieces[0].named_children[0]
        parts = [part for piece in pieces for part in piece.named_children[1:-1]]
    else:
        opening, *parts = node.named_children
        parts = parts[:-1]
    contents = [text_of(part) for part in parts if part.type == "string_content"]
    if len(contents) == len(parts):
        if b"b" in (opening.text or b"").lower():
            return state.add(Literal("builtins.bytes"))
        content = "".join(contents)
        return state.quoted_type(content, node) if state.role is Role.TYPE else state.text(content, node)
    values = [state.text(text_of(part), part) if part.type == "string_content" else state.value(part) for part in parts]
    return state.add(Combined("", values))


def interpolation(state: PythonState, node: Node) -> ExprId:
    values = [state.mark(state.value(part), Role.FORMATTED) for part in operands(node)]
    return values[0] if values else OPAQUE


def literal(state: PythonState, node: Node) -> ExprId:
    digit = int(text_of(node)) if node.end_byte - node.start_byte == 1 and node.type == "integer" else None
    return state.add(Literal(LITERAL_TYPES[node.type], TRUTHS.get(node.type), digit))


def collection(state: PythonState, node: Node) -> ExprId:
    items = operands(node)
    if node.type == "dictionary":
        return _mapping(state, items)
    shape = Shape.SEQUENCE
    if node.type in ("tuple", "expression_list") and all(item.type != "list_splat" for item in items):
        shape = Shape.TUPLE
    return state.add(Collection(shape, [state.value(item) for item in items]))


def _mapping(state: PythonState, entries: list[Node]) -> ExprId:
    keys, values = [], []
    for entry in entries:
        is_pair = entry.type == "pair"
        keys.append(state.field(entry, "key") if is_pair else OPAQUE)
        values.append(state.field(entry, "value") if is_pair else state.value(entry))
    return state.add(Collection(Shape.MAPPING, values, keys))


def splat(state: PythonState, node: Node) -> ExprId:
    return state.add(Derived(Derivation.ELEMENT, state.mark(inner(state, node), Role.ITERATED)))


def inner(state: PythonState, node: Node) -> ExprId:
    values = [state.value(part) for part in operands(node)]
    return values[0] if values else OPAQUE


def comprehension(state: PythonState, node: Node) -> ExprId:
    body, *clauses = operands(node)
    with state.branch(leaks=False) as bindings:
        for clause in clauses:
            if clause.type == "for_in_clause":
                source = state.mark(state.field(clause, "right"), Role.ITERATED)
                element = state.add(Derived(Derivation.ELEMENT, source))
                first_new = len(bindings)
                assign(state, clause.child_by_field_name("left"), element)
                for binding in bindings[first_new:]:
                    binding.is_inner = True
            else:
                state.mark(inner(state, clause), Role.TESTED)
        if body.type == "pair":
            return _mapping(state, [body])
        return state.add(Collection(Shape.SEQUENCE, [state.value(body)]))


def conditional(state: PythonState, node: Node) -> ExprId:
    parts = operands(node)
    for condition in parts[1:2]:
        state.mark(state.value(condition), Role.TESTED)
    return state.add(Either([state.value(part) for part in parts[::2]]))


def boolean(state: PythonState, node: Node) -> ExprId:
    return state.add(Either([state.mark(state.value(part), Role.TESTED) for part in operands(node)]))


def binary(state: PythonState, node: Node) -> ExprId:
    operator = node.child_by_field_name("operator")
    parts = [state.mark(state.value(part), Role.OPERAND) for part in operands(node)]
    return state.add(Combined(operator.type if operator else "|", parts))


def unary(state: PythonState, node: Node) -> ExprId:
    """Only an inversion is kept, since queries are built with it: `~Q(paid=True)`."""
    if node.children[0].type == "~":
        return binary(state, node)
    state.visit_children(node)
    return OPAQUE


def comparison(state: PythonState, node: Node) -> ExprId:
    for part in operands(node):
        state.mark(state.value(part), Role.TESTED)
    return state.add(Literal("builtins.bool"))


def awaited(state: PythonState, node: Node) -> ExprId:
    return state.add(Derived(Derivation.AWAITED, state.mark(inner(state, node), Role.AWAITED)))


def yielded(state: PythonState, node: Node) -> None:
    delegates = any(child.type == "from" for child in node.children)
    value = splat(state, node) if delegates else inner(state, node)
    state.current.yields.append(value)
    state.current.traits.add(Trait.GENERATOR)


def walrus(state: PythonState, node: Node) -> ExprId:
    value = state.field(node, "value")
    assign(state, node.child_by_field_name("name"), value)
    return value


HANDLERS = {
    "identifier": PythonState.name,
    "attribute": attribute,
    "member_type": attribute,
    "subscript": subscript,
    "generic_type": subscript,
    "string": string,
    "concatenated_string": string,
    "interpolation": interpolation,
    **dict.fromkeys(LITERAL_TYPES, literal),
    **dict.fromkeys(("list", "set", "tuple", "expression_list", "dictionary"), collection),
    **dict.fromkeys(
        ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"),
        comprehension,
    ),
    "list_splat": splat,
    "parenthesized_expression": inner,
    "type": inner,
    "conditional_expression": conditional,
    "boolean_operator": boolean,
    "binary_operator": binary,
    "unary_operator": unary,
    "union_type": binary,
    "comparison_operator": comparison,
    "not_operator": comparison,
    "await": awaited,
    "yield": yielded,
    "named_expression": walrus,
}
