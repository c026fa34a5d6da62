"""What the lowering of a Rust file keeps track of."""

import re
from functools import cached_property

from tree_sitter import Node, Parser

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import text_of
from moss_review.model.facts import MODULE, OPAQUE, DefinitionId, ExprId, Injected, Kind, Role, Trait

FUNCTION_NAME = re.compile(r"\bfn\s+(\w+)")
MODULE_NAME = re.compile(r"\bmod\s+(\w+);")
DOC_MARK = re.compile(r"(?m)^\s*(//[/!]?|/\*[*!]?|\*(?!/)) ?|\s*\*/\s*$")
TEST_ATTRIBUTE = re.compile(r"(\w+::)*(\w*test|test_case|test_matrix|bench|quickcheck)\b")
NEVER_TRUE = re.compile(rb"#\[cfg\((any\(\)|false|FALSE)\)\]")
TEST_BUILD = re.compile(r"cfg\((all\((.*,\s*)?)?test\b")
INERT_ATTRIBUTE = re.compile(
    r"(cfg|cfg_attr|doc|inline|cold|must_use|derive|repr|non_exhaustive|track_caller|deprecated|allow|warn|deny|expect"
    r"|serde|rustfmt|(tracing::)?instrument|(\w+::)?async_trait)\b"
)
KEPT_ON_PURPOSE = re.compile(r"\b(allow|expect)\(.*\b(dead_code|warnings|unused|unused_macros)\b", re.DOTALL)


def preamble(node: Node) -> list[Node]:
    """The attributes and comments that belong to an item, which the grammar sets beside it."""
    found = [node]
    while (before := found[-1].prev_sibling) and (before.type == "attribute_item" or _describes(before, found[-1])):
        found.append(before)
    return found[:0:-1]


def _describes(comment: Node, following: Node) -> bool:
    if not comment.type.endswith("_comment") or comment.child_by_field_name("inner"):
        return False
    before = comment.prev_sibling
    is_trailing = before and before.type != "attribute_item" and before.end_point[0] == comment.start_point[0]
    is_adjacent = comment.end_point[0] + 1 >= following.start_point[0] and not is_trailing
    return is_adjacent or bool(comment.child_by_field_name("outer"))


def attributes(node: Node) -> list[str]:
    return [text_of(each)[2:-1].strip() for each in preamble(node) if each.type == "attribute_item"]


def is_conditional(node: Node) -> bool:
    return any(each.startswith("cfg") for each in attributes(node))


def never_built_lines(root: Node) -> set[int]:
    """The lines of what stands under `#[cfg(any())]` or `#[cfg(false)]`."""
    lines: set[int] = set()
    for found in NEVER_TRUE.finditer(root.text or b""):
        item = root.descendant_for_byte_range(root.start_byte + found.start(), root.start_byte + found.end())
        if not item or item.type != "attribute_item":
            continue
        while item and (item.type == "attribute_item" or item.is_extra):
            item = item.next_named_sibling
        if item:
            lines.update(range(item.start_point[0] + 1, item.end_point[0] + 2))
    return lines


def traits_from(attribute: str) -> set[Trait]:
    if TEST_ATTRIBUTE.match(attribute):
        return {Trait.TEST, Trait.TEST_ONLY, Trait.REGISTERED}
    if TEST_BUILD.match(attribute):
        return {Trait.TEST_ONLY}
    if KEPT_ON_PURPOSE.search(attribute):
        return {Trait.REGISTERED}
    # Any other is a macro, which may rewrite the item or hand it to a framework.
    return set() if INERT_ATTRIBUTE.match(attribute) else {Trait.REGISTERED, Trait.RETYPED}


class RustState(BlockLowering):
    def __init__(self, root: Node, parser: Parser) -> None:
        super().__init__(root, parser)
        self.own_type: ExprId = OPAQUE
        """What `Self` stands for."""
        self.bounds: dict[str, list[ExprId]] = {}
        """The traits that the type parameters in scope are known to have."""
        self.lent_traits: set[Trait] = set()
        """What the attributes of the `impl` block around them say of its items."""

    @cached_property
    def source(self) -> bytes:
        """The file, and a semicolon that makes a statement of any macro's arguments."""
        return b" " * self.root.start_byte + (self.root.text or b"") + b";"

    @cached_property
    def function_names(self) -> frozenset[str]:
        return frozenset(FUNCTION_NAME.findall(text_of(self.root)))

    @cached_property
    def module_names(self) -> frozenset[str]:
        return frozenset(MODULE_NAME.findall(text_of(self.root)))

    @property
    def namespaces(self) -> list[DefinitionId]:
        """The file's module, and the modules inside it that lie around this place."""
        scopes = dict.fromkeys(block.scope for block in self.blocks)
        return [scope for scope in scopes if scope == MODULE or Trait.NAMESPACE in self.definitions[scope].traits]

    def define_item(self, node: Node, kind: Kind, name: str = "") -> DefinitionId:
        name_node, before = node.child_by_field_name("name"), preamble(node)
        index = self.define(name or text_of(name_node or node), kind, node, name_node)
        item = self.definitions[index]
        item.first_line = self.span(before[0])[0] if before else item.first_line
        comments = [text_of(each).rstrip() for each in before if each.type != "attribute_item"]
        item.doc = DOC_MARK.sub("", "\n".join(comments)).strip()
        item.traits.update(self.lent_traits, *map(traits_from, marks := attributes(node)))
        for name in (mark.partition("(")[0].partition("=")[0].rpartition("::")[2].strip() for mark in marks):
            item.decorators.append(self.add(Injected(self.scope, item.line, item.line, Role.DECORATOR, 0, "", name)))
        if node.children[0].text == b"pub":
            item.traits.add(Trait.PUBLIC)
        return index
