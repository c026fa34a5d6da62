"""Cuts changed files down to what the change can have affected, for the scanners."""

import re

from moss_review.change.review import Review
from moss_review.index.index import LARGEST_EDITED, LARGEST_PARSED, MINIFIED
from moss_review.index.words import is_binary
from moss_review.model.facts import Import, Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import FileDiff
from moss_review.model.scanning import Source, language_of
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

Function = tuple[str, str]
"""Its qualified name and its text."""


class _Side:
    def __init__(self, code: Codebase, path: str) -> None:
        # Padding must not hide a workflow or a program, but large data is not worth a scan.
        largest = LARGEST_EDITED if code.source(path) or is_kind(path, PathKind.TOOLING) else LARGEST_PARSED
        is_text = path in code.paths and code.size(path) <= largest and not is_binary(code.read(path))
        is_text = is_text and code.unread.get(path) != MINIFIED and not code.document(path).unread
        self.path, self.is_test = path if is_text else "", code.is_test(path)
        self.lines = code.lines(path) if is_text else []
        self.file = code.source(self.path)
        symbols = self.file.symbols if self.file and not self.file.facts.damaged else []
        self.functions: dict[Symbol, Function] = {
            symbol: (symbol.qualified, self._text(symbol))
            for symbol in symbols
            if symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.is_local
        }

    def _text(self, symbol: Symbol) -> str:
        return "\n".join(self.lines[symbol.lines.start - 1 : symbol.lines.stop - 1])

    def globals(self) -> dict[str, list[object]]:
        """What each imported name and constant of the module stands for."""
        meanings: dict[str, list[object]] = {}
        if file := self.file:
            for name, bindings in file.module.definition.bindings.items():
                values = (file[binding.value] for binding in bindings)
                meanings[name] = [(value.module, value.name) for value in values if isinstance(value, Import)]
            for constant in (child for child in file.module.children if child.kind is Kind.CONSTANT):
                meanings.setdefault(constant.name, []).append(self._text(constant))
        return meanings

    def source(self, settled: set[Function]) -> list[Source]:
        focus = list(self.lines)
        for symbol in (symbol for symbol, function in self.functions.items() if function in settled):
            start, count = symbol.lines.start - 1, len(symbol.lines)
            indent = self.lines[start].removesuffix(self.lines[start].lstrip())
            focus[start : start + count] = [f"{indent}pass", *[""] * (count - 1)]
        texts = ("\n".join(lines) + "\n" for lines in (self.lines, focus))
        return [Source(self.path, next(texts), next(texts), self.is_test)] if self.path else []


def _laid_out_anew(review: Review, old: _Side, new: _Side) -> set[Function]:
    """Both versions of each function of which only the layout changed."""

    def is_same_code(symbol: Symbol) -> bool:
        change = review.change_of(symbol)
        return (not change or change.is_only_laid_out) and all(map(is_same_code, symbol.children))

    found = set()
    for symbol, function in new.functions.items():
        change = review.change_of(symbol)
        former = change.old if change and change.new is symbol else None
        if former and former in old.functions and is_same_code(symbol) and is_same_code(former):
            found |= {function, old.functions[former]}
    return found


def sources_of(review: Review, diff: FileDiff) -> tuple[list[Source], list[Source]]:
    """The file in base and in head, where it exists and is text."""
    old, new = _Side(review.base, diff.old_path or ""), _Side(review.head, diff.new_path or "")
    same_kind = (language_of(old.path), old.is_test) == (language_of(new.path), new.is_test)
    settled = {*old.functions.values()} & {*new.functions.values()} if same_kind else set()
    settled |= _laid_out_anew(review, old, new) if same_kind else set()
    # `from pickle import loads` in place of `from json import loads` changes functions that it does not touch.
    before = old.globals()
    if redefined := {name for name, meaning in new.globals().items() if before.get(name, meaning) != meaning}:
        settled = {(name, text) for name, text in settled if redefined.isdisjoint(re.findall(r"\w+", text))}
    return old.source(settled), new.source(settled)
