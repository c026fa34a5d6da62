"""Which modules a fresh install of a repository has, by its manifests and lock files.

All the manifests count together, since we cannot tell which of them a deployment installs. What they name is
*declared*, and what that requires in turn is *brought*: a lock file says so exactly, and `distributions.py` roughly.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join, normpath

from moss_review.languages.language import Files
from moss_review.languages.python import distributions, manifests
from moss_review.languages.python.distributions import EXTRAS, REQUIRES, TOOLS, table
from moss_review.model.facts import Collection, Role, Text
from moss_review.model.paths import PathKind, is_kind

LISTS = re.compile(r"(?i)(^|/)([^/]*(requirements|reqs)[^/]*(/[^/]+)?\.(txt|in|pip)|Pipfile)$")
LOCKS = ("poetry.lock", "uv.lock", "pdm.lock")
DOWNLOAD = re.compile(r"\n +\{ ?(?:url|file) = [^\n]*\},(?=\r?\n)")
"""A line with one of a package's files. They are nine tenths of a lock file, and TOML is slow to parse."""
FLAT_LOCKS = re.compile(r"(^|/)(Pipfile\.lock|pylock[^/]*\.toml|requirements[^/]*\.lock)$")
"""These list what is installed, and not what requires it."""
INSTALLERS = re.compile(r"(?i)(dockerfile[^/]*|containerfile|makefile|\.sh|(environment|conda|meta)[^/]*\.ya?ml)$")
TEST_INSTALLERS = re.compile(r"(tox\.ini|noxfile\.py|\.ya?ml)$")
INSTALLING_TOOLS = ("poetry", "uv", "pdm", "hatch", "flit", "rye", "pixi")
OPTIONS = frozenset("python version extras optional markers git rev branch tag ref path url develop source".split())
"""Poetry and pipenv keep these keys beside and under the names of packages."""
NAME = re.compile(r"([A-Za-z][\w.-]*)\s*(\[)?")
INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
ADDRESS = re.compile(r"egg=([\w.-]+)|/([\w-]+?)(?:\.git|-\d\S*)?(?:[@#]\S*)?/?$")


def is_manifest(path: str) -> bool:
    is_named = basename(path) in manifests.MANIFESTS or bool(LISTS.search(path))
    return is_named and not is_kind(path, PathKind.DOCS | PathKind.EXAMPLE | PathKind.VENDORED)


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


