"""The files of the repository that a Python file loads."""

from moss_review.languages.language import Files
from moss_review.languages.python.modules import find_module
from moss_review.model.facts import Import
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Module


def loaded_names(imported: Import) -> list[str]:
    """`from . import models` may load a submodule, so `.models` counts as well as `.`."""
    submodule = f"{imported.module.removesuffix('.')}.{imported.name}"
    return [imported.module, submodule] if imported.name else [imported.module]


def imported_paths(files: Files, file: SourceFile) -> dict[str, set[str]]:
    """By the dotted name that is loaded."""
    paths = {}
    for name in {name for _, imported in file.imports() for name in loaded_names(imported)}:
        modules = [each for each in find_module(files, file.path, name) if isinstance(each, Module)]
        paths[name] = {path for module in modules for path in module.paths}
    return paths
