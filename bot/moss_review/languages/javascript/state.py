"""What the JavaScript handlers share while they read one file."""

from tree_sitter import Node, Parser

from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import MODULE, OPAQUE, DefinitionId, Derivation, Derived, ExprId, Kind, Role

DEFAULT = "default"
MISREAD_CALLEES = ("await_expression", "unary_expression", "binary_expression")
"""The grammar reads `await load<T>()` as a call of `await load`, and `!has<T>()` as a call of `!has`."""
FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})


def key_name(key: Node | None) -> str:
    """A property's name. A computed one keeps its brackets."""
    if key is None:
        return ""
    return text_of(key)[1:-1] if key.type == "string" else text_of(key)


class ScriptState(BlockLowering):
    is_typed = False

    def __init__(self, root: Node, parser: Parser) -> None:
        super().__init__(root, parser)
        self.receiver: DefinitionId = MODULE
        """The method or field whose class `this` is an instance of."""
        self.wrapper: Node | None = None
        """The `export` or `declare` around the declaration that comes next."""
        self.expected: dict[int, ExprId] = {}
        """By node, the type that its place declares for a function, which types the function's parameters."""
        self.passed_on: list[tuple[str, ExprId]] = []
        """Exports that are bound once the file's own names are."""
        self.body_starts: dict[DefinitionId, ExprId] = {}

    @property
    def is_at_top(self) -> bool:
        """Whether what is declared here is a symbol: in the outermost block of the file or of a namespace."""
        is_outermost = len(self.blocks) == 1 or self.blocks[-2].scope != self.scope
        return is_outermost and self.current.kind in (Kind.MODULE, Kind.CONSTANT)

    def define(
        self, name: str, kind: Kind, node: Node, name_node: Node | None = None, parent: DefinitionId | None = None
    ) -> DefinitionId:
        """Code without semicolons may start a line with one, which the grammar gives to the statement before."""
        index, last = super().define(name, kind, node, name_node, parent), node
        while last.child_count and (parts := last.children)[-1].type.endswith(("declaration", ";")):
            if parts[-1].type == ";":
                self.definitions[index].end_line = self.span(parts[max(0, len(parts) - 2)])[1]
            last = parts[-1]
        return index

    def whole(self, declaration: Node) -> Node:
        wrapper, self.wrapper = self.wrapper, None
        return wrapper if wrapper and wrapper.end_byte - declaration.end_byte <= 1 else declaration

    def restrict(self, name: str, *, is_constant: bool = False, ready: ExprId = 0) -> None:
        """Notes of the name that was just declared that it cannot be assigned, or not be read before `ready`."""
        block = self.blocks[-1]
        binding = block.declared[name]
        binding.is_constant = is_constant
        # A parameter's default does not see what the body declares.
        binding.dead_zone = max(block.start, self.body_starts.get(self.scope, 0)), ready

    def offer(self, *names: str) -> None:
        if self.exports is None:
            self.exports = []
        self.exports += names

    def pass_on(self, name: str, value: ExprId) -> None:
        """Exports a value under a name that the file itself may not have."""
        self.offer(name)
        self.passed_on.append((name, self.mark(value, Role.EXPORTED)))
        self.note_alias(value, name)

    def destructure(self, pattern: Node | None, value: ExprId) -> list[tuple[Node, ExprId]]:
        """Each target in a pattern, with what it gets."""
        if pattern is None:
            return []
        if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
            self.field(pattern, "right")
            return self.destructure(pattern.child_by_field_name("left"), OPAQUE)
        if pattern.type == "rest_pattern":
            return self.destructure(pattern.named_child(0), OPAQUE)
        if pattern.type == "array_pattern":
            self.mark(value, Role.UNPACKED)
            has_holes = len(parts := operands(pattern)) < sum(part.type == "," for part in pattern.children)
            items = [OPAQUE if has_holes else self.add(Derived(Derivation.PART, value, at)) for at in range(len(parts))]
            return [found for part, item in zip(parts, items, strict=True) for found in self.destructure(part, item)]
        if pattern.type == "object_pattern":
            if any(part.type == "rest_pattern" for part in operands(pattern)):
                # The rest takes members that nothing names, so the value is more than an owner.
                self.mark(value, Role.UNPACKED)
            return [found for part in operands(pattern) for found in self._property(part, value)]
        return [(pattern, value)]

    def _property(self, part: Node, owner: ExprId) -> list[tuple[Node, ExprId]]:
        key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
        target = part.child_by_field_name("value") or part
        if key.type in ("computed_property_name", "rest_pattern"):
            self.value(key.named_child(0) if key.type != "rest_pattern" else None)
            return self.destructure(target, OPAQUE)
        has_default = target.type.endswith("assignment_pattern") and not self.is_typed
        return self.destructure(target, self.member(owner, key_name(key), part, Role.PROBED if has_default else None))
