"""Which file the name of a template or a static file stands for.

A *root* is a folder that is searched for such names. It has a conventional name, or the code names it:

    shop/templates/shop/cart.html    is `shop/cart.html`
    web/pages/cart.html              is `cart.html`, given `Flask(__name__, template_folder="pages")`

Only the written end of a configured path is known, so every folder that ends so counts as a root.
"""

from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, normpath

from moss_review.frameworks.support.classes import python_files
from moss_review.frameworks.support.names import calls_named, text_of
from moss_review.frameworks.templates.reading.supplied import DJANGO_TEMPLATES
from moss_review.model.facts import Call, Collection, Combined, ExprId, Name, Shape, Text
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

LOADERS = {
    "FileSystemLoader": (0, "searchpath"),
    "PackageLoader": (1, "package_path"),
    "Jinja2Templates": (0, "directory"),
}
"""Where each takes its folder."""
DEEPEST = 8
UNREAD = ""
"""Stands for a folder whose name is computed."""


def python_files_with(code: Codebase, word: str, *with_any: str) -> list[SourceFile]:
    """As `python_files`, without the tests."""
    return code.load(path for path in python_files(code, word, *with_any) if not code.is_test(path))


def entries_named(file: SourceFile, key: str) -> Iterator[ExprId]:
    """The values that a file's mapping literals have under a key."""
    if key in file.facts.mentions:
        for _, mapping in file.each(Collection, file.module.expressions):
            if mapping.shape is Shape.MAPPING:
                pairs = zip(mapping.keys, mapping.items, strict=True)
                yield from (value for each, value in pairs if text_of(file, each) == key)


class Folders:
    def __init__(self, code: Codebase) -> None:
        self._code = code

    def names_of(self, path: str) -> list[str]:
        """The names under which a file is a template."""
        return _below(path, self._template_roots)

    def paths_of(self, name: str) -> list[str]:
        return [path for path in self._by_file_name.get(basename(name), ()) if name in self.names_of(path)]

    def static_names_of(self, path: str) -> list[str]:
        return _below(path, self._static_roots)

    def has_static_file(self, name: str) -> bool:
        return any(name in self.static_names_of(path) for path in self._by_file_name.get(basename(name), ()))

    def has_file_ending(self, name: str) -> bool:
        return any(f"/{path}".endswith(f"/{name}") for path in self._by_file_name.get(basename(name), ()))

    def has_folder_of(self, name: str) -> bool:
        """Whether the repository has templates beside the one that a name asks for."""
        folder = name.rpartition("/")[0]
        paths = (path for path in self._code.paths if f"/{folder}/" in f"/{path}" or not folder)
        return any(each.rpartition("/")[0] == folder for path in paths for each in self.names_of(path))

    def may_be_built(self, name: str) -> bool:
        folders = {path.removesuffix(each) for path in self._code.paths for each in self.names_of(path)}
        return any(self._code.may_appear(folder + name) for folder in folders)

    def may_be_in_another_root(self, name: str) -> bool:
        """Whether a file has this name below some folder that a setting which we cannot read may make a root."""
        paths = [path for path in self._by_file_name.get(basename(name), ()) if f"/{path}".endswith(f"/{name}")]
        return any(UNREAD in self._template_roots or not self.names_of(path) for path in paths)

    def may_be_a_librarys(self, name: str) -> bool:
        """A project overrides a library's template by giving its own the same name."""
        prefix, slash, _ = name.partition("/")
        if prefix in self.library_apps or (name in DJANGO_TEMPLATES and self._imports("django")):
            return True
        return bool(slash) and self._imports(f"flask_{prefix}")

    def _imports(self, package: str) -> bool:
        files = (self._code.source(path) for path in python_files(self._code, package))
        return any(each.module.partition(".")[0] == package for file in files if file for _, each in file.imports())

    @cached_property
    def library_apps(self) -> set[str]:
        """Each name in the dotted paths of the installed apps that are neither Django's nor the repository's."""
        own = {part for path in self._code.source_paths for part in path.split("/")[:-1]}
        apps = [
            text.value.split(".")
            for file in python_files_with(self._code, "INSTALLED_APPS")
            for symbol in file.module.children
            if symbol.name.endswith("_APPS")
            for _, text in file.each(Text, symbol.expressions)
        ]
        names = {name for app in apps if app[0] != "django" and app[0] not in own for name in app}
        return names | {name.removeprefix("django_") for name in names}

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._code.paths:
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    @cached_property
    def _template_roots(self) -> set[str]:
        roots = {"templates", "jinja2", *self._given_as("template_folder")}
        for file in {file for word in ("DIRS", *LOADERS) for file in python_files_with(self._code, word)}:
            given = [call.argument(*where) for name, where in LOADERS.items() for _, call in calls_named(file, name)]
            roots.update(end for expr in (*given, *entries_named(file, "DIRS")) if expr for end in _ends(file, expr))
        return roots

    @cached_property
    def _static_roots(self) -> set[str]:
        roots = {"static", *self._given_as("static_folder")}
        for file in python_files_with(self._code, "STATICFILES_DIRS"):
            for binding in file.module.definition.bindings.get("STATICFILES_DIRS", ()):
                roots.update(_ends(file, binding.value))
        return roots

    def _given_as(self, keyword: str) -> Iterator[str]:
        for file in python_files_with(self._code, keyword):
            for _, call in file.calls():
                if keyword in call.keywords:
                    yield from _ends(file, call.keywords[keyword])


def _below(path: str, roots: set[str]) -> list[str]:
    """The shortest comes first."""
    names = {f"/{path}".rpartition(f"/{root}/")[2] for root in roots if f"/{root}/" in f"/{path}"}
    return sorted(names, key=len)


def _ends(file: SourceFile, expr: ExprId, depth: int = 0) -> list[str]:
    """The written end of each path in an expression: `web/pages` for `[BASE / "web" / "pages"]`."""
    found = file[expr]
    if depth > DEEPEST:
        return [UNREAD]
    match found:
        case Text():
            return ["/".join(part for part in normpath(found.value).split("/") if part.strip("."))]
        case Name() if bindings := bindings_of(file, expr, found)[1]:
            return [end for each in bindings for end in _ends(file, each.value, depth + 1)]
        case Collection():
            return [end for item in found.items for end in _ends(file, item, depth + 1)]
        case Combined(parts=[*others, last]) | Call(arguments=[*others, last]):
            ends = _ends(file, last, depth + 1)
            before = _ends(file, others[-1], depth + 1) if others else []
            is_joined = len(before) == len(ends) == 1 and UNREAD not in (*before, *ends)
            return [f"{before[0]}/{ends[0]}"] if is_joined else ends
    return [UNREAD]
