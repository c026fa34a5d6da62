"""Lowers Python's control flow and imports."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import operands, text_of
from moss_review.languages.python.assignments import assign
from moss_review.languages.python.state import TYPING_MODULES, PythonState
from moss_review.model.facts import (
    OPAQUE,
    Binding,
    Call,
    Collection,
    Derivation,
    Derived,
    Either,
    ExprId,
    Import,
    Kind,
    Literal,
    Name,
    Role,
    TryBlock,
)

EXITS = ("return_statement", "raise_statement")
EXITING_CODE = (b"assert False", b"assert 0", b"sys.exit(", b"assert_never(", b"abort(")
COMPOUND_STATEMENTS = ("if_statement", "try_statement", "while_statement", "match_statement", "with_statement")
"""Those that can exit by what their blocks do."""
EXPECTING_CALLS = ("raises", "assertRaises", "assertRaisesRegex", "assertRaisesMessage", "suppress")
VERSION_CHECK = re.compile(rb"version_info|\bPY[23]|_VERSION\b|__version__")


def always_exits(block: Node | None) -> bool:
    """Whether control never runs off the end of a block.

    No name is resolved yet, so a call goes by its spelling. That only chooses the bindings and types that hold after
    a branch. Whether a call returns is for `flow/control.py` to say.
    """
    last = next(reversed(operands(block)), None) if block else None
    if last is None or last.type in EXITS:
        return last is not None
    if last.type not in COMPOUND_STATEMENTS:
        return (last.text or b"").startswith(EXITING_CODE)
    bodies = [part.named_children[-1] if part.type.endswith("_clause") else part for part in operands(last)]
    blocks = [body for body in bodies if body.type == "block"]
    clauses = [part.type for part in operands(last)]
    if last.type == "if_statement":
        return "else_clause" in clauses and all(map(always_exits, blocks))
    if last.type == "try_statement":
        if "finally_clause" in clauses and always_exits(blocks.pop()):
            return True
        return all(map(always_exits, blocks[1:] if "else_clause" in clauses else blocks))
    if last.type == "while_statement":
        return text_of(last.named_children[0]) in ("True", "1")
    if last.type == "match_statement":
        return all(always_exits(case.named_children[-1]) for case in operands(blocks[0]))
    return always_exits(blocks[0])


def expression_statement(state: PythonState, node: Node) -> None:
    for part in node.named_children:
        value = state.value(part)
        if part.type == "call":
            state.mark(value, Role.DISCARDED)


def _narrow(state: PythonState, condition: ExprId) -> None:
    """After `isinstance(x, T)` holds, a local `x` is a `T`."""
    check = state.expressions[condition]
    if isinstance(check, Call) and state.name_of(condition) == "isinstance" and len(check.arguments) == 2:
        subject, types = (state.expressions[argument] for argument in check.arguments)
        is_local = state.current.kind not in (Kind.MODULE, Kind.CLASS)
        if is_local and isinstance(subject, Name) and subject.name in state.current.bindings:
            options = types.items if isinstance(types, Collection) else check.arguments[1:]
            state.bind(subject.name, state.typed(state.add(Either(options)), check.arguments[0]))


def _condition(state: PythonState, node: Node | None) -> tuple[list[ExprId], list[ExprId]]:
    """The checks that hold when the condition is true, and those that hold when it is false."""
    if node and node.type == "not_operator":
        when_true, when_false = _condition(state, node.child_by_field_name("argument"))
        return when_false, when_true
    if node and node.type == "boolean_operator" and any(part.type == "and" for part in node.children):
        holding = _condition(state, node.child_by_field_name("left"))[0]
        with state.branch():
            for check in holding:
                _narrow(state, check)
            return holding + _condition(state, node.child_by_field_name("right"))[0], []
    return [state.mark(state.value(node), Role.TESTED)], []


def if_statement(state: PythonState, node: Node) -> None:
    start, otherwise = state.position, list[ExprId]()
    branches: list[tuple[list[Binding], ExprId]] = []
    clauses = [node, *node.children_by_field_name("alternative")]
    for clause in clauses:
        condition = clause.child_by_field_name("condition")
        body = clause.child_by_field_name("consequence" if condition else "body")
        holding, failing = _condition(state, condition) if condition else (otherwise, [])
        body_start = state.position
        with state.branch(leaks=not always_exits(body)) as bindings:
            for check in holding:
                _narrow(state, check)
            state.value(body)
        branches.append((bindings, state.position))
        otherwise = otherwise + failing
        if any(state.name_of(check) == "TYPE_CHECKING" for check in holding):
            state.type_only.append((body_start, state.position))
        elif any(_is_never_true(state, check) for check in holding):
            # `if False:` is also the old way to import for a type checker alone.
            state.type_only.append((body_start, state.position))
            state.try_blocks.append(TryBlock(body_start, state.position, ["TypeError"]))
    state.rejoin(branches)
    if len(clauses) == 1 and otherwise and always_exits(node.child_by_field_name("consequence")):
        for check in otherwise:
            _narrow(state, check)
    if VERSION_CHECK.search(node.named_children[0].text or b""):
        state.try_blocks.append(TryBlock(start, state.position, ["NameError", "TypeError"]))


def _is_never_true(state: PythonState, check: ExprId) -> bool:
    found = state.expressions[check]
    return isinstance(found, Literal) and (found.truth is False or found.number == 0)


def assert_statement(state: PythonState, node: Node) -> None:
    condition, *message = operands(node)
    for check in _condition(state, condition)[0]:
        _narrow(state, check)
    for part in message:
        state.value(part)


def for_statement(state: PythonState, node: Node) -> None:
    source = state.mark(state.field(node, "right"), Role.ITERATED)
    with state.loop():
        assign(state, node.child_by_field_name("left"), state.add(Derived(Derivation.ELEMENT, source)))
        state.field(node, "body")
    with state.branch():
        state.field(node, "alternative")


def while_statement(state: PythonState, node: Node) -> None:
    with state.loop():
        state.mark(state.field(node, "condition"), Role.TESTED)
        state.field(node, "body")
    with state.branch():
        state.field(node, "alternative")


def _split_alias(node: Node) -> tuple[Node, Node | None]:
    while node.type == "parenthesized_expression" and operands(node):
        node = operands(node)[0]
    return (node.named_children[0], node.child_by_field_name("alias")) if node.type == "as_pattern" else (node, None)


def _flatten(state: PythonState, errors: list[ExprId]) -> list[ExprId]:
    groups = [(error, state.expressions[error]) for error in errors]
    return [item for error, found in groups for item in (found.items if isinstance(found, Collection) else [error])]


def try_statement(state: PythonState, node: Node) -> None:
    start, end = state.position, state.position
    caught: list[ExprId] = []
    for part in operands(node):
        with state.branch():
            if part.type.startswith("except"):
                *headers, body = operands(part)
                for error, alias in map(_split_alias, headers):
                    errors = _flatten(state, [state.value(error)])
                    caught += errors
                    assign(state, alias, state.typed(state.add(Either(errors)), OPAQUE))
                caught += [] if headers else [OPAQUE]
                state.value(body)
            else:
                state.value(part)
        if part.type == "block":
            end = state.position
    state.try_blocks.append(TryBlock(start, end, [state.name_of(error) for error in caught], caught))


def with_statement(state: PythonState, node: Node) -> None:
    expected: list[ExprId] = []
    items = [item for clause in operands(node) if clause.type == "with_clause" for item in operands(clause)]
    for manager_node, alias in (_split_alias(operands(item)[0]) for item in items):
        manager = state.mark(state.value(manager_node), Role.OWNER)
        assign(state, alias, state.add(Derived(Derivation.ENTERED, manager)))
        if isinstance(made := state.expressions[manager], Call) and state.name_of(manager) in EXPECTING_CALLS:
            expected += _flatten(state, made.arguments)
    start = state.position
    state.field(node, "body")
    if expected:
        state.try_blocks.append(TryBlock(start, state.position, [state.name_of(error) for error in expected]))


def case_clause(state: PythonState, node: Node) -> None:
    with state.branch():
        state.visit_children(node)


def dotted_pattern(state: PythonState, node: Node) -> ExprId:
    first, *rest = operands(node)
    if rest or (node.parent and node.parent.type == "class_pattern"):
        value = state.name(first)
        for part in rest:
            value = state.member(value, text_of(part), part)
        return value
    assign(state, first, OPAQUE)
    return OPAQUE


def capturing_pattern(state: PythonState, node: Node) -> None:
    parts = operands(node)
    if parts:
        assign(state, parts.pop(), OPAQUE)
    for part in parts:
        state.value(part)


def class_pattern(state: PythonState, node: Node) -> None:
    """`case Reading(shallow=True)` reads `shallow` of a `Reading`, and only fails to match if there is none."""
    cls, *patterns = operands(node)
    subject = state.typed(state.value(cls), OPAQUE)
    for pattern in patterns:
        keyword = pattern
        # The grammar puts `shallow=True as flag` inside the capture.
        while keyword.type in ("case_pattern", "as_pattern") and keyword.named_child_count:
            keyword = keyword.named_children[0]
        if keyword.type == "keyword_pattern":
            state.member(subject, text_of(keyword.children[0]), keyword, Role.PROBED)
        state.value(pattern)


def keyword_pattern(state: PythonState, node: Node) -> None:
    for part in operands(node)[1:]:
        state.value(part)


def return_statement(state: PythonState, node: Node) -> None:
    values = [state.mark(state.value(part), Role.RETURNED) for part in operands(node)]
    state.current.results.append(values[0] if values else state.add(Literal("")))


def raise_statement(state: PythonState, node: Node) -> None:
    values = [state.value(part) for part in operands(node)]
    state.current.raises.append(values[0] if values else OPAQUE)


def _imported_names(node: Node) -> list[tuple[str, str]]:
    names = [
        (part.child_by_field_name("name") or part, part.child_by_field_name("alias"))
        for part in node.children_by_field_name("name")
    ]
    return [("".join(text_of(name).split()), text_of(alias) if alias else "") for name, alias in names]


def _bind_import(state: PythonState, name: str, value: ExprId) -> None:
    source = state.expressions[value]
    if isinstance(source, Import) and source.module in TYPING_MODULES:
        state.typing_imports.add(name)
    if (outer := state.outer_names.get((state.scope, name))) is not None:
        state.bind_outer(outer, name, value)
    else:
        state.bind(name, value)


def import_statement(state: PythonState, node: Node) -> None:
    for module, alias in _imported_names(node):
        value, top = state.imported(module, "", node), module.partition(".")[0]
        _bind_import(state, alias or top, value if alias or top == module else state.imported(top, "", node))


def import_from_statement(state: PythonState, node: Node) -> None:
    module = "".join(text_of(node.child_by_field_name("module_name") or node).split())
    if any(part.type == "wildcard_import" for part in node.named_children):
        state.wildcards.append(state.imported(module, "", node))
    for name, alias in _imported_names(node):
        # Repeating the name is how a module says that it passes the name on.
        role = Role.EXPORTED if alias == name else Role.IMPORTED
        _bind_import(state, alias or name, state.imported(module, name, node, role))


def future_import_statement(state: PythonState, node: Node) -> None:
    state.lazy_annotations |= any(name == "annotations" for name, _ in _imported_names(node))


HANDLERS = {
    "expression_statement": expression_statement,
    "if_statement": if_statement,
    "assert_statement": assert_statement,
    "for_statement": for_statement,
    "while_statement": while_statement,
    "try_statement": try_statement,
    "with_statement": with_statement,
    "case_clause": case_clause,
    "dotted_name": dotted_pattern,
    **dict.fromkeys(("as_pattern", "splat_pattern"), capturing_pattern),
    "class_pattern": class_pattern,
    "keyword_pattern": keyword_pattern,
    "return_statement": return_statement,
    "raise_statement": raise_statement,
    "import_statement": import_statement,
    "import_from_statement": import_from_statement,
    "future_import_statement": future_import_statement,
}
