"""Puts into words the statements that a body gained, lost or moved."""

import re
from collections.abc import Iterator

from moss_review.change.drift.alignment import Alignment
from moss_review.change.drift.difference import Aspect, Difference, callee, calls_in, last_name, quote, value_of
from moss_review.change.drift.edits import error_named
from moss_review.change.drift.steps import EXITS, Step
from moss_review.model.prose import code, listed
from moss_review.model.syntax import Form, Node

LOGGING = re.compile(r"(?i)\blog|_log|print|warn|console\.")


class Side:
    """The steps that only one version has. The same reasoning serves gains and losses."""

    def __init__(self, alignment: Alignment, steps: list[Step], *, is_new: bool) -> None:
        self._steps, self._is_new = dict.fromkeys(steps), is_new
        self._now, self._verb = ("now", "was added") if is_new else ("no longer", "was removed")
        self._partner = alignment.was if is_new else alignment.became
        self._unmatched = set(alignment.removed if is_new else alignment.added)
        others = alignment.old if is_new else alignment.new
        self._other_callees = {last_name(callee(call)) for step in others for call in calls_in(step.node)}
        self._other_errors = {error_named(step) for step in others if step.form == Form.RAISE}
        renames = ({}, alignment.renames) if is_new else (alignment.renames, {})
        self._renames = renames[0]
        self._other_tests = {
            part.key(renames[1])
            for step in [*self._unmatched, *alignment.edited]
            for node in (alignment.became.get(step, step) if not is_new else step).node.walk()
            for part in node.children
            if part.field == "condition" or node.form in (Form.BINARY, Form.UNARY, Form.TERNARY, Form.RETURN)
        }

    def differences(self) -> Iterator[Difference]:
        told: set[Step] = set()
        calls: dict[str, Node] = {}
        for step in self._steps:
            is_frame = step.form == Form.TRY or (step.form == Form.ELSE and not self._kept(step))
            if step in told or is_frame or step.form == Form.IMPORT:
                continue
            if found := self._control(step):
                told.update(() if self._kept(step) else step.below())
                yield found
            elif fresh := [call for call in calls_in(step.node) if last_name(callee(call)) not in self._other_callees]:
                calls.setdefault(code(callee(fresh[0])), fresh[0])
            else:
                is_declaration = step.form == Form.ASSIGN and not step.node.child("right")
                yield self._tell(
                    Aspect.TYPE if is_declaration else Aspect.STATEMENT, f"{quote(step.node)} {self._verb}", step.node
                )
        if calls:
            aspect = Aspect.CALL_ADDED if self._is_new else Aspect.CALL_REMOVED
            yield self._tell(aspect, f"{self._now} calls {listed(calls)}", next(iter(calls.values())))

    def _tell(self, aspect: Aspect, text: str, node: Node) -> Difference:
        return Difference(aspect, text, None, node) if self._is_new else Difference(aspect, text, node)

    def _kept(self, head: Step) -> list[Step]:
        """The simple statements under a head that the other version has too, with nothing in its place."""
        return [
            step
            for step in head.below()
            if not step.inner and (partner := self._partner.get(step))
            if not any(outer.form == head.form and outer in self._unmatched for outer in partner.enclosing())
        ]

    def _control(self, step: Step) -> Difference | None:
        guard = Aspect.GUARD_ADDED if self._is_new else Aspect.GUARD_REMOVED
        kept = self._kept(step)
        if step.form == Form.IF and (condition := step.condition):
            return self._branch(step, condition, guard)
        if step.form == Form.ASSERT and (test := value_of(step.node)):
            return self._tell(guard, f"the assertion {quote(test)} {self._verb}", test)
        if step.form == Form.CATCH:
            swallows = self._is_new and _swallows(step)
            aspect, verb = (Aspect.ERROR_SWALLOWED, "swallows") if swallows else (Aspect.RAISE, "catches")
            return self._tell(aspect, f"{self._now} {verb} {error_named(step)}", step.node)
        if step.form == Form.RAISE:
            return self._raise(step)
        if step.form == Form.RETURN and (value := value_of(step.node)):
            return self._tell(Aspect.RETURN, f"{quote(step.node)} {self._verb}", value)
        if step.form in EXITS:
            return self._tell(Aspect.FLOW, f"{quote(step.node)} {self._verb}", step.node)
        if kept:
            return self._tell(
                Aspect.ORDER if step.form == Form.ELSE else Aspect.FLOW,
                f"{quote(kept[0].node)} {self._now} runs inside {quote(step.node)}",
                step.node,
            )
        if step.form == Form.LOOP:
            return self._tell(Aspect.FLOW, f"the loop {quote(step.node)} {self._verb}", step.node)
        return None

    def _branch(self, step: Step, condition: Node, guard: Aspect) -> Difference:
        test, kept = quote(condition), self._kept(step)
        if condition.key(self._renames) in self._other_tests:
            text = (
                f"{test} is now tested in a branch of its own"
                if self._is_new
                else f"{test} is now tested in another way"
            )
            return self._tell(Aspect.ORDER, text, condition)
        if kept and self._is_new:
            return self._tell(guard, f"{quote(kept[0].node)} now runs only if {test}", condition)
        if kept or step.is_guard:
            last = step.inner[-1]
            ending = f"which raises {error_named(last)}" if last.form == Form.RAISE else f"with {quote(last.node, 40)}"
            effect = f", {ending}," if self._is_new else ""
            return self._tell(guard, f"guard {test}{effect} {self._verb}", condition)
        first = f", with {quote(step.inner[0].node, 40)}" if step.inner else ""
        return self._tell(Aspect.FLOW, f"a branch for {test} {self._verb}{first}", condition)

    def _raise(self, step: Step) -> Difference:
        handler = next((outer for outer in step.enclosing() if outer.form == Form.CATCH), None)
        if not self._is_new and handler in self._partner and handler and _swallows(self._partner[handler]):
            return self._tell(Aspect.ERROR_SWALLOWED, f"now swallows {error_named(self._partner[handler])}", step.node)
        outer = step.parent
        where = f" if {quote(outer.condition)}" if outer and outer.form == Form.IF and outer.condition else ""
        if not where and error_named(step) in self._other_errors:
            return self._tell(Aspect.RAISE, f"{quote(step.node)} {self._verb}", step.node)
        aspect = Aspect.GUARD_REMOVED if where and not self._is_new else Aspect.RAISE
        node = outer.condition if where and outer and outer.condition else step.node
        return self._tell(aspect, f"{self._now} raises {error_named(step)}{where}", node)


