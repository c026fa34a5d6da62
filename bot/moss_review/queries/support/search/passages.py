"""Cuts a file into what search can find: one passage for each symbol."""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.model.facts import Kind, Trait
from moss_review.model.secrets import mask
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.queries.support.search.terms import searchable, words
from moss_review.resolve.codebase import Codebase

LONGEST_BODY = 6_000
LONGEST_GIST = 500
LONGEST_HEADING = 160
SECTION = "section"
KINDS = (*(kind.value for kind in Kind if kind is not Kind.LAMBDA), SECTION)


class Searchable(Struct, frozen=True):
    symbol: Symbol
    heading: str
    """The line that names it."""
    doc: str
    body: str

    def columns(self) -> tuple[str, str, str, str]:
        """What search by words reads: its name, where it is, its doc comment and its source."""
        return searchable(self.name), searchable(self.place), searchable(self.doc), searchable(self.body)

    def gist(self) -> str:
        """What the model reads. It was trained on prose, so it gets words and no punctuation."""
        if self.kind == Kind.FIELD or (self.kind == Kind.MODULE and not self.doc):
            return ""
        parts = self.name, self.doc[: LONGEST_GIST // 2], self.place, self.body[: LONGEST_GIST * 2]
        return ". ".join(" ".join(words(part)) for part in parts if part)[:LONGEST_GIST]

    @property
    def kind(self) -> str:
        if self.symbol.file.language == "markdown" and self.symbol.kind is Kind.CLASS:
            return SECTION
        return Kind.MODULE.value if self.symbol.is_namespace else self.symbol.kind.value

    @property
    def name(self) -> str:
        symbol = self.symbol
        return symbol.path.rpartition("/")[2].partition(".")[0] if symbol.kind is Kind.MODULE else mask(symbol.name)

    @property
    def place(self) -> str:
        owner = self.symbol.qualified.removesuffix(self.symbol.name)
        return mask(f"{owner} {self.symbol.path}")


def passages(code: Codebase, file: SourceFile) -> Iterator[Searchable]:
    lines = code.lines(file.path)
    for qualified, twins in file.named.items():
        symbol = file.principal(qualified)
        if symbol is None or symbol.has(Trait.ASSIGNED) or (symbol.is_local and symbol.kind is Kind.FIELD):
            continue
        heading = "" if symbol is file.module else "".join(lines[symbol.line - 1 : symbol.line])
        body = _beginning(lines, (number for twin in twins for number in _own_lines(twin)))
        yield Searchable(symbol, heading.strip()[:LONGEST_HEADING], mask(symbol.definition.doc), body)


def _own_lines(symbol: Symbol) -> Iterator[int]:
    """Of the functions and classes within it, only the lines that name them."""
    inner = [child for child in symbol.children if child.kind in (Kind.CLASS, Kind.FUNCTION, Kind.METHOD)]
    start = symbol.lines.start
    for child in [] if symbol.is_callable else inner:
        yield from range(start, child.lines.start)
        if symbol.kind is not Kind.MODULE:
            yield child.line
        start = max(start, child.lines.stop)
    yield from range(start, symbol.lines.stop)


def _beginning(lines: list[str], numbers: Iterator[int]) -> str:
    kept, room = [], LONGEST_BODY
    for number in numbers:
        if room <= 0 or number > len(lines):
            break
        kept.append(lines[number - 1][:room].strip())
        room -= len(kept[-1]) + 1
    return "\n".join(kept)
