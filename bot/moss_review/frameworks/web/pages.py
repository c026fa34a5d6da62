"""Routes that are files, as in Next.js, SvelteKit and Nuxt, and the routers that run in the browser."""

import re
from collections.abc import Iterator
from posixpath import join, splitext

from moss_review.frameworks.routing.origins import entry, spelt
from moss_review.frameworks.routing.paths import HOLE, REST, from_brackets, from_colons, joined
from moss_review.frameworks.routing.table import FLOATING, ROOT, Endpoint, Item, Routing, unseen
from moss_review.frameworks.support.names import calls_named
from moss_review.model.facts import Collection, Text
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
FOLDER = re.compile(r"(?:^|(?<=/))(?:src/)?(app|pages|routes|server/api)/")
PACKAGES = {"next": ("app", "pages"), "@sveltejs/kit": ("routes",), "nuxt": ("pages", "server/api")}
FLAT_FOLDER = re.compile(r"(?:^|(?<=/))(?:app|src)/routes/")
FLAT_ROUTERS = ("@remix-run/dev", "@react-router/fs-routes", "remix-flat-routes", "@tanstack/router-plugin")
"""They write `/orders/{id}` as `orders.$id.tsx`. Their settings can add routes, so these are not listed as all."""
REWRITING = re.compile(r"(?:^|/)(?:next\.config|middleware|proxy|hooks|nuxt\.config)\.[cm]?[jt]s$")
PAGE_KEYS = ("component", "element", "Component", "children", "redirect", "loadComponent", "loadChildren", "lazy")


class Pages(Routing):
    route_words = ("Route path", "path component", "path element", "path children", "path loadComponent")

    def route_paths(self) -> set[str]:
        return {
            *super().route_paths(),
            *(path for path in self.code.paths if REWRITING.search(path) or self._home(path)),
        }

    def items(self, file: SourceFile) -> Iterator[Item]:
        home = self._home(file.path)
        if home and not self.code.is_test(file.path):
            yield from self._file_routes(file, *home)
        elif REWRITING.search(file.path):
            yield from self._rewritten(file)
        else:
            yield from self._browser_routes(file)

    def served_at(self, path: str) -> str | None:
        if (home := self._home(path)) and (file := self.code.source(path)):
            return next((endpoint.path for endpoint in self._file_routes(file, *home)), None)
        folder = FLAT_FOLDER.search(path)
        if folder and any(self._depends_on(path[: folder.start()], package) for package in FLAT_ROUTERS):
            return _from_dots(splitext(path[folder.end() :])[0])
        return None

    def _depends_on(self, folder: str, package: str) -> bool:
        manifest = join(folder, "package.json")
        return manifest in self.code.paths and f'"{package}"' in self.code.text(manifest)

    def _home(self, path: str) -> tuple[str, str, list[str]] | None:
        """The framework that makes a route of a file, the folder of routes, and the names below that."""
        for found in FOLDER.finditer(path):
            for package, folders in PACKAGES.items():
                if found[1] in folders and self._depends_on(path[: found.start()], package):
                    return package, found[1], splitext(path[found.end() :])[0].split("/")
        return None

    def _file_routes(self, file: SourceFile, package: str, folder: str, names: list[str]) -> Iterator[Endpoint]:
        place, last = Place(file.path, 1, 1), names[-1]
        if package == "nuxt":
            # Nuxt 2 writes `_id` for `[id]`, and a handler may have its method in its name.
            names = [
                re.sub(r"^_(\w*)$", lambda found: f"[{found[1] or '...'}]", name.partition(".")[0] or name)
                for name in names
            ]
        if folder in ("pages", "server/api"):
            names = ["api"] * (folder != "pages") + names[: -1 if names[-1] == "index" else None]
            if not last.startswith("_") or package == "nuxt":
                yield Endpoint(ROOT, from_brackets(names), place, is_page=names[:1] != ["api"])
        elif last == "page" or last.startswith("+page"):
            # SvelteKit's forms are posted to their page, and its scripts may fetch that.
            yield Endpoint(ROOT, from_brackets(names[:-1]), place, is_page=last == "page")
        elif last in ("route", "+server"):
            path, bindings = from_brackets(names[:-1]), file.module.definition.bindings
            for method in METHODS:
                if method in bindings:
                    view = file.principal(method)
                    yield Endpoint(ROOT, path, Place.of(view) if view else place, frozenset({method}), view=view)
            if (
                file.facts.wildcards
                or file.facts.damaged
                or "fallback" in bindings
                or not bindings.keys() & set(METHODS)
            ):
                yield Endpoint(ROOT, path, place, is_guess=True)

    def _rewritten(self, file: SourceFile) -> Iterator[Endpoint]:
        """What the settings or a middleware send elsewhere."""
        place = Place(file.path, 1, 1)
        for index, _ in file.each(Collection, file.module.expressions):
            if (source := entry(file, index, "source")) and entry(file, index, "destination"):
                for path in from_colons(spelt(self.code, file, source)):
                    yield Endpoint(ROOT, path, place, is_guess=True)
        words = {text.value for _, text in file.each(Text, file.module.expressions)} | file.facts.mentions.keys()
        if words & {"rewrite", "redirect", "reroute", "basePath", "next-intl/middleware", "extendRoutes"}:
            yield unseen(ROOT, "", place)

    def _browser_routes(self, file: SourceFile) -> Iterator[Endpoint]:
        """A path with no slash in front lies below its parent's, which we leave as a hole."""
        found: list[tuple[str, int]] = []
        for _, call in calls_named(file, "Route"):
            tag = " ".join(self.code.lines(file.path)[call.line - 1 : call.end_line])
            if given := re.search(r"""\bpath=(?:\{?["']([^"']*)["']|\{)""", tag):
                found.append((HOLE if given[1] is None else given[1], call.line))
        for index, _ in file.each(Collection, file.module.expressions) if self._may_list_pages(file) else ():
            value = entry(file, index, "path")
            if value and any(entry(file, index, key) for key in PAGE_KEYS):
                found.append((spelt(self.code, file, value), getattr(file[value], "line", 1)))
        for text, line in found:
            router, place = ROOT if text.startswith("/") else FLOATING, Place(file.path, line, line)
            for path in from_colons(text) if text else ():
                yield Endpoint(router, path, place, frozenset({"GET"}), is_guess=HOLE in text, is_page=True)

    def _may_list_pages(self, file: SourceFile) -> bool:
        text = self.code.text(file.path)
        return "path:" in text and "rout" in text.lower()


def _from_dots(name: str) -> str:
    """A piece that starts with `_` only names a layout, one in parentheses is optional, and brackets escape."""
    pieces = []
    for piece in re.split(r"/|\.(?![^\[]*\])", name):
        if piece.startswith("$"):
            pieces.append("{}" if piece.strip("$+") else REST)
        elif not piece.startswith(("_", "(")) and piece not in ("index", "route", "lazy"):
            pieces.append(re.sub(r"[\[\]]", "", piece.rstrip("+_")))
    return joined(*pieces)


FRAMEWORK = Pages
