"""Interprets a call: into the repository's own functions, or by what is known of a library."""

import ast
import re

from msgspec.structs import replace

from moss_review.analysis.taint import library
from moss_review.analysis.taint.bodies import library_name, spelling
from moss_review.analysis.taint.conditions import predicate
from moss_review.analysis.taint.formatting import braces, joined
from moss_review.analysis.taint.frame import Frame
from moss_review.analysis.taint.library import Invocation, is_named
from moss_review.analysis.taint.sources import request_member
from moss_review.analysis.taint.values import (
    CLEAN,
    HOLE,
    NO_CHECKS,
    URL_HAZARDS,
    Hazard,
    Origin,
    Shape,
    Value,
    collection,
    either,
    mixed,
)
from moss_review.model.facts import Kind, Passing, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, Function

SETS_CONTENT_TYPE = r"""(?i)(?:\.mimetype|\.content_type|["']content-type["']\]) *= *(?!["']text/html)\S"""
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
            if hazard is not Hazard.HTML or not re.search(SETS_CONTENT_TYPE, frame.body.page.source(frame.body.symbol)):
                frame.use(hazard, value, node, invocation.library if "(" not in invocation.library else "")
        result = _library_function(frame, invocation) or (_method(frame, invocation, node, owner) if owner else None)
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
    resolver = frame.body.page.resolver
    for ancestor in resolver.ancestors(cls):
        for method in ancestor.children if isinstance(ancestor, Symbol) else ():
            if method.name == "__init__":
                return _enter(
                    frame, node, call, method, [collection({}, frame.unknown(node).taints, Shape.OTHER)], [None]
                )[1]
    # A data class with no methods to validate its fields holds what it is given.
    is_plain = any(
        cls.file.name_of(mark) in ("dataclass", "NamedTuple")
        for mark in (*cls.definition.decorators, *cls.definition.bases)
    )
    if not is_plain or call.spreads or any(child.name == "__post_init__" for child in cls.children):
        return None
    names = [child.name for child in cls.children if child.kind is Kind.FIELD and not child.has(Trait.ASSIGNED)]
    fields = dict(zip(names, call.arguments, strict=False)) | call.keywords
    return collection(fields, frame.unknown(node).taints, Shape.OTHER)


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
            bound[name], positional = (
                collection(dict(zip(map(str, range(len(positional))), positional, strict=True)), rest),
                [],
            )
        elif parameter.passing is Passing.KEYWORD_REST:
            bound[name] = collection(keywords, mixed(call.spreads).taints)
        elif positional and parameter.passing is not Passing.KEYWORD:
            bound[name] = positional.pop(0)
        elif name in keywords:
            bound[name] = keywords.pop(name)
        elif call.spreads:
            bound[name] = next(filter(None, (spread.field(name) for spread in call.spreads)), unknown)
    return bound


def _library_function(frame: Frame, call: Invocation) -> Value | None:
    if not call.library:
        return None
    first = call.argument(0)
    if is_named(library.NEVER_RETURNS, call):
        frame.state.reachable = False
        return CLEAN
    if is_named(library.CASTS, call):
        frame.state.checks |= (first or CLEAN).checked()
        return CLEAN
    if is_named(library.HARMLESS, call):
        return CLEAN
    if is_named(library.PATH_BUILDERS, call):
        return mixed(call.given, Shape.PATH).without(URL_HAZARDS)
    if call.library == "dict":
        return collection(
            dict(first.fields if first else ()) | call.keywords, mixed(call.spreads).taints + (first or CLEAN).loose
        )
    if first is None:
        return None
    if call.library == "bool":
        return Value(tests=first.tests)
    if call.library == "str":
        return Value(first.taints, Shape.TEXT, first.text)
    for names, removed, shape in library.CONVERTERS:
        if is_named(names, call):
            return Value(first.taints, shape).without(removed)
    return None


def _method(frame: Frame, call: Invocation, node: ast.Call, owner: ast.expr) -> Value | None:
    receiver, name, first = call.receiver or CLEAN, call.name, call.argument(0)
    if receiver.shape is Shape.REQUEST:
        return request_member(frame, node, name)
    if name in ("append", "add", "extend", "insert", "update") and receiver.shape is Shape.COLLECTION:
        frame.update(owner, _extended(receiver, call))
        return CLEAN
    is_text = receiver.shape is Shape.TEXT
    if name == "format" and is_text:
        return braces(receiver, call)
    if name == "join" and is_text and first:
        return joined(receiver, first)
    if name == "joinpath":
        return mixed([receiver, *call.given], Shape.PATH)
    if name == "relative_to":
        frame.state.checks |= receiver.checked(frozenset({Hazard.PATH}))
        return receiver
    if name == "replace" and first and len(call.arguments) > 1:
        # Taking punctuation out is someone's attempt at escaping, and we cannot prove that it fails.
        is_escaping = receiver.is_followed and not re.fullmatch(r"[\w\s-]+|\{+ ?\w* ?\}+", first.text)
        return (
            None
            if is_escaping
            else replace(
                mixed([receiver, call.arguments[1].without(URL_HAZARDS)], Shape.TEXT), text=receiver.text + HOLE
            )
        )
    if name in ("get", "getlist", "pop", "setdefault") and first:
        if "type" in call.keywords and call.keywords["type"].text != "str":
            return CLEAN if call.keywords["type"].text in ("int", "float", "bool") else None
        found = receiver.item(first.constant)
        found = Value(found.taints, Shape.COLLECTION) if name == "getlist" else found
        # Whether a table has the key is a test of the key.
        is_table = not receiver.is_followed and name == "get" and len(call.given) == 1
        result = either([found, *call.arguments[1:2], *filter(None, [call.keywords.get("default")])])
        return replace(result, text=HOLE, tests=frame.test(first.checked(), NO_CHECKS).tests if is_table else None)
    if name in library.TEXT_METHODS:
        return Value(receiver.taints, Shape.TEXT, receiver.text)
    if name in library.SPLIT_METHODS:
        return Value(receiver.taints, Shape.COLLECTION)
    if name in library.WHOLE_METHODS and receiver.shape is not Shape.MODEL:
        return Value(receiver.taints, Shape.COLLECTION) if name in ("items", "keys") else receiver
    return None


def _extended(receiver: Value, call: Invocation) -> Value:
    if call.name == "update":
        for name, value in (*(field for given in call.arguments for field in given.fields), *call.keywords.items()):
            receiver = receiver.storing(name, value)
        return receiver.storing(
            None, Value(tuple(t for given in (*call.arguments, *call.spreads) for t in given.loose))
        )
    if call.name == "insert":
        return mixed([receiver, *call.given], Shape.COLLECTION)
    return receiver.storing(None, mixed(call.given))
