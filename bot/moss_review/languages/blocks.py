"""Lowering for languages whose variables are declared, and live as long as their block.

To *declare* a name makes it visible from there to the end of its block. To *hoist* it makes it visible in the whole
block, as a function in JavaScript or a type in Go is. Every binding stays in its function's table, with the positions
outside its block *hidden* from it:

    { let size = 1;  { let size = 2; use(size) }  use(size) }

The second `size` is hidden everywhere outside the inner braces, so the last `use` sees only the first.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node, Parser

from moss_review.languages.lowering import Lowering, text_of
from moss_review.model.facts import (
    END,
    MODULE,
    OPAQUE,
    Argument,
    Binding,
    Defined,
    Definition,
    DefinitionId,
    ExprId,
    Kind,
    Parameter,
    Reference,
    Role,
    Subscript,
)

COMMENT_MARKS = re.compile(r"(?m)^\s*(/\*+|//+|\*(?!/)) ?|\s*\*+/\s*$")


class Block:
    __slots__ = ("declared", "hidden", "scope", "start")

    def __init__(self, scope: DefinitionId, start: ExprId) -> None:
        self.scope, self.start = scope, start
        self.declared: dict[str, Binding] = {}
        self.hidden: list[tuple[ExprId, ExprId]] = []
        """Everywhere outside it. Its bindings share this list, which is filled when it ends."""


class BlockLowering(Lowering):
    """A variable stands for all that is ever assigned to it, so no handler needs to follow control."""

    def __init__(self, root: Node, parser: Parser) -> None:
        super().__init__(root, parser)
        self.blocks = [Block(MODULE, 0)]
        self.type_variables: frozenset[str] = frozenset()
        self._comments: list[Node] = []

    def comment(self, node: Node) -> None:
        if self._comments and self._comments[-1].end_point[0] + 1 < node.start_point[0]:
            self._comments = []
        self._comments.append(node)

    def define(
        self, name: str, kind: Kind, node: Node, name_node: Node | None = None, parent: DefinitionId | None = None
    ) -> DefinitionId:
        """The comments that end on the line before a definition are its documentation."""
        index = super().define(name, kind, node, name_node, parent)
        if self._comments and kind is not Kind.LAMBDA:
            if self._comments[-1].end_point[0] + 1 == node.start_point[0]:
                self.definitions[index].doc = COMMENT_MARKS.sub("", "\n".join(map(text_of, self._comments))).strip()
            self._comments = []
        return index

    def type_name(self, node: Node) -> ExprId:
        return self.unknown() if text_of(node) in self.type_variables else self.name(node)

    def unknown(self) -> ExprId:
        """Something that is written out but not modelled. Unlike `OPAQUE`, it shows that a type was declared."""
        return self.add(self.expressions[OPAQUE])

    def annotation(self, node: Node | None) -> ExprId:
        return (super().annotation(node) or self.unknown()) if node else OPAQUE

    def read(self, node: Node | None) -> ExprId:
        """A value, even where it stands inside a type."""
        outer, self.role = self.role, Role.READ
        value = self.value(node)
        self.role = outer
        return value

    def open_block(self) -> None:
        self.blocks.append(Block(self.scope, len(self.expressions)))

    def close_block(self) -> None:
        block = self.blocks.pop()
        if block.declared:
            block.hidden += [(0, block.start), (len(self.expressions), END)]

    @contextmanager
    def body_of(self, definition: DefinitionId) -> Iterator[Definition]:
        variables = self.type_variables
        with self.inside(definition) as defined:
            self.open_block()
            yield defined
            self.blocks.pop()
        self.type_variables = variables

    @contextmanager
    def at_top(self) -> Iterator[None]:
        """For what belongs to the file, wherever it is written."""
        inner, self.blocks = self.blocks, self.blocks[:1]
        with self.inside(MODULE):
            yield
        self.blocks = inner

    def declare(
        self, name: str, value: ExprId, definition: DefinitionId | None = None, block: Block | None = None
    ) -> Binding:
        """From here to the end of the block, the name means this."""
        block = block or self.blocks[-1]
        binding = block.declared[name] = Binding(value, len(self.expressions), definition, END, block.hidden)
        self.current.bindings.setdefault(name, []).append(binding)
        self.note_alias(value, name)
        return binding

    def hoist(
        self, name: str, value: ExprId, definition: DefinitionId | None = None, block: Block | None = None
    ) -> None:
        """A declaration that its whole block sees, beside any others of that name, such as its overloads."""
        block = block or self.blocks[-1]
        is_first = name not in block.declared
        binding = self.declare(name, value, definition, block)
        binding.at = block.start
        binding.until = END if is_first else block.start

    def hoist_definition(self, definition: DefinitionId) -> None:
        self.hoist(self.definitions[definition].name, self.add(Defined(definition)), definition)

    def reassign(self, name: str, value: ExprId) -> None:
        for block in reversed(self.blocks):
            if first := block.declared.get(name):
                again = Binding(value, first.at, None, first.at, first.hidden)
                self.definitions[block.scope].bindings[name].append(again)
                self.note_alias(value, name)
                return

    def declare_member(self, owner: DefinitionId, name: str, value: ExprId, definition: DefinitionId | None) -> None:
        """A member that only a lookup on its owner finds, and no bare name."""
        binding = Binding(value, 0, definition, 0, [(0, END - 1)])
        self.definitions[owner].bindings.setdefault(name, []).append(binding)
        self.note_alias(value, name)

    def declare_parameter(self, parameter: Parameter, value: ExprId = OPAQUE) -> ExprId:
        """Adds a parameter to the current function, and gives what it holds."""
        function = self.current
        value = value or self.typed(parameter.annotation, self.add(Argument(self.scope, len(function.parameters))))
        function.parameters.append(parameter)
        return value

    def define_variable(
        self, name: Node, kind: Kind, whole: Node, start: ExprId, annotation: ExprId, value: ExprId
    ) -> DefinitionId:
        """A constant or field whose type and value were lowered from `start` on."""
        index = self.define(text_of(name), kind, whole, name)
        defined = self.definitions[index]
        defined.first_expr, defined.annotation, defined.results = start, annotation, [value] if value else []
        return index

    def add_base(self, cls: DefinitionId, base: ExprId) -> None:
        base = generic.owner if isinstance(generic := self.expressions[base], Subscript) else base
        if isinstance(named := self.expressions[base], Reference):
            named.role, named.context = Role.BASE, cls
        self.definitions[cls].bases.append(base)
