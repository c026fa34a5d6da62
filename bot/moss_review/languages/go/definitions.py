"""Lowers Go's imports, functions, types and declared variables."""

import re

from tree_sitter import Node

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.go.expressions import assigned_values, declare_names
from moss_review.languages.go.packages import likely_name
from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Defined,
    DefinitionId,
    ExprId,
    Kind,
    Parameter,
    Passing,
    Receiver,
    Role,
    Shape,
    Shaped,
    Trait,
)

LINKED = re.compile(r"(?m)^(export|go:linkname|go:wasmexport) ")
DIRECTIVE = re.compile(r"(?m)^((?!nolint|lint:|go:)\+?[a-z]\w*:[a-z]|nolint:.*\b(unused|deadcode)\b)")
"""As `swagger:response`: a generator reads the type, or its author has said that it is not to count as unused."""
NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")
BASIC_TYPE = re.compile(r"(u?int|float|complex)\d*|string|bool|byte|rune|uintptr")


def package_clause(state: BlockLowering, node: Node) -> None:
    state.package = text_of(node.named_children[-1])


def import_spec(state: BlockLowering, node: Node) -> None:
    path, name = text_of(node.child_by_field_name("path") or node)[1:-1], node.child_by_field_name("name")
    module, alias = state.imported(path, "", node), text_of(name) if name else likely_name(path)
    if alias == ".":
        state.wildcards.append(module)
    elif alias != "_":
        state.hoist(alias, module)


def _type_parameters(state: BlockLowering, node: Node) -> None:
    if listed := node.child_by_field_name("type_parameters"):
        parts = operands(listed)
        state.type_variables |= {text_of(name) for part in parts for name in part.children_by_field_name("name")}
        for part in parts:
            state.annotation(part.child_by_field_name("type"))


def _typed_names(state: BlockLowering, listed: Node) -> list[tuple[str, ExprId, bool]]:
    """Each parameter's or result's name, its type, and whether it is variadic."""
    found: list[tuple[str, ExprId, bool]] = []
    for part in operands(listed):
        annotation, is_rest = state.annotation(part.child_by_field_name("type")), part.type.startswith("variadic")
        annotation = state.add(Shaped(Shape.SEQUENCE, [annotation])) if is_rest else annotation
        found += [(name, annotation, is_rest) for name in [*map(text_of, part.children_by_field_name("name"))] or ["_"]]
    return found


def _result(state: BlockLowering, node: Node) -> tuple[ExprId, list[tuple[str, ExprId, bool]]]:
    result = node.child_by_field_name("result")
    if not result or result.type != "parameter_list":
        return state.annotation(result), []
    named = _typed_names(state, result)
    types = [annotation for _, annotation, _ in named]
    return state.add(Shaped(Shape.TUPLE, types)) if len(types) > 1 else next(iter(types), OPAQUE), named


def _function(state: BlockLowering, node: Node, index: DefinitionId, receiver: str = "") -> None:
    with state.body_of(index) as function:
        _type_parameters(state, node)
        listed = node.child_by_field_name("parameters")
        parameters = _typed_names(state, listed) if listed else []
        function.annotation, results = _result(state, node)
        if receiver:
            state.declare(receiver, state.declare_parameter(Parameter(receiver), state.add(Receiver(index))))
        for position, (name, annotation, is_rest) in enumerate(parameters, 1):
            shown = f"argument {position}" if name == "_" else name
            passing = Passing.REST if is_rest else Passing.POSITION
            state.declare(shown, state.declare_parameter(Parameter(shown, passing, is_rest, annotation)))
        for name, annotation, _ in results:
            state.declare(name, state.typed(annotation, OPAQUE))
        if body := node.child_by_field_name("body"):
            state.visit_children(body)


def function_declaration(state: BlockLowering, node: Node) -> None:
    name = node.child_by_field_name("name") or node
    index = state.define(text_of(name), Kind.FUNCTION, node, name)
    function = state.definitions[index]
    if function.name in ("init", "main", "_") or LINKED.search(function.doc):
        function.traits.add(Trait.REGISTERED)
    _function(state, node, index)
    if function.name not in ("init", "_"):
        state.hoist_definition(index)


def method_declaration(state: BlockLowering, node: Node) -> None:
    name, listed = node.child_by_field_name("name"), node.child_by_field_name("receiver")
    receiver = next(iter(operands(listed)), None) if listed else None
    owner = receiver.child_by_field_name("type") if receiver else None
    if not name or not receiver or not owner or not (words := WORD.findall(text_of(owner))):
        return
    index = state.define(text_of(name), Kind.METHOD, node, name)
    method, variables = state.definitions[index], state.type_variables
    state.type_variables |= set(words[1:])
    method.qualified, method.owner = f"{words[0]}.{method.name}", state.annotation(owner)
    own_name = receiver.child_by_field_name("name")
    _function(state, node, index, text_of(own_name) if own_name else "_")
    state.type_variables = variables


def func_literal(state: BlockLowering, node: Node) -> ExprId:
    index = state.define("<lambda>", Kind.LAMBDA, node)
    _function(state, node, index)
    return state.add(Defined(index))


