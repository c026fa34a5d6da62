"""Lowers a Vue component. `this.total` in a method and `total` in the template are members of `Receiver(MODULE)`."""

from tree_sitter import Node, Parser

from moss_review.languages.documents.components import Component
from moss_review.languages.javascript import expressions, imports
from moss_review.languages.javascript.functions import define_entry, function_in
from moss_review.languages.javascript.state import DEFAULT, FUNCTIONS
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.typescript.component import ComponentLowering
from moss_review.languages.vue.options import default_export, options_in, own_functions, section_of
from moss_review.model.facts import MODULE, ExprId, Kind, Receiver, Trait

TEMPLATE_GLOBALS = frozenset(
    """Array BigInt Boolean Date Error Infinity Intl JSON Map Math NaN Number Object RegExp Set String Symbol arguments
    console decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt
    require""".split()
)
"""Any other name in a template, even `window`, is looked up on the component."""
WITH_OWN_THIS = (*FUNCTIONS - {"arrow_function"}, "function_declaration", "method_definition", "class_body")


def name(state: "VueLowering", node: Node) -> ExprId:
    text = text_of(node)
    if state.is_in_markup and text not in TEMPLATE_GLOBALS and not state.markup_sees(text):
        return state.member(state.add(Receiver(MODULE)), text, node)
    return state.name(node)


def this(state: "VueLowering", node: Node) -> ExprId:
    around = node.parent
    while around and around.type not in WITH_OWN_THIS:
        around = around.parent
    if around and not state.is_in_markup and around.id in state.own_functions:
        return state.add(Receiver(MODULE))
    return expressions.this(state, node)


def export_statement(state: "VueLowering", node: Node) -> None:
    """Each method, computed value and hook is a symbol. Vue may call any of them."""
    if not state.options or not node.start_byte <= state.options.start_byte < node.end_byte:
        imports.export_statement(state, node)
        return
    if (given := operands(node)[-1]).type == "call_expression":
        state.field(given, "function")
    index = state.define(DEFAULT, Kind.CONSTANT, node)
    with state.body_of(index) as component:
        component.traits |= {Trait.REGISTERED, Trait.OPEN}
        for option in operands(state.options):
            for entry in operands(section) if (section := section_of(option)) else [option]:
                if function := function_in(entry):
                    define_entry(state, entry, function, Kind.METHOD)
                else:
                    state.value(entry)
    state.offer(DEFAULT)
    state.hoist_definition(index)


class VueLowering(ComponentLowering):
    handlers = ComponentLowering.handlers | {
        **dict.fromkeys(("identifier", "shorthand_property_identifier"), name),
        "this": this,
        "export_statement": export_statement,
    }

    def __init__(self, root: Node, parser: Parser, component: Component) -> None:
        super().__init__(root, parser, component)
        self.options = options_in(default_export(root))
        self.own_functions = {each.id for each in own_functions(self.options)} if self.options else set()

    def markup_sees(self, name: str) -> bool:
        """Only `<script setup>` shows its bindings to the template."""
        blocks = self.blocks if "setup" in self.component.script_attributes else self.blocks[1:]
        return any(name in block.declared for block in blocks)

    def tag_target(self, name: str) -> ExprId:
        """A component that the script does not bind is registered elsewhere, and known by the text of its name."""
        for spelling in (name, name[0].lower() + name[1:]):
            if self.is_bound(spelling.partition(".")[0]) and (spelling == name or self.markup_sees(spelling)):
                return super().tag_target(spelling)
        return self.text(name, self.here)

    def expression(self, node: Node) -> ExprId:
        """In Vue 2, what follows a `|` is a filter, which is registered apart."""
        operator = node.child_by_field_name("operator")
        if node.type != "binary_expression" or not operator or operator.type != "|":
            return self.value(node)
        right = node.named_children[-1]
        if right.type == "call_expression":
            self.field(right, "arguments")
        elif right.type != "identifier" or self.markup_sees(text_of(right)):
            self.value(right)
        self.expression(node.named_children[0])
        return self.unknown()
