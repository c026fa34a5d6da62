"""Lowers JavaScript's expressions and statements."""

import re

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.javascript.functions import lower_function
from moss_review.languages.javascript.imports import common_export, required
from moss_review.languages.javascript.state import FUNCTIONS, MISREAD_CALLEES, ScriptState, key_name
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Collection,
    Combined,
    Derivation,
    Derived,
    ExprId,
    Kind,
    Member,
    Name,
    Receiver,
    Role,
    Shape,
    Text,
    Trait,
    TryBlock,
)

TEST_CALL = re.compile(
    rb"(?:(?:test\.)?(?P<suite>[fx]?describe|suite|context)|[fx]?it|x?test|specify|bench|(?:Deno|t|QUnit)\.test)"
    rb"(?:\.(?:only|skip|todo|concurrent|sequential|serial|parallel|fails|failing|each|for|skipIf|runIf))*(?:$|[(`<])"
)
DOTTED = re.compile(r"[\w$]+(\.[\w$]+)+")
UNARY_ROLES = {"typeof": Role.PROBED, "!": Role.TESTED}
PROMISE_METHODS = ("then", "catch", "finally")
ERRORS = ["TypeError", "ReferenceError"]


def this(state: ScriptState, node: Node) -> ExprId:
    return state.add(Receiver(state.receiver, inherited=node.type == "super")) if state.receiver else OPAQUE


def member(state: ScriptState, node: Node) -> ExprId:
    parts = node.named_children
    owner = state.read(parts[0])
    if len(parts) > 2 and parts[1].type == "optional_chain":
        state.mark(owner, Role.TESTED)
    return state.member(owner, text_of(parts[-1]), node)


def subscript(state: ScriptState, node: Node) -> ExprId:
    if state.receiver and node.named_children[0].type == "this":
        _class_around(state).add(Trait.OPEN)
    return handlers.index("object", "index")(state, node) or OPAQUE


def _class_around(state: ScriptState) -> set[Trait]:
    return state.definitions[state.definitions[state.receiver].parent].traits


def call(state: ScriptState, node: Node) -> ExprId:
    callee, given = node.child_by_field_name("function") or node, node.child_by_field_name("arguments")
    if not given or given.type != "arguments":
        return state.call(node, state.field(node, "function"), [], None, [state.value(given)])
    first = next(iter(operands(given)), None)
    if first and first.type == "string" and callee.type == "import":
        module = state.imported(key_name(first), "", node)
        return module if _is_import_type(node) else state.add(Collection(Shape.AWAITABLE, [module]))
    if first and first.type == "string" and callee.text == b"require":
        return required(state, key_name(first), node)
    test = TEST_CALL.match(callee.text or b"") if given.named_child_count > 1 else None
    if test and _test(state, node, callee, operands(given), test["suite"]):
        return OPAQUE
    if callee.type in MISREAD_CALLEES:
        return _call_after_operator(state, node, callee)
    target = state.read(callee)
    if callee.type == "super":
        target = state.member(target, "constructor", callee)
    elif state.name_of(target) in ("assign", "defineProperty") and first and first.type == "this" and state.receiver:
        _class_around(state).add(Trait.OPEN)
    made = handlers.call_with(state, node, target, ("spread_element",))
    if not state.is_typed and node.child_by_field_name("optional_chain") and (probe := state.placed(target)):
        probe.role = Role.PROBED
    return made


def _call_after_operator(state: ScriptState, node: Node, callee: Node) -> ExprId:
    """The call belongs to the last operand of what the grammar takes for its callee."""
    *others, last = operands(callee)
    for other in others:
        state.value(other)
    if last.type in MISREAD_CALLEES:
        _call_after_operator(state, node, last)
        return state.unknown()
    made = handlers.call_with(state, node, state.read(last), ("spread_element",))
    # In `await load<T>().first()` the operator belongs to the whole chain.
    if node.parent and node.parent.type == "member_expression":
        return state.unknown()
    if callee.type == "await_expression":
        return state.add(Derived(Derivation.AWAITED, state.mark(made, Role.AWAITED)))
    if callee.children[0].type == "!":
        state.mark(made, Role.TESTED)
    return state.unknown()


