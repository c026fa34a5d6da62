"""Where a Python web framework hands a function what the client sent. `frameworks/*/_views.py` describe each."""

import re

from msgspec import Struct
from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.body import last_name, library_name, sole, spelling
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.taint.frame import TaintFrame
from moss_review.flow.taint.values import CLEAN, SENT, AbstractValue, InputKey, Taint, TaintOrigin
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.registry import view_styles
from moss_review.frameworks.support.security import (
    EVERY_HAZARD,
    NO_HAZARD,
    Hazards,
    RequestMember,
    ValueShape,
)
from moss_review.frameworks.support.views import (
    ONE_SEGMENT,
    REQUEST,
    VERBS,
    Validation,
    ViewStyle,
    captured_hazards,
    packages_of,
)
from moss_review.model.facts import Kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class


class _ViewRoute(Struct, frozen=True):
    decorator: tree.CallExpr
    url: str
    style: ViewStyle | None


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


def may_read_request(file: SourceFile) -> bool:
    """Whether its functions may read the request without being passed it."""
    if file.language != "python" or REQUEST not in file.facts.mentions:
        return False
    return any(style.is_request_global and style.packages & packages_of(file) for style in view_styles())


def telltale_request(flow: ControlFlow, owner: AbstractValue, member: str) -> AbstractValue | None:
    """A member such as `request.GET` gives a view away even in a file that imports nothing of its framework."""
    if not any(taint.origin is TaintOrigin.PARAMETER and taint.key[-1] == REQUEST for taint in owner.taints):
        return None
    style = next((style for style in view_styles() if member in style.telling_members), None)
    return named_request(flow, style.request) if style else None


def attribute_request(flow: ControlFlow, node: tree.MemberExpr) -> AbstractValue | None:
    """A class-based view may hold its request."""
    if tree.path_of(node) != ("self", REQUEST):
        return None
    packages = packages_of(flow.file)
    style = next((style for style in view_styles() if style.is_request_held and style.packages & packages), None)
    return named_request(flow, style.request) if style else None


def returns_html(flow: ControlFlow) -> bool:
    """Whether a text that it returns is sent as a page."""
    route = _route(flow)
    if route is None or route.style is None:
        return False
    if route.style.page_keepers is None:
        options = route.decorator.keywords.values()
        return any(flow.qualified_name(option) in route.style.page_classes for option in options)
    # A decorator below the route may turn the result into something else.
    below = flow.tree.decorators[flow.tree.decorators.index(route.decorator) + 1 :]
    return all(spelling(mark) in route.style.page_keepers for mark in below)


def entry_values(flow: ControlFlow) -> dict[str, AbstractValue]:
    """What a framework passes for the parameters of a view. For any other function, nothing."""
    parameters = [parameter for parameter in flow.tree.parameters if not parameter.is_rest]
    route = _route(flow)
    pattern = route.url if route else ""
    validation = route.style.validation if route and route.style else None
    takes_request = any(parameter.name == REQUEST for parameter in parameters)
    if takes_request and not route and len(parameters) > 1 + flow.symbol.is_member:
        finders = [style.routes_to for style in view_styles() if style.routes_to]
        pattern = " ".join(url for routes_to in finders for url in routes_to(flow.code, flow.symbol))
    values = {}
    for parameter in parameters:
        value = _passed_request(flow, parameter)
        if not value and validation:
            sent = _input(flow, parameter, ONE_SEGMENT if f"{{{parameter.name}}}" in pattern else EVERY_HAZARD)
            value = _declared(flow, validation, parameter, sent)
        elif not value and (hazards := captured_hazards(pattern, parameter.name)) is not None:
            value = _input(flow, parameter, hazards) if hazards else CLEAN
        if value:
            values[parameter.name] = value
    return values


def model_field(frame: TaintFrame, model: AbstractValue, name: str) -> AbstractValue | None:
    """A field of a validated body, unless its type or a validator restricts it."""
    if model.model is None:
        return None
    validation = _validation_of(frame.flow, model.model)
    if validation is None or validation.has_validator(model.model, name):
        return None
    field = next((child for child in model.model.children if child.name == name and child.kind is Kind.FIELD), None)
    flow = control_flow(frame.flow.code, field) if field else None
    if flow is None:
        return None
    sent = AbstractValue(tuple(taint.member(name) for taint in model.taints))
    match flow.tree.body:
        case [tree.AssignExpr(_, default, _, annotation)] if annotation:
            return _plain_type(validation, annotation, default, sent)
        case [tree.DeclareStmt(_, annotation)]:
            return _plain_type(validation, annotation, None, sent)
    return None


