"""Turns what the other modules find into the graph's links."""

from collections.abc import Iterator

from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.routing.keys import ENDPOINTS, blueprint_of
from moss_review.frameworks.support.keys import link_at
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.frameworks.templates.links import STATIC_FILES, TEMPLATES
from moss_review.frameworks.templates.reading.attributes import TemplateAttribute, attributes_in, member_of
from moss_review.frameworks.templates.reading.callees import Callees, Found
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.registrations import Registrations
from moss_review.frameworks.templates.reading.renderings import Renderings
from moss_review.frameworks.templates.reading.variables import Variables
from moss_review.languages.documents.template.outline import Dialect, Read, TemplateUse, UseKind
from moss_review.model.facts import Kind
from moss_review.model.links import Basis, Certainty, Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

STATIC = Names("django.templatetags.static.static")
BUILDING_URLS = ("url_for", "request.url_for")


def from_python(code: Codebase, file: SourceFile) -> Iterator[Link]:
    for each in code.derived(Renderings).of(file):
        yield Link(each.owner, Key(TEMPLATES.name, each.name), LinkKind.CALL, each.certainty, each.place, each.expr)
    for _, call in calls_named(file, "static"):
        given = call.argument(0, "path")
        if (name := text_of(file, given)) and qualified_name(code, file, call.target) in STATIC:
            yield link_at(file, given, Key(STATIC_FILES, name))


def to_keys(code: Codebase, file: SourceFile) -> Iterator[Link]:
    outlines = code.derived(Outlines)
    outline = outlines.of(file.path)
    for inclusion in outline.inclusions:
        key = Key(TEMPLATES.name, outlines.name_in(file.path, inclusion))
        certainty = Certainty.POSSIBLE if inclusion.is_optional else Certainty.CERTAIN
        yield _link(file, inclusion.line, key, certainty, LinkKind.CALL)
    for use in outline.uses:
        if named := _key_in_use(use, outline.dialect):
            # With `as`, Django keeps quiet about a route that it cannot find.
            yield _link(file, use.line, named, Certainty.LIKELY if use.is_stored else Certainty.CERTAIN)
    yield from _to_own_blueprint(code, file)
    for read in outline.reads:
        if setting := _setting_in(read, outline.dialect):
            yield _link(file, read.line, setting, Certainty.LIKELY)


def _to_own_blueprint(code: Codebase, file: SourceFile) -> Iterator[Link]:
    """`url_for(".cart")` means the blueprint of the view that renders the template."""
    calls = [(use, name) for use, name in _url_calls(code, file.path) if name.startswith(".") and name != ".static"]
    if not calls:
        return
    renderings, is_complete = code.derived(Variables).all_renderings_of(file.path)
    knowledge = code.derived(Knowledge)
    blueprints = {blueprint_of(each.owner, knowledge.declared_in(each.file.path)) for each in renderings}
    known = sorted(each for each in blueprints if each is not None)
    if len(known) > 1:
        # A condition may keep each call to its own blueprint.
        certainty = Certainty.POSSIBLE
    elif is_complete and None not in blueprints and all(each.certainty is Certainty.CERTAIN for each in renderings):
        certainty = Certainty.CERTAIN
    else:
        certainty = Certainty.LIKELY
    for use, name in calls:
        for blueprint in known:
            yield _link(file, use.line, Key(ENDPOINTS.name, blueprint + name[1:]), certainty)


def _url_calls(code: Codebase, path: str) -> list[tuple[TemplateUse, str]]:
    """Jinja's calls of `url_for`, each with the endpoint as written."""
    uses = [use for use in code.derived(Outlines).of(path).uses if use.kind is UseKind.GLOBAL and use.name == "url_for"]
    return [(use, use.arguments[0]) for use in uses if use.arguments and use.arguments[0]]


def url_keywords(code: Codebase, link: Link) -> frozenset[str] | None:
    """What the `url_for` that makes a link passes. None if that is hidden, or the project has its own `url_for`."""
    assert isinstance(link.target, Key)
    path, endpoint = link.place.path, link.target.name
    spellings = (endpoint, f".{endpoint.rpartition('.')[2]}")
    uses = [use for use, name in _url_calls(code, path) if use.line == link.place.line and name in spellings]
    if len(uses) != 1 or not uses[0].is_called or isinstance(code.derived(Callees).find(path, uses[0]), Found):
        return None
    return frozenset(uses[0].keywords)


