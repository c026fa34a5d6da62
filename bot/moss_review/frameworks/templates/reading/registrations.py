"""Where Python code registers a tag, filter, test or global for templates.

Django keeps them in *libraries*: modules under `templatetags/`, which a template must `load` unless the settings list
them as *builtins*. Jinja keeps them in one environment, and any module may add to it.
"""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from moss_review.frameworks.support.classes import truth_of
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.frameworks.templates.reading.contexts import ContextReader, is_item_read
from moss_review.frameworks.templates.reading.folders import entries_named, python_files_with
from moss_review.languages.documents.template.outline import UseKind
from moss_review.model.facts import OPAQUE, Call, Collection, ExprId, Member, Role, Shape
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase

LIBRARY = Names(r"django.template(.library)?.Library().\w+")
DJANGO_METHODS = ("filter", "tag", "simple_tag", "inclusion_tag", "simple_block_tag")
FLASK_METHODS = {
    f"{prefix}template_{word}": kind
    for prefix in ("", "app_", "add_", "add_app_")
    for word, kind in (("filter", UseKind.FILTER), ("test", UseKind.TEST), ("global", UseKind.GLOBAL))
}
PROCESSORS = ("context_processor", "app_context_processor")
TABLES = {"filters": UseKind.FILTER, "tests": UseKind.TEST, "globals": UseKind.GLOBAL}
ENVIRONMENT = Names(r"(jinja2|flask|quart|starlette|fastapi).\S+")


class Registration(Struct, frozen=True):
    kind: UseKind
    name: str
    """Empty where it is computed."""
    place: Place
    function: Symbol | None = None
    filled: int | None = None
    """How many leading parameters the engine fills itself. None if a use's arguments do not go to the function."""


def library_name(path: str) -> str | None:
    _, found, rest = f"/{path}".rpartition("/templatetags/")
    name = rest.removesuffix(".py").removesuffix("__init__").strip("/").replace("/", ".")
    return name if found and name and path.endswith(".py") else None


