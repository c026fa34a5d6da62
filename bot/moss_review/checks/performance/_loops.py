"""Finds the calls that a loop repeats with each of its items."""

import re
from collections.abc import Iterator

from msgspec import Struct

from moss_review.model.syntax import Form, Node

IN_BATCHES = re.compile(r"(?i)batch|chunk|\bpages?\b|attempt|retr(y|ies)|^range\(.*,.*,")
"""Such a loop is the cure for one query a row, or does not grow with the data."""
CONSTANT = re.compile(r"(\w+\.)*[A-Z_][A-Z\d_]+(\.\w+\(\))?|[A-Z]\w*(\.(?!objects|query)\w+)?")
"""A constant, an enumeration or a class's attribute."""
LITERAL_COLLECTIONS = ("list", "tuple", "set", "array")


class Loop(Struct, frozen=True):
    head: Node
    """What has the variable as its `left`, and what it goes through as its `right`."""
    calls: dict[int, Node]
    """The calls that depend on the variable, by the byte at which they end."""


def loops_in(body: Node) -> Iterator[Loop]:
    """Innermost last. Comprehensions count too."""
    for node in body.walk():
        for head in [node] if node.form == Form.LOOP else [part for part in node.children if _is_clause(part)]:
            variable, source = head.child("left"), head.child("right")
            if variable and source and _grows(variable, source):
                parts = [node.child("body")] if head is node else [part for part in node.children if part is not head]
                yield Loop(head, dependent_calls([part for part in parts if part], names_in(variable), repeated=True))


def _is_clause(node: Node) -> bool:
    return node.form != Form.LOOP and any(child.token == "for" and child.form == Form.TOKEN for child in node.children)


def _grows(variable: Node, source: Node) -> bool:
    is_fixed = source.form in LITERAL_COLLECTIONS or bool(CONSTANT.fullmatch(source.text))
    return not is_fixed and not any(IN_BATCHES.search(node.text) for node in (variable, source))


def names_in(node: Node) -> set[str]:
    return {part.token for part in node.walk() if part.form == Form.NAME}


def dependent_calls(parts: list[Node], names: set[str], *, repeated: bool = False) -> dict[int, Node]:
    """The calls that use one of these names, or a variable computed from one."""
    names, calls = set(names), dict[int, Node]()
    once: set[Node] = set()
    for node in (node for part in parts for node in part.walk()):
        left, right = node.child("left"), node.child("right")
        if node.form in (Form.ASSIGN, Form.LOOP) and left and right and names & names_in(right):
            names |= names_in(left) if left.form == Form.NAME or left.form in LITERAL_COLLECTIONS else set()
        elif repeated and node.form == Form.BLOCK and node.children and _leaves_loop(node.children[-1]):
            once.update(node.walk())
        elif node.form == Form.CALL and node not in once and names & names_in(node):
            calls[node.end] = node
    return calls


def _leaves_loop(statement: Node) -> bool:
    return statement.form in (Form.RETURN, Form.RAISE) or (statement.form == Form.JUMP and "break" in statement.text)
