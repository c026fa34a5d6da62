"""Where Flask, Django and FastAPI hand a function what the client sent."""

import ast
import re

from msgspec.structs import replace

from moss_review.flow.taint.bodies import Body, library_name, sole, spelling
from moss_review.flow.taint.frame import Frame
from moss_review.flow.taint.starts import DJANGO, FASTAPI, FLASK, FRAMEWORKS
from moss_review.flow.taint.values import (
    CLEAN,
    EVERY_HAZARD,
    SENT,
    URL_HAZARDS,
    Hazard,
    Hazards,
    Origin,
    Shape,
    Taint,
    Value,
)
from moss_review.model.facts import Call, Kind, Member, Text
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, Function

REQUEST = Value(shape=Shape.REQUEST)

_MEMBERS = {
    **dict.fromkeys(["args", "form", "values", "GET", "POST", "query_params", "path_params", "view_args"], Shape.FORM),
    **dict.fromkeys(["cookies", "COOKIES", "headers"], Shape.FORM),
    **dict.fromkeys(["json", "get_json", "data", "get_data", "body", "stream", "query_string", "files"], Shape.OTHER),
    **dict.fromkeys(("META", "environ"), Shape.ENVIRON),
    "FILES": Shape.OTHER,
}
# Nobody can choose the headers of another person's browser, so a page or a redirect made of them
# harms only the sender. A cookie can be planted.
_HARMLESS = {
    **dict.fromkeys(("headers", "META", "environ"), (Hazard.REDIRECT, Hazard.HTML)),
    **dict.fromkeys(("cookies", "COOKIES"), (Hazard.REDIRECT,)),
}
_VERBS = ("route", "get", "post", "put", "patch", "delete", "api_route", "websocket")
_ONE_SEGMENT = EVERY_HAZARD - URL_HAZARDS - {Hazard.PATH}
_PLAIN_TYPES = {"str", "bytes", "dict", "list", "set", "Any", "Dict", "List", "Optional", "Union", "UploadFile"}


def request_member(frame: Frame, node: ast.expr, name: str) -> Value | None:
    if name not in _MEMBERS:
        return None
    label = f"request.{name}{'()' if isinstance(node, ast.Call) else ''}"
    hazards = EVERY_HAZARD.difference(_HARMLESS.get(name, ()))
    trail = (frame.step(node, f"{code(label)} is read here"),)
    key = (SENT, name.removeprefix("get_"))
    return Value((Taint(Origin.REQUEST, key, hazards, label, trail, frame.depth),), _MEMBERS[name])


def is_django_request(owner: Value, member: str) -> bool:
    """Django's own spelling gives a view away even in a file that imports nothing of Django's."""
    is_named_so = any(taint.origin is Origin.PARAMETER and taint.key[-1] == "request" for taint in owner.taints)
    return is_named_so and member.isupper() and member in _MEMBERS


def is_view_attribute(frame: Frame, node: ast.Attribute) -> bool:
    return spelling(node) == "self.request" and bool(frame.body.page.packages & DJANGO)


def returns_html(body: Body) -> bool:
    """Whether a text that it returns is sent as a page."""
    route = _route(body)
    if route and body.page.packages & FASTAPI:
        return any(spelling(keyword.value).endswith("HTMLResponse") for keyword in route.keywords)
    # A decorator below the route may turn the result into something else.
    below = body.node.decorator_list[body.node.decorator_list.index(route) + 1 :] if route else []
    is_wrapped = any(not re.search(r"route|get|post|required|cache|limit", spelling(mark)) for mark in below)
    return bool(route and body.page.packages & FLASK and not is_wrapped)


def entry_values(body: Body) -> dict[str, Value]:
    """What a framework passes for the parameters of a view. For any other function, nothing."""
    parameters = body.parameters
    values = {parameter.arg: REQUEST for parameter in parameters if _is_request(body, parameter)}
    route = _route(body)
    pattern = "".join(str(part.value) for part in route.args[:1] if isinstance(part, ast.Constant)) if route else ""
    if (
        any(parameter.arg == "request" for parameter in parameters)
        and not route
        and len(parameters) > 1 + body.symbol.is_member
    ):
        pattern = " ".join(_django_routes(body))
    for parameter, default in parameters.items():
        if parameter.arg in values:
            continue
        if route and body.page.packages & FASTAPI:
            is_segment = f"{{{parameter.arg}}}" in pattern
            value = _declared(body, parameter.annotation, default, _input(body, parameter, is_segment))
        else:
            value = _captured(body, parameter, pattern)
        if value:
            values[parameter.arg] = value
    return values


