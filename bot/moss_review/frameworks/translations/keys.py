"""Links each translation key that code asks for to the English catalog.

A key whose namespace is known is written `shop:cart.pay`. Any other may stand in any catalog.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, splitext

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.configuration import entries_of, settings_named
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.translations._catalogs import CATALOG, Catalog, read_catalog
from moss_review.languages.javascript.modules import NpmPackages
from moss_review.model.facts import OPAQUE, Call, Derived, Either, ExprId, Member, Name, Role, Text
from moss_review.model.links import Certainty, Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.names import bindings_of

TRANSLATIONS = Space(
    "translation",
    "translation key",
    raises=False,
    use="this still asks for its text",
    holds_values=True,
)

TRANSLATORS = ("t", "$t", "tc", "$tc")
TRANSLATOR_OWNERS = ("", "i18n", "$i18n", "i18next", "global", "props")
PREFIXING_HOOKS = ("useTranslations", "getTranslations")
"""next-intl's take the start of each key. The others take a namespace."""
NAMESPACE_HOOKS = ("useTranslation", "useI18n")
PREFIX_WORDS = (*PREFIXING_HOOKS, "keyPrefix", "getFixedT")
FALLBACK_SETTINGS = ("fallbackLng", "fallbackLocale", "defaultLocale")
ADDERS = ("addResource", "addResources", "addResourceBundle", "mergeLocaleMessage", "addMessages")
OWN_TEXT = {"defaultValue", "default", "defaultMessage", "context"}
KEY = re.compile(r"[\w-]+(:[\w-]+)?(\.[\w-]+)*", re.ASCII)
PLAIN_WORD = re.compile(r"[A-Za-z][a-z-]*\d*|[A-Z\d-]+")
BRITISH = re.compile(r"(?i)/en[-_]gb\b")
KEY_ATTRIBUTE = re.compile(r"""\skeypath=["']([^"']+)["']""")


