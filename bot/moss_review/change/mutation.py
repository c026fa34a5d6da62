"""Small faults to plant in a Python function, each of which a good test would notice."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from enum import IntEnum

from msgspec import Struct

from moss_review.model.prose import code
from moss_review.model.syntax import OPPOSITES, Form, Node

BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
# Calls that report on the work, or only tidy up and pace it. Nobody expects a test to pin them.
# A logger is often passed in, or is the project's own, and then only the spelling tells.
INCIDENTAL_CALL = re.compile(
    r"(log|logger|logging|getlogger\(.*\))\.(info|error|exception|critical|fatal|success)$"
    r"|(^|[._])(metrics?|statsd|tracer|span|telemetry|sentry_sdk|traceback|gc)\."
    r"|(^|\.)_*(p?print|debug|trace|warn\w*|log|log_\w+|sleep|flush|a?close)$",
    re.IGNORECASE,
)
CACHE = re.compile(r"cache|memo(?!ry)", re.IGNORECASE)
# Conditions on where and when the code runs. One run of the tests sees only one side of them.
CIRCUMSTANCE = re.compile(
    r"\b(TYPE_CHECKING|__debug__|sys\.(platform|version_info)|os\.name|platform\.\w+|(IS_)?WIN(DOWS)?|isEnabledFor)\b"
)
CLOCK = re.compile(r"\b(time|monotonic|perf_counter|now|utcnow|random)\(")
EXCUSED = re.compile(r"#\s*pragma:?\s*no\s*(cover|mutate)", re.IGNORECASE)
LEAVING = (Form.RETURN, Form.RAISE, Form.JUMP)
EMPTY_VALUES = frozenset({"None", "NotImplemented", "''", '""', "b''", 'b""', "[]", "{}", "()", "set()"})


class Operator(IntEnum):
    """In the order in which they are tried: the survivors that tell most come first."""

    BOUNDARY = 0
    NEGATION = 1
    DROPPED_STATEMENT = 2
    RETURN_VALUE = 3


class Mutant(Struct, frozen=True):
    operator: Operator
    node: Node
    replacement: str
    wording: str
    """Completes "Tests still pass if ..."."""

    @property
    def source(self) -> bytes:
        """The whole file with the fault in it."""
        node = self.node
        return node.source[: node.start] + self.replacement.encode() + node.source[node.end :]


def mutants(
    body: Node, changed: Collection[int], before: Node | None = None, reporting: Collection[int] = ()
) -> list[Mutant]:
    """The mutants on the changed lines. Code that `before` held too was only indented or moved, and is left.

    So are the calls that end at the bytes in `reporting`.
    """
    fresh = _keys(body) - _keys(before) if before else None
    found = [
        mutant
        for mutant, subject in _within(body, body, reporting)
        if (fresh is None or subject.key() in fresh)
        and not (mutant.operator is Operator.BOUNDARY and _equality_is_taken(subject, body))
        and any(line in changed for line in range(mutant.node.line, mutant.node.end_line + 1))
    ]
    return sorted(found, key=lambda mutant: (mutant.operator, mutant.node.start))


def _keys(body: Node) -> Counter[tuple[object, ...]]:
    statements = [child for node in body.walk() if node.form == Form.BLOCK for child in node.children]
    tests = [node for node in body.walk() if node.form == Form.BINARY]
    conditions = [condition for node in body.walk() if (condition := _condition(node))]
    return Counter(node.key() for node in {*statements, *tests, *conditions} if not _blocks(node))


def _within(node: Node, body: Node, reporting: Collection[int]) -> Iterator[tuple[Mutant, Node]]:
    """Each mutant, with the statement or condition that it alters."""
    condition = _condition(node)
    if condition and not CIRCUMSTANCE.search(condition.text):
        yield from _of_condition(condition, node)
    if node.form == Form.BINARY:
        yield from _of_comparison(node, None)
    for child in node.children:
        if child is condition or (node.form == Form.BLOCK and _is_incidental(child, reporting)) or _is_excused(child):
            continue
        if node.form == Form.BLOCK and (mutant := _of_statement(child, body)):
            yield mutant, child
        # What goes into an error's message is no logic.
        if child.form != Form.RAISE:
            yield from _within(child, body, reporting)


def _condition(node: Node) -> Node | None:
    if node.form == Form.TERNARY:
        return node.children[2]
    return node.children[1] if node.form == "if_clause" else node.child("condition")


def _blocks(node: Node) -> list[Node]:
    return [part for part in node.walk() if part.form == Form.BLOCK]


def _of_condition(condition: Node, choice: Node) -> Iterator[tuple[Mutant, Node]]:
    comparisons = [
        found
        for part in condition.walk()
        if part.form == Form.BINARY
        for found in _of_comparison(part, choice if part is condition else None)
    ]
    yield from comparisons
    is_flipped = any(mutant.operator is Operator.NEGATION and part is condition for mutant, part in comparisons)
    if not is_flipped and condition.form != Form.LITERAL:
        wording = f"the condition {code(condition.text, 60)} is negated"
        yield Mutant(Operator.NEGATION, condition, f" not ({condition.text})", wording), condition


def _of_comparison(comparison: Node, choice: Node | None) -> Iterator[tuple[Mutant, Node]]:
    if CIRCUMSTANCE.search(comparison.text):
        return
    signs = [part for part in comparison.children if part.field == "operators"]
    for sign in signs:
        old = " ".join(sign.text.split())
        if old in BOUNDARIES and (CLOCK.search(comparison.text) or (choice and _clamps(comparison, choice))):
            continue
        if new := BOUNDARIES.get(old) or OPPOSITES.get(old):
            line = sign.source.splitlines()[sign.line - 1].decode(errors="replace")
            is_clear = line.count(f" {old} ") <= 1
            wording = f"`{old}` becomes `{new}`" + ("" if is_clear else f" in {code(comparison.text, 60)}")
            yield Mutant(Operator.BOUNDARY if old in BOUNDARIES else Operator.NEGATION, sign, new, wording), comparison


def _clamps(comparison: Node, choice: Node) -> bool:
    """As in `if n > limit: n = limit`, where both branches give the same at the boundary."""
    sides = {part.text for part in comparison.children if part.field != "operators"}
    if "0" in sides:
        sides |= {f"-{side}" for side in sides}
    if choice.form == Form.TERNARY:
        return {choice.children[0].text, choice.children[-1].text} <= sides
    then = choice.child("consequence")
    if not then or len(then.children) != 1:
        return False
    statement, values = then.children[0], {part.text for part in then.children[0].children if part.form != Form.TOKEN}
    if statement.form == Form.RETURN:
        # `return n` and `return limit` agree only if the other branch returns the other one.
        following = (
            statement.source[choice.end :].split(b"\n", 3)[:3] + statement.source[: choice.end].split(b"\n")[-1:]
        )
        others = {f"return {side}".encode() for side in sides - values}
        return bool(values) and values <= sides and any(line.strip() in others for line in following)
    return statement.form == Form.ASSIGN and statement.children[1].token == "=" and values <= sides


def _equality_is_taken(comparison: Node, body: Node) -> bool:
    """As in `if n == 1: ... elif n > 1: ...`, where the boundary never gets to the second condition."""
    sides = {part.text for part in comparison.children if part.field != "operators"}
    return any(
        (condition := node.child("condition"))
        and condition.end < comparison.start
        and {part.text for part in condition.children} == {*sides, "=="}
        and (then := node.child("consequence"))
        and (comparison.start < node.end or any(last.form in LEAVING for last in then.children[-1:]))
        for node in body.walk()
        if node.form == Form.IF
    )


def _of_statement(statement: Node, body: Node) -> Mutant | None:
    if statement.form == Form.RETURN:
        return _of_return(statement.children[1]) if len(statement.children) == 2 else None
    # Without a `break`, a search usually only takes longer.
    has_effect = statement.form in (Form.CALL, Form.AWAIT, Form.RAISE) or statement.text == "continue"
    if has_effect or (statement.form == Form.ASSIGN and _overwrites(statement, body)):
        # An expression may stand in parentheses, where `pass` cannot.
        return Mutant(Operator.DROPPED_STATEMENT, statement, "None", f"{code(statement.text, 60)} is dropped")
    return None


def _overwrites(assignment: Node, body: Node) -> bool:
    """Without the first assignment of a variable the code only crashes, which shows nothing."""
    target, value = assignment.child("left"), assignment.child("right")
    if not target or not value or CACHE.search(target.text):
        return False
    if value.form == Form.CALL and value.children[0].text.rpartition(".")[2] == "cast":
        return False
    return target.form != Form.NAME or any(
        node.token == target.token and node.form == Form.NAME and node is not target and node.start < assignment.end
        for node in body.walk()
    )


def _of_return(value: Node) -> Mutant | None:
    if value.text in EMPTY_VALUES:
        return None
    new = {"True": "False", "False": "True", "0": "1"}.get(value.text, "None")
    return Mutant(Operator.RETURN_VALUE, value, f" {new}", f"`{new}` is returned instead of {code(value.text, 60)}")


def _is_incidental(node: Node, reporting: Collection[int]) -> bool:
    """Logging and the like, and a branch or loop that does nothing else."""
    if node.form == Form.AWAIT:
        return _is_incidental(node.children[-1], reporting)
    if node.form == Form.CALL:
        called = node.children[0].text
        return node.end in reporting or bool(INCIDENTAL_CALL.search(called)) or node.text == "super().__init__()"
    if node.form in (Form.IF, Form.ELSE, Form.LOOP):
        branches = [part for part in node.children if part.form in (Form.BLOCK, Form.IF, Form.ELSE)]
        return all(_is_incidental(branch, reporting) for branch in branches)
    if node.form == Form.BLOCK:
        return all(_is_incidental(statement, reporting) for statement in node.children)
    return node.form == Form.ASSERT


def _is_excused(node: Node) -> bool:
    end = node.source.find(b"\n", node.start)
    rest_of_line = node.source[node.start : end if end >= 0 else None].decode(errors="replace")
    return node.form != Form.BLOCK and bool(EXCUSED.search(rest_of_line))
