"""Lowers C#'s namespaces, types and members."""

import re

from tree_sitter import Node

from moss_review.languages.csharp.expressions import call_with, expecting, initial_value
from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.languages.nominal.lowering import NominalLowering, children_of, descendants_of
from moss_review.model.facts import OPAQUE, Defined, ExprId, Kind, Parameter, Passing, Role, Trait

INTERFACE_NAME = re.compile(r"([\w.]+\.)?I[A-Z]")
NEVER_TRUE = re.compile(rb"#if\s+false\b(?!.*\|\|)")
LATER_BRANCH = re.compile(rb"#[ \t]*el(se|if)\b")
ACCESS = ("public", "protected", "internal")


def _dotted(node: Node) -> str:
    return ".".join(WORD.findall(text_of(node).removeprefix("global::")))


def namespace(state: NominalLowering, node: Node) -> None:
    outer, name = state.package, node.child_by_field_name("name") or node
    state.package = f"{outer}.{_dotted(name)}".lstrip(".")
    for part in node.named_children:
        if part != name:
            state.value(part)
    if node.type == "namespace_declaration":
        state.package = outer


def using(state: NominalLowering, node: Node) -> None:
    target, alias = operands(node)[-1], node.child_by_field_name("name")
    if alias and alias != target:
        state.hoist(text_of(alias), state.annotation(target))
    elif children_of(node, "static"):
        state.wildcards.append(state.annotation(target))
    else:
        state.wildcards.append(state.imported(_dotted(target), "", node))


def read_header(state: NominalLowering, node: Node) -> None:
    state.modify(*map(text_of, children_of(node, "modifier")))
    defined, outer = state.current, state.definitions[state.current.parent]
    is_closed = outer.kind is Kind.CLASS and not {"interface", "enum"} & outer.options.keys()
    if is_closed and not any(word in defined.options for word in (*ACCESS, "partial")):
        defined.traits.add(Trait.PRIVATE)
    defined.decorators += map(state.value, descendants_of(node, "attribute_list", "attribute"))
    variables = [
        each.child_by_field_name("name") for each in descendants_of(node, "type_parameter_list", "type_parameter")
    ]
    state.type_variables |= {text_of(name) for name in variables if name}
    state.modify(*(f"<{position}>" for position in range(len(variables))))
    for clause in children_of(node, "type_parameter_constraints_clause", "explicit_interface_specifier"):
        state.annotation(clause)
    if children_of(node, "explicit_interface_specifier"):
        defined.traits.add(Trait.REGISTERED)
    cls = defined if defined.kind is Kind.CLASS else outer
    if defined.decorators and "partial" in cls.options:
        # A source generator may add to it.
        cls.traits.add(Trait.OPEN)


def read_parameters(state: NominalLowering, node: Node) -> None:
    for single in children_of(node, "implicit_parameter"):
        state.add_parameter(Parameter(text_of(single)))
    for listed in children_of(node, "parameter_list", "bracketed_parameter_list"):
        for part in [*children_of(listed, "parameter"), listed]:
            if name := part.child_by_field_name("name"):
                _parameter(state, part, text_of(name))


def _parameter(state: NominalLowering, node: Node, name: str) -> None:
    """The grammar leaves the parts of a `params` parameter loose in the list."""
    words = {text_of(child) for child in node.children if child.type in ("modifier", "params")}
    for attributes in children_of(node, "attribute_list"):
        state.value(attributes)
    if "this" in words:
        state.modify("this")
    declared, default = state.annotation(node.child_by_field_name("type")), initial_value(node)
    passing = Passing.REST if "params" in words else Passing.EITHER
    is_optional = passing is Passing.REST or default is not None or (node.text or b"").startswith(b"[Optional")
    state.add_parameter(Parameter(name, passing, is_optional, declared, state.value(default)))


