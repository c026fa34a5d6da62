"""Tells the faults that a change introduced from those that base had, wherever the code has moved.

An *occurrence* is one fault at one place, whoever found it. One of head stands unless one of base, of the same
*kind*, accounts for it. Each old occurrence accounts for one new one at most, so a second copy of a flaw is new.

    base                                  head
    def show(name):                       def display(path):
        os.system("cat " + name)              os.system("cat " + path)    # old: the same function, renamed
                                              os.system("rm " + path)     # new: the old one is spoken for

The pairs are made in rounds, from the surest likeness to the loosest. See `LIKENESSES`.
"""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct

from moss_review.change.changes import compare
from moss_review.change.review import Review
from moss_review.languages.registry import is_source
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.report import FileDiff, Severity
from moss_review.model.scanning import Alert
from moss_review.model.settings import matches
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

T = TypeVar("T")

FEWEST_SHARED_WORDS = 8
"""Shorter functions are alike by chance."""


class Occurrence(Struct, frozen=True):
    kind: Hashable
    """What is wrong, in terms that are equal on both sides: no paths, lines or symbols."""
    place: Place
    severity: Severity | None = None
    """Where it can vary. A fault that has become graver is new."""
    owner: Symbol | None = None
    """The definition that answers for it, if that is not the function around its place."""
    detail: Hashable = None
    """What tells it from others of its kind, if that is not the code at its place."""


def of_claim(claim: Claim) -> Occurrence:
    return Occurrence((claim.variant, claim.fault), claim.place, claim.severity)


def of_alert(alert: Alert) -> Occurrence:
    return Occurrence((alert.tool, alert.rule), Place(alert.path, alert.line, alert.end_line), alert.severity)


def introduced(
    review: Review,
    found: Iterable[T],
    find_in_base: Callable[[list[str]], Iterable[T]],
    describe: Callable[[T], Occurrence],
) -> list[T]:
    """Those of `found` in head that base did not have, in their order.

    `find_in_base` is called once at most, with the paths in base that the candidates can have come from.
    Pass all that a file of head has, on untouched lines too, so that the old ones take their own partners.
    """
    candidates = list(found)
    new = [_Candidate(review, review.head, describe(each)) for each in candidates]
    origins = _origins(review, new)
    if not origins:
        return candidates
    old = [_Candidate(review, review.base, describe(each)) for each in find_in_base(origins)]
    # Nobody was told of a fault in an ignored folder, so it is news when it comes out.
    old = [each for each in old if not matches(review.settings.ignore, each.home)]
    for likeness in LIKENESSES:
        _pair(old, new, likeness)
    _pair_rewritten(review, old, new)
    return [each for each, candidate in zip(candidates, new, strict=True) if not candidate.is_paired]


def function_at(code: Codebase, path: str, line: int) -> Symbol | None:
    file = code.source(path)
    symbol = file.symbol_at(line) if file else None
    return symbol if symbol and symbol.is_callable else None


class _Candidate:
    """An occurrence of either side, with its features put so that those of base and head can be compared."""

    def __init__(self, review: Review, code: Codebase, occurrence: Occurrence) -> None:
        place = occurrence.place
        self.occurrence, self.is_paired = occurrence, False
        self.owner = occurrence.owner or function_at(code, place.path, place.line)
        self.home = self.owner.path if self.owner else place.path
        self.rank = occurrence.severity.rank if occurrence.severity else 0
        text = _without_comments(code.lines(place.path)[place.line - 1 : place.end_line])
        self.code, self.strings = _squeezed(text), _strings(text)
        lines = range(place.line, place.end_line + 1)
        if code is review.head:
            self.position: Hashable = place.path, place.line
            self.lineage = (review.in_base(self.owner) or self.owner) if self.owner else None
            self.is_edited = not review.added_lines(place.path).isdisjoint(lines)
        else:
            self.position = review.new_path(place.path), review.line_in_head(place.path, place.line)
            self.lineage = self.owner
            self.is_edited = not review.removed_lines(place.path).isdisjoint(lines)
        # Lines that the change left alone went nowhere, and came from nowhere.
        self.can_have_moved = self.is_edited or occurrence.detail is not None
        self.looks = self.code if occurrence.detail is None else occurrence.detail

    def accounts_for(self, new: "_Candidate") -> bool:
        return not self.is_paired and self.occurrence.kind == new.occurrence.kind and self.rank <= new.rank


Likeness = Callable[[_Candidate], Hashable]
"""Occurrences with equal answers are the same fault. None matches nothing."""

LIKENESSES: list[Likeness] = [
    lambda each: (each.position, each.looks, each.lineage),
    lambda each: (each.looks, each.lineage) if each.lineage else None,
    lambda each: (each.position, each.looks),
    # Edited in place.
    lambda each: (each.position, each.lineage) if each.lineage else None,
    # Moved to another function or file.
    lambda each: each.looks if each.can_have_moved else None,
    # Edited and moved within its function.
    lambda each: each.lineage,
    # Moved, with its variables renamed.
    lambda each: (each.strings or None) if each.can_have_moved and each.occurrence.detail is None else None,
    # Edited in place, outside any function.
    lambda each: None if each.owner else each.position,
]


