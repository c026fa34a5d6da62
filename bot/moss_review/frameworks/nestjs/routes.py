"""Routes: `@Get(":id")` in a `@Controller("orders")` declares an address, under the application's global prefix."""

from collections.abc import Iterator
from functools import cached_property

from moss_review.frameworks.routing.origins import each_spelt, entry, keys_of, spelt
from moss_review.frameworks.routing.paths import HOLE, from_colons
from moss_review.frameworks.routing.table import ROOT, Endpoint, Item, Mount, Router, Routing
from moss_review.frameworks.support.names import calls_named, qualified_name
from moss_review.model.facts import Call
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol

PACKAGE = "@nestjs/common."
VERBS = {"Get": "GET", "Post": "POST", "Put": "PUT", "Patch": "PATCH", "Delete": "DELETE", "Sse": "GET", "All": ""}
CONTROLLERS = Router("", "nest")
"""Stands for all of them, since they share the global prefix."""


class NestRoutes(Routing):
    route_words = ("Controller nestjs",)
    mount_words = ("setGlobalPrefix",)

    def items(self, file: SourceFile) -> Iterator[Item]:
        for _, call in calls_named(file, "setGlobalPrefix"):
            yield Mount(ROOT, CONTROLLERS, f"{spelt(self.code, file, call.argument(0, ''))}/{self._added}")
            if len(call.arguments) > 1:
                # Some routes are left out of the prefix.
                yield Mount(ROOT, CONTROLLERS, self._added)
        for cls in file.symbols if "Controller" in file.facts.mentions else ():
            for name, marked in self._decorators(cls):
                if name == "Controller":
                    yield from self._endpoints(cls, self._paths(file, marked))

    def is_root(self, router: Router) -> bool:
        return router.is_root or not self._added

    @cached_property
    def _added(self) -> str:
        """Versions and routing modules put more before a controller's own path."""
        words = ("enableVersioning", "RouterModule nestjs")
        return f"{HOLE}/" if any(self.code.containing(each) for each in words) else ""

    def _endpoints(self, cls: Symbol, prefixes: list[str]) -> Iterator[Endpoint]:
        classes = [each for each in self.code.resolver(cls.file).ancestors(cls) if isinstance(each, Symbol)]
        for method in (each for owner in classes for each in owner.children):
            for name, call in self._decorators(method):
                if name not in VERBS:
                    continue
                methods, place = frozenset(filter(None, [VERBS[name]])), Place.at(method.file, call)
                queue = cls.index if method.parent is cls and len(method.definition.decorators) == 1 else 0
                for path in (prefix + own for prefix in prefixes for own in self._paths(method.file, call)):
                    yield Endpoint(CONTROLLERS, path.rstrip("/"), place, methods, view=method, queue=queue)

    def _decorators(self, symbol: Symbol) -> Iterator[tuple[str, Call]]:
        for decorator in symbol.definition.decorators:
            call = symbol.file[decorator]
            if isinstance(call, Call) and (name := qualified_name(self.code, symbol.file, call.target)):
                yield name.removeprefix(PACKAGE), call

    def _paths(self, file: SourceFile, call: Call) -> list[str]:
        given = call.argument(0, "")
        if keys_of(file, given):
            given = entry(file, given, "path")
        return [path for text in each_spelt(self.code, file, given) for path in from_colons(text)] if given else [""]


FRAMEWORK = NestRoutes