def _validation_of(flow: ControlFlow, model: Symbol) -> Validation | None:
    bases = [library_name(base) for base in flow.resolver.ancestors(model) if not isinstance(base, Symbol)]
    validations = (style.validation for style in view_styles() if style.validation)
    return next((each for each in validations if any(base in each.model_bases for base in bases)), None)


def _route(flow: ControlFlow) -> _ViewRoute | None:
    """The first decorator that declares one. Where the application does not resolve, the imports name its framework."""
    for mark in flow.tree.decorators:
        if not isinstance(mark, tree.CallExpr) or not (call := flow.call_of(mark)):
            continue
        route = flow.code.derived(Knowledge).route(flow.file, call)
        if route and route.framework:
            styles = (style for style in view_styles() if style.framework == route.framework)
            return _ViewRoute(mark, route.url, next(styles, None))
        match mark:
            case tree.CallExpr(tree.MemberExpr(_, verb), [tree.TextExpr(url), *_]) if verb in VERBS and url[:1] in "/":
                packages = packages_of(flow.file)
                styles = (style for style in view_styles() if not style.route_list and style.packages & packages)
                return _ViewRoute(mark, url, next(styles, None))
    return None


def _passed_request(flow: ControlFlow, parameter: tree.ParameterNode) -> AbstractValue | None:
    if parameter.annotation and (declared := flow.qualified_name(parameter.annotation)):
        return named_request(flow, f"{declared}()")
    if parameter.name != REQUEST:
        return None
    packages = packages_of(flow.file)
    style = next((style for style in view_styles() if style.request_packages & packages), None)
    return named_request(flow, style.request) if style else None


def _input(flow: ControlFlow, parameter: tree.ParameterNode, hazards: Hazards) -> AbstractValue:
    trail = (Evidence(flow.symbol.path, parameter.line, f"{code(parameter.name)} comes from the request"),)
    return AbstractValue(
        (Taint(TaintOrigin.REQUEST, ("route", parameter.name), hazards, parameter.name, trail),), ValueShape.TEXT
    )


def _declared(
    flow: ControlFlow, validation: Validation, parameter: tree.ParameterNode, sent: AbstractValue
) -> AbstractValue | None:
    """What is let through for a parameter, which may be a whole body."""
    annotation, default = parameter.annotation, parameter.default
    value = _plain_type(validation, annotation, default, sent)
    if value or annotation is None or _is_supplied(validation, annotation, default):
        return value
    model = sole(flow.lookup(_bare(annotation)))
    if isinstance(model, Class) and _validation_of(flow, model.symbol):
        return replace(sent, shape=ValueShape.MODEL, model=model.symbol)
    return None


def _plain_type(
    validation: Validation, annotation: FlowNode | None, default: FlowNode | None, sent: AbstractValue
) -> AbstractValue | None:
    """What is let through for a declared type. None unless it is made of built-in ones."""
    calls = [node for node in tree.walk(annotation, default) if isinstance(node, tree.CallExpr)]
    if any(validation.restricting_keywords & call.keywords.keys() for call in calls):
        return CLEAN
    if _is_supplied(validation, annotation, default):
        return None
    types = (_type_names(_bare(annotation)) if annotation else {"str"}) - {"None", "Optional", "Union"}
    harmless = validation.harmless_types
    if "Literal" in types or (types & harmless and types <= harmless | validation.containers):
        return CLEAN
    if types <= validation.free_types:
        return replace(sent, shape=ValueShape.TEXT if types == {"str"} else ValueShape.OTHER)
    return None


def _is_supplied(validation: Validation, annotation: FlowNode | None, default: FlowNode | None) -> bool:
    """Whether a dependency or a validator decides what the value is."""
    calls = [node for node in tree.walk(annotation, default) if isinstance(node, tree.CallExpr)]
    return any(spelling(call) in validation.suppliers for call in calls)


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
