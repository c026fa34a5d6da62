"""What a condition settles about the values that it tests."""

import re

from moss_review.flow import tree
from moss_review.flow.conditions import NEGATED
from moss_review.flow.taint.frame import TaintFrame, TaintState, merged
from moss_review.flow.taint.library import CHECKING_NAME, Invocation
from moss_review.flow.taint.values import (
    HOLE,
    NO_CHECKS,
    URL_HAZARDS,
    AbstractValue,
    Checks,
    TaintOrigin,
    either,
    mixed,
)
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.security import (
    EVERY_HAZARD,
    Hazard,
    ValueShape,
)

PLACE_HAZARDS = URL_HAZARDS | {Hazard.PATH}


def settled(value: AbstractValue) -> tuple[Checks, Checks]:
    """If it is true, and if it is false. An input that is false is empty."""
    return value.tests or (NO_CHECKS, value.checked())


def branches(frame: TaintFrame, condition: FlowNode) -> tuple[TaintState, TaintState]:
    value = frame.evaluate(condition)
    if_true, if_false = settled(value)
    # `either` lets None give way, so only a flag is sure to be true.
    is_certain = _truth(value) and (isinstance(condition, tree.LiteralExpr | tree.TextExpr) or value.text == "True")
    return frame.state.branch(if_true, _truth(value) is not False), frame.state.branch(if_false, not is_certain)


def verdict(exits: list[tuple[AbstractValue, TaintState]]) -> tuple[Checks, Checks]:
    """What a function has settled if its result is true, and if it is false."""
    if_true = [state.checks | settled(value)[0] for value, state in exits if _truth(value) is not False]
    if_false = [state.checks | settled(value)[1] for value, state in exits if _truth(value) is not True]
    return NO_CHECKS.union(*if_true[:1]).intersection(*if_true), NO_CHECKS.union(*if_false[:1]).intersection(*if_false)


def _truth(value: AbstractValue) -> bool | None:
    if value.shape is ValueShape.LITERAL:
        return value.text not in ("False", "None", "0") if value.constant else None
    return True if value.shape is ValueShape.TEXT and value.text.strip(HOLE) else None


def negation(frame: TaintFrame, node: tree.NotExpr) -> AbstractValue:
    value = frame.evaluate(node.operand)
    if value.shape is ValueShape.LITERAL and value.text in ("True", "False"):
        return AbstractValue(shape=ValueShape.LITERAL, text=str(value.text == "False"))
    if_true, if_false = settled(value)
    return AbstractValue(tests=(if_false, if_true))


def boolean(frame: TaintFrame, node: tree.LogicalExpr) -> AbstractValue:
    is_and = node.operator == "and"
    going_on, stops, values, states = NO_CHECKS, [], [], []
    for operand in node.operands:
        value = frame.evaluate(operand)
        goes_on, stop = settled(value) if is_and else settled(value)[::-1]
        stopping = NO_CHECKS if operand is node.operands[-1] else stop
        values.append(value.after(going_on | stopping))
        stops.append(going_on | stop)
        states.append(frame.state.branch(stopping))
        going_on |= goes_on
        frame.state = frame.state.branch(goes_on)
    frame.state = merged(states)
    stopped = frozenset.intersection(*stops)
    result = either(values)
    tests = (going_on, stopped) if is_and else (stopped, going_on)
    return AbstractValue(
        result.taints, result.shape, fields=result.fields, rest=result.rest, request=result.request, tests=tests
    )


def comparison(frame: TaintFrame, node: tree.CompareExpr) -> AbstractValue:
    left, operator, right = frame.evaluate(node.left), node.operator, frame.evaluate(node.right)
    order = -1 if operator in NEGATED else 1
    if isinstance(node.left, tree.UnaryExpr) and node.left.operator == "typeof":
        is_no_text = right.constant in ("number", "boolean", "bigint", "undefined")
        typed = frame.evaluate(node.left.operand).checked() if is_no_text else NO_CHECKS
        return frame.test(*(typed, NO_CHECKS)[::order])
    if right.constant == "" or (right.shape is ValueShape.LITERAL and right.text in ("None", "False", "True")):
        # Only another way to ask whether it is true.
        if_true, if_false = settled(left)[:: 1 if right.text == "True" else -1][::order]
        return AbstractValue(tests=(if_true, if_false))
    if operator in ("in", "not in"):
        return frame.test(*membership(left, right)[::order])
    return frame.test(*_compared(operator, left, right)[::order])


def membership(member: AbstractValue, whole: AbstractValue) -> tuple[Checks, Checks]:
    if whole.shape is ValueShape.TEXT and not whole.taints:
        # A character among those of a text, which may be the allowed or the forbidden ones.
        return member.examined(), member.examined()
    if member.taints and not _is_requested(whole):
        return member.examined(), NO_CHECKS
    if _is_requested(member) or re.fullmatch(r"\w[\w-]*", member.text):
        return NO_CHECKS, NO_CHECKS
    # The input is searched for something forbidden.
    return NO_CHECKS, whole.examined(PLACE_HAZARDS if re.fullmatch(r"[./\\:]+", member.text) else EVERY_HAZARD)


def _compared(operator: str, left: AbstractValue, right: AbstractValue) -> tuple[Checks, Checks]:
    both = mixed([left, right])
    if _is_requested(left) and _is_requested(right):
        # As in `name == secure_filename(name)`, where one side is known to be harmless.
        harmless = (EVERY_HAZARD - taint.hazards for taint in both.taints)
        return both.checked(frozenset().union(*harmless)), NO_CHECKS
    subject = both.checked() if ValueShape.LITERAL in (left.shape, right.shape) else both.examined()
    # An ordering puts one set within another, or a character within a range.
    return subject, NO_CHECKS if operator in ("==", "!=", "is", "is not") else subject


def _is_requested(value: AbstractValue) -> bool:
    return any(taint.origin is TaintOrigin.REQUEST for taint in value.taints)


def predicate(frame: TaintFrame, call: Invocation) -> AbstractValue | None:
    """The result of a call that we cannot look into, if it tests an input."""
    receiver = call.receiver or AbstractValue()
    if call.library in ("all", "any") and call.arguments:
        both = NO_CHECKS.union(*call.arguments[0].tests or ())
        return frame.test(both, both)
    if call.library == "isinstance" and len(call.arguments) == 2:
        is_no_text = call.arguments[1].text in ("int", "float", "bool", "Path", "PathLike")
        return frame.test(call.arguments[0].checked() if is_no_text else NO_CHECKS, NO_CHECKS)
    if call.name in ("startswith", "is_relative_to", "endswith"):
        place = receiver.examined(URL_HAZARDS if call.name == "endswith" else PLACE_HAZARDS)
        return frame.test(place, place)
    if call.library.startswith("os.path.") or call.name in ("is_file", "is_dir", "isspace", "islower", "isupper"):
        return None
    is_pattern = call.library.startswith("re.") or re.search(r"(?:[A-Z]{2}|(?i:pattern|regex|_re))\w*\.", call.spelling)
    if re.search(CHECKING_NAME, call.name) or (is_pattern and call.name in ("search", "findall")):
        subject = mixed([*call.given, *([] if call.given and call.name != "issubset" else [receiver])]).examined()
        return frame.test(subject, NO_CHECKS if re.match(r"is[a-z]+$|fullmatch", call.name) else subject)
    return None
