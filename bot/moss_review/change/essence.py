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

from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node
from moss_review.resolve.codebase import Codebase

# A logger is most often a field or a parameter of no known type, so only its spelling tells.
LOG_CALL = re.compile(
    r"(?i)([\w.]+[._])?_?(s?log|logger|logging|console|warnings)(\(\))?\s*(\.|::)\s*(?!fatal|panic)\w+!?\s*\("
    r"|(tracing::)?(trace|debug|info|warn|error)!|log_\w+\("
)
PLACEHOLDER = re.compile(r"%(\(\w+\))?[-#0-9.]*[a-z]|\$?\{[^{}]*\}|^\w{0,2}['\"`]+|['\"`]+$")
"""And the quotes around a string."""
PROSE = re.compile(r"[A-Za-z]{2}[:,.]? +[^ ]*[A-Za-z]{2}")
QUERY = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE|WHERE|JOIN|AND|ORDER BY)\b|(?i:^\s*select .* from )")
STRING_PARTS = ("string_", "type_conversion", "escape_", "interpreted_string_literal_content")
STYLE_ATTRIBUTES = ("className", "class", "style", "sx", "css")
CONNECTIVES = ("and", "or", "&&", "||", "??")
NEGATIONS = ("not", "!")
OPPOSITES = {"!=": "==", "!==": "==", "===": "==", "is not": "==", "is": "==", "not in": "in"}
CASES = ("case_clause", "switch_case", "expression_case", "match_arm", "switch_label", "case_statement")
EMPTY = ("None", "False", "null", "undefined", "false", "nil", "0", "")
"""The defaults that fail a test of truth, as the essence spells them."""


class Essence:
    def __init__(self, code: Codebase, function: Symbol, stand_ins: Mapping[str, str] | None = None) -> None:
        """`stand_ins` replace names: a variable's by its new one, a parameter's by its default or by nothing."""
        self._stand_ins = stand_ins or {}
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
        return Counter(shape for node in self._nodes for shape in _decisions_at(node))

    def _spell(self, nodes: Iterable[Node]) -> list[str]:
        tokens = filter(None, map(self._token, nodes))
        # `{name: name}` and `name=name` say no more than `name`.
        return [token for token, _ in groupby(tokens)]

    def _token(self, node: Node) -> str:
        if node.form == Form.NAME:
            return node.stand_in or self._stand_ins.get(node.token, node.token)
        if node.form == Form.BLOCK:
            # Its length shows a statement that moved in or out.
            return "{" * sum(not _only_logs(child) for child in node.children) if node.field else ""
        if node.form == Form.STRING:
            text = PLACEHOLDER.sub("", node.token or node.text)
            return "" if PROSE.search(text) and not QUERY.search(text) else text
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
        if _only_logs(node) or node.form == Form.IMPORT or node.field == "type":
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


def _only_logs(node: Node) -> bool:
    """A log line, or a test that guards nothing else."""
    if node.form == Form.IF and not node.child("alternative") and (branch := node.child("consequence")):
        return bool(branch.children) and all(map(_is_log_line, branch.children))
    return _is_log_line(node)


def _is_log_line(node: Node) -> bool:
    is_statement = node.form in (Form.CALL, "macro_invocation") and not node.field
    return is_statement and bool(LOG_CALL.match(node.source[node.start : node.start + 80].decode(errors="replace")))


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
