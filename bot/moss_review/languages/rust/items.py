"""Lowers Rust's functions, types, traits, `impl` blocks and modules."""

import re

from tree_sitter import Node

from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.languages.rust import paths
from moss_review.languages.rust.expressions import bind
from moss_review.languages.rust.state import RustState, attributes, is_conditional, traits_from
from moss_review.model.facts import OPAQUE, Defined, DefinitionId, Either, ExprId, Kind, Parameter, Passing, Trait

PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
BORROW = re.compile(r"^&\s*('\w+\s+)?(mut\s+)?")
DERIVE = re.compile(r"\bderive\(([^)]*)\)")
PLAIN_DERIVES = frozenset(
    "Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash Serialize Deserialize Error serde thiserror".split()
)


def _container(node: Node) -> Node | None:
    """The `impl` block or trait that an item lies in."""
    outer = node.parent.parent if node.parent else None
    return outer if outer and outer.type in ("impl_item", "trait_item") else None


def _define(state: RustState, node: Node, free: Kind, associated: Kind) -> DefinitionId:
    """What an inherent `impl` holds belongs to its type, wherever that is declared."""
    container = _container(node)
    index = state.define_item(node, associated if container else free)
    item = state.definitions[index]
    if container and (container.type == "trait_item" or container.child_by_field_name("trait")):
        item.traits |= {Trait.PUBLIC, Trait.REGISTERED}
    elif container:
        item.owner = state.own_type
        item.qualified = f"{item.qualified.removesuffix(item.name)}{_type_label(container)}.{item.name}"
    return index


def _publish(state: RustState, node: Node, index: DefinitionId, value: ExprId) -> None:
    item = state.definitions[index]
    if not _container(node):
        state.hoist(item.name, value, index)
    elif not item.owner:
        state.declare_member(state.scope, item.name, value, index)


def _type_label(block: Node) -> str:
    written = text_of(block.child_by_field_name("type") or block)
    return written.partition("<")[0].rpartition("::")[2].removeprefix("dyn ").strip()


def _parameter(state: RustState, node: Node, position: int) -> None:
    pattern, declared = node.child_by_field_name("pattern"), node.child_by_field_name("type")
    if node.type == "self_parameter" or (pattern and pattern.type == "self"):
        state.current.traits.discard(Trait.STATIC)
        state.declare(
            "self", state.declare_parameter(Parameter("self"), state.typed(state.own_type, OPAQUE) or state.unknown())
        )
        return
    is_rest = node.type == "variadic_parameter"
    annotation = state.annotation(declared)
    if declared and (traits := state.bounds.get(BORROW.sub("", text_of(declared)))):
        annotation = state.add(Either(traits))
    name = text_of(pattern) if pattern and pattern.type == "identifier" else f"argument {position}"
    passing = Passing.REST if is_rest else Passing.POSITION
    bind(state, pattern, state.declare_parameter(Parameter(name, passing, is_rest or is_conditional(node), annotation)))


def function(state: RustState, node: Node) -> None:
    index, outer = _define(state, node, Kind.FUNCTION, Kind.METHOD), (state.bounds, state.lent_traits)
    with state.body_of(index) as defined:
        state.lent_traits = set()
        modifiers = b" ".join(part.text or b"" for part in node.children if part.type == "function_modifiers")
        marks = {
            Trait.STATIC: defined.kind is Kind.METHOD,
            Trait.ASYNC: b"async" in modifiers,
            Trait.REGISTERED: defined.name == "main" or defined.name.startswith("_") or b"extern" in modifiers,
            Trait.ABSTRACT: defined.kind is Kind.METHOD and node.type == "function_signature_item",
        }
        defined.traits.update(trait for trait, holds in marks.items() if holds)
        paths.type_parameters(state, node)
        listed = operands(node.child_by_field_name("parameters") or node)
        for position, part in enumerate((each for each in listed if each.type != "attribute_item"), 1):
            _parameter(state, part, position)
        for part in listed:
            if part.type == "attribute_item":
                state.read(part)
        defined.annotation = state.annotation(node.child_by_field_name("return_type"))
        if body := node.child_by_field_name("body"):
            state.visit_children(body)
    state.bounds, state.lent_traits = outer
    _publish(state, node, index, state.add(Defined(index)))


def constant(state: RustState, node: Node) -> None:
    """A constant, a static or another name for a type."""
    index, variables = _define(state, node, Kind.CONSTANT, Kind.FIELD), state.type_variables
    item = state.definitions[index]
    paths.type_parameters(state, node)
    value = state.annotation(node.child_by_field_name("type"))
    if node.type in ("const_item", "static_item"):
        item.annotation, item.results = value, [state.field(node, "value")]
        value = state.typed(value, OPAQUE)
    elif node.child_by_field_name("type_parameters") and item.name.endswith("Result"):
        value = state.imported("::std::Result", "", node)
    item.end_expr, state.type_variables = state.position, variables
    if item.name.startswith("_"):
        item.traits.add(Trait.REGISTERED)
    _publish(state, node, index, value)


