"""Handlers, and makers of handlers, for the constructs that languages in the manner of C share."""

from collections.abc import Callable, Collection

from tree_sitter import Node

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import (
    OPAQUE,
    Combined,
    Derivation,
    Derived,
    Either,
    ExprId,
    Literal,
    Role,
    Shape,
    Shaped,
    Subscript,
)

Handler = Callable[[BlockLowering, Node], ExprId | None]

CHOICES = frozenset({"&&", "||", "??"})
COMPARISONS = frozenset({"==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "instanceof"})


def ignore(state: BlockLowering, node: Node) -> None:
    """For what holds no reference, such as a label."""


def block(state: BlockLowering, node: Node) -> None:
    state.open_block()
    state.visit_children(node)
    state.close_block()


def inner(state: BlockLowering, node: Node) -> ExprId:
    """A wrapper that stands for its last operand, as brackets do."""
    value = OPAQUE
    for part in operands(node):
        value = state.value(part)
    return value


def awaited(state: BlockLowering, node: Node) -> ExprId:
    return state.add(Derived(Derivation.AWAITED, state.mark(inner(state, node), Role.AWAITED)))


def cast(state: BlockLowering, node: Node) -> ExprId:
    state.field(node, "value")
    return state.typed(state.annotation(node.child_by_field_name("type")), OPAQUE)


def conditional(state: BlockLowering, node: Node) -> None:
    """An `if` or a loop. What its header declares lives as long as it does."""
    condition = node.child_by_field_name("condition")
    state.open_block()
    for part in node.named_children:
        value = state.value(part)
        if part == condition:
            state.mark(value, Role.TESTED)
    state.close_block()


def ternary(state: BlockLowering, node: Node) -> ExprId:
    state.mark(state.field(node, "condition"), Role.TESTED)
    return state.add(Either([state.field(node, "consequence"), state.field(node, "alternative")]))


def binary(state: BlockLowering, node: Node) -> ExprId:
    operator = found.type if (found := node.child_by_field_name("operator")) else "?"
    role = Role.TESTED if operator in CHOICES or operator in COMPARISONS else Role.OPERAND
    parts = [state.mark(state.field(node, "left"), role), state.mark(state.field(node, "right"), role)]
    if operator in COMPARISONS:
        return state.add(Literal("bool"))
    return state.add(Either(parts) if operator in CHOICES else Combined(operator, parts))


def expression_statement(state: BlockLowering, node: Node) -> None:
    for part in node.named_children:
        value = state.value(part)
        if part.type.startswith(("call", "invocation", "method_invocation")):
            state.mark(value, Role.DISCARDED)


def return_statement(state: BlockLowering, node: Node) -> None:
    value = state.mark(inner(state, node), Role.RETURNED) if operands(node) else state.add(Literal(""))
    state.current.results.append(value)


def throw_statement(state: BlockLowering, node: Node) -> None:
    state.current.raises.append(inner(state, node))


def either(state: BlockLowering, node: Node) -> ExprId:
    return state.add(Either([state.value(part) for part in operands(node)]))


def literal(type_name: str, truth: bool | None = None) -> Handler:
    """With an empty type, the null value."""
    return lambda state, node: state.add(Literal(type_name, truth))


def string(state: BlockLowering, node: Node) -> ExprId:
    return state.text(text_of(node)[1:-1], node)


def member(owner_field: str, name_field: str) -> Handler:
    def handle(state: BlockLowering, node: Node) -> ExprId:
        owner, name = state.read(node.child_by_field_name(owner_field)), node.child_by_field_name(name_field)
        return state.member(owner, text_of(name), node) if name else OPAQUE

    return handle


def index(owner_field: str, key_field: str) -> Handler:
    def handle(state: BlockLowering, node: Node) -> ExprId:
        owner = state.mark(state.field(node, owner_field), Role.INDEXED)
        return state.add(Subscript(owner, [state.field(node, key_field)]))

    return handle


def generic(name_field: str) -> Handler:
    """A type with arguments, such as `List<Order>`."""

    def handle(state: BlockLowering, node: Node) -> ExprId:
        owner, given = state.field(node, name_field), node.child_by_field_name("type_arguments")
        return state.add(Subscript(owner, [state.annotation(part) for part in operands(given)] if given else []))

    return handle


def shaped(shape: Shape, parts: int) -> Handler:
    """A type that is built from its last few operands, such as an array's or a map's."""

    def handle(state: BlockLowering, node: Node) -> ExprId:
        types = [OPAQUE] * parts + [state.annotation(part) for part in operands(node)]
        return state.add(Shaped(shape, types[-parts:]))

    return handle


def call_with(state: BlockLowering, node: Node, target: ExprId, spread_types: Collection[str] = ()) -> ExprId:
    """A call whose type arguments and arguments lie in the fields of those names."""
    state.annotation(node.child_by_field_name("type_arguments"))
    given = node.child_by_field_name("arguments")
    arguments, spreads = list[ExprId](), list[ExprId]()
    for part in operands(given):
        (spreads if part.type in spread_types else arguments).append(state.read(part))
    return state.call(node, target, arguments, None, spreads)
