"""Which JavaScript definitions are used from outside the repository's own code."""

import re

from moss_review.languages.javascript.modules import SUFFIX, NpmPackages, importers, module_words
from moss_review.languages.language import Files, Resolving, is_listed_entry_point
from moss_review.model.facts import Import, Kind, Name, Role, Trait
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module

TEST_FILE = re.compile(
    r"(^|/)(tests?|unittests|__tests?__|__mocks__|__fixtures__|e2e|cypress|spec|[\w-]+[-_]tests)/"
    r"|[._-](test|spec|test-d|cy|bench)\.[cm]?[jt]sx?$|(^|/)test\.[cm]?[jt]sx?$"
)
SPECIFIER_START = re.compile(r"""(?:/|(?:from|import|\()\s*["'`][#@~$]?)\Z""")
NAMED_IMPORT = re.compile(r"""\}\s*(?:=\s*require\(|from)\s*["'][^"'\n]*\Z""")
LOADED_BY_CONVENTION = re.compile(
    r"(^|/)(pages|routes|functions|migrations|composables|plugins|__mocks__)/|\.(config|stories|story)\.\w+$"
    r"|(^|/)(\+[^/]*|page|layout|route|root|loading|error|middleware|instrumentation|gatsby-\w+|hooks\.\w+)\.\w+$"
)
CALLED_BY_PLATFORM = re.compile(r"toString|toJSON|valueOf|then|next|return|throw|handleEvent|fetch|dispose|ng[A-Z]\w+")


def is_private(symbol: Symbol) -> bool:
    return symbol.has(Trait.PRIVATE)


class Openness:
    """Finds the files of which any export may be used with no import that names it."""

    def __init__(self, files: Files) -> None:
        self._files, self._layout = files, files.derived(NpmPackages)
        self._known: dict[str, bool] = {}

    def is_entry(self, path: str) -> bool:
        package = self._layout.package_of(path)
        targets = [target for found in package.entries.values() for target in found] if package else []
        return any(package and self._layout.source_of(package, target) == path for target in targets)

    def is_open(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = True
            self._known[path] = self._is_published(path) or self._is_taken_whole(path)
        return self._known[path]

    def _is_published(self, path: str) -> bool:
        package = self._layout.package_of(path)
        if not package or LOADED_BY_CONVENTION.search(path):
            return True
        targets = [target for found in package.entries.values() for target in found]
        is_unclear = any("*" in target or not self._layout.source_of(package, target) for target in targets)
        return is_unclear or self.is_entry(path) or (package.is_published and bool(targets) and not package.is_sealed)

    def _is_taken_whole(self, path: str) -> bool:
        """A file that no product code imports is loaded by a tool, which may read any export."""
        module, is_imported = Module(path, (path,)), False
        word = module_words(path)[0]
        others = list(filter(SUFFIX.search, importers(self._files, path)))
        # The likely importers go first, since the first real one lets us pass over most of the rest.
        for other in sorted(others, key=lambda other: not _specifiers(self._files.text(other), word)):
            if _adds_nothing(self._files.text(other), path, is_imported):
                continue
            if not (file := self._files.source(other)):
                return True
            for index, imported in file.imports():
                if module in self._layout.find(other, imported.module):
                    is_imported |= bool(TEST_FILE.search(path)) or not TEST_FILE.search(other)
                    if self.is_open(other) if index in file.facts.wildcards else _escapes(file, imported):
                        return True
        return not is_imported


def _specifiers(text: str, word: str) -> list[int]:
    """Where a word ends a path in quotes, or is all that is imported."""
    found = re.finditer(rf"""{re.escape(word)}(?:\.\w+)*["'`?]""", text)
    return [each.start() for each in found if SPECIFIER_START.search(text, max(0, each.start() - 20), each.start())]


def _adds_nothing(text: str, path: str, is_imported: bool) -> bool:
    """Whether a file's text shows that it at most picks names from a module that others import. It saves parsing."""
    word = module_words(path)[0]
    # A folder's index may be imported as `..`.
    if not is_imported or not path.rpartition("/")[2].startswith(f"{word}."):
        return False
    return all(NAMED_IMPORT.search(text, max(0, start - 200), start) for start in _specifiers(text, word))


def _escapes(file: SourceFile, imported: Import) -> bool:
    """Whether a module as a whole is handed on, and not only asked for members by name."""
    if imported.name or imported.role is Role.OWNER:
        return False
    reads = [found for _, found in file.references_to(imported.alias) if isinstance(found, Name)]
    return not reads or any(read.role is not Role.OWNER for read in reads)


def is_exported(resolver: Resolving, symbol: Symbol) -> bool:
    if is_private(symbol) or (symbol.is_local and not symbol.is_member):
        return False
    if symbol.is_member:
        # An instance of any class can be handed out, whichever module defines it.
        package = resolver.files.derived(NpmPackages).package_of(symbol.path)
        return not package or package.is_published or is_exported(resolver, symbol.parent or symbol.file.module)
    return symbol.parent is not symbol.file.module or resolver.files.derived(Openness).is_open(symbol.path)


def is_entry_point(resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
    if symbol.path.endswith((".d.ts", ".d.mts", ".d.cts", ".test-d.ts")) or is_listed_entry_point(symbol, settings):
        return True
    if symbol.definition.decorators or symbol.has(Trait.ACCESSOR, Trait.OVERLOAD):
        return True
    # A call of `require` is read as an import, so one that `createRequire` made has no mentions.
    if symbol.name == "require":
        return True
    # As in `var app = module.exports = express()`.
    also_exported = rf"\b{re.escape(symbol.name)} = \(?(module\.)?exports\b[.\w]* ="
    if symbol.kind is Kind.CONSTANT and re.search(also_exported, resolver.files.text(symbol.path)):
        return True
    # Scripts share their globals with the page.
    if symbol.file.facts.exports is None and not is_private(symbol) and not symbol.is_local and not symbol.is_member:
        return True
    if symbol.kind is not Kind.METHOD or not (cls := symbol.parent) or symbol.name.startswith("#"):
        return False
    has_library_base = not all(isinstance(base, Symbol) for base in resolver.ancestors(cls))
    is_handed_over = has_library_base or bool(cls.definition.decorators) or CALLED_BY_PLATFORM.fullmatch(symbol.name)
    return cls.has(Trait.OPEN) or (bool(is_handed_over) and not is_private(symbol))


def promised_names(resolver: Resolving, file: SourceFile) -> list[str]:
    package = resolver.files.derived(NpmPackages).package_of(file.path)
    is_promise = package and package.is_published and resolver.files.derived(Openness).is_entry(file.path)
    return list(dict.fromkeys(file.facts.exports or ())) if is_promise else []
