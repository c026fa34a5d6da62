"""`app.config["NAME"]`, and the objects and calls that fill it."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.dotted import follow
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.support.literals import entries_of
from moss_review.frameworks.support.names import Names, calls_named, is_spelt, qualified_name, text_of
from moss_review.frameworks.support.settings import constants_of, is_in_data, sets_constants
from moss_review.model.facts import Call, Collection, ExprId, Kind, Member, Placed, Role, Subscript, Text
from moss_review.model.links import Certainty, Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Instance, Module, is_vague
from moss_review.resolve.codebase import Codebase

CONFIG_KEYS = Space(
    "config-key", "config key", use="this still looks it up", errors=frozenset({"KeyError"}), holds_values=True
)
CONFIG = Names(r"(flask|quart).\S+.config")
DEFAULTS = Names(
    "DEBUG|TESTING|ENV|PROPAGATE_EXCEPTIONS|SECRET_KEY(_FALLBACKS)?|PERMANENT_SESSION_LIFETIME|USE_X_SENDFILE",
    r"TRUSTED_HOSTS|SERVER_NAME|APPLICATION_ROOT|SESSION_(COOKIE_\w+|REFRESH_EACH_REQUEST)|SEND_FILE_MAX_AGE_DEFAULT",
    r"MAX_(CONTENT_LENGTH|FORM_MEMORY_SIZE|FORM_PARTS|COOKIE_SIZE)|TRAP_\w+|EXPLAIN_TEMPLATE_LOADING|JSON(IFY)?_\w+",
    "PREFERRED_URL_SCHEME|TEMPLATES_AUTO_RELOAD|PROVIDE_AUTOMATIC_OPTIONS",
)
EXTENSIONS = {
    "cache": "caching",
    "jwt": "jwt_extended",
    "ratelimit": "limiter",
    "debug": "debugtoolbar",
    "mongo": "pymongo",
}
"""An extension sets defaults under a prefix, which is its name but for these."""
LOADERS = ("from_object", "from_pyfile", "from_envvar", "from_file", "from_json", "from_prefixed_env")
SETTERS = ("update", "from_mapping", "setdefault")
CONFIG_FILE = re.compile(r"(?i)conf|settings|default")


def _certainty(code: Codebase, file: SourceFile, expr: ExprId) -> Certainty | None:
    """How sure it is that an expression is an application's config. A factory's helpers rarely declare their `app`."""
    config = file[expr]
    if qualified_name(code, file, expr) in CONFIG:
        return Certainty.CERTAIN
    if isinstance(config, Member) and all(map(is_vague, code.resolver(file).values(file, config.owner))):
        return Certainty.LIKELY
    return None


def _calls(code: Codebase, file: SourceFile, *methods: str) -> Iterator[tuple[str, Call]]:
    """The calls of these methods on a config."""
    for _, call in calls_named(file, *methods) if "config" in file.facts.mentions else ():
        method = file[call.target]
        if not isinstance(method, Member) or file.name_of(method.owner) != "config":
            continue
        if _certainty(code, file, method.owner) is not None:
            yield method.name, call


class Config(Framework):
    spaces = (CONFIG_KEYS,)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        # What a test sets is not there in production.
        if self.code.is_test(file.path):
            return
        for name, mention in self._set_in(file):
            yield Declaration(Key(CONFIG_KEYS.name, name), Place(file.path, mention.line, mention.line))
        if sets_constants(file):
            for scope in (file.module, *(child for child in file.module.children if child.kind is Kind.CLASS)):
                if self._is_loaded(scope):
                    yield from constants_of(scope, CONFIG_KEYS)

    def links(self, file: SourceFile) -> Iterator[Link]:
        if "config" not in file.facts.mentions:
            return
        asked = [call.argument(0, "") for _, call in _calls(self.code, file, "get")]
        asked = [index for index in asked if isinstance(file[index], Text)]
        optional = {text_of(file, index) for index in asked} | {name for name, _ in self._set_in(file)}
        for index in asked:
            yield link_at(file, index, Key(CONFIG_KEYS.name, text_of(file, index) or ""), certainty=Certainty.POSSIBLE)
        for index, key, certainty, is_read in self._items(file):
            if is_read:
                is_optional = key.value in optional or _is_tested(file, key.value) or self.code.is_test(file.path)
                sure = Certainty.POSSIBLE if is_optional else certainty
                yield link_at(file, index, Key(CONFIG_KEYS.name, key.value), certainty=sure)

    def words(self, target: Symbol | Key) -> list[str]:
        return [target.name] if isinstance(target, Key) and target.space == CONFIG_KEYS.name else []

    def is_closed(self, space: str) -> bool:
        if space != CONFIG_KEYS.name or not self._sources or None in self._sources:
            return False
        calls = [(file, call) for file in self._files_with(*SETTERS) for _, call in _calls(self.code, file, *SETTERS)]
        return not any(
            call.spreads or (call.arguments and _named_in(file, call) is None) for file, call in calls
        ) and not any(self._sets_computed_keys(file) for file in self._files_with("config"))

    def may_exist(self, key: Key) -> bool:
        if key.space != CONFIG_KEYS.name:
            return False
        code, name, prefix = self.code, key.name, key.name.partition("_")[0].lower()
        if name in DEFAULTS or not name.isupper() or is_spelt(code, f"flask_{EXTENSIONS.get(prefix, prefix)}"):
            return True
        if is_spelt(code, f"FLASK_{name}") or is_in_data(code, name, anywhere=None in self._sources):
            return True
        # It may have moved to a table or an object that is loaded in a way that we cannot follow.
        files = code.load(path for path in code.containing(name) if path.endswith(".py") and not code.is_test(path))
        return any(_has_in_table(file, name) for file in files)

    def _items(self, file: SourceFile) -> Iterator[tuple[ExprId, Text, Certainty, bool]]:
        """Each `config["NAME"]`, and whether it is read. An assignment to one has a key and no `Subscript`."""
        for index, config in file.references_to("config"):
            keys = file.each(Text, range(index + 1, index + 2)) if config.role is Role.INDEXED else []
            certainty = _certainty(self.code, file, index) if keys else None
            if certainty is not None:
                is_read = any(each.owner == index for _, each in file.each(Subscript, range(index + 2, index + 3)))
                yield *keys[0], certainty, is_read

    def _set_in(self, file: SourceFile) -> Iterator[tuple[str, Placed]]:
        yield from ((key.value, key) for _, key, _, is_read in self._items(file) if not is_read)
        for _, call in _calls(self.code, file, *SETTERS):
            for name, value in {**(_named_in(file, call) or {}), **call.keywords}.items():
                given = file[value]
                yield name, given if isinstance(given, Placed) else call

    def _sets_computed_keys(self, file: SourceFile) -> bool:
        indexed = [index for index, config in file.references_to("config") if config.role is Role.INDEXED]
        return any(not file.each(Text, range(index + 1, index + 2)) for index in indexed)

    def _is_loaded(self, scope: Symbol) -> bool:
        if not any(name.isupper() for name in scope.definition.bindings):
            return False
        return scope in self._sources or (None in self._sources and bool(CONFIG_FILE.search(scope.address)))

    @cached_property
    def _sources(self) -> set[Symbol | None]:
        """The modules and classes that are loaded. None stands for one that is picked at run time."""
        sources = set[Symbol | None]()
        for file in self._files_with(*LOADERS):
            for method, call in _calls(self.code, file, *LOADERS):
                sources.update(self._loaded_by(file, method, call.argument(0, "obj")))
        return sources

    def _loaded_by(self, file: SourceFile, method: str, given: ExprId) -> Iterator[Symbol | None]:
        code, resolver, path = self.code, self.code.resolver(file), text_of(file, given)
        if method != "from_object":
            paths = [each for each in code.source_paths if path and basename(each) == basename(path)]
            yield from (None, *(each.module for each in code.load(paths)))
            return
        for value in follow(resolver, file.path, path)[-1].lookup.values if path else resolver.values(file, given):
            if isinstance(value, Class | Instance):
                yield from (each if isinstance(each, Symbol) else None for each in resolver.ancestors(value.symbol))
            elif isinstance(value, Module):
                yield from (None if each.facts.wildcards else each.module for each in code.load(value.paths))
                yield from (each.module for each in code.load(value.paths))
            else:
                yield file.module if file.name_of(given) == "__name__" else None

    def _files_with(self, *methods: str) -> list[SourceFile]:
        paths = {path for method in methods for path in self.code.containing(method)}
        paths.intersection_update(self.code.containing("config"))
        return self.code.load(sorted(path for path in paths if path.endswith(".py") and not self.code.is_test(path)))


def _named_in(file: SourceFile, call: Call) -> dict[str, ExprId] | None:
    """The keys that a setter's first argument spells out."""
    first = call.argument(0, "")
    name = text_of(file, first)
    return {name: first} if name else entries_of(file, first)


def _is_tested(file: SourceFile, name: str) -> bool:
    """As in `"NAME" in app.config`."""
    mentions = (file[index] for index in file.facts.mentions.get(name, ()))
    return any(isinstance(each, Text) and each.role is Role.TESTED for each in mentions)


def _has_in_table(file: SourceFile, name: str) -> bool:
    if CONFIG_FILE.search(file.path) and any(symbol.name == name for symbol in file.symbols):
        return True
    if any(name in call.keywords for _, call in calls_named(file, "dict")):
        return True
    mappings = file.each(Collection, file.module.expressions)
    return CONFIG_FILE.search(file.path) is not None and any(
        text_of(file, key) == name for _, mapping in mappings for key in mapping.keys
    )


FRAMEWORK = Config
