"""Routes: `@shop.route("/cart")` on `def cart` declares an address, and the endpoint in `url_for("shop.cart")`.

Applications and blueprints are routers, and so are the `Api` and `Namespace` of Flask-RESTful and Flask-RESTX.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.frameworks.routing.keys import ENDPOINTS, Passes, blueprint_of
from moss_review.frameworks.routing.origins import each_spelt, maker, methods_in, spelt, spelt_or
from moss_review.frameworks.routing.paths import HOLE, from_angles
from moss_review.frameworks.routing.requests import Request, redirect_to
from moss_review.frameworks.routing.table import FLOATING, ROOT, Endpoint, Item, Mount, Router, Routing, unseen
from moss_review.frameworks.routing.views import (
    call_around,
    decorated,
    fault_of_view,
    is_wrapped,
    keywords_passed,
    literal_answers,
    name_in,
    supplied_by,
    view_of,
)
from moss_review.frameworks.support.keys import link_at
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.frameworks.support.routes import Route
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Member, Placed, Role, Text
from moss_review.model.links import Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol

METHODS = ("route", "get", "post", "put", "patch", "delete", "websocket", "add_url_rule")
APPLICATION = Names("flask(.app)?.Flask", "quart.Quart")
RUNNING = Names(r"(flask(.app)?.Flask|quart.Quart)()", "(flask|quart).current_app")
DECLARING = Names(rf"(flask|quart)(.\w+)?.((Flask|Quart|Blueprint)()|current_app).({'|'.join(METHODS)})")
BLUEPRINT = Names("(flask(.blueprints)?|quart|flask_smorest|apiflask).(API)?Blueprint")
API = Names("flask_rest(x|ful|plus).Api")
NAMESPACE = Names("flask_rest(x|plus).Namespace")
BUILDING = Names("(flask(.helpers)?|quart).url_for")
REDIRECTING = Names("(flask(.helpers)?|quart|werkzeug.utils).redirect")
VIEW_BASES = Names("(flask|quart).views.MethodView")
OWN_KEYWORDS = ("endpoint", "_anchor", "_method", "_scheme", "_external")


class FlaskRoutes(Routing):
    spaces = (ENDPOINTS,)
    names = ENDPOINTS
    route_words = ("route", "add_url_rule", "add_resource", "Blueprint", "flask get", "flask post", "as_view")
    mount_words = ("register_blueprint", "add_namespace", "Api flask_restx", "Api flask_restful")

    signature_keepers = Names(
        rf"(flask|quart)(.\w+)?.(Flask|Quart|Blueprint)().({'|'.join(METHODS)})(())?", r"flask_login.\w*login_required"
    )

    def route(self, file: SourceFile, call: Call) -> Route | None:
        url = text_of(file, call.argument(0, "rule"))
        if url is None or file.name_of(call.target) not in METHODS:
            return None
        if qualified_name(self.code, file, call.target) not in DECLARING:
            return None
        name = text_of(file, call.argument(1, "endpoint"))
        return Route(url, (name,) if name else (), "flask")

    def items(self, file: SourceFile) -> Iterator[Item]:
        views = decorated(file)
        for index, call in calls_named(file, *METHODS, "add_resource"):
            if index in views or file.name_of(call.target) in ("add_url_rule", "add_resource"):
                yield from self._endpoints(file, call, views.get(index))
        for index, call in calls_named(file, "Blueprint", "Api", "Namespace"):
            if router := self._router(file, index):
                yield router
                if qualified_name(self.code, file, call.target) in API:
                    parent = self._router(file, call.argument(0, "app")) or FLOATING
                    yield Mount(parent, router, router.prefix)
        for _, call in calls_named(file, "register_blueprint", "add_namespace"):
            yield self._mount(file, call)
        for _, call in calls_named(file, "as_view"):
            yield from self._handed_on(file, call)

    def _router(self, file: SourceFile, expr: ExprId) -> Router | None:
        code, made = self.code, maker(self.code, file, expr)
        if not made:
            return ROOT if qualified_name(code, file, expr) in RUNNING else None
        file, call, callee = made
        if callee in BLUEPRINT:
            prefix = from_angles(spelt_or(code, file, call.argument(5, "url_prefix"), HOLE if call.spreads else ""))
            return Router.made_by(file, call, f"{prefix}/", f"{spelt(code, file, call.argument(0, 'name'))}.")
        if callee in API:
            return Router.made_by(file, call, f"{spelt_or(code, file, call.keywords.get('prefix', OPAQUE))}/")
        if callee in NAMESPACE:
            path = call.argument(2, "path") or call.argument(0, "name")
            return Router.made_by(file, call, f"/{from_angles(spelt(code, file, path))}/")
        return ROOT if callee in APPLICATION else None

    def _receiver(self, file: SourceFile, call: Call) -> Router | None:
        method = file[call.target]
        return self._router(file, method.owner) if isinstance(method, Member) else None

    def _mount(self, file: SourceFile, call: Call) -> Mount | Endpoint:
        code, parent = self.code, self._receiver(file, call) or FLOATING
        child = self._router(file, call.argument(0, "blueprint"))
        given = call.keywords.get("url_prefix") or call.argument(1, "path")
        prefix = from_angles(spelt_or(code, file, given, HOLE if call.spreads else child.prefix if child else ""))
        name = name_in(code, file, call.keywords.get("name", OPAQUE))
        if not child:
            return unseen(parent, prefix, Place.at(file, call), f"{name}.*" if name else "")
        supplied = supplied_by(code, file, call.keywords.get("url_defaults", OPAQUE))
        return Mount(parent, child, f"/{prefix}/", f"{name}." if name else child.namespace, supplied)

    def _endpoints(self, file: SourceFile, call: Call, view: Symbol | None) -> Iterator[Endpoint]:
        code, verb, router = self.code, file.name_of(call.target), self._receiver(file, call)
        paths = call.arguments[1:] if verb == "add_resource" else [call.argument(0, "rule")]
        texts = [spelt(code, file, path) for path in paths]
        if not router and view and (qualified_name(code, file, call.target) or not texts[0].startswith(("/", HOLE))):
            return
        name, supplied = view.name if view else "*", supplied_by(code, file, call.keywords.get("defaults", OPAQUE))
        if not view:
            given = call.argument(0, "resource") if verb == "add_resource" else call.argument(2, "view_func")
            view, made = view_of(code, file, given), file[given]
            if is_wrapped(file, given):
                supplied |= {HOLE}
            elif isinstance(made, Call):
                name = name_in(code, file, made.argument(0, "name"))
            elif view and view.is_callable:
                name = view.name
        elif view.kind is Kind.CLASS:
            name = f"*{view.name[:1].lower()}*"
        given = call.argument(1 if verb == "add_url_rule" else -1, "endpoint")
        name = spelt_or(code, file, given, "*" if call.spreads else name).replace(HOLE, "*")
        if "methods" in call.keywords:
            methods = methods_in(code, file, call.keywords["methods"])
        elif verb == "route" and view and view.is_callable and not call.spreads:
            methods = frozenset({"GET"})
        else:
            methods = frozenset({verb.upper()} if verb in METHODS[1:6] else ())
        for text in texts:
            place = Place.at(file, call)
            yield Endpoint(router or FLOATING, from_angles(text), place, methods, name, view, supplied, not router)

    def _handed_on(self, file: SourceFile, made: Call) -> Iterator[Endpoint]:
        """A view that the project's own helper registers: `mount(shop, ["/cart"], Cart.as_view("cart"))`."""
        outer = file[made.context] if made.role is Role.ARGUMENT else None
        if not made.arguments or (isinstance(outer, Call) and file.name_of(outer.target) == "add_url_rule"):
            return
        code, given = self.code, [*outer.arguments, *outer.keywords.values()] if isinstance(outer, Call) else []
        routers = [router for expr in given if (router := self._router(file, expr))]
        paths = [text for expr in given for text in each_spelt(code, file, expr) if text.startswith("/")]
        endpoint = Endpoint(FLOATING, HOLE, Place.at(file, made), name=name_in(code, file, made.arguments[0]))
        if len(routers) != 1 or not paths:
            yield replace(endpoint, is_guess=True)
            return
        view = view_of(code, file, getattr(file[made.target], "owner", OPAQUE))
        for path in paths:
            yield replace(endpoint, router=routers[0], path=from_angles(path), view=view, supplied=frozenset({HOLE}))

    def links(self, file: SourceFile) -> Iterator[Link]:
        for _, call in calls_named(file, "url_for"):
            given = call.argument(0, "endpoint")
            name = text_of(file, given)
            if not name or qualified_name(self.code, file, call.target) not in BUILDING:
                continue
            if name.startswith("."):
                # It means the blueprint that serves the request, which only a view's own route shows.
                namespace = blueprint_of(file.symbol_at(call.line), self.declares(file))
                name = None if namespace is None else namespace + name[1:]
            is_followed = call.role is Role.ARGUMENT and file.name_of(call.context) == "redirect"
            if name:
                yield link_at(
                    file, given, Key(ENDPOINTS.name, name), LinkKind.CALL if is_followed else LinkKind.REFERENCE
                )
        for name in ("login_view", "refresh_view"):
            for _, target in file.references_to(name):
                for index, text in file.each_on(Text, {target.line}) if target.role is Role.WRITTEN else ():
                    if "/" not in text.value:
                        yield link_at(file, index, Key(ENDPOINTS.name, text.value))

    def requests(self, file: SourceFile) -> Iterator[Request]:
        for _, call in calls_named(file, "redirect"):
            if qualified_name(self.code, file, call.target) in REDIRECTING:
                yield from redirect_to(self.code, file, call.argument(0, "location"))

    def passes(self, link: Link) -> Passes | None:
        if self._has_hook("url_defaults"):
            return None
        if link.file.language != "python":
            from moss_review.frameworks.templates.reading.linking import url_keywords

            names = url_keywords(self.code, link)
            return None if names is None else Passes(0, names.difference(OWN_KEYWORDS), may_be_more=True)
        call = call_around(link)
        if not call or qualified_name(self.code, link.file, call.target) not in BUILDING:
            return None
        return keywords_passed(call, OWN_KEYWORDS, may_be_more=True)

    def view_fault(self, endpoint: Endpoint) -> tuple[Symbol, str, str] | None:
        if endpoint.space != ENDPOINTS.name or not (fault := fault_of_view(self.code, endpoint, 0, VIEW_BASES)):
            return None
        return None if self._has_hook("url_value_preprocessor", "view_args", "url_defaults", "subdomain") else fault

    def _has_hook(self, *words: str) -> bool:
        """Whether the project fills in or takes out the parameters of routes by itself."""
        return any(path.endswith(".py") for word in words for path in self.code.containing(word))

    def answers(self, endpoint: Endpoint) -> set[str] | None:
        return literal_answers(self.code, endpoint.view)

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space == ENDPOINTS.name
        return [target.name.rpartition(".")[2]] if is_ours else []

    def is_closed(self, space: str) -> bool:
        return space == ENDPOINTS.name

    def may_exist(self, key: Key) -> bool:
        """A helper or an extension may register the view."""
        if key.space != ENDPOINTS.name:
            return False
        name = key.name.rpartition(".")[2]
        files = self.code.load(path for path in self.code.containing(name) if path.endswith(".py"))
        return name == "static" or any(self._hands_on(file, name) for file in files)

    def _hands_on(self, file: SourceFile, name: str) -> bool:
        """Whether a view or an endpoint of this name goes, with an address, to something other than Flask."""
        mentions = [file[index] for index in file.facts.mentions.get(name, ())]
        calls = [file[each.context] for each in mentions if isinstance(each, Placed) and each.role is Role.ARGUMENT]
        calls += [file[mark] for each in file.symbols if each.name == name for mark in each.definition.decorators]
        for call in calls:
            if isinstance(call, Call) and file.name_of(call.target) not in (*METHODS, "url_for"):
                given = [*call.arguments, *call.keywords.values()]
                if any(text.startswith("/") for expr in given for text in each_spelt(self.code, file, expr)):
                    return True
        return False


FRAMEWORK = FlaskRoutes
