"""Finds Rust's crates through `Cargo.toml`, and the files of their modules."""

import re
import tomllib
from contextlib import suppress
from posixpath import basename, dirname, join, normpath

import msgspec
from msgspec import Struct

from moss_review.languages.language import Files
from moss_review.model.values import ABSENT, ANYTHING, External, Module, Values

USUAL_ROOT = re.compile(r"(^|/)(lib|main|build|(bin|tests|examples|benches|fuzz_targets)/[^/]+)\.rs$")
STANDARD = ("std", "core", "alloc", "proc_macro", "test")


class Dependency(Struct):
    path: str = ""
    workspace: bool = False


class Target(Struct):
    name: str = ""
    path: str = ""


class CargoPackage(Struct):
    name: str = ""
    edition: object = "2015"
    publish: object = True


class CargoSection(Struct, rename="kebab"):
    dependencies: dict[str, str | Dependency] = {}
    dev_dependencies: dict[str, str | Dependency] = {}
    build_dependencies: dict[str, str | Dependency] = {}


class Manifest(CargoSection):
    package: CargoPackage | None = None
    workspace: CargoSection | None = None
    target: dict[str, CargoSection] = {}
    lib: Target | None = None
    bin: list[Target] = []
    test: list[Target] = []


class Crates:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.manifests: dict[str, Manifest] = {}
        self._folders: dict[str, list[str]] = {}
        self._parents: dict[str, list[str]] = {}
        for path in files.paths:
            if path.endswith(".rs"):
                self._folders.setdefault(dirname(path), []).append(path)
            elif basename(path) == "Cargo.toml":
                # Templates and test data hold manifests that Cargo itself would reject.
                with suppress(tomllib.TOMLDecodeError, msgspec.ValidationError):
                    self.manifests[dirname(path)] = msgspec.convert(tomllib.loads(files.text(path)), Manifest)
        self._targets = {
            normpath(join(folder, target.path))
            for folder, manifest in self.manifests.items()
            for target in (manifest.lib, *manifest.bin, *manifest.test)
            if target
        }

    def folders_above(self, path: str) -> list[str]:
        """Those that have a manifest, nearest first."""
        parts = path.split("/")
        return [folder for end in reversed(range(len(parts))) if (folder := "/".join(parts[:end])) in self.manifests]

    def package_of(self, path: str) -> CargoPackage | None:
        return next((self.manifests[folder].package for folder in self.folders_above(path)), None)

    def library(self, folder: str) -> str | None:
        manifest = self.manifests.get(folder)
        path = normpath(join(folder, (manifest and manifest.lib and manifest.lib.path) or "src/lib.rs"))
        return path if path in self._files.paths else None

    def is_root(self, path: str) -> bool:
        return path in self._targets or bool(USUAL_ROOT.search(path))

    def parents(self, path: str) -> list[str]:
        """The files that declare this one as a module. A library and a program may share it."""
        if path not in self._parents:
            stem = dirname(path) if basename(path) == "mod.rs" else path.removesuffix(".rs")
            folder, declaration = dirname(stem), re.compile(rf"\bmod\s+(r#)?{re.escape(basename(stem))}\s*;")
            beside = [other for other in self._folders.get(folder, ()) if self.is_root(other)]
            candidates = [f"{folder}.rs", join(folder, "mod.rs"), *beside]
            self._parents[path] = [
                other
                for other in dict.fromkeys(candidates)
                if other != path and declaration.search(self._files.text(other))
            ]
        return self._parents[path]

    def lineage(self, path: str) -> list[str]:
        """The file, and those of the modules above it."""
        found = [path]
        for each in found:
            found += [parent for parent in self.parents(each) if parent not in found]
        return found

    def roots(self, path: str) -> list[str]:
        return [each for each in self.lineage(path) if self.is_root(each) and not self.parents(each)]

    def crate(self, importer: str, name: str) -> Values | None:
        """The crate that a file knows under a name."""
        above = self.folders_above(importer)
        for folder in above[:1]:
            own = self.manifests[folder]
            own_name = (own.lib and own.lib.name) or (own.package and own.package.name) or ""
            if name == own_name.replace("-", "_") and (library := self.library(folder)):
                return modules([library])
            for section in (own, *own.target.values()):
                listed = section.build_dependencies | section.dev_dependencies | section.dependencies
                for key in (key for key in listed if key.replace("-", "_") == name):
                    return self._dependency(above, key, listed[key]) or (External(name),)
        return (External("std"),) if name in STANDARD else None

    def _dependency(self, above: list[str], key: str, declared: str | Dependency) -> Values:
        folder = above[0]
        if isinstance(declared, Dependency) and declared.workspace:
            shared = [(each, found) for each in above if (found := self.manifests[each].workspace)]
            folder, declared = (shared[0][0], shared[0][1].dependencies.get(key, "")) if shared else (folder, "")
        if isinstance(declared, str) or not declared.path:
            return ()
        library = self.library(normpath(join(folder, declared.path)).removesuffix("."))
        return modules([library]) if library else ()

    def child(self, importer: str, name: str) -> list[str]:
        own, beside = importer.removesuffix(".rs"), dirname(importer)
        folders = [beside, own] if basename(importer) == "mod.rs" or self.is_root(importer) else [own, beside]
        places = [join(folder, name.replace("r#", "")) + end for folder in folders for end in (".rs", "/mod.rs")]
        return [place for place in places if place in self._files.paths and place != importer][:1]


def modules(paths: list[str]) -> Values:
    return tuple(Module(path, (path,)) for path in dict.fromkeys(paths))


def find_module(files: Files, importer: str, specifier: str) -> Values:
    """Takes `crate`, `self`, `super::super`, `::a_crate`, `a_child`, `=a/path.rs` and `a_child_or_crate?`."""
    crates = files.derived(Crates)
    if specifier == "::std::Result":
        return (External("std.Result"),)
    if specifier.startswith("::"):
        return crates.crate(importer, specifier[2:]) or ANYTHING
    if specifier.startswith("="):
        path = normpath(join(dirname(importer), specifier[1:]))
        return modules([path]) if path in files.paths else ANYTHING
    if specifier == "crate":
        return modules(crates.roots(importer)) or ANYTHING
    if specifier == "self" or specifier.partition("::")[0] == "super":
        found = [importer]
        for _ in range(specifier.count("super")):
            found = [parent for each in found for parent in crates.parents(each)]
        return modules(found) or ANYTHING
    if specifier.endswith("?"):
        own = [path for path in crates.child(importer, specifier[:-1]) if importer in crates.parents(path)]
        return modules(own) or crates.crate(importer, basename(specifier[:-1])) or ANYTHING
    return modules(crates.child(importer, specifier)) or (ABSENT,)
