"""Lowers Java."""

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.languages.nominal import lowering as nominal
from moss_review.languages.nominal.lowering import NominalLowering, children_of, descendants_of
from moss_review.model.facts import (
    OPAQUE,
    Defined,
    ExprId,
    Kind,
    Parameter,
    Passing,
    Role,
    Shape,
    Shaped,
    Subscript,
    Trait,
)

GENERATING = frozenset(
    """Data Value Getter Setter Builder SuperBuilder With Delegate NoArgsConstructor AllArgsConstructor Slf4j Log Log4j2
    RequiredArgsConstructor CommonsLog CustomLog Flogger UtilityClass FieldNameConstants StandardException""".split()
)
ANNOTATIONS = ("annotation", "marker_annotation")
TYPES = ("class", "interface", "enum", "record", "annotation_type")


def package_declaration(state: NominalLowering, node: Node) -> None:
    state.package = ".".join(WORD.findall(text_of(operands(node)[-1])))


def import_declaration(state: NominalLowering, node: Node) -> None:
    """The module is the outermost class, which has a file of its own."""
    words, is_wildcard = WORD.findall(text_of(operands(node)[0])), bool(children_of(node, "asterisk"))
    if not words:
        return
    outer = next((count for count, word in enumerate(words, 1) if word[0].isupper()), 0)
    if is_wildcard and not outer:
        state.wildcards.append(state.imported(".".join(words), "", node))
        return
    outer = outer or len(words)
    role = Role.OWNER if is_wildcard or words[outer:] else Role.IMPORTED
    value = state.imported(".".join(words[:outer]), words[outer - 1], node, role)
    for word in words[outer:]:
        value = state.member(value, word, node, Role.IMPORTED)
    if is_wildcard:
        state.wildcards.append(value)
    else:
        state.hoist(words[-1], value)


def module_declaration(state: NominalLowering, node: Node) -> None:
    """It may name the classes that provide a service."""
    for word in WORD.findall(text_of(node)):
        state.text(word, node)


def annotation(state: NominalLowering, node: Node) -> ExprId:
    name = state.annotation(node.child_by_field_name("name"))
    given = node.child_by_field_name("arguments")
    arguments, keywords = list[ExprId](), dict[str, ExprId]()
    for part in operands(given):
        if key := part.child_by_field_name("key"):
            keywords[text_of(key)] = state.read(part.child_by_field_name("value"))
        else:
            arguments.append(state.read(part))
    return state.call(node, name, arguments, keywords) if given else name


def type_declaration(state: NominalLowering, node: Node) -> None:
    with state.type_declaration(node) as cls:
        if node.type == "annotation_type_declaration":
            cls.traits.add(Trait.INTERFACE)
        for parent in children_of(node, "superclass"):
            state.extend(operands(parent)[-1], is_superclass=True)
        for keyword in ("super_interfaces", "extends_interfaces"):
            for listed in descendants_of(node, keyword, "type_list"):
                for base in operands(listed):
                    state.extend(base)
        state.annotation(node.child_by_field_name("permits"))
        state.read_parameters(node)
        for component in descendants_of(node, "formal_parameters", "formal_parameter") + descendants_of(
            node, "formal_parameters", "spread_parameter"
        ):
            with state.declaration(component, Kind.METHOD, _name_of(component)) as accessor:
                state.current.annotation = state.annotation(component.child_by_field_name("type"))
                state.current.traits.add(Trait.REGISTERED)
            state.publish(accessor)


def _name_of(parameter: Node) -> Node | None:
    return (children_of(parameter, "variable_declarator") or [parameter])[0].child_by_field_name("name")


