"""Finds the file behind an import, as bundlers, Node and the TypeScript compiler would."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join, relpath

from moss_review.languages.javascript import manifests
from moss_review.languages.javascript.manifests import Aliases, NpmPackage, split_specifier, substituted
from moss_review.languages.javascript.state import DEFAULT
from moss_review.languages.language import Files, Resolving
from moss_review.languages.spellings import contexts
from moss_review.model.facts import ExprId, Trait
from moss_review.model.paths import folders_up_from, within
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ABSENT, ANYTHING, NOT_KNOWN, NOT_THERE, External, Lookup, Module, Values

SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte")
OTHER_SUFFIXES = (".json", ".node", ".coffee", ".css", ".web.ts", ".web.tsx", ".web.js")
PLATFORMS = tuple(f".{name}{suffix}" for name in ("ios", "android", "native") for suffix in (".ts", ".tsx", ".js"))
SUFFIX = re.compile(r"((\.d)?\.[cm]?[jt]sx?|\.vue|\.svelte)$")
COMPILED = re.compile(r"\.[cm]?jsx?$")
COMMON_EXPORTS = re.compile(r"\bmodule\.exports\b|\bexports(\.\w|\[|\s*[=,)])")
EXPORTING = re.compile(r"export [\w *]*")
USUAL_ALIASES = ("@/", "~/", "~~/", "@@/")
"""No package has such a name."""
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
        self._dependencies: dict[str, frozenset[str]] = {}
        self._found: dict[tuple[str, str], Values] = {}

    def package_of(self, path: str) -> NpmPackage | None:
        """The nearest with a name. One without only says how its folder's files are to be loaded."""
        while path:
            path = dirname(path)
            package = self.by_folder.get(path)
            if package and (package.name or not path):
                return package
        return None

    def packages_around(self, folder: str) -> list[NpmPackage]:
        """Those whose dependencies Node finds from a folder, the nearest first."""
        return [self.by_folder[each] for each in folders_up_from(folder) if each in self.by_folder]

    def dependencies_in(self, folder: str) -> frozenset[str]:
        if folder not in self._dependencies:
            names = (name for package in self.packages_around(folder) for name in package.dependencies)
            self._dependencies[folder] = frozenset(names)
        return self._dependencies[folder]

    def aliases_in(self, folder: str) -> Aliases:
        if folder not in self._aliases:
            names = [join(folder, name) for name in ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")]
            if config := next((name for name in names if name in self.files.paths), None):
                self._aliases[folder] = manifests.read_aliases(self.files, config, self.by_name)
            else:
                self._aliases[folder] = self.aliases_in(dirname(folder)) if folder else Aliases()
        return self._aliases[folder]

    @cached_property
    def folders(self) -> set[str]:
        deepest = {dirname(path) for path in self.files.paths}
        return {outer for folder in deepest for outer in folders_up_from(folder)}

    def file_at(self, place: str, *, is_folder: bool = False) -> str | None:
        return next((option for option in spellings(place, is_folder=is_folder) if option in self.files.paths), None)

    def source_of(self, package: NpmPackage, target: str) -> str | None:
        """A manifest names built files, which mirror the sources."""
        inner = BUILT.sub("", SUFFIX.sub("", target[len(package.folder) :].lstrip("/")))
        places = [target, join(package.folder, "src", inner), join(package.folder, inner)]
        return next(filter(None, map(self.file_at, places)), None)

    def entry_of(self, package: NpmPackage, subpath: str) -> str | None:
        targets = substituted(package.entries, subpath)
        targets = [*targets, *([] if package.is_sealed and not targets else [within(package.folder, subpath)])]
        return next((found for target in targets if (found := self.source_of(package, target))), None)

    def workspace_package(self, name: str) -> NpmPackage | None:
        packages = self.by_name.get(name, [])
        return packages[0] if name and len(packages) == 1 else None

    def find(self, importer: str, specifier: str) -> Values:
        if (key := (dirname(importer), specifier)) not in self._found:
            self._found[key] = self._find(importer, specifier)
        return self._found[key]

    def _find(self, importer: str, specifier: str) -> Values:
        if "?" in specifier or "!" in specifier:
            return ANYTHING
        if found := self.locate(importer, specifier):
            return _module(found)
        if is_relative(specifier):
            return ANYTHING if within(dirname(importer), specifier) in self.by_folder else (ABSENT,)
        # Whatever such an import finds is the repository's own, so it may use anything.
        is_own = specifier.startswith(USUAL_ALIASES) or self.workspace_package(split_specifier(specifier)[0])
        return ANYTHING if is_own or self.places(importer, specifier) else (External(specifier.removeprefix("node:")),)

    def locate(self, importer: str, specifier: str) -> str | None:
        """The file of the repository that an import finds, whether or not it is source."""
        folder = dirname(importer)
        if is_relative(specifier):
            places = self.places(importer, specifier)
        else:
            base = self.aliases_in(folder).base
            places = [*self._aliased(folder, specifier), *([] if base is None else [within(base, specifier)])]
        for place in places:
            if found := self.file_at(place, is_folder=basename(specifier) in ("", ".", "..")):
                return found
            if place in self.by_folder and (found := self.entry_of(self.by_folder[place], ".")):
                return found
        if is_relative(specifier):
            return None
        if own := self.package_of(importer):
            for target in substituted(own.imports, specifier):
                if found := self.source_of(own, target):
                    return found
        name, subpath = split_specifier(specifier)
        package = self.workspace_package(name)
        return self.entry_of(package, subpath) if package else None

    def places(self, importer: str, specifier: str) -> list[str]:
        """Where the file must lie. Empty if the import may mean a library, or we cannot work its alias out."""
        folder = dirname(importer)
        aliases = self.aliases_in(folder)
        if is_relative(specifier):
            place, roots = within(folder, specifier), aliases.merged_folders
            inner = [relpath(place or ".", root or ".") for root in roots if not root or place.startswith(f"{root}/")]
            return list(dict.fromkeys([place, *(within(root, each) for each in inner for root in roots)]))
        own = self.package_of(importer)
        if specifier.startswith("#") and own and own.imports:
            return substituted(own.imports, specifier)
        # The compiler tries `node_modules` when a pattern finds nothing.
        may_be_library = "*" in aliases.paths or split_specifier(specifier)[0] in self.dependencies_in(folder)
        return [] if may_be_library else self._aliased(folder, specifier)

    def _aliased(self, folder: str, specifier: str) -> list[str]:
        aliases, dependencies = self.aliases_in(folder), self.dependencies_in(folder)
        root = aliases.declared_in if aliases.base is None else aliases.base
        places = [within(root, target) for target in substituted(aliases.paths, specifier)]
        # A bundler's alias for a library swaps in a stand-in, for the tests or for one platform.
        if split_specifier(specifier)[0] not in dependencies:
            supplied = self.files.supplier.module_aliases(folder, dependencies)
            places += [within("", target) for target in substituted(supplied, specifier)]
        return list(dict.fromkeys(places))


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def spellings(place: str, *, is_folder: bool = False) -> Iterator[str]:
    """The paths that an import of a place may mean, in the order in which they are tried."""
    if not is_folder:
        yield place
        stem = COMPILED.sub("", place)
        yield from (stem + suffix for suffix in (*PLATFORMS, *SUFFIXES, *OTHER_SUFFIXES))
    yield from (join(place, f"index{suffix}") for suffix in (*SUFFIXES, *PLATFORMS, *OTHER_SUFFIXES))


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


def wildcards_to_try(resolver: Resolving, file: SourceFile, name: str) -> list[ExprId]:
    """No two may bring the same name, so the order is free. The likeliest goes first, and the rest stay unparsed."""
    files, sources = resolver.files, {}
    for index, wildcard in file.wildcards():
        sources[index] = [
            path
            for each in find_module(files, file.path, wildcard.module)
            if isinstance(each, Module)
            for path in each.paths
        ]
    # What an index passes on usually lies in its folder.
    places = {
        index: tuple(f"{dirname(path)}/" if basename(path).startswith("index.") else path for path in paths)
        for index, paths in sources.items()
    }
    anywhere = tuple(place for each in places.values() for place in each)
    holding = [path for path in files.containing(name) if path.startswith(anywhere)]
    exporting = files.sift(holding, lambda text: any(EXPORTING.fullmatch(start) for start, _ in contexts(text, name)))

    def rank(index: ExprId) -> list[int]:
        return [*(not any(path.startswith(places[index]) for path in paths) for paths in (exporting, holding)), -index]

    return sorted(places, key=rank)


def unbound_module_member(resolver: Resolving, module: Module, name: str) -> Lookup:
    file = resolver.files.source(module.paths[0])
    if not file or file.facts.damaged or file.module.has(Trait.OPEN) or file.facts.exports is None:
        return NOT_KNOWN
    if name == DEFAULT and COMMON_EXPORTS.search(resolver.files.text(file.path)):
        return Lookup((module,))
    twin = SUFFIX.sub(".d.ts", file.path)
    return NOT_KNOWN if twin != file.path and twin in resolver.files.paths else NOT_THERE
