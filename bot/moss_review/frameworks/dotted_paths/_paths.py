"""What a dotted path links to, wherever it is written.

A path is *certain* where something is known to import it, as in `MIDDLEWARE`. Anywhere else it is only *likely*: it
may be a logger's name or a permission. A likely path is reported only if it led to a definition before the change.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.dotted import DOTTED_PATHS, follow, names_in
from moss_review.languages.python.modules import ImportRoots, module_words
from moss_review.model.facts import MODULE, OPAQUE, ExprId, Text
from moss_review.model.links import Certainty, Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

NAMES = r"[^\W\d]\w*+(?:\.[^\W\d]\w*+)*+"
PATH = re.compile(rf"{NAMES}(?::{NAMES})?")


def is_ours(code: Codebase, path: str) -> bool:
    """Whether it starts with the name of one of the repository's modules."""
    return names_in(path)[0] in code.derived(ImportRoots).holders


def looks_like_code(path: str) -> bool:
    """Two names with a dot between them are more often a file, a model's label or an endpoint."""
    return ":" in path or path.count(".") > 1


def link_to_path(file: SourceFile, path: str, place: Place, certainty: Certainty, expr: ExprId = OPAQUE) -> Link:
    """It is to the path itself, which outlives its target."""
    return Link(file.symbol_at(place.line), Key(DOTTED_PATHS.name, path), LinkKind.REFERENCE, certainty, place, expr)


class DottedPaths(Framework):
    """A part whose links are to paths. Following one reads the modules on its way, so that waits to be asked for."""

    def words(self, target: Symbol | Key) -> list[str]:
        return names_in(target.name)[-1:] if isinstance(target, Key) and target.space == DOTTED_PATHS.name else []

    def costly_links(self, file: SourceFile, target: Symbol | None) -> Iterator[Link]:
        for link in self.code.derived(Knowledge).links_by(self, file.path):
            path = link.target.name
            if is_ours(self.code, path) and (target is None or names_in(path)[-1] == target.name):
                for symbol in follow(self.code.resolver_named("python"), file.path, path)[-1].lookup.symbols:
                    if target is None or symbol.address == target.address:
                        yield replace(link, target=symbol)


def paths_quoting(code: Codebase, symbol: Symbol) -> list[str]:
    """The Python files that may hold one of `strings_naming`."""
    if symbol.file.language != "python" or symbol.index == MODULE or symbol.definition.parent != MODULE:
        return []
    holders = {*module_words(symbol.path), *symbol.path.split("/")[-2:-1]}
    paths = {path for holder in holders for path in code.containing(f"{holder} {symbol.name}") if path.endswith(".py")}
    endings = [f"{separator}{symbol.name}{quote}" for separator in ".:" for quote in "\"'"]
    return code.sift(sorted(paths), lambda text: any(ending in text for ending in endings))


def strings_naming(code: Codebase, symbol: Symbol) -> Iterator[tuple[SourceFile, ExprId, Text]]:
    """The dotted strings that end in the name of a top-level definition, after its module's or its package's."""
    for file in code.load(paths_quoting(code, symbol)):
        for index in file.facts.mentions.get(symbol.name, ()):
            text = file[index]
            if isinstance(text, Text) and text.value.endswith((f".{symbol.name}", f":{symbol.name}")):
                yield file, index, text
