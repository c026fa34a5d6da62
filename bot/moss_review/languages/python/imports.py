"""The files of the repository that a Python file loads."""

from moss_review.languages.language import Files
from moss_review.languages.python.modules import find_module
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Module


def imported_paths(files: Files, file: SourceFile) -> dict[str, set[str]]:
    """By the dotted name that is imported. `from . import models` may load a submodule, so `.models` counts too."""
    specifiers = {each.module for _, each in file.imports()}
    specifiers |= {f"{each.module.removesuffix('.')}.{each.name}" for _, each in file.imports() if each.name}
    return {
        specifier: {
            path
            for module in find_module(files, file.path, specifier)
            if isinstance(module, Module)
            for path in module.paths
        }
        for specifier in specifiers
    }
