"""Parses only as much of a Python file as one definition needs. Every node keeps its place in the file.

A *part* is either an *outer function*, one that lies in no other, or the *frame*: all of the file but those. In the
frame each of them reads as `()`, a statement that starts and ends exactly where the function did.

    class Cart:                     class Cart:
        def total(self):                (
            return 0                           )
"""

from bisect import bisect_right

from tree_sitter import Language, Parser, Range

from moss_review.languages.python.syntax import PythonSyntax
from moss_review.model.facts import Definition, Kind
from moss_review.model.symbols import SourceFile, Symbol

Position = tuple[int, int]
"""A byte, and the line that it is on."""


class Parts:
    """Of a file that the grammar reads without an error."""

    def __init__(self, grammar: Language, file: SourceFile, content: bytes) -> None:
        self._grammar, self._content = grammar, content
        self._outer: list[Definition] = []
        for definition in file.facts.definitions:
            is_inner = bool(self._outer) and definition.start < self._outer[-1].end
            if definition.kind in (Kind.FUNCTION, Kind.METHOD) and not is_inner:
                self._outer.append(definition)
        self._readers: dict[int | None, PythonSyntax] = {}

    def reader(self, symbol: Symbol) -> PythonSyntax:
        part = self._function_around(symbol)
        if part not in self._readers:
            text, ranges = self._frame() if part is None else self._function(self._outer[part])
            root = Parser(self._grammar, included_ranges=ranges).parse(text).root_node
            self._readers[part] = PythonSyntax(self._content, root)
        return self._readers[part]

    def _function_around(self, symbol: Symbol) -> int | None:
        start = symbol.definition.start
        last = bisect_right(self._outer, start, key=lambda function: function.start) - 1
        return last if last >= 0 and start < self._outer[last].end and symbol.kind is not Kind.MODULE else None

    def _function(self, function: Definition) -> tuple[bytes, list[Range]]:
        return self._content, [self._range((function.start, function.first_line), (function.end, function.end_line))]

    def _frame(self) -> tuple[bytes, list[Range]]:
        text, ranges, start = bytearray(self._content), [], (0, 1)
        for function in self._outer:
            text[function.start], text[function.end - 1] = b"()"
            ranges.append(self._range(start, (function.start + 1, function.first_line)))
            start = function.end - 1, function.end_line
        return bytes(text), [*ranges, self._range(start, (len(text), self._content.count(b"\n") + 1))]

    def _range(self, start: Position, end: Position) -> Range:
        first, last = ((line - 1, byte - self._content.rfind(b"\n", 0, byte) - 1) for byte, line in (start, end))
        return Range(first, last, start[0], end[0])