class Registrations:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._found: dict[SourceFile, list[Registration]] = {}

    def of(self, file: SourceFile) -> list[Registration]:
        if file not in self._found:
            self._found[file] = [*self._for_django(file), *self._for_flask(file), *self._in_tables(file)]
        return self._found[file]

    def is_open(self, library: SourceFile) -> bool:
        """Whether a library may hold more than its own file shows."""
        bindings = library.module.definition.bindings.get("register", [])
        if len(bindings) != 1 or not isinstance(library[bindings[0].value], Call) or library.facts.damaged:
            return True
        mentions = list(library.references_to("register"))
        is_handed_on = any(
            each.role is not Role.OWNER or library.name_of(index + 1) not in DJANGO_METHODS for index, each in mentions
        )
        is_filled_elsewhere = library.path.endswith("/__init__.py")
        return is_handed_on or is_filled_elsewhere or any(not each.name for each in self.of(library))

    @cached_property
    def libraries(self) -> dict[str, list[str]]:
        """The paths of the repository's own, by the name that loads them."""
        found: dict[str, list[str]] = {}
        for path in self._code.paths:
            if "templatetags/" in path and (name := library_name(path)):
                found.setdefault(name, []).append(path)
        for file, listed in self._options("libraries"):
            for key, value in zip(listed.keys, listed.items, strict=False):
                found[text_of(file, key) or ""] = self._module_paths(file, text_of(file, value))
        return found

    @cached_property
    def builtins(self) -> list[str | None]:
        """The paths of the libraries that need no `load`. None stands for one that we cannot read."""
        modules = [(file, name) for file, name in self._builtin_modules() if not name.startswith("django.")]
        listed = [self._module_paths(file, name) for file, name in modules]
        # Some packages add their own when they start, and so may a project.
        is_open = any(self._code.containing(word) for word in ("django_cotton", "add_to_builtins", "template_builtins"))
        return [paths[0] if paths else None for paths in listed] + ([None] if is_open else [])

    @cached_property
    def django_builtins(self) -> list[str]:
        """The libraries of Django's own that the settings make builtins."""
        return [name.rpartition(".")[2] for _, name in self._builtin_modules() if name.startswith("django.")]

    def _builtin_modules(self) -> list[tuple[SourceFile, str]]:
        return [(file, text_of(file, item) or "") for file, each in self._options("builtins") for item in each.items]

    def _options(self, name: str) -> Iterator[tuple[SourceFile, Collection]]:
        for file in python_files_with(self._code, name, "OPTIONS"):
            given = [file[each] for each in entries_named(file, name)]
            for each in given:
                yield file, each if isinstance(each, Collection) else Collection(Shape.SEQUENCE, [OPAQUE])

    def _module_paths(self, file: SourceFile, name: str | None) -> list[str]:
        found = self._code.language(file).modules.find_module(self._code, file.path, name) if name else ()
        return [path for module in found if isinstance(module, Module) for path in module.paths]

    def _uses_of(self, file: SourceFile, *methods: str) -> Iterator[tuple[ExprId, Member, Call | None, Symbol | None]]:
        """Each mention of these methods, with its call and the function that it decorates, where it has them."""
        for method in methods:
            for index, mention in file.references_to(method):
                call = file[mention.context] if mention.role is Role.CALLED else None
                applied = mention.context if call else index
                if isinstance(mention, Member):
                    yield index, mention, call if isinstance(call, Call) else None, _decorated_by(file, applied)

    def _function(self, file: SourceFile, expr: ExprId) -> Symbol | None:
        return next(iter(self._code.resolver(file).lookup(file, expr).symbols), None)

    def _registered(
        self, file: SourceFile, mention: Member, given: list[ExprId], function: Symbol | None
    ) -> tuple[str, Place, Symbol | None]:
        """Of the arguments, a string is the name and anything else the function, whatever their order."""
        names = [name for each in given if (name := text_of(file, each))]
        others = [each for each in given if not text_of(file, each)]
        if function:
            own_name = "" if others else function.name
        else:
            function = self._function(file, others[-1]) if others else None
            own_name = file.name_of(others[0]) if len(others) == 1 else ""
        return next(iter(names), own_name), Place.at(file, mention), function

    def _for_django(self, file: SourceFile) -> Iterator[Registration]:
        if "register" not in file.module.definition.bindings:
            return
        for index, mention, call, function in self._uses_of(file, *DJANGO_METHODS):
            if file.name_of(mention.owner) != "register" or qualified_name(self._code, file, index) not in LIBRARY:
                continue
            kind = UseKind.FILTER if mention.name == "filter" else UseKind.TAG
            keywords = call.keywords if call else {}
            given = call.arguments[mention.name == "inclusion_tag" :] if call else []
            given = given + [keywords[each] for each in ("name", "func", "filter_func") if each in keywords]
            if mention.name == "inclusion_tag" and not function and mention.role is Role.CALLED:
                given += _applied_to(file, mention.context)
            name, place, function = self._registered(file, mention, given, function)
            takes_context = truth_of(file, keywords.get("takes_context", OPAQUE))
            filled: int | None = 1 if kind is UseKind.FILTER or takes_context else 0
            if mention.name in ("tag", "simple_block_tag") or "needs_autoescape" in keywords:
                filled = None
            yield Registration(kind, name, place, function, filled)

    def _for_flask(self, file: SourceFile) -> Iterator[Registration]:
        """These methods' names are Flask's alone, and an application made by a factory has no type that we know."""
        for _, mention, call, function in self._uses_of(file, *FLASK_METHODS):
            kind = FLASK_METHODS[mention.name]
            given = [*call.arguments, *call.keywords.values()] if call else []
            name, place, function = self._registered(file, mention, given, function)
            # Decorators such as `pass_context` make Jinja pass more.
            is_plain = function and len(function.definition.decorators) <= (not mention.name.startswith("add_"))
            yield Registration(kind, name, place, function, int(kind is not UseKind.GLOBAL) if is_plain else None)
        for _, _, call, function in self._uses_of(file, *PROCESSORS):
            function = function or (self._function(file, call.argument(0, "f")) if call else None)
            if function:
                reader = ContextReader(self._code)
                reader.add_returned(function)
                yield from self._entries(UseKind.GLOBAL, reader)

    def _in_tables(self, file: SourceFile) -> Iterator[Registration]:
        """`env.filters["money"] = money` and `env.globals.update(...)`."""
        updates = None
        for index, mention, _, _ in self._uses_of(file, *TABLES):
            if mention.role not in (Role.INDEXED, Role.OWNER) or not self._is_environment(file, mention.owner):
                continue
            kind = TABLES[mention.name]
            if mention.role is Role.INDEXED and not is_item_read(file, index):
                function = self._function(file, _start_of(file, index) - 1)
                yield Registration(kind, text_of(file, index + 1) or "", Place.at(file, mention), function)
            updates = updates or {call.target: call for _, call in calls_named(file, "update")}
            if mention.role is Role.OWNER and (call := updates.get(index + 1)):
                reader = ContextReader(self._code)
                reader.add_keywords(file, call)
                for mapping in call.arguments:
                    reader.add_mapping(file, mapping)
                yield from self._entries(kind, reader)
                if reader.context.is_open:
                    yield Registration(kind, "", Place.at(file, mention))

    def _is_environment(self, file: SourceFile, expr: ExprId) -> bool:
        name = qualified_name(self._code, file, expr)
        return name in ENVIRONMENT or (not name and file.name_of(expr).endswith(("env", "environment")))

    def _entries(self, kind: UseKind, reader: ContextReader) -> Iterator[Registration]:
        for name, entries in reader.context.entries.items():
            file, line = entries[0].value.file, entries[0].line
            yield Registration(kind, name, Place(file.path, line, line), self._function(file, entries[0].value.expr))


def _decorated_by(file: SourceFile, decorator: ExprId) -> Symbol | None:
    return next((each for each in file.symbols if decorator in each.definition.decorators), None)


def _applied_to(file: SourceFile, index: ExprId) -> list[ExprId]:
    """`show` in `register.inclusion_tag("a.html")(show)`."""
    first = file[index]
    second = file[first.context] if isinstance(first, Call) and first.role is Role.CALLED else None
    return second.arguments if isinstance(second, Call) else []


def _start_of(file: SourceFile, index: ExprId) -> ExprId:
    """The first name of a dotted path. What is assigned to an item of it is the expression before."""
    while isinstance(step := file[index], Member):
        index = step.owner
    return index
