"""Lowers C's functions, variables and types. A prototype is no symbol: it only mentions the function."""

import re

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.blocks import BlockLowering
from moss_review.languages.c.preprocessor import CONDITIONS, mention_words, publish
from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Defined,
    DefinitionId,
    ExprId,
    Kind,
    Literal,
    Name,
    Parameter,
    Passing,
    Role,
    Shape,
    Shaped,
    Trait,
)

NAMES = ("identifier", "field_identifier", "type_identifier", "primitive_type")
MARKED = re.compile(r"__attribute|__declspec|\[\[|\b[A-Z_]*(API|EXPORT|PUBLIC|USED|CALL|INIT)[A-Z_]*\b")
STARTED = re.compile(r"w?main|w?WinMain|DllMain|LLVMFuzzer\w+|(PyInit|luaopen|Java|JNI|Init)_\w+|setUp|tearDown")


def layers(declarator: Node | None) -> list[Node]:
    """A declarator and those inside it, down to the name."""
    found = []
    while declarator:
        found.append(declarator)
        is_bracket = declarator.type in ("parenthesized_declarator", "attributed_declarator")
        inner = [part for part in operands(declarator) if part.type in NAMES or part.type.endswith("declarator")]
        declarator = next(iter(inner), None) if is_bracket else declarator.child_by_field_name("declarator")
    return found


def parameter_list(chain: list[Node]) -> Node | None:
    """The parameters, if it is a function that is declared, and no pointer to one."""
    around = [layer for layer in chain[:-1] if layer.type != "parenthesized_declarator"]
    return around[-1].child_by_field_name("parameters") if around else None


def _declared_type(state: BlockLowering, base: ExprId, chain: list[Node]) -> ExprId:
    """Pointers and arrays stand for what they hold."""
    for layer in chain:
        state.field(layer, "size")
        if listed := layer.child_by_field_name("parameters"):
            state.value(listed)
            base = state.add(Shaped(Shape.CALLABLE, [base]))
    return base


def _has_storage(node: Node, keyword: bytes) -> bool:
    return any(part.type == "storage_class_specifier" and part.text == keyword for part in node.children)


def _note_linkage(state: BlockLowering, index: DefinitionId, node: Node, value: Node | None) -> None:
    defined, header = state.definitions[index], (node.text or b"")[: value and value.start_byte - node.start_byte]
    if _has_storage(node, b"static"):
        defined.traits.add(Trait.STATIC)
    if MARKED.search(header.decode(errors="replace")) or STARTED.fullmatch(defined.name):
        defined.traits.add(Trait.REGISTERED)


def _parameters(state: BlockLowering, listed: Node) -> None:
    parts = operands(listed)
    if not parts:
        state.current.parameters.append(Parameter("...", Passing.REST, optional=True))
    if [each.text for each in parts] == [b"void"]:
        return
    for position, part in enumerate(parts, 1):
        chain = layers(part.child_by_field_name("declarator") or part)
        is_named, is_rest = chain[-1].type == "identifier", part.type == "variadic_parameter"
        name = text_of(chain[-1]) if is_named else f"argument {position}"
        annotation = _declared_type(state, state.annotation(part.child_by_field_name("type")), chain)
        passing = Passing.REST if is_rest else Passing.POSITION
        state.declare(name, state.declare_parameter(Parameter(name, passing, is_rest, annotation)))
        if not is_named and text_of(part).isupper():
            # A macro here may stand for any number of parameters.
            state.current.traits.add(Trait.RETYPED)


def function_definition(state: BlockLowering, node: Node) -> None:
    chain, body = layers(node.child_by_field_name("declarator")), node.child_by_field_name("body")
    listed, macro = parameter_list(chain), node.child_by_field_name("type")
    if state.scope != MODULE and listed and node.start_point[1] == 0:
        # Braces that `#if` leaves unbalanced make the grammar nest a function in the one before it.
        with state.at_top():
            function_definition(state, node)
    elif not chain or not body or state.scope != MODULE:
        handlers.block(state, node)
    elif not listed or (text_of(chain[-1]).isupper() and "TEST" in text_of(chain[-1])):
        header = text_of(chain[0]) if listed else f"{text_of(macro or node)} {text_of(chain[0])}"
        generated_function(state, node, body, header)
    else:
        index = state.define(text_of(chain[-1]), Kind.FUNCTION, node, chain[-1])
        _note_linkage(state, index, node, listed)
        with state.body_of(index) as function:
            function.annotation = state.annotation(macro)
            _parameters(state, listed)
            state.visit_children(body)
        publish(state, node, index, state.add(Defined(index)))


def generated_function(state: BlockLowering, node: Node, body: Node, header: str) -> None:
    """A body under a macro that writes its header, as in `TEST(orders, refund) { ... }`."""
    macro, *words = WORD.findall(header) or [""]
    index = state.define("_".join(words[:2]) or macro, Kind.FUNCTION, node)
    with state.body_of(index) as function:
        function.traits |= {Trait.REGISTERED, Trait.RETYPED}
        if "test" in macro.lower():
            function.traits.add(Trait.TEST)
        for word in (macro, *words):
            state.text(word, node)
        state.visit_children(body)


def compound_statement(state: BlockLowering, node: Node) -> None:
    before = node.prev_named_sibling
    if state.scope == MODULE and before and before.type == "expression_statement":
        generated_function(state, node, node, text_of(before))
    else:
        handlers.block(state, node)


