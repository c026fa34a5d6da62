"""What a Vue or Svelte component offers to its users and to its own markup."""

from msgspec import Struct
from tree_sitter import Node

from moss_review.languages.javascript.state import key_name
from moss_review.languages.lowering import operands, text_of


class Prop(Struct, frozen=True):
    line: int
    is_required: bool = False


class Interface(Struct):
    props: dict[str, Prop] = {}
    takes_any_prop: bool = False
    """Whether it passes the others on, or has some that we cannot list."""
    members: set[str] = set()
    """Every name that it has, the props among them."""
    is_open: bool = False
    """Whether it may have members that we cannot list."""

    def add_prop(self, name: str, node: Node, *, is_required: bool = False) -> None:
        self.props[name] = Prop(node.start_point[0] + 1, is_required)
        self.members.add(name)

    def add_unknown_props(self) -> None:
        self.takes_any_prop = self.is_open = True

    def add_typed_props(self, root: Node, written: Node | None, may_be_left_out: tuple[str, ...]) -> None:
        """Those of a type that is written out in the same file. A prop is optional if its type has one of the words."""
        declaration = declared(root, text_of(written)) if written and written.type == "type_identifier" else None
        if declaration:
            if any(part.type == "extends_type_clause" for part in declaration.named_children):
                self.add_unknown_props()
            written = declaration.child_by_field_name("body") or declaration.child_by_field_name("value")
        if not written or written.type not in ("object_type", "interface_body"):
            self.add_unknown_props()
            return
        for member in operands(written):
            if not (name := member.child_by_field_name("name")) or member.type == "index_signature":
                self.add_unknown_props()
                continue
            is_optional = any(part.type == "?" for part in member.children)
            type_text = key_name(member.child_by_field_name("type"))
            is_required = not is_optional and not any(word in type_text for word in may_be_left_out)
            self.add_prop(key_name(name), member, is_required=is_required)

    def make_optional(self, name: str) -> None:
        if name in self.props:
            self.props[name] = Prop(self.props[name].line)


def top_declarations(root: Node) -> list[Node]:
    """The declarators, types and so on of a file's outermost block, whether exported or not."""
    found = []
    for statement in operands(root):
        node = statement.child_by_field_name("declaration") or statement
        found += operands(node) if node.type in ("lexical_declaration", "variable_declaration") else [node]
    return found


def declared(root: Node, name: str) -> Node | None:
    return next((each for each in top_declarations(root) if key_name(each.child_by_field_name("name")) == name), None)


def defaults_in(pattern: Node | None) -> list[str]:
    """The keys that have a default in an object pattern."""
    names = []
    for part in operands(pattern):
        if (part.child_by_field_name("value") or part).type.endswith("assignment_pattern"):
            names.append(pattern_key(part))
    return names


def pattern_key(part: Node) -> str:
    return key_name(part.child_by_field_name("key") or part.child_by_field_name("left") or part)
