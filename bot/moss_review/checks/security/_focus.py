"""Cuts changed files down to what the change can have affected, for the scanners."""

import re

from moss_review.analysis.codebase import Codebase
from moss_review.analysis.review import Review
from moss_review.index.index import LARGEST_PARSED
from moss_review.index.words import is_binary
from moss_review.model.facts import Kind
from moss_review.model.report import FileDiff
from moss_review.model.scanning import Source, language_of
from moss_review.model.symbols import Symbol


class _Side:
    def __init__(self, code: Codebase, path: str | None) -> None:
        readable = path in code.paths and path and code.size(path) <= LARGEST_PARSED and not is_binary(code.read(path))
        self.path = path if path and readable else ""
        self.lines = code.masked_lines(self.path) if self.path else []
        self.file = code.source(self.path)
        symbols = self.file.symbols if self.file and not self.file.facts.damaged else []
        self.functions = {
            symbol: "\n".join(self.lines[symbol.lines.start - 1 : symbol.lines.stop - 1])
            for symbol in symbols
            if symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.is_local
        }

    def without(self, functions: list[Symbol]) -> list[str]:
        lines = list(self.lines)
        for function in functions:
            first = self.lines[function.lines.start - 1]
            indent = first[: len(first) - len(first.lstrip())]
            lines[function.lines.start - 1 : function.lines.stop - 1] = [
                f"{indent}pass",
                *[""] * (len(function.lines) - 1),
            ]
        return lines

    def texts(self) -> set[tuple[str, str]]:
        return {(symbol.qualified, text) for symbol, text in self.functions.items()}

    def imports_and_constants(self) -> set[str]:
        bindings = self.file.module.definition.bindings if self.file else {}
        return (
            {*bindings} - {symbol.name for symbol in self.file.symbols if symbol.kind is not Kind.CONSTANT}
            if self.file
            else set()
        )

    def source(self, settled: set[tuple[str, str]]) -> list[Source]:
        blank = [symbol for symbol, text in self.functions.items() if (symbol.qualified, text) in settled]
        return (
            [Source(self.path, "\n".join(self.lines) + "\n", "\n".join(self.without(blank)) + "\n")]
            if self.path
            else []
        )


def sources_of(review: Review, diff: FileDiff) -> tuple[list[Source], list[Source]]:
    """The file in base and in head, where it exists and is text."""
    old, new = _Side(review.base, diff.old_path), _Side(review.head, diff.new_path)
    same_kind = language_of(old.path) == language_of(new.path) and review.base.is_test(old.path) == review.head.is_test(
        new.path
    )
    settled = old.texts() & new.texts() if same_kind else set()
    # `from pickle import loads` in place of `from json import loads` changes functions that it does not touch.
    edited = set(old.without(list(old.functions))) ^ set(new.without(list(new.functions)))
    names = _words("\n".join(edited)) & (old.imports_and_constants() | new.imports_and_constants())
    if names:
        settled = {(name, text) for name, text in settled if names.isdisjoint(_words(text))}
    return old.source(settled), new.source(settled)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
