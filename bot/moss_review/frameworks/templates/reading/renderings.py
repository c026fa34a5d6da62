"""Where Python code names a template, and with which context it renders it.

A *rendering* is one string that names a template. It is certain where the string reaches a framework: in a call, in
a view's attribute, or through a *helper*, a function of the repository that passes a parameter on to such a call.

    def page(request, name, data):  return render(request, name, data)     a helper
    def cart(request):              return page(request, "cart.html", {})  a rendering of `cart.html`

Any other string that has the look of a template's name is a likely one.
"""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from moss_review.frameworks.support.classes import attribute
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.frameworks.templates.reading.contexts import Context, ContextReader, HelperCall, parameter_behind
from moss_review.frameworks.templates.reading.views import implied_template, is_view
from moss_review.model.facts import (
    Call,
    Collection,
    Combined,
    Either,
    ExprId,
    Kind,
    Member,
    Name,
    Role,
    Shape,
    Text,
    Typed,
)
from moss_review.model.links import Certainty, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of


class Renderer(Struct, frozen=True):
    """A library function, and where it takes the template. A context follows it, or is made of the keywords."""

    names: Names
    position: int
    keyword: str
    takes_keywords: bool = False


STARLETTE = r"(starlette|fastapi).templating.Jinja2Templates()"
LOADER = r"django.template(.loader)?"
RENDERERS = (
    Renderer(Names("django.shortcuts.render"), 1, "template_name"),
    Renderer(Names(rf"{LOADER}.render_to_string", "django.shortcuts.render_to_response"), 0, "template_name"),
    Renderer(Names(rf"{LOADER}.(get|select)_template"), 0, "template_name"),
    Renderer(Names("django.template.response.TemplateResponse"), 1, "template"),
    Renderer(Names("django.template.response.SimpleTemplateResponse"), 0, "template"),
    Renderer(Names(r"django.template(.library)?.Library().inclusion_tag"), 0, "filename"),
    Renderer(Names("(flask|quart)(.templating)?.(render|stream)_template"), 0, "template_name_or_list", True),
    Renderer(Names("flask(.helpers)?.get_template_attribute"), 0, "template_name", True),
    Renderer(Names("flask_themes2?.render_theme_template"), 1, "template_name", True),
    # Starlette has put the request first, and still takes the older order.
    Renderer(Names(rf"{STARLETTE}.TemplateResponse"), 0, "name"),
    Renderer(Names(rf"{STARLETTE}.TemplateResponse"), 1, "name"),
    Renderer(Names(rf"(jinja2.\S+|{STARLETTE}\S*|flask.\S+.jinja_env).(get|select|get_or_select)_template"), 0, "name"),
    Renderer(Names("aiohttp_jinja2.(template|render_template|render_string)"), 0, "template_name"),
)
LAST_NAMES = """render render_to_string render_to_response get_template select_template get_or_select_template
    TemplateResponse SimpleTemplateResponse inclusion_tag render_template stream_template get_template_attribute
    render_theme_template render_string""".split()
SUFFIXES = ("html", "jinja", "jinja2", "j2", "txt", "xml")
DEEPEST = 3


class Rendering(Struct, frozen=True):
    name: str
    file: SourceFile
    expr: ExprId
    """The string, or where no string names it, what implies it."""
    place: Place
    certainty: Certainty
    call: ExprId = 0
    """The library call that takes it, which is in the last helper if there are any."""
    renderer: Renderer | None = None
    helpers: tuple[HelperCall, ...] = ()
    view: Symbol | None = None

    @property
    def owner(self) -> Symbol:
        return self.view or self.file.symbol_at(self.place.line)


