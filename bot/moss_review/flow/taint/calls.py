"""Interprets a call: it enters the repository's own functions, and notes the dangerous ones of libraries."""

from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.body import library_name, spelling
from moss_review.flow.taint import javascript, library
from moss_review.flow.taint.conditions import predicate
from moss_review.flow.taint.frame import TaintFrame
from moss_review.flow.taint.library import Invocation
from moss_review.flow.taint.names import PREDICATE, RAISING_CHECK
from moss_review.flow.taint.results import library_result, method_result, sanitised
from moss_review.flow.taint.sources import named_request
from moss_review.flow.taint.values import CLEAN, NO_CHECKS, AbstractValue, TaintOrigin, collection, mixed
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.security import (
    ValueShape,
)
from moss_review.model.facts import Kind, Passing, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, External, Function


def call(frame: TaintFrame, node: tree.CallExpr) -> AbstractValue:
    callee = frame.flow.callee(node)
    owner = node.target.owner if isinstance(node.target, tree.MemberExpr) else None
    if isinstance(owner, tree.CallExpr) and spelling(owner) == "super" and frame.flow.tree.parameters:
        owner = frame.flow.tree.parameters[0].target
    invocation = Invocation(
        library_name(callee),
        spelling(node.target),
        frame.evaluate(owner) if owner else None,
        [frame.evaluate(argument) for argument in node.arguments if not isinstance(argument, tree.SpreadExpr)],
        {name: frame.evaluate(argument) for name, argument in node.keywords.items()},
        [frame.evaluate(argument) for argument in node.arguments if isinstance(argument, tree.SpreadExpr)],
    )
    if frame.is_javascript and javascript.is_tagged(node):
        return frame.unknown(node)
    returned = javascript.run_callbacks(frame, node, invocation) if frame.is_javascript else []
    if isinstance(callee, Function):
        result = _own_function(frame, node, invocation, callee, owner)
    elif isinstance(callee, Class):
        result = _own_class(frame, node, invocation, callee.symbol)
    elif frame.is_javascript:
        result = _script_call(frame, node, invocation, owner, returned)
    else:
        result = _library_call(frame, node, invocation, callee.name if isinstance(callee, External) else "")
        if owner and not result:
            result = method_result(frame, invocation, node, owner)
    if frame.flow.never_returns(node):
        frame.stop(node)
    return result or _opaque(frame, node, invocation)


def _library_call(frame: TaintFrame, node: tree.CallExpr, call: Invocation, qualified: str) -> AbstractValue | None:
    file = frame.flow.file
    for hazard, value in library.risks(call, frame.knowledge.sinks(file, qualified) if qualified else []):
        if not library.may_be_defused(hazard, frame.flow):
            frame.use(hazard, value, node, call.library if "(" not in call.library else "")
    if not qualified:
        return None
    sanitisers = frame.knowledge.sanitisers(file, qualified)
    return sanitised(frame, call, sanitisers[0]) if sanitisers else library_result(call)


def _script_call(
    frame: TaintFrame, node: tree.CallExpr, call: Invocation, owner: FlowNode | None, returned: list[AbstractValue]
) -> AbstractValue | None:
    """`returned` is what the callbacks among its arguments give."""
    file, name = frame.flow.file, javascript.callee_name(frame, node, call, call.library)
    sinks = frame.knowledge.sinks(file, name) if name else []
    is_retyped = any(sink.needs == "text" for sink in sinks) and any(
        map(javascript.sets_content_type, frame.flow.nodes)
    )
    for hazard, value in javascript.risks(call, [] if is_retyped else sinks):
        frame.use(hazard, value, node, "")
    if name and (request := named_request(frame.flow, f"{name}()")):
        return request
    if name and (sanitisers := frame.knowledge.sanitisers(file, name)):
        return sanitised(frame, replace(call, arguments=returned or call.arguments), sanitisers[0])
    if returned and call.name in ("map", "then"):
        return mixed(returned, ValueShape.COLLECTION) if call.name == "map" else returned[0]
    result = javascript.method_result(frame, call, node, owner) if owner else None
    return result or javascript.predicate(frame, call)


