"""How answers name symbols and quote their source."""

import re
from collections.abc import Iterable
from typing import Self

from msgspec import Struct

from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

LONGEST_SIGNATURE = 12
LONGEST_OUTLINE_LINE = 300
SENTENCE_END = re.compile(r"(?<=\w\w\.)\s|\n\s*\n")


class Located(Struct):
    symbol: str
    path: str
    line: int

    @classmethod
    def of(cls, symbol: Symbol) -> Self:
        return cls(symbol.qualified, symbol.path, symbol.line)

    @property
    def address(self) -> str:
        return f"{self.path}::{self.symbol}"

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.symbol}"


class Declared(Located):
    signature: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.signature}"


def declared(code: Codebase, symbol: Symbol) -> Declared:
    return Declared(symbol.qualified, symbol.path, symbol.line, signature(code, symbol).strip())


def source_lines(code: Codebase, symbol: Symbol) -> list[str]:
    return code.lines(symbol.path)[max(symbol.lines.start - 1, 0) : symbol.lines.stop - 1]


def signature(code: Codebase, symbol: Symbol) -> str:
    """On one line: from its name to where its parentheses close, with its indentation."""
    lines = code.lines(symbol.path)[symbol.line - 1 : symbol.definition.end_line][:LONGEST_SIGNATURE]
    text = ""
    for line in lines:
        text += f" {line.strip()}" if text else line.rstrip()
        if text.count("(") <= text.count(")") or not (symbol.is_callable or symbol.kind is Kind.CLASS):
            break
    return text.replace("( ", "(").replace(", )", ")").replace(" )", ")")[:LONGEST_OUTLINE_LINE]


def summary(symbol: Symbol) -> str:
    """The first sentence of its doc comment."""
    sentence = SENTENCE_END.split(symbol.definition.doc.strip(), 1)[0]
    return " ".join(sentence.split())[:LONGEST_OUTLINE_LINE]


def section(heading: str, items: Iterable[object], indent: str = "  ") -> list[str]:
    """The lines of one part of a text answer. A part with no items has none."""
    lines = [f"{indent}{item}" for item in items]
    return ["", f"{heading}:", *lines] if lines else []
