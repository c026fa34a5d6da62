"""What a test could tell of a function, with all that it could not left out.

The *essence* is the function's tokens without log lines, markup, wording and the manner of formatting a string. Two
versions with one essence ask for no new test. A *decision* is a place where logic can be wrong: a comparison, a sum, a
condition, a loop, a case or a handler. It goes by its shape, so that renaming or moving one changes nothing.

    if total > 50:                      essence: if total > 50 { return rate }
        log.info("free for %s", user)   decisions: "> 50"
        return rate
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise

from moss_review.change.log_lines import LogLines
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import NEGATIONS, Form, Node
from moss_review.resolve.codebase import Codebase

PLACEHOLDER = re.compile(r"%(\(\w+\))?[-#0-9.]*[a-z]|\$?\{[^{}]*\}|^\w{0,2}['\"`]+|['\"`]+$")
"""And the quotes around a string."""
PROSE = re.compile(r"[A-Za-z]{2}[:,.]? +[^ ]*[A-Za-z]{2}")
QUERY = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE|WHERE|JOIN|AND|ORDER BY)\b|(?i:^\s*select .* from )")
STRING_PARTS = ("string_", "type_conversion", "escape_", "interpreted_string_literal_content")
STYLE_ATTRIBUTES = ("className", "class", "style", "sx", "css")
CONNECTIVES = ("and", "or", "&&", "||", "??")
OPPOSITES = {"!=": "==", "!==": "==", "===": "==", "is not": "==", "is": "==", "not in": "in"}
CASES = ("case_clause", "switch_case", "expression_case", "match_arm", "switch_label", "case_statement")
EMPTY = ("None", "False", "null", "undefined", "false", "nil", "0", "")
"""The defaults that fail a test of truth, as the essence spells them."""


class Essence:
    def __init__(self, code: Codebase, function: Symbol, stand_ins: Mapping[str, str] | None = None) -> None:
        """`stand_ins` replace names: a variable's by its new one, a parameter's by its default or by nothing."""
        self._stand_ins = stand_ins or {}
        self._log_lines = LogLines(code, function)
        twins = function.file.named.get(function.qualified, [function])
        bodies = [code.syntax(twin).body for twin in twins]
        self._nodes = [node for body in bodies for node in self._kept(body)]
        self.tokens = self._spell(self._nodes)

    @property
    def results(self) -> list[list[str]]:
        """The tokens of each `return`."""
        return [self._spell(self._kept(node)) for node in self._nodes if node.form == Form.RETURN]

    @property
    def decisions(self) -> Counter[str]:
        routine = {part for node in self._nodes if _passes_error_on(node) for part in node.walk()}
        found = Counter(shape for node in self._nodes if node not in routine for shape in _decisions_at(node))
        conditions = {part for node in self._nodes if node.field == "condition" for part in node.walk()}
        return found + Counter("flag" for node in self._nodes if node not in conditions and _acts_only_if(node))

    def _spell(self, nodes: Iterable[Node]) -> list[str]:
        tokens = filter(None, map(self._token, nodes))
        # `{name: name}` and `name=name` say no more than `name`.
        return [token for token, _ in groupby(tokens)]

    def _token(self, node: Node) -> str:
        if node.form == Form.NAME:
            return node.stand_in or self._stand_ins.get(node.token, node.token)
        if node.form == Form.BLOCK:
            # Its length shows a statement that moved in or out.
            return "{" * sum(child not in self._log_lines for child in node.children) if node.field else ""
        if node.form == Form.STRING:
            text = PLACEHOLDER.sub("", node.token or node.text)
            return "" if PROSE.search(text) and not QUERY.search(text) else text
        if node.token in ("===", "!=="):
            # A linter asks for these in place of `==` and `!=`.
            return node.token[:2]
        return "" if node.token in (".", ":", "=", "`", "${") or node.form.startswith(STRING_PARTS) else node.token

    def _kept(self, root: Node) -> Iterator[Node]:
        """In source order. It keeps its own stack, since syntax can be nested very deeply."""
        pending = [root]
        while pending:
            node = pending.pop()
            parts = self._reduced(node)
            if parts is None:
                yield node
                parts = node.children
            pending += reversed(parts)

    def _reduced(self, node: Node) -> list[Node] | None:
        """The parts that stand for a node, or None if it counts as it is."""
        if node in self._log_lines or node.form == Form.IMPORT or node.field == "type":
            return []
        if node.form.startswith("jsx_"):
            return _markup_code(node)
        if (formatted := _formatted(node)) is not None:
            return formatted
        if node.form == Form.IF and (holds := self._truth(node.child("condition"))) is not None:
            branches = [part for part in node.children if part.field == ("consequence" if holds else "alternative")]
            blocks = [part.children[-1] if part.form == Form.ELSE and part.children else part for part in branches]
            return [each for part in blocks for each in (part.children if part.form == Form.BLOCK else [part])]
        return None

    def _truth(self, condition: Node | None) -> bool | None:
        """Known only for a flag that stands for its default."""
        if condition is None:
            return None
        if condition.form == Form.UNARY and _operator(condition) in NEGATIONS:
            inner = self._truth(condition.children[-1])
            return None if inner is None else not inner
        value = self._stand_ins.get(condition.token, "").lower()
        return value == "true" if value in ("true", "false") else None


def _markup_code(node: Node) -> list[Node]:
    """Of markup, only the code in its braces counts, and not that which styles it."""
    if node.form == "jsx_expression":
        return [part for part in node.children if part.form not in (Form.LITERAL, Form.STRING)]
    if node.form == "jsx_attribute" and node.children and node.children[0].token in STYLE_ATTRIBUTES:
        return []
    return [part for part in node.children if part.form.startswith("jsx_")]


def _formatted(node: Node) -> list[Node] | None:
    """The text and the values of `text % values` and `text.format(values)`."""
    first = node.children[0] if node.children else None
    if first and node.form == Form.BINARY and first.form == Form.STRING and _operator(node) == "%":
        return [first, node.children[-1]]
    if first and node.form == Form.CALL and first.form == Form.MEMBER and first.children[0].form == Form.STRING:
        return [first.children[0], node.children[-1]] if first.children[-1].token == "format" else None
    return None


def _operator(node: Node) -> str:
    return next((child.token for child in node.children if child.form == Form.TOKEN), "")


def _acts_only_if(node: Node) -> bool:
    """`isOpen && close()` and `isOpen && <Panel />` are conditions with no `if`."""
    if node.form != Form.BINARY or _operator(node) != "&&":
        return False
    return node.children[-1].form == Form.CALL or node.children[-1].form.startswith("jsx_")


def _passes_error_on(node: Node) -> bool:
    """Go's `if err != nil { return err }` does what other languages do unasked."""
    condition = node.child("condition") if node.form == Form.IF and not node.child("alternative") else None
    branch = node.child("consequence")
    if not condition or not branch or not re.fullmatch(r"\w*[eE]rr\w* != nil", condition.text):
        return False
    return not any(part.form in (Form.IF, Form.LOOP) for part in branch.walk())


