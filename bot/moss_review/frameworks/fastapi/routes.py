"""The routes of an application or a router, the names that `url_for` asks for, and the fields of a response model."""

from collections.abc import Iterator

from moss_review.frameworks.routing.keys import ENDPOINTS, Passes
from moss_review.frameworks.routing.origins import library_name, maker, methods_in, origin, spelt, spelt_or
from moss_review.frameworks.routing.paths import HOLE, from_braces, parameters
from moss_review.frameworks.routing.requests import Request, redirect_to
from moss_review.frameworks.routing.table import FLOATING, ROOT, Endpoint, Item, Mount, Router, Routing, unseen
from moss_review.frameworks.routing.views import (
    VERBS,
    call_around,
    decorated,
    keywords_passed,
    literal_answers,
    name_in,
    view_of,
)
from moss_review.frameworks.support.keys import link_at
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.frameworks.support.routes import Route
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Member, Passing, Trait
from moss_review.model.links import Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Container, External, Instance, Values

DECLARING = Names(
    r"(fastapi|starlette)(.\w+)?.(FastAPI|APIRouter|Starlette|Router)()"
    ".(get|post|put|patch|delete|head|options|trace|websocket|(add_)?(api_|websocket_)?route)",
    "(fastapi|starlette).routing.(API)?(WebSocket)?Route",
)
DECORATORS = (*VERBS, "websocket", "route", "api_route", "websocket_route")
ADDING = ("add_api_route", "add_route", "add_websocket_route", "add_api_websocket_route")
APPLICATION = Names(r"fastapi(.applications)?.FastAPI", "starlette.applications.Starlette")
ROUTER = Names("fastapi(.routing)?.APIRouter", "starlette.routing.Router")
LISTED = Names("(fastapi|starlette).routing.(API)?(WebSocket)?Route")
BUILDING = Names(r"(fastapi|starlette)\S*.url_(path_)?for")
REDIRECTING = Names("(fastapi|starlette).responses.RedirectResponse")
SCALARS = Names("builtins.(int|str|float)", "uuid.UUID", r"pydantic(.types)?.UUID\d")
MODELS = Names("pydantic(.main)?.BaseModel", "sqlmodel.SQLModel", r"typing(_extensions)?.(TypedDict|Generic)")
DEEPEST_FIELD = 3


