"""Lowers what TypeScript adds to JavaScript."""

import re

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.javascript.classes import lower_members
from moss_review.languages.javascript.expressions import ERRORS
from moss_review.languages.javascript.functions import type_parameters
from moss_review.languages.javascript.lowering import JavaScriptLowering
from moss_review.languages.javascript.state import ScriptState, key_name
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import OPAQUE, Either, ExprId, Kind, Placed, Role, Shape, Shaped, Trait, TryBlock

EXPECTED_ERROR = re.compile(rb"(?://|/\*)\s*@ts-(expect-error|ignore|nocheck)")


def cast(state: ScriptState, node: Node) -> ExprId:
    parts = operands(node)
    if len(parts) == 1:
        return state.value(parts[0])
    value, kind = reversed(parts) if node.type == "type_assertion" else parts
    given = state.mark(state.value(value), Role.TESTED)
    annotation = state.annotation(kind)
    return given if node.type == "satisfies_expression" else state.typed(annotation, OPAQUE)


def asserted(state: ScriptState, node: Node) -> ExprId:
    return state.mark(handlers.inner(state, node), Role.TESTED)


def signature(state: ScriptState, node: Node) -> ExprId:
    """A function's type. Its parameters have names, but they refer to nothing."""
    variables = state.type_variables
    type_parameters(state, node)
    own = state.type_variables - variables
    listed = node.child_by_field_name("parameters")
    written = operands(listed)
    types = [state.annotation(parameter.child_by_field_name("type")) for parameter in written]
    passed = [kind for kind, part in zip(types, written, strict=True) if not text_of(part).startswith(("this:", "..."))]
    result = state.annotation(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
    state.type_variables -= own
    return state.add(Shaped(Shape.CALLABLE, [result, *passed]))


def last_type(state: ScriptState, node: Node) -> None:
    """A name that refers to nothing, and then a type."""
    for part in operands(node):
        state.value(part if part.type not in ("identifier", "rest_pattern") else None)


def type_variable(state: ScriptState, node: Node) -> None:
    state.type_variables |= {text_of(node.named_children[0])}
    state.visit_children(node)


def union(state: ScriptState, node: Node) -> ExprId:
    return state.add(Either([state.value(part) or state.unknown() for part in operands(node)]))


def alias(state: ScriptState, node: Node) -> None:
    name, value, whole = node.named_children[0], node.child_by_field_name("value"), state.whole(node)
    is_shape = value is not None and value.type == "object_type"
    index = state.define(text_of(name), Kind.CLASS if is_shape else Kind.CONSTANT, whole, name)
    with state.body_of(index) as defined:
        type_parameters(state, node)
        if is_shape:
            defined.traits.add(Trait.INTERFACE)
            lower_members(state, index, value)
        else:
            defined.results = [state.annotation(value)]
    if is_shape:
        state.hoist_definition(index)
    else:
        state.hoist(defined.name, defined.results[0], index)


def enum(state: ScriptState, node: Node) -> None:
    name = node.named_children[0]
    index = state.define(text_of(name), Kind.CLASS, state.whole(node), name)
    with state.body_of(index):
        for part in operands(node.named_children[-1]):
            key, start = part.child_by_field_name("name") or part, state.position
            value = state.field(part, "value")
            state.declare(key_name(key), OPAQUE, state.define_variable(key, Kind.FIELD, part, start, OPAQUE, value))
    state.hoist_definition(index)


def namespace(state: ScriptState, node: Node) -> None:
    """What `declare global` or `declare module` holds belongs to others, who use it unseen."""
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body") or node.named_children[-1]
    is_own = name is not None and name.type == "identifier"
    index = state.define(key_name(name) or "global", Kind.CONSTANT, state.whole(node), name)
    with state.body_of(index) as defined:
        state.visit_children(body)
    if is_own:
        state.hoist_definition(index)
    else:
        defined.traits.add(Trait.REGISTERED)


def ambient(state: ScriptState, node: Node) -> None:
    first, declared = len(state.definitions), node.named_children[-1]
    if declared.type == "statement_block":
        namespace(state, node)
    else:
        state.wrapper = state.whole(node)
        state.value(declared)
        state.wrapper = None
    for definition in state.definitions[first:]:
        definition.traits.add(Trait.REGISTERED)


def import_alias(state: ScriptState, node: Node) -> None:
    state.hoist(text_of(node.named_children[0]), state.value(node.named_children[-1]))


HANDLERS = {
    **JavaScriptLowering.handlers,
    "type_identifier": ScriptState.type_name,
    "generic_type": handlers.generic("name"),
    "array_type": handlers.shaped(Shape.SEQUENCE, 1),
    **dict.fromkeys(
        ("type_annotation", "parenthesized_type", "readonly_type", "literal_type", "type_arguments"), handlers.inner
    ),
    **dict.fromkeys(("union_type", "intersection_type"), union),
    **dict.fromkeys(
        ("function_type", "constructor_type", "call_signature", "construct_signature", "method_signature"),
        signature,
    ),
    **dict.fromkeys(
        ("index_signature", "type_predicate", "asserts", "required_parameter", "optional_parameter"), last_type
    ),
    **dict.fromkeys(("infer_type", "mapped_type_clause"), type_variable),
    **dict.fromkeys(("as_expression", "satisfies_expression", "type_assertion"), cast),
    "non_null_expression": asserted,
    "type_alias_declaration": alias,
    "enum_declaration": enum,
    **dict.fromkeys(("module", "internal_module"), namespace),
    "ambient_declaration": ambient,
    "import_alias": import_alias,
}


class TypeScriptLowering(JavaScriptLowering):
    is_typed = True
    handlers = HANDLERS

    def lower_file(self) -> None:
        source = self.root.text or b""
        # Such a file is JavaScript under another name, whose classes need not declare their fields.
        if any(found[1] == b"nocheck" for found in EXPECTED_ERROR.finditer(source)):
            self.is_typed = False
        super().lower_file()
        self._expect_errors(source)

    def _expect_errors(self, source: bytes) -> None:
        """A line under `@ts-expect-error` is wrong on purpose."""
        lines, line, seen = set[int](), self.root.start_point[0] + 1, 0
        for found in EXPECTED_ERROR.finditer(source):
            if found[1] == b"nocheck":
                self.try_blocks.append(TryBlock(0, self.position, ERRORS))
            line, seen = line + source.count(b"\n", seen, found.start()), found.start()
            lines.add(line + 1)
        if not lines:
            return
        for index, expr in enumerate(self.expressions):
            if isinstance(expr, Placed) and not lines.isdisjoint(expr.lines):
                self.try_blocks.append(TryBlock(index, index + 1, ERRORS))