def _fields(state: RustState, body: Node | None, cls: DefinitionId | None) -> list[Parameter]:
    """What making one takes. With `cls`, the named fields become its members."""
    if body and body.type == "ordered_field_declaration_list":
        types = enumerate(body.children_by_field_name("type"), 1)
        is_unsure = b"#[cfg" in (body.text or b"")
        return [Parameter(f"field {at}", Passing.POSITION, is_unsure, state.annotation(each)) for at, each in types]
    parameters = []
    for part in operands(body):
        if part.type != "field_declaration" or cls is None:
            state.value(part.child_by_field_name("type") or part)
            continue
        index = state.define_item(part, Kind.FIELD)
        field = state.definitions[index]
        field.annotation = state.annotation(part.child_by_field_name("type"))
        field.end_expr, value = state.position, state.typed(field.annotation, OPAQUE)
        for key in (field.name, f".{field.name}"):
            state.declare_member(cls, key, value, index)
        parameters.append(Parameter(field.name, Passing.KEYWORD, is_conditional(part), field.annotation))
    return parameters


def _variant(state: RustState, enum: DefinitionId, node: Node) -> None:
    body = node.child_by_field_name("body")
    is_called = bool(body and body.type == "ordered_field_declaration_list")
    index = state.define_item(node, Kind.METHOD if is_called else Kind.FIELD)
    with state.body_of(index) as variant:
        variant.traits = {Trait.STATIC, Trait.PUBLIC, Trait.REGISTERED}
        variant.parameters, variant.annotation = _fields(state, body, None), state.own_type
        state.field(node, "value")
    value = state.add(Defined(index)) if is_called else state.typed(state.own_type, OPAQUE)
    state.declare_member(enum, variant.name, value, index)


def data_type(state: RustState, node: Node) -> None:
    index, outer = state.define_item(node, Kind.CLASS), (state.own_type, state.bounds)
    state.own_type, body = state.add(Defined(index)), node.child_by_field_name("body")
    _publish(state, node, index, state.own_type)
    derived = WORD.findall(" ".join(DERIVE.findall(" ".join(attributes(node)))))
    with state.body_of(index) as cls:
        cls.traits.update([Trait.OPEN] if Trait.RETYPED in cls.traits or not PLAIN_DERIVES.issuperset(derived) else [])
        paths.type_parameters(state, node)
        if node.type == "enum_item":
            for part in operands(body):
                if part.type == "enum_variant":
                    _variant(state, index, part)
                else:
                    state.value(part)
        elif parameters := _fields(state, body, index):
            cls.parameters = parameters if node.type == "struct_item" else []
    state.own_type, state.bounds = outer


def trait(state: RustState, node: Node) -> None:
    index, outer = state.define_item(node, Kind.CLASS), (state.own_type, state.bounds)
    state.own_type = state.add(Defined(index))
    _publish(state, node, index, state.own_type)
    with state.body_of(index) as cls:
        cls.traits.add(Trait.ABSTRACT)
        paths.type_parameters(state, node)
        for base in paths.bounds(state, node.child_by_field_name("bounds")):
            state.add_base(index, base)
        state.visit_children(node.children[-1])
    state.own_type, state.bounds = outer


def impl(state: RustState, node: Node) -> None:
    """The `impl` of a trait is a class that inherits from the trait, and whose annotation is the type."""
    outer = state.own_type, state.bounds, state.type_variables, state.lent_traits
    paths.type_parameters(state, node)
    state.own_type = state.annotation(node.child_by_field_name("type"))
    if implemented := node.child_by_field_name("trait"):
        subject, label = text_of(node.child_by_field_name("type") or node), text_of(implemented)
        index = state.define_item(node, Kind.CLASS, " ".join(f"<{subject} as {label}>".split()))
        with state.body_of(index) as cls:
            cls.annotation = state.own_type
            cls.traits.add(Trait.REGISTERED)
            state.add_base(index, state.annotation(implemented))
            state.visit_children(node.children[-1])
    else:
        state.lent_traits = set[Trait]().union(*map(traits_from, attributes(node)))
        state.visit_children(node.children[-1])
    state.own_type, state.bounds, state.type_variables, state.lent_traits = outer


def module(state: RustState, node: Node) -> None:
    if not (body := node.child_by_field_name("body")):
        name, marks = text_of(node.child_by_field_name("name") or node), " ".join(attributes(node))
        places = PATH_ATTRIBUTE.findall(marks)
        if not places or "cfg_attr" in marks:
            places.append("")
        for place in places:
            paths.module_file(state, node, name, place)
        return
    index = state.define_item(node, Kind.CLASS)
    _publish(state, node, index, state.add(Defined(index)))
    with state.body_of(index) as namespace:
        namespace.traits.add(Trait.NAMESPACE)
        state.visit_children(body)


HANDLERS = {
    **dict.fromkeys(("function_item", "function_signature_item"), function),
    **dict.fromkeys(("const_item", "static_item", "type_item", "associated_type"), constant),
    **dict.fromkeys(("struct_item", "enum_item", "union_item"), data_type),
    "trait_item": trait,
    "impl_item": impl,
    "mod_item": module,
}
