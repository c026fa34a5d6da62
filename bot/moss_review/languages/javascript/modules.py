"""Finds the file behind an import, as bundlers, Node and the TypeScript compiler would."""

import re
from posixpath import basename, dirname, join

from moss_review.languages.javascript import manifests
from moss_review.languages.javascript.manifests import Aliases, NpmPackage, substituted, within
from moss_review.languages.javascript.state import DEFAULT
from moss_review.languages.language import Files, Resolving
from moss_review.model.facts import Trait
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ABSENT, ANYTHING, NOT_KNOWN, NOT_THERE, External, Lookup, Module, Values

SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs")
OTHER_SUFFIXES = (".json", ".vue", ".svelte", ".node", ".coffee", ".css", ".web.ts", ".web.tsx", ".web.js")
PLATFORMS = tuple(f".{name}{suffix}" for name in ("ios", "android", "native") for suffix in (".ts", ".tsx", ".js"))
SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
COMPILED = re.compile(r"\.[cm]?jsx?$")
BUILT = re.compile(r"^(dist|lib|build|out|esm?|cjs|types)(/(types|esm?|cjs|commonjs|src))*/")


class NpmPackages:
    def __init__(self, files: Files) -> None:
        self.files = files
        found = [manifests.read_package(files, path) for path in files.paths if manifests.is_manifest(path)]
        self.by_folder = {package.folder: package for package in found}
        self.by_name: dict[str, list[NpmPackage]] = {}
        for package in found:
            self.by_name.setdefault(package.name, []).append(package)
        self._aliases: dict[str, Aliases] = {}
        self._found: dict[tuple[str, str], Values] = {}

    def package_of(self, path: str) -> NpmPackage | None:
        """The nearest with a name. One without only says how its folder's files are to be loaded."""
        while path:
            path = dirname(path)
            package = self.by_folder.get(path)
            if package and (package.name or not path):
                return package
        return None

    def aliases_in(self, folder: str) -> Aliases:
        if folder not in self._aliases:
            names = [join(folder, name) for name in ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")]
            if config := next((name for name in names if name in self.files.paths), None):
                self._aliases[folder] = manifests.read_aliases(self.files, config, self.by_name)
            else:
                self._aliases[folder] = self.aliases_in(dirname(folder)) if folder else Aliases()
        return self._aliases[folder]

    def file_at(self, place: str, *, is_folder: bool = False) -> str | None:
        stems = [] if is_folder else [COMPILED.sub("", place)]
        options = [stem + suffix for stem in stems for suffix in (*PLATFORMS, *SUFFIXES, *OTHER_SUFFIXES)]
        options = [*([] if is_folder else [place]), *options, *(join(place, f"index{each}") for each in SUFFIXES)]
        return next((option for option in options if option in self.files.paths), None)

    def source_of(self, package: NpmPackage, target: str) -> str | None:
        """A manifest names built files, which mirror the sources."""
        inner = BUILT.sub("", SUFFIX.sub("", target[len(package.folder) :].lstrip("/")))
        places = [target, join(package.folder, "src", inner), join(package.folder, inner)]
        return next(filter(None, map(self.file_at, places)), None)

    def entry_of(self, package: NpmPackage, subpath: str) -> str | None:
        targets = substituted(package.entries, subpath)
        targets = [*targets, *([] if package.is_sealed and not targets else [within(package.folder, subpath)])]
        return next((found for target in targets if (found := self.source_of(package, target))), None)

    def find(self, importer: str, specifier: str) -> Values:
        if (key := (dirname(importer), specifier)) not in self._found:
            self._found[key] = self._find(importer, specifier)
        return self._found[key]

    def _find(self, importer: str, specifier: str) -> Values:
        if "?" in specifier or "!" in specifier:
            return ANYTHING
        if specifier.startswith("."):
            place = within(dirname(importer), specifier)
            found = self.file_at(place, is_folder=specifier.endswith((".", "/")))
            if not found and (package := self.by_folder.get(place)):
                return _module(found) if (found := self.entry_of(package, ".")) else ANYTHING
            return _module(found) if found else (ABSENT,)
        aliases, own = self.aliases_in(dirname(importer)), self.package_of(importer)
        root = aliases.declared_in if aliases.base is None else aliases.base
        places = [within(root, target) for target in substituted(aliases.paths, specifier)]
        places += [] if aliases.base is None else [within(aliases.base, specifier)]
        if found := next(filter(None, map(self.file_at, places)), None):
            return _module(found)
        if own:
            for target in substituted(own.imports, specifier):
                if found := self.source_of(own, target):
                    return _module(found)
        name, subpath = manifests.split_specifier(specifier)
        if len(packages := self.by_name.get(name, [])) == 1 and name:
            return _module(found) if (found := self.entry_of(packages[0], subpath)) else ANYTHING
        return (External(specifier.removeprefix("node:")),)


def _module(path: str) -> Values:
    is_read = SUFFIX.search(path) and not path.endswith((*PLATFORMS, *OTHER_SUFFIXES))
    return (Module(path, (path,)),) if is_read else ANYTHING


def find_module(files: Files, importer: str, specifier: str) -> Values:
    return files.derived(NpmPackages).find(importer, specifier)


def module_words(path: str) -> list[str]:
    stem = SUFFIX.sub("", basename(path))
    return [basename(dirname(path)) or stem] if stem == "index" else [stem]


def importers(files: Files, path: str) -> list[str]:
    """The files that may import this one: by its name, by its package's, or from within its folder."""
    layout = files.derived(NpmPackages)
    words, package = module_words(path), layout.package_of(path)
    is_index = basename(path).startswith("index.")
    if package and package.name and (is_index or path == layout.entry_of(package, ".")):
        words = [*words, package.name]
    inside = (
        [other for other in files.paths if other.startswith(dirname(path)) and SUFFIX.search(other)] if is_index else []
    )
    return sorted({*inside, *(other for word in words for other in files.containing(word))})


def files_naming(files: Files, path: str, name: str) -> list[str]:
    return importers(files, path) if name == DEFAULT else files.containing(name)


def module_offers(file: SourceFile, name: str) -> bool:
    """A declaration file exports whatever it declares."""
    return name in (file.facts.exports or ()) or file.path.endswith(".d.ts")


def wildcard_offers(file: SourceFile, name: str) -> bool:
    return name != DEFAULT and (module_offers(file, name) or name not in file.module.definition.bindings)


def unbound_module_member(resolver: Resolving, module: Module, name: str) -> Lookup:
    file = resolver.files.source(module.paths[0])
    if not file or file.facts.damaged or file.module.has(Trait.OPEN) or file.facts.exports is None:
        return NOT_KNOWN
    if name == DEFAULT and "exports" in resolver.files.text(file.path):
        return Lookup((module,))
    twin = SUFFIX.sub(".d.ts", file.path)
    return NOT_KNOWN if twin != file.path and twin in resolver.files.paths else NOT_THERE
