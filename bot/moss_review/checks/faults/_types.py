"""Reads the types that ty names, and says how far they can be trusted.

A type is *evident* if it follows from literals and the standard library alone. Any other rests on an annotation,
which may be wrong or stand for a subclass, and so is no proof.
"""

import sys
from typing import TYPE_CHECKING

from moss_review.checks.faults._site import Site
from moss_review.model.facts import Kind, Trait
from moss_review.model.prose import code

if TYPE_CHECKING:
    from moss_review.flow.control import ControlFlow
    from moss_review.flow.tree import FlowNode

BUILTIN_TYPES = {each.__name__: each for each in (str, bytes, int, float, bool, list, dict, set, frozenset, tuple)}
LIBRARY_TYPES = frozenset(
    """Path PurePath datetime date time timedelta Match Pattern Decimal UUID deque defaultdict Counter dict_keys
    dict_values dict_items map filter zip range GeneratorType ParseResult CompletedProcess""".split()
)
"""Classes of the standard library that are seldom extended, and seldom declared for something else."""
COROUTINE, FUNCTION, METHOD = "CoroutineType", "function", "method"
OR_THE_TYPE = " If this line is right, a declared type is wrong."
DEEPEST = 4


def class_name(type: str) -> str:
    """`list` for `list[int]`. Empty for a union, or for whatever else is no single class."""
    if type.startswith(("def ", "bound method ")) and ") | (" not in type:
        return FUNCTION if type.startswith("def ") else METHOD
    depth = 0
    for character in type:
        depth += (character == "[") - (character == "]")
        if depth == 0 and not (character.isalnum() or character in "_]"):
            return ""
    return type.partition("[")[0]


def alternatives(type: str) -> list[str]:
    """The members of a union."""
    parts = [""]
    for piece in type.split(" | "):
        is_open = parts[-1].count("[") + parts[-1].count("(") > parts[-1].count("]") + parts[-1].count(")")
        parts[-1:] = [f"{parts[-1]} | {piece}"] if is_open else [parts[-1], piece]
    return parts[1:]


def is_plain(type: str) -> bool:
    """Whether it is one type whose members and operators are fixed."""
    return class_name(type) in (*BUILTIN_TYPES, *LIBRARY_TYPES, FUNCTION, METHOD)


def described(type: str) -> str:
    name = class_name(type)
    return f"a {name} that was not called" if name in (FUNCTION, METHOD) else code(name)


def is_standard(name: str) -> bool:
    """Whether a dotted name starts in the standard library, or is a builtin."""
    import builtins

    top = name.partition(".")[0].removesuffix("()")
    return top in sys.stdlib_module_names or hasattr(builtins, top)


def is_evident(flow: "ControlFlow", node: "FlowNode", depth: int = DEEPEST) -> bool:
    from moss_review.flow import tree

    match node:
        case _ if not depth:
            return False
        case tree.TextExpr() | tree.TemplateExpr() | tree.LiteralExpr() | tree.OtherExpr("bytes"):
            return True
        case tree.SequenceExpr() | tree.MappingExpr() | tree.ComprehensionExpr():
            return True
        case tree.BinaryExpr(left, _, right) | tree.CompareExpr(left, _, right):
            return is_evident(flow, left, depth - 1) and is_evident(flow, right, depth - 1)
        case tree.CallExpr(target):
            # These hand back what they are given, or what its annotation says.
            passes_on = flow.qualified_name(node) in ("typing.cast", "next", "min", "max", "sum", "copy.copy")
            is_element = isinstance(target, tree.MemberExpr) and target.name in ("get", "pop", "setdefault")
            return not passes_on and not is_element and is_evident(flow, target, depth)
        case tree.MemberExpr(owner):
            return is_evident(flow, owner, depth)
        case tree.NameExpr(name) if flow.symbol.is_callable and name in flow.symbol.definition.bindings:
            given = [each for each in flow.nodes if isinstance(each, tree.AssignExpr) and tree.path_of(each) == (name,)]
            is_only_source = len(given) == len(flow.symbol.definition.bindings[name])
            return is_only_source and all(
                not each.annotation and is_evident(flow, each.value, depth - 1) for each in given
            )
        case tree.NameExpr():
            found = flow.qualified_name(node)
            return bool(found) and is_standard(found) and not flow.lookup(node).symbols
    return False


def rests_on_a_default(site: Site, node: "FlowNode") -> bool:
    """Whether ty took the type from a value that a subclass, a loader or a caller is free to replace."""
    from moss_review.flow import tree

    if not site.flow or _reads_a_replaced_element(site.flow, node) or _reads_a_fallback(site.flow, node):
        return True
    names = [part for part in tree.walk(node) if isinstance(part, tree.NameExpr | tree.MemberExpr)]
    return any(
        (symbol.kind is Kind.FIELD and not symbol.definition.annotation and not _is_set_once(site, symbol.name))
        or (symbol.is_callable and symbol.is_unimplemented and not symbol.definition.annotation)
        or (symbol.has(Trait.PROPERTY) and not symbol.definition.annotation)
        for part in names
        for symbol in site.flow.lookup(part).symbols
    )


def _reads_a_fallback(flow: "ControlFlow", node: "FlowNode") -> bool:
    """Of `getattr(self, "cache", ())`, ty knows only the type of the fallback."""
    from moss_review.flow import tree

    parts = list(tree.walk(node))
    read = {tree.path_of(part) for part in parts if isinstance(part, tree.NameExpr)}
    given = [each.value for each in flow.nodes if isinstance(each, tree.AssignExpr) and tree.path_of(each) in read]
    return any(isinstance(each, tree.CallExpr) and flow.qualified_name(each) == "getattr" for each in parts + given)


def _reads_a_replaced_element(flow: "ControlFlow", node: "FlowNode") -> bool:
    """After `cells[i] = int(cells[i])`, ty still takes each of the cells for text."""
    from moss_review.flow import tree

    read = {tree.path_of(part.owner) for part in tree.walk(node) if isinstance(part, tree.IndexExpr)}
    for each in flow.nodes if read else ():
        match each:
            case tree.AssignExpr(tree.IndexExpr(owner)) | tree.CallExpr(tree.MemberExpr(owner, "update")):
                # An assignment cannot excuse what it reads itself.
                is_apart = each.end <= node.start or node.end <= each.start
                if is_apart and tree.path_of(owner) and tree.path_of(owner) in read:
                    return True
    return False


def _is_set_once(site: Site, name: str) -> bool:
    """Whether only one method gives instances this field, and nothing else in the repository assigns the name."""
    from moss_review.model.facts import Role
    from moss_review.resolve.references import nominated

    files = site.head.load(nominated(site.head, site.file, name)[:30])
    in_classes = any(each.name == name and not each.has(Trait.ASSIGNED) for file in files for each in file.symbols)
    writes = [each for file in files for _, each in file.references_to(name) if each.role is Role.WRITTEN]
    return not in_classes and len(writes) <= 1
