"""What Python's web frameworks share: how a view is named, what it takes, and the JSON that it sends."""

from collections.abc import Iterable, Iterator

from moss_review.frameworks.routing.keys import Passes
from moss_review.frameworks.routing.origins import keys_of, origin, spelt
from moss_review.frameworks.routing.paths import HOLE, parameters
from moss_review.frameworks.routing.table import Endpoint
from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.model.facts import Call, Collection, ExprId, Kind, Member, Name, Role
from moss_review.model.links import Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Function
from moss_review.resolve.arguments import misfit
from moss_review.resolve.codebase import Codebase

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
SENDING = Names(
    r"(flask|quart)(.json)?.jsonify", r"django.http(.response)?.JsonResponse", "rest_framework.response.Response",
    "(fastapi|starlette).responses.JSONResponse",
)  # fmt: skip


def view_of(code: Codebase, file: SourceFile, expr: ExprId) -> Symbol | None:
    """`show` in `show`, `Show.as_view()` or `login_required(show)`."""
    while isinstance(call := file[expr], Call):
        method = file[call.target]
        expr = method.owner if isinstance(method, Member) and method.name == "as_view" else call.argument(0, "")
    return next(iter(code.resolver(file).lookup(file, expr).symbols), None)


def is_wrapped(file: SourceFile, expr: ExprId) -> bool:
    """Whether something stands between a route and its view that may pass other arguments."""
    return isinstance(file[expr], Call) and file.name_of(expr) != "as_view"


def name_in(code: Codebase, file: SourceFile, expr: ExprId) -> str:
    return spelt(code, file, expr).replace(HOLE, "*") if expr else ""


def supplied_by(code: Codebase, file: SourceFile, expr: ExprId) -> frozenset[str]:
    keys = keys_of(*origin(code, file, expr)) if expr else []
    return frozenset([HOLE] if keys is None else keys)


def decorated(file: SourceFile) -> dict[ExprId, Symbol]:
    return {decorator: symbol for symbol in file.symbols for decorator in symbol.definition.decorators}


def call_around(link: Link) -> Call | None:
    """The call that was given a route's name."""
    call = link.file[link.context] if link.role is Role.ARGUMENT else None
    return call if isinstance(call, Call) and not call.spreads else None


def keywords_passed(call: Call, own: Iterable[str], *, may_be_more: bool = False) -> Passes:
    return Passes(len(call.arguments[1:]), frozenset(call.keywords).difference(own), may_be_more)


def fault_of_view(code: Codebase, endpoint: Endpoint, count: int, bases: Names) -> tuple[Symbol, str, str] | None:
    """For a framework that passes `count` arguments of its own, and then the path's parameters by name."""
    names = {*parameters(endpoint.path), *endpoint.supplied}
    if not endpoint.view or HOLE in endpoint.path.lstrip(HOLE) or names & {HOLE, ""}:
        return None
    for function, filled in _handlers(code, endpoint.view, bases):
        resolver = code.resolver(function.file)
        values = resolver.language.types.definition_values(resolver, function)
        if len(values) != 1 or not isinstance(values[0], Function) or values[0].wrapped:
            continue
        found = misfit(values[0].signature(filled), count, sorted(names))
        # A prefix that we cannot see may hold what seems to be missing.
        if found and found.names and not (found.kind == "missing" and endpoint.path.startswith(HOLE)):
            return function, found.kind, found.names[0]
    return None


def _handlers(code: Codebase, view: Symbol, bases: Names) -> Iterator[tuple[Symbol, int]]:
    if view.kind is Kind.FUNCTION:
        yield view, 0
    if view.kind is not Kind.CLASS:
        return
    ancestors = code.resolver(view.file).ancestors(view)
    ours = [each for each in ancestors if isinstance(each, Symbol)]
    is_known = all(
        isinstance(each, Symbol) or (isinstance(each, External) and each.name in bases) for each in ancestors
    )
    meddles = {"dispatch", "dispatch_request", "setup", "as_view", "decorators", "initial"}
    if is_known and not any(cls.definition.decorators or meddles & cls.definition.bindings.keys() for cls in ours):
        # A class is often shared by routes that are each meant for one of its methods, so all must be at fault.
        methods = [each for each in view.children if each.name in VERBS and each.is_callable]
        inherited = [cls for cls in ours[1:] if cls.definition.bindings.keys() & set(VERBS)]
        if len(methods) == 1 and not inherited:
            yield methods[0], 1


def literal_answers(code: Codebase, view: Symbol | None) -> set[str] | None:
    """The fields of the dictionaries that a view returns."""
    if not view or not view.is_callable:
        return None
    file, fields = view.file, set[str]()
    for result in view.definition.results:
        found = file[result]
        if isinstance(found, Collection) and found.items and not found.keys:
            # A list of one shape, or a body with its status.
            result, found = found.items[0], file[found.items[0]]
        if isinstance(found, Call) and qualified_name(code, file, found.target) in SENDING:
            if not found.arguments and not found.spreads and file.name_of(found.target) == "jsonify":
                fields.update(found.keywords)
                continue
            result = found.argument(0, "data") or found.argument(0, "content")
        # A variable may gain keys after it is made.
        keys = None if isinstance(file[result], Name) else keys_of(file, result)
        if keys is None:
            return None
        fields.update(keys)
    return fields
