"""Makes a language of a grammar's table."""

from importlib import import_module
from pathlib import Path

from moss_review.languages.language import Language
from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.outline.lowering import OutlineLowering
from moss_review.languages.outline.syntax import OutlineSyntax
from moss_review.languages.unresolved import Unresolved


def outlined(table: Grammar) -> Language:
    class ItsLowering(OutlineLowering):
        grammar = table

    class ItsSyntax(OutlineSyntax):
        grammar = table
        forms = {kind: form for form, kinds in table.forms.items() for kind in kinds.split()}  # noqa: RUF012
        transparent = (*OutlineSyntax.transparent, *table.transparent)

    class Outlined(Unresolved):
        name = f"outline.{table.name}"
        lowering = ItsLowering
        syntax = ItsSyntax

        @property
        def folders(self) -> set[Path]:
            return {*super().folders, Path(__file__).with_name(table.name)}

        def load_grammar(self) -> object:
            return import_module("tree_sitter_language_pack").get_binding(table.name)

    return Outlined()
