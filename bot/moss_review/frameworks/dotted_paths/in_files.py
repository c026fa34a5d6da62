"""Dotted paths in launch commands and configuration files, as in `gunicorn shop.wsgi:application`."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename

from moss_review.frameworks.dotted_paths._paths import PATH, DottedPaths, is_ours, link_to_path, looks_like_code
from moss_review.frameworks.registry import frameworks_reading
from moss_review.languages.python.modules import ImportRoots, module_words
from moss_review.languages.registry import language_name
from moss_review.model.facts import MODULE
from moss_review.model.links import Certainty, Key, Link, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol

TOKEN = rf"(?<![\w./:@$-])({PATH.pattern})(?![\w/@${{-])"
SERVER = r"\b(gunicorn|uvicorn|hypercorn|daphne|granian|waitress-serve)[\"', ]"
BEFORE_IMPORTED = (
    r"(\bpython[\d.]*[\"', ]+-m|\b(celery|flask)\b.*[\"', ](-A|--app)|--settings|\bDJANGO_SETTINGS_MODULE|\bFLASK_APP"
    r"|^\s*(module|wsgi_app|class|\(\)))[\"', =:]+$"
)
LONGEST_LINE = 1000
"""A longer one is data, and no command."""


class InFiles(DottedPaths):
    def links(self, file: SourceFile) -> Iterator[Link]:
        if not self._is_read(file.path):
            return
        is_served = False
        for number, line in enumerate(self.code.lines(file.path), 1):
            if len(line) > LONGEST_LINE or line.lstrip().startswith(("#", ";")):
                continue
            is_served = is_served or bool(re.search(SERVER, line))
            for found in re.finditer(TOKEN, line.partition(" #")[0]):
                certainty = self._certainty(file.path, found[1], line[: found.start()], is_served=is_served)
                if certainty is not None:
                    yield link_to_path(file, found[1], Place(file.path, number, number), certainty)
            is_served = is_served and line.endswith("\\")

    def linking_paths(self, target: Symbol | Key) -> Iterable[str]:
        if isinstance(target, Key):
            return [path for path in super().linking_paths(target) if not language_name(path)]
        if target.file.language != "python" or target.definition.parent != MODULE:
            return []
        holding = self.code.containing(f"{module_words(target.path)[0]} {target.name}")
        paths = [path for path in holding if not language_name(path) and self in frameworks_reading(self.code, path)]
        return self.code.sift(paths, lambda text: f".{target.name}" in text or f":{target.name}" in text)

    def _is_read(self, path: str) -> bool:
        is_ours = not language_name(path) and not is_kind(path, PathKind.TEST | PathKind.NOT_OURS)
        return is_ours and bool(self.code.derived(ImportRoots).modules)

    def _certainty(self, path: str, dotted: str, before: str, *, is_served: bool) -> Certainty | None:
        if dotted.endswith(".py") or (":" in dotted and basename(path) in ("pyproject.toml", "setup.cfg")):
            return None
        is_application = is_served and ":" in dotted and not re.search(r"(-b|--bind)[\"', =]+$", before)
        is_imported = is_application or (before[-1:] in "\"' =" and re.search(BEFORE_IMPORTED, before))
        # A command may run in any folder, so of two modules with one name it may mean either.
        holders = self.code.derived(ImportRoots).holders.get(re.split("[.:]", dotted)[0], [])
        is_named_plainly = before.lstrip().startswith(("module", "class")) and not re.search("[.:]", dotted)
        if is_imported and not is_named_plainly and self._has_one_start(holders):
            return Certainty.CERTAIN
        return Certainty.LIKELY if looks_like_code(dotted) and is_ours(self.code, dotted) else None

    def _has_one_start(self, holders: list[str]) -> bool:
        roots = self.code.derived(ImportRoots)
        return sum(not roots.is_in_package(folder) for folder in holders) <= 1


FRAMEWORK = InFiles
