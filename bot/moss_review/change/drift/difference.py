"""One way in which two versions of a definition differ."""

import re
from enum import IntEnum, auto

from msgspec import Struct

from moss_review.model.prose import code
from moss_review.model.syntax import Form, Node

LONGEST_QUOTE = 60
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
    EXTRACTION = auto()
    GUARD_ADDED = auto()
    RAISE = auto()
    RETURN = auto()
    CONSTANT = auto()
    CALL_REMOVED = auto()
    FLOW = auto()
    ARGUMENT = auto()
    CALL_ADDED = auto()
    STATEMENT = auto()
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
    return code(LINE_BREAK.sub("", COMMENT.sub("", text)).rstrip(":{; \t\r\n").removeprefix(": "), limit)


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
