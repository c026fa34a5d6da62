"""Reads paths out of a JavaScript tool's configuration, which is code, without running it.

    export default { resolve: { alias: { "@": path.resolve(__dirname, "src") } } }

in `web/vite.config.js` gives `{"@": ["web/src"], "@/*": ["web/src/*"]}`. An alias whose target is computed in any other
way is left out, so that nothing is known of the imports that use it.
"""

from collections.abc import Iterator, Sequence
from posixpath import dirname, join

from moss_review.frameworks.framework import Framework
from moss_review.model.facts import (
    OPAQUE,
    Argument,
    Call,
    Collection,
    Combined,
    Defined,
    ExprId,
    Member,
    Name,
    Shape,
    Text,
    Typed,
)
from moss_review.model.paths import folders_up_from, within
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

Aliases = dict[str, list[str]]
CONFIG_SUFFIXES = (".js", ".ts", ".mjs", ".mts", ".cjs", ".cts")
HERE = "\0"
"""Stands for the configuration's own folder, at the start of a path."""
DEEPEST = 10


class Configured(Framework):
    """A part that takes its aliases from the nearest configuration above a folder."""

    stems: Sequence[str]
    """The names of its configuration files, without their suffix."""

    def __init__(self, code: Codebase) -> None:
        super().__init__(code)
        self._nearest: dict[str, list[SourceFile]] = {}
        self._aliases: dict[str, Aliases] = {}

    def configurations(self, folder: str) -> list[SourceFile]:
        if folder not in self._nearest:
            names = [stem + suffix for stem in self.stems for suffix in CONFIG_SUFFIXES]
            found = (self.code.load(join(outer, name) for name in names) for outer in folders_up_from(folder))
            self._nearest[folder] = next(filter(None, found), [])
        return self._nearest[folder]

    def module_aliases(self, folder: str) -> Aliases:
        aliases: Aliases = {}
        for file in self.configurations(folder):
            if file.path not in self._aliases:
                self._aliases[file.path] = self.usual_aliases(file) | stated_aliases(file)
            aliases = self._aliases[file.path] | aliases
        return aliases

    def usual_aliases(self, configuration: SourceFile) -> Aliases:
        """Those that hold unless the configuration says otherwise."""
        return {}


def alias(name: str, *targets: str) -> Aliases:
    """A bundler's alias stands for the name itself, and for all that begins with it and a slash."""
    return {name: list(targets), f"{name}/*": [join(target, "*") for target in targets]}


def stated_aliases(file: SourceFile) -> Aliases:
    aliases: Aliases = {}
    for name, value in _alias_entries(file):
        if (target := path_in(file, value)) is not None:
            aliases |= alias(name.removesuffix("/*").rstrip("/$") or name, target.removesuffix("/*"))
    return aliases


def _alias_entries(file: SourceFile) -> Iterator[tuple[str, ExprId]]:
    for value in settings_named(file, "alias"):
        listed = file[_followed(file, value)]
        if isinstance(listed, Collection) and listed.shape is Shape.SEQUENCE:
            for item in listed.items:
                entry = entries_of(file, item)
                if isinstance(name := file[entry.get("find", OPAQUE)], Text) and "replacement" in entry:
                    yield name.value, entry["replacement"]
        else:
            yield from entries_of(file, value).items()
    for _, call in file.calls():
        # webpack-chain's `config.resolve.alias.set("@", …)`, of which several may follow each other.
        if _is_set_on_alias(file, call) and isinstance(name := file[call.argument(0, "")], Text):
            yield name.value, call.argument(1, "")


def _is_set_on_alias(file: SourceFile, call: Call) -> bool:
    method = file[call.target]
    if not isinstance(method, Member) or method.name != "set":
        return False
    owner = file[method.owner]
    return _is_set_on_alias(file, owner) if isinstance(owner, Call) else file.name_of(method.owner) == "alias"


def settings_named(file: SourceFile, key: str) -> list[ExprId]:
    """The values of a key in any object of the file."""
    objects = (entries_of(file, index) for index, _ in file.each(Collection, file.module.expressions))
    # The keys of an object that is exported, or that holds functions, are bindings.
    bound = [each.value for symbol in file.symbols for each in symbol.definition.bindings.get(key, ())]
    return [*(entries[key] for entries in objects if key in entries), *bound]


def entries_of(file: SourceFile, expr: ExprId) -> dict[str, ExprId]:
    found = file[_followed(file, expr)]
    if not isinstance(found, Collection) or found.shape is not Shape.OBJECT:
        return {}
    keys = [file[key] for key in found.keys]
    return {key.value: item for key, item in zip(keys, found.items, strict=True) if isinstance(key, Text)}


def _followed(file: SourceFile, expr: ExprId) -> ExprId:
    """The value of a variable that has only one."""
    name = file[expr]
    bindings = bindings_of(file, expr, name)[1] if isinstance(name, Name) else []
    return bindings[0].value if len(bindings) == 1 else expr


def path_in(file: SourceFile, expr: ExprId) -> str | None:
    """The path in the repository that an expression spells. None if it is computed, or may name a package."""
    path = _spelt(file, expr, DEEPEST)
    if path is None or not (path.startswith((HERE, ".", "/")) or path.partition("/")[0] in ("src", "app")):
        return None
    return within(dirname(file.path), path.removeprefix(HERE).lstrip("/"))


def _spelt(file: SourceFile, expr: ExprId, depth: int, given: str | None = None) -> str | None:
    """`given` is what was passed, while a helper such as `(folder) => resolve(__dirname, folder)` is followed."""
    found, name = file[expr], file.name_of(expr)
    if not depth:
        return None
    if isinstance(found, Text):
        return found.value
    if isinstance(found, Typed):
        return _spelt(file, found.value, depth - 1, given)
    if isinstance(found, Argument):
        return None if found.position else given
    if name == "__dirname" or (name, type(found)) in (("dirname", Member), ("cwd", Call)):
        return HERE
    if isinstance(found, Name) and (value := _followed(file, expr)) != expr:
        return _spelt(file, value, depth - 1, given)
    if isinstance(found, Member) and name == "pathname":
        return _spelt(file, found.owner, depth - 1, given)
    if isinstance(found, Combined) and found.operator in ("", "+"):
        return _joined(file, found.parts, "", depth, given)
    if not isinstance(found, Call) or not found.arguments:
        return None
    if name == "fileURLToPath":
        return _spelt(file, found.arguments[0], depth - 1, given)
    if isinstance(helper := file[_followed(file, found.target)], Defined):
        results = file.symbols[helper.definition].definition.results
        passed = _spelt(file, found.arguments[0], depth - 1, given)
        return _spelt(file, results[0], depth - 1, passed) if len(results) == 1 else None
    if name in ("URL", "resolve", "join"):
        path = _joined(file, found.arguments[:1] if name == "URL" else found.arguments, "/", depth, given)
        return None if path is None else f"{HERE}/{path.removeprefix(HERE)}"
    return None


def _joined(file: SourceFile, parts: list[ExprId], separator: str, depth: int, given: str | None) -> str | None:
    pieces = [_spelt(file, part, depth - 1, given) for part in parts]
    return None if None in pieces else separator.join(filter(None, pieces))
