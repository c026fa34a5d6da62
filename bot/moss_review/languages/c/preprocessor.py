"""Lowers C's directives. Every branch that some build may take is read, so a name may be defined twice."""

import re

from tree_sitter import Node

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.c.conditions import truth
from moss_review.languages.handlers import Handler
from moss_review.languages.lowering import text_of
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Defined,
    DefinitionId,
    Dispatch,
    ExprId,
    Kind,
    Name,
    Parameter,
    Passing,
    Role,
    Trait,
)

TOKEN = re.compile(r"""(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|(->|\.)?\s*\b([^\W\d]\w*)(\s*\()?""")
PASTED = re.compile(r"\b\w+(?:\s*##\s*\w+)+")
INCLUDE_GUARD = re.compile(r"(?i)_H(PP)?_*(INCLUDED_*)?$")
CONDITIONS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef")


def publish(state: BlockLowering, node: Node, index: DefinitionId, value: ExprId) -> None:
    """Binds a definition's name, and notes whether only some builds have it."""
    outer = node.parent
    if outer and outer.type in CONDITIONS and not INCLUDE_GUARD.search(text_of(outer.children[1])):
        state.definitions[index].traits.add(Trait.CONDITIONAL)
    state.hoist(state.definitions[index].name, value, index)


def include(state: BlockLowering, node: Node) -> None:
    state.imported(text_of(node.child_by_field_name("path") or node).strip('"<>'), "", node)
    if state.current.kind is Kind.CLASS:
        state.current.traits.add(Trait.OPEN)


def condition(state: BlockLowering, node: Node) -> None:
    """The names that it tests need not exist."""
    tested = node.child_by_field_name("condition") or node.child_by_field_name("name")
    if tested:
        mention_words(state, tested)
    verdict = truth(state, node.child_by_field_name("condition"))
    alternative = node.child_by_field_name("alternative")
    for part in node.named_children:
        is_left_out = verdict is not None and verdict == (part == alternative)
        if part == tested:
            continue
        if is_left_out and not part.is_extra:
            # No compiler sees it, but what it names is kept for the day that it is switched on.
            mention_words(state, part)
        else:
            state.value(part)


def mention_words(state: BlockLowering, node: Node) -> None:
    """Text that is not parsed, in which any word may be a use."""
    own, (line, end_line) = {parameter.name for parameter in state.current.parameters}, state.span(node)
    for access, word, bracket in dict.fromkeys(TOKEN.findall(text_of(node))):
        if word and access:
            state.member(OPAQUE, word, node, Role.PROBED)
        elif word and word not in own:
            name = state.mention(word, Name(state.scope, line, end_line, Role.PROBED, 0, "", word))
            if bracket and state.current.kind is Kind.FUNCTION:
                state.call(node, name, [], None, [OPAQUE])


def define(state: BlockLowering, node: Node) -> None:
    name, listed = node.children[1], node.child_by_field_name("parameters")
    index = state.define(text_of(name), Kind.FUNCTION if listed else Kind.CONSTANT, node, name, MODULE)
    with state.body_of(index) as macro:
        macro.end_line = macro.first_line + text_of(node).rstrip().count("\n")
        macro.traits.add(Trait.STATIC)
        for part in listed.children if listed else ():
            if part.type == "identifier":
                # `F()` passes one empty argument.
                macro.parameters.append(
                    Parameter(text_of(part), optional=listed is not None and listed.child_count == 3)
                )
            elif part.type == "...":
                macro.parameters.append(Parameter("...", Passing.REST, optional=True))
        if body := node.child_by_field_name("value"):
            mention_words(state, body)
            _note_pasting(state, body)
    value = state.add(Defined(index)) if listed else state.unknown()
    with state.at_top():
        publish(state, node, index, value)


def _note_pasting(state: BlockLowering, body: Node) -> None:
    own = {parameter.name for parameter in state.current.parameters}
    for pasted in PASTED.findall(text_of(body)):
        first, *_, last = ["" if piece in own else piece for piece in re.findall(r"\w+", pasted)]
        if (first + last).strip("_"):
            state.dispatches.append(Dispatch(OPAQUE, first, last, state.scope, state.span(body)[0]))


HANDLERS: dict[str, Handler] = {
    "preproc_include": include,
    **dict.fromkeys(CONDITIONS, condition),
    **dict.fromkeys(("preproc_def", "preproc_function_def"), define),
    **dict.fromkeys(("preproc_arg", "attribute_specifier", "attribute_declaration"), mention_words),
}
