"""Finds Go's packages through `go.mod`, and the names that a package's files share."""

import re
from posixpath import basename, dirname, join, normpath

from moss_review.languages.language import Files, Resolving
from moss_review.languages.spellings import contexts
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ABSENT, NOT_KNOWN, NOT_THERE, External, Lookup, Module, Values

MODULE_LINE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
LOCAL_REPLACEMENT = re.compile(r"(?m)^\s*(?:replace\s+)?(\S+)(?:[ \t]+v\S+)?[ \t]*=>[ \t]*(\.\S*)")
REQUIREMENT = re.compile(r"(?m)^\s*(?:require\s+)?(\S+)[ \t]+v\d")
DECLARING = re.compile(r"(?:\b(?:func|type|var|const)|\)|\*/)\s*$")
NAMES_IN_GROUP = re.compile(r"(?:^|;|\b(?:type|var|const)\s*\(?)\s*(?:\w+\s*,\s*)*$")
VERSION = re.compile(r"[/.]v\d+$")
PREDECLARED = frozenset(
    """any append bool byte cap clear close comparable complex complex64 complex128 copy delete error false float32
    float64 imag int int8 int16 int32 int64 len make max min new panic print println real recover rune string true uint
    uint8 uint16 uint32 uint64 uintptr""".split()
)
"""`true` and `false` are among them because the grammar reads the argument of `new(true)` as a name."""


def likely_name(path: str) -> str:
    """The name that the package at an import path most likely declares."""
    return basename(VERSION.sub("", path)).removeprefix("go-").removesuffix("-go").removesuffix(".go").replace("-", "")


def is_public_name(name: str) -> bool:
    return name[:1].isupper()


class ModuleRoots:
    def __init__(self, files: Files) -> None:
        self.folders: dict[str, list[str]] = {}
        self.modules: dict[str, str] = {}
        """For each folder that has a `go.mod`, the module's path."""
        self.replaced: dict[str, dict[str, str]] = {}
        self.required: dict[str, list[str]] = {}
        self.definers: dict[tuple[Module, str], list[str]] = {}
        for path in files.paths:
            if path.endswith(".go"):
                self.folders.setdefault(dirname(path), []).append(path)
            elif basename(path) == "go.mod" and (declared := MODULE_LINE.search(text := files.text(path))):
                root = dirname(path)
                self.modules[root], self.required[root] = declared[1], REQUIREMENT.findall(text)
                self.replaced[root] = {name: join(root, place) for name, place in LOCAL_REPLACEMENT.findall(text)}
        self.has_workspace = any(basename(path) == "go.work" for path in files.paths)

    def root_of(self, path: str) -> str | None:
        while path:
            if (path := dirname(path)) in self.modules:
                return path
        return None

    def folder_of(self, importer: str, specifier: str) -> str | None:
        """Another module of the repository is fetched at its pinned version, unless something points here."""
        if (own := self.root_of(importer)) is None:
            return None
        places: dict[str, str | None] = dict.fromkeys(self.required[own])
        places |= {name: root for root, name in self.modules.items() if self.has_workspace}
        places |= {**self.replaced[own], self.modules[own]: own}
        name = max((name for name in places if f"{specifier}/".startswith(f"{name}/")), key=len, default=None)
        if name is None or (root := places[name]) is None:
            return None
        folder = normpath(join(root, specifier[len(name) + 1 :]))
        if folder.startswith(".."):
            return None
        return "" if folder == "." else folder


def find_module(files: Files, importer: str, specifier: str) -> Values:
    layout = files.derived(ModuleRoots)
    if (folder := layout.folder_of(importer, specifier)) is None:
        return (External(specifier),)
    sees_tests = folder == dirname(importer)
    paths = tuple(path for path in layout.folders.get(folder, ()) if sees_tests or not path.endswith("_test.go"))
    return (Module(folder, paths),) if paths else (ABSENT,)


def module_of(files: Files, path: str) -> Module:
    return Module(dirname(path), tuple(files.derived(ModuleRoots).folders.get(dirname(path), ())))


def files_naming(files: Files, path: str, name: str) -> list[str]:
    """Only its own package can use a name in lower case, unless that is the package's name."""
    paths, folder = files.containing(name), dirname(path)
    is_open = is_public_name(name) or name == basename(folder)
    return paths if is_open else [other for other in paths if dirname(other) == folder]


def module_offers(file: SourceFile, name: str) -> bool:
    return name in file.named and file.facts.package != "main" and not file.facts.package.endswith("_test")


def files_defining(files: Files, module: Module, name: str) -> list[str]:
    """Most files of a package that hold a name only use it, and need no parsing."""
    known = files.derived(ModuleRoots).definers
    if (module, name) not in known:
        holding = sorted(set(module.paths).intersection(files.containing(name)))
        known[module, name] = files.sift(
            holding, lambda text: any(_may_declare(*each) for each in contexts(text, name))
        )
    return known[module, name]


def _may_declare(before: str, after: str) -> bool:
    """After a keyword or a method's receiver, or at the start of a line in a group such as `var ( … )`."""
    if DECLARING.search(before):
        return True
    return bool(NAMES_IN_GROUP.search(before)) and not after.startswith(("(", ".", "{", ")", ":"))


def defining_siblings(files: Files, file: SourceFile, name: str) -> list[SourceFile]:
    """The files of its package that may define a name."""
    found = map(files.source, files_defining(files, module_of(files, file.path), name))
    return [other for other in found if other and other.facts.package == file.facts.package]


def siblings(files: Files, file: SourceFile, name: str) -> list[SourceFile | None]:
    """The files of its package that hold a name. None stands for one that cannot be read."""
    folder = files.derived(ModuleRoots).folders.get(dirname(file.path), [])
    found = [files.source(path) for path in sorted(set(folder).intersection(files.containing(name)))]
    return [other for other in found if not other or other.facts.package == file.facts.package]


def may_hide(files: list[SourceFile | None]) -> bool:
    return any(not file or file.facts.damaged for file in files)


def unbound_name(resolver: Resolving, file: SourceFile, name: str) -> Lookup:
    defined = [
        resolver.scope_member(other.module, name)
        for other in defining_siblings(resolver.files, file, name)
        if name in other.named and (file.path.endswith("_test.go") or not other.path.endswith("_test.go"))
    ]
    if any(defined):
        return Lookup.merge(filter(None, defined))
    if name in PREDECLARED:
        return Lookup((External(name),))
    if misnamed := _misnamed_import(resolver, file, name):
        return misnamed
    # A library that is imported with a dot, as Ginkgo is, may bring any name.
    sources = (source for index in file.facts.wildcards for source in resolver.values(file, index))
    if name == "_" or any(isinstance(source, External) for source in sources):
        return NOT_KNOWN
    return NOT_KNOWN if may_hide(siblings(resolver.files, file, name)) else NOT_THERE


def _misnamed_import(resolver: Resolving, file: SourceFile, name: str) -> Lookup | None:
    """Go rejects an unused import, so one whose likely name is never used goes by another."""
    found = None
    for index, imported in file.imports():
        if imported.alias and not any(reference.name for _, reference in file.references_to(imported.alias)):
            module = resolver.values(file, index)[0]
            if not isinstance(module, Module):
                found = NOT_KNOWN
            elif any(source and source.facts.package == name for source in map(resolver.files.source, module.paths)):
                return Lookup((module,))
    return found


def unbound_module_member(resolver: Resolving, module: Module, name: str) -> Lookup:
    holding = sorted(set(module.paths).intersection(resolver.files.containing(name)))
    return NOT_KNOWN if may_hide([resolver.files.source(path) for path in holding]) else NOT_THERE
