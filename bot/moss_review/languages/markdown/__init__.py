"""Markdown. A section is a symbol that ends at the next heading, so that search finds the one that answers."""

import tree_sitter_markdown
from tree_sitter import Node

from moss_review.languages.lowering import Lowering, text_of
from moss_review.languages.syntax import SyntaxReader
from moss_review.languages.unresolved import Unresolved
from moss_review.model.facts import Kind


def _headings(root: Node) -> list[Node]:
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.type in ("atx_heading", "setext_heading"):
            found.append(node)
        elif node is root or node.type == "section":
            pending += reversed(node.named_children)
    return found


class MarkdownLowering(Lowering):
    def lower_file(self) -> None:
        headings = _headings(self.root)
        ends = [(each.start_point[0], each.start_byte) for each in headings[1:]]
        ends.append((self.root.end_point[0] + bool(self.root.end_point[1]), self.root.end_byte))
        for heading, (end_line, end) in zip(headings, ends, strict=False):
            content = heading.child_by_field_name("heading_content")
            if content and (title := " ".join(text_of(content).replace("`", "").split()).rstrip(" #")):
                section = self.definitions[self.define(title, Kind.CLASS, heading)]
                section.end_line, section.end = end_line, end


class Markdown(Unresolved):
    name = "markdown"
    checks = frozenset({"stale-doc"})
    lowering = MarkdownLowering
    syntax = SyntaxReader

    load_grammar = staticmethod(tree_sitter_markdown.language)


LANGUAGE = Markdown()
