"""Lowers JavaScript's functions and variables."""

import re

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.javascript.state import FUNCTIONS, ScriptState, key_name
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Defined,
    DefinitionId,
    Derivation,
    Derived,
    ExprId,
    Kind,
    Literal,
    Parameter,
    Passing,
    Role,
    Trait,
)

KEYWORD_TRAITS = {
    "async": Trait.ASYNC,
    "*": Trait.GENERATOR,
    "static": Trait.STATIC,
    "get": Trait.PROPERTY,
    "set": Trait.ACCESSOR,
    "abstract": Trait.ABSTRACT,
}
MAY_BE_VOID = re.compile(rb"(^:|\|)\s*void\s*($|\|)")
LOADERS = (b"require(", b"createRequire(", b"module.createRequire(")
"""A variable that holds what these give is an import, and no symbol."""
FIELD_MARKS = ("accessibility_modifier", "readonly", "override_modifier")


def type_parameters(state: ScriptState, node: Node) -> None:
    if listed := node.child_by_field_name("type_parameters"):
        parts = operands(listed)
        state.type_variables |= {key_name(part.child_by_field_name("name")) for part in parts}
        state.annotation(listed)


def modifiers(state: ScriptState, node: Node, index: DefinitionId) -> None:
    definition = state.definitions[index]
    for part in node.children:
        if trait := KEYWORD_TRAITS.get(kind := part.type):
            definition.traits.add(trait)
        elif kind == "decorator":
            definition.decorators.append(state.value(part))
        elif kind == "private_property_identifier" or (kind == "accessibility_modifier" and part.text == b"private"):
            definition.traits.add(Trait.PRIVATE)


def lower_function(state: ScriptState, node: Node, index: DefinitionId, receiver: DefinitionId = MODULE) -> None:
    """An arrow function keeps the `this` around it. Any other has `receiver`'s."""
    outer = state.receiver
    state.receiver = receiver or (outer if node.type == "arrow_function" else MODULE)
    with state.body_of(index) as function:
        modifiers(state, node, index)
        type_parameters(state, node)
        if node.type != "arrow_function" and node.type in FUNCTIONS and (name := node.child_by_field_name("name")):
            state.declare(text_of(name), state.add(Defined(index)))
        listed, single = node.child_by_field_name("parameters"), node.child_by_field_name("parameter")
        parameters = [single] if single else operands(listed)
        for part in parameters:
            _parameter(state, part, state.expected.get(node.id, OPAQUE))
        function.annotation = state.annotation(node.child_by_field_name("return_type"))
        body, state.body_starts[index] = node.child_by_field_name("body"), state.position
        if body and body.type != "statement_block":
            state.expected[body.id] = function.annotation
            function.results.append(state.mark(state.value(body), Role.RETURNED))
        elif body and operands(body):
            state.visit_children(body)
            if not function.results and not function.raises:
                function.traits.add(Trait.FALLS_THROUGH)
        else:
            function.traits.add(Trait.STUB)
    state.receiver = outer


def _parameter(state: ScriptState, node: Node, expected: ExprId) -> None:
    pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
    declared = node.child_by_field_name("type")
    annotation = state.annotation(declared)
    if pattern.type == "this":
        state.receiver = MODULE
        return
    for decorator in node.children_by_field_name("decorator"):
        state.value(decorator)
    default = node.child_by_field_name("value") or node.child_by_field_name("right")
    is_rest, function = pattern.type == "rest_pattern", state.current
    is_optional = is_rest or bool(default) or node.type == "optional_parameter"
    is_optional |= bool(declared and MAY_BE_VOID.search(declared.text or b""))
    is_named = pattern.type in ("identifier", "rest_pattern")
    name = text_of(pattern).lstrip(".") if is_named else f"argument {len(function.parameters) + 1}"
    passing = Passing.REST if is_rest else Passing.POSITION
    value = state.declare_parameter(Parameter(name, passing, is_optional, annotation, state.value(default)))
    if expected and not declared and not is_rest:
        value = state.add(Derived(Derivation.PARAMETER, state.typed(expected, OPAQUE), len(function.parameters) - 1))
    for target, part in state.destructure(pattern, value):
        state.declare(text_of(target), part)
    if Trait.CONSTRUCTOR in function.traits and any(part.type in FIELD_MARKS for part in node.children):
        state.bind_field(function.parent, name, value, node)


def function_declaration(state: ScriptState, node: Node) -> None:
    name = node.child_by_field_name("name")
    index = state.define(key_name(name), Kind.FUNCTION, state.whole(node), name)
    if node.type == "function_signature":
        state.definitions[index].traits.add(Trait.OVERLOAD)
    lower_function(state, node, index)
    state.hoist_definition(index)


