"""Builds a file's facts from its syntax tree.

To *lower* a node is to write down what it defines, binds and mentions, in the shape of `model/facts.py`. A language
supplies a table of *handlers*, by node type. A handler lowers the node's children with `value`, adds its own
expression and returns that expression's position. A node with no handler is only searched for references.

    def attribute(state, node):                 # cart.price
        owner = state.field(node, "object")     # adds Name "cart"
        return state.member(owner, "price", node)

Control is followed roughly. Code that may not run is lowered inside `branch` or `loop`, which write on each binding
the positions that can see it. `resolve/scopes.py` reads them back.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from typing import Any

from tree_sitter import Node, Parser

from moss_review.model.facts import (
    END,
    MODULE,
    MODULE_NAME,
    OPAQUE,
    PAGE_SIZE,
    AnyExpr,
    Argument,
    Binding,
    Call,
    Defined,
    Definition,
    DefinitionId,
    Dispatch,
    ExprId,
    ExprPage,
    Facts,
    Import,
    Kind,
    Member,
    Name,
    Opaque,
    Parameter,
    Placed,
    Reference,
    Role,
    Text,
    Trait,
    TryBlock,
    Typed,
)

LONGEST_TEXT = 200
NEVER_BUILT = "<never built>"
"""The error that a `TryBlock` expects around code which every build leaves out."""
UNNAMED = "<unnamed>"
DOTTED_NAME = re.compile(r"\.*+[^\W\d]\w*+(?:[.:]++[^\W\d]\w*+)*+")
CODE_MARK = re.compile(r"[(@|]|\S\.\w|import ")
WORD = re.compile(r"\w+")


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def has_comma(node: Node) -> bool:
    return any(child.type == "," for child in node.children)


def operands(node: Node | None) -> list[Node]:
    """Its named children, without the comments that can stand between any two. A missing node has none."""
    if node is None:
        return []
    children = node.named_children
    # Lowering spends much of its time here, and few nodes hold a comment.
    for child in children:
        if child.is_extra:
            return [child for child in children if not child.is_extra]
    return children


def _may_be_code(value: str) -> bool:
    return len(value) >= LONGEST_TEXT or bool(CODE_MARK.search(value) and not DOTTED_NAME.fullmatch(value))


def errors_in(root: Node) -> Iterator[Node]:
    """The innermost nodes that the grammar could not read."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += inner
        if not inner:
            yield node


