"""Interprets a call: it enters the repository's own functions, and notes the dangerous ones of libraries."""

import ast
import re

from msgspec.structs import replace

from moss_review.flow.taint import library
from moss_review.flow.taint.bodies import library_name, spelling
from moss_review.flow.taint.conditions import predicate
from moss_review.flow.taint.frame import Frame
from moss_review.flow.taint.library import Invocation
from moss_review.flow.taint.results import library_result, method_result
from moss_review.flow.taint.values import (
    CLEAN,
    NO_CHECKS,
    Origin,
    Shape,
    Value,
    collection,
    mixed,
)
from moss_review.model.facts import Kind, Passing, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, Function

RAISING_CHECK = r"(?i)validate|ensure|assert|require|verify|check"


def call(frame: Frame, node: ast.Call) -> Value:
    callee = frame.body.callee(node)
    owner = node.func.value if isinstance(node.func, ast.Attribute) else None
    is_super = isinstance(owner, ast.Call) and spelling(owner) == "super"
    if owner and is_super and (parameters := frame.body.node.args.args):
        owner = ast.copy_location(ast.Name(parameters[0].arg), owner)
    positional = [argument for argument in node.args if not isinstance(argument, ast.Starred)]
    spread = [argument.value for argument in node.args if isinstance(argument, ast.Starred)]
    invocation = Invocation(
        library_name(callee),
        spelling(node.func),
        frame.evaluate(owner) if owner else None,
        [frame.evaluate(argument) for argument in positional],
        {keyword.arg: frame.evaluate(keyword.value) for keyword in node.keywords if keyword.arg},
        [frame.evaluate(value) for value in (*spread, *(k.value for k in node.keywords if not k.arg))],
    )
    result = None
    if isinstance(callee, Function):
        result = _own_function(frame, node, invocation, callee, owner)
    elif isinstance(callee, Class):
        result = _own_class(frame, node, invocation, callee.symbol)
    else:
        for hazard, value in library.risks(invocation):
            if not library.may_be_defused(hazard, frame.body.surroundings):
                frame.use(hazard, value, node, invocation.library if "(" not in invocation.library else "")
        result = library_result(frame, invocation) or (method_result(frame, invocation, node, owner) if owner else None)
    return result or _opaque(frame, node, invocation)


def _opaque(frame: Frame, node: ast.Call, call: Invocation) -> Value:
    """What it returns accuses nobody, and what it is given it may have checked or filled."""
    unknown = frame.unknown(node, mixed([call.receiver or CLEAN, *call.given]))
    for argument, value in zip(node.args, call.arguments, strict=False):
        if value.shape is Shape.COLLECTION and not call.library:
            frame.update(argument, value.storing(None, unknown))
    test = predicate(frame, call)
    if test and test.tests and re.search(RAISING_CHECK, call.name):
        frame.state.checks |= test.tests[0]
    return replace(unknown, tests=test.tests) if test else unknown


def _own_function(
    frame: Frame, node: ast.Call, call: Invocation, callee: Function, owner: ast.expr | None
) -> Value | None:
    if callee.filled > (callee.receiver is not None):
        return None
    receiver = [call.receiver or frame.unknown(node)] * callee.filled
    return _enter(frame, node, call, callee.symbol, receiver, [owner] * callee.filled)[0]


def _own_class(frame: Frame, node: ast.Call, call: Invocation, cls: Symbol) -> Value | None:
    blank = frame.unknown(node)
    for ancestor in frame.body.page.resolver.ancestors(cls):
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
    return collection(fields, blank.taints, Shape.OTHER)


def _enter(
    frame: Frame,
    node: ast.Call,
    call: Invocation,
    function: Symbol,
    receiver: list[Value],
    owner: list[ast.expr | None],
) -> tuple[Value | None, Value | None]:
    """The result, and the receiver as the callee left it."""
    arguments = _bind(function, replace(call, arguments=[*receiver, *call.arguments]), frame.unknown(node))
    outcome = frame.enter(function, arguments, node)
    if outcome is None:
        return None, None
    frame.state.checks |= outcome.state.checks
    frame.state.reachable &= outcome.state.reachable
    names = [parameter.name for parameter in function.definition.parameters]
    places = dict(zip(names, [*owner, *node.args], strict=False)) | {k.arg or "": k.value for k in node.keywords}
    for name, value in outcome.filled.items():
        if place := places.get(name):
            frame.update(place, value)
    result = outcome.result
    frame.tested |= outcome.tested
    if re.search(RAISING_CHECK, call.name) and function.definition.raises:
        frame.state.checks |= outcome.tested
    is_opaque = any(taint.origin is Origin.UNKNOWN for taint in result.taints)
    if (outcome.tested or is_opaque) and not result.is_followed and re.search(r"(?i)valid|safe|allow", call.name):
        # It is meant as a check, and may be a sound one by means that we do not model.
        subject = outcome.tested | (mixed(call.given).checked() if is_opaque else NO_CHECKS)
        result = replace(result, tests=(subject, subject))
    return result, outcome.filled.get(names[0]) if names else None


def _bind(function: Symbol, call: Invocation, unknown: Value) -> dict[str, Value]:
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