def _is_import_type(node: Node) -> bool:
    """In a type, `import("./chart").Options` and `typeof import("./chart")` mean the module, and not its promise."""
    if node.parent and node.parent.type == "member_expression":
        return text_of(node.parent.named_children[-1]) not in PROMISE_METHODS
    return bool(node.parent and node.parent.type == "type_query")


def _test(state: ScriptState, node: Node, callee: Node, arguments: list[Node], is_suite: bytes | None) -> bool:
    """A test or a suite is a function that goes by its title. Says whether the call has such a callback."""
    if not (callback := next((part for part in arguments[1:] if part.type in FUNCTIONS), None)):
        return False
    title = " ".join(text_of(arguments[0]).strip("'\"`").split()) or "<untitled>"
    index = state.define(title, Kind.FUNCTION, node)
    state.definitions[index].traits |= {Trait.SUITE if is_suite else Trait.TEST, Trait.REGISTERED}
    with state.inside(index):
        for part in (callee, *arguments):
            state.value(part if part != callback else None)
    lower_function(state, callback, index)
    return True


def new(state: ScriptState, node: Node) -> ExprId:
    return handlers.call_with(state, node, state.field(node, "constructor"), ("spread_element",))


def jsx_tag(state: ScriptState, node: Node) -> None:
    """A component is called, with arguments that are the library's business."""
    name = node.child_by_field_name("name")
    is_component = name and (
        name.type == "member_expression" or (name.type == "identifier" and not text_of(name)[0].islower())
    )
    target = state.value(name if is_component else None)
    props = [state.value(part) for part in node.named_children if part != name]
    if is_component:
        state.call(node, target, [], None, [OPAQUE, *props])


def assignment(state: ScriptState, node: Node) -> ExprId:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if not left or not right or common_export(state, node, left, right):
        return OPAQUE
    if right.type in FUNCTIONS and state.is_at_top and DOTTED.fullmatch(path := text_of(left)):
        state.mark(state.value(left), Role.WRITTEN)
        index = state.define(path.rpartition(".")[2], Kind.METHOD, node)
        state.definitions[index].qualified = path.replace(".prototype.", ".")
        state.definitions[index].traits.add(Trait.REGISTERED)
        lower_function(state, right, index)
        return OPAQUE
    value = state.value(right)
    if node.children[0].type == "using":
        state.hoist(text_of(left), value)
        return value
    for target, part in state.destructure(left, value):
        _assign(state, target, part, node)
    return value


def _assign(state: ScriptState, target: Node, value: ExprId, statement: Node) -> None:
    is_shorthand = target.type == "shorthand_property_identifier_pattern"
    written = state.expressions[state.mark(state.name(target) if is_shorthand else state.value(target), Role.WRITTEN)]
    if isinstance(written, Name):
        state.reassign(text_of(target), value)
    elif isinstance(written, Member) and not state.is_typed:
        owner = state.expressions[written.owner]
        if isinstance(owner, Receiver) and owner.method != MODULE:
            state.bind_field(state.definitions[owner.method].parent, written.name, value, statement)
        elif isinstance(owner, Name) and state.receiver:
            # A class sets its own static field by its name, as a singleton does.
            cls = state.definitions[state.receiver].parent
            if state.definitions[cls].name == owner.name:
                state.bind_field(cls, written.name, value, statement)


def update(state: ScriptState, node: Node) -> None:
    """`count += 1` and `count++` read a variable, and then write it."""
    target, *others = operands(node)
    read = state.expressions[state.value(target)]
    for other in others:
        state.value(other)
    if isinstance(read, Name) and target.type == "identifier":
        state.mark(state.name(target), Role.WRITTEN)


def unary(state: ScriptState, node: Node) -> None:
    operator = node.children[0].type
    role = UNARY_ROLES.get(operator, Role.READ)
    state.mark(state.field(node, "argument"), role)


def yielded(state: ScriptState, node: Node) -> None:
    value = handlers.inner(state, node)
    state.current.yields.append(OPAQUE if any(part.type == "*" for part in node.children) else value)


def spread(state: ScriptState, node: Node) -> ExprId:
    return state.add(Derived(Derivation.ELEMENT, handlers.inner(state, node)))


def array(state: ScriptState, node: Node) -> ExprId:
    return state.add(Collection(Shape.SEQUENCE, [state.value(part) for part in operands(node)]))


