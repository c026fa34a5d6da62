"""What a name says of a check. It proves nothing, so it only lowers our confidence in a flow.

    validate_host(host)          # a library's, which we cannot read
    os.system("ping " + host)    # reached unless the name is to be believed

A study first believes such names, and what it finds is certain. If it leant on one, a second study believes none, and
what only that one finds is possible.
"""

from moss_review.flow import tree
from moss_review.flow.body import sole, spelling
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.names import Names
from moss_review.model.facts import Trait
from moss_review.model.values import Function, Passed

RAISING_CHECK = Names(r"(?i)\S*(validate|ensure|assert|require|verify|check)\S*")
PREDICATE = Names(r"(?i)\S*(valid|safe|allow)\S*")
VALIDATING = Names(r"(?i)\S*(valid|schema|sanit|expect|celebrate)\S*")
"""Of a decorator or middleware."""

_ONLOOKERS = Names(r"print|functools.wraps(())?|(logging|time).\S+")
_PLAIN_NODES = (
    tree.ReturnStmt,
    tree.DefinitionExpr,
    tree.NameExpr,
    tree.MemberExpr,
    tree.SpreadExpr,
    tree.AwaitExpr,
    tree.TextExpr,
    tree.TemplateExpr,
    tree.FormatExpr,
    tree.LiteralExpr,
)


def validating_decorator(flow: ControlFlow) -> str:
    """The name of one that says that it looks at the input, unless we can read it and it does not."""
    marks = (mark for mark in flow.tree.decorators if spelling(mark) in VALIDATING)
    return next((spelling(mark) for mark in marks if not _only_passes_on(flow, mark)), "")


def _only_passes_on(flow: ControlFlow, mark: FlowNode) -> bool:
    decorator = sole(flow.lookup(mark.target if isinstance(mark, tree.CallExpr) else mark))
    if not isinstance(decorator, Function) or decorator.wrapped or decorator.symbol.has(Trait.STUB, Trait.ABSTRACT):
        return False
    functions = [each for each in decorator.symbol.file.symbols if decorator.symbol.holds(each)]
    for inner in (control_flow(flow.code, function) for function in functions):
        if inner is None:
            return False
        if not all(_is_idle(inner, node) for node in tree.walk(*inner.tree.decorators, *inner.tree.body)):
            return False
    return True


def _is_idle(flow: ControlFlow, node: FlowNode) -> bool:
    """Whether it can neither refuse a request nor alter one."""
    match node:
        case tree.AssignExpr(target):
            return isinstance(target, tree.NameExpr)
        case tree.CallExpr(target):
            # A wrapper gets the view from the function just around it. One further out may be given a schema.
            called = sole(flow.lookup(target)) if isinstance(target, tree.NameExpr) else None
            is_view = isinstance(called, Passed) and called.function is flow.symbol.parent
            return is_view or flow.qualified_name(node) in _ONLOOKERS
        case tree.ReturnStmt(tree.NameExpr() | tree.MemberExpr() as value):
            # It may hand back another decorator, which does the checking.
            return not flow.qualified_name(value) and all(map(flow.symbol.holds, flow.lookup(value).symbols))
    return isinstance(node, _PLAIN_NODES)
