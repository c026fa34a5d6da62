"""Where Flask, Django and FastAPI hand a function what the client sent."""

import re

from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.body import last_name, library_name, sole, spelling
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.taint.frame import TaintFrame
from moss_review.flow.taint.values import CLEAN, SENT, URL_HAZARDS, AbstractValue, InputKey, Taint, TaintOrigin
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.routes import Route
from moss_review.frameworks.support.security import (
    EVERY_HAZARD,
    NO_HAZARD,
    Hazard,
    Hazards,
    RequestMember,
    ValueShape,
)
from moss_review.model.facts import Call, Kind, Member, Text
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function

FLASK = {"flask", "quart"}
DJANGO = {"django", "rest_framework"}
FASTAPI = {"fastapi", "starlette"}
_DJANGO_REQUEST = "django.http.HttpRequest()"
_STARLETTE_REQUEST = "starlette.requests.Request()"
_VERBS = ("route", "get", "post", "put", "patch", "delete", "api_route", "websocket")
_ONE_SEGMENT = EVERY_HAZARD - URL_HAZARDS - {Hazard.PATH}
_HARMLESS_TYPES = {"int", "float", "bool", "UUID", "date", "datetime"}
_PLAIN_TYPES = {"str", "bytes", "dict", "list", "set", "Any", "Dict", "List", "Optional", "Union", "UploadFile"}


def packages_of(file: SourceFile) -> set[str]:
    return {imported.module.partition(".")[0] for _, imported in file.imports()}


def named_request(flow: ControlFlow, qualified: str) -> AbstractValue | None:
    """The request, if that is what a library's name stands for."""
    source = flow.code.derived(Knowledge).request_source(flow.file, qualified) if qualified else None
    return AbstractValue(shape=ValueShape.REQUEST, request=source) if source else None


def request_member(frame: TaintFrame, request: AbstractValue, node: FlowNode, name: str) -> AbstractValue | None:
    source = request.request
    member = source.members.get(name, source.others) if source else None
    if source is None or member is None:
        return None
    label = f"request.{name}"
    if frame.is_javascript:
        label = spelling(node) or name
    label += "()" if isinstance(node, tree.CallExpr) else ""
    if name not in source.members:
        member = replace(member, shape=ValueShape.TEXT)
    return member_value(frame, member, node, (SENT, name.removeprefix("get_")), label)


def member_value(frame: TaintFrame, member: RequestMember, node: FlowNode, key: InputKey, label: str) -> AbstractValue:
    if member.source or member.library:
        return AbstractValue(shape=member.shape, request=member.source, library=member.library)
    trail = (frame.step(node, f"{code(label)} is read here"),)
    taint = Taint(TaintOrigin.REQUEST, key, member.hazards, label, trail, frame.depth)
    if member.is_encoded:
        taint = replace(taint, hazards=NO_HAZARD, encoded=member.hazards)
    return AbstractValue((taint,), member.shape)


def django_request(flow: ControlFlow, owner: AbstractValue, member: str) -> AbstractValue | None:
    """Members in capitals, such as `request.GET`, give a view away even in a file that imports nothing of Django's."""
    is_named_so = any(taint.origin is TaintOrigin.PARAMETER and taint.key[-1] == "request" for taint in owner.taints)
    request = named_request(flow, _DJANGO_REQUEST) if is_named_so and member.isupper() else None
    return request if request and request.request and member in request.request.members else None


def attribute_request(flow: ControlFlow, node: tree.MemberExpr) -> AbstractValue | None:
    """A class-based view of Django's holds its request."""
    is_held = tree.path_of(node) == ("self", "request") and packages_of(flow.file) & DJANGO
    return named_request(flow, _DJANGO_REQUEST) if is_held else None


def returns_html(flow: ControlFlow) -> bool:
    """Whether a text that it returns is sent as a page."""
    if not (found := _route(flow)):
        return False
    decorator, route = found
    if route.framework == "fastapi":
        return any(flow.qualified_name(value).endswith(".HTMLResponse") for value in decorator.keywords.values())
    # A decorator below the route may turn the result into something else.
    below = flow.tree.decorators[flow.tree.decorators.index(decorator) + 1 :]
    is_wrapped = any(not re.search(r"route|get|post|required|cache|limit", spelling(mark)) for mark in below)
    return route.framework == "flask" and not is_wrapped


