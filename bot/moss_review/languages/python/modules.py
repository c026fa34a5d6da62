"""Finds the file behind a Python import, without knowing the `sys.path` that it will run with."""

import builtins
import sys
from posixpath import basename, commonpath, dirname, join

from moss_review.languages.language import Files, Resolving
from moss_review.languages.python import manifests
from moss_review.languages.python.module_hooks import supplied_name
from moss_review.model.facts import Call, Role
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ABSENT,
    ANYTHING,
    NOT_KNOWN,
    NOT_THERE,
    UNKNOWN,
    External,
    Lookup,
    Module,
    Value,
    Values,
)

SOURCE_FOLDERS = ("", "src", "lib", "python")
BUILTINS = frozenset(dir(builtins)) | {"WindowsError", "reveal_type", "exit", "quit"}
ALIASES = {"typing_extensions": "typing"}


class ImportRoots:
    """The folders that may be on `sys.path`, judged by the manifests and by where `__init__.py` files lie."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.modules = {path for path in files.paths if path.endswith(".py")}
        self.folders: set[str] = set()
        for folder in {dirname(path) for path in self.modules}:
            while folder and folder not in self.folders:
                self.folders.add(folder)
                folder = dirname(folder)
        self.holders: dict[str, list[str]] = {}
        """For each module name, the folders that hold such a module."""
        for place in sorted(self.folders | {path[:-3] for path in self.modules}):
            folder, _, name = place.rpartition("/")
            self.holders.setdefault(name, []).append(folder)
        projects = ["", *map(dirname, files.derived(manifests.manifest_paths))]
        self.roots = {join(project, folder).rstrip("/"): project for project in projects for folder in SOURCE_FOLDERS}
        """The folders that imports start from, each with its project's."""
        self._tops: dict[tuple[str, str], Values] = {}
        self._imported_bare: dict[Module, bool] = {}

    def module_in(self, folders: tuple[str, ...], name: str) -> Module | None:
        places = [join(folder, name) for folder in folders]
        for place in places:
            if (path := f"{place}/__init__.py") in self.modules:
                return Module(place, (path,), tuple(other for other in places if other in self.folders))
            if (path := f"{place}.py") in self.modules:
                return Module(place, (path,))
        portions = tuple(place for place in places if place in self.folders)
        return Module(portions[0], (), portions) if portions else None

    def package_at(self, folder: str) -> Module:
        path = join(folder, "__init__.py")
        return Module(folder, (path,) if path in self.modules else (), (folder,))

    def is_in_package(self, folder: str) -> bool:
        while folder and folder not in self.roots:
            if f"{folder}/__init__.py" in self.modules:
                return True
            folder = dirname(folder)
        return False

    def top_level(self, importer: str, name: str) -> Values:
        if (key := (importer, name)) not in self._tops:
            self._tops[key] = self._top_level(importer, name)
        return self._tops[key]

    def _top_level(self, importer: str, name: str) -> Values:
        external = External(ALIASES.get(name, name))
        holders = [folder for folder in self.holders.get(name, ()) if join(folder, f"{name}.py") != importer]
        if not holders:
            return (external,)
        holders.sort(key=lambda folder: -len(commonpath([folder, importer])))
        above = [folder for folder in holders if not folder or importer.startswith(f"{folder}/")]
        if name in sys.stdlib_module_names:
            # Only a script's own folder comes before the standard library, and few files run as scripts.
            beside = dirname(importer) in above and not self.is_in_package(dirname(importer))
            shadow = self.module_in((dirname(importer),), name) if beside else None
            return (shadow, external) if shadow and shadow.paths else (external,)
        rooted = [folder for folder in holders if self._is_root_for(importer, folder, name)]
        near = [folder for folder in above if folder in self.roots or self._may_be_on_path(folder, name)]
        # In `src/shop/`, with no `__init__.py`, the name `shop` is still that folder and not its `shop.py`.
        # A package is another matter: `site/site/` beside `site/manage.py` is Django's own layout.
        namespaces = tuple(join(root, name, "") for root in rooted)
        near = [
            folder
            for folder in near
            if join(folder, name, "__init__.py") in self.modules or not f"{folder}/".startswith(namespaces)
        ]
        if (module := self.module_in(tuple(dict.fromkeys(near + rooted)), name)) is not None:
            if not rooted and self._may_be_subpackage(importer, module):
                return (module, external)
            closest = [
                folder for folder in rooted if commonpath([folder, importer]) == commonpath([rooted[0], importer])
            ]
            rivals = [found for folder in closest if (found := self.module_in((folder,), name)) and found.paths]
            return tuple(rivals) if len(rivals) > 1 and not near else (module,)
        far = [folder for folder in holders if not self.is_in_package(folder)]
        packages = [
            folder
            for folder in far
            if f"{folder}/{name}/__init__.py" in self.modules and not is_kind(f"{folder}/", PathKind.UNSHIPPED)
        ]
        if len(packages) == 1 and (module := self.module_in((packages[0],), name)):
            return (module,)
        # A path entry that we cannot see may lead to any of these.
        guesses = [found for folder in (above + far)[:3] if (found := self.module_in((folder,), name))]
        return (*guesses, external)

    def _may_be_on_path(self, folder: str, name: str) -> bool:
        """Whether a folder that is no root may still supply a module: it is no package, and no library has the name."""
        return not self.is_in_package(folder) and name not in self.files.derived(manifests.Dependencies)

    def _may_be_subpackage(self, importer: str, module: Module) -> bool:
        """Whether a module in a folder that has no `__init__.py` may belong to a namespace package.

        `backend/app/` is imported as `app`, and `src/acme/redis/` as `acme.redis`. The folders look alike, so the
        imports decide.
        """
        folder = dirname(module.name)
        if folder in self.roots:
            return False
        if module.folders and folder != dirname(importer):
            return not self._is_imported_bare(module)
        file = self.files.source(importer)
        specifiers = [imported.module for _, imported in file.imports()] if file else []
        is_in_namespace = any(each.partition(".")[0] in ("", basename(folder)) for each in specifiers)
        return is_in_namespace and not self._is_imported_bare(module)

    def _is_imported_bare(self, module: Module) -> bool:
        """Whether a file beside or within it imports something that it really has, with no package before its name."""
        if module not in self._imported_bare:
            name, folder = basename(module.name), dirname(module.name)
            defined = {each for file in map(self.files.source, module.paths) if file for each in file.named}
            paths = [path for path in self.files.containing(name) if path in self.modules]
            files = filter(None, (self.files.source(path) for path in paths if path.startswith(f"{folder}/")))
            asked = (
                f"{imported.module}.{imported.name}".split(".")[1]
                for file in files
                for _, imported in file.imports()
                if imported.module.partition(".")[0] == name
            )
            self._imported_bare[module] = any(
                each in defined or (each and self.module_in(module.folders, each)) for each in asked
            )
        return self._imported_bare[module]

    def _is_root_for(self, importer: str, folder: str, name: str) -> bool:
        """Another project lends its packages, but not its loose scripts, and a sample project lends nothing."""
        if (project := self.roots.get(folder)) is None:
            return False
        if not project or importer.startswith(f"{project}/"):
            return True
        return not is_kind(f"{project}/", PathKind.UNSHIPPED) and (
            join(folder, name) in self.folders or folder != project
        )

    def has_other_form(self, module: Module, name: str) -> bool:
        """Whether a submodule may be built, or lie behind a link."""
        suffixes = (".pyi", ".pyx", ".c", ".cpp", ".rs", ".so", ".pyd", ".py.in")
        places = [join(folder, name) for folder in module.folders]
        return any(place + suffix in self.files.paths for place in places for suffix in suffixes) or any(
            self.files.is_linked(place) or self.files.may_appear(f"{place}.py") for place in places
        )