class Requirements:
    """Get it with `files.derived(Requirements)`."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.declared: dict[str, str] = {}
        """Each distribution, with the first manifest that names it."""
        self.is_readable = True
        self._with_extras: set[str] = set()
        self._folders: set[str] = set()
        self._paths = [
            path for path in files.paths if path.endswith(("txt", "in", "pip", "file", "toml", "cfg", "setup.py"))
        ]
        self._paths = list(filter(is_manifest, self._paths))
        # The list grows while it is read, by the files that one includes.
        for path in self._paths:
            for line in self._lines(path):
                self._declare(path, re.split(r"(?:^|\s)#", line)[0].strip())

    def covers(self, path: str) -> bool:
        """Whether a file lies in a project that lists its requirements."""
        return self.is_readable and any(not folder or path.startswith(f"{folder}/") for folder in self._folders)

    def provides(self, module: str, *, in_tests: bool) -> bool:
        installed = self._installed(with_tools=in_tests)
        return any(distributions.may_provide(name, module, is_locked=name in self.locked) for name in installed)

    def is_installed_otherwise(self, distribution: str, *, in_tests: bool) -> bool:
        """Whether a script, an image or a computed list names it."""
        spelling = re.compile(rf"(?i)(?<![\w.-])(python3?-)?{distribution.replace('_', '[-_.]')}(?![\w-])")
        for path in self._files.paths:
            if INSTALLERS.search(path) or (in_tests and TEST_INSTALLERS.search(path)):
                lines = [line for line in self._files.text(path).splitlines() if not line.lstrip().startswith("#")]
                # A command that merely runs the package does not start with its name, nor install.
                if any(
                    spelling.match(line.lstrip(" \t-")) or ("install" in line and spelling.search(line))
                    for line in lines
                ):
                    return True
        return False

    def is_in_flat_lock(self, distribution: str) -> bool:
        texts = [normalised(self._files.text(path)) for path in self._files.paths if FLAT_LOCKS.search(path)]
        return any(re.search(rf'(?m)(^|"){re.escape(distribution)}("|==)', text) for text in texts)

    @cached_property
    def strangers(self) -> set[str]:
        """The declared distributions of which we do not know what they bring."""
        names = {name for name in self.declared if not name.startswith(TOOLS)}
        return names - distributions.known() - self.locked.keys()

    @cached_property
    def locked(self) -> dict[str, list[str]]:
        """What each package of the lock files requires, with any of its extras that are installed."""
        locked: dict[str, list[str]] = {}
        for path in self._files.paths:
            if not path.endswith(LOCKS):
                continue
            text = DOWNLOAD.sub("", self._files.text(path))
            for package in _tables(manifests.parse_toml(text).get("package")):
                source, extras = package.get("source"), package.get("optional-dependencies")
                if isinstance(source, dict) and ("editable" in source or "virtual" in source):
                    continue
                lists = [package.get("dependencies"), *(extras.values() if isinstance(extras, dict) else ())]
                locked[normalised(str(package.get("name")))] = [name for each in lists for name in _names_in(each)]
        return locked

    def _installed(self, *, with_tools: bool) -> set[str]:
        installed = set(self.declared)
        pending = [name for name in installed if with_tools or not name.startswith(TOOLS)]
        while pending:
            for name in set(self._brought_by(pending.pop())) - installed:
                installed.add(name)
                pending.append(name)
        return installed

    def _brought_by(self, name: str) -> list[str]:
        if name in self.locked:
            return self.locked[name]
        extras = table(EXTRAS).get(name, []) if name in self._with_extras else []
        hosts = [host for host in name.split("_") if host in distributions.known() and name not in table(REQUIRES)]
        return [*table(REQUIRES).get(name, []), *extras, *hosts]

    def _lines(self, path: str) -> Iterator[str]:
        files, name = self._files, basename(path)
        text = files.text(path)
        is_toml = name in ("pyproject.toml", "Pipfile")
        toml = manifests.read_toml(files, path) if is_toml else {}
        if "\0" in text or (is_toml and not toml and re.search(r"(?m)^\s*\[", text)):
            self.is_readable = False
        elif is_toml:
            # What builds or checks a project is not installed with it.
            tools = toml.pop("tool", None)
            toml |= {name: tools.get(name) for name in INSTALLING_TOOLS if isinstance(tools, dict)}
            yield from manifests.listed({key: value for key, value in toml.items() if key != "build-system"})
            for included in re.findall(r"""["']([\w./-]+\.(?:txt|in))["']""", text):
                yield f"-r {included}"
        elif name == "setup.cfg":
            yield from (line.replace("file:", "-r") for line in manifests.listed(manifests.read_ini(files, path)))
        elif name == "setup.py":
            yield from self._in_setup(path)
        else:
            yield from text.splitlines()

    def _in_setup(self, path: str) -> Iterator[str]:
        """Its lists are often put together apart from the call of `setup`, so any string may count."""
        file = self._files.source(path)
        if not file or file.facts.damaged:
            self.is_readable = False
            return
        # An application may have a view or a form of this name.
        if not any(imported.module.startswith(("setuptools", "distutils")) for _, imported in file.imports()):
            return
        keys = {key for _, mapping in file.each(Collection, file.module.expressions) for key in mapping.keys}
        for index, text in file.each(Text, file.module.expressions):
            if text.value.endswith((".txt", ".in")) and "req" in text.value:
                yield f"-r {text.value}"
            elif text.end_line > text.line:
                yield from self._files.text(path).splitlines()[text.line : text.end_line]
            elif text.role is not Role.ARGUMENT and index not in keys:
                yield text.value

    def _declare(self, path: str, line: str) -> None:
        if included := INCLUDE.match(line):
            target = normpath(join(dirname(path), included[1]))
            if target in self._files.paths and target not in self._paths:
                self._paths.append(target)
            return
        found = NAME.match(line)
        if re.match(r"(-e\s*)?[\w+]+://", line):
            address = ADDRESS.search(line.partition("&")[0].rpartition("#")[2] if "egg=" in line else line)
            name = address and (address[1] or address[2])
        else:
            is_requirement = found and re.match(r"$|[<>=!~;@(\\]|--", line[found.end() :].rpartition("]")[2].strip())
            name = found[1] if found and (is_requirement or found[2]) else None
        if not name or name in OPTIONS:
            return
        self.declared.setdefault(normalised(name), path)
        # Poetry and pipenv give extras in a table beside the name.
        if (found and found[2]) or re.search(rf"(?mi)^{re.escape(name)}\s*=.*extras", self._extras_text(path)):
            self._with_extras.add(normalised(name))
        folder = dirname(path)
        self._folders.add(dirname(folder) if re.search("(?i)req", basename(folder)) else folder)

    def _extras_text(self, path: str) -> str:
        return self._files.text(path) if basename(path) in ("pyproject.toml", "Pipfile") else ""


def _tables(value: object) -> list[dict[str, object]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _names_in(requirements: object) -> Iterator[str]:
    """Poetry keeps a table by name, uv a list of tables, and PDM a list of strings."""
    for each in requirements if isinstance(requirements, dict | list) else ():
        if found := NAME.match(str(each.get("name") if isinstance(each, dict) else each)):
            yield normalised(found[1])
