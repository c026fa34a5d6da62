"""Cuts changed files down to what the change can have affected, for the scanners.

A function is *settled* if both versions have it alike. A file's *focus* is its text with those left blank, so each
line keeps its number. Both versions lose the same functions, or an old flaw would look new.
"""

import re
from collections import Counter

from moss_review.change.review import Review
from moss_review.index.index import LARGEST_EDITED, LARGEST_PARSED, MINIFIED
from moss_review.index.words import is_binary
from moss_review.model.facts import ExprId, Import, Kind, Member, Placed
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import FileDiff
from moss_review.model.scanning import Source, language_of
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

Function = tuple[str, str]
"""Its qualified name and its text."""

OPENS_BODY = re.compile(r"(?:=>|\))\s*\{\s*$")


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
            if symbol.is_callable and not symbol.is_local and self._own_lines(symbol)
        }
        self._code = code

    def _own_lines(self, function: Symbol) -> range:
        """Those that can go. A function without a name shares its first and last with the code around it."""
        lines = function.lines
        if function.kind is Kind.LAMBDA:
            is_block = function.file.language != "python" and OPENS_BODY.search(self.lines[lines.start - 1])
            return lines[1:-1] if is_block else range(0)
        decorators = (function.file[each] for each in function.definition.decorators)
        return range(min([lines.start, *(each.line for each in decorators if isinstance(each, Placed))]), lines.stop)

    def _text(self, symbol: Symbol) -> str:
        return "\n".join(self.lines[symbol.lines.start - 1 : symbol.lines.stop - 1])

    def globals(self) -> dict[str, list[object]]:
        """What each imported name and constant of the module stands for."""
        meanings: dict[str, list[object]] = {}
        if file := self.file:
            for name, bindings in file.module.definition.bindings.items():
                meanings[name] = [found for binding in bindings if (found := _imported(file, binding.value))]
            for constant in (child for child in file.module.children if child.kind is Kind.CONSTANT):
                meanings.setdefault(constant.name, []).append(self._text(constant))
        return meanings

    def focus(self, settled: set[Function]) -> str:
        focus = list(self.lines)
        for symbol in (symbol for symbol, function in self.functions.items() if function in settled):
            lines = self._own_lines(symbol)
            first = self.lines[lines.start - 1]
            focus[lines.start - 1 : lines.stop - 1] = [""] * len(lines)
            if symbol.file.language == "python":
                focus[lines.start - 1] = first.removesuffix(first.lstrip()) + "pass"
        return "\n".join(focus) + "\n"

    def parses(self, focus: str) -> bool:
        """In a language with braces, a function may share a line with other code, which then goes with it."""
        if not self.file or not self.functions or self.file.language == "python":
            return True
        return not self._code.language(self.file).syntax_reader(focus.encode()).root.has_error

    def source(self, focus: str) -> list[Source]:
        return [Source(self.path, "\n".join(self.lines) + "\n", focus, self.is_test)] if self.path else []


def _imported(file: SourceFile, expr: ExprId) -> tuple[str, ...]:
    """The module and the names that lead to a value, as in `const { exec } = require("child_process")`."""
    found = file[expr]
    if isinstance(found, Member) and (owner := _imported(file, found.owner)):
        return *owner, found.name
    return (found.module, found.name) if isinstance(found, Import) else ()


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
    # Functions without a name are told apart by their text alone, so a new copy of one unsettles them all.
    olds, news = Counter(old.functions.values()), Counter(new.functions.values())
    settled = {function for function in olds if olds[function] == news[function]} if same_kind else set()
    settled |= _laid_out_anew(review, old, new) if same_kind else set()
    # `from pickle import loads` in place of `from json import loads` changes functions that it does not touch.
    before = old.globals()
    if redefined := {name for name, meaning in new.globals().items() if before.get(name, meaning) != meaning}:
        settled = {(name, text) for name, text in settled if redefined.isdisjoint(re.findall(r"\w+", text))}
    old_focus, new_focus = old.focus(settled), new.focus(settled)
    if settled and not (old.parses(old_focus) and new.parses(new_focus)):
        old_focus, new_focus = old.focus(set()), new.focus(set())
    return old.source(old_focus), new.source(new_focus)