class FastApiRoutes(Routing):
    spaces = (ENDPOINTS,)
    names = ENDPOINTS
    route_words = ("fastapi", "starlette", "router get", "router post", "app get", "app post")
    mount_words = ("include_router", "mount fastapi", "mount starlette", "Mount starlette")

    def route(self, file: SourceFile, call: Call) -> Route | None:
        url = text_of(file, call.argument(0, "path"))
        if url is None or url[:1] not in ("", "/"):
            return None
        if qualified_name(self.code, file, call.target) not in DECLARING:
            return None
        name = text_of(file, call.keywords.get("name", OPAQUE))
        return Route(url, (name,) if name else (), "fastapi")

    def items(self, file: SourceFile) -> Iterator[Item]:
        code, views = self.code, decorated(file)
        for index, call in calls_named(file, *DECORATORS, *ADDING):
            if index not in views and file.name_of(call.target) not in ADDING:
                continue
            router = self._receiver(file, call)
            is_foreign = qualified_name(code, file, call.target)
            if router or (not is_foreign and spelt(code, file, call.argument(0, "path")).startswith(("/", HOLE))):
                yield self._endpoint(file, call, router, views.get(index))
        for _, call in calls_named(file, "include_router", "mount"):
            yield from self._mount(file, call)
        makers = [name for name in file.facts.mentions if name.endswith("Router")]
        listed: set[ExprId] = set()
        for index, call in calls_named(file, *makers, "FastAPI", "Starlette"):
            if router := self._router(file, index):
                yield router
                yield from self._listed(file, call.keywords.get("routes", OPAQUE), router, listed)
        for index, call in calls_named(file, "Route", "APIRoute", "WebSocketRoute"):
            if index not in listed and library_name(code, file, call.target) in LISTED:
                yield self._endpoint(file, call, FLOATING, None)

    def _listed(self, file: SourceFile, routes: ExprId, router: Router, seen: set[ExprId]) -> Iterator[Item]:
        """Starlette's `routes=[Route(...), Mount(...)]`."""
        home, routes = origin(self.code, file, routes)
        for index in getattr(file[routes], "items", ()) if home is file else ():
            call = file[index]
            if not isinstance(call, Call) or index in seen:
                continue
            seen.add(index)
            if library_name(self.code, file, call.target) in LISTED:
                yield self._endpoint(file, call, router, None)
                continue
            prefix, name = from_braces(spelt(self.code, file, call.argument(0, "path"))), call.keywords.get("name")
            child = Router(file.path, f"{router.name} {prefix}")
            yield Mount(router, child, prefix, f"{name_in(self.code, file, name)}:" if name else "")
            inner = list(self._listed(file, call.keywords.get("routes", OPAQUE), child, seen))
            yield from inner or [unseen(router, prefix, Place.at(file, call), "*")]

    def _router(self, file: SourceFile, expr: ExprId) -> Router | None:
        made = maker(self.code, file, expr)
        if not made:
            return ROOT if qualified_name(self.code, file, expr).removesuffix("()") in APPLICATION else None
        file, call, callee = made
        if callee in APPLICATION:
            return Router.made_by(file, call, is_root=True)
        prefix = spelt_or(self.code, file, call.keywords.get("prefix", OPAQUE), HOLE if call.spreads else "")
        return Router.made_by(file, call, from_braces(prefix)) if callee in ROUTER else None

    def _receiver(self, file: SourceFile, call: Call) -> Router | None:
        method = file[call.target]
        return self._router(file, method.owner) if isinstance(method, Member) else None

    def _mount(self, file: SourceFile, call: Call) -> Iterator[Item]:
        parent, is_included = self._receiver(file, call), file.name_of(call.target) == "include_router"
        if not parent and not is_included:
            return
        given = call.keywords.get("prefix", OPAQUE) if is_included else call.argument(0, "path")
        prefix = from_braces(spelt_or(self.code, file, given, HOLE if call.spreads else ""))
        child = self._router(file, call.argument(0, "router") if is_included else call.argument(1, "app"))
        name = name_in(self.code, file, call.keywords.get("name", OPAQUE))
        if child:
            yield Mount(parent or FLOATING, child, prefix + child.prefix, f"{name}:" if name else "")
        else:
            yield unseen(parent or FLOATING, prefix, Place.at(file, call), f"{name}*")

    def _endpoint(self, file: SourceFile, call: Call, router: Router | None, view: Symbol | None) -> Endpoint:
        code, verb = self.code, file.name_of(call.target)
        view = view or view_of(code, file, call.argument(1, "endpoint"))
        name = name_in(code, file, call.keywords.get("name", OPAQUE)) or (view.name if view else "*")
        methods = frozenset({verb.upper()}) if verb in VERBS else frozenset[str]()
        if "methods" in call.keywords:
            methods = methods_in(code, file, call.keywords["methods"])
        path, queue = from_braces(spelt(code, file, call.argument(0, "path"))), call.scope + 1 if methods else 0
        return Endpoint(
            router or FLOATING, path, Place.at(file, call), methods, name, view, is_guess=not router, queue=queue
        )

    def links(self, file: SourceFile) -> Iterator[Link]:
        for _, call in calls_named(file, "url_for", "url_path_for"):
            given = call.argument(0, "name")
            name = text_of(file, given)
            if name and qualified_name(self.code, file, call.target) in BUILDING:
                yield link_at(file, given, Key(ENDPOINTS.name, name))

    def requests(self, file: SourceFile) -> Iterator[Request]:
        for _, call in calls_named(file, "RedirectResponse"):
            if qualified_name(self.code, file, call.target) in REDIRECTING:
                yield from redirect_to(self.code, file, call.argument(0, "url"))

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space == ENDPOINTS.name
        return [target.name.rpartition(":")[2]] if is_ours else []

    def passes(self, link: Link) -> Passes | None:
        call = call_around(link)
        is_ours = call and qualified_name(self.code, link.file, call.target) in BUILDING
        return keywords_passed(call, ()) if call and is_ours else None

    def view_fault(self, endpoint: Endpoint) -> tuple[Symbol, str, str] | None:
        """FastAPI looks in the query for a parameter that the path lacks, and answers 422 if it is not there.

        That is how a required query is written too, so it is a fault only while one of the path's own is left over.
        A dependency may be the one to take that.
        """
        view, names = endpoint.view, parameters(endpoint.path)
        if not view or not view.is_callable or HOLE in endpoint.path.lstrip(HOLE):
            return None
        file, taken = view.file, view.definition.parameters
        left = [name for name in names if name not in {each.name for each in taken}]
        if not left or view.is_member or self._is_taken_elsewhere(left[0], view):
            return None
        for each in taken:
            is_plain = not each.annotation or qualified_name(self.code, file, each.annotation) in SCALARS
            if each.name not in names and not each.optional and each.passing <= Passing.KEYWORD and is_plain:
                return None if each.name == "request" else (view, "query", each.name)
        return None

    def _is_taken_elsewhere(self, name: str, view: Symbol) -> bool:
        file = view.file
        given = [call.argument(0, "dependency") for _, call in calls_named(file, "Depends")]
        functions = [each for expr in given for each in self.code.resolver(file).lookup(file, expr).symbols]
        is_read = any(each.line in view.lines for _, each in file.references_to("path_params"))
        return is_read or any(name == each.name for function in functions for each in function.definition.parameters)

    def answers(self, endpoint: Endpoint) -> set[str] | None:
        view = endpoint.view
        if not view or not view.is_callable:
            return None
        file = view.file
        calls = [call for each in view.definition.decorators if isinstance(call := file[each], Call)]
        given = [call.keywords["response_model"] for call in calls if "response_model" in call.keywords]
        model = given[0] if given else view.definition.annotation
        fields = self._fields(self.code.resolver(file).instances(file, model), DEEPEST_FIELD) if model else None
        return fields if fields or given else literal_answers(self.code, view)

    def _fields(self, values: Values, depth: int) -> set[str] | None:
        fields: set[str] = set()
        for value in values:
            if isinstance(value, Container):
                inner = self._fields(value.parts[0], depth) if len(value.parts) == 1 else None
            else:
                inner = self._model_fields(value.symbol, depth) if isinstance(value, Instance) else None
            if inner is None and value is not NULL:
                return None
            fields |= inner or set()
        return fields

    def _model_fields(self, model: Symbol, depth: int) -> set[str] | None:
        resolver, fields = self.code.resolver(model.file), set[str]()
        for cls in resolver.ancestors(model):
            if isinstance(cls, External) and cls.name in MODELS:
                continue
            if not isinstance(cls, Symbol) or any(file_word in cls.file.facts.mentions for file_word in SELF_MADE):
                return None
            for field in cls.children:
                if field.kind is not Kind.FIELD and not field.has(Trait.PROPERTY) and not field.definition.decorators:
                    continue
                name, annotation = self._sent_name(field), field.definition.annotation
                inner = (
                    self._fields(resolver.instances(cls.file, annotation), depth - 1) if depth and annotation else None
                )
                # A star says that nothing is known of what lies below.
                fields |= {name, *(f"{name}.{each}" for each in inner or ["*"])}
        return fields

    def _sent_name(self, field: Symbol) -> str:
        for result in field.definition.results:
            call = field.file[result]
            alias = (
                call.keywords.get("serialization_alias") or call.keywords.get("alias")
                if isinstance(call, Call)
                else None
            )
            if alias:
                return spelt(self.code, field.file, alias)
        return field.name


SELF_MADE = ("model_serializer", "AliasGenerator")
"""With these a model chooses its own output."""

FRAMEWORK = FastApiRoutes