def _decisions_at(node: Node) -> Iterator[str]:
    if node.form in (Form.LOOP, "for_in_clause"):
        yield "loop"
    elif node.form == Form.CATCH or node.form in CASES:
        yield "case"
    elif node.form == Form.BINARY and (operator := _operator(node)) not in CONNECTIVES:
        joins_text = operator == "+" and any(part.form == Form.STRING for part in node.children)
        numbers = [part.token for part in node.children if part.form == Form.LITERAL and part.token[:1].isdigit()]
        if not joins_text:
            yield " ".join([OPPOSITES.get(operator, operator), *numbers])
    if node.form in (Form.IF, Form.TERNARY, "if_clause") and node.children:
        # Python's grammar gives no name to the condition after an inner `if`.
        after_if = (after for word, after in pairwise(node.children) if word.token == "if")
        if condition := node.child("condition") or next(after_if, None):
            yield from _flags_in(condition)


def _flags_in(condition: Node) -> Iterator[str]:
    """One for each value that a condition tests for truth. Its comparisons count by themselves."""
    pending = [condition]
    while pending:
        node = pending.pop()
        if node.form in (Form.BINARY, Form.UNARY) and _operator(node) in (*CONNECTIVES, *NEGATIONS):
            pending += [part for part in node.children if part.form != Form.TOKEN]
        elif node.form != Form.BINARY:
            yield "flag"
