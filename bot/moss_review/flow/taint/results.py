"""What library functions and the methods of built-in types return. None where we do not know."""

import re

from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.taint import library
from moss_review.flow.taint.formatting import braces, joined
from moss_review.flow.taint.frame import TaintFrame
from moss_review.flow.taint.library import Invocation
from moss_review.flow.taint.sources import request_member
from moss_review.flow.taint.values import (
    CLEAN,
    HOLE,
    NO_CHECKS,
    URL_HAZARDS,
    AbstractValue,
    Taint,
    collection,
    either,
    mixed,
)
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.security import (
    Hazard,
    Sanitiser,
    ValueShape,
)


def sanitised(frame: TaintFrame, call: Invocation, sanitiser: Sanitiser) -> AbstractValue | None:
    first = call.argument(0)
    if first and sanitiser.rejects:
        frame.state.checks |= first.checked()
    if sanitiser.gives is None:
        return CLEAN
    if first and sanitiser.decodes:
        first = first.mapped(Taint.decoded)
    return AbstractValue(first.taints, sanitiser.gives).without(sanitiser.removes) if first else None


def library_result(call: Invocation) -> AbstractValue | None:
    first = call.argument(0)
    if call.library in library.PATH_BUILDERS:
        return mixed(call.given, ValueShape.PATH).without(URL_HAZARDS)
    if call.library == "dict":
        return collection(
            dict(first.fields if first else ()) | call.keywords, mixed(call.spreads).taints + (first or CLEAN).loose
        )
    if first is None:
        return None
    if call.library == "bool":
        return AbstractValue(tests=first.tests)
    if call.library == "str":
        return AbstractValue(first.taints, ValueShape.TEXT, first.text)
    return None


def method_result(frame: TaintFrame, call: Invocation, node: tree.CallExpr, owner: FlowNode) -> AbstractValue | None:
    receiver, first = call.receiver or CLEAN, call.argument(0)
    if receiver.shape is ValueShape.REQUEST:
        return request_member(frame, receiver, node, call.name)
    match call.name:
        case "append" | "add" | "extend" | "insert" | "update" if receiver.shape is ValueShape.COLLECTION:
            frame.update(owner, _extended(receiver, call))
            return CLEAN
        case "format" if receiver.shape is ValueShape.TEXT:
            return braces(receiver, call)
        case "join" if receiver.shape is ValueShape.TEXT and first:
            return joined(receiver, first)
        case "replace" if len(call.arguments) > 1:
            return replaced(receiver, *call.arguments[:2])
        case "get" | "getlist" | "pop" | "setdefault" if first:
            return looked_up(frame, receiver, first, call)
        case "joinpath":
            return mixed([receiver, *call.given], ValueShape.PATH)
        case "relative_to":
            # It raises for a path that lies elsewhere.
            frame.state.checks |= receiver.checked(frozenset({Hazard.PATH}))
            return receiver
        case name if name in library.TEXT_METHODS:
            return AbstractValue(receiver.taints, ValueShape.TEXT, receiver.text)
        case name if name in library.SPLIT_METHODS:
            return AbstractValue(receiver.taints, ValueShape.COLLECTION)
        case name if name in library.WHOLE_METHODS and receiver.shape is not ValueShape.MODEL:
            return AbstractValue(receiver.taints, ValueShape.COLLECTION) if name in ("items", "keys") else receiver
    return None


def replaced(text: AbstractValue, old: AbstractValue, new: AbstractValue) -> AbstractValue | None:
    is_word_or_field = re.fullmatch(r"[\w\s-]+|\{+ ?\w* ?\}+", old.text)
    if text.is_followed and not is_word_or_field:
        # Taking punctuation out is someone's attempt at escaping, and we cannot prove that it fails.
        return None
    return AbstractValue(mixed([text, new.without(URL_HAZARDS)]).taints, ValueShape.TEXT, text.text + HOLE)


def looked_up(frame: TaintFrame, mapping: AbstractValue, key: AbstractValue, call: Invocation) -> AbstractValue | None:
    if (cast := call.keywords.get("type")) and cast.text != "str":
        return CLEAN if cast.text in ("int", "float", "bool") else None
    found = mapping.item(key.constant)
    if call.name == "getlist":
        return AbstractValue(found.taints, ValueShape.COLLECTION)
    if default := call.argument(1, "default"):
        return replace(either([found, default]), text=HOLE, tests=None)
    # Whether a table has the key is a test of the key.
    tests = None if mapping.is_followed else frame.test(key.checked(), NO_CHECKS).tests
    return replace(found, text=HOLE, tests=tests)


def _extended(receiver: AbstractValue, call: Invocation) -> AbstractValue:
    if call.name == "insert":
        return mixed([receiver, *call.given], ValueShape.COLLECTION)
    if call.name != "update":
        return receiver.storing(None, mixed(call.given))
    for other in (*call.arguments, *call.spreads, collection(call.keywords)):
        receiver = collection(dict(receiver.fields) | dict(other.fields), receiver.loose + other.loose)
    return receiver
