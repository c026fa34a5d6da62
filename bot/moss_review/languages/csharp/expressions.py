"""Lowers C#'s expressions, patterns and statements."""

from tree_sitter import Node

from moss_review.languages import handlers
from moss_review.languages.blocks import BlockLowering
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.nominal import lowering as nominal
from moss_review.languages.nominal.lowering import NominalLowering, children_of, descendants_of
from moss_review.model.facts import OPAQUE, ExprId, Role, Shape, Shaped, Subscript

QUERY_CLAUSES = ("from_clause", "let_clause", "join_clause", "join_into_clause", "query_expression")


def initial_value(node: Node) -> Node | None:
    return _last(node) if children_of(node, "=") else None


def _last(node: Node) -> Node:
    """To the grammar `this` is a keyword, and no operand."""
    return [node, *(child for child in node.children if not child.is_extra)][-1]


def return_statement(state: NominalLowering, node: Node) -> None:
    if children_of(node, "this"):
        state.current.results.append(state.receiver())
    else:
        handlers.return_statement(state, node)


def call_with(state: NominalLowering, node: Node, target: ExprId, listed: Node | None) -> ExprId:
    """A named argument before a positional one stands in its own position."""
    arguments, keywords = list[ExprId](), dict[str, ExprId]()
    for part in children_of(listed, "argument", "attribute_argument"):
        value = state.read(_last(part))
        if name := part.child_by_field_name("name"):
            keywords[text_of(name).lstrip("@")] = value
        else:
            arguments, keywords = [*arguments, *keywords.values(), value], {}
    is_conditional = listed is not None and b"#if" in (listed.text or b"")
    return state.call(node, OPAQUE if is_conditional else target, arguments, keywords)


def _bare(state: NominalLowering, name: Node) -> Node:
    """A name without its type arguments."""
    for given in descendants_of(name, "type_argument_list"):
        state.annotation(given)
    return operands(name)[0] if name.type == "generic_name" else name


def invocation(state: NominalLowering, node: Node) -> ExprId:
    function, listed = node.child_by_field_name("function") or node, node.child_by_field_name("arguments")
    if function.text == b"nameof":
        state.value(listed)
        return OPAQUE
    return call_with(state, node, state.read(_bare(state, function)), listed)


def generic_name(state: NominalLowering, node: Node) -> ExprId:
    return _with_arguments(state, state.name(operands(node)[0]), node)


def _with_arguments(state: NominalLowering, named: ExprId, name: Node) -> ExprId:
    given = [state.annotation(part) for listed in children_of(name, "type_argument_list") for part in operands(listed)]
    return state.add(Subscript(named, given)) if name.type == "generic_name" else named


def qualified_name(state: NominalLowering, node: Node) -> ExprId:
    owner, name = state.field(node, "qualifier"), node.child_by_field_name("name") or node
    return _with_arguments(state, state.member(owner, text_of(name).partition("<")[0], name), name)


def member_access(state: NominalLowering, node: Node) -> ExprId:
    if node.type == "member_access_expression":
        owner = state.read(node.children[0])
    else:
        access = node.parent
        while access and (
            access.type != "conditional_access_expression" or access.children[0].end_byte > node.start_byte
        ):
            access = access.parent
        owner = state.tested.get(access.id, OPAQUE) if access else OPAQUE
    name = _bare(state, node.child_by_field_name("name") or node)
    return state.member(owner, text_of(name), name)


def conditional_access(state: NominalLowering, node: Node) -> ExprId:
    state.tested[node.id] = state.field(node, "condition")
    return state.value(operands(node)[-1])


def expecting(state: NominalLowering, declared: ExprId, node: Node | None) -> ExprId:
    """A value whose type is given by its place, as that of `new(...)` is."""
    return creation(state, node, declared) if node and node.type.startswith("implicit_object") else state.value(node)


def creation(state: NominalLowering, node: Node, declared: ExprId = OPAQUE) -> ExprId:
    made = state.annotation(node.child_by_field_name("type")) or declared
    target = OPAQUE if isinstance(state.expressions[made], Shaped) else state.construct(made, node)
    result = call_with(state, node, target, next(iter(children_of(node, "argument_list")), None))
    for listed in children_of(node, "initializer_expression"):
        initialiser(state, listed, state.typed(made, OPAQUE))
    return state.typed(made, result) if isinstance(state.expressions[made], Subscript) else result


def initialiser(state: NominalLowering, node: Node, owner: ExprId = OPAQUE) -> None:
    for part in operands(node):
        left = part.child_by_field_name("left") if part.type == "assignment_expression" else None
        if left and left.type == "identifier":
            state.member(owner, text_of(left), left, Role.WRITTEN)
            state.field(part, "right")
        else:
            state.value(part)


