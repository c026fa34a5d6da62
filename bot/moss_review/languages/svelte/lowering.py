"""Lowers what Svelte adds to a script: `$store`, runes, and the variables that `$:` declares."""

from tree_sitter import Node

from moss_review.languages.javascript.library import RUNES
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.typescript.component import ComponentLowering
from moss_review.model.facts import MODULE, OPAQUE, ExprId, Name, Trait


def name(state: ComponentLowering, node: Node) -> ExprId:
    """`$cart` reads or writes the value of the store `cart`, and leaves the variable as it is."""
    text, line = text_of(node), state.span(node)[0]
    if not text.startswith("$") or text == "$" or state.is_bound(text):
        return state.name(node)
    if text.startswith("$$"):
        # Such as `$$restProps`, which the compiler supplies.
        state.mentions.setdefault(text, [])
    elif text not in RUNES or state.is_bound(text[1:]):
        state.mention(text[1:], Name(state.scope, line, line, state.role, 0, "", text[1:]))
    return state.unknown()


def labeled_statement(state: ComponentLowering, node: Node) -> None:
    """The compiler moves each `$:` below the rest of the script, so they are lowered last."""
    if not _is_reactive(node):
        state.visit_children(node)


def _is_reactive(node: Node) -> bool:
    is_at_top = node.parent is not None and node.parent.parent is None
    return is_at_top and node.type == "labeled_statement" and node.named_children[0].text == b"$"


class SvelteLowering(ComponentLowering):
    handlers = ComponentLowering.handlers | {
        **dict.fromkeys(("identifier", "shorthand_property_identifier"), name),
        "labeled_statement": labeled_statement,
    }

    def lower_statements(self) -> None:
        super().lower_statements()
        reactive = [operands(node)[-1] for node in self.root.named_children if _is_reactive(node)]
        for statement in reactive:
            self._declare_assigned(statement)
        for statement in reactive:
            self.value(statement)
        for definition in self.definitions:
            # An exported variable is a prop, which other components set without importing it.
            if definition.parent == MODULE and definition.name in (self.exports or ()):
                definition.traits.add(Trait.REGISTERED)

    def _declare_assigned(self, statement: Node) -> None:
        node = statement
        while node.type in ("expression_statement", "parenthesized_expression") and operands(node):
            node = operands(node)[0]
        if node.type != "assignment_expression":
            return
        for target, _ in self.destructure(node.child_by_field_name("left"), OPAQUE):
            text = text_of(target)
            if text.isidentifier() and not self.is_bound(text):
                self.hoist(text, self.unknown())
