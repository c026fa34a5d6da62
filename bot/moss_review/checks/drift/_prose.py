"""Finds a name in docstrings and pages, leaving out the text that tells of the past."""

import re
from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.index.budget import Budget
from moss_review.languages.registry import is_source
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

PAST = re.compile(
    r"(?i)deprecat|version(changed|removed)"
    r"|\b(removed|renamed|replace[ds]|formerly|previously|no longer|used to|legacy)\b"
)
DISTINCTIVE = re.compile(r"[A-Za-z\d]_+[A-Za-z\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
"""No word of English looks like this."""
DIRECTIVE = re.compile(r"\s*// ?[a-z]+:[a-z]+ ")
"""A line for a tool, such as `// swagger:model Name`, whose names are its own."""
MOST_FILES = 200


class Passage(Struct, frozen=True):
    path: str
    line: int
    holder: Symbol | None = None
    """The symbol whose docstring it is. None in a page."""


def doc_lines(code: Codebase, symbol: Symbol) -> list[int]:
    """Where a docstring stands: under its header in some languages, and above it in others."""
    wanted = [text for line in symbol.definition.doc.splitlines() if (text := line.strip())]
    lines, found = code.lines(symbol.path), list[int]()
    start = max(1, symbol.lines.start - symbol.definition.doc.count("\n") - 4)
    for first in (symbol.line, start):
        numbers = range(first, min(symbol.lines.stop, len(lines) + 1))
        found = []
        for text in wanted:
            rest = numbers[found[-1] - first + 1 :] if found else numbers
            found += next(([number] for number in rest if text in lines[number - 1]), [])
        if len(found) * 2 > len(wanted):
            break
    return found


def tells_of_the_past(lines: list[str], number: int) -> bool:
    """Whether a line's paragraph, or the directive that it is indented under, is about what has changed."""
    first = last = number - 1
    while first and lines[first - 1].strip() and number - first < 4:
        first -= 1
    while last + 1 < len(lines) and lines[last + 1].strip() and last - number < 1:
        last += 1
    depth = _indent(lines[number - 1])
    above = (line for line in reversed(lines[max(0, first - 20) : number - 1]) if line.strip())
    heading = next((line for line in above if _indent(line) < depth or line.startswith("#")), "")
    return bool(PAST.search("\n".join([heading, *lines[first : last + 1]])))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def passages(review: Review, words: list[str], pattern: re.Pattern[str], budget: Budget) -> Iterator[Passage]:
    """The first line in each page or docstring that matches, in files that hold all the words."""
    head = review.head
    paths = sorted(set.intersection(*(set(head.containing(word)) for word in words)))
    for path in [path for path in paths if _is_current(head, path)][:MOST_FILES]:
        if not pattern.search(head.text(path)):
            continue
        lines = head.lines(path)
        numbers = [
            number
            for number, line in enumerate(lines, 1)
            if words[0] in line and pattern.search(line) and not DIRECTIVE.match(line)
            if not tells_of_the_past(lines, number)
        ]
        if is_kind(path, PathKind.PAGE):
            # A page's example may define a namesake of its own.
            is_own = re.search(rf"\b(def|class|function|func|fn|const|let|as) {re.escape(words[0])}\b", head.text(path))
            yield from (Passage(path, number) for number in numbers[: 0 if is_own else 1])
        elif numbers and budget.admits(path, head.size(path)) and (file := head.source(path)):
            for symbol in (symbol for symbol in file.symbols if words[0] in symbol.definition.doc):
                own = [number for number in doc_lines(head, symbol) if number in numbers]
                yield from (Passage(path, number, symbol) for number in own[:1])


def _is_current(code: Codebase, path: str) -> bool:
    if is_kind(path, PathKind.PAGE):
        return not (is_kind(path, PathKind.CHANGELOG | PathKind.RECORD) or code.is_test(path))
    return is_code(code, path)


def is_code(code: Codebase, path: str) -> bool:
    """Whether it is a source file outside the tests. Markdown has an outline, but is no code."""
    return is_source(path) and not is_kind(path, PathKind.PAGE) and not code.is_test(path)