class Lowering:
    handlers: Mapping[str, Callable[[Any, Node], ExprId | None]]

    def __init__(self, root: Node, parser: Parser) -> None:
        self.root, self.parser = root, parser
        last_line = root.end_point[0] + 1
        module = Definition(MODULE_NAME, MODULE_NAME, Kind.MODULE, MODULE, 1, 1, last_line, 0, root.end_byte, 0)
        self.definitions = [module]
        self.expressions: list[AnyExpr] = [Opaque()]
        self.mentions: dict[str, list[ExprId]] = {}
        self.imports: list[ExprId] = []
        self.wildcards: list[ExprId] = []
        self.exports: list[str] | None = None
        self.try_blocks: list[TryBlock] = []
        self.dispatches: list[Dispatch] = []
        self.type_only: list[tuple[ExprId, ExprId]] = []
        self.package = ""
        self.scope: DefinitionId = MODULE
        self.role = Role.READ
        """The role that new references start with."""
        self.first_line = 1
        """The line of the tree's first row. It moves while code inside a string is read."""
        self._branch: list[Binding] = []
        self._loop_start = END

    def lower_file(self) -> None:
        self.visit_children(self.root)

    def facts(self) -> Facts:
        self.lower_file()
        self.definitions[MODULE].end_expr = self.position
        texts = [expr for expr in self.expressions if type(expr) is Text]
        return Facts(
            self.definitions,
            [ExprPage.of(self.expressions[start : start + PAGE_SIZE]) for start in range(0, self.position, PAGE_SIZE)],
            self.mentions,
            [(text.line, text.end_line, text.value) for text in texts if _may_be_code(text.value)],
            self.imports,
            self.wildcards,
            self.exports,
            self.try_blocks,
            self.dispatches,
            self.type_only,
            [self.span(node) for node in errors_in(self.root)],
            self.package,
        )

    @property
    def position(self) -> ExprId:
        return len(self.expressions)

    @property
    def current(self) -> Definition:
        return self.definitions[self.scope]

    def value(self, node: Node | None) -> ExprId:
        if node is None:
            return OPAQUE
        if handler := self.handlers.get(node.type):
            return handler(self, node) or OPAQUE
        self.visit_children(node)
        return OPAQUE

    def field(self, node: Node, name: str) -> ExprId:
        return self.value(node.child_by_field_name(name))

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.value(child)

    def annotation(self, node: Node | None) -> ExprId:
        outer, self.role = self.role, Role.TYPE
        annotation = self.value(node)
        self.role = outer
        return annotation

    def add(self, expr: AnyExpr) -> ExprId:
        self.expressions.append(expr)
        return len(self.expressions) - 1

    def placed(self, expr: ExprId) -> Placed | None:
        return found if isinstance(found := self.expressions[expr], Placed) else None

    def mark(self, expr: ExprId, role: Role, context: int = 0) -> ExprId:
        """Records what is done with an expression, unless something more particular is known."""
        if isinstance(found := self.expressions[expr], Placed) and found.role is Role.READ:
            found.role, found.context = role, context
        return expr

    def span(self, node: Node) -> tuple[int, int]:
        return node.start_point[0] + self.first_line, node.end_point[0] + self.first_line

    def mention(self, name: str, expr: AnyExpr) -> ExprId:
        position = len(self.expressions)
        self.expressions.append(expr)
        if name in self.mentions:
            self.mentions[name].append(position)
        else:
            self.mentions[name] = [position]
        return position

    def name(self, node: Node) -> ExprId:
        name, line = text_of(node), node.start_point[0] + self.first_line
        return self.mention(name, Name(self.scope, line, line, self.role, 0, "", name))

    def member(self, owner: ExprId, name: str, node: Node, role: Role | None = None) -> ExprId:
        self.mark(owner, Role.OWNER)
        line, end_line = self.span(node)
        return self.mention(name, Member(self.scope, line, end_line, role or self.role, 0, "", name, owner))

    def imported(self, module: str, name: str, statement: Node, role: Role = Role.IMPORTED) -> ExprId:
        self.imports.append(self.position)
        expr = Import(self.scope, *self.span(statement), role, 0, "", name, module)
        return self.mention(name, expr) if name else self.add(expr)

    def text(self, value: str, node: Node) -> ExprId:
        """A string. One that spells a name may be a use of it."""
        if len(value) <= LONGEST_TEXT and DOTTED_NAME.fullmatch(value):
            for word in dict.fromkeys(WORD.findall(value)):
                self.mentions.setdefault(word, []).append(len(self.expressions))
        line, end_line = self.span(node)
        return self.add(Text(self.scope, line, end_line, self.role, 0, "", value[:LONGEST_TEXT]))

    def call(
        self,
        node: Node,
        target: ExprId,
        arguments: list[ExprId],
        keywords: dict[str, ExprId] | None = None,
        spreads: list[ExprId] | None = None,
    ) -> ExprId:
        line, end_line = self.span(node)
        keywords = keywords or {}
        call = self.add(
            Call(
                self.scope,
                line,
                end_line,
                Role.READ,
                0,
                "",
                target,
                arguments,
                keywords,
                spreads or [],
                node.end_byte,
            )
        )
        if isinstance(callee := self.expressions[target], Placed):
            callee.role, callee.context = Role.CALLED, call
        for argument in (*arguments, *keywords.values()):
            self.mark(argument, Role.ARGUMENT, call)
        return call

    def name_of(self, expr: ExprId) -> str:
        found = self.expressions[expr]
        if isinstance(found, Reference):
            return found.name
        return self.name_of(found.target) if isinstance(found, Call) else ""

    def define(
        self,
        name: str,
        kind: Kind,
        node: Node,
        name_node: Node | None = None,
        parent: DefinitionId | None = None,
    ) -> DefinitionId:
        parent = self.scope if parent is None else parent
        # The grammar recovers from an error by making up a name with no text.
        name = name or UNNAMED
        qualified = name if parent == MODULE else f"{self.definitions[parent].qualified}.{name}"
        first_line, end_line = self.span(node)
        line = self.span(name_node)[0] if name_node else first_line
        self.definitions.append(
            Definition(
                name,
                qualified,
                kind,
                parent,
                line,
                first_line,
                end_line,
                node.start_byte,
                node.end_byte,
                self.position,
                self.position,
            )
        )
        return len(self.definitions) - 1

    @contextmanager
    def inside(self, definition: DefinitionId) -> Iterator[Definition]:
        outer = self.scope, self._branch, self._loop_start, self.role
        self.scope, self._branch, self._loop_start, self.role = definition, [], END, Role.READ
        yield self.current
        self.current.end_expr = self.position
        self.scope, self._branch, self._loop_start, self.role = outer

    def bind_parameter(self, parameter: Parameter, value: ExprId = OPAQUE) -> None:
        """Adds a parameter to the current function. `value` is what it holds, if more is known than its type."""
        value = value or self.add(Argument(self.scope, len(self.current.parameters)))
        self.current.parameters.append(parameter)
        self.bind(parameter.name, self.typed(parameter.annotation, value))

    def typed(self, annotation: ExprId, value: ExprId) -> ExprId:
        return self.add(Typed(annotation, value)) if annotation else value

    def bind(self, name: str, value: ExprId, definition: DefinitionId | None = None) -> Binding:
        binding = Binding(value, len(self.expressions), definition, since=self._loop_start)
        self.definitions[self.scope].bindings.setdefault(name, []).append(binding)
        self._branch.append(binding)
        self.note_alias(value, name)
        return binding

    def bind_definition(self, definition: DefinitionId) -> ExprId:
        value = self.add(Defined(definition))
        self.bind(self.definitions[definition].name, value, definition)
        return value

    def bind_outer(self, scope: DefinitionId, name: str, value: ExprId) -> None:
        """An assignment to another scope's name, which can happen at any time."""
        binding = Binding(value, self.position, until=self.position, since=0)
        self.definitions[scope].bindings.setdefault(name, []).append(binding)
        self.note_alias(value, name)

    def bind_field(self, owner: DefinitionId, name: str, value: ExprId, node: Node) -> None:
        """An assignment to a field of the instance. The first one defines it, unless the class does."""
        cls = self.definitions[owner]
        definition = None
        if name not in cls.fields and name not in cls.bindings:
            definition = self.define(name, Kind.FIELD, node, parent=owner)
            self.definitions[definition].traits.add(Trait.ASSIGNED)
        cls.fields.setdefault(name, []).append(Binding(value, self.position, definition))
        self.note_alias(value, name)

    def store(self, name: str, value: ExprId) -> None:
        """Puts a value into the collection that a local name holds."""
        if name in self.current.bindings:
            binding = Binding(value, self.position, until=self.position, since=self._loop_start, stores=True)
            self.current.bindings[name].append(binding)

    def leave_out(self, lines: Set[int]) -> None:
        """Notes that no build has the code on these lines, once the whole file is lowered."""
        if not lines:
            return
        inside = [at for at, expr in enumerate(self.expressions) if isinstance(expr, Placed) and expr.line in lines]
        self.try_blocks += [TryBlock(at, at + 1, [NEVER_BUILT]) for at in inside]

    def note_alias(self, value: ExprId, name: str) -> None:
        found = self.expressions[value]
        if isinstance(found, Typed):
            found = self.expressions[found.value]
        if isinstance(found, Placed):
            found.alias = name

    @contextmanager
    def branch(self, *, leaks: bool = True) -> Iterator[list[Binding]]:
        """Code that may not run. Unless it `leaks`, what it binds is not seen after it."""
        outer, self._branch, start = self._branch, [], self.position
        yield self._branch
        for binding in self._branch:
            binding.until = min(binding.until, self.position)
            if not leaks:
                binding.hidden.append((self.position, END))
                binding.since = max(binding.since, start)
        outer += self._branch
        self._branch = outer

    @contextmanager
    def loop(self, *, leaks: bool = True) -> Iterator[None]:
        outer, self._loop_start = self._loop_start, min(self._loop_start, self.position)
        with self.branch(leaks=leaks):
            yield
        self._loop_start = outer

    def rejoin(self, branches: list[tuple[list[Binding], ExprId]]) -> None:
        """Ends a choice. Each branch comes with where it ended, and none of them saw what another bound."""
        for bindings, end in branches[:-1]:
            for binding in bindings:
                binding.hidden.append((end, self.position))