def entry_values(flow: ControlFlow) -> dict[str, AbstractValue]:
    """What a framework passes for the parameters of a view. For any other function, nothing."""
    parameters = [parameter for parameter in flow.tree.parameters if not parameter.is_rest]
    _, route = _route(flow) or (None, None)
    pattern = route.url if route else ""
    takes_request = any(parameter.name == "request" for parameter in parameters)
    if takes_request and not route and len(parameters) > 1 + flow.symbol.is_member:
        pattern = " ".join(_django_routes(flow))
    values = {}
    for parameter in parameters:
        value = _passed_request(flow, parameter)
        if not value and route and route.framework == "fastapi":
            sent = _input(flow, parameter, is_segment=f"{{{parameter.name}}}" in pattern)
            value = _declared(flow, parameter.annotation, parameter.default, sent)
        elif not value:
            value = _captured(flow, parameter, pattern)
        if value:
            values[parameter.name] = value
    return values


def model_field(frame: TaintFrame, model: AbstractValue, name: str) -> AbstractValue | None:
    """A field of a pydantic model, unless its type or a validator restricts it."""
    if model.model is None or _has_validator(model.model, name):
        return None
    field = next((child for child in model.model.children if child.name == name and child.kind is Kind.FIELD), None)
    flow = control_flow(frame.flow.code, field) if field else None
    if flow is None:
        return None
    sent = AbstractValue(tuple(taint.member(name) for taint in model.taints))
    match flow.tree.body:
        case [tree.AssignExpr(_, default, _, annotation)] if annotation:
            return _plain_type(annotation, default, sent)
        case [tree.DeclareStmt(_, annotation)]:
            return _plain_type(annotation, None, sent)
    return None


def _has_validator(model: Symbol, field: str) -> bool:
    file = model.file
    if any(reference.name in ("model_validator", "root_validator") for _, reference in file.references(model)):
        return True
    validators = [call for _, call in file.calls(model) if file.name_of(call.target).endswith("validator")]
    named = (file[argument] for call in validators for argument in call.arguments)
    return any(isinstance(text, Text) and text.value in (field, "*") for text in named)


def _route(flow: ControlFlow) -> tuple[tree.CallExpr, Route] | None:
    """The first decorator that declares one. Where the application does not resolve, the imports name its framework."""
    for mark in flow.tree.decorators:
        if not isinstance(mark, tree.CallExpr) or not (call := flow.call_of(mark)):
            continue
        route = flow.code.derived(Knowledge).route(flow.file, call)
        if route and route.framework:
            return mark, route
        match mark:
            case tree.CallExpr(tree.MemberExpr(_, verb), [tree.TextExpr(url), *_]) if verb in _VERBS and url[:1] in "/":
                packages = packages_of(flow.file)
                framework = "fastapi" if packages & FASTAPI else "flask" if packages & FLASK else ""
                return mark, Route(url, (), framework)
    return None


def _passed_request(flow: ControlFlow, parameter: tree.ParameterNode) -> AbstractValue | None:
    if parameter.annotation and (declared := flow.qualified_name(parameter.annotation)):
        return named_request(flow, f"{declared}()")
    packages = packages_of(flow.file) if parameter.name == "request" else set()
    if packages & DJANGO:
        return named_request(flow, _DJANGO_REQUEST)
    return named_request(flow, _STARLETTE_REQUEST) if "starlette" in packages else None


def _input(flow: ControlFlow, parameter: tree.ParameterNode, is_segment: bool) -> AbstractValue:
    hazards: Hazards = _ONE_SEGMENT if is_segment else EVERY_HAZARD
    trail = (Evidence(flow.symbol.path, parameter.line, f"{code(parameter.name)} comes from the request"),)
    return AbstractValue(
        (Taint(TaintOrigin.REQUEST, ("route", parameter.name), hazards, parameter.name, trail),), ValueShape.TEXT
    )