def function_value(state: ScriptState, node: Node) -> ExprId:
    index = state.define("<lambda>", Kind.LAMBDA, node)
    lower_function(state, node, index)
    return state.add(Defined(index))


def return_statement(state: ScriptState, node: Node) -> None:
    if state.current.annotation:
        for value in operands(node):
            state.expected[value.id] = state.current.annotation
    handlers.return_statement(state, node)


def declaration(state: ScriptState, node: Node) -> None:
    declarators, whole, keyword = operands(node), state.whole(node), node.children[0].type
    for declarator in declarators:
        names, ready = _declarator(state, declarator, whole if len(declarators) == 1 else declarator, keyword == "var")
        if keyword != "var":
            for name in names:
                state.restrict(name, is_constant=keyword == "const", ready=ready)


def _declarator(state: ScriptState, node: Node, whole: Node, is_var: bool) -> tuple[list[str], ExprId]:
    """Gives the names that it declares, and the position from which they have their values."""
    name, given = node.child_by_field_name("name"), node.child_by_field_name("value")
    # Closures read a variable that is declared after them, and a `var` belongs to its whole function.
    block = next(each for each in state.blocks if each.scope == state.scope) if is_var else state.blocks[-1]
    start, annotation = state.position, state.annotation(node.child_by_field_name("type"))
    if name and given and name.type == "identifier" and (given.type in FUNCTIONS or _is_namespace(state, given)):
        is_function = given.type in FUNCTIONS
        index = state.define(text_of(name), Kind.FUNCTION if is_function else Kind.CONSTANT, whole, name)
        defined = state.definitions[index]
        defined.first_expr, state.expected[given.id] = start, annotation
        (lower_function if is_function else lower_object)(state, given, index)
        value = state.add(Defined(index))
        if annotation:
            defined.traits.add(Trait.RETYPED)
        state.hoist(defined.name, value if is_function else state.typed(annotation, value), index, block)
        return [defined.name], state.position
    value = state.value(given) if given or annotation else state.add(Literal(""))
    is_symbol = state.is_at_top and not (given and (given.text or b"").startswith(LOADERS))
    # `declare const` speaks of a variable that is made elsewhere.
    ready = state.position if given or node.child_count == 1 else 0
    targets = state.destructure(name, state.typed(annotation, value))
    for target, part in targets:
        constant = None
        if is_symbol:
            constant = state.define_variable(
                target, Kind.CONSTANT, whole, start, annotation, value if given else OPAQUE
            )
            if target != name:
                state.definitions[constant].traits.add(Trait.REGISTERED)
        state.hoist(text_of(target), part, constant, block)
    return [text_of(target) for target, _ in targets], ready


def _is_namespace(state: ScriptState, value: Node) -> bool:
    """Whether it is an object at the top of a file that holds functions, which deserve names."""
    return value.type == "object" and state.is_at_top and any(map(function_in, value.named_children))


def function_in(entry: Node) -> Node | None:
    if entry.type == "method_definition":
        return entry
    value = entry.child_by_field_name("value")
    return value if value and value.type in FUNCTIONS else None


def lower_object(state: ScriptState, node: Node, index: DefinitionId) -> None:
    with state.body_of(index) as holder:
        for entry in node.named_children:
            key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
            if entry.type == "spread_element" or (key and key.type == "computed_property_name"):
                holder.traits.add(Trait.OPEN)
                state.value(entry)
            elif function := function_in(entry):
                method = define_entry(state, entry, function, Kind.METHOD)
                if Trait.ACCESSOR not in state.definitions[method].traits:
                    state.declare_member(index, key_name(key), state.add(Defined(method)), method)
            elif entry.is_extra:
                state.value(entry)
            else:
                state.declare_member(index, key_name(key or entry), state.value(entry), None)


def define_entry(state: ScriptState, entry: Node, function: Node, kind: Kind) -> DefinitionId:
    """A function in an object. Whoever gets the object may call it."""
    key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
    index = state.define(key_name(key), kind, entry, key)
    state.definitions[index].traits.add(Trait.REGISTERED)
    lower_function(state, function, index)
    return index


def loose_method(state: ScriptState, node: Node) -> ExprId:
    state.field(node, "name")
    return function_value(state, node)


HANDLERS = {
    **dict.fromkeys(
        ("function_declaration", "generator_function_declaration", "function_signature"), function_declaration
    ),
    **dict.fromkeys(FUNCTIONS, function_value),
    **dict.fromkeys(("lexical_declaration", "variable_declaration", "using_declaration"), declaration),
    "method_definition": loose_method,
    "return_statement": return_statement,
}
