"""What JavaScript's members, methods and callbacks do with a value."""

import re
from collections.abc import Iterator

from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.taint.conditions import membership
from moss_review.flow.taint.formatting import joined
from moss_review.flow.taint.frame import TaintFrame
from moss_review.flow.taint.library import Invocation
from moss_review.flow.taint.results import looked_up, replaced
from moss_review.flow.taint.sources import member_value, named_request, request_member
from moss_review.flow.taint.values import CLEAN, AbstractValue, concatenated, mixed, text_value
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.handlers import handler_inputs
from moss_review.frameworks.support.names import origin_of, qualified_name
from moss_review.frameworks.support.security import Hazard, Sink, ValueShape
from moss_review.frameworks.support.sql_calls import SQL_TEXT
from moss_review.model.facts import OPAQUE

HTML_MEMBERS = ("innerHTML", "outerHTML")
HTML_KEY = "__html"
"""React takes what is under it for `dangerouslySetInnerHTML`."""
RAW_SQL_METHODS = ("$queryRawUnsafe", "$executeRawUnsafe", "whereRaw", "havingRaw", "orderByRaw")
SQL_METHODS = frozenset("query execute exec raw prepare all get run each unsafe any one many none oneOrNone".split())
"""Other things have these too, so the text must look like SQL."""
TEXT_METHODS = frozenset(
    "trim trimStart trimEnd toLowerCase toUpperCase toString normalize slice substring substr".split()
)
ELEMENT_METHODS = ("map", "flatMap", "forEach")
PARSING_METHODS = ("parse", "parseAsync", "safeParse", "safeParseAsync", "indexOf", "search")
"""What comes of these may be tested in ways that we do not follow, so the call itself counts as the check."""
PROMISIFY = ("util.promisify", "util.default.promisify")
VUE_ROUTE = "vue-router.useRoute()"


def inputs(frame: TaintFrame) -> dict[str, AbstractValue]:
    """What a framework passes for the parameters of a handler, by their names among the facts."""
    flow, values = frame.flow, {}
    passed = handler_inputs(flow.code, flow.symbol)
    for position, parameter in enumerate(flow.symbol.definition.parameters[: len(flow.tree.parameters)]):
        if position in passed:
            value = member_value(
                frame, passed[position], flow.tree.parameters[position], (parameter.name,), parameter.name
            )
            values[parameter.name] = value
        elif request := named_request(flow, f"{qualified_name(flow.code, flow.file, parameter.annotation)}()"):
            values[parameter.name] = request
    return values


def member(frame: TaintFrame, owner: AbstractValue, node: FlowNode, name: str) -> AbstractValue:
    """A member is the same as an element under its name."""
    if field := owner.field(name):
        return field
    if name == "$route" and (route := named_request(frame.flow, VUE_ROUTE)):
        return route
    if owner.shape is ValueShape.REQUEST:
        return request_member(frame, owner, node, name) or frame.unknown(node)
    if owner.shape is ValueShape.URL:
        if name == "searchParams":
            return AbstractValue(tuple(taint.member(name).decoded() for taint in owner.taints), ValueShape.FORM)
        return (
            AbstractValue(owner.taints, ValueShape.TEXT) if name in ("search", "hash", "href") else frame.unknown(node)
        )
    if name in ("length", "size") or not owner.loose:
        return frame.unknown(node)
    if name == "value" and owner.shape is not ValueShape.FORM:
        # A cookie, and Vue's `ref`, keep their text there.
        return AbstractValue(owner.loose, owner.shape)
    shape = ValueShape.TEXT if owner.shape is ValueShape.FORM else ValueShape.OTHER
    return AbstractValue(tuple(taint.member(name) for taint in owner.loose), shape)


def is_tagged(node: tree.CallExpr) -> bool:
    """A tag is given the values apart from the text, which is how `sql` and `html` keep them harmless."""
    return bool(node.arguments) and node.arguments[0].end == node.end


def callee_name(frame: TaintFrame, node: tree.CallExpr, call: Invocation, resolved: str) -> str:
    if call.receiver and call.receiver.library:
        return f"{call.receiver.library}.{call.name}"
    flow = frame.flow
    if resolved.removesuffix("()") in PROMISIFY:
        origin = origin_of(flow.code, flow.file, flow.fact(node.target) or OPAQUE)
        return qualified_name(flow.code, origin[0], origin[1].argument(0, "")) if origin else ""
    return resolved


