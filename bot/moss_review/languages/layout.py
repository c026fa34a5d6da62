"""Tells whether two versions of a file differ in nothing but layout, as after a formatter has run.

Two things must hold. They have the same *letters*, which is their text without the marks that a formatter adds and
takes away. And they have the same syntax, since those marks can also change what code means:

    total = (price + tax)          pay("a", b)          (a + b) * c
    total = price + tax            pay('a', b,)         a + b * c
    the same                       the same             the same letters, but other syntax

The two trees are walked side by side, and what has the same bytes in both is passed over. Only where they part is
the layout-free syntax made, which costs many times more.
"""

from collections.abc import Iterator

from tree_sitter import Node

from moss_review.languages.syntax import SyntaxReader
from moss_review.model.syntax import Form

LAYOUT_MARKS = b" \t\r\n\f\\\"'(),;"
QUOTES = (b"'", b'"')
CLOSING_BRACKETS = (")", "]", "}")


def same_letters(old: bytes, new: bytes) -> bool:
    return old.translate(None, LAYOUT_MARKS) == new.translate(None, LAYOUT_MARKS)


def same_syntax(old: SyntaxReader, new: SyntaxReader) -> bool:
    """Comments and docstrings do not count here. They do among the letters."""
    if old.root.has_error or new.root.has_error:
        return False
    try:
        return all(_mean_the_same(old, before, new, after) for before, after in _partings(old, new))
    except RecursionError:
        return False


def _partings(old: SyntaxReader, new: SyntaxReader) -> Iterator[tuple[Node, Node]]:
    """The smallest pairs of nodes that hold all the differences."""
    old_source, new_source = old.source, new.source
    pending = [(old.root, new.root)]
    while pending:
        before, after = pending.pop()
        pairs = _paired_children(before, after) if _is_only_its_children(old, before) else None
        if pairs is None:
            yield before, after
            continue
        for a, b in pairs:
            if old_source[a.start_byte : a.end_byte] != new_source[b.start_byte : b.end_byte] or a.kind_id != b.kind_id:
                pending.append((a, b))


def _mean_the_same(old: SyntaxReader, before: Node, new: SyntaxReader, after: Node) -> bool:
    if before.type == after.type == "string" and _is_requoted(before.text or b"", after.text or b""):
        return True
    if old.without_layout(before).key() == new.without_layout(after).key():
        return True
    return _is_remark(old, before) and _is_remark(new, after)


def _is_requoted(old: bytes, new: bytes) -> bool:
    """A short cut for the commonest difference of all: a string with no prefix has the other quotes around it."""
    is_single = old[:1] in QUOTES and new[:1] in QUOTES and old[1:2] not in QUOTES
    return is_single and old[1:-1] == new[1:-1]


def _is_remark(reader: SyntaxReader, node: Node) -> bool:
    """A comment, or the string of a docstring."""
    return reader.is_noise(node) or (node.parent is not None and reader.is_noise(node.parent))


def _is_only_its_children(reader: SyntaxReader, node: Node) -> bool:
    """Not so a leaf, nor a string, whose quotes decide what its parts mean."""
    return node.child_count > 0 and reader.forms.get(node.type) != Form.STRING


def _paired_children(before: Node, after: Node) -> list[tuple[Node, Node]] | None:
    """None unless the nodes are of one kind, with as many children."""
    if before.kind_id != after.kind_id:
        return None
    old, new = before.children, after.children
    if len(old) != len(new):
        old, new = _without_extras(old), _without_extras(new)
    return list(zip(old, new, strict=True)) if len(old) == len(new) else None


def _without_extras(children: list[Node]) -> list[Node]:
    """Without comments, and without the last comma of several. A lone one may make a tuple."""
    kept = [child for child in children if not child.is_extra]
    types = [child.type for child in kept]
    if types.count(",") > 1 and types[-1] in CLOSING_BRACKETS and types[-2] == "," and types[-3] != ",":
        del kept[-2]
    return kept
