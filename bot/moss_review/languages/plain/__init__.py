"""Stands in for a language where none reads a file, so that a link can start in a template or a manifest."""

from moss_review.languages.unresolved import Unresolved
from moss_review.model.facts import MODULE, MODULE_NAME, Definition, ExprPage, Facts, Kind, Opaque
from moss_review.model.symbols import SourceFile


class Plain(Unresolved):
    name = "plain"


LANGUAGE = Plain()


def plain_file(path: str, line_count: int) -> SourceFile:
    """A file with no expressions, whose one symbol is the whole of it."""
    module = Definition(MODULE_NAME, MODULE_NAME, Kind.MODULE, MODULE, 1, 1, line_count, 0, 0, 0, 1)
    return SourceFile(
        path, Plain.name, Facts([module], [ExprPage.of([Opaque()])], {}, [], [], [], None, [], [], [], [])
    )
