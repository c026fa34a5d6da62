"""A diagnostic, with the code at which it points."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from moss_review.change.drift import Aspect, differences
from moss_review.change.review import Review
from moss_review.checks.faults._dependents import Dependent
from moss_review.checks.faults._jobs import declared_python
from moss_review.model.checking import NEWEST_PYTHON, OLDEST_PYTHON, Diagnostic
from moss_review.model.claims import Claim
from moss_review.model.facts import ExprId, Kind, Placed, Reference, Role
from moss_review.model.links import Place
from moss_review.model.report import Confidence, Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile, Symbol

if TYPE_CHECKING:
    from moss_review.flow.control import ControlFlow
    from moss_review.flow.tree import FlowNode

LONGEST_SPAN = 10
ACKNOWLEDGED = re.compile(r"#.*\b((type|ty|pyright|pyrefly): *ignore|noqa(?!:)|noqa:.*\bF[58]\d\d|pylint: *disable)")
"""With such a comment the author tells a checker that it is wrong here."""


def confidence_at(review: Review, place: Place, is_certain: bool) -> Confidence | None:
    """A comment that tells a checker to look away costs one step. None for a doubt that base had already waved off."""
    lines = review.head.lines(place.path)[place.line - 1 : place.end_line]
    marked = {number for number, line in enumerate(lines, place.line) if ACKNOWLEDGED.search(line)}
    if not marked:
        return Confidence.CERTAIN if is_certain else Confidence.LIKELY
    if is_certain:
        return Confidence.LIKELY
    return Confidence.POSSIBLE if marked <= review.added_lines(place.path) else None


def is_told(review: Review, place: Place, fault: str, is_certain: bool) -> bool:
    """Whether `callers` reports the name in a fault there. It knows best what the change removed or reshaped."""
    name = fault.partition(":")[2]
    for claim in review.claims.get("callers", ()):
        other = claim.place
        overlaps = other.path == place.path and other.line <= place.end_line and place.line <= other.end_line
        if overlaps and not other.in_base and (name in claim.message or name in claim.symbol):
            if claim.evidence or claim.severity is Severity.CRITICAL:
                return True
            if claim.severity is Severity.WARNING and not is_certain:
                return True
    return False


class Site:
    def __init__(
        self,
        review: Review,
        tool: str,
        file: SourceFile,
        diagnostic: Diagnostic,
        dependents: list[Dependent],
        repeats: "Callable[[Site, int, Iterable[tuple[int, int]]], bool]",
    ) -> None:
        self.review, self.tool, self.file, self.diagnostic = review, tool, file, diagnostic
        self.head, self._dependents, self._repeats = review.head, dependents, repeats
        last = len(self.head.lines(file.path))
        self.lines = range(min(diagnostic.line, last), min(diagnostic.end_line, last) + 1)
        self.place = Place(file.path, self.lines[0], self.lines[-1 if len(self.lines) <= LONGEST_SPAN else 0])
        self.is_edited = not review.added_lines(file.path).isdisjoint(self.lines)

    @cached_property
    def scope(self) -> Symbol:
        """The function, class or module whose body holds it."""
        symbol = self.file.symbol_at(self.lines[0])
        return (symbol.parent or symbol) if symbol.kind in (Kind.FIELD, Kind.CONSTANT) else symbol

    @cached_property
    def cause(self) -> Evidence | None:
        """For an untouched line, the part of the change that is likeliest to have broken it."""
        review, scope = self.review, self.scope
        if self.is_edited:
            return None
        near_uses = [each for each in self._dependents if each.place.line in scope.lines]
        if near_uses:
            return min(near_uses, key=lambda each: abs(each.place.line - self.lines[0])).cause
        if self._only_gained_annotations():
            return None
        # Hunks that only delete have no added lines, so each is known by its start.
        starts = [
            max(1, hunk.new_start) for each in review.files if each.new_path == self.file.path for hunk in each.hunks
        ]
        added, names = review.added_lines(self.file.path), self._names_used
        imports = [each.line for _, each in self.file.imports() if each.line in added and each.alias in names]
        near = [line for line in {*starts, *added} if line in scope.lines and self._is_in_scope(line)] or imports
        nearest = min(near, key=lambda line: (line > self.lines[0], abs(line - self.lines[0])), default=None)
        return Evidence(self.file.path, nearest, "changed here") if nearest else None

    def _only_gained_annotations(self) -> bool:
        """Then it runs as it did, and a checker that now complains has most likely been told a wrong type."""
        change = next((each for each in self.review.changes if each.new is self.scope and each.old), None)
        found = differences(self.review, change) if change and self.scope.is_callable else []
        return bool(found) and all(each.aspect is Aspect.TYPE and not each.old for each in found)

    def _is_in_scope(self, line: int) -> bool:
        return self.scope.is_callable or not self.file.symbol_at(line).is_callable

    @cached_property
    def _names_used(self) -> set[str]:
        return {reference.name for _, reference in self.file.references(self.scope)}

    @cached_property
    def flow(self) -> "ControlFlow | None":
        from moss_review.flow.control import control_flow

        return control_flow(self.head, self.scope)

    @cached_property
    def span(self) -> tuple[int, int]:
        """In bytes."""
        said = self.diagnostic
        return self._offset(said.line, said.column), self._offset(said.end_line, said.end_column)

    def _offset(self, line: int, column: int) -> int:
        content = self.head.read(self.file.path)
        *above, own = content.split(b"\n", line)[:line]
        mark = 3 if line == 1 and content.startswith(b"\xef\xbb\xbf") else 0
        before = own[mark:].decode(errors="surrogateescape")[:column].encode(errors="surrogateescape")
        return sum(map(len, above)) + len(above) + mark + len(before)

    @property
    def text(self) -> str:
        return self.head.read(self.file.path)[self.span[0] : self.span[1]].decode(errors="replace")

    @cached_property
    def around(self) -> "list[FlowNode]":
        """The statements and expressions that hold it, innermost first."""
        start, end = self.span
        return [
            node for node in reversed(self.flow.nodes if self.flow else []) if node.start <= start and end <= node.end
        ]

    @cached_property
    def node(self) -> "FlowNode | None":
        """The expression at which it points."""
        return next((node for node in self.around[:1] if (node.start, node.end) == self.span), None)

    @cached_property
    def declared_python(self) -> int | None:
        return declared_python(self.head, self.file.path)

    def fails_on_every_python(self) -> bool:
        """For a diagnostic about the standard library, which gains and loses members."""
        return self.repeats(NEWEST_PYTHON) and (self.declared_python is not None or self.repeats(OLDEST_PYTHON))

    def reference(self, name: str) -> tuple[ExprId, Reference] | None:
        found = (each for each in self.file.references_to(name) if each[1].end_line in self.lines)
        return next((each for each in found if each[1].role is not Role.PROBED), None)

    def expects(self, *errors: str) -> bool:
        """Whether a handler around it names one of these errors."""
        placed = self.file.each_on(Placed, {self.lines[0]})
        return any(
            error in block.errors for at, _ in placed for block in self.file.try_blocks_around(at) for error in errors
        )

    def repeats(self, python: int, blanks: Iterable[tuple[int, int]] = ()) -> bool:
        """Whether the witness says the same on that version of Python, with the `blanks` made unknown."""
        return self._repeats(self, python, blanks)

    def claim(
        self, message: str, fault: str, *, is_certain: bool = False, remedy: str = "", fix: Fix | None = None
    ) -> Claim | None:
        """None if `callers` has said it, or it rests on declared types which base already said are wrong here."""
        confidence = confidence_at(self.review, self.place, is_certain)
        if not confidence or is_told(self.review, self.place, fault, is_certain):
            return None
        if confidence is not (Confidence.CERTAIN if is_certain else Confidence.LIKELY):
            fix = None
        evidence = [self.cause] if self.cause else []
        return Claim(
            self.place,
            self.scope.qualified,
            message,
            evidence,
            remedy=remedy,
            fix=fix,
            confidence=confidence,
            fault=fault,
        )
