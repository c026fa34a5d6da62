"""How Django calls a view."""

from moss_review.frameworks.support.names import calls_named
from moss_review.frameworks.support.views import VERBS, ViewStyle
from moss_review.model.facts import Call, Member, Text
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, Function
from moss_review.resolve.codebase import Codebase

PACKAGES = frozenset({"django", "rest_framework"})
ROUTE_LIST = "urlpatterns"


def _routes_to(code: Codebase, view: Symbol) -> list[str]:
    if view.is_member and view.name in VERBS and view.parent:
        view = view.parent
    routes = []
    for file in code.load(sorted(set(code.containing(ROUTE_LIST)) & set(code.containing(view.name)))):
        for _, call in calls_named(file, "path"):
            route = file[call.argument(0, "route")]
            if isinstance(route, Text) and _view_of(code, file, call) is view:
                routes.append(route.value)
    return routes


def _view_of(code: Codebase, file: SourceFile, route: Call) -> Symbol | None:
    target = route.argument(1, "view")
    # A class is given as `Cart.as_view()`.
    if isinstance(made := file[target], Call) and isinstance(method := file[made.target], Member):
        target = method.owner
    match [value for value in code.resolver(file).lookup(file, target).values if value is not NULL]:
        case [Function() | Class() as found]:
            return found.symbol
    return None


VIEWS = ViewStyle(
    "django",
    PACKAGES,
    request="django.http.HttpRequest()",
    request_packages=PACKAGES,
    is_request_held=True,
    telling_members=frozenset({"GET", "POST", "FILES", "META", "COOKIES"}),
    route_list=ROUTE_LIST,
    routes_to=_routes_to,
)
