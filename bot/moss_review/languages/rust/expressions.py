"""Lowers Rust's expressions and patterns."""

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.rust import paths
from moss_review.languages.rust.state import RustState, is_conditional
from moss_review.model.facts import OPAQUE, Collection, Derivation, Derived, ExprId, Role, Shape, Subscript

PATHS = ("identifier", "scoped_identifier")
UNWRAPPED = ("Some", "Ok")


def _named(state: RustState, node: Node) -> ExprId:
    if node.type == "generic_function":
        state.annotation(node.child_by_field_name("type_arguments"))
        return _named(state, node.child_by_field_name("function") or node.children[0])
    if node.type == "field_expression":
        return handlers.member("value", "field")(state, node) or OPAQUE
    if node.type == "scoped_identifier":
        return paths.path(state, node)
    return paths.type_name(state, node) if node.type == "identifier" else state.value(node)


def name(state: RustState, node: Node) -> ExprId:
    """A struct without fields is its own value."""
    value = _named(state, node)
    return state.add(Derived(Derivation.VALUE, value)) if text_of(node).rpartition(":")[2][:1].isupper() else value


def field_key(state: RustState, field: str) -> str:
    """A field often has a method of the same name, which takes that name for itself."""
    return f".{field}" if field in state.function_names else field


def field(state: RustState, node: Node) -> ExprId:
    owner, key = state.read(node.child_by_field_name("value")), text_of(node.children[-1])
    if key.isdigit():
        return state.add(Derived(Derivation.PART, owner, int(key)))
    return state.member(owner, field_key(state, key), node)


def call(state: RustState, node: Node) -> ExprId:
    target = _named(state, node.children[0])
    given = operands(node.children[-1])
    values = [(part, state.read(part)) for part in given]
    # An argument under `#[cfg]` may not be there.
    arguments = [value for part, value in values if part.type != "attribute_item" and not is_conditional(part)]
    spreads = [OPAQUE] if len(arguments) < len(given) else []
    return state.call(node, target, arguments, None, spreads)


def struct_literal(state: RustState, node: Node) -> ExprId:
    """It is judged as a call whose keywords are the fields."""
    target, keywords, spreads = state.field(node, "name"), dict[str, ExprId](), list[ExprId]()
    target = generic.owner if isinstance(generic := state.expressions[target], Subscript) else target
    for part in operands(node.children[-1]):
        key = part.child_by_field_name("field") or part.named_children[-1]
        value = handlers.inner(state, part)
        if part.type == "base_field_initializer" or key.type == "integer_literal" or b"#[cfg" in (part.text or b"")[:5]:
            spreads.append(value)
        elif part.type.endswith("field_initializer"):
            keywords[text_of(key)] = value
    return state.call(node, target, [], keywords, spreads)


def bind(state: RustState, pattern: Node | None, value: ExprId) -> None:
    """Declares the variables of a pattern that `value` is matched against."""
    if pattern is None:
        return
    kind, parts = pattern.child_by_field_name("type"), operands(pattern)
    if pattern.type in ("identifier", "self", "shorthand_field_identifier") and not text_of(pattern)[:1].isupper():
        state.declare(text_of(pattern), value)
    elif pattern.type == "struct_pattern":
        record = state.typed(state.annotation(kind), OPAQUE)
        for part in parts[1:]:
            if key := part.child_by_field_name("name"):
                held = state.member(record, field_key(state, text_of(key)), key)
                bind(state, part.child_by_field_name("pattern") or key, held)
    elif kind and pattern.type == "tuple_struct_pattern":
        _named(state, kind)
        held = state.add(Derived(Derivation.ENTERED, value)) if text_of(kind) in UNWRAPPED else OPAQUE
        for part in parts[1:]:
            bind(state, part, held)
    elif pattern.type == "tuple_pattern" and b".." not in (pattern.text or b""):
        for position, part in enumerate(each for each in pattern.children[1:-1] if each.type != ","):
            bind(state, part, state.add(Derived(Derivation.PART, value, position)))
    elif pattern.type.endswith("_pattern") and pattern.type != "generic_pattern":
        for part in parts:
            bind(state, part, value if pattern.type.startswith(("ref", "mut", "or", "captured")) else OPAQUE)
    else:
        state.value(pattern)


def let(state: RustState, node: Node) -> None:
    value = state.typed(state.annotation(node.child_by_field_name("type")), state.field(node, "value"))
    state.field(node, "alternative")
    bind(state, node.child_by_field_name("pattern"), OPAQUE if is_conditional(node) else value)


def branch(state: RustState, node: Node) -> None:
    """What the condition binds is not seen by the `else`."""
    state.open_block()
    state.mark(state.field(node, "condition"), Role.TESTED)
    state.field(node, "consequence")
    state.close_block()
    state.field(node, "alternative")


def match(state: RustState, node: Node) -> None:
    subject = state.field(node, "value")
    for arm in operands(node.children[-1]):
        state.open_block()
        if (header := arm.child_by_field_name("pattern")) and header.children:
            bind(state, header.children[0], subject)
            state.field(header, "condition")
            state.field(arm, "value")
        else:
            state.value(arm)
        state.close_block()


def for_loop(state: RustState, node: Node) -> None:
    element = state.add(Derived(Derivation.ELEMENT, state.mark(state.field(node, "value"), Role.ITERATED)))
    state.open_block()
    bind(state, node.child_by_field_name("pattern"), element)
    state.field(node, "body")
    state.close_block()


def closure(state: RustState, node: Node) -> None:
    """Its code counts as that of the function around it."""
    state.open_block()
    for part in operands(node.child_by_field_name("parameters") or node):
        declared = part.child_by_field_name("type") if part.type == "parameter" else None
        pattern = part.child_by_field_name("pattern") if declared else part
        bind(state, pattern, state.typed(state.annotation(declared), OPAQUE))
    state.annotation(node.child_by_field_name("return_type"))
    state.field(node, "body")
    state.close_block()


def indexed(state: RustState, node: Node) -> ExprId:
    owner, *keys = map(state.value, operands(node))
    is_slice = operands(node)[-1].type == "range_expression"
    return state.add(Derived(Derivation.SLICE, owner) if is_slice else Subscript(state.mark(owner, Role.INDEXED), keys))


HANDLERS = {
    **dict.fromkeys((*PATHS, "generic_function"), name),
    "self": RustState.name,
    "field_expression": field,
    "call_expression": call,
    "struct_expression": struct_literal,
    **dict.fromkeys(("let_declaration", "let_condition"), let),
    "if_expression": branch,
    "while_expression": handlers.conditional,
    "match_expression": match,
    "for_expression": for_loop,
    "closure_expression": closure,
    "await_expression": handlers.awaited,
    "try_expression": lambda state, node: state.add(Derived(Derivation.ENTERED, handlers.inner(state, node))),
    "index_expression": indexed,
    "type_cast_expression": handlers.cast,
    "tuple_expression": lambda state, node: state.add(Collection(Shape.TUPLE, list(map(state.value, operands(node))))),
    **dict.fromkeys(("parenthesized_expression", "reference_expression"), handlers.inner),
    "block": handlers.block,
    "binary_expression": handlers.binary,
    "expression_statement": handlers.expression_statement,
    "return_expression": handlers.return_statement,
    "integer_literal": handlers.literal("int"),
}
