"""Reads a Svelte component's props: `export let` in version 4, and `$props()` in version 5."""

from tree_sitter import Node

from moss_review.languages.javascript.state import key_name
from moss_review.languages.lowering import operands
from moss_review.languages.typescript.interface import Interface, defaults_in, pattern_key, top_declarations
from moss_review.model.symbols import SourceFile

MAY_BE_LEFT_OUT = ("undefined", "Snippet", "any")
"""A snippet is passed between the tags, and not as an attribute."""


def svelte_interface(file: SourceFile, root: Node) -> Interface:
    interface = Interface(takes_any_prop=bool(file.facts.damaged) or "$$restProps" in file.facts.mentions)
    interface.takes_any_prop |= "$$props" in file.facts.mentions
    for node in top_declarations(root):
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        statement = node.parent.parent if node.parent else None
        if value and value.type == "call_expression" and value.named_children[0].text == b"$props":
            _add_runes(interface, root, node)
        elif node.type == "variable_declarator" and statement and statement.type == "export_statement":
            type_text = key_name(node.child_by_field_name("type"))
            # With no type, leaving it out may be meant.
            is_required = not value and bool(type_text) and not any(word in type_text for word in MAY_BE_LEFT_OUT)
            interface.add_prop(key_name(name), node, is_required=is_required)
    for exported in file.facts.exports or ():
        if exported not in interface.props and exported != "default":
            interface.add_prop(exported, root)
    return interface


def _add_runes(interface: Interface, root: Node, declarator: Node) -> None:
    pattern, annotation = declarator.child_by_field_name("name"), declarator.child_by_field_name("type")
    if annotation:
        interface.add_typed_props(root, operands(annotation)[0], MAY_BE_LEFT_OUT)
    if not pattern or pattern.type != "object_pattern":
        interface.takes_any_prop |= not annotation
        return
    for part in operands(pattern):
        if part.type == "rest_pattern":
            interface.takes_any_prop = True
        elif pattern_key(part) not in interface.props:
            interface.add_prop(pattern_key(part), part)
    for name in (*defaults_in(pattern), "children"):
        interface.make_optional(name)
