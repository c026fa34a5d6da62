"""Lowers classes and their members. A definition's modifiers are kept as its `options`."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node, Parser

from moss_review.languages import handlers
from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Defined,
    Definition,
    DefinitionId,
    Derivation,
    Derived,
    ExprId,
    Kind,
    Name,
    Parameter,
    Receiver,
    Role,
    Subscript,
    Trait,
)

SUPERCLASS = "superclass"
NAMESPACE = "namespace"
TRAITS = {"static": Trait.STATIC, "abstract": Trait.ABSTRACT, "private": Trait.PRIVATE, "interface": Trait.INTERFACE}


def children_of(node: Node | None, *types: str) -> list[Node]:
    return [child for child in node.children if child.type in types] if node else []


def descendants_of(node: Node, *path: str) -> list[Node]:
    """The nodes at the end of a path of node types."""
    found = [node]
    for step in path:
        found = [child for parent in found for child in children_of(parent, step)]
    return found


class NominalLowering(BlockLowering):
    def __init__(self, root: Node, parser: Parser) -> None:
        super().__init__(root, parser)
        self.tested: dict[int, ExprId] = {}
        """For the node of each `a?.b`, its `a`."""

    def read_header(self, node: Node) -> None:
        """Gives the current definition its modifiers, annotations and type variables."""
        raise NotImplementedError

    def read_parameters(self, node: Node) -> None:
        raise NotImplementedError

    def modify(self, *words: str) -> None:
        self.current.options |= dict.fromkeys(words, OPAQUE)
        self.current.traits |= {TRAITS[word] for word in words if word in TRAITS}

    def add_parameter(self, parameter: Parameter) -> None:
        self.declare(parameter.name, self.declare_parameter(parameter))

    def declared_type(self, node: Node | None) -> ExprId:
        return OPAQUE if not node or node.text == b"var" else self.annotation(node)

    def local(self, name: Node | None, annotation: ExprId, value: ExprId = OPAQUE) -> None:
        if name:
            self.declare(text_of(name), self.typed(annotation, value))

    def around(self) -> Iterator[DefinitionId]:
        """The current scope and those that hold it."""
        scope = self.scope
        while scope != MODULE:
            yield scope
            scope = self.definitions[scope].parent

    def publish(self, index: DefinitionId, value: ExprId = OPAQUE) -> None:
        name, value = self.definitions[index].name, value or self.add(Defined(index))
        if self.current.kind is Kind.CLASS:
            self.declare_member(self.scope, name, value, index)
        else:
            self.hoist(name, value, index)

    @contextmanager
    def declaration(self, node: Node, kind: Kind, name: Node | None, spelling: str = "") -> Iterator[DefinitionId]:
        index = self.define(spelling or text_of(name or node), kind, node, name)
        with self.body_of(index):
            self.read_header(node)
            yield index

    @contextmanager
    def type_declaration(self, node: Node) -> Iterator[Definition]:
        """The caller reads the bases and the parameters, and the members follow."""
        with self.declaration(node, Kind.CLASS, node.child_by_field_name("name")) as index:
            self.modify(node.type.removesuffix("_declaration"))
            if self.current.parent == MODULE:
                self.current.options[NAMESPACE] = self.imported(self.package, "", node.children[0], Role.TYPE)
            yield self.current
            self.visit_body(node.child_by_field_name("body"))
        self.publish(index)

    def visit_body(self, body: Node | None) -> None:
        if body:
            self.visit_children(body)

    def extend(self, base: Node, *, is_superclass: bool = False) -> None:
        self.add_base(self.scope, self.annotation(base))
        if is_superclass:
            self.current.options[SUPERCLASS] = self.current.bases[-1]

    def run(self, body: Node | None) -> None:
        """The body of the current function: statements, or the expression that it returns."""
        if body and body.type in ("block", "constructor_body"):
            self.visit_children(body)
        elif body:
            self.current.results.append(self.value(body))

    def note_abstract(self, *, has_body: bool) -> None:
        member = self.current
        is_required = Trait.INTERFACE in self.definitions[member.parent].traits and Trait.STATIC not in member.traits
        if is_required and not has_body:
            member.traits.add(Trait.ABSTRACT)

    def construct(self, made: ExprId, node: Node) -> ExprId:
        """What `new` calls. It is a member of the type, so that no field or method of that name is taken for it."""
        made = generic.owner if isinstance(generic := self.expressions[made], Subscript) else made
        return self.member(made, self.name_of(made), node) if self.name_of(made) else OPAQUE

    def other_constructor(self, node: Node, *, inherited: bool) -> ExprId:
        """What `this(...)` or, if `inherited`, `super(...)` calls."""
        cls = self.current if self.current.kind is Kind.CLASS else self.definitions[self.current.parent]
        if inherited:
            return self.construct(cls.options.get(SUPERCLASS, OPAQUE), node)
        return self.construct(self.add(Name(self.scope, *self.span(node), Role.TYPE, 0, "", cls.name)), node)

    def receiver(self, *, inherited: bool = False) -> ExprId:
        members = (each for each in self.around() if self.definitions[self.definitions[each].parent].kind is Kind.CLASS)
        member = next(members, None)
        is_member = member and self.definitions[member].kind is not Kind.CLASS
        return self.add(Receiver(member, inherited)) if member and is_member else OPAQUE


def lambda_expression(state: NominalLowering, node: Node) -> ExprId:
    index = state.define("<lambda>", Kind.LAMBDA, node)
    with state.body_of(index):
        state.read_parameters(node)
        state.run(node.child_by_field_name("body") or node.children[-1])
    return state.add(Defined(index))


def for_each(state: NominalLowering, node: Node, name: Node | None, source: Node | None) -> None:
    state.open_block()
    element = state.add(Derived(Derivation.ELEMENT, state.mark(state.value(source), Role.ITERATED)))
    annotation = state.declared_type(node.child_by_field_name("type"))
    if name and name.type == "identifier":
        state.local(name, annotation, element)
    else:
        state.value(name)
    state.field(node, "body")
    state.close_block()


def conditional(state: NominalLowering, node: Node) -> None:
    """What a condition's patterns declare outlives the statement."""
    condition = node.child_by_field_name("condition")
    for part in node.named_children:
        value = state.value(part)
        if part == condition:
            state.mark(value, Role.TESTED)


def assignment(state: NominalLowering, node: Node) -> ExprId:
    value = state.field(node, "right")
    state.mark(state.field(node, "left"), Role.WRITTEN)
    return value


def named_type(state: NominalLowering, node: Node) -> None:
    """An expression that only names a type."""
    state.annotation(operands(node)[0] if operands(node) else None)


HANDLERS = {
    "identifier": BlockLowering.type_name,
    "this": lambda state, node: state.receiver(),
    **dict.fromkeys(("block", "for_statement", "catch_clause"), handlers.block),
    **dict.fromkeys(("if_statement", "while_statement", "do_statement"), conditional),
    "lambda_expression": lambda_expression,
    "assignment_expression": assignment,
    "cast_expression": handlers.cast,
    "parenthesized_expression": handlers.inner,
    "binary_expression": handlers.binary,
    "expression_statement": handlers.expression_statement,
    "return_statement": handlers.return_statement,
    "throw_statement": handlers.throw_statement,
    "string_literal": handlers.string,
    "null_literal": handlers.literal(""),
    "labeled_statement": lambda state, node: state.value(node.children[-1]),
    **dict.fromkeys(("break_statement", "continue_statement"), handlers.ignore),
}
