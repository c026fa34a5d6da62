"""Lowers imports and exports, in the manner of ECMAScript and of CommonJS."""

import re

from tree_sitter import Node

from moss_review.languages.javascript.functions import define_entry, function_in, lower_function, lower_object
from moss_review.languages.javascript.state import DEFAULT, FUNCTIONS, ScriptState, key_name
from moss_review.languages.lowering import operands, text_of
from moss_review.model.facts import MODULE, Defined, ExprId, Kind, Name, Reference, Role, Trait

COMMON_EXPORT = re.compile(r"(?:module\.)?exports\.([\w$]+)|module\.exports|exports")


def _specifiers(clause: Node) -> list[tuple[str, str, Node]]:
    """Each name with the name that it gets."""
    names = [(key_name(part.child_by_field_name("name")), part) for part in operands(clause)]
    return [(name, key_name(part.child_by_field_name("alias")) or name, part) for name, part in names]


def import_statement(state: ScriptState, node: Node) -> None:
    state.offer()
    clause = operands(node)[0]
    source = key_name(node.child_by_field_name("source") or clause.child_by_field_name("source"))
    if clause.type == "import_require_clause":
        state.hoist(text_of(clause.named_children[0]), required(state, source, node))
        return
    if clause.type != "import_clause":
        state.imported(source, "", node)
        return
    for part in operands(clause):
        if part.type == "identifier":
            names = [(DEFAULT, text_of(part))]
        elif part.type == "namespace_import":
            names = [("", text_of(part.named_children[-1]))]
        else:
            names = [(name, alias) for name, alias, _ in _specifiers(part)]
        for name, alias in names:
            state.hoist(alias, state.imported(source, name, node))
            state.restrict(alias, is_constant=True)


def required(state: ScriptState, source: str, node: Node) -> ExprId:
    """What `require` gives: the module, or the value that it has put in its own place."""
    state.mentions.setdefault(DEFAULT, []).append(state.position)
    return state.imported(source, "", node, Role.READ)


def export_statement(state: ScriptState, node: Node) -> None:
    keywords = {part.type for part in node.children}
    if state.scope != MODULE or len(state.blocks) > 1:
        state.wrapper = node
        state.visit_children(node)
        state.wrapper = None
    elif declaration := node.child_by_field_name("declaration"):
        _declaration(state, node, declaration, is_default="default" in keywords)
    elif "default" in keywords or "=" in keywords:
        _default(state, operands(node)[-1], node, replaces="=" in keywords)
    else:
        _listed(state, node, key_name(node.child_by_field_name("source")))


def _declaration(state: ScriptState, node: Node, declaration: Node, *, is_default: bool) -> None:
    first, state.wrapper = len(state.definitions), node
    state.value(declaration)
    state.wrapper = None
    names = [each.name for each in state.definitions[first:] if each.parent == MODULE and each.name[:1] != "<"]
    if is_default and (name := declaration.child_by_field_name("name")):
        state.pass_on(DEFAULT, state.name(name))
    else:
        state.offer(*names)


def _default(state: ScriptState, value: Node, whole: Node, *, replaces: bool) -> None:
    if replaces:
        state.current.traits |= {Trait.ASSIGNED, Trait.OPEN}
    is_function = value.type in FUNCTIONS
    if is_function or (value.type == "object" and any(map(function_in, value.named_children))):
        index = state.define(DEFAULT, Kind.FUNCTION if is_function else Kind.CONSTANT, whole)
        state.definitions[index].traits.add(Trait.REGISTERED)
        (lower_function if is_function else lower_object)(state, value, index)
        state.offer(DEFAULT)
        state.hoist_definition(index)
    else:
        state.pass_on(DEFAULT, state.value(value))


def _listed(state: ScriptState, node: Node, source: str) -> None:
    state.offer()
    clause = operands(node)[0]
    if clause.type == "namespace_export":
        state.pass_on(key_name(clause.named_children[-1]), state.imported(source, "", node, Role.EXPORTED))
    elif clause.type == "export_clause":
        for name, alias, part in _specifiers(clause):
            # The grammar has no named node for `default`.
            own = part.child_by_field_name("name") or part.children[0]
            state.pass_on(alias, state.imported(source, name, node, Role.EXPORTED) if source else state.name(own))
    elif source:
        state.wildcards.append(state.imported(source, "", node))


def common_export(state: ScriptState, node: Node, left: Node, right: Node) -> bool:
    """Lowers an assignment to `exports` or one of its members, and says whether it was one."""
    if not state.is_at_top or state.scope != MODULE or not (found := COMMON_EXPORT.fullmatch(text_of(left))):
        return False
    if found[1] and right.type in FUNCTIONS:
        index = state.define(found[1], Kind.FUNCTION, node)
        lower_function(state, right, index)
        state.offer(found[1])
        state.declare_member(MODULE, found[1], state.add(Defined(index)), index)
    elif found[1]:
        state.pass_on(found[1], state.value(right))
    elif right.type == "object":
        for entry in right.named_children:
            _common_entry(state, entry)
    else:
        _default(state, right, node, replaces=True)
    return True


def _common_entry(state: ScriptState, entry: Node) -> None:
    key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
    if key.type in ("spread_element", "computed_property_name"):
        state.current.traits.add(Trait.OPEN)
        state.value(entry)
    elif function := function_in(entry):
        index = define_entry(state, entry, function, Kind.FUNCTION)
        state.offer(key_name(key))
        state.declare_member(MODULE, key_name(key), state.add(Defined(index)), index)
    elif not entry.is_extra:
        state.pass_on(key_name(key), state.value(entry))


def close_module(state: ScriptState) -> None:
    """Binds what the file passes on, and marks as private what it keeps to itself."""
    for name, value in state.passed_on:
        source = state.expressions[value]
        if not (isinstance(source, Name) and source.name == name):
            state.declare_member(MODULE, name, value, None)
    if "exports" in state.mentions and isinstance(state.expressions[state.mentions["exports"][0]], Reference):
        state.current.traits.add(Trait.OPEN)
    if state.exports is None and not state.imports:
        return
    offered = {*(state.exports or ()), *(state.name_of(value) for _, value in state.passed_on)}
    for definition in state.definitions[1:]:
        if definition.parent == MODULE and definition.name not in offered and definition.kind is not Kind.METHOD:
            definition.traits.add(Trait.PRIVATE)


HANDLERS = {"import_statement": import_statement, "export_statement": export_statement}
