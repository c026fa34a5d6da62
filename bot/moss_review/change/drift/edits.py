"""Puts the edit of one statement into words."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.drift.alignment import Alignment, opcodes
from moss_review.change.drift.difference import (
    LONGEST_QUOTE,
    Aspect,
    Difference,
    arguments_of,
    callee,
    last_name,
    operator_of,
    quote,
    quote_both,
    value_of,
)
from moss_review.change.drift.steps import Step
from moss_review.model.prose import code, listed
from moss_review.model.syntax import NEGATIONS, OPPOSITES, Form, Node

MOST_EDITS = 3
"""A statement with more is described as a whole."""
CONJUNCTIONS = ("and", "&&")
CONNECTIVES = (*CONJUNCTIONS, "or", "||")
CONSTANTS = (Form.LITERAL, Form.STRING)


class Edit(Struct, frozen=True):
    """The smallest pieces of syntax that differ. Items that were only put in, or only taken out, lack one side."""

    old: list[Node]
    new: list[Node]
    around: tuple[Node, ...]
    """What encloses them in the new version, outermost first."""


def edits_between(alignment: Alignment, old: Node, new: Node, around: tuple[Node, ...] = ()) -> Iterator[Edit]:
    if alignment.same(old, new):
        return
    is_leaf = any(node.token and not node.children for node in (old, new))
    is_other_member = old.form == new.form == Form.MEMBER and alignment.same(old.children[0], new.children[0])
    is_whole = old.form != new.form or is_leaf or is_other_member or old.form == Form.STRING
    if is_whole or _is_other_call(alignment, old, new) or _wraps(alignment, old, new):
        yield Edit([old], [new], around)
        return
    around = (*around, new)
    old_keys, new_keys = (
        [child.key(alignment.renames) for child in old.children],
        [child.key() for child in new.children],
    )
    if len(old_keys) > 1 and old_keys != new_keys and sorted(map(hash, old_keys)) == sorted(map(hash, new_keys)):
        is_call = new.field == "arguments" and len(around) > 1
        yield Edit([_with_callee(old)], [around[-2]], around[:-2]) if is_call else Edit([old], [new], around[:-1])
        return
    for equal, olds, news in opcodes(old_keys, new_keys):
        before, after = [old.children[i] for i in olds], [new.children[i] for i in news]
        if equal:
            continue
        if len(before) != len(after) and before and after and _label(before[0]) == _label(after[0]) != "":
            yield from edits_between(alignment, before.pop(0), after.pop(0), around)
        if len(before) == len(after):
            for one, other in zip(before, after, strict=True):
                is_other_item = _label(one) != _label(other) and _label(one) and one.form != Form.CALL
                yield from (
                    [Edit([one], [other], around)] if is_other_item else edits_between(alignment, one, other, around)
                )
        elif new.form in (Form.BINARY, Form.UNARY, Form.TERNARY) or any(n.form == Form.TOKEN for n in before + after):
            yield Edit([old], [new], around[:-1])
        else:
            yield Edit(before, after, around)


def _is_other_call(alignment: Alignment, old: Node, new: Node) -> bool:
    """Another function with other arguments has no parts in common to speak of."""
    is_renamed = old.form == Form.CALL and last_name(callee(old)) != last_name(callee(new))
    return is_renamed and not alignment.same(arguments_of(old), arguments_of(new))


def _with_callee(arguments: Node) -> Node:
    """Arguments that can be quoted together with the name before them."""
    start = arguments.start
    while start and (arguments.source[start - 1 : start].isalnum() or arguments.source[start - 1] in b"_."):
        start -= 1
    return replace(arguments, start=start)


def _label(node: Node) -> str:
    """The name of a keyword argument, the key of an entry, or what a call calls."""
    if node.form == Form.CALL:
        return callee(node)
    label = node.child("name") or node.child("key")
    return label.text if label else ""


def _wraps(alignment: Alignment, old: Node, new: Node) -> bool:
    """Whether one stands whole inside the other, as `a` does in `not a` and in `a.b()`."""
    olds, news = (
        [*node.children, *(node.children[0].children if node.form == Form.CALL else ())] for node in (old, new)
    )
    return any(alignment.same(old, part) for part in news) or any(alignment.same(part, new) for part in olds)


def describe_edit(alignment: Alignment, old: Step, new: Step) -> list[Difference]:
    before, after = old.node, new.node
    if old.form == new.form and old.condition and new.condition and not alignment.same(old.condition, new.condition):
        before, after = old.condition, new.condition
        if found := _connectives(alignment, old, before, after):
            return found
    if old.form == new.form == Form.CATCH and error_named(old) != error_named(new):
        return [_as_a_whole(old, new)]
    edits = list(islice(edits_between(alignment, before, after), MOST_EDITS + 1))
    phrased = [_phrase(alignment, new, edit) for edit in edits] if len(edits) <= MOST_EDITS else [None]
    if all(phrased):
        return [difference for difference in phrased if difference]
    return [_as_a_whole(old, new)]


def _operands(node: Node, operator: str) -> list[Node]:
    left, right = node.child("left"), node.child("right")
    if node.form == Form.BINARY and left and right and operator_of(node) == operator:
        return [*_operands(left, operator), *_operands(right, operator)]
    return [node]


def _connectives(alignment: Alignment, step: Step, old: Node, new: Node) -> list[Difference]:
    """A test that a condition gained or lost."""
    for operator in CONNECTIVES:
        before, after = _operands(old, operator), _operands(new, operator)
        lost = [one for one in before if not any(alignment.same(one, other) for other in after)]
        gained = [other for other in after if not any(alignment.same(one, other) for one in before)]
        # Fewer cases are turned away, or more are let in.
        weakens = step.form == Form.IF and step.is_guard != (operator in CONJUNCTIONS)
        if lost and not gained:
            aspect = Aspect.GUARD_REMOVED if weakens else Aspect.CONDITION
            noun = "guard" if step.is_guard else "condition"
            return [Difference(aspect, f"{quote(one)} was dropped from the {noun} {quote(old)}", one) for one in lost]
        if gained and not lost:
            verb = "now also needs" if operator in CONJUNCTIONS else "now also holds if"
            text = f"the condition {quote(old)} {verb} {listed(map(quote, gained), 3)}"
            return [Difference(Aspect.CONDITION, text, old, new)]
    return []


def _phrase(alignment: Alignment, step: Step, edit: Edit) -> Difference | None:
    """None where the statement as a whole says it better."""
    if len(edit.old) != 1 or len(edit.new) != 1:
        return _items(edit)
    old, new = edit.old[0], edit.new[0]
    if wrapping := _wrapping(alignment, step, old, new):
        return wrapping
    if old.form == new.form == Form.TOKEN:
        # With one such operator in the function, there is no need to say where.
        where = f" in {quote(edit.around[-1])}" if alignment.old_tokens[old.token] > 1 else ""
        text = f"{code(old.text)} became {code(new.text)}{where}"
        return _operator(alignment, step, text, old, new, is_negated=OPPOSITES.get(old.text) == new.text)
    if old.form == new.form == Form.STRING and (step.form == Form.RAISE or _is_prose(old)):
        subject = "the error's message" if step.form == Form.RAISE else f"the text {quote(old, 40)}"
        return Difference(Aspect.WORDING, f"{subject} changed", old, new)
    if len(edit.around) <= 1 and (step.form in (Form.RETURN, Form.RAISE, Form.CATCH) or new.field == "right"):
        return None
    call = next((node for node in reversed(edit.around) if node.form == Form.CALL), None)
    if call and new.end <= arguments_of(call).start:
        if step.form == Form.RAISE:
            return None
        if new.end == arguments_of(call).start:
            before = callee(call).removesuffix(new.text) + old.text if callee(call).endswith(new.text) else old.text
            return Difference(Aspect.CALL_REMOVED, f"calls {code(callee(call))} instead of {code(before)}", old, new)
    before, after = quote_both(old, new)
    if before == after or not edit.around:
        return None
    is_constant = old.form in CONSTANTS and new.form in CONSTANTS
    aspect = Aspect.CONDITION if step.condition else Aspect.CONSTANT if is_constant else _aspect_of(step)
    return Difference(aspect, f"{before} became {after}{_where(edit)}", old, new)


def _is_prose(text: Node) -> bool:
    return text.end - text.start > LONGEST_QUOTE or text.text.count(" ") >= 4


def _aspect_of(step: Step) -> Aspect:
    aspects: dict[str, Aspect] = {Form.RETURN: Aspect.RETURN, Form.RAISE: Aspect.RAISE, Form.LOOP: Aspect.FLOW}
    return aspects.get(step.form, Aspect.STATEMENT)


def _where(edit: Edit) -> str:
    """The most that can be quoted whole of what surrounds an edit."""
    fitting = [node for node in edit.around if len(" ".join(node.text.split())) <= LONGEST_QUOTE]
    is_long = sum(node.end - node.start for node in edit.new) > LONGEST_QUOTE // 2
    # Around a long edit, the quotation would do little but repeat it.
    if fitting and fitting[0].field != "arguments" and not is_long:
        return f" in {quote(fitting[0])}"
    for node in reversed(edit.around):
        if node.form == Form.CALL:
            return f" in the call of {code(callee(node))}"
        if node.form == Form.ASSIGN and (target := node.child("left")):
            return f" in the value of {quote(target)}"
    return ""


def _wrapping(alignment: Alignment, step: Step, old: Node, new: Node) -> Difference | None:
    gained = bool(new.children) and alignment.same(old, new.children[-1])
    if not gained and not any(alignment.same(child, new) for child in old.children):
        return None
    outer, inner = (new, old) if gained else (old, new)
    now = "now" if gained else "no longer"
    if outer.form == Form.AWAIT:
        return Difference(Aspect.FLOW if gained else Aspect.AWAIT_REMOVED, f"{quote(inner)} is {now} awaited", old, new)
    if outer.form == Form.UNARY and operator_of(outer) in NEGATIONS:
        text = f"the condition {quote(old)} was negated" + ("" if gained else f", to {quote(new)}")
        return _operator(alignment, step, text, old, new, is_negated=True)
    if outer.form == Form.RETURN:
        return Difference(Aspect.RETURN, f"{quote(inner)} is {now} returned", old, new)
    return None


def _operator(alignment: Alignment, step: Step, text: str, old: Node, new: Node, *, is_negated: bool) -> Difference:
    went = [alignment.became[old] for old in alignment.was[step].inner if old in alignment.became]
    if step.form != Form.IF or not went or any(each in step.inner for each in went):
        return Difference(Aspect.OPERATOR, text, old, new)
    aspect = Aspect.TURNED if is_negated else Aspect.OPERATOR
    return Difference(aspect, f"{text}, and its branches changed places", old, new)


def _items(edit: Edit) -> Difference | None:
    """Arguments, or the items of a collection."""
    before, after = (listed((quote(node, 40) for node in side), 3) for side in (edit.old, edit.new))
    old, new = next(iter(edit.old), None), next(iter(edit.new), None)
    if before == after:
        return None
    holder = edit.around[-1]
    if holder.field == "arguments" and len(edit.around) > 1:
        target = code(callee(edit.around[-2]))
        passes = f"now passes {after}" if after else f"no longer passes {before}"
        instead = f" instead of {before}" if before and after else ""
        return Difference(Aspect.ARGUMENT, f"{passes} to {target}{instead}", old, new)
    if holder.form in list(Form):
        return None
    place = _where(Edit([], [], edit.around[:-1]))
    if before and after:
        return Difference(Aspect.STATEMENT, f"{before} became {after}{place}", old, new)
    verb = ("was" if len(edit.old + edit.new) == 1 else "were") + (" added" if after else " removed")
    if before:
        place = (
            place.replace(" in `", ", leaving `", 1) if place.startswith(" in `") else place.replace(" in", " from", 1)
        )
    return Difference(Aspect.STATEMENT, f"{before or after} {verb}{place}", old, new)


def error_named(step: Step) -> str:
    """The error that a statement raises or catches."""
    error = value_of(step.node)
    while error and error.form != Form.CALL and any(child.token == "as" for child in error.children):
        error = error.children[0]
    if not error:
        return "any error" if step.form == Form.CATCH else "the error that it caught"
    return code(callee(error)) if error.form == Form.CALL else quote(error)


def _quote_results(old: Node | None, new: Node | None) -> tuple[str, str]:
    if old and new:
        return quote_both(old, new)
    return quote(old) if old else "nothing", quote(new) if new else "nothing"


def _as_a_whole(old: Step, new: Step) -> Difference:
    aspect, verb = _aspect_of(new), ""
    before, after = quote_both(old.node, new.node)
    target, values = new.node.child("left"), (old.node.child("right"), new.node.child("right"))
    if old.form != new.form:
        pass
    elif new.form in (Form.RAISE, Form.CATCH) and error_named(old) != error_named(new):
        aspect, verb = Aspect.RAISE, "raises" if new.form == Form.RAISE else "catches"
        before, after = error_named(old), error_named(new)
    elif new.form == Form.RETURN:
        verb = "returns"
        before, after = _quote_results(value_of(old.node), value_of(new.node))
    elif old.condition and new.condition:
        before, after = quote_both(old.condition, new.condition)
        aspect, before = Aspect.CONDITION, f"the condition {before}"
    elif new.form == Form.ASSIGN and target and values[0] and values[1] and operator_of(new.node) == "=":
        aspect = Aspect.CONSTANT if values[0].form in CONSTANTS and values[1].form in CONSTANTS else aspect
        if quote(old.node).startswith(quote(target)[:-1]):
            verb = f"sets {quote(target)} to"
            before, after = quote_both(values[0], values[1])
    if before.endswith(after):
        return Difference(aspect, f"{quote(new.node)} changed", old.node, new.node)
    text = f"{verb} {after} instead of {before}" if verb else f"{before} became {after}"
    return Difference(aspect, text, old.node, new.node)
