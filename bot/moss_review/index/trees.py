"""Keeps the grammar's trees of the files that were read last. A tree takes about 25 times the memory of its text.

A large change asks for each file many times, one rule after another. So a tree that is dropped leaves behind where its
top-level *statements* lie, and a later question about one definition parses only the statement around it:

    whole("cart.js")        parses the file
    whole("shop.js")        drops the tree of cart.js, if the two are more than may be kept
    around(total)           parses `export function total() {...}` alone, at its own place in cart.js
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable

from tree_sitter import Parser, Range

from moss_review.languages.syntax import SyntaxReader
from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol

KEPT_BYTES = 500_000
"""Of text, for each side of a review. That is more than a usual change touches."""
MOST_PARSES = 4
"""What has been parsed this often is kept for good, or one huge statement could be parsed for each function in it."""

Piece = tuple[str, int | None]
"""A path, and which of its statements if not the whole file."""


class Statements:
    """Of a file that the grammar reads without an error."""

    def __init__(self, whole: SyntaxReader) -> None:
        self._reader_type, self._source, self._grammar = type(whole), whole.source, whole.parsed_by
        self._ranges: list[Range] = [node.range for node in whole.root.children]
        self._node_counts = [node.descendant_count for node in whole.root.children]

    def holding(self, symbol: Symbol) -> int | None:
        last = bisect_right(self._ranges, symbol.definition.start, key=lambda each: each.start_byte) - 1
        return last if last >= 0 and symbol.definition.end <= self._ranges[last].end_byte else None

    def parse(self, statement: int) -> SyntaxReader | None:
        """None if the grammar reads it in another way when it stands alone."""
        root = Parser(self._grammar, included_ranges=[self._ranges[statement]]).parse(self._source).root_node
        if root.has_error or [node.descendant_count for node in root.children] != [self._node_counts[statement]]:
            return None
        return self._reader_type(self._source, root, self._grammar)


class Trees:
    def __init__(self) -> None:
        self._recent: dict[Piece, SyntaxReader] = {}
        """The one that was used last comes last."""
        self._recent_bytes = 0
        self._for_good: dict[Piece, SyntaxReader] = {}
        self._parses = Counter[Piece]()
        self._statements: dict[str, Statements] = {}

    def has(self, path: str) -> bool:
        return (path, None) in self._recent or (path, None) in self._for_good

    def keep(self, path: str, reader: SyntaxReader) -> None:
        """For a program that cannot be parsed again."""
        self._for_good[path, None] = reader

    def whole(self, path: str, parse: Callable[[], SyntaxReader]) -> SyntaxReader:
        return self._kept((path, None)) or self._add((path, None), parse())

    def around(self, symbol: Symbol, parse: Callable[[], SyntaxReader]) -> SyntaxReader:
        """A tree that holds a definition. `parse` reads its whole file."""
        path, statements = symbol.path, self._statements.get(symbol.path)
        if not statements or self.has(path) or symbol.kind is Kind.MODULE:
            return self.whole(path, parse)
        statement = statements.holding(symbol)
        if statement is not None:
            if reader := self._kept((path, statement)):
                return reader
            if reader := statements.parse(statement):
                return self._add((path, statement), reader)
        return self.whole(path, parse)

    def _kept(self, piece: Piece) -> SyntaxReader | None:
        if piece in self._recent:
            self._recent[piece] = self._recent.pop(piece)
        return self._for_good.get(piece) or self._recent.get(piece)

    def _add(self, piece: Piece, reader: SyntaxReader) -> SyntaxReader:
        self._parses[piece] += 1
        if self._parses[piece] >= MOST_PARSES:
            self._for_good[piece] = reader
            return reader
        self._recent[piece] = reader
        self._recent_bytes += _size(reader)
        while self._recent_bytes > KEPT_BYTES and len(self._recent) > 1:
            self._drop(next(iter(self._recent)))
        return reader

    def _drop(self, piece: Piece) -> None:
        reader, (path, statement) = self._recent.pop(piece), piece
        self._recent_bytes -= _size(reader)
        # How a grammar recovers from an error depends on what surrounds it.
        if statement is None and path not in self._statements and reader.parsed_by and not reader.root.has_error:
            self._statements[path] = Statements(reader)


def _size(reader: SyntaxReader) -> int:
    return reader.root.end_byte - reader.root.start_byte if reader.parsed_by else len(reader.source)