def find_module(files: Files, importer: str, specifier: str) -> Values:
    layout = files.derived(ImportRoots)
    dotted = specifier.lstrip(".")
    names = dotted.split(".") if dotted else []
    if level := len(specifier) - len(dotted):
        folders = importer.split("/")[:-1]
        if level - 1 > len(folders):
            return ANYTHING
        found: Values = (layout.package_at("/".join(folders[: len(folders) - level + 1])),)
    elif names:
        found = layout.top_level(importer, names.pop(0))
    else:
        return ANYTHING
    for name in names:
        found = tuple(_submodule(layout, package, name, is_own=level > 0) for package in found)
    return found


def _submodule(layout: ImportRoots, package: Value, name: str, is_own: bool) -> Value:
    if isinstance(package, External):
        return External(f"{package.name}.{name}")
    if not isinstance(package, Module):
        return package
    if module := layout.module_in(package.folders, name):
        return module
    if not package.paths and not is_own:
        # An installed distribution may hold the rest of a namespace package.
        return External(f"{basename(package.name)}.{name}")
    return ABSENT if package.folders and not layout.has_other_form(package, name) else UNKNOWN


def module_words(path: str) -> list[str]:
    stem = basename(path).removesuffix(".py")
    return [basename(dirname(path)) if stem == "__init__" else stem]


