"""Endpoints: `@shop.route("/cart")` on `def cart` declares one, and `url_for("shop.cart")` uses it.

An endpoint takes the name of its own blueprint. The names that nesting adds are not followed, so a use with one of
those finds no declaration and is never accused.
"""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.support.names import Names, calls_named, origin_of, qualified_name, text_of
from moss_review.frameworks.support.routes import Route
from moss_review.model.facts import OPAQUE, Call, Member, Placed, Role
from moss_review.model.links import Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol

ENDPOINTS = Space("endpoint", "endpoint", errors=frozenset({"BuildError"}))
METHODS = ("route", "get", "post", "put", "patch", "delete", "websocket", "add_url_rule")
APPLICATION = Names(r"(flask(.app)?.Flask|quart.Quart)()\S*", r"(flask|quart).current_app\S*")
DECLARING = Names(rf"(flask|quart)(.\w+)?.((Flask|Quart|Blueprint)()|current_app).({'|'.join(METHODS)})")
BLUEPRINT = Names("(flask(.blueprints)?|quart).Blueprint")
BUILDING = Names("(flask(.helpers)?|quart).url_for")


class Routes(Framework):
    spaces = (ENDPOINTS,)

    def route(self, file: SourceFile, call: Call) -> Route | None:
        url = text_of(file, call.argument(0, "rule"))
        if url is None or file.name_of(call.target) not in METHODS:
            return None
        if qualified_name(self.code, file, call.target) not in DECLARING:
            return None
        name = text_of(file, call.argument(1, "endpoint"))
        return Route(url, (name,) if name else (), "flask")

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        views = {decorator: symbol for symbol in file.symbols for decorator in symbol.definition.decorators}
        for index, call in calls_named(file, *METHODS):
            is_rule = file.name_of(call.target) == "add_url_rule"
            if not is_rule and index not in views:
                continue
            callee = qualified_name(self.code, file, call.target)
            if callee and callee not in DECLARING:
                continue
            view, name = self._rule(file, call) if is_rule else (views[index], views[index].name)
            if given := call.argument(1, "endpoint"):
                name = text_of(file, given)
            prefix = self._prefix(file, call) if callee else None
            key = Key(ENDPOINTS.name, f"{'*' if prefix is None else prefix}{name or '*'}")
            yield Declaration(key, Place.at(file, call), view, is_pattern=prefix is None or not name)

    def links(self, file: SourceFile) -> Iterator[Link]:
        for _, call in calls_named(file, "url_for"):
            given = call.argument(0, "endpoint")
            name = text_of(file, given)
            if not name or qualified_name(self.code, file, call.target) not in BUILDING:
                continue
            if name.startswith("."):
                # It means the blueprint that serves the request, which only a view's own route shows.
                prefix = self._prefix_of(file.symbol_at(call.line))
                name = None if prefix is None else prefix + name[1:]
            if name:
                yield link_at(file, given, Key(ENDPOINTS.name, name))

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space == ENDPOINTS.name
        return [target.name.rpartition(".")[2]] if is_ours else []

    def may_exist(self, key: Key) -> bool:
        """A helper or an extension may register the view, and a blueprint can be registered under another name."""
        if key.space != ENDPOINTS.name:
            return False
        blueprint, _, name = key.name.rpartition(".")
        if name == "static" or (blueprint and self._is_passed("register_blueprint", "name", blueprint)):
            return True
        files = self.code.load(path for path in self.code.containing(name) if path.endswith(".py"))
        return any(self._hands_on(file, name) for file in files)

    def _hands_on(self, file: SourceFile, name: str) -> bool:
        """Whether a view or an endpoint of this name goes to something other than Flask's own routing."""
        mentions = [file[index] for index in file.facts.mentions.get(name, ())]
        calls = [file[each.context] for each in mentions if isinstance(each, Placed) and each.role is Role.ARGUMENT]
        calls += [file[mark] for each in file.symbols if each.name == name for mark in each.definition.decorators]
        for call in calls:
            if isinstance(call, Call) and file.name_of(call.target) == "as_view":
                outer = file[call.context] if call.role is Role.ARGUMENT else None
                if not isinstance(outer, Call) or not self.route(file, outer):
                    return True
            elif isinstance(call, Call) and _has_address(file, call) and not self.route(file, call):
                return True
        return False

    def _is_passed(self, method: str, keyword: str, value: str) -> bool:
        return any(
            text_of(file, call.keywords.get(keyword, OPAQUE)) == value
            for file in self.code.load(self.code.containing(f"{method} {value}"))
            for _, call in calls_named(file, method)
        )

    def _rule(self, file: SourceFile, call: Call) -> tuple[Symbol | None, str | None]:
        """The view that `add_url_rule` is given, and the name that this brings."""
        given = call.argument(2, "view_func")
        made = file[given]
        name = None
        if isinstance(made, Call):
            method = file[made.target]
            if not isinstance(method, Member) or method.name != "as_view":
                return None, None
            given, name = method.owner, text_of(file, made.argument(0, "name"))
        view = next(iter(self.code.resolver(file).lookup(file, given).symbols), None)
        return view, view.name if view and view.is_callable else name

    def _prefix(self, file: SourceFile, call: Call) -> str | None:
        """What the receiver of a route puts before the endpoint: `shop.`, nothing, or None if that is not known."""
        method = file[call.target]
        if qualified_name(self.code, file, call.target) in APPLICATION:
            return ""
        origin = origin_of(self.code, file, method.owner) if isinstance(method, Member) else None
        if not origin or qualified_name(self.code, origin[0], origin[1].target) not in BLUEPRINT:
            return None
        name = text_of(origin[0], origin[1].argument(0, "name"))
        return f"{name}." if name else None

    def _prefix_of(self, view: Symbol) -> str | None:
        file = view.file
        calls = [call for decorator in view.definition.decorators if isinstance(call := file[decorator], Call)]
        prefixes = {self._prefix(file, call) for call in calls if self.route(file, call)}
        return prefixes.pop() if len(prefixes) == 1 else None


def _has_address(file: SourceFile, call: Call) -> bool:
    given = [*call.arguments, *call.keywords.values()]
    items = [item for expr in given for item in getattr(file[expr], "items", [expr])]
    return any((text_of(file, item) or "").startswith("/") for item in items)


FRAMEWORK = Routes
