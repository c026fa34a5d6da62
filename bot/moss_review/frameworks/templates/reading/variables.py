"""What the variables of a template hold, and what its attributes are.

A template's *users* are the Python code that renders it, and the templates that include or extend it. A variable
holds whatever any user gives it:

    views.py     render(request, "cart.html", {"cart": Cart()})
    cart.html    {% for line in cart.lines %}{% include "row.html" with item=line %}{% endfor %}
    row.html     {{ item.price }}      `item` is an element of `Cart().lines`
"""

from collections.abc import Iterator

from moss_review.frameworks.templates.reading.callees import Callees, Found
from moss_review.frameworks.templates.reading.contexts import Context
from moss_review.frameworks.templates.reading.folders import Folders
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.registrations import Registrations
from moss_review.frameworks.templates.reading.renderings import Rendering, Renderings
from moss_review.frameworks.templates.reading.views import name_words, view_variables
from moss_review.languages.documents.template.outline import (
    CALLED,
    ELEMENT,
    UNTRACED,
    Dialect,
    Inclusion,
    Origin,
    extended,
)
from moss_review.model.facts import Shape
from moss_review.model.values import ANYTHING, NULL, Container, External, Function, Passed, Value, Values, union
from moss_review.resolve.codebase import Codebase

ONE_ROW = frozenset("earliest first get last latest one".split())
SAME_ROWS = frozenset("all distinct exclude filter filter_by iterator limit order_by reverse select_related".split())
MOST_USERS = 25
"""A layout that every page extends could get anything, and reading all its pages would cost too much."""


