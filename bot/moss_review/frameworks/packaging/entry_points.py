"""The scripts and plug-ins that a manifest declares, as in `tool = "tool.cli:main"`."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.dotted import follow, names_in
from moss_review.frameworks.support.keys import Space
from moss_review.languages.python import manifests
from moss_review.model.facts import Text
from moss_review.model.links import Certainty, Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol

ENTRY_POINTS = Space("entry-point", "entry point", use="this entry point still names it", names_code=True)
TARGET = re.compile(r"([^\W\d][\w.]*)(?:\s*:\s*([^\W\d][\w.]*))?\s*(?:\[.*\])?")
"""A module, an object in it, and the extras that it needs."""

SCRIPT_GROUPS = ("scripts", "gui-scripts", "console_scripts", "gui_scripts")


Entry = tuple[str, str, int, bool]
"""The name, the target, the line, and whether it is a script, which calls its target with no arguments."""


class EntryPoints(Framework):
    spaces = (ENTRY_POINTS,)

    def links(self, file: SourceFile) -> Iterator[Link]:
        for _, target, line, is_script in self._entries(file.path):
            key, place = Key(ENTRY_POINTS.name, target), Place(file.path, line, line)
            yield Link(file.module, key, LinkKind.CALL if is_script else LinkKind.REFERENCE, Certainty.CERTAIN, place)

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space == ENTRY_POINTS.name
        return names_in(target.name)[-1:] if is_ours else []

    def program_names(self, symbol: Symbol) -> list[str]:
        resolver = self.code.resolver(symbol.file)
        return [
            name
            for path in self.code.derived(manifests.manifest_paths)
            if symbol.name in self.code.text(path)
            for name, target, _, _ in self._entries(path)
            if symbol in follow(resolver, path, target)[-1].lookup.symbols
        ]

    def _entries(self, path: str) -> list[Entry]:
        name = basename(path)
        if name == "pyproject.toml":
            pairs = list(_in_table(manifests.read_toml(self.code, path), "", is_group=False))
        elif name == "setup.cfg":
            groups = manifests.read_ini(self.code, path).get("options.entry_points", {})
            pairs = [pair for group, lines in groups.items() for pair in _in_lines(group, lines.splitlines())]
        elif name == "setup.py":
            pairs = list(self._in_setup_script(path))
        else:
            return []
        entries = []
        for group, entry, value in pairs:
            if found := TARGET.fullmatch(value.strip()):
                target = ":".join(filter(None, found.groups()))
                entries.append((entry, target, self._line(path, entry, value.strip()), group in SCRIPT_GROUPS))
        return entries

    def _in_setup_script(self, path: str) -> Iterator[tuple[str, str, str]]:
        """Entry points are often put together apart from the call of `setup`, so every string counts."""
        file, group = self.code.source(path), ""
        for _, text in file.each(Text, file.module.expressions) if file else []:
            # Facts hold only the start of a long string.
            lines = self.code.lines(path)[text.line - 1 : text.end_line] if text.end_line > text.line else [text.value]
            for line in lines:
                if ":" in line:
                    yield from _in_lines(group, [line])
                elif line.strip():
                    # The string before an entry names its group, as a key or as a heading.
                    group = line.strip().strip("[]")

    def _line(self, path: str, name: str, value: str) -> int:
        """Neither parser keeps positions."""
        word = re.compile(rf"(?<![\w.]){re.escape(value)}(?![\w.])")
        lines = [(number, line) for number, line in enumerate(self.code.lines(path), 1) if word.search(line)]
        live = [(number, line) for number, line in lines if not line.lstrip().startswith("#")]
        named = [number for number, line in live if name in re.split(r"""[\s"'={,\[]+""", line)]
        return next(iter(named or [number for number, _ in live]), 1)


def _in_table(table: dict[str, object], group: str, *, is_group: bool) -> Iterator[tuple[str, str, str]]:
    """Each build tool has tables of its own for them. Only in the standard one can a bare module be told from text."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _in_table(value, name, is_group=is_group or name == "entry-points")
        elif isinstance(value, str) and (is_group or ":" in value):
            yield group, name, value


def _in_lines(group: str, lines: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    for line in lines:
        name, equals, value = line.partition("=")
        if equals:
            yield group, name.strip(), value.partition("#")[0]


FRAMEWORK = EntryPoints