def _announce(state: BlockLowering, name: Node) -> None:
    line = state.span(name)[0]
    state.mention(text_of(name), Name(MODULE, line, line, Role.IMPORTED, 0, "", text_of(name)))


def declaration(state: BlockLowering, node: Node) -> None:
    start, written = state.position, node.child_by_field_name("type")
    declarators, is_type = node.children_by_field_name("declarator"), node.type == "type_definition"
    names = [layers(declarator)[-1] for declarator in declarators]
    if not all(name.text for name in names):
        # In `static DECLARE_HOOK(timer, on_tick);` the macro writes the name, and the grammar makes up an empty one.
        mention_words(state, node)
        return
    tag = written.child_by_field_name("name") if written and written.type.endswith("_specifier") else None
    if is_type and written and written.child_by_field_name("body") and not tag and written.type != "enum_specifier":
        base, tag = record(state, written, names[0], node), names[0]
    else:
        base = state.annotation(written)
    for part in node.named_children:
        if part != written and part not in declarators:
            state.value(part)
    for declarator, name in zip(declarators, names, strict=True):
        chain, initial = layers(declarator), declarator.child_by_field_name("value")
        annotation = _declared_type(state, base, chain)
        value = annotation if is_type else state.typed(annotation, OPAQUE)
        if is_type and tag and tag.text == name.text:
            continue
        if not is_type and (parameter_list(chain) or _has_storage(node, b"extern")):
            _announce(state, name)
        elif state.current.kind is Kind.FUNCTION:
            state.declare(text_of(name), value)
            state.read(initial)
        else:
            index = state.define_variable(name, Kind.CONSTANT, node, start, annotation, state.read(initial))
            _note_linkage(state, index, node, initial or name)
            if is_type:
                state.definitions[index].traits.add(Trait.STATIC)
            if is_type and written and written.type == "enum_specifier":
                # Its values may be all that is wanted of it.
                state.definitions[index].traits.add(Trait.REGISTERED)
            publish(state, node, index, value)


def _tag(state: BlockLowering, name: Node) -> ExprId:
    """A variable does not hide the tag of the same name."""
    tag = state.name(name)
    if isinstance(named := state.expressions[tag], Name) and not any(
        binding.definition for block in state.blocks[1:] if (binding := block.declared.get(named.name))
    ):
        named.scope = MODULE
    return tag


def record(state: BlockLowering, node: Node, alias: Node | None = None, whole: Node | None = None) -> ExprId:
    name, body = node.child_by_field_name("name") or alias, node.child_by_field_name("body")
    if not body:
        return _tag(state, name) if name else OPAQUE
    if not name:
        state.visit_children(body)
        return OPAQUE
    index = state.define(text_of(name), Kind.CLASS, whole or node, name)
    value = state.add(Defined(index))
    publish(state, whole or node, index, value)
    with state.body_of(index) as cls:
        cls.traits.add(Trait.STATIC)
        if not alias and node.parent and node.parent.child_by_field_name("declarator"):
            # What it declares at once is its use.
            cls.traits.add(Trait.REGISTERED)
        _fields(state, index, body)
    return value


def _fields(state: BlockLowering, cls: DefinitionId, body: Node) -> None:
    for node in body.named_children:
        written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        if node.type in CONDITIONS:
            _fields(state, cls, node)
        elif node.type == "identifier":
            mention_words(state, node)
        elif not written:
            state.value(node)
        elif not declarators and (inner := written.child_by_field_name("body")):
            _fields(state, cls, inner)
        else:
            start, base = state.position, state.annotation(written)
            if not declarators or node.has_error or text_of(written).isupper():
                # It may be a macro that stands for several fields.
                state.definitions[cls].traits.add(Trait.OPEN)
                mention_words(state, node)
            for chain in map(layers, declarators):
                annotation = _declared_type(state, base, chain)
                index = state.define_variable(chain[-1], Kind.FIELD, node, start, annotation, OPAQUE)
                state.declare_member(cls, text_of(chain[-1]), state.typed(annotation, OPAQUE), index)


def enumeration(state: BlockLowering, node: Node) -> ExprId:
    return state.field(node, "body")


def enumerator(state: BlockLowering, node: Node) -> None:
    """The values of an enumeration belong to the file, even inside a struct."""
    name, start = node.children[0], state.position
    value = state.read(node.child_by_field_name("value"))
    if state.current.kind is Kind.FUNCTION:
        state.declare(text_of(name), value)
        return
    with state.at_top():
        index = state.define_variable(name, Kind.CONSTANT, node, start, OPAQUE, value)
        state.definitions[index].traits |= {Trait.REGISTERED, Trait.STATIC}
        publish(state, node, index, state.add(Literal("int")))


def only_type(state: BlockLowering, node: Node) -> ExprId:
    base = state.annotation(node.child_by_field_name("type"))
    return _declared_type(state, base, layers(node.child_by_field_name("declarator")))


HANDLERS: dict[str, handlers.Handler] = {
    "function_definition": function_definition,
    "compound_statement": compound_statement,
    **dict.fromkeys(("declaration", "type_definition"), declaration),
    **dict.fromkeys(("struct_specifier", "union_specifier"), record),
    "enum_specifier": enumeration,
    "enumerator": enumerator,
    **dict.fromkeys(("parameter_declaration", "type_descriptor", "field_declaration"), only_type),
}
