"""Finds the object that describes a component in Vue's Options API, and the functions whose `this` is the component."""

from collections.abc import Iterator

from tree_sitter import Node

from moss_review.languages.javascript.functions import function_in
from moss_review.languages.javascript.state import key_name
from moss_review.languages.lowering import operands, text_of

MAKERS = ("defineComponent", "defineNuxtComponent", "Vue.extend")
WRAPPERS = ("as_expression", "satisfies_expression", "parenthesized_expression")
SECTIONS = ("methods", "computed", "watch")
WITHOUT_INSTANCE = ("setup", "asyncData", "beforeRouteEnter", "middleware", "validate", "layout")
"""These run before the component exists."""


def unwrapped(node: Node) -> Node:
    while node.type in WRAPPERS and operands(node):
        node = operands(node)[0]
    return node


def options_in(value: Node | None) -> Node | None:
    """The object, as it stands or within `defineComponent(…)`."""
    node = unwrapped(value) if value else None
    if node and node.type == "call_expression" and text_of(node.named_children[0]) in MAKERS:
        node = next(iter(operands(node.child_by_field_name("arguments"))), None)
    return node if node and node.type == "object" else None


def default_export(root: Node) -> Node | None:
    for statement in root.named_children:
        if statement.type == "export_statement" and any(part.type == "default" for part in statement.children):
            return operands(statement)[-1]
    return None


def entry_name(entry: Node) -> str:
    return key_name(entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry)


def section_of(entry: Node) -> Node | None:
    """The object that an option such as `methods` holds."""
    value = entry.child_by_field_name("value")
    return value if value and value.type == "object" and entry_name(entry) in SECTIONS else None


def own_functions(options: Node) -> Iterator[Node]:
    for option in operands(options):
        if (function := function_in(option)) and entry_name(option) not in WITHOUT_INSTANCE:
            yield function
        for entry in operands(section_of(option)):
            value = entry.child_by_field_name("value")
            # A computed value may have `get` and `set`, and a watcher a `handler`.
            parts = operands(value) if value and value.type == "object" else [entry]
            yield from filter(None, map(function_in, parts))
