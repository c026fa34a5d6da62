"""Route names: `path(..., name="cart")` declares one, and `reverse("shop:cart")` uses it.

A name takes the `app_name` of its own file as its namespace. The namespaces that `include` adds are not followed, so a
use with one of those finds no declaration and is never accused.
"""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of, with_aliases
from moss_review.frameworks.support.routes import Route
from moss_review.model.facts import MODULE, Call, ExprId, Member, Role
from moss_review.model.links import Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module

URL_NAMES = Space("url-name", "route name", errors=frozenset({"NoReverseMatch"}))
FUNCTIONS = ("path", "re_path", "url")
DECLARING = Names("django.urls(.conf)?.(re_)?path", "django.conf.urls.(url|re_path)")
INCLUDING = Names("django.(urls(.conf)?|conf.urls).include")
REVERSING = Names("django.urls(.base)?.reverse(_lazy)?", "rest_framework.reverse.reverse(_lazy)?")
REDIRECTING = Names("django.shortcuts.(redirect|resolve_url)")
NAMELESS = Names(r"(django|builtins|logging|os|re).\S+", r"rest_framework.routers.\w+")
"""These bring no name of their own, apart from those that `may_exist` knows."""
EXTENDING = Names(r"builtins.list().(append|extend|insert)")
REGISTERING = Names(r"rest_framework\w*.routers.\w+().register")


class Routes(Framework):
    spaces = (URL_NAMES,)

    def route(self, file: SourceFile, call: Call) -> Route | None:
        url = text_of(file, call.argument(0, "route"))
        if (
            url is None
            or not call.argument(1, "view")
            or file.name_of(call.target) not in with_aliases(file, FUNCTIONS)
        ):
            return None
        if qualified_name(self.code, file, call.target) not in DECLARING:
            return None
        name = text_of(file, call.argument(3, "name"))
        return Route(url, (name,) if name else (), "django")

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        app_name = file.principal("app_name")
        namespace = text_of(file, app_name.definition.results[0]) if app_name and app_name.definition.results else None
        for _, call in calls_named(file, *FUNCTIONS):
            given = call.argument(3, "name")
            if not given or qualified_name(self.code, file, call.target) not in DECLARING:
                continue
            name, place = text_of(file, given), Place.at(file, call)
            if name is None or (app_name and namespace is None):
                yield Declaration(Key(URL_NAMES.name, f"*{name or ''}"), place, is_pattern=True)
            else:
                key = Key(URL_NAMES.name, f"{namespace}:{name}" if namespace else name)
                yield Declaration(key, place, self._view(file, call.argument(1, "view")))
        if "urlpatterns" in file.module.definition.bindings:
            for _, call in file.calls():
                if call.scope == MODULE and (shape := self._unseen_names(file, call)):
                    yield Declaration(Key(URL_NAMES.name, shape), Place.at(file, call), is_pattern=True)

    def links(self, file: SourceFile) -> Iterator[Link]:
        for _, call in calls_named(file, "reverse", "reverse_lazy", "redirect", "resolve_url"):
            callee = qualified_name(self.code, file, call.target)
            given = call.argument(0, "viewname" if callee in REVERSING else "to")
            name = text_of(file, given)
            if not name or "urlconf" in call.keywords:
                continue
            # `redirect` takes anything with a slash or a dot for an address.
            if callee in REVERSING or (callee in REDIRECTING and "/" not in name and "." not in name):
                yield link_at(file, given, Key(URL_NAMES.name, name))

    def words(self, target: Symbol | Key) -> list[str]:
        if isinstance(target, Key):
            return [target.name.rpartition(":")[2]] if target.space == URL_NAMES.name else []
        return [] if target.is_member else [target.name]

    def may_exist(self, key: Key) -> bool:
        if key.space != URL_NAMES.name:
            return False
        *namespaces, name = key.name.split(":")
        if not namespaces:
            return name.startswith(("login", "logout", "password_")) and self._includes("django.contrib.auth.urls")
        # A file with no `app_name` takes the namespace of whoever includes it, and `include` may give another.
        others = [each.key.name for file in self._files_with(name) for each in self.declares(file)]
        is_renamed = any(other.endswith(f":{name}") for other in others) and self._gives_namespace(namespaces[-1])
        return name in others or is_renamed

    def _files_with(self, word: str) -> list[SourceFile]:
        return self.code.load(path for path in self.code.containing(word) if path.endswith(".py"))

    def _includes(self, module: str) -> bool:
        return any(
            text_of(file, call.argument(0, "arg")) == module
            for file in self._files_with(module)
            for _, call in calls_named(file, "include")
        )

    def _gives_namespace(self, namespace: str) -> bool:
        return any(
            text_of(file, call.argument(1, "namespace")) == namespace
            for file in self._files_with(f"include {namespace}")
            for _, call in calls_named(file, "include")
        )

    def _view(self, file: SourceFile, expr: ExprId) -> Symbol | None:
        """`show` in `show`, `Show.as_view()` or `login_required(show)`."""
        found = file[expr]
        if not isinstance(found, Call):
            return next(iter(self.code.resolver(file).lookup(file, expr).symbols), None)
        method = file[found.target]
        if isinstance(method, Member) and method.name == "as_view":
            return self._view(file, method.owner)
        return self._view(file, found.arguments[0]) if found.arguments else None

    def _unseen_names(self, file: SourceFile, call: Call) -> str | None:
        """The shape of the names that a call in a list of routes may bring from a router, a helper or a library."""
        callee = qualified_name(self.code, file, call.target)
        if callee in REGISTERING:
            return f"*{text_of(file, call.argument(2, 'basename')) or ''}-*"
        if callee in INCLUDING:
            given = call.argument(0, "arg")
            module = text_of(file, given)
            if module is None:
                return "*" if isinstance(file[given], Call) else None
            found = self.code.language(file).modules.find_module(self.code, file.path, module)
            return None if module in NAMELESS or all(isinstance(each, Module) for each in found) else "*"
        outer = file[call.context] if call.role is Role.ARGUMENT else None
        is_added = isinstance(outer, Call) and qualified_name(self.code, file, outer.target) in EXTENDING
        is_part = call.role in (Role.ARGUMENT, Role.OWNER, Role.CALLED, Role.TESTED) and not is_added
        return None if is_part or callee in NAMELESS else "*"


FRAMEWORK = Routes
