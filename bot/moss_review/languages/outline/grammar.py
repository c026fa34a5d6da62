"""What an outline needs to know of a grammar."""

from collections.abc import Mapping

from msgspec import Struct
from tree_sitter import Node

from moss_review.model.syntax import Form


class Grammar(Struct, frozen=True, kw_only=True):
    name: str
    """As tree-sitter-language-pack spells it."""
    functions: tuple[str, ...]
    classes: tuple[str, ...] = ()
    requires: Mapping[str, str] = {}
    """Node types that define something only if they have this field."""
    names: tuple[str, ...] = ()
    """The node types that name a definition, where the grammar has no field for that."""
    declarators: tuple[str, ...] = ()
    """Nodes that stand between a definition and its name."""
    wrappers: tuple[str, ...] = ()
    """Nodes around a definition that belong to it."""
    parameters: tuple[str, ...] = ()
    rest_parameters: tuple[str, ...] = ()
    inheriting: frozenset[str] = frozenset()
    """Modifiers of a function whose defaults are declared elsewhere, so that what it requires is not known."""
    forms: Mapping[Form, str]
    """For each shared form, its node types."""
    keyword_forms: Mapping[str, Form] = {}
    """The form of a `Form.JUMP` node, by its first word, where one node type serves for several."""
    fields: Mapping[str, str] = {}
    """The shared name of a part, by `parent.field`, `parent.type` or `*.type`."""
    transparent: tuple[str, ...] = ()

    def defines(self, node: Node) -> bool:
        if node.type not in self.functions and node.type not in self.classes:
            return False
        return node.type not in self.requires or node.child_by_field_name(self.requires[node.type]) is not None

    def name_of(self, node: Node) -> Node | None:
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        inner = inner or next((part for part in node.children if part.type in (*self.names, *self.declarators)), None)
        return self.name_of(inner) if inner and inner.type in self.declarators else inner