def _opaque(frame: TaintFrame, node: tree.CallExpr, call: Invocation) -> AbstractValue:
    """What it returns accuses nobody, and what it is given it may have checked or filled."""
    unknown = frame.unknown(node, mixed([call.receiver or CLEAN, *call.given]))
    for argument, value in zip(node.arguments, call.arguments, strict=False):
        if value.shape is ValueShape.COLLECTION and not call.library:
            frame.update(argument, value.storing(None, unknown))
    test = predicate(frame, call)
    if test and test.tests and test.tests[0] and call.name in RAISING_CHECK and frame.believes(call.name):
        frame.state.checks |= test.tests[0]
    return replace(unknown, tests=test.tests) if test else unknown


def _own_function(
    frame: TaintFrame, node: tree.CallExpr, call: Invocation, callee: Function, owner: FlowNode | None
) -> AbstractValue | None:
    if callee.filled > (callee.receiver is not None):
        return None
    receiver = [call.receiver or frame.unknown(node)] * callee.filled
    return _enter(frame, node, call, callee.symbol, receiver, [owner] * callee.filled)[0]


def _own_class(frame: TaintFrame, node: tree.CallExpr, call: Invocation, cls: Symbol) -> AbstractValue | None:
    blank = frame.unknown(node)
    for ancestor in frame.flow.resolver.ancestors(cls):
        for method in ancestor.children if isinstance(ancestor, Symbol) else ():
            if method.name == "__init__":
                return _enter(frame, node, call, method, [blank], [None])[1]
    # A data class with no methods to validate its fields holds what it is given.
    is_plain = any(
        cls.file.name_of(mark) in ("dataclass", "NamedTuple")
        for mark in (*cls.definition.decorators, *cls.definition.bases)
    )
    if not is_plain or call.spreads or any(child.name == "__post_init__" for child in cls.children):
        return None
    names = [child.name for child in cls.children if child.kind is Kind.FIELD and not child.has(Trait.ASSIGNED)]
    fields = dict(zip(names, call.arguments, strict=False)) | call.keywords
    return collection(fields, blank.taints, ValueShape.OTHER)


def _enter(
    frame: TaintFrame,
    node: tree.CallExpr,
    call: Invocation,
    function: Symbol,
    receiver: list[AbstractValue],
    owner: list[FlowNode | None],
) -> tuple[AbstractValue | None, AbstractValue | None]:
    """The result, and the receiver as the callee left it."""
    arguments = _bind(function, replace(call, arguments=[*receiver, *call.arguments]), frame.unknown(node))
    outcome = frame.enter(function, arguments, node)
    if outcome is None:
        return None, None
    frame.state.checks |= outcome.state.checks
    frame.state.reachable &= outcome.state.reachable
    names = [parameter.name for parameter in function.definition.parameters]
    places = dict(zip(names, [*owner, *node.arguments], strict=False)) | node.keywords
    for name, value in outcome.filled.items():
        if place := places.get(name):
            frame.update(place, value)
    result = outcome.result
    frame.tested |= outcome.tested
    is_unproven = bool(outcome.tested - frame.state.checks)
    if is_unproven and function.definition.raises and call.name in RAISING_CHECK and frame.believes(call.name):
        frame.state.checks |= outcome.tested
    is_opaque = any(taint.origin is TaintOrigin.UNKNOWN for taint in result.taints)
    may_be_verdict = (outcome.tested or is_opaque) and not result.is_followed
    if may_be_verdict and call.name in PREDICATE and frame.believes(call.name):
        # It is meant as a check, and may be a sound one by means that we do not model.
        subject = outcome.tested | (mixed(call.given).checked() if is_opaque else NO_CHECKS)
        result = replace(result, tests=(subject, subject))
    return result, outcome.filled.get(names[0]) if names else None


def _bind(function: Symbol, call: Invocation, unknown: AbstractValue) -> dict[str, AbstractValue]:
    """A parameter that is left out takes its default."""
    bound, positional, keywords = {}, list(call.arguments), dict(call.keywords)
    for parameter in function.definition.parameters:
        name = parameter.name
        if parameter.passing is Passing.REST:
            rest = unknown.taints if call.spreads else ()
            bound[name] = collection({str(n): value for n, value in enumerate(positional)}, rest)
            positional = []
        elif parameter.passing is Passing.KEYWORD_REST:
            bound[name] = collection(keywords, mixed(call.spreads).taints)
        elif positional and parameter.passing is not Passing.KEYWORD:
            bound[name] = positional.pop(0)
        elif name in keywords:
            bound[name] = keywords.pop(name)
        elif call.spreads:
            bound[name] = next(filter(None, (spread.field(name) for spread in call.spreads)), unknown)
    return bound