def _pair(old: list[_Candidate], new: list[_Candidate], likeness: Likeness) -> None:
    waiting: dict[Hashable, deque[_Candidate]] = {}
    for former in old:
        if not former.is_paired and (key := likeness(former)) is not None:
            waiting.setdefault((former.occurrence.kind, key), deque()).append(former)
    # Untouched lines go first, so that the blame falls on what the change wrote.
    for candidate in sorted((each for each in new if not each.is_paired), key=lambda each: each.is_edited):
        alike = waiting.get((candidate.occurrence.kind, likeness(candidate)), deque())
        if partner := next((former for former in alike if former.accounts_for(candidate)), None):
            alike.remove(partner)
            partner.is_paired = candidate.is_paired = True


def _pair_rewritten(review: Review, old: list[_Candidate], new: list[_Candidate]) -> None:
    """A function that is renamed and edited at once may pass for a new one. Its place and its words give it away."""
    lost: dict[str | None, list[tuple[_Candidate, Symbol]]] = {}
    for former in old:
        if not former.is_paired and former.owner and not review.in_head(former.owner):
            lost.setdefault(review.new_path(former.home), []).append((former, former.owner))
    for candidate in new:
        owner = candidate.owner
        if candidate.is_paired or not owner or review.in_base(owner):
            continue
        for former, function in lost.get(candidate.home, ()):
            if former.accounts_for(candidate) and _is_rewrite(review, function, owner):
                former.is_paired = candidate.is_paired = True
                break


def _is_rewrite(review: Review, old: Symbol, new: Symbol) -> bool:
    if review.line_in_head(old.path, old.line) not in new.lines:
        return False
    if not compare(review.base, review.head, old, new, moved=True).body_changed:
        return True
    before, after = _words(review.base, old), _words(review.head, new)
    shared = len(before & after)
    return shared >= FEWEST_SHARED_WORDS and 2 * shared > len(before | after)


def _words(code: Codebase, symbol: Symbol) -> set[str]:
    syntax = code.syntax(symbol)
    tokens = {node.token for part in (syntax.header, syntax.body) for node in part.walk()}
    return {token for token in tokens if token.strip("\"'").isidentifier()}


def _origins(review: Review, new: list[_Candidate]) -> list[str]:
    """Each candidate's own file and function in base, and any file that lost code like its own."""
    paths = {review.old_path(path) for each in new for path in (each.occurrence.place.path, each.home)}
    paths |= {former.path for each in new if each.owner and (former := review.in_base(each.owner))}
    if written := [each for each in new if each.is_edited]:
        traces = {trace for each in written for trace in (each.code, *map(_squeezed, each.strings))}
        removed = review.derived(_removed_code)
        # Changed data can be far larger than the changed source, and no fault in source comes from it.
        if not all(is_source(each.occurrence.place.path) for each in written):
            removed = removed | review.derived(_removed_data)
        paths |= {path for path, text in removed.items() if path not in paths and any(each in text for each in traces)}
    if any(each.occurrence.detail is not None for each in new):
        # Such a fault is not known by its text, so it can have come from any definition that is gone.
        paths |= {change.symbol.path for change in review.changes if not change.new}
    return sorted(path for path in paths if path and path in review.base.paths)


def _removed_code(review: Review) -> dict[str, str]:
    return _removed_from(review, [file for file in review.files if is_source(file.old_path or "")])


def _removed_data(review: Review) -> dict[str, str]:
    return _removed_from(review, [file for file in review.files if not is_source(file.old_path or "")])


def _removed_from(review: Review, files: list[FileDiff]) -> dict[str, str]:
    removed = {}
    for file in files:
        if file.old_path and any(hunk.old_count for hunk in file.hunks):
            lines = review.base.lines(file.old_path)
            # The lines that stay are included, since a statement may be cut out around a line that git keeps.
            span = lines[max(0, file.hunks[0].old_start - 1) : file.hunks[-1].removed.stop]
            removed[file.old_path] = _squeezed(_without_comments(span))
    return removed


# Scanners read files for which we have no grammar, so these work on text.


def _without_comments(lines: Sequence[str]) -> str:
    return " ".join(re.sub(r"\s(?:#|//) .*", "", line) for line in lines).replace("'", '"')


def _squeezed(text: str) -> str:
    """Without the marks that formatters add and take away."""
    return re.sub(r"[\s,;()]", "", text)


def _strings(text: str) -> tuple[str, ...]:
    """The fixed parts of its longer strings, which outlast a renaming of variables."""
    literals = [literal for literal in text.split('"')[1::2] if len(literal) >= 6]
    return tuple(part for literal in literals for part in re.split(r"\{[^{}]*\}", literal) if part.strip())
