"""Which fixture pytest gives to a test."""

import re
from posixpath import dirname, join

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import applied_name, text_of, with_aliases
from moss_review.languages.python.testing import COLLECTED_FILE
from moss_review.model.facts import OPAQUE, Call, ExprId, Injected, Kind, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_THERE, Container, External, Function, Lookup, Values, union

DECORATORS = ("fixture", "yield_fixture")
BUILT_IN = {
    "monkeypatch": "pytest.MonkeyPatch()",
    **{f"{scope}mocker": "pytest_mock.MockerFixture()" for scope in ("", "class_", "module_", "package_", "session_")},
}
"""The fixtures of pytest and its plug-ins whose values other parts ask about."""


class Fixtures(Framework):
    def other_names(self, symbol: Symbol) -> list[str]:
        name = self._name(symbol)
        return [name] if name else []

    def injected(self, file: SourceFile, reference: Injected) -> Lookup:
        found = self._visible(file.symbols[reference.scope], reference.name) or self._of_plugins(reference.name)
        if not found:
            return Lookup((External(BUILT_IN[reference.name]),)) if reference.name in BUILT_IN else NOT_THERE
        return Lookup(union(map(self._provided, found)), tuple(found), partial=len(found) > 1)

    def _name(self, symbol: Symbol) -> str:
        """The name under which tests ask for it. Empty if it is not a fixture."""
        file = symbol.file
        for decorator in symbol.definition.decorators:
            if self._makes_fixture(file, decorator):
                options = file[decorator]
                given = text_of(file, options.keywords.get("name", OPAQUE)) if isinstance(options, Call) else None
                return given or symbol.name
        return ""

    def _makes_fixture(self, file: SourceFile, decorator: ExprId) -> bool:
        """Projects wrap pytest's decorator in one of their own, so only another library's is ruled out."""
        if file.name_of(decorator) not in with_aliases(file, DECORATORS):
            return False
        name = applied_name(self.code, file, decorator)
        return not name or "pytest" in name

    def _visible(self, asker: Symbol, name: str) -> list[Symbol]:
        resolver = self.code.resolver(asker.file)
        classes = [outer for outer in asker.enclosing() if outer.kind is Kind.CLASS]
        scopes = [scope for cls in classes for scope in resolver.ancestors(cls) if isinstance(scope, Symbol)]
        scopes.append(asker.file.module)
        folder = asker.path
        while folder:
            folder = dirname(folder)
            if conftest := self.code.source(join(folder, "conftest.py")):
                scopes.append(conftest.module)
        for scope in scopes:
            candidates = self._declared(scope, name)
            if not candidates and (imported := resolver.scope_member(scope, name)):
                candidates = [symbol for symbol in imported.symbols if self._name(symbol)]
            # A fixture that asks for its own name gets the one that it overrides.
            if candidates := [symbol for symbol in candidates if symbol is not asker]:
                return candidates[-1:]
        return []

    def _of_plugins(self, name: str) -> list[Symbol]:
        """A plugin's fixtures are visible everywhere, and we cannot tell which files are plugins."""
        paths = sorted(set(self.code.containing(name)) & set(self.code.containing("fixture")))
        plugins = [path for path in paths if path.endswith(".py") and not path.endswith("conftest.py")]
        plugins = [path for path in plugins if not COLLECTED_FILE.search(path)]
        # Far more files ask for a fixture than define it.
        defines = re.compile(rf"""(def\s+|["']){re.escape(name)}\b""")
        files = self.code.load(self.code.sift(plugins, defines.search))
        return [symbol for file in files for symbol in self._declared(file.module, name)]

    def _declared(self, scope: Symbol, name: str) -> list[Symbol]:
        return [child for child in scope.children if self._name(child) == name]

    def _provided(self, symbol: Symbol) -> Values:
        values = self.code.resolver(symbol.file).results((Function(symbol),))
        if not symbol.has(Trait.GENERATOR, Trait.ASYNC):
            return values
        return union(value.parts[0] if isinstance(value, Container) else (value,) for value in values)


FRAMEWORK = Fixtures
