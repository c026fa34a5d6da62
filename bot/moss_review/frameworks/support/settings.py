"""What the frameworks that read constants in capitals have in common."""

import re
from collections.abc import Iterator

from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.model.facts import Kind, Placed
from moss_review.model.links import Key, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

DATA = re.compile(r"\.(toml|json|ya?ml|ini|cfg)$")
SAMPLE = re.compile(r"(settings|config)[^/]*\.(py|cfg)[.-](example|sample|dist|template|default)$")
"""What each deployment copies to a file that the repository ignores."""


def sets_constants(file: SourceFile) -> bool:
    scopes = [file.module, *(child for child in file.module.children if child.kind is Kind.CLASS)]
    return any(name.isupper() for scope in scopes for name in scope.definition.bindings)


def constants_of(scope: Symbol, space: Space) -> Iterator[Declaration]:
    """Every name in capitals that a module or class binds, imports included."""
    file = scope.file
    for name, bindings in scope.definition.bindings.items():
        if not name.isupper():
            continue
        symbol = next((file.symbols[each.definition] for each in bindings if each.definition is not None), None)
        value = file[bindings[0].value]
        line = symbol.line if symbol else value.line if isinstance(value, Placed) else scope.line
        yield Declaration(Key(space.name, name), Place(file.path, line, line), symbol)


def is_in_data(code: Codebase, name: str, *, anywhere: bool) -> bool:
    """Whether a sample of local settings sets a name or, for settings that load `anywhere`, some data file does."""
    setting = re.compile(rf"""(?m)^\s*["']?{re.escape(name)}["']?\s*[=:]""")
    for path in code.containing(name):
        is_loaded = anywhere and DATA.search(path) and not is_kind(path, PathKind.TOOLING | PathKind.TEST)
        if (is_loaded or SAMPLE.search(path)) and any(map(setting.match, code.lines(path))):
            return True
    return False