class Variables:
    def __init__(self, code: Codebase) -> None:
        self._code, self._resolver = code, code.resolver_named("python")
        self._folders, self._outlines = code.derived(Folders), code.derived(Outlines)
        self._renderings = code.derived(Renderings)
        self._users: dict[str, tuple[list[tuple[Rendering, Context]], list[tuple[str, Inclusion]]] | None] = {}

    def values(self, path: str, origin: Origin) -> Values:
        """What an origin in a template may be."""
        return union(self._values(path, origin, {path: None})) or ANYTHING

    def renderings_of(self, path: str) -> list[tuple[Rendering, Context]] | None:
        """None if there are too many to read."""
        users = self._users_of(path)
        return users[0] if users else None

    def all_renderings_of(self, path: str) -> tuple[list[Rendering], bool]:
        """Those of the templates that include, import or extend it too, and whether all could be read."""
        found: list[Rendering] = []
        paths, is_complete = [path], True
        for each in paths:
            users = self._users_of(each) if len(paths) <= MOST_USERS else None
            if not users or not any(users):
                is_complete = False
                continue
            found += [rendering for rendering, _ in users[0]]
            paths += sorted({user for user, _ in users[1]}.difference(paths))
        return found, is_complete

    def is_used(self, path: str) -> bool:
        users = self._users_of(path)
        return users is None or any(users)

    def _values(self, path: str, origin: Origin, seen: dict[str, None]) -> Iterator[Values]:
        """Each template is visited once for a question, which ends cycles and bounds the work."""
        if origin and " " in origin[0] and len(seen) <= MOST_USERS:
            macro, parameter = origin[0].split(" ", 1)
            yield from self._passed_to_macro(path, macro, parameter, origin[1:], seen)
            return
        users = self._users_of(path) if origin else None
        if not users or len(seen) > MOST_USERS:
            yield ANYTHING
            return
        name, *steps = origin
        for rendering, context in users[0]:
            given = [self._resolver.values(each.value.file, each.value.expr) for each in context.entries.get(name, ())]
            if rendering.view:
                given.append(view_variables(self._code, rendering.view).get(name, ()))
            values = union(given) or (ANYTHING if context.is_open else ())
            for value in values:
                if isinstance(value, Passed):
                    yield from self._passed_to_tag(value, tuple(steps), seen)
                else:
                    yield self._follow((value,), steps, self._outlines.of(path).dialect)
        for user, inclusion in users[1]:
            start = inclusion.given.get(name, None if inclusion.is_isolated else (name,))
            if start is not None and user not in seen:
                seen[user] = None
                yield from self._values(user, extended(start, *steps), seen)

    def _passed_to_macro(
        self, path: str, macro: str, parameter: str, steps: Origin, seen: dict[str, None]
    ) -> Iterator[Values]:
        defined = self._outlines.of(path).macros.get(macro)
        parameters = (defined.parameters if defined else None) or ()
        position = parameters.index(parameter) if parameter in parameters else -1
        yield from self._arguments(macro, path, position, parameter, steps, seen)

    def _passed_to_tag(self, passed: Passed, steps: Origin, seen: dict[str, None]) -> Iterator[Values]:
        """An inclusion tag hands on what the templates that use it give."""
        function = passed.function
        tags = [each for each in self._code.derived(Registrations).of(function.file) if each.function is function]
        if not tags or tags[0].filled is None:
            yield ANYTHING
            return
        position, keyword = passed.position - tags[0].filled, function.definition.parameters[passed.position].name
        yield from self._arguments(tags[0].name, function.path, position, keyword, steps, seen)

    def _arguments(
        self, name: str, defined_in: str, position: int, keyword: str, steps: Origin, seen: dict[str, None]
    ) -> Iterator[Values]:
        """What the calls of a macro or a tag pass for one parameter."""
        paths, question = self._outlines.holding(name), f"{defined_in} {name} {keyword}"
        if len(paths) > MOST_USERS or question in seen:
            yield ANYTHING
            return
        seen[question] = None
        for path in paths:
            for use in self._outlines.of(path).uses:
                found = self._code.derived(Callees).find(path, use) if use.name == name else None
                if isinstance(found, Found) and found.place.path == defined_in:
                    start = use.origins.get(position) or use.origins.get(keyword, UNTRACED)
                    yield from self._values(path, extended(start, *steps), seen)

    def _follow(self, values: Values, steps: list[str], dialect: Dialect) -> Values:
        for step in steps:
            values = union(self._step(value, step, dialect) for value in values if value is not NULL)
        return values

    def _step(self, value: Value, step: str, dialect: Dialect) -> Values:
        resolver = self._resolver
        if step == ELEMENT:
            return resolver.elements((value,))
        if step == CALLED:
            return self._result(value)
        if isinstance(value, Container) and value.shape is Shape.MAPPING and step not in ("items", "keys", "values"):
            return ANYTHING
        found = resolver.member((value,), step)
        if found.absent:
            return ANYTHING
        if dialect is Dialect.JINJA:
            return found.values
        # Django calls whatever can be called.
        return union(self._result(each) if _is_callable(each) else (each,) for each in found.values)

    def _result(self, callee: Value) -> Values:
        if isinstance(callee, External) and callee.rows:
            method = callee.name.rpartition(".")[2]
            if method in ONE_ROW:
                return callee.rows.elements
            return (External(f"{callee.name}()", callee.rows),) if method in SAME_ROWS else ANYTHING
        return self._resolver.results((callee,))

    def _users_of(self, path: str) -> tuple[list[tuple[Rendering, Context]], list[tuple[str, Inclusion]]] | None:
        if path not in self._users:
            names = self._folders.names_of(path)
            paths = sorted(
                {each for name in names for word in name_words(name) for each in self._code.containing(word)}
            )
            self._users[path] = self._find_users(path, names, paths)
        return self._users[path]

    def _find_users(
        self, path: str, names: list[str], holding: list[str]
    ) -> tuple[list[tuple[Rendering, Context]], list[tuple[str, Inclusion]]] | None:
        code = self._code
        # The word table cannot tell `shop/cart.html` from a file that merely has those words.
        marks = [*names, *name_words(path)[1:], f"./{path.rpartition('/')[2]}"]
        product = [each for each in holding if not code.is_test(each)]
        paths = code.sift(product, lambda text: any(mark in text for mark in marks))
        if len(paths) > MOST_USERS:
            return None
        files = code.load(each for each in paths if each.endswith(".py"))
        renderings = [each for file in files for each in self._renderings.of(file) if each.name in names]
        inclusions = [
            (user, inclusion)
            for user in filter(self._outlines.is_template, paths)
            for inclusion in self._outlines.of(user).inclusions
            if self._outlines.name_in(user, inclusion) in names
        ]
        return [(each, self._renderings.context_of(each)) for each in renderings], inclusions


def _is_callable(value: Value) -> bool:
    if isinstance(value, Container):
        return value.shape is Shape.CALLABLE
    if isinstance(value, External):
        return value.name.rpartition(".")[2] in ONE_ROW | SAME_ROWS if value.rows else not value.name.endswith("()")
    return isinstance(value, Function)
