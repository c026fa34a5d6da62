"""Reads lists of URL patterns. Each variable that holds one is a router, and so is each list inside an `include`."""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.frameworks.django._viewsets import viewset_router
from moss_review.frameworks.routing.origins import spelt, spelt_or
from moss_review.frameworks.routing.paths import HOLE, from_angles, from_regex
from moss_review.frameworks.routing.table import FLOATING, Endpoint, Item, Mount, Router, unseen
from moss_review.frameworks.routing.views import is_wrapped, name_in, supplied_by, view_of
from moss_review.frameworks.support.names import Names, calls_named, qualified_name
from moss_review.model.facts import (
    END,
    Call,
    Collection,
    Combined,
    Derived,
    Either,
    ExprId,
    Kind,
    Member,
    Name,
    Placed,
    Reference,
    Shape,
    Typed,
)
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase

FUNCTIONS = ("path", "re_path", "url")
DECLARING = Names("django.urls(.conf)?.(re_)?path", "django.conf.urls.(url|re_path)")
INCLUDING = Names("django.(urls(.conf)?|conf.urls).include")
TRANSLATING = Names("django.conf.urls.i18n.i18n_patterns")
PASSING_ON = Names("rest_framework.urlpatterns.format_suffix_patterns", "builtins.(list|tuple)")
FILES = Names("django.conf.urls.static.static", "django.contrib.staticfiles.urls.staticfiles_urlpatterns")
LIBRARY_NAMES = {
    "django.contrib.admin.site.urls": ["admin:*"],
    "django.contrib.auth.urls": ["login", "logout", "password_*"],
    "django.conf.urls.i18n": ["set_language"],
    "rest_framework.urls": ["rest_framework:*"],
}


def module_router(code: Codebase, file: SourceFile, module: str) -> Router | None:
    found = () if HOLE in module else code.language(file).modules.find_module(code, file.path, module)
    return _patterns_of(code, found[0]) if len(found) == 1 else None


def _patterns_of(code: Codebase, value: object) -> Router | None:
    file = code.source(value.paths[0]) if isinstance(value, Module) and value.paths else None
    return _router(code, file, "urlpatterns") if file and "urlpatterns" in file.module.definition.bindings else None


def _router(code: Codebase, file: SourceFile, variable: str) -> Router:
    names = file.module.definition.bindings.get("app_name") if variable == "urlpatterns" else None
    return Router(file.path, variable, namespace=f"{name_in(code, file, names[-1].value)}:" if names else "")


def _moved(item: Item, old: Router, new: Router) -> Item:
    if isinstance(item, Endpoint) and item.router == old:
        return replace(item, router=new)
    return replace(item, parent=new) if isinstance(item, Mount) and item.parent == old else item


