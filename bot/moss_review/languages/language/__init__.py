"""What a language tells the shared resolver and rules.

A `Language` reads files (its grammar, lowering and syntax) and has five parts that answer questions about them. Each
hook of a part has the answer that most languages give, so a language overrides only where it differs.
"""

import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import tree_sitter

from moss_review.languages.language.context import Files, Resolving
from moss_review.languages.language.library import Library
from moss_review.languages.language.liveness import Liveness, is_listed_entry_point
from moss_review.languages.language.modules import Modules
from moss_review.languages.language.semantics import Checking, Semantics
from moss_review.languages.language.types import TypeSystem
from moss_review.languages.lowering import Lowering
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.facts import Facts
from moss_review.model.symbols import SourceFile, Symbol

__all__ = [
    "Checking",
    "Files",
    "Language",
    "Library",
    "Liveness",
    "Modules",
    "Resolving",
    "Semantics",
    "TypeSystem",
    "is_listed_entry_point",
]

USUAL_CHECKS = frozenset(
    "callers dead-code drift untested-change tests-not-updated weakened-test uncovered-lines".split()
)
"""What works from the facts alone, with no knowledge of a language's libraries or its test runner."""


class Language:
    name: ClassVar[str]
    checks: ClassVar[frozenset[str]] = USUAL_CHECKS
    """The checks and rules that it supports."""
    lowering: ClassVar[type[Lowering]]
    syntax: ClassVar[type[SyntaxReader]]

    semantics: ClassVar[Semantics] = Semantics()
    modules: ClassVar[Modules]
    types: ClassVar[TypeSystem] = TypeSystem()
    library: ClassVar[Library] = Library()
    liveness: ClassVar[Liveness]

    def load_grammar(self) -> object:
        """A language with no grammar overrides the three members that use it."""
        raise NotImplementedError(f"{self.name} has no grammar")

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(self.load_grammar())

    @property
    def grammar_version(self) -> str:
        return f"{self.grammar.parse_state_count}.{self.grammar.node_kind_count}"

    def facts(self, content: bytes) -> Facts:
        parser = tree_sitter.Parser(self.grammar)
        return self.lowering(parser.parse(self.prepared(content)).root_node, parser).facts()

    def syntax_reader(self, content: bytes) -> SyntaxReader:
        content = self.prepared(content)
        return self.syntax(content, tree_sitter.Parser(self.grammar).parse(content).root_node, self.grammar)

    def part_readers(self, file: SourceFile, content: bytes) -> Callable[[Symbol], SyntaxReader] | None:
        """For a grammar that can parse a definition without the functions beside it, a reader for each symbol."""
        return None

    def prepared(self, content: bytes) -> bytes:
        """The text as the parser is to see it. Every byte keeps its place."""
        return content

    @property
    def family(self) -> str:
        """Languages of one family can import each other."""
        return self.name

    @property
    def folders(self) -> set[Path]:
        """Where the code lies that reads its files."""
        modules = [sys.modules[cls.__module__] for cls in self.lowering.__mro__ if issubclass(cls, Lowering)]
        return {Path(module.__file__ or "").parent for module in modules}
