"""The routes that Django REST framework's routers make of a viewset."""

from collections.abc import Iterator

from moss_review.frameworks.routing.origins import maker, methods_in, spelt, spelt_or
from moss_review.frameworks.routing.paths import HOLE, from_regex
from moss_review.frameworks.routing.table import FLOATING, Endpoint, Router
from moss_review.frameworks.routing.views import name_in, view_of
from moss_review.frameworks.support.names import Names, calls_named, qualified_name
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Literal, Member
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

ROUTERS = Names("rest_framework.routers.(Default|Simple)Router")
ACTION = Names("rest_framework.decorators.action")
LOOKUP = "{:some}"
ANY = frozenset({HOLE})
"""A viewset chooses the name of its lookup, and takes a format too."""


def viewset_router(code: Codebase, file: SourceFile, expr: ExprId) -> Router | None:
    made = maker(code, file, expr)
    return Router.made_by(made[0], made[1]) if made and made[2] in ROUTERS else None


def registered_routes(code: Codebase, file: SourceFile) -> Iterator[Endpoint]:
    for _, call in calls_named(file, "register"):
        method, given = file[call.target], call.argument(1, "viewset")
        if not isinstance(method, Member) or not given or "router" not in file.name_of(method.owner).lower():
            continue
        known = viewset_router(code, file, method.owner)
        prefix, viewset = from_regex(spelt(code, file, call.argument(0, "prefix"))), view_of(code, file, given)
        classes = _classes(code, viewset)
        base = name_in(code, file, call.argument(2, "basename") or call.keywords.get("base_name", OPAQUE))
        base = base or _model_name(classes)
        routes: list[tuple[str, str, frozenset[str], Symbol | None]] = [
            ("", "list", frozenset(), viewset),
            (f"/{LOOKUP}", "detail", frozenset(), viewset),
            *(route for cls in classes for each in cls.children for route in _actions(code, each)),
        ]
        router, place = known or FLOATING, Place.at(file, call)
        for path, suffix, methods, view in routes:
            yield Endpoint(router, f"{prefix}{path}/", place, methods, f"{base}-{suffix}", view, ANY, not known)
        yield Endpoint(router, "", place, name="api-root", is_guess=True)
        if not viewset or not _is_plain(code, viewset):
            yield Endpoint(router, f"{prefix}/{HOLE}", place, name=f"{base}-*", is_guess=True)


def action_outlines(code: Codebase, file: SourceFile) -> Iterator[Router]:
    """An action's route is listed where its viewset is registered. These make a change to it show in its own file."""
    if "action" in file.facts.mentions:
        for symbol in file.symbols:
            for path, name, methods, _ in _actions(code, symbol):
                yield Router(file.path, f"{symbol.qualified} {sorted(methods)}", path, name)


def _classes(code: Codebase, viewset: Symbol | None) -> list[Symbol]:
    ancestors = code.resolver(viewset.file).ancestors(viewset) if viewset and viewset.kind is Kind.CLASS else ()
    return [each for each in ancestors if isinstance(each, Symbol)]


def _is_plain(code: Codebase, viewset: Symbol) -> bool:
    """Whether no base from another library can bring actions of its own."""
    ancestors = code.resolver(viewset.file).ancestors(viewset) if viewset.kind is Kind.CLASS else [None]
    return all(isinstance(each, Symbol) or (each and each.name.startswith("rest_framework.")) for each in ancestors)


def _model_name(classes: list[Symbol]) -> str:
    """`order` for `queryset = Order.objects.all()`."""
    for cls in classes:
        for binding in cls.definition.bindings.get("queryset", ()):
            found = cls.file[binding.value]
            while isinstance(found, Call | Member):
                if isinstance(found, Member) and found.name == "objects":
                    return cls.file.name_of(found.owner).lower() or "*"
                found = cls.file[found.target if isinstance(found, Call) else found.owner]
            return "*"
    return "*"


def _actions(code: Codebase, method: Symbol) -> Iterator[tuple[str, str, frozenset[str], Symbol]]:
    file = method.file
    for decorator in method.definition.decorators:
        call = file[decorator]
        if isinstance(call, Call) and qualified_name(code, file, call.target) in ACTION:
            path = from_regex(spelt_or(code, file, call.argument(2, "url_path"), method.name))
            name = name_in(code, file, call.argument(3, "url_name")) or method.name.replace("_", "-")
            detail, listed = file[call.argument(1, "detail")], call.argument(0, "methods")
            is_detail = detail.truth if isinstance(detail, Literal) else None
            lookup = {True: f"/{LOOKUP}", False: "", None: f"/{HOLE}"}[is_detail]
            methods = methods_in(code, file, listed) if listed else frozenset({"GET"})
            # `@name.mapping.delete` gives an action more methods.
            yield f"{lookup}/{path}", name, frozenset() if "mapping" in file.facts.mentions else methods, method
