"""Gathers all that differs between the two versions of a symbol."""

from collections.abc import Iterator
from functools import cached_property

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift.alignment import Alignment
from moss_review.change.drift.difference import Aspect, Difference, quote
from moss_review.change.drift.edits import describe_edit
from moss_review.change.drift.extraction import held_by_helpers
from moss_review.change.drift.signature import header_differences, trait_differences
from moss_review.change.drift.statements import Side, moves
from moss_review.change.drift.steps import Step
from moss_review.change.review import Review
from moss_review.model.facts import Kind, Trait
from moss_review.model.prose import code, counted
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form

REWRITTEN_SHARE = 0.75
REWRITTEN_STEPS = 5


class Comparison:
    def __init__(self, review: Review, change: ChangedSymbol, old: Symbol, new: Symbol) -> None:
        self._review, self._change, self.old, self.new = review, change, old, new

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self._review.base, self.old, self._review.head, self.new)

    @property
    def changed_steps(self) -> int:
        alignment = self.alignment
        return len(alignment.edited) + max(len(alignment.removed), len(alignment.added))

    @property
    def is_rewrite(self) -> bool:
        """Whether next to nothing of a sizeable body is left."""
        alignment = self.alignment
        is_sizeable = min(len(alignment.old), len(alignment.new)) >= REWRITTEN_STEPS
        return is_sizeable and len(alignment.removed) >= REWRITTEN_SHARE * len(alignment.old)

    @property
    def delegates(self) -> bool:
        """Whether statements moved between it and a function that it calls."""
        return any(each.aspect is Aspect.EXTRACTION for each in self.differences)

    @cached_property
    def differences(self) -> list[Difference]:
        """Most important first."""
        found = list(trait_differences(self.old, self.new))
        found += self._header() if self._change.signature_changed else ()
        found += self._body() if self._change.body_changed else ()
        found = found or [Difference(Aspect.ORDER, self._remainder())]
        return sorted({each.text: each for each in found}.values(), key=lambda each: each.aspect)

    def _header(self) -> Iterator[Difference]:
        if self.old.has(Trait.ASSIGNED) or self.new.has(Trait.ASSIGNED):
            yield Difference(
                Aspect.TYPE, f"is {'no longer' if self.new.has(Trait.ASSIGNED) else 'now'} declared in its class"
            )
            return
        before, after = self._review.base.syntax(self.old).header, self._review.head.syntax(self.new).header
        yield from header_differences(self.old, before, self.new, after)

    def _body(self) -> Iterator[Difference]:
        alignment = self.alignment
        if self.new.kind in (Kind.FIELD, Kind.CONSTANT) and len(steps := alignment.old + alignment.new) == 1:
            yield Difference(
                Aspect.CONSTANT, f"{'now' if alignment.new else 'no longer'} starts as {quote(steps[0].node)}"
            )
            return
        edited = {old: alignment.became[old] for old in alignment.edited}
        removed, added = list(alignment.removed), list(alignment.added)
        yield from self._extractions(self.old, removed, [*alignment.added, *edited.values()], in_base=False)
        yield from self._extractions(self.new, added, [*alignment.removed, *edited], in_base=True)
        if self.is_rewrite and len(removed) == len(alignment.removed):
            yield Difference(Aspect.REWRITE, "most of its body was rewritten")
        edits = {old: list(describe_edit(alignment, old, new)) for old, new in edited.items()}
        yield from (each for found in edits.values() for each in found)
        for steps, is_new in ((removed, False), (added, True)):
            yield from Side(alignment, steps, is_new=is_new).differences() if steps else ()
        turned = [old for old, found in edits.items() if any(each.aspect is Aspect.TURNED for each in found)]
        yield from moves(alignment, turned)

    def _remainder(self) -> str:
        """For what has no words of its own."""
        if self._change.signature_changed:
            return "its declaration changed"
        if any(step.form == Form.IMPORT for step in self.alignment.removed + self.alignment.added):
            return "the imports inside it changed"
        return "its statements were rearranged"

    def _extractions(self, owner: Symbol, steps: list[Step], callers: list[Step], *, in_base: bool) -> list[Difference]:
        """Takes out of `steps` those that a helper holds: a guard that moved there was not dropped."""
        found = []
        for helper, held in held_by_helpers(self._review, owner, steps, callers, in_base=in_base):
            moved = set(held)
            steps[:] = [step for step in steps if step not in moved]
            text = f"{counted(len(held), 'statement')} moved {'here from' if in_base else 'into'} {code(helper.name)}"
            found.append(Difference(Aspect.EXTRACTION, text))
        return found
