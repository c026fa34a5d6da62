"""A body as a flat list of steps: simple statements, and the heads of compound ones."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node
from moss_review.resolve.codebase import Codebase

EXITS = (Form.RETURN, Form.RAISE, Form.JUMP)
LONGEST_GUARD = 3
"""A branch that does more before it returns is a case of its own."""
CLOSING = re.compile(rb"[\s,)]*\)")
BRANCH_FIELDS = ("consequence", "alternative", "body")

Key = tuple[object, ...]


class Step(Struct, eq=False):
    node: Node
    """The statement without the statements inside it."""
    parent: "Step | None"
    inner: list["Step"]
    """The statements that it governs. The other branches of an `if` are not among them."""

    @property
    def form(self) -> str:
        return self.node.form

    @property
    def condition(self) -> Node | None:
        return self.node.child("condition")

    @property
    def is_guard(self) -> bool:
        """Whether it is a test that can turn control away."""
        if self.form != Form.IF or not self.inner:
            return False
        last = self.inner[-1].form
        return last == Form.RAISE or (last in EXITS and len(self.inner) <= LONGEST_GUARD)

    def enclosing(self) -> Iterator["Step"]:
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    def below(self) -> Iterator["Step"]:
        for step in self.inner:
            yield step
            yield from step.below()

    def key(self, renames: Mapping[str, str]) -> Key:
        # An `if` that becomes an `elif` is still the same test.
        return (
            (Form.IF, *self.condition.key(renames))
            if self.form == Form.IF and self.condition
            else self.node.key(renames)
        )


def steps_of(code: Codebase, symbol: Symbol) -> list[Step]:
    """In source order, over all the definitions that share the symbol's name."""
    steps: list[Step] = []
    for twin in symbol.file.named.get(symbol.qualified, [symbol]):
        if not twin.has(Trait.ASSIGNED):
            _flatten(code.syntax(twin).body, None, steps)
    return [step for step in steps if symbol.kind is not Kind.MODULE or not _only_imports(step)]


def _only_imports(step: Step) -> bool:
    return all(map(_only_imports, step.inner)) if step.inner else step.form == Form.IMPORT


def _flatten(node: Node, parent: Step | None, steps: list[Step]) -> None:
    if node.form == Form.BLOCK:
        for child in node.children:
            _flatten(child, parent, steps)
        return
    nested: list[Node] = []
    head = _without_statements(node, nested)
    if nested and (ends := [part.end for part in head.walk() if not part.children and part.end <= nested[0].start]):
        # Comments may stand between a head and its first statement.
        closing = CLOSING.match(node.source, max(ends), nested[0].start)
        head = replace(head, end=closing.end() if closing else max(ends))
    step = Step(head, parent, [])
    steps.append(step)
    if parent:
        parent.inner.append(step)
    for part in nested:
        is_sibling = part.form in (Form.ELSE, Form.CATCH) or part.field == "alternative"
        if part.field == "alternative" and part.form not in (Form.ELSE, Form.IF):
            part = replace(part, form=Form.ELSE, children=[replace(part, field="body")])
        _flatten(part, parent if is_sibling else step, steps)


def _without_statements(node: Node, nested: list[Node]) -> Node:
    if not node.children:
        return node
    kept: list[Node] = []
    for child in node.children:
        is_branch = node.form in (Form.IF, Form.ELSE, Form.LOOP) and child.field in BRANCH_FIELDS
        is_clause = node.form == Form.TRY and any(part.form == Form.BLOCK for part in child.children)
        is_alternative = node.form == Form.ELSE and child.form != Form.TOKEN
        if is_branch or is_clause or is_alternative or child.form == Form.BLOCK:
            nested.append(child)
        else:
            kept.append(_without_statements(child, nested))
    return node if kept == node.children else replace(node, children=kept)