def type_declaration(state: NominalLowering, node: Node) -> None:
    with state.type_declaration(node) as cls:
        state.modify(*(word.type for word in children_of(node, "struct")))
        read_parameters(state, node)
        if node.type == "delegate_declaration":
            state.annotation(node.child_by_field_name("type"))
            cls.traits.add(Trait.OPEN)
        if "enum" not in cls.options:
            for listed in children_of(node, "base_list"):
                _bases(state, listed)
        if "delegate" not in cls.options:
            for listed in children_of(node, "parameter_list"):
                _captured(state, listed)


def _bases(state: NominalLowering, listed: Node) -> None:
    for part in operands(listed):
        for each in operands(part) if part.type == "primary_constructor_base_type" else [part]:
            if each.type == "argument_list":
                call_with(state, each, state.other_constructor(each, inherited=True), each)
            elif not each.type.startswith("preproc"):
                is_class = not state.current.bases and not INTERFACE_NAME.match(text_of(each))
                state.extend(each, is_superclass=is_class and Trait.INTERFACE not in state.current.traits)


def _captured(state: NominalLowering, listed: Node) -> None:
    """The parameters of a primary constructor are members too."""
    parts = [part for part in [*children_of(listed, "parameter"), listed] if part.child_by_field_name("name")]
    for part, parameter in zip(parts, state.current.parameters, strict=False):
        name = part.child_by_field_name("name") or part
        field = state.define_variable(
            name, Kind.FIELD, name if part == listed else part, state.position, parameter.annotation, OPAQUE
        )
        state.publish(field, state.typed(parameter.annotation, OPAQUE))