class Translations(Framework):
    spaces = (TRANSLATIONS,)

    @cached_property
    def _catalogs(self) -> dict[str, Catalog]:
        """None where another language is the fallback, since English may then lack keys."""
        paths = [path for path in self.code.paths if "en" in path.lower() and CATALOG.search(path)]
        # Beside another English, the British one is a translation.
        paths = [path for path in paths if not BRITISH.search(path)] or paths
        catalogs = {path: catalog for path in paths if (catalog := read_catalog(self.code, path))}
        return catalogs if catalogs and self._falls_back_to_english() else {}

    def _falls_back_to_english(self) -> bool:
        stated = [
            value.value
            for setting in FALLBACK_SETTINGS
            for file in self._scripts(setting)
            for expr in settings_named(file, setting)
            if isinstance(value := file[expr], Text)
        ]
        return not stated or any(each.startswith("en") for each in stated)

    def _scripts(self, *words: str) -> list[SourceFile]:
        paths = sorted({path for word in words for path in self.code.containing(word) if not self.code.is_test(path)})
        return [file for file in self.code.load(paths) if self.code.language(file).family == "javascript"]

    @cached_property
    def _has_prefixes(self) -> bool:
        """Whether a translator that comes from elsewhere may put something before its keys."""
        return any(word in self.code.text(path) for word in PREFIX_WORDS for path in self.code.containing(word))

    @cached_property
    def _has_texts_as_keys(self) -> bool:
        keys = [key for catalog in self._catalogs.values() for key in catalog.lines]
        return not keys or 20 * sum(" " in key for key in keys) > len(keys)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        catalog = self._catalogs.get(file.path) if CATALOG.search(file.path) else None
        if not catalog:
            return
        # Some loaders put each file's keys under its name.
        starts = ["", f"{catalog.namespace}:", f"{catalog.namespace}."] if catalog.namespace else [""]
        for name, line in catalog.lines.items():
            for start in starts:
                yield Declaration(Key(TRANSLATIONS.name, start + name), Place(file.path, line, line))

    def declaring_paths(self, key: Key) -> list[str]:
        return list(self._catalogs) if key.space == TRANSLATIONS.name else []

    def words(self, target: Symbol | Key) -> list[str]:
        if not isinstance(target, Key) or target.space != TRANSLATIONS.name:
            return []
        name = target.name.rpartition(":")[2]
        return [max(name.split("."), key=len) if self._has_prefixes else name]

    def is_closed(self, space: str) -> bool:
        return space == TRANSLATIONS.name and any(catalog.lines for catalog in self._catalogs.values())

    def may_exist(self, key: Key) -> bool:
        if key.space != TRANSLATIONS.name:
            return False
        name = key.name.rpartition(":")[2]
        last = name.rpartition(".")[2]
        for catalog in self._catalogs.values():
            starts = [*catalog.unseen, *(f"{catalog.namespace}.{each}" for each in catalog.unseen)]
            if name.startswith(tuple(starts)) or (not catalog.is_read and last in self.code.text(catalog.path)):
                return True
        return any(_holds_messages(file) and _has_key(file, name) for file in self._scripts(last))

    def links(self, file: SourceFile) -> Iterator[Link]:
        if self.code.is_test(file.path) or CATALOG.search(file.path):
            return
        calls = list(_translator_calls(file))
        is_component = file.language in ("vue", "svelte")
        if not (calls or is_component or file.language == "javascript") or not self._catalogs:
            return
        text = self.code.text(file.path)
        if "</i18n>" in text:
            # The component has messages of its own.
            return
        asked = {}
        for translator, call in calls:
            given = file[call.argument(0, "")]
            for expr in given.options if isinstance(given, Either) else call.arguments[:1]:
                if name := self._asked(file, translator, call, expr):
                    asked[expr] = name
        if asked and self._is_served(file, asked.values()):
            yield from (link_at(file, expr, Key(TRANSLATIONS.name, name)) for expr, name in asked.items())
        yield from self._table_reads(file)
        for found in KEY_ATTRIBUTE.finditer(text) if is_component else ():
            line = text.count("\n", 0, found.start(1)) + 1
            if self._is_key(found[1]):
                key, place = Key(TRANSLATIONS.name, found[1]), Place(file.path, line, line)
                yield Link(file.module, key, LinkKind.REFERENCE, Certainty.CERTAIN, place, OPAQUE)

    def _is_served(self, file: SourceFile, names: Iterable[str]) -> bool:
        """A package with no catalog may have texts of another kind, unless the file asks for a key that we know."""
        packages, catalogs = self.code.derived(NpmPackages), self._catalogs.values()
        if any(packages.package_of(each.path) is packages.package_of(file.path) for each in catalogs):
            return True
        return any(name.rpartition(":")[2] in each.lines for name in names for each in catalogs)

    def _is_key(self, name: str) -> bool:
        """A key that is its own English text does no harm by being absent."""
        return bool(KEY.fullmatch(name)) and not (self._has_texts_as_keys and PLAIN_WORD.fullmatch(name))

    def _asked(self, file: SourceFile, translator: ExprId, call: Call, given: ExprId) -> str:
        """The whole key. Empty if it is not known, or the call brings a text of its own."""
        text = file[given]
        options = {key: value for each in call.arguments[1:] for key, value in entries_of(file, each).items()}
        has_text = isinstance(file[call.argument(1, "")], Text) or not OWN_TEXT.isdisjoint(options)
        scope = self._scope(file, translator)
        if not isinstance(text, Text) or has_text or scope is None or not self._is_key(text.value):
            return ""
        stated, _, name = text.value.rpartition(":")
        if "ns" in options:
            stated = _text(file, options["ns"]) or ""
        namespace, name = stated or scope[0], scope[1] + name
        if any(namespace == each.namespace for each in self._catalogs.values() if namespace):
            return name if self.code.containing("fallbackNS") else f"{namespace}:{name}"
        # A namespace with no file may be a group of one catalog, or come from elsewhere.
        if any(namespace in each.lines for each in self._catalogs.values()):
            return ""
        return name if namespace in ("", "translation") else ""

    def _scope(self, file: SourceFile, translator: ExprId) -> tuple[str, str] | None:
        """The namespace and the prefix that a translator was made with. None if they are not known."""
        hook = _maker(file, translator)
        name = file.name_of(hook.target) if hook else ""
        if not hook or name not in (*PREFIXING_HOOKS, *NAMESPACE_HOOKS):
            is_global = file.name_of(translator).startswith("$") or file.language == "svelte"
            return ("", "") if is_global or not (self._has_prefixes or (hook and hook.arguments)) else None
        first = hook.argument(0, "")
        options = {key: value for each in hook.arguments for key, value in entries_of(file, each).items()}
        if name in PREFIXING_HOOKS:
            prefix = _text(file, options.get("namespace", OPAQUE) if options else first)
            namespace = ""
        else:
            prefix, namespace = _text(file, options.get("keyPrefix", OPAQUE)), _text(file, first) or ""
        if prefix is None or "messages" in options or (len(hook.arguments) > 1 and not options):
            return None
        return namespace, f"{prefix}." if prefix else ""

    @cached_property
    def _tables(self) -> set[str]:
        """The names under which every Vue component has a catalog: `Vue.prototype.$strings = english`."""
        names = set()
        files = {basename(splitext(path)[0]) for path in self._catalogs}
        holding = {path for word in ("prototype", "globalProperties") for path in self.code.containing(word)}
        importers = {path for name in files for path in self.code.containing(name)}
        for file in self.code.load(sorted(holding & importers)):
            bound = file.module.definition.bindings
            imported = {at for at, each in file.imports() if basename(splitext(each.module)[0]) in files}
            aliases = [name for name, bindings in bound.items() if bindings[0].value in imported]
            lines = {each.line for alias in aliases for _, each in file.references_to(alias)}
            written = [each.name for _, each in file.each_on(Member, lines) if each.role is Role.WRITTEN]
            names |= {name for name in written if name.startswith("$")}
        return names

    def _table_reads(self, file: SourceFile) -> Iterator[Link]:
        if not any(name.startswith("$") and name not in TRANSLATORS for name in file.facts.mentions):
            return
        tables = {at for name in self._tables for at, _ in file.references_to(name)}
        for expr, member in file.each(Member, file.module.expressions) if tables else ():
            if member.owner in tables and member.role not in (Role.WRITTEN, Role.CALLED, Role.PROBED):
                yield link_at(file, expr, Key(TRANSLATIONS.name, member.name))


