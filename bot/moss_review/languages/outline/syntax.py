"""Maps an outlined language's syntax to the shared forms, so that its changes can be put in words."""

from tree_sitter import Node

from moss_review.languages.lowering import text_of
from moss_review.languages.outline.grammar import Grammar
from moss_review.languages.syntax import SyntaxReader
from moss_review.model import syntax
from moss_review.model.syntax import Form

QUOTES = ("'", '"')
BLOCK_ENDS = frozenset({"then", "do", "end", "fi", "done", "esac"})


class OutlineSyntax(SyntaxReader):
    grammar: Grammar
    body_fields = ("body",)

    def is_noise(self, node: Node) -> bool:
        # A here-document is an extra in Ruby's grammar, as a comment is.
        return "comment" in node.type or (not node.is_named and node.type in BLOCK_ENDS)

    def spelling(self, node: Node) -> str | None:
        form, text = self.forms.get(node.type) if node.is_named else None, text_of(node).replace("\r\n", "\n")
        if form == Form.STRING and text.startswith(QUOTES) and text[1:-1].replace(" ", "").isalnum():
            return f"'{text[1:-1]}'"
        return text if form in (Form.STRING, Form.NAME, Form.LITERAL) or not node.child_count else None

    def parts(self, node: Node) -> list[tuple[str, Node]]:
        renames, parts = self.grammar.fields, []
        for field, child in super().parts(node):
            keys = f"{node.type}.{field}", f"{node.type}.{child.type}", f"*.{child.type}"
            parts.append((next((renames[key] for key in keys if key in renames), field), child))
        if self.forms.get(node.type) in (Form.BINARY, Form.ASSIGN):
            kept = [child for _, child in parts if not self.is_noise(child)]
            return list(zip(("left", "operator", "right"), kept, strict=True)) if len(kept) == 3 else parts
        return parts

    def definition_parts(self, node: Node) -> list[tuple[str, Node]]:
        if node.type in self.grammar.wrappers:
            return [
                part
                for field, child in self.parts(node)
                for part in (self.definition_parts(child) if self.grammar.defines(child) else [(field, child)])
            ]
        name, parts = self.grammar.name_of(node), []
        for field, child in self.parts(node):
            if child.type in self.grammar.declarators:
                parts += self.definition_parts(child)
            elif child != name:
                # Swift's grammar calls the result's type a name too.
                parts.append(("return_type" if field == "name" else field, child))
        return parts

    def _convert(self, node: Node, field: str, nested: set[tuple[int, int]]) -> syntax.Node:
        converted = super()._convert(node, field, nested)
        if converted.form == Form.JUMP and converted.children:
            converted.form = self.grammar.keyword_forms.get(converted.children[0].text, Form.JUMP)
        if converted.form == Form.BLOCK and [child.form for child in converted.children] == [Form.BLOCK]:
            converted.children = converted.children[0].children
        return converted
