"""Finds the Python packages that a change moved or renamed as a whole."""

import re
from collections import Counter
from posixpath import dirname

from msgspec import Struct

from moss_review.frameworks.support.dotted import module_name
from moss_review.languages.python.modules import ImportRoots, find_module
from moss_review.model.paths import folders_up_from
from moss_review.model.prose import code
from moss_review.model.report import FileDiff
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ABSENT, Module, is_vague
from moss_review.resolve.codebase import Codebase


class PackageMove(Struct, frozen=True):
    """No module is left in the old folder."""

    old_folder: str
    new_folder: str
    old_name: str
    """How it was imported, such as `shop.billing`."""
    new_name: str
    modules: dict[str, str]
    """For each module that it had, the path that it would have in the new folder."""

    @property
    def cause(self) -> str:
        return f"The package {code(self.old_name)} was moved to {code(self.new_folder)}"

    @property
    def mention(self) -> str:
        """A pattern for its old name. A single word could be any name, so what is around it must fit too."""
        name = re.escape(self.old_name)
        if "." in self.old_name:
            return rf"(?<![\w.]){name}\b"
        children = {path.removeprefix(f"{self.old_folder}/").split("/")[0].removesuffix(".py") for path in self.modules}
        members = "|".join([*map(re.escape, children), r"__\w+__"])
        return rf"(?<![\w./-]){name}(?= import\b|\.({members})\b)|(?<=import ){name}\b"


def package_moves(base: Codebase, head: Codebase, files: list[FileDiff]) -> list[PackageMove]:
    destinations: dict[str, Counter[str]] = {}
    for file in files:
        old, new = file.old_path, file.new_path
        if not old or not new or old == new or not old.endswith(".py"):
            continue
        folder = vanished_package(base, head, old)
        if folder and new.endswith(within := old.removeprefix(folder)):
            destinations.setdefault(folder, Counter())[new.removesuffix(within)] += 1
    held: dict[str, list[str]] = {folder: [] for folder in destinations}
    if not held:
        return []
    for path in sorted(base.derived(ImportRoots).modules):
        for folder in held.keys() & folders_up_from(dirname(path)):
            held[folder].append(path)
    moves = []
    for old_folder, counts in destinations.items():
        new_folder = counts.most_common(1)[0][0]
        modules = {path: new_folder + path.removeprefix(old_folder) for path in held[old_folder]}
        # A few files that were saved from a deleted package are no move of it.
        if 2 * sum(path in head.paths for path in modules.values()) > len(modules):
            names = _import_name(base, old_folder), _import_name(head, new_folder)
            moves.append(PackageMove(old_folder, new_folder, *names, modules))
    return moves


def vanished_package(base: Codebase, head: Codebase, path: str) -> str | None:
    """The outermost package of base around a path in which head has no module."""
    left = head.derived(ImportRoots).folders
    packages = [folder for folder in folders_up_from(dirname(path)) if folder and f"{folder}/__init__.py" in base.paths]
    return next((folder for folder in reversed(packages) if folder not in left), None)


def _import_name(side: Codebase, folder: str) -> str:
    return module_name(side.paths, f"{folder}/__init__.py")


def is_found_alike(base: Codebase, head: Codebase, move: PackageMove) -> bool:
    """Whether its new name leads to it as its old one did, and to nothing else, from within it and from outside."""
    before = _found_as(base, move.old_name, move.old_folder)
    return before == _found_as(head, move.new_name, move.new_folder) and before[0] == "itself" and before[1] != "other"


def _found_as(side: Codebase, name: str, folder: str) -> list[str]:
    """From outside, `site/site/` hides behind the folder around it, as the main package of a Django project does."""
    kinds: dict[str | None, str] = {folder: "itself", dirname(folder): "the folder around it"}
    found = [find_module(side, importer, name) for importer in (f"{folder}/__init__.py", "")]
    places = [each[0].name if len(each) == 1 and isinstance(each[0], Module) else None for each in found]
    return [kinds.get(place, "other") for place in places]


def finds_nothing(side: Codebase, file: SourceFile, specifier: str) -> bool:
    """Whether an import finds neither a module of ours nor a declared dependency. It may look like a library's."""
    modules = side.language(file).modules
    found = modules.find_module(side, file.path, specifier)
    is_library = found != (ABSENT,) and modules.is_dependency(side, specifier)
    return not is_library and not any(isinstance(module, Module) or is_vague(module) for module in found)