class UrlPatterns:
    """Those of one file."""

    def __init__(self, code: Codebase, file: SourceFile, *, finds_views: bool = True) -> None:
        """Finding the views reads their files."""
        self._code, self._file, self._finds_views = code, file, finds_views
        calls = calls_named(file, *FUNCTIONS)
        self._unread = {index for index, call in calls if qualified_name(code, file, call.target) in DECLARING}
        self._bindings = file.module.definition.bindings
        self._variables: set[str] = set()

    def items(self) -> Iterator[Item]:
        if "urlpatterns" in self._bindings:
            yield _router(self._code, self._file, "urlpatterns")
            yield from self._variable("urlpatterns")
        for name, bindings in self._bindings.items() if self._unread else ():
            if any(self._unread.intersection(getattr(self._file[each.value], "items", ())) for each in bindings):
                yield from self._variable(name)
        # The rest are made in functions, or in ways that we do not follow.
        while self._unread:
            yield from self._listed(FLOATING, min(self._unread), 0)

    def _variable(self, name: str) -> Iterator[Item]:
        if name in self._variables:
            return
        self._variables.add(name)
        file, router = self._file, _router(self._code, self._file, name)
        steps = [(each.value, each.until == END) for each in self._bindings[name] if not each.stores]
        for _, call in calls_named(file, "append", "extend", "insert"):
            method = file[call.target]
            if isinstance(method, Member) and file.name_of(method.owner) == name and call.arguments:
                steps.append((call.arguments[-1], False))
        held: list[Item] = []
        for number, (expr, is_unconditional) in enumerate(sorted(steps)):
            added = list(self._listed(router, expr, 0))
            if any(isinstance(each, Mount) and each.child == router for each in added):
                # `urlpatterns = [path("shop/", include(urlpatterns))]` wraps what the variable held until now.
                inner = Router(file.path, f"{name} {number}")
                wrapped = [_moved(each, router, inner) for each in held]
                held = wrapped if is_unconditional else list(dict.fromkeys(held + wrapped))
                added = [
                    replace(each, child=inner) if isinstance(each, Mount) and each.child == router else each
                    for each in added
                ]
            held += added
        yield from held

    def _listed(self, router: Router, expr: ExprId, queue: int) -> Iterator[Item]:
        """The items of an expression that gives a pattern, or a list of them."""
        file, found = self._file, self._file[expr]
        callee = qualified_name(self._code, file, found.target) if isinstance(found, Call) else ""
        if isinstance(found, Collection):
            for item in found.items:
                yield from self._listed(router, item, expr)
        elif isinstance(found, Combined | Either):
            for part in found.parts if isinstance(found, Combined) else found.options:
                yield from self._listed(router, part, 0)
        elif isinstance(found, Derived | Typed):
            yield from self._listed(router, found.source if isinstance(found, Derived) else found.value, 0)
        elif isinstance(found, Call) and callee in DECLARING:
            self._unread.discard(expr)
            yield from self._pattern(router, found, queue, is_regex=not callee.endswith(".path"))
        elif isinstance(found, Call) and callee in PASSING_ON:
            yield from self._listed(router, found.argument(0, "urlpatterns"), 0)
        elif isinstance(found, Call) and callee in TRANSLATING:
            # An address with no language is redirected to one that has it, so the prefix can be left out.
            for argument in (*found.arguments, *found.spreads):
                yield from self._listed(router, argument, expr)
        elif callee not in FILES and not (isinstance(found, Name) and found.name == router.name):
            yield from self._mounted(router, expr, "", "", frozenset(), is_included=False)

    def _pattern(self, router: Router, call: Call, queue: int, *, is_regex: bool) -> Iterator[Item]:
        code, file = self._code, self._file
        text, given = (
            spelt(code, file, call.argument(0, "regex" if "regex" in call.keywords else "route")),
            call.argument(1, "view"),
        )
        path = from_regex(text) if is_regex else from_angles(text)
        supplied, target = supplied_by(code, file, call.argument(2, "kwargs")), file[given]
        if isinstance(target, Call) and self._is_include(target):
            namespace = spelt_or(code, file, target.argument(1, "namespace"))
            yield from self._mounted(router, target.argument(0, "arg"), path, namespace, supplied)
        elif isinstance(target, Collection) or (isinstance(target, Member) and target.name == "urls"):
            yield from self._mounted(router, given, path, "", supplied)
        else:
            if is_regex and not text.endswith(("$", r"\Z")):
                path += HOLE
            if is_wrapped(file, given) or call.spreads:
                supplied |= {HOLE}
            name = "*" if call.spreads else name_in(code, file, call.argument(3, "name"))
            view = view_of(code, file, given) if self._finds_views else None
            yield Endpoint(router, path, Place.at(file, call), frozenset(), name, view, supplied, queue=queue)

    def _is_include(self, call: Call) -> bool:
        """Resolving `as_view` would read all the bases of a view."""
        file = self._file
        return file.name_of(call.target) != "as_view" and qualified_name(self._code, file, call.target) in INCLUDING

    def _mounted(
        self,
        parent: Router,
        expr: ExprId,
        prefix: str,
        name: str,
        supplied: frozenset[str],
        *,
        is_included: bool = True,
    ) -> Iterator[Item]:
        code, file, found = self._code, self._file, self._file[expr]
        label = ""
        is_tuple = isinstance(found, Collection) and found.shape is Shape.TUPLE and len(found.items) in (2, 3)
        if isinstance(found, Collection) and is_tuple and not isinstance(file[found.items[-1]], Call):
            # `(patterns, "shop")` gives the name of the application.
            label = f"{name_in(code, file, found.items[-1])}:"
            expr, found = found.items[0], file[found.items[0]]
        child = self._child(expr)
        if child and is_included:
            label = child.namespace or label
        # A route answers to the namespace of its instance, and to that of its application too.
        namespaces = list(dict.fromkeys(filter(None, [name and f"{name.replace(HOLE, '*')}:", label]))) or [""]
        if child:
            yield from (Mount(parent, child, prefix, namespace, supplied) for namespace in namespaces)
            if child.path == file.path and child.name in self._bindings:
                yield from self._variable(child.name)
        elif isinstance(found, Collection | Combined) and spelt(code, file, expr) in (HOLE, ""):
            child = Router(file.path, f"{parent.name} {prefix} {namespaces[0]}")
            yield from (Mount(parent, child, prefix, namespace, supplied) for namespace in namespaces)
            yield from self._listed(child, expr, 0)
        else:
            library = qualified_name(code, file, expr) if isinstance(found, Reference) else spelt(code, file, expr)
            place = Place.at(file, found) if isinstance(found, Placed) else Place.of(file.module)
            patterns = [f"{namespace}*" for namespace in namespaces if namespace]
            for pattern in patterns or LIBRARY_NAMES.get(library, ["*"]):
                yield unseen(parent, prefix, place, pattern)

    def _child(self, expr: ExprId) -> Router | None:
        code, file, found = self._code, self._file, self._file[expr]
        if isinstance(found, Member) and found.name == "urls" and (router := viewset_router(code, file, found.owner)):
            return router
        if isinstance(found, Reference):
            lookup = code.resolver(file).lookup(file, expr)
            if len(lookup.values) == 1 and (router := _patterns_of(code, lookup.values[0])):
                return router
            variables = {(each.file, each.qualified) for each in lookup.symbols if each.kind is Kind.CONSTANT}
            if isinstance(found, Name) and not variables and len(self._bindings.get(found.name, ())) > 1:
                variables = {(file, found.name)}
            if len(variables) == 1 and HOLE in spelt(code, file, expr):
                return _router(code, *variables.pop())
        return module_router(code, file, spelt(code, file, expr))