def package_around(files: Files, path: str) -> str | None:
    folder = dirname(path.removesuffix("/__init__.py"))
    return folder if files.derived(ImportRoots).is_in_package(folder) else None


def module_of(files: Files, path: str) -> Module:
    is_package = basename(path) == "__init__.py"
    return files.derived(ImportRoots).package_at(dirname(path)) if is_package else Module(path[:-3], (path,))


def package_files(path: str) -> list[str]:
    folders = path.split("/")[:-1]
    return ["/".join([*folders[:depth], "__init__.py"]) for depth in range(len(folders), 0, -1)]


def wildcard_offers(file: SourceFile, name: str) -> bool:
    exports = file.facts.exports
    return not name.startswith("_") if exports is None else name in exports


def unbound_name(resolver: Resolving, file: SourceFile, name: str) -> Lookup:
    if name in BUILTINS:
        return Lookup((External(f"builtins.{name}"),))
    if is_special(name) or file.facts.damaged:
        return NOT_KNOWN
    return supplied_name(resolver, file, name) or NOT_THERE


def unbound_module_member(resolver: Resolving, module: Module, name: str) -> Lookup:
    layout = resolver.files.derived(ImportRoots)
    if submodule := layout.module_in(module.folders, name):
        return Lookup((submodule,))
    if not module.paths and module.name and not layout.has_other_form(module, name):
        # A folder with no `__init__.py`, such as `alembic/`, does not hide the installed package of its name.
        return Lookup((External(f"{basename(module.name)}.{name}"),), partial=True)
    file = resolver.files.source(module.paths[0]) if module.paths else None
    if not file or is_special(name) or layout.has_other_form(module, name):
        return NOT_KNOWN
    if file.facts.damaged or any(may_supply(hook, name) for hook in file.named.get("__getattr__", ())):
        return NOT_KNOWN
    return supplied_name(resolver, file, name) or NOT_THERE


def may_supply(hook: Symbol, name: str) -> bool:
    """Whether a `__getattr__` may answer to a name. One that only compares its argument must spell it."""
    file, parameters = hook.file, hook.definition.parameters
    if not parameters or any(file.name_of(mention) != name for mention in file.facts.mentions.get(name, ())):
        return True
    compared = {file.name_of(index) for index, reference in file.references(hook) if reference.role is Role.TESTED}
    if compared - {parameters[-1].name}:
        return True
    return not all(
        reference.role in (Role.TESTED, Role.FORMATTED)
        or (isinstance(file[reference.context], Call) and file.name_of(reference.context) == "AttributeError")
        for index, reference in file.references_to(parameters[-1].name)
        if index in hook.expressions
    )


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