class Renderings:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._found: dict[SourceFile, list[Rendering]] = {}

    def of(self, file: SourceFile) -> list[Rendering]:
        if file not in self._found:
            found: dict[ExprId, list[Rendering]] = {}
            for each in (*self._in_calls(file), *self._in_views(file)):
                found.setdefault(each.expr, []).append(each)
            if file.path in self._with_suffixes:
                for index, text in file.each(Text, file.module.expressions):
                    if index not in found and _looks_like_a_name(text.value):
                        found[index] = self._of_loose_string(file, index, text)
            self._found[file] = [each for group in found.values() for each in group]
        return self._found[file]

    def context_of(self, rendering: Rendering) -> Context:
        reader = ContextReader(self._code, rendering.helpers)
        file = rendering.helpers[-1].callee.symbol.file if rendering.helpers else rendering.file
        call = file[rendering.call]
        if rendering.view:
            self._add_view(reader, rendering.view)
            if isinstance(call, Call) and "extra_context" in call.keywords:
                reader.add_mapping(file, call.keywords["extra_context"])
        elif isinstance(call, Call) and rendering.renderer:
            self._add_call(reader, file, rendering.call, call, rendering.renderer)
        else:
            reader.context.is_open = True
        return reader.context

    # Names

    @cached_property
    def _with_suffixes(self) -> set[str]:
        return {path for suffix in SUFFIXES for path in self._code.containing(suffix)}

    def _taken(self, file: SourceFile) -> Iterator[tuple[ExprId, Renderer, ExprId]]:
        """Each library call that takes a template, with the argument for it."""
        for index, call in calls_named(file, *LAST_NAMES):
            callee = qualified_name(self._code, file, call.target)
            for renderer in RENDERERS:
                if callee in renderer.names and (given := call.argument(renderer.position, renderer.keyword)):
                    yield index, renderer, given

    def _in_calls(self, file: SourceFile) -> Iterator[Rendering]:
        for index, renderer, given in self._taken(file):
            for expr, text, certainty in _strings(file, given):
                yield Rendering(text.value, file, expr, Place.at(file, text), certainty, index, renderer)

    def _in_views(self, file: SourceFile) -> Iterator[Rendering]:
        for index, call in calls_named(file, "as_view"):
            method, given = file[call.target], call.keywords.get("template_name")
            views = self._code.resolver(file).values(file, method.owner) if given and isinstance(method, Member) else ()
            view = next((each.symbol for each in views if isinstance(each, Class)), None)
            for expr, text, certainty in _strings(file, given or 0):
                yield Rendering(text.value, file, expr, Place.at(file, text), certainty, index, view=view)
        for field in file.symbols:
            cls = field.parent
            if field.kind is not Kind.FIELD or not cls or not field.definition.results:
                continue
            value = field.definition.results[0]
            if field.name == "template_name" and is_view(self._code, cls):
                for expr, text, certainty in _strings(file, value):
                    yield Rendering(text.value, file, expr, Place.at(file, text), certainty, view=cls)
            elif field.name in ("model", "queryset") and (name := implied_template(self._code, cls)):
                yield Rendering(name, file, value, Place.of(cls), Certainty.LIKELY, view=cls)

    def _of_loose_string(self, file: SourceFile, index: ExprId, text: Text) -> list[Rendering]:
        place, call = Place.at(file, text), file[text.context] if text.role is Role.ARGUMENT else None
        label = text.alias
        if isinstance(call, Call):
            for helpers, inner, renderer in self._through_helpers(file, call, index, 0):
                return [Rendering(text.value, file, index, place, Certainty.CERTAIN, inner, renderer, helpers)]
            keywords = [name for name, value in call.keywords.items() if value == index]
            label = f"{file.name_of(call.target)} {''.join(keywords)}"
        is_likely = "/" in text.value or "template" in label.lower() or "render" in label
        if self._code.is_test(file.path):
            is_likely = label.startswith("assertTemplateUsed")
        if not is_likely or is_kind(file.path, PathKind.MIGRATION) or index in _parts_in(file, index):
            return [Rendering(text.value, file, index, place, Certainty.POSSIBLE)]
        return [Rendering(text.value, file, index, place, Certainty.LIKELY)]

    def _through_helpers(
        self, file: SourceFile, call: Call, given: ExprId, depth: int
    ) -> Iterator[tuple[tuple[HelperCall, ...], ExprId, Renderer]]:
        """The library calls that an argument reaches unchanged, each with the calls on the way."""
        callees = self._code.resolver(file).callees(file, call)
        if len(callees) != 1 or not isinstance(callees[0], Function) or depth > DEEPEST:
            return
        caller, helper = HelperCall(file, call, callees[0]), callees[0].symbol

        def is_it(expr: ExprId) -> bool:
            parameter = parameter_behind(helper.file, expr)
            return bool(parameter and parameter.function == helper.index and caller.given(parameter.position) == given)

        for index, renderer, taken in self._taken(helper.file):
            if is_it(taken):
                yield (caller,), index, renderer
        for _, inner in helper.file.calls(helper):
            for argument in filter(is_it, (*inner.arguments, *inner.keywords.values())):
                for callers, index, renderer in self._through_helpers(helper.file, inner, argument, depth + 1):
                    yield (caller, *callers), index, renderer

    # Contexts

    def _add_view(self, reader: ContextReader, view: Symbol) -> None:
        method, extra = (attribute(self._code, view, name) for name in ("get_context_data", "extra_context"))
        for each in filter(None, (method, extra)):
            reader.add_returned(each)
        # A plain `View` renders in a method of its own, which may be inherited.
        for owner in self._code.inheritance.own_ancestors(view):
            for index, renderer, given in self._taken(owner.file):
                call = owner.file[index]
                is_own = owner.file.name_of(given) in ("template_name", "get_template_name", "get_template_names")
                if is_own and index in owner.expressions and isinstance(call, Call):
                    self._add_call(reader, owner.file, index, call, renderer)

    def _add_call(self, reader: ContextReader, file: SourceFile, index: ExprId, call: Call, renderer: Renderer) -> None:
        name = file.name_of(call.target)
        if renderer.takes_keywords:
            reader.add_keywords(file, call, (renderer.keyword,))
        elif name == "inclusion_tag":
            functions = [each for each in file.symbols if index in each.definition.decorators]
            reader.context.is_open |= not functions
            for function in functions:
                reader.add_returned(function)
        elif name.endswith(("get_template", "select_template")):
            self._add_later_calls(reader, file, index, call)
        elif given := call.argument(renderer.position + 1, "context"):
            reader.add_mapping(file, given)
        else:
            reader.context.is_open |= bool(call.spreads)

    def _add_later_calls(self, reader: ContextReader, file: SourceFile, index: ExprId, loading: Call) -> None:
        """The `render` calls on a template that was loaded first."""
        calls = []
        for _, call in calls_named(file, "render", "render_async"):
            method = file[call.target]
            owner = file[method.owner] if isinstance(method, Member) else None
            if isinstance(method, Member) and isinstance(owner, Name):
                if any(each.value == index for each in bindings_of(file, method.owner, owner)[1]):
                    calls.append(call)
            elif owner is loading:
                calls.append(call)
        reader.context.is_open |= not calls
        for call in calls:
            if given := call.argument(0, "context"):
                reader.add_mapping(file, given)
            reader.add_keywords(file, call, ("context",))