def _link(
    file: SourceFile, line: int, target: Symbol | Key, certainty: Certainty, kind: LinkKind = LinkKind.REFERENCE
) -> Link:
    return Link(file.module, target, kind, certainty, Place(file.path, line, line))


def _key_in_use(use: TemplateUse, dialect: Dialect) -> Key | None:
    name = use.arguments[0] if use.arguments else None
    if not name or use.kind not in (UseKind.TAG, UseKind.GLOBAL):
        return None
    if use.name == "static":
        return Key(STATIC_FILES, name)
    if use.name == "url":
        return Key("url-name", name)
    if use.name not in BUILDING_URLS or dialect is not Dialect.JINJA or name.startswith("."):
        return None
    if name.rpartition(".")[2] == "static":
        path = use.keywords.get("filename") or use.keywords.get("path")
        return Key(STATIC_FILES, path.lstrip("/")) if path else None
    return Key("endpoint", name)


def _setting_in(read: Read, dialect: Dialect) -> Key | None:
    if not read.is_free or len(read.names) < 2 or not read.names[1].isupper():
        return None
    if read.names[0] == "settings":
        return Key("setting", read.names[1])
    return Key("config-key", read.names[1]) if read.names[0] == "config" and dialect is Dialect.JINJA else None


def _registered_names(code: Codebase, symbol: Symbol) -> set[str]:
    if not symbol.is_callable:
        return set()
    return {each.name for each in code.derived(Registrations).of(symbol.file) if each.function is symbol and each.name}


def templates_naming(code: Codebase, symbol: Symbol) -> list[str]:
    is_readable = symbol.is_member and not symbol.name.startswith("__") and not code.is_test(symbol.path)
    names = {symbol.name} if is_readable else _registered_names(code, symbol)
    return [path for name in sorted(names) for path in code.derived(Outlines).holding(name)]


def to_symbols(code: Codebase, file: SourceFile, target: Symbol | None) -> Iterator[Link]:
    """With no target, all those that are traced."""
    names = _registered_names(code, target) if target else None
    for use in code.derived(Outlines).of(file.path).uses:
        found = code.derived(Callees).find(file.path, use) if names is None or use.name in names else None
        function = found.registration.function if isinstance(found, Found) and found.registration else None
        if function and target in (None, function):
            yield _link(file, use.line, function, Certainty.CERTAIN, LinkKind.CALL)
    if target is None or target.is_member:
        for attribute in attributes_in(code, file.path, target.name if target else None):
            yield from _member_links(code, file, attribute, target)


def _member_links(
    code: Codebase, file: SourceFile, attribute: TemplateAttribute, target: Symbol | None
) -> Iterator[Link]:
    classes, is_complete = attribute.owners(code)
    members = {each.address: each for cls in classes for each in member_of(code, cls, attribute.name).symbols}
    certainty = Certainty.CERTAIN if is_complete and len(members) == 1 else Certainty.LIKELY
    line = attribute.read.line
    for member in members.values():
        if target is None or member.address == target.address:
            yield _link(file, line, target or member, certainty, _kind_for(member))
    owner = target.parent if target else None
    if not target or not owner or target.address in members:
        return
    if not set(classes).isdisjoint(code.inheritance.own_ancestors(owner)):
        certainty, basis = Certainty.LIKELY, Basis.OVERRIDE
    elif not is_complete:
        certainty = Certainty.LIKELY if attribute.is_named_after(owner) else Certainty.POSSIBLE
        basis = Basis.UNKNOWN_RECEIVER
    else:
        return
    yield Link(file.module, target, _kind_for(target), certainty, Place(file.path, line, line), basis=basis)


def _kind_for(member: Symbol) -> LinkKind:
    return LinkKind.CALL if member.kind is Kind.METHOD else LinkKind.REFERENCE