def _translator_calls(file: SourceFile) -> Iterator[tuple[ExprId, Call]]:
    """A translator is passed around and injected, so it has no qualified name. Its users all call it `t`."""
    is_svelte = file.language == "svelte"
    for name in (*TRANSLATORS, "_") if is_svelte else TRANSLATORS:
        for expr, reference in file.references_to(name):
            call = file[reference.context]
            owner = file.name_of(reference.owner) if isinstance(reference, Member) else ""
            if owner not in TRANSLATOR_OWNERS and not name.startswith("$"):
                continue
            if isinstance(call, Call) and call.target == expr:
                yield expr, call
            elif is_svelte:
                # The store `$t` is its name, and then the unknown value that is called.
                yield from ((expr, each) for _, each in file.each_on(Call, {reference.line}) if each.target == expr + 1)


def _maker(file: SourceFile, expr: ExprId) -> Call | None:
    """The call that gave a translator, as in `const { t } = useTranslation()`."""
    found = file[expr]
    if isinstance(found, Name):
        bindings = bindings_of(file, expr, found)[1]
        found = file[bindings[0].value if len(bindings) == 1 else OPAQUE]
    while isinstance(found, Member | Derived):
        found = file[found.owner if isinstance(found, Member) else found.source]
    return found if isinstance(found, Call) else None


def _text(file: SourceFile, expr: ExprId) -> str | None:
    """Empty if nothing is given, and None if it is computed."""
    found = file[expr]
    if isinstance(found, Text):
        return found.value
    return "" if expr == OPAQUE else None


def _holds_messages(file: SourceFile) -> bool:
    """Whether a script that is no catalog may supply English texts."""
    adds = any(name in file.facts.mentions for name in ADDERS)
    return not CATALOG.search(file.path) and (adds or any(settings_named(file, each) for each in ("en", "en-US")))


def _has_key(file: SourceFile, name: str) -> bool:
    return bool(settings_named(file, name) or settings_named(file, name.rpartition(".")[2]))


FRAMEWORK = Translations