def _looks_like_a_name(text: str) -> bool:
    stem, _, suffix = text.rpartition(".")
    return suffix in SUFFIXES and stem[:1].isalnum() | stem.startswith("_") and not set(stem) & set(" \n:%{*")


def _parts_in(file: SourceFile, start: ExprId) -> set[ExprId]:
    """The expressions just after `start` that are only a piece of a path, or one of several candidates."""
    nearby = range(start, start + 20)
    parts = {part for _, each in file.each(Combined, nearby) for part in each.parts}
    lists = [each for _, each in file.each(Collection, nearby) if each.shape is not Shape.MAPPING]
    return parts | {item for each in lists if len(each.items) > 1 for item in each.items}


def _strings(file: SourceFile, expr: ExprId, depth: int = 0) -> Iterator[tuple[ExprId, Text, Certainty]]:
    """The strings that an expression may be. Of a list, the framework takes the first that exists."""
    match found := file[expr]:
        case _ if depth > DEEPEST:
            return
        case Text() if text_of(file, expr):
            yield expr, found, Certainty.CERTAIN
        case Typed():
            yield from _strings(file, found.value, depth + 1)
        case Name():
            for binding in bindings_of(file, expr, found)[1]:
                if not binding.stores:
                    yield from _strings(file, binding.value, depth + 1)
        case Either():
            for option in found.options:
                yield from _strings(file, option, depth + 1)
        case Collection():
            for item in found.items:
                for index, text, _ in _strings(file, item, depth + 1):
                    yield index, text, Certainty.POSSIBLE
