"""Routes: `orders.get("/:id", show)` declares an address, under the prefix of `app.use("/orders", orders)`."""

from collections.abc import Iterator

from moss_review.frameworks.routing.origins import each_spelt, maker, origin
from moss_review.frameworks.routing.paths import HOLE, from_colons
from moss_review.frameworks.routing.table import FLOATING, Endpoint, Item, Mount, Router, Routing, unseen
from moss_review.frameworks.support.names import Names, calls_named, qualified_name
from moss_review.model.facts import Call, Collection, Combined, Defined, ExprId, Member, Text
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol

VERBS = ("get", "post", "put", "patch", "delete", "all")
APPLICATION = Names("express(.default)?")
ROUTER = Names("express(.default)?.Router", "express-promise-router(.default)?")
SERVERS = ("app", "router", "server", "routes")
"""How the name ends of what may be a router, where we cannot see what made it."""


class ExpressRoutes(Routing):
    route_words = ("express", "app req res", "router req res", "app request response", "router exports")
    mount_words = ("use express", "use app exports", "use router exports")

    def mount_paths(self) -> list[str]:
        return self.code.sift(super().mount_paths(), lambda text: ".use(" in text)

    def items(self, file: SourceFile) -> Iterator[Item]:
        for _, call in calls_named(file, *VERBS, "use"):
            method = file[call.target]
            if not isinstance(method, Member) or not call.arguments:
                continue
            receiver, route = self._start_of_chain(file, method.owner)
            if len(call.arguments) < 2 and not route and method.name != "use":
                continue
            router = self._router(file, receiver)
            if not router and not file.name_of(receiver).lower().endswith(SERVERS):
                continue
            if method.name == "use":
                yield from self._mounts(file, call, router or FLOATING)
            else:
                yield from self._endpoints(file, call, router, route or call.arguments[0])

    def _start_of_chain(self, file: SourceFile, expr: ExprId) -> tuple[ExprId, ExprId | None]:
        """`orders` and the path in `orders.route("/:id").get(show)`."""
        while isinstance(call := file[expr], Call) and isinstance(method := file[call.target], Member):
            if method.name == "route" and call.arguments:
                return method.owner, call.arguments[0]
            if method.name not in (*VERBS, "use"):
                break
            expr = method.owner
        return expr, None

    def _router(self, file: SourceFile, expr: ExprId) -> Router | None:
        made = maker(self.code, file, expr)
        if not made or not (made[2] in APPLICATION or made[2] in ROUTER):
            return None
        # An application that is called a router is there to be mounted.
        is_root = made[2] in APPLICATION and "router" not in made[1].alias.lower()
        return Router.made_by(made[0], made[1], is_root=is_root)

    def _paths(self, file: SourceFile, expr: ExprId) -> list[str]:
        return [path for text in each_spelt(self.code, file, expr) for path in from_colons(text)]

    def _mounts(self, file: SourceFile, call: Call, parent: Router) -> Iterator[Item]:
        home, first = origin(self.code, file, call.arguments[0])
        children = [router for each in call.arguments if (router := self._router(file, each))]
        has_prefix = isinstance(home[first], Text | Combined | Collection)
        if not has_prefix and len(call.arguments) > 1 and not isinstance(home[first], Call | Defined):
            has_prefix = not self._router(file, call.arguments[0])
        for prefix in self._paths(file, call.arguments[0]) if has_prefix else [""]:
            yield from (Mount(parent, child, f"{prefix}/") for child in children)
            # Middleware that is given no prefix is taken to pass each request on, and static files are looked for.
            is_static = qualified_name(self.code, file, getattr(file[call.arguments[-1]], "target", 0)).endswith(
                ".static"
            )
            if not children and (prefix.strip("/") or (not is_static and self._may_route(file, call))):
                yield unseen(parent, prefix, Place.at(file, call))

    def _may_route(self, file: SourceFile, call: Call) -> bool:
        return "rout" in file.name_of(call.arguments[-1]).lower()

    def _endpoints(self, file: SourceFile, call: Call, router: Router | None, given: ExprId) -> Iterator[Endpoint]:
        verb, view = file.name_of(call.target), self._view(file, call.arguments[-1])
        methods = frozenset() if verb == "all" else frozenset({verb.upper()})
        # A handler that takes `next` may leave the request to a later route.
        answers = view and len(view.definition.parameters) < 3 and len(call.arguments) == 2
        for path in self._paths(file, given):
            if router or path.startswith(("//", f"/{HOLE}")):
                place, queue = Place.at(file, call), call.scope + 1 if answers else 0
                is_guess = path == f"/{HOLE}"
                yield Endpoint(router or FLOATING, path, place, methods, view=view, is_guess=is_guess, queue=queue)

    def _view(self, file: SourceFile, expr: ExprId) -> Symbol | None:
        found = file[expr]
        if isinstance(found, Call) and isinstance(method := file[found.target], Member) and method.name == "bind":
            expr = method.owner
        if isinstance(found, Defined):
            return file.symbols[found.definition]
        return next((each for each in self.code.resolver(file).lookup(file, expr).symbols if each.is_callable), None)


FRAMEWORK = ExpressRoutes
