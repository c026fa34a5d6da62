"""Finds the calls that a loop repeats with each of its items.

for order in orders:              # grows with the data, unlike a loop over a constant or over batches
    key = order.customer_id       # depends on the loop's variable
    load(key)                     # so this call is repeated
    if order.is_open:
        return load(key)          # runs once at most
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.tree import FlowNode, Statements, names_in
from moss_review.frameworks.support import batching
from moss_review.frameworks.support.batching import BATCHERS
from moss_review.frameworks.support.names import Names
from moss_review.model.facts import Call, Collection, Kind, Literal, Text
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, External
from moss_review.resolve.codebase import Codebase

ADAPTERS = Names("enumerate|sorted|reversed|list|tuple|set|tqdm(.tqdm)?")
"""They give as many items as their first argument has."""
MEASURES = Names("list|tuple|set|sorted")


Head = tree.ForStmt | tree.ForClause


class Loop(Struct, frozen=True):
    line: int
    start: int
    items: str
    """The source of what it goes through."""


def repeated_calls(code: Codebase, function: Symbol, lines: set[int]) -> dict[int, Loop]:
    """The calls whose number grows with the data, by the byte at which they end, each with its innermost loop.

    A loop counts if its head, or a call that depends on its variable, is on one of these lines.
    """
    flow = control_flow(code, function)
    if flow is None:
        return {}
    repeated = {}
    for head, body in _loops_in(flow):
        variables = names_in([head.target])
        calls = _dependent_calls(body, variables).values()
        is_touched = head.line in lines or any(not lines.isdisjoint(call.lines) for call in calls)
        if not calls or not is_touched or _is_bounded(flow, head.source):
            continue
        once = {node for block in _blocks(body) if _ends_loop(flow, block) for node in tree.walk(*block)}
        batches = _used_as_batches(flow, body, variables)
        for call in calls:
            if call not in once and not _takes_many(call, variables, batches):
                repeated[call.end] = Loop(head.line, head.start, flow.text(head.source))
    return repeated


def varies_with_parameters(code: Codebase, function: Symbol, call: Call) -> bool:
    """Whether a call in a function depends on what the function is passed, taken as one item and not as a batch."""
    flow = control_flow(code, function)
    if flow is None:
        return False
    names = {parameter.name for parameter in function.definition.parameters}
    node = _dependent_calls(flow.tree.body, names).get(call.end)
    return node is not None and not _takes_many(node, names, _used_as_batches(flow, [node], names))


def _loops_in(flow: ControlFlow) -> Iterator[tuple[Head, Statements]]:
    """Each with what it repeats, innermost last. Comprehensions count too."""
    for node in flow.nodes:
        if isinstance(node, tree.ForStmt):
            yield node, node.body
        elif isinstance(node, tree.ComprehensionExpr):
            for position, clause in enumerate(node.clauses):
                yield clause, [*clause.conditions, *node.clauses[position + 1 :], *node.results]


def _dependent_calls(parts: Iterable[FlowNode], names: set[str]) -> dict[int, tree.CallExpr]:
    """The calls that use one of these names, or a variable computed from one."""
    names, calls = set(names), {}
    for node in tree.walk(*parts):
        match node:
            case tree.AssignExpr(target, source) | tree.ForStmt(target, source) if names & names_in([source]):
                names |= {part.name for part in tree.targets_in(target) if isinstance(part, tree.NameExpr)}
            case tree.CallExpr() if names & names_in([node]):
                calls[node.end] = node
    return calls


def _takes_many(call: tree.CallExpr, names: set[str], batches: set[str]) -> bool:
    """Whether a query fetches a batch or a page for one of these variables, which is the cure for one query a row."""
    for node in tree.walk(call):
        is_paging = isinstance(node, tree.CallExpr) and last_name(node) in batching.PAGING
        if is_paging and names & names_in(list(node.children())[1:]):
            return True
    return bool(batches)


def _used_as_batches(flow: ControlFlow, body: Statements, names: set[str]) -> set[str]:
    """Those of these variables that the code treats as many rows or keys."""
    parts = (part for node in tree.walk(*body) for part in _collections_in(flow, node, names))
    return {part.name for part in parts if isinstance(part, tree.NameExpr)} & names


def _collections_in(flow: ControlFlow, node: FlowNode, names: set[str]) -> Iterator[FlowNode]:
    """The parts that a node treats as many rows or keys."""
    match node:
        case tree.ForClause(_, source):
            yield source
        case tree.PairExpr(tree.TextExpr(key), source) if key in batching.MANY_ROWS_KEYS:
            yield source
        case tree.CallExpr(_, arguments, keywords) if names & names_in([node]):
            yield from (value for name, value in keywords.items() if name.endswith(batching.MANY_ROWS_SUFFIX))
            match arguments:
                case [tree.TextExpr(sql), *values] if "ANY(" in sql.upper().replace(" ", ""):
                    yield from tree.walk(*values)
                case [first] if last_name(node) in batching.MANY_ROWS or flow.qualified_name(node) in MEASURES:
                    yield first


def _is_bounded(flow: ControlFlow, source: FlowNode) -> bool:
    """Whether the source fixes how many items it has, or they are batches."""
    match source:
        case tree.SequenceExpr(_, items):
            return all(_is_bounded(flow, item.value) for item in items if isinstance(item, tree.SpreadExpr))
        case tree.LiteralExpr() | tree.TextExpr():
            return True
        case tree.BinaryExpr(left, _, right):
            return _is_bounded(flow, left) and _is_bounded(flow, right)
        case tree.CallExpr(tree.MemberExpr(owner, "items" | "keys" | "values"), []):
            return _is_bounded(flow, owner)
        case tree.CallExpr(_, arguments):
            name = flow.qualified_name(source)
            if name == "range":
                return len(arguments) == 3 or all(_is_bounded(flow, argument) for argument in arguments)
            return name in BATCHERS or (name in ADAPTERS and bool(arguments) and _is_bounded(flow, arguments[0]))
        case tree.NameExpr() | tree.MemberExpr():
            return _is_constant(flow, source)
    return False


def _is_constant(flow: ControlFlow, node: tree.NameExpr | tree.MemberExpr) -> bool:
    """A constant, an enumeration, what a class sets for all its instances, or a library's setting."""
    lookup = flow.lookup(node)
    if lookup.symbols:
        return all(symbol.kind in (Kind.CONSTANT, Kind.CLASS) or _is_fixed_field(symbol) for symbol in lookup.symbols)
    if isinstance(node, tree.MemberExpr) and any(isinstance(each, Class) for each in flow.lookup(node.owner).values):
        return node.name not in batching.MANAGERS
    names = [value.name if isinstance(value, External) else "()" for value in lookup.values]
    return all("()" not in name or name.removesuffix("()") in BATCHERS or name in BATCHERS for name in names)