def object_literal(state: ScriptState, node: Node) -> ExprId:
    keys, values = [], []
    for entry in operands(node):
        keys.append(_entry_key(state, entry))
        values.append(state.field(entry, "value") if entry.type == "pair" else state.value(entry))
    return state.add(Collection(Shape.OBJECT, values, keys))


def _entry_key(state: ScriptState, entry: Node) -> ExprId:
    key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
    if key.type in ("property_identifier", "shorthand_property_identifier"):
        # It is left out of the file's mentions: a key names nothing, so it keeps nothing alive.
        return state.add(Text(state.scope, *state.span(key), Role.KEY, 0, "", text_of(key)))
    return state.value(key) if entry.type == "pair" else OPAQUE


def template(state: ScriptState, node: Node) -> ExprId:
    parts = [
        state.mark(handlers.inner(state, part), Role.FORMATTED)
        if part.type == "template_substitution"
        else state.text(text_of(part), part)
        for part in node.named_children
    ]
    return state.add(Combined("", parts))


def decorator(state: ScriptState, node: Node) -> ExprId:
    return state.mark(handlers.inner(state, node), Role.DECORATOR)


def for_each(state: ScriptState, node: Node) -> None:
    source = state.mark(state.field(node, "right"), Role.ITERATED)
    is_of = key_name(node.child_by_field_name("operator")) == "of"
    element = state.add(Derived(Derivation.ELEMENT, source)) if is_of else OPAQUE
    kind = key_name(node.child_by_field_name("kind"))
    block = next(each for each in state.blocks if each.scope == state.scope) if kind == "var" else None
    state.open_block()
    for target, part in state.destructure(node.child_by_field_name("left"), element):
        if kind:
            state.hoist(text_of(target), part, None, block)
            if kind == "const":
                state.restrict(text_of(target), is_constant=True)
        else:
            _assign(state, target, part, node)
    state.field(node, "body")
    state.close_block()


def try_statement(state: ScriptState, node: Node) -> None:
    start, first_import = state.position, len(state.imports)
    state.field(node, "body")
    if handler := node.child_by_field_name("handler"):
        # Any error is caught, but only around an import does that show that something may be missing.
        state.try_blocks.append(
            TryBlock(start, state.position, ["", *(ERRORS if state.imports[first_import:] else ())])
        )
        state.open_block()
        for target, part in state.destructure(handler.child_by_field_name("parameter"), OPAQUE):
            state.declare(text_of(target), part)
        state.field(handler, "body")
        state.close_block()
    state.field(node, "finalizer")


HANDLERS = {
    **dict.fromkeys(("identifier", "shorthand_property_identifier"), ScriptState.name),
    "comment": ScriptState.comment,
    **dict.fromkeys(("this", "super"), this),
    **dict.fromkeys(("member_expression", "nested_identifier", "nested_type_identifier"), member),
    "subscript_expression": subscript,
    "call_expression": call,
    "new_expression": new,
    **dict.fromkeys(("jsx_opening_element", "jsx_self_closing_element"), jsx_tag),
    **dict.fromkeys(("jsx_closing_element", "regex", "jsx_namespace_name"), handlers.ignore),
    "assignment_expression": assignment,
    **dict.fromkeys(("augmented_assignment_expression", "update_expression"), update),
    "unary_expression": unary,
    "binary_expression": handlers.binary,
    "ternary_expression": handlers.ternary,
    "await_expression": handlers.awaited,
    "yield_expression": yielded,
    "spread_element": spread,
    "array": array,
    "object": object_literal,
    "string": handlers.string,
    "template_string": template,
    "number": handlers.literal("number"),
    "true": handlers.literal("boolean", truth=True),
    "false": handlers.literal("boolean", truth=False),
    **dict.fromkeys(("null", "undefined"), handlers.literal("")),
    "decorator": decorator,
    **dict.fromkeys(("parenthesized_expression", "sequence_expression", "pair"), handlers.inner),
    "expression_statement": handlers.expression_statement,
    "throw_statement": handlers.throw_statement,
    **dict.fromkeys(("statement_block", "switch_body", "for_statement"), handlers.block),
    **dict.fromkeys(("if_statement", "while_statement", "do_statement"), handlers.conditional),
    "for_in_statement": for_each,
    "try_statement": try_statement,
}