def risks(call: Invocation, sinks: list[Sink]) -> Iterator[tuple[Hazard, AbstractValue]]:
    """The arguments that this call would act on."""
    first = call.argument(0)
    if first is None:
        return
    if first.fields:
        # A driver also takes `{ text, values }`, of which only the text is SQL.
        first = first.field("text") or first.field("sql") or CLEAN
    for sink in sinks:
        if value := _at_risk(call, first, sink):
            yield sink.hazard, value
    if call.name in RAW_SQL_METHODS or (call.name in SQL_METHODS and re.match(SQL_TEXT, first.text)):
        yield Hazard.SQL, first
    if call.name == "insertAdjacentHTML" and (html := call.argument(1)):
        yield Hazard.HTML, html


def _at_risk(call: Invocation, first: AbstractValue, sink: Sink) -> AbstractValue | None:
    options = call.arguments[-1]
    match sink.needs:
        case "text":
            return first if first.shape is ValueShape.TEXT else None
        case "shell":
            shell = options.field("shell")
            has_shell = shell is not None and shell.constant not in (None, "False")
            return mixed(call.arguments[:-1]) if has_shell else first
        case "html header":
            headers = options.field("headers") or CLEAN
            types = [value.text for name, value in headers.fields if name.lower() == "content-type"]
            return first if any("html" in text for text in types) else None
    return first


def run_callbacks(frame: TaintFrame, node: tree.CallExpr, call: Invocation) -> list[AbstractValue]:
    """Interprets the functions that are written in place as arguments, and gives what they return."""
    receiver, given = call.receiver or CLEAN, []
    if call.name in ELEMENT_METHODS:
        given = [receiver.item()]
    elif call.name == "then":
        given = [receiver]
    functions = [argument for argument in node.arguments if isinstance(argument, tree.DefinitionExpr)]
    return [frame.run_callback(function, given) for function in functions]


def method_result(frame: TaintFrame, call: Invocation, node: tree.CallExpr, owner: FlowNode) -> AbstractValue | None:
    receiver, first = call.receiver or CLEAN, call.argument(0)
    if receiver.shape is ValueShape.REQUEST:
        part = request_member(frame, receiver, node, call.name)
        return part.item(first.constant) if part and first else part
    match call.name:
        case "status" if receiver.library:
            return receiver
        case "push" | "unshift" if receiver.shape is ValueShape.COLLECTION:
            frame.update(owner, receiver.storing(None, mixed(call.given)))
            return CLEAN
        case "join" if receiver.shape is ValueShape.COLLECTION or receiver.is_followed:
            return joined(first or text_value(","), receiver)
        case "join" | "resolve" if call.library.startswith("path."):
            return mixed(call.given, ValueShape.TEXT)
        case "concat" if receiver.shape is ValueShape.TEXT:
            return concatenated([receiver, *call.given])
        case "split":
            return AbstractValue(receiver.taints, ValueShape.COLLECTION)
        case "replace" | "replaceAll" if len(call.arguments) > 1:
            return replaced(receiver, *call.arguments[:2])
        case "get" | "getAll" if first and receiver.shape is ValueShape.FORM:
            return looked_up(frame, receiver, first, call)
        case "includes" | "has" if first:
            return frame.test(*membership(first, receiver))
        case "test" | "exec" | "match" | "every" | "some" | "find":
            subject = mixed([receiver, *call.given]).examined()
            return frame.test(subject, subject)
        case name if name in PARSING_METHODS:
            frame.state.checks |= mixed([receiver, *call.given]).examined()
        case name if name in TEXT_METHODS:
            is_cut = name.startswith("s") and receiver.shape is ValueShape.COLLECTION
            return receiver if is_cut else AbstractValue(receiver.taints, ValueShape.TEXT)
    return None


def predicate(frame: TaintFrame, call: Invocation) -> AbstractValue | None:
    """`isNaN(x)`, `validator.isUUID(x)` and the like, of which either outcome may be the good one."""
    if call.name == "isArray" or not re.match(r"(is|has)[A-Z]|(starts|ends)With", call.name):
        return None
    subject = mixed([call.receiver or CLEAN, *call.given]).examined()
    return frame.test(subject, subject)


def sets_content_type(node: FlowNode) -> bool:
    """Whether it gives a response a type other than HTML."""
    if not isinstance(node, tree.CallExpr):
        return False
    texts = [part.value.lower() for part in tree.walk(*node.arguments) if isinstance(part, tree.TextExpr)]
    is_set = last_name(node) in ("type", "contentType", "attachment") or "content-type" in texts
    return is_set and not any("html" in text for text in texts)