def _is_fixed_field(field: Symbol) -> bool:
    """Whether its class gives it a literal value, and no method assigns it."""
    if field.kind is not Kind.FIELD or not field.parent or field.name in field.parent.definition.fields:
        return False
    values = [field.file[result] for result in field.definition.results]
    return bool(values) and all(isinstance(value, Collection | Literal | Text) for value in values)


def _blocks(body: Statements) -> Iterator[Statements]:
    """A loop's body and the branches in it. In an inner loop, `break` does not end this one."""
    yield body
    for statement in body:
        match statement:
            case tree.IfStmt(_, then, otherwise):
                branches = [then, otherwise]
            case tree.TryStmt(attempt, handlers, otherwise):
                branches = [attempt, otherwise, *(handler.body for handler in handlers)]
            case tree.SwitchStmt(_, cases):
                branches = [case.body for case in cases]
            case tree.WithStmt(body=inner) | tree.BlockStmt(inner):
                branches = [inner]
            case _:
                branches = []
        for branch in branches:
            yield from _blocks(branch)


def _ends_loop(flow: ControlFlow, block: Statements) -> bool:
    jumps = [node.kind for node in tree.walk(*block) if isinstance(node, tree.JumpStmt)]
    return "continue" not in jumps and flow.leaves(block)
