"""Finds the functions that are made in a loop, read its variables, and run after it has moved on."""

import re
from collections.abc import Iterator

from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.null_paths import parameter_for
from moss_review.flow.tree import FlowNode
from moss_review.model.claims import Claim
from moss_review.model.facts import Name, Role
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

DEFERRING = re.compile(
    r"(?i)^(append|add|insert|setdefault|setattr|connect|submit|on_\w+|Thread|Timer)$"
    r"|later|soon|defer|schedule|callback|register|subscribe"
)
"""The receivers of such calls seldom resolve, so the name has to tell. It decides only how sure we are."""
WAITING = ("join", "result", "wait", "exec", "exec_")

Loop = tree.ForStmt | tree.WhileStmt | tree.ComprehensionExpr


def late_reads(side: Codebase, function: Symbol) -> Iterator[Claim]:
    if not (flow := control_flow(side, function)):
        return
    loops = [node for node in flow.nodes if isinstance(node, Loop)]
    for node in (each for each in flow.nodes if isinstance(each, tree.DefinitionExpr)):
        closure = next((each for each in function.children if each.definition.end == node.end), None)
        around = [loop for loop in loops if node in tree.walk(*_repeated(loop))]
        if not closure or not closure.is_callable or not around:
            continue
        for loop in reversed(around):
            names = sorted((_assigned_in(loop) & _free_names(closure, function)) - {node.name, *node.rebinds})
            confidence = _is_deferred(flow, loop, node) if names else None
            if confidence:
                message = (
                    f"This function is kept for later and reads {code(names[0])}, which the loop goes on to change. "
                    "Every copy will see its last value."
                )
                remedy = (
                    f"Bind it now, with {code(f'{names[0]}={names[0]}')} as a parameter or with `functools.partial`."
                )
                yield Claim(
                    Place.of(closure),
                    function.qualified,
                    message,
                    remedy=remedy,
                    confidence=confidence,
                    fault="closure",
                )
                break


def _repeated(loop: Loop) -> list[FlowNode]:
    return loop.results if isinstance(loop, tree.ComprehensionExpr) else loop.body


def _assigned_in(loop: Loop) -> set[str]:
    """A variable that the loop only adds to is meant to be shared, and is left out."""
    if isinstance(loop, tree.ComprehensionExpr):
        targets = [clause.target for clause in loop.clauses]
    else:
        nodes = list(tree.walk(loop))
        targets = [each.target for each in nodes if isinstance(each, tree.ForStmt)]
        targets += [each.target for each in nodes if isinstance(each, tree.AssignExpr) and not each.operator]
    return {part.name for target in targets for part in tree.targets_in(target) if isinstance(part, tree.NameExpr)}


def _free_names(closure: Symbol, outer: Symbol) -> set[str]:
    """The variables of the outer function that the closure reads when it runs. Its defaults are read at once."""
    file = closure.file
    reads = [(index, each) for index, each in file.references(closure) if each.scope != outer.index]
    return {each.name for index, each in reads if isinstance(each, Name) and bindings_of(file, index, each)[0] is outer}


def _is_deferred(flow: ControlFlow, loop: Loop, closure: tree.DefinitionExpr) -> Confidence | None:
    """How sure we are that it outlives its round of the loop. None if nothing says so."""
    if isinstance(loop, tree.ComprehensionExpr):
        return Confidence.LIKELY if _is_held_by(loop.results, closure) else None
    nodes = list(tree.walk(*loop.body))
    later = [node for node in nodes if node.start >= closure.end]
    if any(map(_waits, later)) or _is_last_round(loop, closure):
        return None
    handles: list[FlowNode] = [closure]
    names = {closure.name} | {
        ".".join(tree.path_of(each.target))
        for each in nodes
        if isinstance(each, tree.AssignExpr) and each.value is closure
    }
    handles += [node for node in later if isinstance(node, tree.NameExpr) and node.name in names]
    verdicts = [_keeps(flow, node, handle) for node in nodes for handle in handles]
    return next((each for each in (Confidence.LIKELY, Confidence.POSSIBLE) if each in verdicts), None)


def _waits(node: FlowNode) -> bool:
    if isinstance(node, tree.CallExpr) and isinstance(node.target, tree.MemberExpr):
        return node.target.name in WAITING and not isinstance(node.target.owner, tree.TextExpr)
    return isinstance(node, tree.AwaitExpr | tree.YieldExpr)


def _is_last_round(loop: tree.ForStmt | tree.WhileStmt, closure: FlowNode) -> bool:
    """Whether a block that holds the closure ends by leaving the loop."""
    branches = [node for node in tree.walk(*loop.body) if isinstance(node, tree.IfStmt | tree.TryStmt)]
    blocks = [loop.body]
    for node in branches:
        blocks += [node.then if isinstance(node, tree.IfStmt) else node.body, node.otherwise]
    lasts = [block[-1] for block in blocks if closure in tree.walk(*block)]
    return any(
        isinstance(last, tree.ReturnStmt) or (isinstance(last, tree.JumpStmt) and last.kind == "break")
        for last in lasts
    )


def _is_held_by(values: list[FlowNode], handle: FlowNode) -> bool:
    """Whether it is one of the values, or an item of a collection that is written among them."""
    containers = [each for each in values if isinstance(each, tree.SequenceExpr | tree.MappingExpr | tree.PairExpr)]
    return handle in values or any(_is_held_by(list(each.children()), handle) for each in containers)


def _keeps(flow: ControlFlow, node: FlowNode, handle: FlowNode) -> Confidence | None:
    if isinstance(node, tree.AssignExpr) and isinstance(node.target, tree.IndexExpr):
        is_new_slot = not isinstance(node.target.key, tree.TextExpr)
        return Confidence.LIKELY if is_new_slot and _is_held_by([node.value], handle) else None
    if not isinstance(node, tree.CallExpr):
        return None
    given = [*node.arguments, *(value for name, value in node.keywords.items() if name != "key")]
    if not _is_held_by(given, handle):
        return None
    if taken := parameter_for(flow, node, handle):
        function, name = taken
        reads = [each for index, each in function.file.references_to(name) if index in function.expressions]
        if any(each.role is Role.CALLED and each.scope == function.index for each in reads):
            return None
    if DEFERRING.search(last_name(node)):
        return Confidence.LIKELY
    call = flow.call_of(node)
    return Confidence.POSSIBLE if call and call.role is Role.DISCARDED else None
