"""Lowers Rust's paths, `use` trees and types."""

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.rust.state import RustState
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Defined,
    Derivation,
    Derived,
    Either,
    ExprId,
    Import,
    Name,
    Reference,
    Role,
    Shape,
    Shaped,
)

ROOTS = ("crate", "self", "super")
MARKERS = frozenset({"Send", "Sync", "Sized", "Unpin", "Copy", "Clone", "Debug", "?Sized"})


def segments(node: Node | None) -> list[Node]:
    """The parts of a path. One that starts with `::` has the whole path for its first."""
    if node is None or not node.type.startswith("scoped_"):
        return [node] if node else []
    return [*(segments(node.child_by_field_name("path")) or [node]), *segments(node.child_by_field_name("name"))]


def _enclosing_module(state: RustState, steps: int, node: Node) -> ExprId:
    around = state.namespaces
    if steps < len(around) - 1:
        return state.add(Defined(around[-1 - steps]))
    return state.imported("::".join(["super"] * (steps - len(around) + 1)) or "self", "", node, Role.OWNER)


def _head(state: RustState, parts: list[Node], bound: str) -> tuple[ExprId, int]:
    """What a path starts from, and how many of its parts say so."""
    first, name = parts[0], text_of(parts[0])
    if name == "crate":
        return state.imported(name, "", first, Role.OWNER), 1
    if name in ROOTS:
        steps = sum(part.type == "super" for part in parts)
        return _enclosing_module(state, steps, first), steps + (name == "self")
    if first.type.startswith("scoped_"):
        return state.imported(f"::{text_of(parts[1])}", "", first, Role.OWNER), 2
    if first.type != "identifier" or name == "Self" or len(parts) == 1:
        return state.value(first), 1
    if name == bound or (name in state.function_names and name in state.module_names):
        return state.imported(f"{_folder(state)}{name}?", "", first, Role.OWNER), 1
    head = type_name(state, first)
    is_variable = any(
        not isinstance(source := state.expressions[binding.value], Reference) or source.role is not Role.IMPORTED
        for block in state.blocks[1:]
        if (binding := block.declared.get(name)) and name.islower() and binding.definition is None
    )
    if is_variable and isinstance(named := state.expressions[head], Name):
        # A variable does not hide the module of the same name.
        named.scope = state.namespaces[-1]
    return head, 1


def lower_path(state: RustState, parts: list[Node], bound: str = "") -> ExprId:
    """`bound` is the name that a `use` of this path declares, which the path itself cannot mean."""
    value, used = _head(state, parts, bound)
    for part in parts[used:]:
        if isinstance(owner := state.expressions[value], Reference):
            owner.role = Role.OWNER
            value = state.add(Derived(Derivation.SCOPE, value)) if owner.name.islower() else value
        value = state.member(value, text_of(part), part)
    return value


def path(state: RustState, node: Node) -> ExprId:
    return lower_path(state, segments(node))


def _folder(state: RustState) -> str:
    return "".join(f"{state.definitions[scope].name}/" for scope in state.namespaces if scope != MODULE)


def module_file(state: RustState, node: Node, name: str, place: str) -> None:
    """`mod name;`, whose `#[path]` may give its place."""
    module = state.imported(f"={_folder(state)}{place}" if place else f"{_folder(state)}{name}", "", node)
    state.hoist(name, module)


def use_declaration(state: RustState, node: Node) -> None:
    _use(state, node.child_by_field_name("argument") or node, [])


def _use(state: RustState, node: Node, prefix: list[Node]) -> None:
    if node.type in ("use_list", "scoped_use_list"):
        for part in operands(node.child_by_field_name("list") or node):
            _use(state, part, prefix + segments(node.child_by_field_name("path")))
    elif node.type == "use_wildcard":
        if parts := prefix + segments(next(iter(operands(node)), None)):
            module = lower_path(state, parts)
            state.wildcards.append(_referenced(state, module, node))
    else:
        alias = node.child_by_field_name("alias")
        parts = prefix + segments(node.child_by_field_name("path") if alias else node)
        parts = parts[:-1] if prefix and parts[-1].type == "self" else parts
        name = text_of(alias or parts[-1])
        if len(parts) == 1 and not alias:
            # This names a macro or a crate, and both are in scope already.
            state.text(name, node)
            return
        value = lower_path(state, parts, name)
        if isinstance(found := state.expressions[value], Reference):
            found.role = Role.IMPORTED
        if alias:
            # A new name hides the later uses from a search.
            state.text(text_of(parts[-1]), node)
        state.hoist(name, value)


