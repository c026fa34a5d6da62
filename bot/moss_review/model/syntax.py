"""A definition's syntax with layout, comments and docstrings left out. Made on demand, and never stored."""

from collections.abc import Iterator, Mapping
from enum import StrEnum

from msgspec import Struct

NEGATIONS = ("not", "!")
OPPOSITES = {"==": "!=", "===": "!==", "is": "is not", "in": "not in"}
OPPOSITES |= {negated: plain for plain, negated in OPPOSITES.items()}


class Form(StrEnum):
    """The constructs that languages share. Any other node keeps its grammar's name for it."""

    BLOCK = "block"
    IF = "if"
    ELSE = "else"
    TERNARY = "ternary"
    LOOP = "loop"
    TRY = "try"
    CATCH = "catch"
    RETURN = "return"
    RAISE = "raise"
    JUMP = "jump"
    """`break` or `continue`."""
    ASSERT = "assert"
    ASSIGN = "assign"
    CALL = "call"
    AWAIT = "await"
    BINARY = "binary"
    UNARY = "unary"
    MEMBER = "member"
    NAME = "name"
    STRING = "string"
    LITERAL = "literal"
    IMPORT = "import"
    LAMBDA = "lambda"
    TOKEN = "token"
    """A keyword or an operator."""


class Node(Struct, eq=False, gc=False):
    form: str
    field: str
    """Its part in its parent: `condition`, `consequence`, `alternative`, `body`, `left`, `right` ..."""
    token: str
    """For a leaf, its text in one spelling."""
    children: list["Node"]
    line: int
    end_line: int
    start: int
    end: int
    source: bytes
    stand_in: str = ""
    """For a variable of one expression, such as a comprehension's, a name that does not depend on its spelling."""

    @property
    def text(self) -> str:
        return self.source[self.start : self.end].decode(errors="replace")

    def child(self, field: str) -> "Node | None":
        return next((child for child in self.children if child.field == field), None)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in source order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def key(self, renames: Mapping[str, str] | None = None) -> tuple[object, ...]:
        """Equal for nodes that mean the same, once the names in `renames` are replaced."""
        names = renames or {}
        return tuple(
            (
                node.form,
                node.field if node is not self else "",
                (node.stand_in or names.get(node.token, node.token)) if node.form == Form.NAME else node.token,
                len(node.children),
            )
            for node in self.walk()
        )


class Syntax(Struct, frozen=True):
    """A definition, without the named definitions inside it."""

    header: Node
    """Its decorators, parameters, declared type and bases, but not its name."""
    body: Node
