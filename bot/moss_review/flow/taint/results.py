"""What library functions and the methods of built-in types return. None where we do not know."""

import ast
import re

from msgspec.structs import replace

from moss_review.flow.taint import library
from moss_review.flow.taint.formatting import braces, joined
from moss_review.flow.taint.frame import Frame
from moss_review.flow.taint.library import Invocation, is_named
from moss_review.flow.taint.sources import request_member
from moss_review.flow.taint.values import (
    CLEAN,
    HOLE,
    NO_CHECKS,
    URL_HAZARDS,
    Hazard,
    Shape,
    Value,
    collection,
    either,
    mixed,
)


def library_result(frame: Frame, call: Invocation) -> Value | None:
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


def method_result(frame: Frame, call: Invocation, node: ast.Call, owner: ast.expr) -> Value | None:
    receiver, first = call.receiver or CLEAN, call.argument(0)
    if receiver.shape is Shape.REQUEST:
        return request_member(frame, node, call.name)
    match call.name:
        case "append" | "add" | "extend" | "insert" | "update" if receiver.shape is Shape.COLLECTION:
            frame.update(owner, _extended(receiver, call))
            return CLEAN
        case "format" if receiver.shape is Shape.TEXT:
            return braces(receiver, call)
        case "join" if receiver.shape is Shape.TEXT and first:
            return joined(receiver, first)
        case "replace" if len(call.arguments) > 1:
            return _replaced(receiver, *call.arguments[:2])
        case "get" | "getlist" | "pop" | "setdefault" if first:
            return _looked_up(frame, receiver, first, call)
        case "joinpath":
            return mixed([receiver, *call.given], Shape.PATH)
        case "relative_to":
            # It raises for a path that lies elsewhere.
            frame.state.checks |= receiver.checked(frozenset({Hazard.PATH}))
            return receiver
        case name if name in library.TEXT_METHODS:
            return Value(receiver.taints, Shape.TEXT, receiver.text)
        case name if name in library.SPLIT_METHODS:
            return Value(receiver.taints, Shape.COLLECTION)
        case name if name in library.WHOLE_METHODS and receiver.shape is not Shape.MODEL:
            return Value(receiver.taints, Shape.COLLECTION) if name in ("items", "keys") else receiver
    return None


def _replaced(text: Value, old: Value, new: Value) -> Value | None:
    is_word_or_field = re.fullmatch(r"[\w\s-]+|\{+ ?\w* ?\}+", old.text)
    if text.is_followed and not is_word_or_field:
        # Taking punctuation out is someone's attempt at escaping, and we cannot prove that it fails.
        return None
    return Value(mixed([text, new.without(URL_HAZARDS)]).taints, Shape.TEXT, text.text + HOLE)


def _looked_up(frame: Frame, mapping: Value, key: Value, call: Invocation) -> Value | None:
    if (cast := call.keywords.get("type")) and cast.text != "str":
        return CLEAN if cast.text in ("int", "float", "bool") else None
    found = mapping.item(key.constant)
    if call.name == "getlist":
        return Value(found.taints, Shape.COLLECTION)
    if default := call.argument(1, "default"):
        return replace(either([found, default]), text=HOLE, tests=None)
    # Whether a table has the key is a test of the key.
    tests = None if mapping.is_followed else frame.test(key.checked(), NO_CHECKS).tests
    return replace(found, text=HOLE, tests=tests)


def _extended(receiver: Value, call: Invocation) -> Value:
    if call.name == "insert":
        return mixed([receiver, *call.given], Shape.COLLECTION)
    if call.name != "update":
        return receiver.storing(None, mixed(call.given))
    for other in (*call.arguments, *call.spreads, collection(call.keywords)):
        receiver = collection(dict(receiver.fields) | dict(other.fields), receiver.loose + other.loose)
    return receiver
