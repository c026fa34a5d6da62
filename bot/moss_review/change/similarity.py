"""Finds near-copies of a function. Words nominate files, raw text narrows them, and token shingles decide."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.changes import local_names
from moss_review.index.budget import Budget
from moss_review.languages.registry import language_of
from moss_review.model.facts import Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form
from moss_review.resolve.codebase import Codebase

WORD = re.compile(r"[A-Za-z_]\w{2,}")
MOST_WORDS = 12
SHARED_WORDS = 0.65
"""The share of a function's words that a copy of it must hold."""
MOST_FILES = 40
MOST_PLACES = 100
"""Such code repeats other code on purpose."""


class Copy(Struct, frozen=True):
    symbol: Symbol
    likeness: float


def is_product_function(code: Codebase, symbol: Symbol) -> bool:
    is_read = "drift" in code.language(symbol.file).checks
    return (
        symbol.kind in (Kind.FUNCTION, Kind.METHOD)
        and is_read
        and not symbol.is_test_only
        and _is_product(code, symbol.path)
    )


def _is_product(code: Codebase, path: str) -> bool:
    return not (code.is_test(path) or is_kind(path, PathKind.STANDS_ALONE) or code.is_generated(path))


def masks(symbol: Symbol) -> dict[str, str]:
    """Renames every local variable to one stand-in."""
    return dict.fromkeys(local_names(symbol), "$")


def tokens(code: Codebase, symbol: Symbol) -> list[str]:
    """Those of its body, whatever it calls its variables and itself."""
    names = masks(symbol) | {symbol.name: "$"}
    leaves = (node for node in code.syntax(symbol).body.walk() if node.token)
    return [names.get(node.token, node.token) if node.form == Form.NAME else node.token for node in leaves]


def outline(code: Codebase, symbol: Symbol) -> list[str]:
    """Its keywords and operators, with a blank for every name and value."""
    return [node.token if node.form == Form.TOKEN else "" for node in code.syntax(symbol).body.walk() if node.token]


def likeness(one: list[str], other: list[str]) -> float:
    """The share of their runs of three tokens that they have in common."""
    first, second = (Counter(zip(side, side[1:], side[2:], strict=False)) for side in (one, other))
    return 2 * (first & second).total() / max(1, first.total() + second.total())


def near_copies(code: Codebase, symbol: Symbol, least: float, budget: Budget) -> list[Copy]:
    """Likest first. Tests, examples and generated code are not searched."""
    own = tokens(code, symbol)
    copies = [
        Copy(other, likeness(own, tokens(code, other)))
        for other in dict.fromkeys(_candidates(code, symbol, budget))
        if is_product_function(code, other) and not other.holds(symbol) and not symbol.holds(other)
        if other.address != symbol.address
    ]
    return sorted((copy for copy in copies if copy.likeness >= least), key=lambda copy: -copy.likeness)


def _candidates(code: Codebase, symbol: Symbol, budget: Budget) -> Iterator[Symbol]:
    words = _telling_words(code, symbol)
    holding = {word: code.containing(word) for word in words}
    counts = Counter(path for paths in holding.values() for path in paths)
    family = code.language(symbol.file).family
    paths = [
        path
        for path, count in counts.most_common()
        if count >= SHARED_WORDS * len(words) and (language := language_of(path)) and language.family == family
        if not code.is_test(path)
    ]
    # A copy may lack any one word, so several of the rarest serve as anchors.
    anchors = sorted(words, key=lambda word: len(holding[word]))[:3]
    reach = symbol.definition.end - symbol.definition.start
    for path in paths[:MOST_FILES]:
        lines = _dense_lines(code.text(path), anchors, words, reach, symbol.lines if path == symbol.path else range(0))
        if lines and budget.admits(path, code.size(path)) and (file := code.source(path)):
            for other in dict.fromkeys(map(file.symbol_at, lines)):
                if _holds_most("\n".join(code.lines(path)[other.lines.start - 1 : other.lines.stop - 1]), words):
                    yield other


def _telling_words(code: Codebase, symbol: Symbol) -> list[str]:
    """Names that a copy cannot choose freely. Longer ones are rarer."""
    own = {*local_names(symbol), symbol.name}
    leaves = [node for node in code.syntax(symbol).body.walk() if WORD.fullmatch(node.token)]
    fixed = {
        node.token for node in leaves if node.form != Form.TOKEN and (node.form != Form.NAME or node.token not in own)
    }
    # Pure arithmetic has few such names, and a copy of it usually keeps its variables.
    words = fixed if len(fixed) >= 2 else {node.token for node in leaves}
    return sorted(words, key=lambda word: (-len(word), word))[:MOST_WORDS]


def _holds_most(text: str, words: list[str]) -> bool:
    return sum(word in text for word in words) >= SHARED_WORDS * len(words)


def _dense_lines(text: str, anchors: list[str], words: list[str], reach: int, excluded: range) -> list[int]:
    """Lines around which most of the words gather. Finding them is far cheaper than parsing the file."""
    lines: list[int] = []
    line, counted_to = 1, 0
    for found in re.finditer(rf"(?:{'|'.join(anchors)})\b", text):
        if _holds_most(text[max(0, found.start() - reach) : found.end() + reach], words):
            line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
            lines += [] if line in excluded else [line]
        if len(lines) == MOST_PLACES:
            break
    return lines
