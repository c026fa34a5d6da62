"""Lowers Go's expressions and statements."""

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import OPAQUE, Call, Collection, Derivation, Derived, ExprId, Name, Role, Shape, Subscript


def call(state: BlockLowering, node: Node) -> ExprId:
    target = state.read(node.child_by_field_name("function"))
    result = handlers.call_with(state, node, target, ("variadic_argument",))
    callee, made = state.expressions[target], state.expressions[result]
    if isinstance(callee, Name) and isinstance(made, Call) and made.arguments:
        if callee.name in ("new", "make"):
            return state.typed(made.arguments[0], OPAQUE)
        if callee.name == "panic":
            state.current.raises.append(made.arguments[0])
    return result


def conversion(state: BlockLowering, node: Node) -> ExprId:
    """The grammar reads `f[T](x)` as a conversion too."""
    kind = node.child_by_field_name("type")
    if node.type == "type_conversion_expression" and kind and kind.type == "generic_type":
        target = state.read(kind.child_by_field_name("type"))
        state.annotation(kind.child_by_field_name("type_arguments"))
        indexed = state.add(Subscript(state.mark(target, Role.INDEXED), []))
        return state.call(node, indexed, [state.field(node, "operand")])
    state.field(node, "operand")
    return state.typed(state.annotation(kind), OPAQUE)


def unary(state: BlockLowering, node: Node) -> ExprId:
    value, operator = state.field(node, "operand"), node.children[0].type
    if operator == "<-":
        return state.add(Derived(Derivation.ELEMENT, value))
    return state.mark(value, Role.TESTED) if operator == "!" else value


def sliced(state: BlockLowering, node: Node) -> ExprId:
    whole, *_ = [state.value(part) for part in operands(node)]
    return state.mark(whole, Role.INDEXED)


def composite_literal(state: BlockLowering, node: Node) -> ExprId:
    made = state.typed(state.annotation(node.child_by_field_name("type")), OPAQUE)
    _fill(state, node.child_by_field_name("body"), made)
    return made


def _fill(state: BlockLowering, body: Node | None, made: ExprId) -> None:
    for element in operands(body):
        *keys, value = [part.named_child(0) or part for part in _sides(element)]
        for key in keys:
            if key.type == "identifier":
                state.member(made, text_of(key), key, Role.KEY)
            else:
                _element(state, key, OPAQUE)
        _element(state, value, made)


def _sides(element: Node) -> list[Node]:
    return operands(element) if element.type == "keyed_element" else [element]


def _element(state: BlockLowering, node: Node, holder: ExprId) -> None:
    if node.type == "literal_value":
        _fill(state, node, state.add(Subscript(holder, [])))
    else:
        state.value(node)


def expression_list(state: BlockLowering, node: Node) -> ExprId:
    values = [state.value(part) for part in operands(node)]
    return values[0] if len(values) == 1 else state.add(Collection(Shape.TUPLE, values))


def assigned_values(state: BlockLowering, right: Node | None, count: int) -> list[ExprId]:
    """What each of `count` targets gets."""
    parts = [right] if right and right.type != "expression_list" else operands(right)
    values = [state.value(part) for part in parts]
    if len(values) == 1 and isinstance(state.expressions[values[0]], Call):
        state.mark(values[0], Role.UNPACKED, count)
        if count > 1:
            return [state.add(Derived(Derivation.PART, values[0], position)) for position in range(count)]
    return (values + [OPAQUE] * count)[:count]


def declare_names(state: BlockLowering, names: list[Node], values: list[ExprId]) -> None:
    """A name that its block already has keeps its type."""
    for name, value in zip(map(text_of, names), values, strict=False):
        if name != "_" and name not in state.blocks[-1].declared:
            state.declare(name, value)


def assignment(state: BlockLowering, node: Node) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    targets = operands(left)
    if node.type == "range_clause":
        values = [OPAQUE, state.add(Subscript(state.mark(state.value(right), Role.ITERATED), []))]
    else:
        values = assigned_values(state, right, len(targets))
    if node.type == "short_var_declaration" or any(part.type == ":=" for part in node.children):
        declare_names(state, targets, values)
        return
    for target in targets:
        if target.type == "selector_expression":
            state.mark(state.value(target), Role.WRITTEN)
        elif target.text != b"_":
            state.value(target)


def type_switch(state: BlockLowering, node: Node) -> None:
    alias = node.child_by_field_name("alias")
    state.open_block()
    state.field(node, "initializer")
    state.field(node, "value")
    for case in (part for part in node.named_children if part.type.endswith("_case")):
        types = [state.annotation(part) for part in case.children_by_field_name("type") if part.is_named]
        state.open_block()
        declare_names(state, operands(alias), [state.typed(types[0], OPAQUE) if len(types) == 1 else OPAQUE])
        for part in case.named_children:
            if part.type == "statement_list":
                handlers.block(state, part)
        state.close_block()
    state.close_block()


HANDLERS = {
    **dict.fromkeys(("identifier", "type_identifier", "package_identifier"), BlockLowering.type_name),
    "comment": BlockLowering.comment,
    "selector_expression": handlers.member("operand", "field"),
    "qualified_type": handlers.member("package", "name"),
    "index_expression": handlers.index("operand", "index"),
    "generic_type": handlers.generic("type"),
    "map_type": handlers.shaped(Shape.MAPPING, 2),
    **dict.fromkeys(
        ("slice_type", "array_type", "implicit_length_array_type", "channel_type"), handlers.shaped(Shape.SEQUENCE, 1)
    ),
    **dict.fromkeys(
        ("parenthesized_expression", "parenthesized_type", "pointer_type", "type_elem", "variadic_argument"),
        handlers.inner,
    ),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), handlers.string),
    "int_literal": handlers.literal("int"),
    "true": handlers.literal("bool", truth=True),
    "false": handlers.literal("bool", truth=False),
    "binary_expression": handlers.binary,
    "unary_expression": unary,
    "slice_expression": sliced,
    "call_expression": call,
    **dict.fromkeys(("type_conversion_expression", "type_assertion_expression"), conversion),
    "composite_literal": composite_literal,
    "expression_list": expression_list,
    **dict.fromkeys(("short_var_declaration", "assignment_statement", "range_clause", "receive_statement"), assignment),
    "expression_statement": handlers.expression_statement,
    "return_statement": handlers.return_statement,
    "if_statement": handlers.conditional,
    **dict.fromkeys(
        ("block", "for_statement", "expression_switch_statement", "expression_case", "default_case"), handlers.block
    ),
    "communication_case": handlers.block,
    "type_switch_statement": type_switch,
}