def method(state: NominalLowering, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    with state.declaration(node, Kind.METHOD, name) as index:
        state.read_parameters(node)
        state.current.annotation = state.annotation(node.child_by_field_name("type"))
        for thrown in children_of(node, "throws"):
            state.annotation(thrown)
        if node.type == "constructor_declaration":
            state.current.traits.add(Trait.CONSTRUCTOR)
            if name and not children_of(body, "explicit_constructor_invocation"):
                state.call(name, state.other_constructor(name, inherited=True), [])
        elif node.type == "method_declaration":
            state.note_abstract(has_body=body is not None)
        else:
            state.current.traits.add(Trait.REGISTERED)
        state.run(body or node.child_by_field_name("value"))
    if node.type != "compact_constructor_declaration":
        state.publish(index)


def initialiser(state: NominalLowering, node: Node) -> None:
    if state.current.kind is not Kind.CLASS:
        handlers.block(state, node)
        return
    with state.declaration(node, Kind.METHOD, None, "<initialiser>"):
        state.current.traits.add(Trait.REGISTERED)
        state.visit_children(node)


def fields(state: NominalLowering, node: Node) -> None:
    for declarator in node.children_by_field_name("declarator"):
        with state.declaration(node, Kind.FIELD, declarator.child_by_field_name("name")) as index:
            declared = state.current.annotation = state.annotation(node.child_by_field_name("type"))
            state.run(declarator.child_by_field_name("value"))
        state.publish(index, state.typed(declared, OPAQUE))


def enum_constant(state: NominalLowering, node: Node) -> None:
    with state.declaration(node, Kind.FIELD, node.child_by_field_name("name")) as index:
        made = handlers.call_with(state, node, state.other_constructor(node, inherited=False))
        enum = node.parent and node.parent.parent
        for body in children_of(node, "class_body"):
            state.definitions[state.current.parent].traits.add(Trait.ABSTRACT)
            _anonymous(state, body, enum.child_by_field_name("name") if enum else None)
    state.publish(index, state.typed(state.add(Defined(state.scope)), made))


def _anonymous(state: NominalLowering, body: Node, base: Node | None) -> None:
    name = text_of(base or body).partition("<")[0].rpartition(".")[2]
    with state.declaration(body, Kind.CLASS, None, f"<new {name}>"):
        state.current.traits.add(Trait.REGISTERED)
        if base:
            state.extend(base, is_superclass=True)
        state.visit_children(body)


def creation(state: NominalLowering, node: Node) -> ExprId:
    made = node.child_by_field_name("type")
    if node.children[0].type != "new":
        # `outer.new Inner()` names a class that only the type of `outer` explains.
        inner = text_of(made or node).partition("<")[0]
        state.member(state.value(node.children[0]), inner, node)
        return handlers.call_with(state, node, OPAQUE)
    result = handlers.call_with(state, node, state.construct(state.annotation(made), node))
    for body in children_of(node, "class_body"):
        _anonymous(state, body, made)
        result = OPAQUE
    return result


def invocation(state: NominalLowering, node: Node) -> ExprId:
    owner, name = node.child_by_field_name("object"), node.child_by_field_name("name") or node
    if not owner:
        return handlers.call_with(state, node, state.name(name))
    receiver = state.read(owner)
    if owner.type != "super" and children_of(node, "super"):
        receiver = state.typed(receiver, OPAQUE)
    return handlers.call_with(state, node, state.member(receiver, text_of(name), name))


def constructor_invocation(state: NominalLowering, node: Node) -> None:
    state.field(node, "object")
    handlers.call_with(state, node, state.other_constructor(node, inherited=bool(children_of(node, "super"))))


def field_access(state: NominalLowering, node: Node) -> ExprId:
    owner, name = state.read(node.child_by_field_name("object")), node.child_by_field_name("field") or node
    return state.typed(owner, OPAQUE) if name.type == "this" else state.member(owner, text_of(name), name)


def method_reference(state: NominalLowering, node: Node) -> None:
    """It is called, though by no call that we can see."""
    owner, name = node.children[0], node.children[-1]
    if name.type == "new":
        found = state.construct(state.annotation(owner), name)
    else:
        found = state.member(state.read(owner), text_of(name), name)
    state.mark(found, Role.CALLED)


def scoped(state: NominalLowering, node: Node) -> ExprId:
    owner, *_, name = operands(node)
    return state.member(state.value(owner), text_of(name), name)


def generic_type(state: NominalLowering, node: Node) -> ExprId:
    owner, *_, given = operands(node)
    return state.add(Subscript(state.value(owner), [state.annotation(part) for part in operands(given)]))


def variables(state: NominalLowering, node: Node) -> None:
    declared = state.declared_type(node.child_by_field_name("type"))
    for declarator in node.children_by_field_name("declarator") or [node]:
        state.local(declarator.child_by_field_name("name"), declared, state.field(declarator, "value"))
    if not declared and not node.child_by_field_name("type"):
        state.visit_children(node)


def typed_name(state: NominalLowering, node: Node) -> None:
    """A pattern or a caught error, which ends with its type and its name."""
    *_, declared, name = [node, *operands(node)]
    if declared != node:
        state.local(name, state.declared_type(declared))


def instance_of(state: NominalLowering, node: Node) -> None:
    state.mark(state.field(node, "left"), Role.TESTED)
    state.local(node.child_by_field_name("name"), state.annotation(node.child_by_field_name("right")))
    state.field(node, "pattern")


def switch_label(state: NominalLowering, node: Node) -> None:
    """A bare constant belongs to the enumeration that is switched on."""
    for part in operands(node):
        if part.type == "identifier":
            state.member(OPAQUE, text_of(part), part)
        else:
            state.value(part)


HANDLERS = {
    **nominal.HANDLERS,
    **dict.fromkeys(("type_identifier", "integral_type", "floating_point_type"), BlockLowering.type_name),
    **dict.fromkeys(("boolean_type", "void_type"), BlockLowering.type_name),
    **dict.fromkeys(("line_comment", "block_comment"), BlockLowering.comment),
    **dict.fromkeys((f"{kind}_declaration" for kind in TYPES), type_declaration),
    **dict.fromkeys(("method_declaration", "constructor_declaration"), method),
    **dict.fromkeys(("compact_constructor_declaration", "annotation_type_element_declaration"), method),
    **dict.fromkeys(("field_declaration", "constant_declaration"), fields),
    **dict.fromkeys(("block", "static_initializer"), initialiser),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), scoped),
    **dict.fromkeys(("local_variable_declaration", "resource"), variables),
    **dict.fromkeys(("type_pattern", "record_pattern_component", "catch_formal_parameter"), typed_name),
    **dict.fromkeys(("try_with_resources_statement", "switch_block", "switch_rule"), handlers.block),
    **dict.fromkeys(ANNOTATIONS, annotation),
    "package_declaration": package_declaration,
    "import_declaration": import_declaration,
    "module_declaration": module_declaration,
    "enum_constant": enum_constant,
    "object_creation_expression": creation,
    "method_invocation": invocation,
    "explicit_constructor_invocation": constructor_invocation,
    "method_reference": method_reference,
    "field_access": field_access,
    "super": lambda state, node: state.receiver(inherited=True),
    "generic_type": generic_type,
    "annotated_type": handlers.inner,
    "catch_type": handlers.either,
    "array_type": lambda state, node: state.add(Shaped(Shape.SEQUENCE, [state.field(node, "element")])),
    "array_access": handlers.index("array", "index"),
    "class_literal": nominal.named_type,
    "instanceof_expression": instance_of,
    "switch_label": switch_label,
    "ternary_expression": handlers.ternary,
    "enhanced_for_statement": lambda state, node: nominal.for_each(
        state, node, node.child_by_field_name("name"), node.child_by_field_name("value")
    ),
    "decimal_integer_literal": handlers.literal("int"),
    "true": handlers.literal("boolean", truth=True),
    "false": handlers.literal("boolean", truth=False),
}


