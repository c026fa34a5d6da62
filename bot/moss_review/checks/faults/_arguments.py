"""Judges what ty says about the arguments of a call."""

import re

from moss_review.checks.faults._jobs import USUAL_PYTHON
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._types import (
    BUILTIN_TYPES,
    FUNCTION,
    METHOD,
    class_name,
    described,
    is_evident,
    is_plain,
    is_standard,
    rests_on_a_default,
)
from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.model.claims import Claim
from moss_review.model.prose import code, listed
from moss_review.model.values import Class, External, Function

TEXT_TYPES = {"str": "text", "bytes": "bytes"}


def _call_at(site: Site) -> tree.CallExpr | None:
    """Some diagnostics point at the call, and others at one of its arguments."""
    is_whole = site.diagnostic.code in ("missing-argument", "no-matching-overload")
    calls = [node for node in site.around if isinstance(node, tree.CallExpr)]
    return next((call for call in calls if is_whole or (call.start, call.end) != site.span), None)


def _is_into_the_library(site: Site, call: tree.CallExpr) -> bool:
    """Whether it reaches the standard library itself, and not an interface that any class may carry out."""
    callees = site.flow.callees(call) if site.flow else ()
    if any(isinstance(each, Function | Class) for each in callees):
        return False
    # Of a callable that has no name, ty quotes nothing.
    quoted = site.diagnostic.quoted or [""]
    owner, dot, method = quoted[0 if site.diagnostic.code == "invalid-argument-type" else -1].partition(".")
    if dot and method not in ("__init__", "__new__") and is_plain(owner):
        return True
    is_named = all(isinstance(each, External) and is_standard(each.name) for each in callees)
    return is_named and site.flow is not None and is_evident(site.flow, call.target)


def shape_claim(site: Site) -> Claim | None:
    call, said = _call_at(site), site.diagnostic
    if not call or not site.flow or not _is_into_the_library(site, call):
        return None
    if any(isinstance(each, tree.SpreadExpr) for each in call.arguments) or rests_on_a_default(site, call.target):
        return None
    # The stubs do not always say that the receiver is passed by position alone, as in `"{self}".format(self=x)`.
    if "self" in call.keywords:
        return None
    is_certain = is_evident(site.flow, call.target)
    # A declared `dict` is often a library's subclass, whose methods take more.
    if not is_certain and said.quoted[-1].startswith("dict."):
        return None
    name = code(last_name(call.target))
    match said.code:
        case "unknown-argument":
            message = f"{name} has no parameter {code(said.quoted[0])}."
        case "missing-argument":
            message = f"{name} requires {listed(map(code, said.quoted[:-1]))}, which this call omits."
        case "too-many-positional-arguments":
            message = f"{name} does not take {len(call.arguments)} arguments by position."
        case "parameter-already-assigned":
            message = f"{name} is given {code(said.quoted[0])} twice."
        case "positional-only-parameter-as-kwarg":
            message = f"{name} takes {code(said.quoted[0])} only by position."
        case _:
            # ty does not say why no overload fits. If none fits values of unknown type either, it is not the types.
            given = [(each.start, each.end) for each in (*call.arguments, *call.keywords.values())]
            if not site.repeats(site.declared_python or USUAL_PYTHON, given):
                return None
            keywords = f" with {listed(code(f'{each}=') for each in call.keywords)}" if call.keywords else ""
            message = f"No form of {name} takes {len(call.arguments)} by position{keywords}."
    if not site.fails_on_every_python():
        return None
    return site.claim(message, f"call:{last_name(call.target)}", is_certain=is_certain)


def type_claim(site: Site) -> Claim | None:
    quoted = site.diagnostic.quoted
    if len(quoted) != 3 or not (problem := _mix_up(quoted[1], quoted[2])):
        return None
    call, given = _call_at(site), site.node
    if not call or not site.flow:
        return None
    # A keyword argument is pointed at together with its name.
    given = given or next((each for each in call.keywords.values() if each.end == site.span[1]), None)
    if not given or rests_on_a_default(site, given):
        return None
    is_library = _is_into_the_library(site, call)
    # A function of ours that declares text often copes with bytes too.
    if class_name(quoted[2]) in TEXT_TYPES and not is_library:
        return None
    is_certain = is_library and is_evident(site.flow, call.target) and is_evident(site.flow, given)
    name = last_name(call.target)
    return site.claim(f"{code(name)} needs {problem}.", f"call:{name}", is_certain=is_certain)


def _mix_up(expected: str, found: str) -> str:
    """Only the mismatches that no function puts up with."""
    wanted = set(re.findall(r"\w+", expected)) - {"None", "tuple"}
    kind = class_name(found)
    if kind == "str" and wanted and wanted <= {"bytes", "bytearray", "Buffer", "ReadableBuffer"}:
        return "bytes, but this passes text"
    if kind == "bytes" and wanted == {"str"}:
        return "text, but this passes bytes"
    if not wanted or not wanted <= {*BUILTIN_TYPES, "Sized"}:
        return ""
    if builtin := re.fullmatch(r"<class '(\w+)'>", found):
        is_builtin = builtin[1] in (*BUILTIN_TYPES, "type")
        return f"a value of type {code(expected)}, but this passes the class {code(builtin[1])}" if is_builtin else ""
    return f"a value of type {code(expected)}, but this passes {described(found)}" if kind in (FUNCTION, METHOD) else ""
