"""The changed code as a model gets to see it: numbered, marked, and without credentials."""

import re
from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.languages.registry import is_source
from moss_review.model.links import Place
from moss_review.model.report import FileDiff
from moss_review.model.secrets import mask
from moss_review.model.symbols import SourceFile, Symbol

LONGEST_WHOLE = 80
"""A longer function is shown only around its changes."""
MARGIN = 6
WIDEST_LINE = 300
# A finding needs a provider's format to be sure. What leaves the machine is masked on suspicion.
SUSPECT = re.compile(
    r"""((?:passw(?:or)?d|secret|token|api_?key|access_?key|private_?key)\w{0,30}["']?\]?(?:: ?\w{1,20})?"""
    r"""[ \t]{0,9}(?::=|[=!]=|[=:])[ \t]{0,9}b?["'])[^\s"']{6,}(?=["'])"""
    r"""|(://[^/\s:@]{0,100}:)[^/\s@]{1,200}(?=@)|(\bBearer )[\w.~+/-]{16,}""",
    re.IGNORECASE,
)


class ListedCode(Struct, frozen=True):
    """A changed function, or the changed lines of a file that lie in no function."""

    path: str
    symbol: Symbol | None
    rows: list[tuple[str, Place, str]]
    """Each line's mark (`+`, `-` or a space), place and text."""

    @property
    def text(self) -> str:
        lines, last = [f"### {self.path}" + (f"::{self.symbol.qualified}" if self.symbol else "")], 0
        for mark, place, text in self.rows:
            if not place.in_base:
                lines += ["..."] * (0 < last < place.line - 1)
                last = place.line
            lines.append(f"{'' if place.in_base else place.line}{mark}|{text}")
        return "\n".join(lines)


def concealed(text: str) -> str:
    return SUSPECT.sub(lambda found: f"{found[1] or found[2] or found[3]}xxxxxxxx", mask(text))


def passages(review: Review) -> list[ListedCode]:
    """Of source files only, the tests last. Settings files are where credentials of no known format live."""
    files = [
        file
        for file in review.files
        if file.new_path and file.hunks and is_source(file.path) and not review.head.is_generated(file.path)
    ]
    files.sort(key=lambda file: review.head.is_test(file.path))
    return [passage for file in files for passage in _passages_of(review, file)]


def _passages_of(review: Review, file: FileDiff) -> Iterator[ListedCode]:
    new, old = review.head.lines(file.path), review.base.lines(file.old_path or "")
    source, added = review.head.source(file.path), review.added_lines(file.path)
    # Removed lines are shown after the line of head that came before them.
    removed = {hunk.new_start - bool(hunk.new_count): hunk.removed for hunk in file.hunks}
    changed: dict[Symbol | None, list[int]] = {}
    for line in sorted(added | {max(1, hunk.new_start) for hunk in file.hunks}):
        if line <= len(new) and (new[line - 1].strip() or line in removed):
            changed.setdefault(_function_at(source, line), []).append(line)
    for symbol, lines in changed.items():
        rows = []
        shown = _shown(source, symbol, lines, len(new))
        for line in sorted(shown | {shown_line - 1 for shown_line in shown if shown_line in added or shown_line == 1}):
            if line in shown:
                rows.append(("+" if line in added else " ", Place(file.path, line, line), new[line - 1]))
            for gone in removed.pop(line, ()):
                rows.append(("-", Place(file.old_path or "", gone, gone, in_base=True), "".join(old[gone - 1 : gone])))
        rows = [(mark, place, concealed(text)[:WIDEST_LINE]) for mark, place, text in rows]
        yield ListedCode(file.path, symbol, rows)


def _function_at(source: SourceFile | None, line: int) -> Symbol | None:
    """The outermost, since an inner function makes little sense alone."""
    around = [source.symbol_at(line), *source.symbol_at(line).enclosing()] if source else []
    return next((symbol for symbol in reversed(around) if symbol.is_callable), None)


def _shown(source: SourceFile | None, symbol: Symbol | None, changed: list[int], length: int) -> set[int]:
    near = {line for each in changed for line in range(max(1, each - MARGIN), min(length, each + MARGIN) + 1)}
    if symbol is None:
        return {line for line in near if not _function_at(source, line)}
    whole = {line for line in symbol.lines if line <= length}
    return whole if len(whole) <= LONGEST_WHOLE else whole & near | {symbol.line}