class JavaLowering(NominalLowering):
    handlers = HANDLERS

    def read_header(self, node: Node) -> None:
        for modifiers in children_of(node, "modifiers"):
            self.modify(*(word.type for word in modifiers.children if not word.is_named))
            self.current.decorators += map(self.value, children_of(modifiers, *ANNOTATIONS))
        variables = descendants_of(node, "type_parameters", "type_parameter")
        self.type_variables |= {text_of(name) for each in variables for name in children_of(each, "type_identifier")}
        for bound in descendants_of(node, "type_parameters", "type_parameter", "type_bound"):
            self.annotation(bound)
        if not GENERATING.isdisjoint(map(self.name_of, self.current.decorators)) and self._uses_lombok():
            cls = self.current if self.current.kind is Kind.CLASS else self.definitions[self.current.parent]
            cls.traits.add(Trait.OPEN)

    def _uses_lombok(self) -> bool:
        named = (self.expressions[index] for index in self.imports)
        return "lombok" in self.mentions or any(getattr(each, "module", "").startswith("lombok") for each in named)

    def read_parameters(self, node: Node) -> None:
        listed = node.child_by_field_name("parameters")
        parts = [listed] if listed and listed.type == "identifier" else operands(listed)
        for part in parts:
            if part.type == "identifier":
                self.add_parameter(Parameter(text_of(part)))
            elif name := _name_of(part):
                before = [each for each in operands(part) if each.end_byte <= name.start_byte]
                for modifier in before[:-1]:
                    self.value(modifier)
                declared = self.declared_type(before[-1] if before else None)
                if part.type == "spread_parameter":
                    declared = self.add(Shaped(Shape.SEQUENCE, [declared]))
                    self.add_parameter(Parameter(text_of(name), Passing.REST, True, declared))
                else:
                    self.add_parameter(Parameter(text_of(name), annotation=declared))