def _captured(flow: ControlFlow, parameter: tree.ParameterNode, pattern: str) -> AbstractValue | None:
    """A part of the URL, as Flask and Django write it: `<name>` or `<converter:name>`."""
    converters = set(re.findall(rf"(?<!\?P)<(?:([^<>:]+):)?{parameter.name}>", pattern))
    if converters & {"", "str", "string", "path"}:
        return _input(flow, parameter, "path" not in converters)
    return CLEAN if converters and converters <= {"int", "float", "uuid", "slug"} else None


def _declared(
    flow: ControlFlow, annotation: FlowNode | None, default: FlowNode | None, sent: AbstractValue
) -> AbstractValue | None:
    """What FastAPI lets through for a parameter."""
    value = _plain_type(annotation, default, sent)
    if value or annotation is None or _is_supplied(annotation, default):
        return value
    model = sole(flow.lookup(_bare(annotation)))
    if not isinstance(model, Class):
        return None
    bases = [base for base in flow.resolver.ancestors(model.symbol) if not isinstance(base, Symbol)]
    is_validated = any(library_name(base).endswith(("BaseModel", "SQLModel")) for base in bases)
    return replace(sent, shape=ValueShape.MODEL, model=model.symbol) if is_validated else None


def _plain_type(annotation: FlowNode | None, default: FlowNode | None, sent: AbstractValue) -> AbstractValue | None:
    """What pydantic lets through for a declared type. None unless it is made of built-in ones."""
    calls = [node for node in tree.walk(annotation, default) if isinstance(node, tree.CallExpr)]
    if any("pattern" in call.keywords or "regex" in call.keywords for call in calls):
        return CLEAN
    if _is_supplied(annotation, default):
        return None
    types = (_type_names(_bare(annotation)) if annotation else {"str"}) - {"None", "Optional", "Union"}
    if "Literal" in types or (types & _HARMLESS_TYPES and types <= _HARMLESS_TYPES | {"list", "List"}):
        return CLEAN
    return (
        replace(sent, shape=ValueShape.TEXT if types == {"str"} else ValueShape.OTHER)
        if types <= _PLAIN_TYPES
        else None
    )


def _is_supplied(annotation: FlowNode | None, default: FlowNode | None) -> bool:
    """Whether a dependency or a validator decides what the value is."""
    calls = [node for node in tree.walk(annotation, default) if isinstance(node, tree.CallExpr)]
    return any(re.search(r"Depends|Security|Validator", spelling(call)) for call in calls)


def _bare(annotation: FlowNode) -> FlowNode:
    match annotation:
        case tree.IndexExpr(owner, tree.SequenceExpr(_, [first, *_])) if last_name(owner) == "Annotated":
            return first
    return annotation


def _type_names(annotation: FlowNode) -> set[str]:
    match annotation:
        case tree.NameExpr(name) | tree.MemberExpr(_, name):
            return {name}
        case tree.TextExpr(text):
            return {word.rpartition(".")[2] for word in re.findall(r"[\w.]+", text)}
    return {name for part in annotation.children() for name in _type_names(part)}


def _django_routes(flow: ControlFlow) -> list[str]:
    resolver, view = flow.resolver, flow.symbol
    view = view.parent if view.is_member and view.name in _VERBS and view.parent else view
    routes = []
    for path in sorted(set(resolver.files.containing("urlpatterns")) & set(resolver.files.containing(view.name))):
        file = resolver.files.source(path)
        for _, call in file.calls() if file else ():
            if file and file.name_of(call.target) == "path" and len(call.arguments) > 1:
                route, target = file[call.arguments[0]], call.arguments[1]
                if isinstance(made := file[target], Call) and isinstance(method := file[made.target], Member):
                    target = method.owner
                found = sole(resolver.lookup(file, target))
                if isinstance(route, Text) and isinstance(found, Function | Class) and found.symbol is view:
                    routes.append(route.value)
    return routes