def function_type(state: BlockLowering, node: Node) -> ExprId:
    if name := node.child_by_field_name("name"):
        state.text(text_of(name), name)
    state.field(node, "parameters")
    return state.add(Shaped(Shape.CALLABLE, [_result(state, node)[0]]))


def only_type(state: BlockLowering, node: Node) -> ExprId:
    return state.annotation(node.child_by_field_name("type"))


def declarations(state: BlockLowering, node: Node) -> None:
    """A declaration of one name lends that name its keyword and its comment."""
    specs = operands(node)
    specs = operands(specs[0]) if specs and specs[0].type == "var_spec_list" else specs
    is_alone = len(specs) == 1 and node.child(1) == specs[0] and specs[0].start_point[0] == node.start_point[0]
    first = len(state.definitions)
    for spec in [part for child in node.named_children for part in _ungrouped(child)]:
        if handler := SPECS.get(spec.type):
            handler(state, spec, node if is_alone else spec)
        else:
            state.value(spec)
    for definition in state.definitions[first:]:
        if DIRECTIVE.search(definition.doc):
            definition.traits.add(Trait.REGISTERED)
    if node.type == "const_declaration" and len(specs) > 1 and b"iota" in (node.text or b""):
        for constant in state.definitions[first:]:
            constant.traits.add(Trait.REGISTERED)


def _ungrouped(node: Node) -> list[Node]:
    return node.named_children if node.type == "var_spec_list" else [node]


def _variables(state: BlockLowering, spec: Node, whole: Node) -> None:
    start, names = state.position, [name for name in spec.children_by_field_name("name") if name.is_named]
    annotation = only_type(state, spec)
    values = assigned_values(state, spec.child_by_field_name("value"), len(names))
    if state.scope != MODULE:
        declare_names(state, names, [state.typed(annotation, value) for value in values])
        return
    for name, value in zip(names, values, strict=True):
        typed = state.typed(annotation, value)
        if text_of(name) != "_":
            state.hoist(
                text_of(name), typed, state.define_variable(name, Kind.CONSTANT, whole, start, annotation, value)
            )


def _alias(state: BlockLowering, spec: Node, whole: Node) -> None:
    start, name, variables = state.position, spec.named_children[0], state.type_variables
    _type_parameters(state, spec)
    value = only_type(state, spec)
    state.type_variables = variables
    state.hoist(text_of(name), value, state.define_variable(name, Kind.CONSTANT, whole, start, OPAQUE, value))


def _type(state: BlockLowering, spec: Node, whole: Node) -> None:
    name, body = spec.named_children[0], spec.child_by_field_name("type") or spec
    index = state.define(text_of(name), Kind.CLASS, whole, name)
    state.hoist_definition(index)
    with state.body_of(index) as cls:
        _type_parameters(state, spec)
        if body.type == "struct_type":
            for field in body.named_children[-1].named_children:
                _field(state, index, field)
        elif body.type == "interface_type":
            cls.traits.add(Trait.INTERFACE)
            for element in body.named_children:
                _requirement(state, index, element)
        elif body.type in NAMED_TYPES and not BASIC_TYPE.fullmatch(text_of(body)):
            state.add_base(index, state.annotation(body))
        else:
            cls.annotation = only_type(state, spec)


def _field(state: BlockLowering, cls: DefinitionId, node: Node) -> None:
    if not (declared := node.child_by_field_name("type")):
        state.value(node)
        return
    start, annotation = state.position, state.annotation(declared)
    if not (names := node.children_by_field_name("name")):
        state.add_base(cls, annotation)
        plain = declared.child_by_field_name("type") or declared
        names = [plain.child_by_field_name("name") or plain]
    for name in names:
        field = state.define_variable(name, Kind.FIELD, node, start, annotation, OPAQUE)
        state.declare_member(cls, text_of(name), state.typed(annotation, OPAQUE), field)


def _requirement(state: BlockLowering, interface: DefinitionId, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        index = state.define(text_of(name), Kind.METHOD, node, name)
        state.definitions[index].traits.add(Trait.STUB)
        # Any type may need a method of this name to conform, even if nothing calls it.
        state.mark(state.text(text_of(name), name), Role.TYPE)
        _function(state, node, index, "_")
        state.declare_member(interface, text_of(name), state.add(Defined(index)), index)
    elif node.type == "type_elem" and node.named_child_count == 1:
        state.add_base(interface, state.annotation(node))
    else:
        state.value(node)


SPECS = {"var_spec": _variables, "const_spec": _variables, "type_alias": _alias, "type_spec": _type}
HANDLERS = {
    "package_clause": package_clause,
    "import_spec": import_spec,
    "function_declaration": function_declaration,
    "method_declaration": method_declaration,
    "func_literal": func_literal,
    **dict.fromkeys(("function_type", "method_elem"), function_type),
    **dict.fromkeys(("parameter_declaration", "variadic_parameter_declaration", "field_declaration"), only_type),
    **dict.fromkeys(("var_declaration", "const_declaration", "type_declaration"), declarations),
}
