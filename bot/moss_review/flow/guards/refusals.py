"""Whether a statement turns a caller away."""

from collections.abc import Iterator

from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.guards.spelling import says_login, says_refused
from moss_review.flow.tree import FlowNode, Statements
from moss_review.frameworks.knowledge import Knowledge
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase

STATUSES = (401, 403)
STATUS_KEYS = ("status", "statusCode", "status_code", "code", "error")
DEEPEST_HELPER = 2
LONGEST_HELPER = 25
"""In lines. It spares parsing the files of all else that a branch calls."""
SENDING = (tree.RaiseStmt, tree.ReturnStmt, tree.CallExpr, tree.AwaitExpr)


def refusal_in(flow: ControlFlow, statements: Statements) -> FlowNode | None:
    """The statement that refuses whenever the block is run. Those under a further condition do not count."""
    return next((each for each in statements if refuses(flow, each)), None)


def refuses(flow: ControlFlow, statement: FlowNode, depth: int = 0) -> bool:
    # `response.status_code = 403` is a refusal, but `error = Forbidden()` is none until it is raised.
    is_set = isinstance(statement, tree.AssignExpr) and isinstance(statement.target, tree.MemberExpr)
    if not is_set and not isinstance(statement, SENDING):
        return False
    # A bare number is no response. The function only looks a status up.
    if isinstance(statement, tree.ReturnStmt) and isinstance(statement.value, tree.LiteralExpr):
        return False
    if isinstance(statement, tree.RaiseStmt | tree.ReturnStmt) and _is_spelt_so(statement):
        return True
    return holds_refusal(flow, statement, depth)


def holds_refusal(flow: ControlFlow, node: FlowNode, depth: int = 0) -> bool:
    for part in _sent(node):
        if isinstance(part, tree.LiteralExpr) and part.value in STATUSES:
            return True
        if isinstance(part, tree.NameExpr | tree.MemberExpr) and _names_refusal(flow, part, depth):
            return True
    return False


def redirects_to_login(statements: Statements) -> bool:
    """It refuses only where a test has failed, since a view also ends so after signing someone up or out."""
    calls = [part for each in statements if isinstance(each, SENDING) for part in _sent(each)]
    redirects = [call for call in calls if isinstance(call, tree.CallExpr) and "redirect" in last_name(call).lower()]
    return any(says_login(_wording(part)) for part in tree.walk(*redirects))


def _sent(node: FlowNode) -> Iterator[FlowNode]:
    """The parts of an expression that go into its value. What is only compared, or has a member read, does not."""
    yield node
    match node:
        case tree.CompareExpr() | tree.IndexExpr():
            return
        case tree.OtherExpr(kind) if kind.startswith("jsx"):
            return
        case tree.MemberExpr(owner) if not isinstance(owner, tree.CallExpr):
            return
        case tree.PairExpr(key, value):
            if isinstance(key, tree.TextExpr) and key.value in STATUS_KEYS:
                yield from _sent(value)
            return
    for child in node.children():
        yield from _sent(child)


def _is_spelt_so(statement: tree.RaiseStmt | tree.ReturnStmt) -> bool:
    """An error of the project's own, or a plain one with a message, has only its words to tell by."""
    if isinstance(statement, tree.ReturnStmt) and isinstance(statement.value, tree.TextExpr | tree.OtherExpr):
        return False
    return any(says_refused(_wording(part)) for part in _sent(statement))


def _wording(node: FlowNode) -> str:
    match node:
        case tree.TextExpr(text) | tree.NameExpr(text) | tree.MemberExpr(_, text):
            return text
    return ""


def _names_refusal(flow: ControlFlow, node: tree.NameExpr | tree.MemberExpr, depth: int) -> bool:
    lookup = flow.lookup(node)
    if any(_is_library_refusal(flow.code, flow.file, value) for value in lookup.values):
        return True
    if depth >= DEEPEST_HELPER:
        return False
    if lookup.symbols:
        return all(always_refuses(flow.code, symbol, depth + 1) for symbol in lookup.symbols)
    if not isinstance(node, tree.NameExpr) or len(flow.symbol.definition.bindings.get(node.name, ())) != 1:
        return False
    assignments = (each for each in flow.nodes if isinstance(each, tree.AssignExpr))
    values = [each.value for each in assignments if tree.path_of(each.target) == (node.name,)]
    return any(holds_refusal(flow, value, depth + 1) for value in values)


def _is_library_refusal(code: Codebase, file: SourceFile, value: object) -> bool:
    if not isinstance(value, External):
        return False
    name = value.name.removesuffix("()")
    return any(name in each.refusals for each in code.derived(Knowledge).guarding(file, name))


def always_refuses(code: Codebase, symbol: Symbol, depth: int = 1) -> bool:
    """Whether it is an error, a constant or a helper that stands for a refusal."""
    known = code.derived(_refusing)
    if (symbol, depth) not in known:
        known[symbol, depth] = _stands_for_refusal(code, symbol, depth)
    return known[symbol, depth]


def _refusing(_: Codebase) -> dict[tuple[Symbol, int], bool]:
    return {}


def _stands_for_refusal(code: Codebase, symbol: Symbol, depth: int) -> bool:
    if symbol.kind is Kind.CLASS:
        ancestors = code.resolver(symbol.file).ancestors(symbol)
        if any(_is_library_refusal(code, symbol.file, ancestor) for ancestor in ancestors):
            return True
        members = [member for ancestor in ancestors if isinstance(ancestor, Symbol) for member in ancestor.children]
        makers = [member for member in members if member.name in STATUS_KEYS or member.has(Trait.CONSTRUCTOR)]
        return any(always_refuses(code, maker, depth) for maker in makers)
    is_short = symbol.kind is not Kind.MODULE and len(symbol.lines) <= LONGEST_HELPER
    flow = control_flow(code, symbol) if is_short else None
    if flow is None:
        return False
    if not symbol.is_callable:
        return any(holds_refusal(flow, statement, depth) for statement in flow.tree.body)
    # After a branch that returns, a refusal is only one of the outcomes.
    for statement in flow.tree.body:
        if refuses(flow, statement, depth):
            return not any(_may_pass(flow, each, depth) for each in flow.exits if each.end <= statement.start)
    return False


def _may_pass(flow: ControlFlow, way_out: FlowNode, depth: int) -> bool:
    return isinstance(way_out, tree.ReturnStmt) and not refuses(flow, way_out, depth)
