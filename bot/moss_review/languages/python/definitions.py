"""Lowers Python's functions, lambdas and classes."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from moss_review.languages.lowering import WORD, operands, text_of
from moss_review.languages.python.expressions import string_content
from moss_review.languages.python.state import PythonState
from moss_review.languages.python.statements import always_exits
from moss_review.model.facts import (
    OPAQUE,
    Call,
    Collection,
    Defined,
    Definition,
    ExprId,
    Injected,
    Kind,
    Parameter,
    Passing,
    Receiver,
    Role,
    Subscript,
    Text,
    Trait,
)

DECORATOR_TRAITS = {
    "staticmethod": Trait.STATIC,
    "classmethod": Trait.CLASS_METHOD,
    "abstractmethod": Trait.ABSTRACT,
    "overload": Trait.OVERLOAD,
    "setter": Trait.ACCESSOR,
    "deleter": Trait.ACCESSOR,
    "reify": Trait.PROPERTY,
}
METHOD_TRAITS = {
    "__init__": {Trait.CONSTRUCTOR},
    "__new__": {Trait.CONSTRUCTOR, Trait.STATIC},
    "__init_subclass__": {Trait.CLASS_METHOD},
    "__class_getitem__": {Trait.CLASS_METHOD},
}
SPLATS = {"list_splat_pattern": Passing.REST, "dictionary_splat_pattern": Passing.KEYWORD_REST}
EMPTY_STATEMENT = re.compile(rb"pass$|\.\.\.$|raise NotImplemented")
SIGNATURE_COMMENT = re.compile(r"#\s*type:\s*\((.*)\)\s*->([^#]+)")


def docstring_node(body: Node | None) -> Node | None:
    first = body.named_child(0) if body and body.named_child_count else None
    if first and first.is_extra:
        first = next(iter(operands(body)), None)
    inner = first.named_child(0) if first and first.type == "expression_statement" else None
    return first if inner and inner.type in ("string", "concatenated_string") else None


def lower_body(state: PythonState, body: Node | None) -> None:
    if doc := docstring_node(body):
        state.current.doc = string_content(doc.named_children[0])
    for statement in body.named_children if body else ():
        if statement != doc:
            state.value(statement)


def definition(state: PythonState, whole: Node) -> None:
    node = whole.child_by_field_name("definition") or whole
    if not (name := node.child_by_field_name("name")):
        state.visit_children(whole)
        return
    is_class = node.type == "class_definition"
    function_kind = Kind.METHOD if state.current.kind is Kind.CLASS else Kind.FUNCTION
    kind = Kind.CLASS if is_class else function_kind
    index = state.define(text_of(name), kind, whole, name)
    defined = state.definitions[index]
    for decorator in (part for part in whole.named_children if part.type == "decorator"):
        defined.decorators.append(state.mark(state.value(decorator.named_child(0)), Role.DECORATOR))
    _bind_type_parameters(state, node.child_by_field_name("type_parameters"))
    (_class if is_class else _function)(state, node, index)
    if Trait.ACCESSOR not in defined.traits:
        state.bind_definition(index)


def _bind_type_parameters(state: PythonState, node: Node | None) -> None:
    for parameter in operands(node):
        if name := WORD.search(text_of(parameter)):
            state.bind(name[0], OPAQUE)
            state.annotation(parameter)


def _class(state: PythonState, node: Node, index: int) -> None:
    cls, header = state.definitions[index], node.child_by_field_name("superclasses")
    for part in operands(header):
        if part.type == "keyword_argument":
            cls.options[text_of(part.children[0])] = state.field(part, "value")
            continue
        base = state.value(part)
        base = generic.owner if isinstance(generic := state.expressions[base], Subscript) else base
        if (named := state.placed(base)) and not isinstance(named, Call):
            named.role, named.context = Role.BASE, index
        cls.bases.append(base)
    if any(state.name_of(base) == "Protocol" for base in cls.bases):
        cls.traits.add(Trait.INTERFACE)
    with state.inside(index):
        lower_body(state, node.child_by_field_name("body"))


def _function(state: PythonState, node: Node, index: int) -> None:
    function, body = state.definitions[index], node.child_by_field_name("body")
    function.traits = _traits(state, function, node, body)
    parameters = _parameters(state, node.child_by_field_name("parameters"))
    function.annotation = state.annotation(node.child_by_field_name("return_type"))
    parameters = _apply_signature_comment(state, node, function, parameters)
    has_receiver = function.kind is Kind.METHOD and Trait.STATIC not in function.traits
    injected = _injected_names(state, function, parameters)
    with state.inside(index):
        for position, parameter in enumerate(parameters):
            value = OPAQUE
            if has_receiver and position == 0 and parameter.passing <= Passing.EITHER:
                value = state.add(Receiver(index))
            elif parameter.name in injected:
                place = state.scope, function.line, function.line
                value = state.mention(parameter.name, Injected(*place, Role.READ, 0, "", parameter.name))
            state.bind_parameter(parameter, value)
        lower_body(state, body)


def _is_inline_test(function: Definition, node: Node) -> bool:
    """A module may keep its own tests under `if "pytest" in sys.modules`."""
    if function.kind is not Kind.FUNCTION or not function.name.startswith("test"):
        return False
    outer = node.parent
    while outer and outer.type in ("decorated_definition", "block"):
        outer = outer.parent
    condition = outer.child_by_field_name("condition") if outer else None
    return condition is not None and '"pytest"' in text_of(condition).replace("'", '"')


def _traits(state: PythonState, function: Definition, node: Node, body: Node | None) -> set[Trait]:
    names = [state.name_of(decorator) for decorator in function.decorators]
    traits = {DECORATOR_TRAITS[name] for name in names if name in DECORATOR_TRAITS}
    if any(name.lower().endswith("property") for name in names):
        traits.add(Trait.PROPERTY)
    if function.kind is Kind.METHOD:
        traits |= METHOD_TRAITS.get(function.name, set())
    if _is_inline_test(function, node):
        traits.add(Trait.TEST_ONLY)
    if node.children[0].type == "async":
        traits.add(Trait.ASYNC)
    if not always_exits(body):
        traits.add(Trait.FALLS_THROUGH)
    if _is_stub(body):
        traits.add(Trait.STUB)
    return traits


def _is_stub(body: Node | None) -> bool:
    statements = operands(body)
    if len(statements) > 2:
        return False
    statements = statements[bool(docstring_node(body)) :]
    return len(statements) <= 1 and all(EMPTY_STATEMENT.match(part.text or b"") for part in statements)


def _parameters(state: PythonState, node: Node | None) -> list[Parameter]:
    parameters: list[Parameter] = []
    passing = Passing.EITHER
    for part in operands(node):
        if part.type == "positional_separator":
            parameters = [replace(parameter, passing=Passing.POSITION) for parameter in parameters]
            continue
        name = part.named_children[0] if part.type.endswith("_parameter") else part
        splat = SPLATS.get(name.type)
        if part.type != "keyword_separator":
            annotation = state.annotation(part.child_by_field_name("type"))
            default = part.child_by_field_name("value")
            parameters.append(
                Parameter(
                    text_of(name).lstrip("* "),
                    passing if splat is None else splat,
                    optional=default is not None or splat is not None,
                    annotation=annotation if splat is None else OPAQUE,
                    default=state.value(default),
                )
            )
        if part.type == "keyword_separator" or splat is Passing.REST:
            passing = Passing.KEYWORD
    return parameters


def _apply_signature_comment(
    state: PythonState, node: Node, function: Definition, parameters: list[Parameter]
) -> list[Parameter]:
    if not state.has_type_comments:
        return parameters
    comment = next((part for part in node.named_children if part.type == "comment"), None)
    if not comment or not (found := SIGNATURE_COMMENT.match(text_of(comment))):
        return parameters
    function.annotation = state.quoted_type(found[2], comment)
    listed = state.expressions[state.quoted_type(f"[{found[1]}]", comment)]
    types = listed.items if isinstance(listed, Collection) else []
    # The comment may leave out the receiver, so it is matched from the end.
    types = [OPAQUE] * (len(parameters) - len(types)) + types
    return [
        replace(parameter, annotation=annotation) if parameter.passing < Passing.REST else parameter
        for parameter, annotation in zip(parameters, types, strict=False)
    ]


def _injected_names(state: PythonState, function: Definition, parameters: list[Parameter]) -> set[str]:
    """The parameters of a test or a fixture that pytest fills with fixtures."""
    decorators = [state.name_of(decorator) for decorator in function.decorators]
    if not function.name.startswith("test") and "fixture" not in decorators:
        return set()
    names = {parameter.name for parameter in parameters if not parameter.optional}
    for decorator in [*function.decorators, *state.current.decorators]:
        made = state.expressions[decorator]
        if state.name_of(decorator) == "parametrize" and isinstance(made, Call) and "indirect" not in made.keywords:
            for given in made.arguments[:1]:
                listed = state.expressions[given]
                for item in listed.items if isinstance(listed, Collection) else [given]:
                    if isinstance(text := state.expressions[item], Text):
                        names -= set(WORD.findall(text.value))
    return names


def lambda_expression(state: PythonState, node: Node) -> ExprId:
    index = state.define("<lambda>", Kind.LAMBDA, node)
    parameters = _parameters(state, node.child_by_field_name("parameters"))
    with state.inside(index) as function:
        for parameter in parameters:
            state.bind_parameter(parameter)
        function.results.append(state.mark(state.field(node, "body"), Role.RETURNED))
    return state.add(Defined(index))


HANDLERS = {
    "decorated_definition": definition,
    "function_definition": definition,
    "class_definition": definition,
    "lambda": lambda_expression,
}
