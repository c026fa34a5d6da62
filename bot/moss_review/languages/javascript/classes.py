"""Lowers classes, and the members that interfaces share with them."""

from tree_sitter import Node

from moss_review.languages.javascript.functions import lower_function, modifiers, type_parameters
from moss_review.languages.javascript.state import FUNCTIONS, ScriptState, key_name
from moss_review.languages.lowering import operands
from moss_review.model.facts import OPAQUE, Defined, DefinitionId, ExprId, Kind, Trait

METHODS = ("method_definition", "method_signature", "abstract_method_signature")
FIELDS = ("field_definition", "public_field_definition", "property_signature")


def class_declaration(state: ScriptState, node: Node) -> ExprId:
    name, is_value = node.child_by_field_name("name"), node.type == "class"
    whole = node if is_value else state.whole(node)
    index = state.define(key_name(name) or "<class>", Kind.CLASS, whole, name)
    cls = state.definitions[index]
    if is_value:
        cls.traits.add(Trait.REGISTERED)
        state.open_block()
    if node.type == "interface_declaration":
        cls.traits.add(Trait.INTERFACE)
    state.hoist_definition(index)
    if node.type == "class_declaration" and node.parent and node.parent.type != "ambient_declaration":
        state.restrict(cls.name, ready=state.position)
    marked = whole.children_by_field_name("decorator") if whole != node else []
    cls.decorators += [state.value(each) for each in marked + node.children_by_field_name("decorator")]
    with state.body_of(index):
        type_parameters(state, node)
        for part in node.named_children:
            if part.type in ("class_heritage", "extends_type_clause"):
                _heritage(state, index, part)
        lower_members(state, index, node.child_by_field_name("body"))
    if is_value:
        state.close_block()
    return state.add(Defined(index))


def _heritage(state: ScriptState, cls: DefinitionId, node: Node) -> None:
    for part in operands(node):
        if part.type.endswith("_clause"):
            _heritage(state, cls, part)
        elif part.type == "type_arguments":
            state.annotation(part)
        else:
            state.add_base(cls, state.value(part))


def lower_members(state: ScriptState, cls: DefinitionId, body: Node | None) -> None:
    decorators: list[ExprId] = []
    for part in body.named_children if body else ():
        if part.type == "decorator":
            decorators.append(state.value(part))
        elif part.type in METHODS or part.type in FIELDS:
            _member(state, cls, part).extend(decorators)
            decorators = []
        else:
            if part.type == "index_signature":
                state.definitions[cls].traits.add(Trait.OPEN)
            state.value(part)


def _member(state: ScriptState, cls: DefinitionId, node: Node) -> list[ExprId]:
    """Gives the list of its decorators."""
    key = node.child_by_field_name("name") or node.child_by_field_name("property") or node
    declared, given = node.child_by_field_name("type"), node.child_by_field_name("value")
    function = node if node.type in METHODS else None
    if given and given.type in FUNCTIONS:
        function = given
    if not given and declared and (written := declared.named_child(0)) and written.type == "function_type":
        function = written
    name, owner = key_name(key), state.definitions[cls]
    index = state.define(name, Kind.METHOD if function else Kind.FIELD, node, key)
    member = state.definitions[index]
    if key.type == "computed_property_name":
        member.traits.add(Trait.REGISTERED)
        state.value(key)
    if function != node:
        modifiers(state, node, index)
    if function:
        _method_traits(state, index, node)
        if declared and given:
            member.traits.add(Trait.RETYPED)
            state.annotation(declared)
        lower_function(state, function, index, index)
        value = state.add(Defined(index))
    else:
        value = _field_value(state, index, declared, given)
    if Trait.ACCESSOR in member.traits:
        owner.fields.setdefault(name, [])
    else:
        state.declare_member(cls, name, value, index)
    return member.decorators


def _method_traits(state: ScriptState, index: DefinitionId, node: Node) -> None:
    method = state.definitions[index]
    if Trait.INTERFACE in state.current.traits:
        if not any(part.type == "?" for part in node.children):
            method.traits.add(Trait.ABSTRACT)
    elif node.type == "method_signature":
        method.traits.add(Trait.OVERLOAD)
    if method.name == "constructor" and node.type in METHODS:
        method.traits.add(Trait.CONSTRUCTOR)


def _field_value(state: ScriptState, index: DefinitionId, declared: Node | None, given: Node | None) -> ExprId:
    field, outer = state.definitions[index], state.receiver
    state.receiver, field.annotation = index, state.annotation(declared)
    value = state.value(given)
    field.results, field.end_expr, state.receiver = [value] if given else [], state.position, outer
    return state.typed(field.annotation, value) if field.annotation or value else OPAQUE


HANDLERS = dict.fromkeys(
    ("class", "class_declaration", "abstract_class_declaration", "interface_declaration"), class_declaration
)