def labelled(state: NominalLowering, node: Node) -> None:
    """Its parts may start with the name of a member, which belongs to a type that we do not know."""
    for part in operands(node):
        if part.next_sibling and part.next_sibling.type in ("=", ":"):
            for word in text_of(part).split("."):
                state.member(OPAQUE, word, part)
        else:
            state.value(part)


def variables(state: NominalLowering, node: Node) -> None:
    declared = state.declared_type(node.child_by_field_name("type"))
    for declarator in children_of(node, "variable_declarator"):
        state.local(
            declarator.child_by_field_name("name"), declared, expecting(state, declared, initial_value(declarator))
        )
        for names in children_of(declarator, "tuple_pattern"):
            state.value(names)


def declaring(state: NominalLowering, node: Node) -> None:
    """A pattern or the like, which may have a type, names and inner patterns."""
    written, names = node.child_by_field_name("type"), node.children_by_field_name("name")
    declared = state.declared_type(written)
    for part in operands(node):
        if part in names:
            state.local(part, declared)
        elif part != written:
            state.value(part)


def query(state: NominalLowering, node: Node) -> None:
    for part in operands(node):
        before = part.prev_sibling.type if part.prev_sibling else ""
        if part.type == "identifier" and before in ("from", "let", "join", "into"):
            state.local(part, OPAQUE)
        else:
            state.value(part)


def tested_type(state: NominalLowering, node: Node) -> ExprId:
    state.field(node, "left")
    declared = state.annotation(node.child_by_field_name("right"))
    return state.typed(declared, OPAQUE) if node.type == "as_expression" else OPAQUE


def element_access(state: NominalLowering, node: Node) -> ExprId:
    owner = state.mark(state.field(node, "expression"), Role.INDEXED)
    state.field(node, "subscript")
    is_slice = b".." in ((node.child_by_field_name("subscript") or node).text or b"")
    return owner if is_slice else state.add(Subscript(owner, []))


def array_type(state: NominalLowering, node: Node) -> ExprId:
    state.read(node.child_by_field_name("rank"))
    return state.add(Shaped(Shape.SEQUENCE, [state.annotation(node.child_by_field_name("type"))]))


HANDLERS = {
    **nominal.HANDLERS,
    "comment": BlockLowering.comment,
    "predefined_type": BlockLowering.type_name,
    "base": lambda state, node: state.receiver(inherited=True),
    "return_statement": return_statement,
    "generic_name": generic_name,
    "qualified_name": qualified_name,
    "alias_qualified_name": lambda state, node: state.field(node, "name"),
    "invocation_expression": invocation,
    "conditional_access_expression": conditional_access,
    "initializer_expression": initialiser,
    "variable_declaration": variables,
    "element_access_expression": element_access,
    "await_expression": handlers.awaited,
    "conditional_expression": handlers.ternary,
    "anonymous_method_expression": nominal.lambda_expression,
    "throw_expression": handlers.throw_statement,
    "array_type": array_type,
    "tuple_element": lambda state, node: state.field(node, "type"),
    "foreach_statement": lambda state, node: nominal.for_each(
        state, node, node.child_by_field_name("left"), node.child_by_field_name("right")
    ),
    "integer_literal": handlers.literal("int"),
    "boolean_literal": lambda state, node: handlers.literal("bool", node.text == b"true")(state, node),
    **dict.fromkeys(("member_access_expression", "member_binding_expression"), member_access),
    **dict.fromkeys(("object_creation_expression", "implicit_object_creation_expression"), creation),
    **dict.fromkeys(("anonymous_object_creation_expression", "subpattern", "with_initializer", "argument"), labelled),
    **dict.fromkeys(
        """declaration_expression declaration_pattern recursive_pattern var_pattern list_pattern catch_declaration
        tuple_pattern parenthesized_variable_designation""".split(),
        declaring,
    ),
    **dict.fromkeys(QUERY_CLAUSES, query),
    **dict.fromkeys(("as_expression", "is_expression"), tested_type),
    **dict.fromkeys(
        ("typeof_expression", "default_expression", "sizeof_expression", "type_pattern"), nominal.named_type
    ),
    **dict.fromkeys(
        ("nullable_type", "ref_type", "arrow_expression_clause", "postfix_unary_expression"), handlers.inner
    ),
    **dict.fromkeys(("using_statement", "fixed_statement", "switch_body", "switch_expression_arm"), handlers.block),
    **dict.fromkeys(
        ("preproc_if", "preproc_pragma", "preproc_define", "goto_statement", "extern_alias_directive"), handlers.ignore
    ),
}
