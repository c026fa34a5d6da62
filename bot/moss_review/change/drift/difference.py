"""One way in which two versions of a definition differ."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto

from msgspec import Struct

from moss_review.model.prose import code
from moss_review.model.secrets import mask
from moss_review.model.syntax import Form, Node

LONGEST_QUOTE = 60
LEAD_IN = 16
WORD_START = re.compile(r"(?<![\w.])\w")
LINE_BREAK = re.compile(r"(?<=[(\[])\s*\n\s*|,?[ \t]*\n\s*(?=[)\]])|\n\s*(?=\.\w)")
SPACING = re.compile(r"(?<!\w)\s+|\s+(?![\w\s])")
COMMENT = re.compile(r"(?m)(?:^|[ \t])(?:#|//) [^\n'\"]*(?=\n)")


class Aspect(IntEnum):
    """What a difference is about, with what a reviewer most needs to hear first."""

    GUARD_REMOVED = auto()
    ERROR_SWALLOWED = auto()
    AWAIT_REMOVED = auto()
    PARAMETER = auto()
    OPERATOR = auto()
    CONDITION = auto()
    DEFAULT = auto()
    DECLARATION = auto()
    """A decorator, a base class, or a modifier such as `async`."""
    REWRITE = auto()
    GUARD_ADDED = auto()
    RAISE = auto()
    RETURN = auto()
    CONSTANT = auto()
    CALL_REMOVED = auto()
    FLOW = auto()
    EXTRACTION = auto()
    ARGUMENT = auto()
    CALL_ADDED = auto()
    STATEMENT = auto()
    TURNED = auto()
    """A test is negated and its branches change places, so it may well do what it did."""
    ORDER = auto()
    TYPE = auto()
    WORDING = auto()


class Difference(Struct, frozen=True):
    aspect: Aspect
    text: str
    old: Node | None = None
    """The syntax in base that it is about. For a dropped guard, the condition."""
    new: Node | None = None


def quote(node: Node, limit: int = LONGEST_QUOTE) -> str:
    """A node as one short code span."""
    return quote_text(node.text, limit)


def quote_text(text: str, limit: int = LONGEST_QUOTE) -> str:
    return code(_on_one_line(text), limit)


def quote_both(old: Node, new: Node) -> tuple[str, str]:
    """Two versions as code spans. Where they are too long, both start shortly before the part that differs."""
    # A credential that is cut short is no longer recognised, so masking comes first.
    before, after = (" ".join(mask(_on_one_line(node.text)).split()) for node in (old, new))
    shared = shared_start(before, after)
    if before == after or max(len(before), len(after)) <= LONGEST_QUOTE or shared <= 2 * LEAD_IN:
        return code(before, LONGEST_QUOTE), code(after, LONGEST_QUOTE)
    word = WORD_START.search(before, shared - LEAD_IN, shared + 1)
    start = word.start() if word else shared - LEAD_IN
    return code(f"…{before[start:]}", LONGEST_QUOTE), code(f"…{after[start:]}", LONGEST_QUOTE)


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((position for position, (a, b) in pairs if a != b), min(len(one), len(other)))


def _on_one_line(text: str) -> str:
    return LINE_BREAK.sub("", COMMENT.sub("", text)).rstrip(":{; \t\r\n").removeprefix(": ")


def arguments_of(call: Node) -> Node:
    return call.child("arguments") or call.children[-1]


def callee(call: Node) -> str:
    """What a call calls. Of a long chain, only the last link."""
    text = SPACING.sub("", call.source[call.start : arguments_of(call).start].decode(errors="replace"))
    return text if len(text) <= LONGEST_QUOTE and "(" not in text else f".{last_name(text)}" if "." in text else text


def last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def calls_in(node: Node) -> list[Node]:
    return [part for part in node.walk() if part.form == Form.CALL and part.children]


def value_of(statement: Node) -> Node | None:
    """What a `return`, a `raise`, an assertion or a handler names first."""
    return next((child for child in statement.children if child.form != Form.TOKEN), None)


def operator_of(node: Node) -> str:
    return next((child.token for child in node.children if child.form == Form.TOKEN), "")