def _swallows(handler: Step) -> bool:
    """Whether a handler at most logs the error and goes on."""
    return all(
        step.form == Form.JUMP
        or (step.form == Form.RETURN and not calls_in(step.node))
        or (step.form == Form.CALL and LOGGING.search(callee(step.node)))
        for step in handler.inner
    )


def moves(alignment: Alignment, turned: list[Step]) -> Iterator[Difference]:
    """Statements that stayed, but under another head or in another order. The swap of a `turned` test is told."""
    swapped = [alignment.was[new] for old in turned for new in alignment.became[old].inner if new in alignment.was]
    shifted: set[Step | None] = {*turned, *(step.parent for step in swapped)}
    for old, new in alignment.became.items():
        before, after = old.parent, new.parent
        is_explained = (before and before not in alignment.became) or (after and after not in alignment.was)
        if is_explained or old.form == Form.ELSE or (alignment.became[before] if before else None) is after:
            continue
        if before not in shifted:
            shifted.add(before)
            is_outwards = before and (not after or alignment.was[after] in before.enclosing())
            head = before if is_outwards else after
            text = f"{quote(old.node)} moved {'out of' if is_outwards else 'under'} {quote((head or new).node)}"
            yield Difference(Aspect.FLOW, text, old.node, new.node)
    old_order = {step: position for position, step in enumerate(alignment.old)}
    for old in [step for step in alignment.reordered if step.parent not in shifted and step.form != Form.ELSE][:1]:
        new = alignment.became[old]
        for other in (step for step in alignment.new if step in alignment.was and step.parent is new.parent):
            is_before = new.node.start < other.node.start
            if other is not new and is_before != (old_order[old] < old_order[alignment.was[other]]):
                text = f"{quote(new.node)} now comes {'before' if is_before else 'after'} {quote(other.node)}"
                yield Difference(Aspect.ORDER, text, old.node, new.node)
                break
