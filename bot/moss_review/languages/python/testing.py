"""Which Python code is a test, and which fixture pytest gives it."""

import re
from posixpath import dirname, join

from moss_review.languages.language import Resolving
from moss_review.model.facts import OPAQUE, Call, Injected, Kind, Text, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_THERE, Container, Function, Lookup, Values, union

TEST_FILE = re.compile(r"(^|/)(tests?|testing|__tests__|\w+_tests)/|(^|/)(test_[^/]*|[^/]*_tests?|tests|conftest)\.py$")
COLLECTED_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")


def is_test_file(path: str) -> bool:
    return bool(TEST_FILE.search(path))


def is_test(symbol: Symbol) -> bool:
    is_function = symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.is_local
    return (
        is_function and symbol.name.startswith("test") and not fixture_name(symbol) and not symbol.has(Trait.PROPERTY)
    )


def fixture_name(symbol: Symbol) -> str:
    """The name under which tests ask for it. Empty if it is not a fixture."""
    file = symbol.file
    for decorator in symbol.definition.decorators:
        if file.name_of(decorator) in ("fixture", "yield_fixture"):
            options = file[decorator]
            given = file[options.keywords.get("name", OPAQUE)] if isinstance(options, Call) else None
            return given.value if isinstance(given, Text) else symbol.name
    return ""


def fixture(resolver: Resolving, file: SourceFile, reference: Injected) -> Lookup:
    asker = file.symbols[reference.scope]
    found = _visible_fixtures(resolver, asker, reference.name)
    is_visible = bool(found)
    if not is_visible:
        # A plugin's fixtures are visible everywhere, and we cannot tell which files are plugins.
        paths = set(resolver.files.containing(reference.name)) & set(resolver.files.containing("fixture"))
        plugins = [
            resolver.files.source(path)
            for path in sorted(paths)
            if not COLLECTED_FILE.search(path) and not path.endswith("conftest.py")
        ]
        found = [symbol for plugin in plugins if plugin for symbol in _declared(plugin.module, reference.name)]
    if not found:
        return NOT_THERE
    return Lookup(union(_provided(resolver, symbol) for symbol in found), tuple(found), partial=len(found) > 1)


def _visible_fixtures(resolver: Resolving, asker: Symbol, name: str) -> list[Symbol]:
    scopes = [
        scope
        for outer in asker.enclosing()
        if outer.kind is Kind.CLASS
        for scope in resolver.ancestors(outer)
        if isinstance(scope, Symbol)
    ]
    scopes.append(asker.file.module)
    folder = asker.path
    while folder:
        folder = dirname(folder)
        if conftest := resolver.files.source(join(folder, "conftest.py")):
            scopes.append(conftest.module)
    for scope in scopes:
        candidates = _declared(scope, name)
        if not candidates and (imported := resolver.scope_member(scope, name)):
            candidates = [symbol for symbol in imported.symbols if fixture_name(symbol)]
        # A fixture that asks for its own name gets the one that it overrides.
        if candidates := [symbol for symbol in candidates if symbol is not asker]:
            return candidates[-1:]
    return []


def _declared(scope: Symbol, name: str) -> list[Symbol]:
    return [child for child in scope.children if child.definition.decorators and fixture_name(child) == name]


def _provided(resolver: Resolving, symbol: Symbol) -> Values:
    values = resolver.results((Function(symbol),))
    if not symbol.has(Trait.GENERATOR, Trait.ASYNC):
        return values
    return union(value.parts[0] if isinstance(value, Container) else (value,) for value in values)
