"""Finds C#'s types, extension methods and global imports, any of which may lie in any file."""

import re
from functools import cache, cached_property
from posixpath import dirname

from moss_review.languages.language import Files
from moss_review.languages.nominal.layout import TypeIndex
from moss_review.model.symbols import SourceFile, Symbol

TYPE = re.compile(
    r"\b(?:class|struct|interface|enum|record)\s+(?=(\w+))|\bdelegate\s[^(;{]*?(\w+)\s*(?:<[^<>]*>\s*)?\("
)
NAMESPACE = re.compile(r"(?m)^\s*namespace\s+([\w.]+)")
EXTENSION = re.compile(r"\b(\w+)\s*(?:<[^<>()]*>\s*)?\(\s*(?:\[[^\n]*?\]\s*)?(?:(?:ref|in)\s+)?this\s")
GLOBAL_USING = re.compile(r"(?m)^\s*global\s+using\s")
PROJECT_USING = re.compile(r'<Using\s+Include="([\w.]+)"([^>]*)')


class CSharpTypeIndex(TypeIndex):
    manifest = re.compile(r"\.csproj$")
    program = re.compile(r"(?i)<OutputType>(Win)?Exe|Sdk=\"Microsoft\.NET\.Sdk\.(Web|Worker|Blazor)")
    kindred = (".razor", ".cshtml", ".xaml", ".axaml", ".resx", ".tt", ".vb", ".fs", ".proto")
    namespaces_nest = True

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._spelt = cache(self._spell)
        self._declaring = cache(self._search)
        self.has_name = cache(self._has_namespace)
        self.project_usings = cache(self._project_usings)

    def _spell(self, pattern: re.Pattern[str], path: str) -> frozenset[str]:
        return frozenset(found[found.lastindex or 0] for found in pattern.finditer(self.files.text(path)))

    def _holding(self, word: str) -> list[str]:
        return [path for path in self.files.containing(word) if path.endswith(".cs")]

    def _search(self, pattern: re.Pattern[str], name: str) -> list[str]:
        return [path for path in self._holding(name) if name in self._spelt(pattern, path)]

    def candidates(self, namespace: str, name: str) -> list[str]:
        return self._declaring(TYPE, name)

    def has_namespace(self, namespace: str) -> bool:
        return not self.is_standard(namespace) and self.has_name(namespace)

    def _has_namespace(self, namespace: str) -> bool:
        paths = self._holding(namespace.rpartition(".")[2])
        return any(f"{each}.".startswith(f"{namespace}.") for path in paths for each in self._spelt(NAMESPACE, path))

    def is_standard(self, namespace: str) -> bool:
        return namespace.partition(".")[0] == "System"

    def may_hide(self, name: str, near: str) -> bool:
        """A type that some file declares may be in reach through an import that a build script adds."""
        return name in self.kindred_names or bool(self._declaring(TYPE, name))

    def extensions(self, name: str) -> list[Symbol]:
        sources = filter(None, map(self.files.source, self._declaring(EXTENSION, name)))
        return [
            each for file in sources for each in file.symbols if each.name == name and "this" in each.definition.options
        ]

    @cached_property
    def _global_files(self) -> list[SourceFile]:
        paths = [path for path in self._holding("global") if GLOBAL_USING.search(self.files.text(path))]
        return list(filter(None, map(self.files.source, paths)))

    def global_files(self, path: str) -> list[SourceFile]:
        """The files of its project whose imports hold for all the others."""
        return [file for file in self._global_files if self.project_of(file.path) == self.project_of(path)]

    def _project_usings(self, folder: str) -> list[tuple[str, bool]]:
        """What the build files above a folder import, and whether it is more than a namespace."""
        paths = [*self.manifests.get(folder, ()), f"{folder}/Directory.Build.props".lstrip("/")]
        own = [(name, "=" in rest) for path in paths for name, rest in PROJECT_USING.findall(self.files.text(path))]
        return own + (self.project_usings(dirname(folder)) if folder else [])
