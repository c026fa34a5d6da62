"""Which Python definitions are used from outside the repository's own code."""

import re

from moss_review.languages.language import Files, Resolving, is_listed_entry_point
from moss_review.languages.python import manifests
from moss_review.languages.python.classes import known_members, metaclass_may
from moss_review.languages.python.decorators import library_name, may_register
from moss_review.languages.python.modules import ImportRoots, is_special, package_files
from moss_review.languages.python.testing import is_test_file
from moss_review.model.facts import Import, Kind, Name, Role, Trait
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.settings import Settings
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External

LOADING_WORDS = ("vars", "getmembers", "dir", "iter_modules", "walk_packages")
SIFTING = re.compile(r"issubclass\(\w+, (?:\w+\.)*(\w+)\)")
CAMEL_CASE = re.compile(r"[a-z]+[A-Z]")
DUCK_METHODS = frozenset(
    """read readline readlines readinto readable write writelines writable flush close seek seekable tell truncate
    fileno isatty closed encoding filter keys items send throw find_spec create_module exec_module""".split()
)
"""The standard library calls these on any object that it is handed."""


def is_private(symbol: Symbol) -> bool:
    return symbol.name.startswith("_") and not is_special(symbol.name)


def _is_public_path(path: str) -> bool:
    return not any(part.startswith("_") and part != "__init__.py" for part in path.split("/"))


def _published_project(resolver: Resolving, path: str) -> manifests.PythonProject | None:
    project = manifests.project_of(resolver.files, path)
    if (
        not project
        or not project.published
        or is_test_file(path)
        or is_kind(path[len(project.folder) :], PathKind.UNSHIPPED)
    ):
        return None
    layout, folder = resolver.files.derived(ImportRoots), path.rpartition("/")[0]
    in_source = layout.is_in_package(folder) or folder in layout.roots or "/src/" in f"/{path}"
    return project if in_source else None


def is_exported(resolver: Resolving, symbol: Symbol) -> bool:
    if is_private(symbol) or symbol.is_local or not (project := _published_project(resolver, symbol.path)):
        return False
    top = [symbol, *symbol.enclosing()][-2]
    exports = symbol.file.facts.exports
    if top is not symbol:
        # An instance of any class can be handed out, whichever module defines it.
        return not is_private(top) and (
            project.built
            or top.name in (exports or ())
            or symbol.path.endswith("__init__.py")
            or _is_passed_on(resolver, top)
        )
    if exports is not None and symbol.name in exports:
        return True
    is_open = project.built or symbol.path.endswith("__init__.py")
    return (exports is None and is_open and _is_public_path(symbol.path)) or _is_passed_on(resolver, symbol)


def _is_passed_on(resolver: Resolving, symbol: Symbol) -> bool:
    """Whether a package above it offers it too, by name or through a star import."""
    packages = [resolver.files.source(path) for path in package_files(symbol.path) if path != symbol.path]
    offered = [resolver.scope_member(package.module, symbol.name) for package in packages if package]
    return any(found and symbol in found.symbols for found in offered)


def promised_names(resolver: Resolving, file: SourceFile) -> list[str]:
    if not _is_public_path(file.path) or not (project := _published_project(resolver, file.path)):
        return []
    # A program's inner modules export to each other. Only its outermost package speaks to other projects.
    above = [path for path in package_files(file.path) if path != file.path and path in resolver.files.paths]
    if above and project.is_program:
        return []
    if file.facts.exports is not None:
        return [name for name in file.facts.exports if not name.startswith("_")]
    package = file.path.rpartition("/")[0].rpartition("/")[2] if file.path.endswith("__init__.py") else None
    return [
        name
        for name, bindings in file.module.definition.bindings.items()
        if isinstance(source := file[bindings[-1].value], Import) and source.name and not name.startswith("_")
        if not file.is_type_only(bindings[-1].value)
        if source.role is Role.EXPORTED or (package and source.module.startswith((".", f"{package}.")))
        if source.role is Role.EXPORTED or not _is_mounted(file, name, source)
        if source.role is Role.EXPORTED or not above or not _is_used_by(file, name)
    ]


def _is_used_by(package: SourceFile, name: str) -> bool:
    """An inner `__init__.py` with code of its own imports what that code needs, as any module does."""
    return any(isinstance(each, Name) for _, each in package.references_to(name))


def is_in_program(resolver: Resolving, path: str) -> bool:
    project = manifests.project_of(resolver.files, path)
    return project is not None and project.is_program


def may_inner_modules_promise(resolver: Resolving, path: str) -> bool:
    """Whether the modules below a package's `__init__.py` can have promised names."""
    project = _published_project(resolver, path) if _is_public_path(path) else None
    return project is not None and not project.is_program


def _is_mounted(package: SourceFile, name: str, source: Import) -> bool:
    """After `from . import jars`, a package that reads `jars.ROUTES` imported the submodule for its own use."""
    is_submodule = source.module == "." or f"/{package.path}".endswith(
        f"/{source.module.replace('.', '/')}/__init__.py"
    )
    return is_submodule and any(each.role is Role.OWNER for _, each in package.references_to(name))


def is_entry_point(resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
    name, file = symbol.name, symbol.file
    if is_special(name) or symbol.has(Trait.ACCESSOR, Trait.OVERLOAD) or name == "_":
        return True
    marks = [library_name(resolver, file, expr) for expr in (*symbol.definition.decorators, *symbol.definition.bases)]
    if is_listed_entry_point(symbol, settings, marks):
        return True
    if any(may_register(resolver, file, decorator) for decorator in symbol.definition.decorators):
        return True
    if symbol.kind is Kind.CLASS and _may_be_discovered(resolver, symbol):
        return True
    return symbol.is_member and _library_may_use(resolver, symbol)


def _may_be_discovered(resolver: Resolving, cls: Symbol) -> bool:
    return any(
        _tracks_subclasses(resolver, base)
        if isinstance(base, Symbol)
        else base is None or not resolver.supplier.is_inert(cls.file, base.name)
        for base in resolver.ancestors(cls)[1:]
    )


def _tracks_subclasses(resolver: Resolving, base: Symbol) -> bool:
    files = resolver.files
    return (
        "__init_subclass__" in base.definition.bindings
        or metaclass_may(resolver, base, "__new__", "__init__")
        or not set(files.containing("__subclasses__")).isdisjoint(files.containing(base.name))
        or base.name in files.derived(_sifted_bases)
    )


def _sifted_bases(files: Files) -> set[str]:
    """The classes whose subclasses a plug-in loader picks out of the modules that it goes through."""
    loaders = {path for word in LOADING_WORDS for path in files.containing(word)}
    texts = [files.text(path) for path in files.containing("issubclass") if path in loaders and not is_test_file(path)]
    return {name for text in texts for name in SIFTING.findall(text)}


def _library_may_use(resolver: Resolving, member: Symbol) -> bool:
    if member.name in DUCK_METHODS or (member.name.startswith("_") and member.name.endswith("_")):
        return True
    if CAMEL_CASE.match(member.name) and member.is_callable:
        # Python code spells a method this way to fit someone else's interface, as unittest's or Twisted's.
        return True
    if any(member.file.name_of(decorator) == "override" for decorator in member.definition.decorators):
        return True
    for base in resolver.ancestors(member.parent or member):
        if isinstance(base, Symbol):
            continue
        members = known_members(base.name) if isinstance(base, External) else None
        if member.name in members if members is not None else not is_private(member):
            return True
    return False
