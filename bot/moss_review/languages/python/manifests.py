"""What a repository's packaging files say: where projects lie, what they are called, and what they depend on."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from posixpath import basename, dirname, join
from typing import Any

from moss_review.languages.language import Files
from moss_review.model.facts import OPAQUE, Call, Collection, Combined, ExprId, Name, Text
from moss_review.model.symbols import SourceFile

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
REQUIREMENTS = re.compile(r"(^|/)(Pipfile|requirements[^/]*(/[^/]+)?\.(txt|in))$")
LISTS = re.compile(r"dependenc|requires|_require$|^(dev-)?packages$|^deps$")
"""The keys under which the many tools list requirements."""
PRIVATE = "Private :: "
FOR_IMPORTING = ("Intended Audience :: Developers", "Software Development :: Libraries", "Typing :: Typed")
FOR_RUNNING = "Intended Audience :: End Users"
DEPLOYMENTS = ("Dockerfile", "docker/Dockerfile", "Procfile")


def manifest_paths(files: Files) -> list[str]:
    return [path for path in files.paths if path.endswith(MANIFESTS) and basename(path) in MANIFESTS]


def read_toml(files: Files, path: str) -> dict[str, Any]:
    """Empty if there is no such file, or if the tools would refuse it too."""
    return parse_toml(files.text(path))


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def read_ini(files: Files, path: str) -> dict[str, dict[str, str]]:
    if path not in files.paths:
        return {}
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(files.text(path))
    except configparser.Error:
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def _at(table: object, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


class PythonProject:
    """The manifests of one folder, read when they are first asked about."""

    def __init__(self, files: Files, folder: str) -> None:
        self._files, self.folder = files, folder

    @cached_property
    def _toml(self) -> dict[str, Any]:
        return read_toml(self._files, join(self.folder, "pyproject.toml"))

    @cached_property
    def _ini(self) -> dict[str, dict[str, str]]:
        return read_ini(self._files, join(self.folder, "setup.cfg"))

    @cached_property
    def _setup(self) -> tuple[SourceFile, Call] | None:
        file = self._files.source(join(self.folder, "setup.py"))
        calls = [call for _, call in file.calls() if file.name_of(call.target) == "setup"] if file else []
        return (file, calls[-1]) if file and calls else None

    def _passed(self, keyword: str) -> list[str]:
        """The strings that `setup` is given under a keyword."""
        return list(_strings(self._setup[0], self._setup[1].keywords.get(keyword, OPAQUE))) if self._setup else []

    @property
    def _metadata(self) -> list[dict[str, Any]]:
        places = [("project",), ("tool", "poetry"), ("tool", "flit", "metadata")]
        tables = [*(_at(self._toml, *keys) for keys in places), self._ini.get("metadata")]
        return [table for table in tables if isinstance(table, dict)]

    @cached_property
    def names(self) -> set[str]:
        """What it is called, spelt as a module would be."""
        given = [*(table.get("name") for table in self._metadata), *self._passed("name")]
        return {_as_module(name) for name in given if isinstance(name, str)}

    @property
    def _classifiers(self) -> list[str]:
        return [*(str(table.get("classifiers")) for table in self._metadata), *self._passed("classifiers")]

    @cached_property
    def is_program(self) -> bool:
        """Whether it is run, as a command or in a container, and does not say that it is for importing too."""
        classifiers = " ".join(self._classifiers)
        if any(mark in classifiers for mark in FOR_IMPORTING) and FOR_RUNNING not in classifiers:
            return False
        has_command = any(table.get("scripts") for table in self._metadata) or self._passed("entry_points")
        return bool(has_command) or any(join(self.folder, name) in self._files.paths for name in DEPLOYMENTS)

    @cached_property
    def published(self) -> bool:
        switches = [_at(self._toml, "tool", "uv", "package"), _at(self._toml, "tool", "poetry", "package-mode")]
        is_site = join(self.folder, "manage.py") in self._files.paths
        if is_site or False in switches or any(PRIVATE in each for each in self._classifiers):
            return False
        return bool(self._metadata or self._setup)

    @cached_property
    def built(self) -> bool:
        """Whether it says how it is built. Without that, only what it explicitly exports is its interface."""
        places = [("build-system",), ("tool", "poetry"), ("tool", "setuptools")]
        in_toml = any(_at(self._toml, *keys) is not None for keys in places)
        return in_toml or "metadata" in self._ini or "options" in self._ini or bool(self._setup)

    @cached_property
    def oldest_python(self) -> int | None:
        """The lowest minor version of Python 3 that it says it runs on."""
        declared = [
            _at(self._toml, "project", "requires-python"),
            _at(self._toml, "tool", "poetry", "dependencies", "python"),
            _at(self._ini, "options", "python_requires"),
        ]
        specifier = next((each for each in declared if isinstance(each, str)), "")
        # Poetry's forms, such as `^3.9` and `3.9 || 3.10`, are no standard specifiers.
        floors = re.findall(
            r"(?<![<!=\d.])(?:>=?|==|~=?|\^|^)\s*3\.(\d+)", specifier or "".join(self._passed("python_requires"))
        )
        return min(map(int, floors), default=None)

    def requirements(self) -> Iterator[str]:
        yield from listed(self._toml)
        yield from listed(self._ini)
        for keyword in ("install_requires", "extras_require", "tests_require", "setup_requires"):
            yield from self._passed(keyword)


def _strings(file: SourceFile, expr: ExprId) -> Iterator[str]:
    """Those in a list or a mapping, also where a variable holds it."""
    found = file[expr]
    if isinstance(found, Text):
        yield found.value
    elif isinstance(found, Collection | Combined):
        for part in found.items if isinstance(found, Collection) else found.parts:
            yield from _strings(file, part)
    elif isinstance(found, Name):
        for binding in file.module.definition.bindings.get(found.name, ()):
            if binding.value < expr:
                yield from _strings(file, binding.value)


def listed(table: Mapping[str, object], *, is_list: bool = False) -> Iterator[str]:
    """A list of requirements is an array, a text of lines, a table of versions by name, or a table of such lists."""
    for key, value in table.items():
        holds_requirements = is_list or bool(LISTS.search(key))
        if isinstance(value, dict):
            yield from listed(value, is_list=holds_requirements)
        if is_list and (not isinstance(value, list) or any(map(_is_constraint, value))):
            yield key
        if holds_requirements and key not in ("packages", "extras") and isinstance(value, list | str):
            items = value.splitlines() if isinstance(value, str) else value
            yield from (item for item in items if isinstance(item, str))


def _is_constraint(item: object) -> bool:
    """Poetry gives a package a list of tables where its version depends on the Python or the platform."""
    return isinstance(item, dict) and "include-group" not in item


def _as_module(name: str) -> str:
    return name.lower().replace("-", "_")


def _projects(files: Files) -> list[PythonProject]:
    """The deepest folder comes first."""
    folders = {dirname(path) for path in files.derived(manifest_paths)}
    return [PythonProject(files, folder) for folder in sorted(folders, reverse=True)]


def project_of(files: Files, path: str) -> PythonProject | None:
    around = (each for each in files.derived(_projects) if not each.folder or path.startswith(f"{each.folder}/"))
    return next(around, None)


class Dependencies:
    """Get it with `files.derived(Dependencies)`."""

    def __init__(self, files: Files) -> None:
        self._files = files
        lists = [path for path in files.paths if path.endswith(("Pipfile", ".txt", ".in"))]
        paths = [*files.derived(manifest_paths), *filter(REQUIREMENTS.search, lists)]
        self._texts = {path: _as_module(files.text(path)) for path in paths}
        self._known: dict[str, bool] = {}

    def __contains__(self, module: str) -> bool:
        """Whether a package of this name is required. A project of this repository is no dependency."""
        name = _as_module(module)
        if name not in self._known:
            self._known[name] = self._is_required(name)
        return self._known[name]

    def _is_required(self, name: str) -> bool:
        paths = [path for path, text in self._texts.items() if name in text]
        folders = {dirname(path) for path in paths if basename(path) in MANIFESTS}
        projects = [project for project in self._files.derived(_projects) if project.folder in folders]
        if any(name in project.names for project in projects):
            return False
        lines = [line for project in projects for line in project.requirements()]
        for path in paths:
            if basename(path) == "Pipfile":
                lines += listed(read_toml(self._files, path))
            elif basename(path) not in MANIFESTS:
                lines += self._files.text(path).splitlines()
        # `packaging` is slow to import, and most names start no line.
        return any(_required_by(line) == name for line in lines if _as_module(line.strip()).startswith(name))


def _required_by(line: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    # A requirements file adds comments, options and continued lines to the standard form.
    try:
        return _as_module(Requirement(re.split(r"\s#|\s--|\\", line)[0]).name)
    except InvalidRequirement:
        return ""
