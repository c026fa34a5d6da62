"""Reads each template once, in the dialect that its project renders."""

from functools import cached_property
from posixpath import dirname, join, normpath

from moss_review.frameworks.support.classes import python_files
from moss_review.frameworks.templates.reading.folders import Folders
from moss_review.languages.documents.template import django
from moss_review.languages.documents.template.outline import Dialect, Inclusion, Outline, UseKind
from moss_review.resolve.codebase import Codebase

LARGEST = 1 << 20
JINJA_SUFFIXES = (".jinja", ".jinja2", ".j2")
JINJA_PACKAGES = ("flask", "quart", "jinja2", "fastapi", "starlette", "aiohttp_jinja2")


class Outlines:
    def __init__(self, code: Codebase) -> None:
        self._code, self._folders = code, code.derived(Folders)
        self._read: dict[str, Outline] = {}
        self._near_django: dict[str, bool] = {}

    def is_template(self, path: str) -> bool:
        return not path.endswith(".py") and path in self._code.paths and bool(self._folders.names_of(path))

    def holding(self, word: str) -> list[str]:
        """The templates that may hold a word."""
        return list(filter(self.is_template, self._code.containing(word)))

    def of(self, path: str) -> Outline:
        if path not in self._read:
            self._read[path] = self._outline(path)
        return self._read[path]

    def may_be_for_another_engine(self, path: str, *, is_used: bool) -> bool:
        """Whether a file that was read as Django's may be a Helm chart's, say, or for a Jinja backend."""
        outline = self.of(path)
        if outline.dialect is not Dialect.DJANGO or _loads_a_library(outline):
            return False
        return not (is_used or outline.blocks) or bool(python_files(self._code, "Jinja2", "BACKEND"))

    def name_in(self, path: str, inclusion: Inclusion) -> str:
        """Django lets a name start from the folder of the template that holds it."""
        if inclusion.name.startswith(("./", "../")) and self.of(path).dialect is Dialect.DJANGO:
            return normpath(join(dirname(self._folders.names_of(path)[0]), inclusion.name))
        return inclusion.name.removeprefix("./").lstrip("/")

    def paths_in(self, path: str, inclusion: Inclusion) -> list[str]:
        return [each for each in self._folders.paths_of(self.name_in(path, inclusion)) if each != path]

    def _outline(self, path: str) -> Outline:
        if not self.is_template(path) or self._code.size(path) > LARGEST:
            return Outline(Dialect.DJANGO, is_damaged=True)
        text = self._code.text(path)
        if not path.endswith(JINJA_SUFFIXES) and "/jinja2/" not in f"/{path}" and self._is_near_django(dirname(path)):
            outline = django.read(text)
            # A Django project may render with Jinja, whatever it calls its files.
            if not outline.looks_like_jinja or _loads_a_library(outline):
                return outline
        from moss_review.languages.documents.template import jinja

        return jinja.read(text)

    def _is_near_django(self, folder: str) -> bool:
        """Whether most of the nearest Python files that name a framework name Django."""
        if folder not in self._near_django:
            start = f"{folder}/" if folder else ""
            for_django, for_jinja = (sum(each.startswith(start) for each in paths) for paths in self._users)
            if folder and not for_django and not for_jinja:
                self._near_django[folder] = self._is_near_django(dirname(folder))
            else:
                self._near_django[folder] = for_django >= max(for_jinja, 1)
        return self._near_django[folder]

    @cached_property
    def _users(self) -> list[set[str]]:
        code = self._code
        return [
            {path for package in packages for path in code.containing(package) if path.endswith(".py")}
            for packages in (("django",), JINJA_PACKAGES)
        ]


def _loads_a_library(outline: Outline) -> bool:
    return any(use.kind is UseKind.LIBRARY for use in outline.uses)