def method(state: NominalLowering, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    is_named = node.type in ("method_declaration", "local_function_statement", "constructor_declaration")
    is_static_constructor = node.type == "constructor_declaration" and b"static" in [
        word.text for word in children_of(node, "modifier")
    ]
    spelling = "" if is_named and not is_static_constructor else f"<{node.type.partition('_')[0]}>"
    kind = Kind.FUNCTION if node.type == "local_function_statement" else Kind.METHOD
    with state.declaration(node, kind, name, spelling) as index:
        read_parameters(state, node)
        state.current.annotation = state.annotation(
            node.child_by_field_name("returns") or node.child_by_field_name("type")
        )
        if spelling:
            state.current.traits.add(Trait.REGISTERED)
        elif node.type == "constructor_declaration":
            _constructor(state, node, name or node)
        else:
            state.note_abstract(has_body=body is not None)
        state.run(body or node.child_by_field_name("value"))
        _accessors(state, node)
    state.publish(index)


def _constructor(state: NominalLowering, node: Node, name: Node) -> None:
    state.current.traits.add(Trait.CONSTRUCTOR)
    chained = next(iter(children_of(node, "constructor_initializer")), None)
    target = state.other_constructor(chained or name, inherited=not children_of(chained, "this"))
    # A record has a copy constructor that its source need not show.
    is_record = "record" in state.definitions[state.current.parent].options
    call_with(
        state, chained or name, OPAQUE if is_record else target, next(iter(children_of(chained, "argument_list")), None)
    )


def _accessors(state: NominalLowering, node: Node) -> None:
    for accessor in descendants_of(node, "accessor_list", "accessor_declaration"):
        state.open_block()
        state.declare("value", state.typed(state.current.annotation, OPAQUE))
        state.declare("field", OPAQUE)
        state.run(accessor.child_by_field_name("body"))
        state.close_block()


def property_declaration(state: NominalLowering, node: Node) -> None:
    """One with no code of its own is a field."""
    accessors = descendants_of(node, "accessor_list", "accessor_declaration")
    has_code = not accessors or any(each.child_by_field_name("body") for each in accessors)
    with state.declaration(node, Kind.METHOD if has_code else Kind.FIELD, node.child_by_field_name("name")) as index:
        defined = state.current
        defined.annotation = state.annotation(node.child_by_field_name("type"))
        state.note_abstract(has_body=has_code)
        if has_code:
            defined.traits |= (
                {Trait.PROPERTY} if Trait.PRIVATE in defined.traits else {Trait.PROPERTY, Trait.REGISTERED}
            )
        _accessors(state, node)
        if value := node.child_by_field_name("value"):
            defined.results.append(expecting(state, defined.annotation, value))
    state.publish(index, state.typed(defined.annotation, OPAQUE))


def fields(state: NominalLowering, node: Node) -> None:
    for declaration in children_of(node, "variable_declaration"):
        for declarator in children_of(declaration, "variable_declarator"):
            with state.declaration(node, Kind.FIELD, declarator.child_by_field_name("name")) as index:
                declared = state.current.annotation = state.annotation(declaration.child_by_field_name("type"))
                state.note_abstract(has_body=False)
                if value := initial_value(declarator):
                    state.current.results.append(expecting(state, declared, value))
            state.publish(index, state.typed(declared, OPAQUE))


def enum_member(state: NominalLowering, node: Node) -> None:
    with state.declaration(node, Kind.FIELD, node.child_by_field_name("name")) as index:
        state.run(node.child_by_field_name("value"))
    state.publish(index, state.typed(state.add(Defined(state.scope)), OPAQUE))


def note_rivals(state: NominalLowering) -> None:
    """The grammar reads only the first branch of an `#if`. Any word of the others may be a use, or a member."""
    root = state.root
    for found in LATER_BRANCH.finditer(root.text or b""):
        start = root.start_byte + found.start()
        node = root.descendant_for_byte_range(start, start + 1)
        if not node or node.type != "preproc_else":
            continue
        owner = max(index for index, each in enumerate(state.definitions) if each.start <= start < each.end)
        for word in dict.fromkeys(WORD.findall(text_of(node))):
            state.text(word, node)
            if state.definitions[owner].kind is Kind.CLASS and re.search(
                rf"[\w>\]?] +{word}\s*[({{;=<]", text_of(node)
            ):
                state.declare_member(owner, word, OPAQUE, None)


def never_built_lines(root: Node) -> set[int]:
    """The lines under `#if false`. The grammar reads a directive as a comment, so the tree does not show its extent."""
    source, lines = root.text or b"", set[int]()
    if not NEVER_TRUE.search(source):
        return lines
    is_off: list[bool] = []
    for number, line in enumerate(source.split(b"\n"), root.start_point[0] + 1):
        directive = line.strip()
        if directive.startswith(b"#if"):
            is_off.append(bool(NEVER_TRUE.match(directive)))
        elif is_off and directive.startswith(b"#el"):
            is_off[-1] = False
        elif is_off and directive.startswith(b"#endif"):
            is_off.pop()
        elif any(is_off):
            lines.add(number)
    return lines


def attribute(state: NominalLowering, node: Node) -> ExprId:
    """`[Audit]` may mean `AuditAttribute`, so its name proves nothing."""
    written = node.child_by_field_name("name") or node
    name = re.split(r"[.:]", text_of(written).partition("<")[0])[-1].strip()
    state.text(f"{name}Attribute", written)
    for given in children_of(written, "type_argument_list"):
        state.annotation(given)
    target = state.member(OPAQUE, name.removesuffix("Attribute"), written, Role.DECORATOR)
    listed = children_of(node, "attribute_argument_list")
    return call_with(state, node, target, listed[0]) if listed else target


HANDLERS = {
    **dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), namespace),
    **dict.fromkeys(
        (f"{kind}_declaration" for kind in "class struct interface enum record delegate".split()), type_declaration
    ),
    **dict.fromkeys(
        (
            f"{kind}_declaration"
            for kind in "method constructor destructor operator conversion_operator indexer".split()
        ),
        method,
    ),
    **dict.fromkeys(("property_declaration", "event_declaration"), property_declaration),
    **dict.fromkeys(("field_declaration", "event_field_declaration"), fields),
    "local_function_statement": method,
    "enum_member_declaration": enum_member,
    "using_directive": using,
    "attribute": attribute,
}