def model_field(frame: Frame, model: Value, name: str) -> Value | None:
    """A field of a pydantic model, unless its type or a validator restricts it."""
    if model.model is None:
        return None
    page = frame.page_of(model.model)
    source = page.source(model.model)
    field = next((child for child in model.model.children if child.name == name and child.kind is Kind.FIELD), None)
    if field is None or re.search(rf"(?:model|root)_validator|validator\([^)]*[\"'](?:{name}|\*)[\"']", source):
        return None
    try:
        node = ast.parse(page.source(field).strip()).body[0]
    except SyntaxError:
        return None
    if not isinstance(node, ast.AnnAssign):
        return None
    parts = tuple(taint.member(name) for taint in model.taints)
    return _declared(None, node.annotation, node.value, Value(parts))


def _route(body: Body) -> ast.Call | None:
    for mark in body.node.decorator_list:
        if isinstance(mark, ast.Call) and isinstance(mark.func, ast.Attribute) and mark.func.attr in _VERBS:
            first = mark.args[0] if mark.args else None
            if isinstance(first, ast.Constant) and re.match(r"/|$", str(first.value)):
                return mark
    return None


def _is_request(body: Body, parameter: ast.arg) -> bool:
    if isinstance(parameter.annotation, ast.Name | ast.Attribute):
        declared = library_name(sole(body.lookup(parameter.annotation)))
        if declared:
            return declared.partition(".")[0] in FRAMEWORKS and declared.endswith("Request")
    return parameter.arg == "request" and bool(body.page.packages & (DJANGO | {"starlette"}))


def _input(body: Body, parameter: ast.arg, is_segment: bool) -> Value:
    hazards: Hazards = _ONE_SEGMENT if is_segment else EVERY_HAZARD
    note = f"{code(parameter.arg)} comes from the request"
    trail = (Evidence(body.symbol.path, body.lines(parameter).start, note),)
    return Value((Taint(Origin.REQUEST, ("route", parameter.arg), hazards, parameter.arg, trail),), Shape.TEXT)


def _captured(body: Body, parameter: ast.arg, pattern: str) -> Value | None:
    """A part of the URL, as Flask and Django write it: `<name>` or `<converter:name>`."""
    converters = set(re.findall(rf"(?<!\?P)<(?:([^<>:]+):)?{parameter.arg}>", pattern))
    if converters & {"", "str", "string", "path"}:
        return _input(body, parameter, "path" not in converters)
    return CLEAN if converters and converters <= {"int", "float", "uuid", "slug"} else None


def _declared(body: Body | None, annotation: ast.expr | None, default: ast.expr | None, sent: Value) -> Value | None:
    """What FastAPI or pydantic lets through for a declared type."""
    nodes = [node for part in (annotation, default) if part for node in ast.walk(part)]
    if any(isinstance(node, ast.keyword) and node.arg in ("pattern", "regex") for node in nodes):
        return CLEAN
    if any(isinstance(node, ast.Call) and re.search(r"Depends|Security|Validator", spelling(node)) for node in nodes):
        return None
    if isinstance(annotation, ast.Subscript) and spelling(annotation.value).endswith("Annotated"):
        annotation = annotation.slice.elts[0] if isinstance(annotation.slice, ast.Tuple) else annotation
    words = re.findall(r"[\w.]+", ast.unparse(annotation)) if annotation else ["str"]
    types = {word.rpartition(".")[2] for word in words} - {"None", "Optional", "Union"}
    if "Literal" in types or (
        types <= {"int", "float", "bool", "UUID", "date", "datetime", "list", "List"} and types - _PLAIN_TYPES
    ):
        return CLEAN
    if types <= _PLAIN_TYPES:
        return replace(sent, shape=Shape.TEXT if types == {"str"} else Shape.OTHER)
    if body and isinstance(annotation, ast.Name | ast.Attribute):
        model = sole(body.lookup(annotation))
        if isinstance(model, Class) and any(
            library_name(None if isinstance(base, Symbol) else base).endswith(("BaseModel", "SQLModel"))
            for base in body.page.resolver.ancestors(model.symbol)
        ):
            return replace(sent, shape=Shape.MODEL, model=model.symbol)
    return None


def _django_routes(body: Body) -> list[str]:
    resolver, view = body.page.resolver, body.symbol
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
