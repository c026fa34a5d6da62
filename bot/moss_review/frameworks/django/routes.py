"""Routes: `path("cart/", views.cart, name="cart")` declares a name and an address, and `reverse("shop:cart")` uses one.

Each list of patterns is a router, and `include` mounts one in another. `_patterns.py` reads those.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from moss_review.frameworks.django._patterns import DECLARING, FUNCTIONS, UrlPatterns, module_router
from moss_review.frameworks.django._settings_modules import files_setting
from moss_review.frameworks.django._viewsets import action_outlines, registered_routes
from moss_review.frameworks.routing.keys import URL_NAMES, Passes
from moss_review.frameworks.routing.origins import keys_of, spelt
from moss_review.frameworks.routing.paths import HOLE
from moss_review.frameworks.routing.requests import Request, redirect_to
from moss_review.frameworks.routing.table import Endpoint, Item, Router, Routing
from moss_review.frameworks.routing.views import call_around, fault_of_view, keywords_passed, literal_answers
from moss_review.frameworks.support.keys import link_at
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of, with_aliases
from moss_review.frameworks.support.routes import Route
from moss_review.model.facts import OPAQUE, Call, Collection, Derived, ExprId, Placed, Role
from moss_review.model.links import Key, Link, LinkKind
from moss_review.model.symbols import SourceFile, Symbol

REVERSING = Names("django.urls(.base)?.reverse(_lazy)?", "rest_framework.reverse.reverse(_lazy)?")
REDIRECTING = Names("django.shortcuts.(redirect|resolve_url)")
ANSWERING = Names("django.(http(.response)?|shortcuts).HttpResponse(Permanent)?Redirect")
NAMING_KEYWORDS = {
    "view_name": ("HyperlinkedRelatedField", "HyperlinkedIdentityField"),
    "login_url": ("login_required", "permission_required", "user_passes_test", "staff_member_required"),
}
SETTINGS = ("LOGIN_URL", "LOGIN_REDIRECT_URL", "LOGOUT_REDIRECT_URL")
ROUTE_SIGNS = ("urlpatterns", "conf.urls", "path(", "path (", "path as ", "register(")
VIEW_BASES = Names(
    r"django.views(.generic(.base)?)?.View", "rest_framework.views.APIView", r"django.contrib.auth.mixins.\w+"
)


class DjangoRoutes(Routing):
    spaces = (URL_NAMES,)
    names = URL_NAMES
    route_words = ("urlpatterns", "django urls path name", "django re_path", "register routers", "register router")
    mount_words = ("urlpatterns",)
    signature_keepers = Names(
        r"django.views.decorators.\w+.\w+(())?",
        r"django.contrib.(auth|admin.views).decorators.\w+(())?",
        r"rest_framework.decorators.(api_view|\w+_classes)(())?",
    )

    def route(self, file: SourceFile, call: Call) -> Route | None:
        url = text_of(file, call.argument(0, "route"))
        if url is None or not call.argument(1, "view"):
            return None
        if file.name_of(call.target) not in with_aliases(file, FUNCTIONS):
            return None
        if qualified_name(self.code, file, call.target) not in DECLARING:
            return None
        name = text_of(file, call.argument(3, "name"))
        return Route(url, (name,) if name else (), "django")

    def items(self, file: SourceFile) -> Iterator[Item]:
        yield from UrlPatterns(self.code, file).items()
        yield from registered_routes(self.code, file)
        yield from action_outlines(self.code, file)

    def mounts(self, file: SourceFile) -> Iterator[Item]:
        return UrlPatterns(self.code, file, finds_views=False).items()

    def route_paths(self) -> list[str]:
        return self._routing_among(super().route_paths())

    def _routing_among(self, paths: Iterable[str]) -> list[str]:
        """Most tests hold the words of a route too."""
        in_python = sorted(path for path in paths if path.endswith(".py"))
        return self.code.sift(in_python, lambda text: any(sign in text for sign in ROUTE_SIGNS))

    def is_root(self, router: Router) -> bool:
        if router.name != "urlpatterns":
            return router.is_root
        # With no settings to say which is the root, a file that has a namespace is at least meant to be included.
        return router.path in self._roots if self._roots else not router.namespace

    @cached_property
    def _roots(self) -> set[str]:
        roots = set()
        for file in files_setting(self.code, "ROOT_URLCONF"):
            for binding in file.module.definition.bindings.get("ROOT_URLCONF", ()):
                if router := module_router(self.code, file, spelt(self.code, file, binding.value)):
                    roots.add(router.path)
        return roots

    def links(self, file: SourceFile) -> Iterator[Link]:
        for _, call in calls_named(file, "reverse", "reverse_lazy"):
            if qualified_name(self.code, file, call.target) in REVERSING and not call.argument(1, "urlconf"):
                yield from self._named(file, call.argument(0, "viewname"), _kind_within(file, call))
        for _, call in calls_named(file, "redirect", "resolve_url"):
            if qualified_name(self.code, file, call.target) in REDIRECTING:
                yield from self._named(file, call.argument(0, "to"), LinkKind.CALL, may_be_address=True)
        for keyword, callees in NAMING_KEYWORDS.items():
            for _, call in calls_named(file, *callees):
                given = call.keywords.get(keyword, OPAQUE)
                if given and qualified_name(self.code, file, call.target).startswith(("django.", "rest_framework.")):
                    yield from self._named(file, given, may_be_address=True)
        for _, call in calls_named(file, "as_view"):
            yield from self._named(file, call.keywords.get("pattern_name", OPAQUE), LinkKind.CALL)
        for setting in SETTINGS:
            for binding in file.module.definition.bindings.get(setting, ()):
                yield from self._named(file, binding.value, may_be_address=True)

    def requests(self, file: SourceFile) -> Iterator[Request]:
        for _, call in calls_named(file, "redirect", "HttpResponseRedirect"):
            callee = qualified_name(self.code, file, call.target)
            if callee in REDIRECTING or callee in ANSWERING:
                yield from redirect_to(self.code, file, call.argument(0, "to"))

    def _named(
        self, file: SourceFile, expr: ExprId, kind: LinkKind = LinkKind.REFERENCE, *, may_be_address: bool = False
    ) -> Iterator[Link]:
        for option in getattr(file[expr], "options", [expr]):
            parts = getattr(file[option], "parts", [option])
            if not parts or not isinstance(file[parts[0]], Placed):
                continue
            name = spelt(self.code, file, option)
            if name and HOLE not in name and not (may_be_address and _is_address(name)):
                yield link_at(file, parts[0], Key(URL_NAMES.name, name), kind)

    def passes(self, link: Link) -> Passes | None:
        file, call = link.file, call_around(link)
        if not link.expr and isinstance(link.target, Key):
            return _passed_by_tag(self.code.lines(file.path)[link.place.line - 1], link.target.name)
        callee = qualified_name(self.code, file, call.target) if call else ""
        if call and callee in REDIRECTING:
            return keywords_passed(call, ("to", "permanent", "preserve_request"))
        if not call or callee not in REVERSING or len(call.arguments) > 1:
            return None
        listed, named = call.keywords.get("args"), call.keywords.get("kwargs")
        items = found.items if listed and isinstance(found := file[listed], Collection) else None
        keys = keys_of(file, named) if named else []
        if keys is None or (listed and (items is None or any(isinstance(file[item], Derived) for item in items))):
            return None
        return Passes(len(items or ()), frozenset(keys))

    def view_fault(self, endpoint: Endpoint) -> tuple[Symbol, str, str] | None:
        fault = fault_of_view(self.code, endpoint, 1, VIEW_BASES)
        # Middleware may add to a view's arguments, or take some away.
        return None if fault and self.code.containing("process_view view_kwargs pop") else fault

    def answers(self, endpoint: Endpoint) -> set[str] | None:
        return literal_answers(self.code, endpoint.view)

    def words(self, target: Symbol | Key) -> list[str]:
        if not isinstance(target, Key):
            return [] if target.is_member else [f"{target.name} urlpatterns"]
        return [target.name.rpartition(":")[2]] if target.space == URL_NAMES.name else []

    def declaring_paths(self, key: Key) -> list[str]:
        paths = list(super().declaring_paths(key))
        if key.space != URL_NAMES.name:
            return paths
        # A viewset's names are spelt nowhere.
        routers = self.code.containing("register router") if "-" in key.name else []
        return self._routing_among({*paths, *routers})

    def is_closed(self, space: str) -> bool:
        return space == URL_NAMES.name and bool(self._roots)

    def may_exist(self, key: Key) -> bool:
        is_auth = key.space == URL_NAMES.name and key.name.startswith(("login", "logout", "password_"))
        files = self.code.load(self.code.containing("django.contrib.auth.urls include")) if is_auth else []
        return any("django.contrib.auth.urls" in self.code.text(file.path) for file in files)


def _is_address(text: str) -> bool:
    """Where no route has the name, Django takes anything with a slash or a dot for an address."""
    has_namespace = ":" in text and not text.startswith(("mailto:", "tel:"))
    return "/" in text or ("." in text and not has_namespace)


def _passed_by_tag(line: str, name: str) -> Passes | None:
    """What the one `{% url %}` of this name on a line passes."""
    tags = re.findall(rf"""\{{%\s*url\s+["']{re.escape(name)}["'](.*?)%\}}""", line)
    if len(tags) != 1:
        return None
    bits = re.findall(r"""(?:[^\s"']|"[^"]*"|'[^']*')+""", tags[0])
    bits = bits[:-2] if bits[-2:-1] == ["as"] else bits
    names = [found[1] for bit in bits if (found := re.match(r"(\w+)=", bit))]
    return Passes(len(bits) - len(names), frozenset(names))


def _kind_within(file: SourceFile, call: Call) -> LinkKind:
    """An address that is redirected to is also requested."""
    is_followed = call.role is Role.ARGUMENT and "redirect" in file.name_of(call.context).lower()
    return LinkKind.CALL if is_followed else LinkKind.REFERENCE


FRAMEWORK = DjangoRoutes
