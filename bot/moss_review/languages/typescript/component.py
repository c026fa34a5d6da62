"""What Vue and Svelte share. A component's scripts are one module, and its markup is the last code in it."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from tree_sitter import Node, Parser

from moss_review.languages import documents, handlers
from moss_review.languages.documents.components import (
    SCRIPT,
    BindingPattern,
    Code,
    Component,
    ScopeMark,
    Tag,
    Word,
    words_in,
)
from moss_review.languages.javascript.hooks import FAULT_RULES, JavaScript
from moss_review.languages.javascript.state import DEFAULT, FUNCTIONS
from moss_review.languages.language import Language
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.registry import language_named
from moss_review.languages.syntax import SyntaxReader
from moss_review.languages.typescript.lowering import TypeScriptLowering
from moss_review.model.facts import MODULE, OPAQUE, Call, ExprId, Facts, Kind, Name, Role, Trait
from moss_review.model.secrets import BLANKS

GRAMMARS = {b"ts": "typescript", b"typescript": "typescript", b"tsx": "typescript.tsx"}


class ComponentLowering(TypeScriptLowering):
    """A component tag becomes a `Call` whose keywords are the props, so that its users can be found in the facts."""

    handlers: dict[str, Callable[[Any, Node], ExprId | None]]

    def __init__(self, root: Node, parser: Parser, component: Component) -> None:
        super().__init__(root, parser)
        self.component = component
        self.is_typed = component.script_attributes.get("lang") in GRAMMARS
        self.is_in_markup = False

    def lower_markup(self) -> None:
        self.is_in_markup = True
        self.handlers = {**self.handlers, **IN_MARKUP}
        self.open_block()
        self._lower_steps()
        self.close_block()
        self.first_line = 1
        self.definitions[MODULE].end_line = len(self._line_ends) + 1
        if DEFAULT not in (self.exports or ()):
            self.pass_on(DEFAULT, self.unknown())
        if self.component.is_open:
            self.current.traits.add(Trait.OPEN)
        for definition in self.definitions:
            # `const props = defineProps(…)` does its work though nothing reads it.
            if definition.kind is Kind.CONSTANT and any(self._is_call(each) for each in definition.results):
                definition.traits.add(Trait.REGISTERED)

    def tag_target(self, name: str) -> ExprId:
        """What a component's tag names."""
        first, *members = name.split(".")
        target = self.plain_name(first)
        for member in members:
            target = self.member(target, member, self.here)
        return target

    def plain_name(self, name: str, role: Role = Role.READ) -> ExprId:
        return self.mention(name, Name(self.scope, self.first_line, self.first_line, role, 0, "", name))

    def restrict(self, name: str, *, is_constant: bool = False, ready: ExprId = 0) -> None:
        """We know the markup's scopes too roughly to hold anything against what it declares."""
        if not self.is_in_markup:
            super().restrict(name, is_constant=is_constant, ready=ready)

    def is_bound(self, name: str) -> bool:
        return any(name in block.declared for block in self.blocks)

    def expression(self, node: Node) -> ExprId:
        """The whole of one piece of code in the markup."""
        return self.value(node)

    def _is_call(self, expr: ExprId) -> bool:
        return isinstance(self.expressions[expr], Call)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer(b"\n", self.component.content)]

    @cached_property
    def here(self) -> Node:
        """A node of no length, which stands on `first_line`."""
        return self.parser.parse(b"").root_node

    def _go_to(self, position: int) -> None:
        self.first_line = bisect_left(self._line_ends, position) + 1

    def _lower_steps(self) -> None:
        for step in self.component.steps:
            match step:
                case ScopeMark.OPEN:
                    self.open_block()
                case ScopeMark.CLOSE:
                    self.close_block()
                case Code():
                    self._code(step)
                case BindingPattern():
                    self._pattern(step)
                case Word():
                    self._word(step)
                case Tag():
                    self._tag(step)

    def _word(self, word: Word) -> None:
        if self.is_bound(word.name):
            self._go_to(word.start)
            self.plain_name(word.name)

    def _code(self, code: Code | None) -> ExprId:
        if not code or not code.text.strip():
            return OPAQUE
        self._go_to(code.start)
        if BLANKS.encode() in code.text:
            # `:password="draft"` looks like a credential and was masked, so it may have named anything.
            for name in self.blocks[0].declared:
                self.plain_name(name)
            return OPAQUE
        # The brackets keep an object from being read as a block.
        root = self.parser.parse(b"(%s\n)" % code.text).root_node
        if not root.has_error and len(parts := operands(root)) == 1:
            inner = operands(operands(parts[0])[0])
            if operands(parts[0])[0].type == "parenthesized_expression" and len(inner) == 1:
                return self.expression(inner[0])
        root = self.parser.parse(code.text).root_node
        if root.has_error:
            for word in words_in(code.start, code.text):
                self._word(word)
        else:
            self.visit_children(root)
        return OPAQUE

    def _pattern(self, pattern: BindingPattern) -> None:
        """Every word counts as bound. One too many, such as a key or a type, can only keep us quiet."""
        block = self.blocks[0] if pattern.is_for_script else None
        for word in words_in(pattern.start, pattern.text):
            if b"=" in pattern.text or b":" in pattern.text:
                self._word(word)
            self.hoist(word.name, self.unknown(), None, block)

    def _tag(self, tag: Tag) -> None:
        props = {name: self._code(code) for name, code in tag.props.items()}
        spreads = [self._code(code) for code in tag.spreads]
        self._go_to(tag.start)
        made = self.expressions[self.call(self.here, self.tag_target(tag.name), [], props, spreads)]
        self._go_to(tag.end - 1)
        if isinstance(made, Call):
            made.end_line = self.first_line

    def call(
        self,
        node: Node,
        target: ExprId,
        arguments: list[ExprId],
        keywords: dict[str, ExprId] | None = None,
        spreads: list[ExprId] | None = None,
    ) -> ExprId:
        index = super().call(node, target, arguments, keywords, spreads)
        if self.is_in_markup and isinstance(made := self.expressions[index], Call):
            # It has no node in the tree of the scripts.
            made.end = 0
        return index


