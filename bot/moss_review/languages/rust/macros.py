"""Reads what it can of macros and attributes, whose contents the grammar leaves as bare tokens."""

import re

from tree_sitter import Node, Parser, Range

from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.languages.rust.state import RustState, traits_from
from moss_review.model.facts import OPAQUE, Collection, ExprId, Kind, Role, Shape, Trait

TAKES_EXPRESSIONS = re.compile(
    r"(debug_)?assert(_eq|_ne|_ok|_err|_\w*snapshot)?|e?print(ln)?|write(ln)?|format(_args|_err)?|vec|dbg|try|pin|ready"
    r"|panic|unreachable|todo|unimplemented|bail|ensure|anyhow|trace|debug|info|warn|error|(try_)?join"
)
RAISES = frozenset({"panic", "unreachable", "todo", "unimplemented", "bail"})
DEFINES_ONLY_WHAT_IT_SPELLS = frozenset({"thread_local", "lazy_static", "bitflags", "compile_error", "cfg_if"})
PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)[:}]|(\w+)\$")
QUOTED_PATH = re.compile(r"[\w:]+(\(.*\))?")


def _reparsed(parser: Parser, source: bytes, tokens: Node) -> Node | None:
    """A macro's brackets as the tuple, array or block that they may be, at their own place in the file."""
    end = len(source)
    semicolon = Range(tokens.end_point, (tokens.end_point[0], tokens.end_point[1] + 1), end - 1, end)
    root = Parser(parser.language, included_ranges=[tokens.range, semicolon]).parse(source).root_node
    return None if root.has_error else root.children[0].children[0]


def mention_tokens(state: RustState, tokens: Node) -> None:
    """Any name among them may be a use."""
    pending, seen = [tokens], set[str]()
    while pending:
        node = pending.pop()
        pending += reversed(node.named_children)
        words = [text_of(node)] if node.type == "identifier" else []
        if node.type == "string_content":
            text = text_of(node)
            words = WORD.findall(text) if QUOTED_PATH.fullmatch(text) else _placeholders(text)
        for word in words:
            if word not in seen:
                seen.add(word)
                state.text(word, node)


def _placeholders(text: str) -> list[str]:
    return [name or width for name, width in PLACEHOLDER.findall(text)]


def string(state: RustState, node: Node) -> ExprId:
    value = "".join(map(text_of, node.named_children))
    for name in _placeholders(value):
        state.text(name, node)
    return state.text(value, node)


def _generated_test(state: RustState, node: Node, macro: str, tokens: Node) -> ExprId:
    """As in `api_test!(refunds, ...)`, whose first name is most likely the test's."""
    state.current.traits.add(Trait.OPEN)
    title = next((text_of(token) for token in tokens.named_children if token.type == "identifier"), macro)
    with state.body_of(state.define_item(node, Kind.FUNCTION, title)) as test:
        test.traits |= traits_from("test")
        state.text(macro, node)
        mention_tokens(state, tokens)
    return OPAQUE


def invocation(state: RustState, node: Node) -> ExprId:
    macro, tokens = node.named_children[0], node.named_children[-1]
    name = text_of(macro).rpartition("::")[2]
    if "test" in name and state.scope in state.namespaces:
        return _generated_test(state, node, name, tokens)
    target = state.member(OPAQUE, f"{name}!", macro)
    state.text(name, macro)
    parsed = _reparsed(state.parser, state.source, tokens) if TAKES_EXPRESSIONS.fullmatch(name) else None
    if parsed is None:
        mention_tokens(state, tokens)
    given = operands(parsed)
    arguments = [state.read(part.children[-1] if part.type == "assignment_expression" else part) for part in given]
    call = state.call(node, target, arguments)
    if name in RAISES and state.current.kind is not Kind.MODULE:
        state.current.raises.append(call)
    if state.current.kind in (Kind.MODULE, Kind.CLASS) and name not in DEFINES_ONLY_WHAT_IT_SPELLS:
        is_item = node.parent and node.parent.type in ("source_file", "declaration_list", "expression_statement")
        state.current.traits.update([Trait.OPEN] if is_item else [])
    return state.add(Collection(Shape.SEQUENCE, arguments)) if name == "vec" else call


def definition(state: RustState, node: Node) -> None:
    index = state.define_item(node, Kind.FUNCTION)
    with state.body_of(index) as macro:
        macro.traits.add(Trait.RETYPED)
        for rule in node.named_children:
            if body := rule.child_by_field_name("right"):
                mention_tokens(state, body)


def attribute(state: RustState, node: Node) -> None:
    """`#[serde(default = "f")]` uses `f`. An inner attribute speaks of the whole module."""
    outer, state.role = state.role, Role.DECORATOR
    mention_tokens(state, node)
    state.role = outer
    if node.type == "inner_attribute_item":
        found = traits_from(text_of(node)[3:-1])
        state.current.traits.update(set() if Trait.RETYPED in found else found)


HANDLERS = {
    "macro_invocation": invocation,
    "macro_definition": definition,
    **dict.fromkeys(("attribute_item", "inner_attribute_item"), attribute),
    **dict.fromkeys(("string_literal", "raw_string_literal"), string),
}
