"""Nominates the files that may import a module, so that few need parsing when it is moved or deleted."""

import re
from bisect import bisect_left
from posixpath import basename, dirname

from moss_review.change.package_moves import vanished_package
from moss_review.change.review import Review
from moss_review.languages.registry import language_name
from moss_review.model.symbols import SourceFile
from moss_review.resolve.references import nominated

COMMON_WORD = 10
"""Where more files than this hold a module's name, their text is looked at before they are parsed."""
IMPORTED_NAMES = r"import\s*(\([^)]*|(\\\r?\n|[^\n])*)"


class Importers:
    def __init__(self, review: Review) -> None:
        self._base, self._head = review.base, review.head
        self._sources = sorted(review.head.source_paths)
        self._of_packages: dict[str, list[str]] = {}

    def of(self, module: SourceFile, word: str) -> list[str]:
        """`module` is a file of base, and `word` is one by which it is imported."""
        is_gone = module.language == "python" and module.path not in self._head.paths
        package = vanished_package(self._base, self._head, module.path) if is_gone else None
        if not package:
            return self._by_word(module, module.path, word)
        # The way to each of its modules leads through the package's name.
        if package not in self._of_packages:
            self._of_packages[package] = self._by_word(module, f"{package}/__init__.py", basename(package))
        return self._of_packages[package]

    def _by_word(self, module: SourceFile, path: str, word: str) -> list[str]:
        """A package's own files can import it without naming it."""
        head = self._head
        inside = [] if basename(path).startswith(word) else _within(self._sources, dirname(path))
        holding = head.containing(word)
        if module.language != "python" or len(holding) <= COMMON_WORD:
            return [*nominated(head, module, word), *inside]
        parent = head.language(module).modules.package_around(self._base, path)
        if parent:
            naming = [each for each in head.containing(basename(parent)) if _is_among(holding, each)]
            holding = sorted({*naming, *_within(holding, parent)})
        candidates = [each for each in holding if language_name(each) == module.language]
        return [*head.sift(candidates, _spellings(parent, word).search), *inside]


def _spellings(parent: str | None, word: str) -> re.Pattern[str]:
    """The ways in which Python code, or a string in it, gets at a module."""
    name = re.escape(word)
    if not parent:
        return re.compile(rf"""{IMPORTED_NAMES}\b{name}\b|{name}(\.\w|:\w|\s+import\b)|["']{name}["']""")
    package = re.escape(basename(parent))
    dotted = rf"{package}\s*[.:]\s*{name}\b"
    from_package = rf"({package}\s+|\.\s*){IMPORTED_NAMES}(\b{name}\b|\*)"
    relative = rf"""(from\s*|["'])\.+{name}\b"""
    under_another_name = rf"{package}(\s+as\b|,\s*[\"']{name}\b)"
    return re.compile("|".join([dotted, from_package, relative, under_another_name]))


def _within(sorted_paths: list[str], folder: str) -> list[str]:
    """In code point order, `0` follows the slash."""
    return sorted_paths[bisect_left(sorted_paths, f"{folder}/") : bisect_left(sorted_paths, f"{folder}0")]


def _is_among(sorted_paths: list[str], path: str) -> bool:
    position = bisect_left(sorted_paths, path)
    return sorted_paths[position : position + 1] == [path]
