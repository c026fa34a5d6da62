"""Finds a file's functions and classes."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import Lowering, operands, text_of
from moss_review.languages.outline.grammar import Grammar
from moss_review.model.facts import MODULE, Kind, Parameter, Passing

TYPE_ARGUMENTS = re.compile(r"(?<!operator)<[^()]*>")
MACRO = re.compile(r"[A-Z_]{4,}")


class OutlineLowering(Lowering):
    grammar: Grammar

    def lower_file(self) -> None:
        pending = [(self.root, MODULE)]
        while pending:
            node, scope = pending.pop()
            if self.grammar.defines(node) and (name := self.grammar.name_of(node)) and text_of(name).strip(":"):
                scope = self._define(node, name, scope)
            pending += [(child, scope) for child in reversed(node.named_children) if child.child_count]

    def _define(self, node: Node, name_node: Node, scope: int) -> int:
        whole = node.parent if node.parent and node.parent.type in self.grammar.wrappers else node
        owner, _, name = self._spelling(node, name_node).lstrip(".").rpartition(".")
        is_method = bool(owner) or self.definitions[scope].kind is Kind.CLASS
        kind = Kind.METHOD if is_method else Kind.FUNCTION
        if node.type in self.grammar.classes:
            kind = Kind.CLASS
        index = self.define(f"{owner}.{name}" if owner else name, kind, whole, name_node, scope)
        with self.inside(index) as definition:
            definition.name, definition.doc = name, _comment_above(whole)
            if kind is not Kind.CLASS:
                for parameter in self._parameters(name_node.parent or node):
                    self.bind_parameter(parameter)
        return index

    def _spelling(self, node: Node, name_node: Node) -> str:
        name = text_of(name_node)
        if MACRO.fullmatch(name) and name_node.parent and name_node.parent == node.children[0]:
            # Every `TEST(Suite, Case)` would otherwise be the same function.
            name = text_of(name_node.parent)
        return re.sub(r"::?", ".", " ".join(TYPE_ARGUMENTS.sub("", name).split()))

    def _parameters(self, header: Node) -> list[Parameter]:
        grammar = self.grammar
        if any(grammar.inheriting & set(text_of(part).split()) for part in header.children if part.type == "modifiers"):
            return []
        holders = [part for part in header.named_children if part.type.endswith(("parameters", "parameter_list"))]
        holder = header.child_by_field_name("parameters") or next(reversed(holders), header)
        parameters = []
        for node in operands(holder):
            if node.type in (*grammar.parameters, *grammar.rest_parameters):
                name = grammar.name_of(node) if node.child_count else node
                following = node.next_sibling
                has_default = any(part and part.type == "=" for part in (*node.children, following))
                is_rest = node.type in grammar.rest_parameters
                optional = has_default or is_rest or node.child_by_field_name("value") is not None
                passing = Passing.REST if is_rest else Passing.POSITION
                parameters.append(Parameter(text_of(name or node), passing, optional))
        return parameters


def _comment_above(node: Node) -> str:
    lines: list[str] = []
    row, above = node.start_point[0], node.prev_sibling or (node.parent.prev_sibling if node.parent else None)
    while above and "comment" in above.type and above.end_point[0] >= row - 1:
        lines[:0] = [line.strip("/*#- \t") for line in text_of(above).splitlines()]
        row, above = above.start_point[0], above.prev_sibling
    return "\n".join(lines).strip()