def _inline_function(state: ComponentLowering, node: Node) -> None:
    """A function in the markup is no symbol, since the tree of the scripts does not hold it."""
    if node.type == "function_declaration":
        state.hoist(text_of(node.named_children[0]), state.unknown())
    state.open_block()
    single = node.child_by_field_name("parameter")
    for parameter in [single] if single else operands(node.child_by_field_name("parameters")):
        state.annotation(parameter.child_by_field_name("type"))
        state.field(parameter, "value")
        for target, _ in state.destructure(parameter.child_by_field_name("pattern") or parameter, OPAQUE):
            state.declare(text_of(target), state.unknown())
    state.field(node, "body")
    state.close_block()


IN_MARKUP = {
    **dict.fromkeys((*FUNCTIONS, "method_definition", "function_declaration"), _inline_function),
    **dict.fromkeys(("return_statement", "throw_statement"), handlers.inner),
    "class": handlers.ignore,
}


class ComponentLanguage(JavaScript):
    lowering: ClassVar[type[ComponentLowering]]
    # Few components have tests of their own, so asking for one would be noise.
    checks = FAULT_RULES | {"callers", "dead-code", "drift", "tainted-flow"}

    def parse(self, content: bytes) -> Component:
        raise NotImplementedError

    @property
    def grammar_version(self) -> str:
        return f"{super().grammar_version}.{language_named('typescript').grammar_version}"

    @property
    def folders(self) -> set[Path]:
        return {*super().folders, Path(documents.__file__).parent}

    def facts(self, content: bytes) -> Facts:
        component = self.parse(content)
        parser = Parser(_script_language(component).grammar)
        return self.lowering(parser.parse(component.document.program(SCRIPT)).root_node, parser, component).facts()

    def syntax_reader(self, content: bytes) -> SyntaxReader:
        component = self.parse(content)
        return _script_language(component).syntax_reader(component.document.program(SCRIPT))


def _script_language(component: Component) -> Language:
    return language_named(GRAMMARS.get(component.script_attributes.get("lang") or b"", "javascript"))
