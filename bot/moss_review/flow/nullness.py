"""Whether a function may return null, and whether a caller would fail on it. Null is `None`, `undefined` or `nil`."""

from enum import IntEnum

from moss_review.flow import tree
from moss_review.flow.conditions import is_null_under
from moss_review.flow.control import ControlFlow, Reachability, control_flow
from moss_review.flow.null_paths import null_uses
from moss_review.flow.tree import FlowNode
from moss_review.model import facts
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import CONSUMING, consumers


class Nullness(IntEnum):
    NEVER = 0
    """As far as its own statements show."""
    PERHAPS = 1
    """Control can run off its end, but only by a path that its author has probably ruled out."""
    SOMETIMES = 2
    ALWAYS = 3


def nullness_of(code: Codebase, function: Symbol) -> Nullness:
    file, definition = function.file, function.definition
    if flow := control_flow(code, function):
        shown = _result_nullness(flow)
    elif any(_has_null_option(file, result) for result in definition.results):
        is_all = all(
            isinstance(file[result], facts.Literal) and _has_null_option(file, result) for result in definition.results
        )
        shown = Nullness.ALWAYS if is_all else Nullness.SOMETIMES
    else:
        shown = Nullness.PERHAPS if function.has(facts.Trait.FALLS_THROUGH) else Nullness.NEVER
    is_declared = NULL in code.resolver(file).instances(file, definition.annotation)
    can_return = bool(definition.results) or shown > Nullness.NEVER
    return max(shown, Nullness.SOMETIMES) if is_declared and can_return else shown


def only_hands_null_back(code: Codebase, function: Symbol) -> bool:
    """Whether it returns null only when it is given null, which a caller that worked before does not do."""
    flow = control_flow(code, function)
    if not flow or flow.falls_off_end:
        return False
    returns = [node for node in flow.exits if isinstance(node, tree.ReturnStmt)]
    nulls = [node for node in returns if node.value is None or _may_be_null(node.value)]
    required = [(each.name,) for each in function.definition.parameters if not each.optional]
    return bool(nulls) and all(
        any(is_null_under(flow.conditions_at(node) or (), parameter) for parameter in required) for node in nulls
    )


def _has_null_option(file: SourceFile, expr: facts.ExprId) -> bool:
    found = file[expr]
    if isinstance(found, facts.Either):
        return any(_has_null_option(file, option) for option in found.options)
    return isinstance(found, facts.Literal) and not found.type


def _result_nullness(flow: ControlFlow) -> Nullness:
    written = [node.value for node in flow.nodes if isinstance(node, tree.ReturnStmt)]
    ends_plainly = bool(flow.tree.body) and isinstance(flow.tree.body[-1], tree.ReturnStmt | tree.RaiseStmt)
    if ends_plainly and not any(value is None or _may_be_null(value) for value in written):
        # Most functions are like this, and need none of their calls looked up.
        return Nullness.NEVER
    analysis = Reachability(flow)
    falls_off = analysis.run().reachable
    values = [statement.value for statement in analysis.returns]
    if _declares_results(flow):
        # A bare `return` gives the named results, and the compiler lets nothing run off the end.
        falls_off = False
        if None in values:
            return Nullness.SOMETIMES if any(value and _may_be_null(value) for value in values) else Nullness.NEVER
    if (values or falls_off) and all(value is None or tree.is_null(value) for value in values):
        return Nullness.ALWAYS if values or not _may_stop_short(flow) else Nullness.PERHAPS
    if any(value is None or _may_be_null(value) for value in values):
        return Nullness.SOMETIMES
    if not falls_off:
        return Nullness.NEVER
    # A declared type shows that the last statement does not return, though we cannot see why.
    is_ruled_out = flow.symbol.definition.annotation or _may_stop_short(flow)
    return Nullness.PERHAPS if is_ruled_out else Nullness.SOMETIMES


def _declares_results(flow: ControlFlow) -> bool:
    return flow.code.language(flow.file).semantics.counts_results


def _may_be_null(value: FlowNode) -> bool:
    match value:
        case tree.ChoiceExpr(_, then, otherwise):
            return _may_be_null(then) or _may_be_null(otherwise)
        case tree.LogicalExpr(_, operands):
            return _may_be_null(operands[-1])
    return tree.is_null(value)


class _Exhaustive(Reachability):
    def may_match_no_case(self, switch: tree.SwitchStmt) -> bool:
        return False


def _may_stop_short(flow: ControlFlow) -> bool:
    """Whether its end lies past a switch that may list every value, or a loop that retries and at last raises."""
    last = flow.tree.body[-1] if flow.tree.body else None
    while isinstance(last, tree.BlockStmt) and last.body:
        last = last.body[-1]
    if isinstance(last, tree.ForStmt | tree.WhileStmt):
        return any(isinstance(node, tree.RaiseStmt) for node in tree.walk(last))
    return not _Exhaustive(flow).run().reachable


def is_used_unchecked(code: Codebase, file: SourceFile, expr: facts.ExprId, *, awaited: bool) -> bool:
    """Whether a call's result, or what awaiting it gives, is used in a way that fails if it is null."""
    call = file[expr]
    if not isinstance(call, facts.Call):
        return False
    places = consumers(file, expr, awaited=awaited) or []
    is_tested = any(place.role is facts.Role.TESTED for place in places)
    flow = control_flow(code, file.symbols[call.scope])
    result: FlowNode | None = flow.node_of(call) if flow else None
    if flow and result:
        if awaited:
            result = next(
                (each for each in flow.nodes if isinstance(each, tree.AwaitExpr) and each.value is result), None
            )
        if result and null_uses(flow, [result]):
            return True
        places = [place for place in places if place.scope != call.scope]
    # For inner functions, and where there is no control flow, a test anywhere counts.
    return not is_tested and any(place.role in CONSUMING for place in places)
