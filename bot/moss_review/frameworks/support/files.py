"""Files that no language reads, as plug-ins are given them."""

from moss_review.model.facts import MODULE, MODULE_NAME, Definition, Facts, Kind, Opaque, Page
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

NO_LANGUAGE = ""


def file_at(code: Codebase, path: str) -> SourceFile:
    """A template or a manifest gets a module and no other facts, so that a link can start there."""
    if source := code.source(path):
        return source
    plain = code.derived(_plain_files)
    if path not in plain:
        last_line, size = len(code.lines(path)), len(code.read(path))
        module = Definition(MODULE_NAME, MODULE_NAME, Kind.MODULE, MODULE, 1, 1, last_line, 0, size, 0, 1)
        facts = Facts([module], [Page.of([Opaque()])], {}, [], [], [], None, [], [], [], [])
        plain[path] = SourceFile(path, NO_LANGUAGE, facts)
    return plain[path]


def _plain_files(code: Codebase) -> dict[str, SourceFile]:
    return {}
