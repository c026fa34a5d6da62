"""Chooses the files that a checker is given.

Writing out a whole repository would cost more than the rest of the review. ty gets the files to check, the modules
that they import and, from those, whatever passes on a name that the checked files use:

    shop/cart.py        from shop.models import Order     checked
    shop/models/__init__.py   from .order import Order    imported
                              from .stock import Stock    left out: `cart.py` never says `Stock`

To ty, all that is left out is unknown, and nothing unknown is ever accused.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from posixpath import dirname

from moss_review.languages.python.manifests import project_of
from moss_review.languages.python.modules import ImportRoots, find_module, package_files
from moss_review.model.checking import NEWEST_PYTHON, OLDEST_PYTHON, CheckJob
from moss_review.model.diff import BlobId
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase

USUAL_PYTHON = 13
"""Assumed where a project declares no version."""
MOST_IMPORTED = 200
LARGEST_IMPORTED = 400_000
FROM_IMPORT = re.compile(rb"\n[ \t]*from ([\w.]+) import (\([^)]*|[^\n]*)")
"""The imported modules are only copied, so a glance at their text saves parsing them."""


def declared_python(code: Codebase, path: str) -> int | None:
    project = project_of(code, path)
    oldest = project.oldest_python if project else None
    return None if oldest is None else min(max(oldest, OLDEST_PYTHON), NEWEST_PYTHON)


def read_blobs(code: Codebase, blobs: Sequence[BlobId]) -> list[bytes]:
    """Not masked, since a mask could change the syntax. The checkers' messages are stripped of strings instead."""
    return list(code.index.blobs.read(blobs))


def lone_job(code: Codebase, paths: Iterable[str], python: int) -> CheckJob:
    checked = tuple(sorted(paths))
    return CheckJob(checked, tuple((path, code.blobs[path]) for path in checked), python)


class ImportClosure:
    def __init__(self, code: Codebase, checked: list[SourceFile], also: Iterable[str] = ()) -> None:
        self._code, self._checked = code, checked
        self._words = {word.encode() for file in checked for word in file.facts.mentions}
        self._paths = dict.fromkeys(file.path for file in checked)
        self._roots: set[str] = set()
        self._seen: set[tuple[str, str]] = set()
        level = [
            path
            for file in checked
            for _, imported in file.imports()
            for path in self._follow(file.path, imported.module, imported.name)
        ]
        while level and len(self._paths) < len(checked) + MOST_IMPORTED:
            level = list(self._passed_on(level))
        self._paths |= dict.fromkeys(path for path in also if path in code.paths)

    def job(self, python: int) -> CheckJob:
        # Without its `__init__.py`, a package would seem to lack all that this file gives it.
        packages = {each for path in self._paths for each in package_files(path) if each in self._code.paths}
        files = tuple((path, self._code.blobs[path]) for path in sorted({*self._paths, *packages}))
        roots = tuple(sorted(self._roots, key=lambda root: (-root.count("/"), root)))
        return CheckJob(tuple(sorted(file.path for file in self._checked)), files, python, roots)

    def _passed_on(self, paths: list[str]) -> Iterator[str]:
        contents = read_blobs(self._code, [self._code.blobs[path] for path in paths])
        for path, content in zip(paths, contents, strict=True):
            for module, listed in FROM_IMPORT.findall(b"\n" + content):
                for name in re.findall(rb"\w+|\*", listed):
                    if name == b"*" or name in self._words:
                        yield from self._follow(path, module.decode(), name.decode())

    def _follow(self, importer: str, module: str, name: str) -> Iterator[str]:
        """Adds the files that an import loads, and gives those that are new."""
        submodule = f"{module}{name}" if module.endswith(".") else f"{module}.{name}"
        may_be_module = name in self._code.derived(ImportRoots).holders and name.isidentifier()
        for specifier in (module, submodule) if may_be_module else (module,):
            if (dirname(importer), specifier) in self._seen:
                continue
            self._seen.add((dirname(importer), specifier))
            match find_module(self._code, importer, specifier):
                case [Module(name=place, paths=paths)]:
                    if not specifier.startswith("."):
                        self._roots.add("/".join(place.split("/")[: -specifier.count(".") - 1]))
                    for path in paths:
                        if path not in self._paths and self._code.size(path) <= LARGEST_IMPORTED:
                            self._paths[path] = None
                            yield path
                case _:
                    return


def is_misled(code: Codebase, job: CheckJob, file: SourceFile) -> bool:
    """Whether ty takes one of a file's imports for another module, as where two projects each have a `utils`."""
    copied = {path for path, _ in job.files}
    for top in {each.module.partition(".")[0] for _, each in file.imports()} - {""}:
        places = [f"{root}/{top}".lstrip("/") for root in (*filter(None, job.roots), "")]
        taken = next((each for each in places if {f"{each}.py", f"{each}/__init__.py"} & copied), None)
        meant = [each.name if isinstance(each, Module) else None for each in find_module(code, file.path, top)]
        if taken and meant != [taken]:
            return True
    return False
