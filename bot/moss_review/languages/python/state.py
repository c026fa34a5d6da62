"""What the Python handlers share while they read one file."""

import re

from tree_sitter import Node, Parser

from moss_review.languages.lowering import Lowering
from moss_review.model.facts import MODULE, OPAQUE, DefinitionId, ExprId, Import, Member, Name, Receiver, Trait, Typed

TYPING_MODULES = ("typing", "typing_extensions", "collections.abc")
TYPE_COMMENT_START = re.compile(rb"#\W*type:")
RESTORING_METHODS = ("__setstate__", "__setattr__", "__copy__", "__deepcopy__")
"""These copy members that other code has named, so they give a class no new ones."""


class PythonState(Lowering):
    def __init__(self, root: Node, parser: Parser) -> None:
        super().__init__(root, parser)
        self.outer_names: dict[tuple[DefinitionId, str], DefinitionId] = {}
        """The scope that a `global` or `nonlocal` statement sends a name to."""
        self.lazy_annotations = False
        self.typing_imports: set[str] = set()
        """The names that any scope imports from `typing`, or as it. Most names are ruled out by this alone."""
        self.has_type_comments = TYPE_COMMENT_START.search(root.text or b"") is not None
        self.exports_computed = False

    def quoted_type(self, code: str, node: Node) -> ExprId:
        """A type written inside a string or a comment."""
        root = self.parser.parse(f"({code})".encode()).root_node
        if root.has_error or root.named_child_count != 1:
            return OPAQUE
        outer, self.first_line = self.first_line, self.span(node)[0]
        start = self.position
        annotation = self.annotation(root.named_children[0].named_child(0))
        self.type_only.append((start, self.position))
        self.first_line = outer
        return annotation

    def annotation(self, node: Node | None) -> ExprId:
        if node is None:
            return OPAQUE
        start = self.position
        annotation = super().annotation(node)
        if self.lazy_annotations and annotation:
            self.type_only.append((start, self.position))
        return annotation

    def aliased_type(self, node: Node | None) -> ExprId:
        """The value of a type alias. Unlike an annotation, it is always evaluated."""
        return super().annotation(node)

    def quoted_or_plain_type(self, node: Node | None) -> ExprId:
        """A value in a place where a string stands for a type."""
        return self.aliased_type(node) if node and node.type == "string" else self.value(node)

    def typing_name(self, expr: ExprId) -> str:
        """`Optional` for `t.Optional`, or for any name that it was imported under. Empty if it is not `typing`'s."""
        if not self.typing_imports:
            return ""
        found = self.expressions[expr]
        root = self.expressions[found.owner] if isinstance(found, Member) else found
        if not isinstance(root, Name) or root.name not in self.typing_imports:
            return ""
        for binding in self.current.bindings.get(root.name) or self.definitions[MODULE].bindings.get(root.name, []):
            source = self.expressions[binding.value]
            if isinstance(source, Import) and source.module in TYPING_MODULES:
                return found.name if isinstance(found, Member) else source.name
        return ""

    def class_of_receiver(self, expr: ExprId) -> DefinitionId | None:
        """The class, if the expression is a method's `self` or `cls`."""
        if not isinstance(name := self.expressions[expr], Name):
            return None
        scope = self.current
        while name.name not in scope.bindings and scope.parent:
            scope = self.definitions[scope.parent]
        if not (bindings := scope.bindings.get(name.name)):
            return None
        value = self.expressions[bindings[0].value]
        if isinstance(value, Typed):
            value = self.expressions[value.value]
        return scope.parent if isinstance(value, Receiver) else None

    def open_class_of(self, owner: ExprId) -> None:
        """Notes that members with computed names are set on a method's receiver."""
        if (cls := self.class_of_receiver(owner)) is not None and self.current.name not in RESTORING_METHODS:
            self.definitions[cls].traits.add(Trait.OPEN)