def _referenced(state: RustState, module: ExprId, node: Node) -> ExprId:
    """A wildcard belongs to a scope, which only a reference records."""
    if isinstance(state.expressions[module], Reference):
        return module
    name = f"<wildcard {state.position}>"
    state.hoist(name, module)
    return state.add(Name(state.scope, *state.span(node), Role.OWNER, 0, "", name))


def extern_crate(state: RustState, node: Node) -> None:
    name, alias = text_of(node.child_by_field_name("name") or node), node.child_by_field_name("alias")
    module = state.imported("crate" if name == "self" else f"::{name}", "", node)
    state.hoist(text_of(alias) if alias else name, module)


def prefer_items(state: RustState) -> None:
    """A module and a function may share a name. Calls are what we judge, so the function keeps it."""
    for scope in state.definitions:
        for name, bindings in scope.bindings.items():
            sources = [state.expressions[binding.value] for binding in bindings]
            others = [each for each, source in zip(bindings, sources, strict=True) if not isinstance(source, Import)]
            if others and len(others) < len(bindings):
                scope.bindings[name] = others


def type_name(state: RustState, node: Node) -> ExprId:
    if node.text == b"_":
        return state.unknown()
    return state.add(Either([state.own_type])) if node.text == b"Self" else state.type_name(node)


def bounds(state: RustState, node: Node | None) -> list[ExprId]:
    """The traits in `A + B`, but for those that say nothing of a value's methods."""
    found: list[ExprId] = []
    for part in operands(node):
        if part.type == "bounded_type":
            found += bounds(state, part)
        elif part.type != "lifetime":
            bound = state.annotation(part)
            found += [] if text_of(part).rpartition("::")[2] in MARKERS else [bound]
    return found


def type_parameters(state: RustState, node: Node) -> None:
    listed = node.child_by_field_name("type_parameters")
    parts = operands(listed)
    names = {text_of(name) for part in parts if (name := part.child_by_field_name("name"))}
    state.type_variables |= names
    state.bounds = state.bounds | {name: [] for name in names}
    for part in parts + [
        each for clause in node.children if clause.type == "where_clause" for each in operands(clause)
    ]:
        subject = part.child_by_field_name("name") or part.child_by_field_name("left")
        found = bounds(state, part.child_by_field_name("bounds"))
        if subject and text_of(subject) in state.bounds:
            state.bounds[text_of(subject)] = state.bounds[text_of(subject)] + found
        for field in ("left", "type", "default_type"):
            state.annotation(part.child_by_field_name(field))


def function_type(state: RustState, node: Node) -> ExprId:
    state.field(node, "parameters")
    return state.add(Shaped(Shape.CALLABLE, [state.field(node, "return_type")]))


def array_type(state: RustState, node: Node) -> ExprId:
    state.read(node.child_by_field_name("length"))
    return state.add(Shaped(Shape.SEQUENCE, [state.field(node, "element")]))


def qualified_type(state: RustState, node: Node) -> ExprId:
    """In `<T as Trait>::f`, the trait declares `f`."""
    state.field(node, "type")
    return state.field(node, "alias")


HANDLERS = {
    "type_identifier": type_name,
    "scoped_type_identifier": path,
    "use_declaration": use_declaration,
    "extern_crate_declaration": extern_crate,
    **dict.fromkeys(("generic_type", "generic_type_with_turbofish"), handlers.generic("type")),
    **dict.fromkeys(("reference_type", "dynamic_type", "abstract_type", "bracketed_type"), handlers.inner),
    "bounded_type": lambda state, node: state.add(Either(bounds(state, node) or [OPAQUE])),
    "tuple_type": lambda state, node: state.add(Shaped(Shape.TUPLE, list(map(state.value, operands(node))))),
    "function_type": function_type,
    "array_type": array_type,
    "qualified_type": qualified_type,
    "type_binding": lambda state, node: state.field(node, "type") and OPAQUE,
    "parameter": lambda state, node: state.field(node, "type"),
    **dict.fromkeys(("lifetime", "label", "visibility_modifier", "line_comment", "block_comment"), handlers.ignore),
}
