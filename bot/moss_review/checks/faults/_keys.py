"""Matches the keys that a dictionary is made with against those that are looked up in it.

A *maker* is a function that returns a dictionary, or a constant that holds one. A dictionary is *closed* while every
mention of it only reads it, so that it has no keys but those of its maker.
"""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.checks.faults._edited import flow_around, is_caught, place_of
from moss_review.flow import tree
from moss_review.flow.body import spelling
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.null_paths import parameter_for
from moss_review.flow.tree import FlowNode
from moss_review.graph.graph import graph_of
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, ExprId, Kind, Role, Trait
from moss_review.model.links import Certainty, Link, LinkKind
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

READING_METHODS = ("get", "items", "keys", "values")
LOOKUP_ERRORS = ("KeyError", "LookupError")
SMALLEST_TABLE = 3


class KeyRead(Struct, frozen=True):
    flow: ControlFlow
    node: FlowNode
    key: FlowNode
    raises: bool
    """False for `get`."""


def reads_of_lost_keys(review: Review, old: Symbol, new: Symbol) -> Iterator[Claim]:
    before, after = _keys_made(review.base, old), _keys_made(review.head, new)
    if before is None or after is None or not (lost := before - after):
        return
    if new.is_member and (not new.is_callable or review.head.inheritance.overrides(new)):
        return
    found = [_reads_at(review.head, link, new) for link in _uses(review.head, new)]
    # Each call has a dictionary of its own, but all the users of a constant share one.
    if not new.is_callable and None in found:
        return
    for read in (read for reads in found for read in reads or ()):
        if isinstance(read.key, tree.TextExpr) and read.key.value in lost and not _is_ready_for_absence(read):
            key, gained = read.key.value, sorted(after - before)
            cause = f"{code(new.name)} no longer has the key {code(key)}"
            if len(lost) == len(gained) == 1:
                cause = f"{code(new.name)} now has the key {code(gained[0])} in place of {code(key)}"
            message = f"{cause}, but this still reads it{'' if read.raises else ', and always gets the default'}."
            evidence = [Evidence(new.path, new.line, "the dictionary is made here")]
            severity = Severity.CRITICAL if read.raises else Severity.WARNING
            place = place_of(read.flow, read.node)
            yield Claim(place, read.flow.symbol.qualified, message, evidence, cause, severity, fault=f"key:{key}")


def _uses(head: Codebase, symbol: Symbol) -> list[Link]:
    links = graph_of(head).links_to(symbol, down_to=Certainty.CERTAIN)
    return [link for link in links if link.kind is not LinkKind.IMPORT and link.file.language == "python"]


def _keys_made(side: Codebase, maker: Symbol) -> set[str] | None:
    """None unless all are known."""
    is_decorated = len(maker.definition.decorators) > maker.has(Trait.STATIC, Trait.CLASS_METHOD, Trait.PROPERTY)
    is_plain = not is_decorated and not maker.has(Trait.GENERATOR) and len(maker.file.named[maker.qualified]) == 1
    flow = control_flow(side, maker) if is_plain else None
    if not flow:
        return None
    if not maker.is_callable:
        return next((written_keys(flow, node.value) for node in flow.nodes if isinstance(node, tree.AssignExpr)), None)
    keys: set[str] = set()
    for value in (node.value for node in flow.nodes if isinstance(node, tree.ReturnStmt)):
        if value is None or tree.is_null(value):
            continue
        given = _keys_of_variable(flow, value.name) if isinstance(value, tree.NameExpr) else written_keys(flow, value)
        if given is None:
            return None
        keys |= given
    return keys or None


def written_keys(flow: ControlFlow, node: FlowNode) -> set[str] | None:
    """Those of a literal dictionary, if each is a plain string."""
    if isinstance(node, tree.CallExpr) and not node.arguments and flow.qualified_name(node) == "dict":
        return set(node.keywords)
    if not isinstance(node, tree.MappingExpr):
        return None
    keys = [entry.key if isinstance(entry, tree.PairExpr) else entry for entry in node.entries]
    texts = [key.value for key in keys if isinstance(key, tree.TextExpr)]
    return set(texts) if len(texts) == len(keys) else None


def _keys_of_variable(flow: ControlFlow, name: str) -> set[str] | None:
    """Of a local dictionary that is only filled under written keys, and returned."""
    if not _is_plain_local(flow, name) or any(each.name == name for each in flow.tree.parameters):
        return None
    keys: set[str] = set()
    parents = _parents(flow)
    for node in _mentions(flow, name):
        match parents.get(node):
            case tree.AssignExpr(target, value, "") if target is node and written_keys(flow, value) is not None:
                keys |= written_keys(flow, value) or set()
            case tree.IndexExpr(_, tree.TextExpr(key)):
                keys.add(key)
            case tree.ReturnStmt():
                pass
            case _:
                return None
    return keys


def _is_plain_local(flow: ControlFlow, name: str) -> bool:
    """Whether it is a function's own variable, which no inner function mentions."""
    function = flow.symbol
    mentions = [each for index, each in flow.file.references_to(name) if index in function.expressions]
    is_own = function.is_callable and name in function.definition.bindings
    return is_own and all(each.scope == function.index for each in mentions)


def _mentions(flow: ControlFlow, name: str) -> list[FlowNode]:
    return [node for node in flow.nodes if isinstance(node, tree.NameExpr) and node.name == name]


def _parents(flow: ControlFlow) -> dict[FlowNode, FlowNode]:
    return {child: node for node in flow.nodes for child in node.children()}


def _reads_at(head: Codebase, link: Link, maker: Symbol) -> list[KeyRead] | None:
    """The lookups in the dictionary that a use of its maker gives. None if that may gain keys there."""
    mention = link.mention
    flow = flow_around(head, link.file, mention) if mention else None
    if not flow:
        return None
    if maker.is_callable and not maker.has(Trait.PROPERTY):
        nodes: list[FlowNode] = [node for node in [link.call and flow.node_of(link.call)] if node]
    else:
        named = [node for node in flow.nodes if isinstance(node, tree.NameExpr | tree.MemberExpr)]
        nodes = [node for node in named if node.end_line == link.place.end_line and flow.fact(node) == link.expr]
        if not nodes:
            # Another mention on the same line stands for this one.
            return []
    return _reads_of(flow, nodes, depth=1)


def _reads_of(flow: ControlFlow, nodes: list[FlowNode], depth: int) -> list[KeyRead] | None:
    parents, reads = _parents(flow), list[KeyRead]()
    for node in nodes:
        parent = parents.get(node)
        outer = parents.get(parent) if parent else None
        further: list[KeyRead] | None = []
        match parent:
            case tree.IndexExpr(owner, key) if owner is node:
                if _is_assigned(parent, parents):
                    return None
                reads.append(KeyRead(flow, parent, key, raises=True))
            case tree.MemberExpr(_, method) if method in READING_METHODS:
                if method == "get" and isinstance(outer, tree.CallExpr) and outer.arguments:
                    reads.append(KeyRead(flow, outer, outer.arguments[0], raises=False))
            case tree.AwaitExpr():
                further = _reads_of(flow, [parent], depth)
            case tree.AssignExpr(tree.NameExpr(name) as target, value, "") if value is node:
                further = _reads_of_variable(flow, name, target, depth)
            case tree.CallExpr() if depth and (taken := parameter_for(flow, parent, node)):
                inner = control_flow(flow.code, taken[0])
                further = _reads_of_variable(inner, taken[1], None, depth - 1) if inner else None
            case tree.CallExpr() if flow.qualified_name(parent) not in ("len", "print", "str", "sorted", "json.dumps"):
                return None
            case tree.AssignExpr() | tree.SequenceExpr() | tree.PairExpr() | tree.MemberExpr():
                return None
        if further is None:
            return None
        reads += further
    return reads


def _reads_of_variable(flow: ControlFlow, name: str, target: FlowNode | None, depth: int) -> list[KeyRead] | None:
    if not _is_plain_local(flow, name):
        return None
    if sum(not binding.stores for binding in flow.symbol.definition.bindings[name]) > 1:
        return None
    return _reads_of(flow, [node for node in _mentions(flow, name) if node is not target], depth)


def _is_assigned(node: FlowNode, parents: dict[FlowNode, FlowNode]) -> bool:
    parent = parents.get(node)
    if isinstance(parent, tree.SequenceExpr):
        return _is_assigned(parent, parents)
    return isinstance(parent, tree.AssignExpr) and parent.target is node and not parent.operator


def _is_ready_for_absence(read: KeyRead) -> bool:
    """Whether the reader tests for the key, catches the error, or tries another key after it."""
    flow = read.flow
    tests = [node for node in flow.nodes if isinstance(node, tree.CompareExpr) and node.operator in ("in", "not in")]
    if any(flow.text(test.left) == flow.text(read.key) for test in tests):
        return True
    if not read.raises:
        # A parameter may stand for other callers' dictionaries too.
        choices = [node for node in flow.nodes if isinstance(node, tree.LogicalExpr) and read.node in node.operands]
        return bool(choices) or any(spelling(read.node) == f"{each.name}.get" for each in flow.tree.parameters)
    conditions = tree.walk(*(each.test for each in flow.conditions_at(read.node) or ()))
    if any(isinstance(each, tree.TextExpr) and flow.text(each) == flow.text(read.key) for each in conditions):
        return True
    inner = next(filter(None, map(flow.fact, tree.walk(read.node))), None)
    return is_caught(flow.file, inner, *LOOKUP_ERRORS)


def incomplete_tables(review: Review, old: Symbol, enum: Symbol) -> Iterator[Claim]:
    members, former = _members(enum), _members(old)
    kept, gained = [name for name in members if name in former], [name for name in members if name not in former]
    if len(kept) < SMALLEST_TABLE or not gained:
        return
    links = [link for link in _uses(review.head, members[kept[0]]) if not review.head.is_test(link.file.path)]
    flows = [flow_around(review.head, link.file, link.mention) for link in links if link.mention]
    for flow in dict.fromkeys(filter(None, flows)):
        for table in (node for node in flow.nodes if isinstance(node, tree.MappingExpr)):
            keys = [entry.key if isinstance(entry, tree.PairExpr) else entry for entry in table.entries]
            named = {symbol for key in keys for symbol in flow.lookup(key).symbols}
            if len(named) != len(keys) or not named.issuperset(members[name] for name in kept):
                continue
            lacking = [name for name in gained if members[name] not in named]
            if lacking and (read := _unguarded_lookup(review.head, flow, table, lacking)):
                names = listed(map(code, lacking))
                message = f"This table had every member of {code(enum.name)}, but lacks the new {names}."
                evidence = [
                    Evidence(read.flow.file.path, read.node.line, "this then raises `KeyError`"),
                    Evidence(enum.path, members[lacking[0]].line, "the new member"),
                ]
                place, fault = place_of(flow, table), f"key:{lacking[0]}"
                yield Claim(place, flow.symbol.qualified, message, evidence, severity=Severity.WARNING, fault=fault)


def _members(enum: Symbol) -> dict[str, Symbol]:
    """An alias of another member is no member of its own, and neither is a descriptor or a `nonmember`."""
    fields = [each for each in enum.children if each.kind is Kind.FIELD and not each.has(Trait.ASSIGNED)]
    names = {each.name for each in fields} | {"nonmember", "property", "staticmethod", "classmethod"}
    return {
        each.name: each
        for each in fields
        if each.definition.results and not each.name.startswith("_")
        if enum.file.name_of(_maker(each)) not in names
    }


def _maker(field: Symbol) -> ExprId:
    """Its value or, if that is a call, what is called."""
    value = field.definition.results[0]
    return call.target if isinstance(call := field.file[value], Call) else value


def _unguarded_lookup(head: Codebase, flow: ControlFlow, table: FlowNode, lacking: list[str]) -> KeyRead | None:
    """A place that indexes the table by a computed key, in code that does not deal with the new members itself."""
    if flow.symbol.is_callable:
        found = [_reads_of(flow, [table], depth=0)]
    else:
        uses = [link for link in _uses(head, flow.symbol) if link.role is not Role.WRITTEN]
        found = [_reads_at(head, link, flow.symbol) for link in uses]
    for read in () if None in found else (read for reads in found for read in reads or ()):
        is_fixed = isinstance(read.key, tree.MemberExpr) and read.key.name.isupper()
        is_handled = any(isinstance(node, tree.MemberExpr) and node.name in lacking for node in read.flow.nodes)
        if read.raises and not (is_fixed or is_handled or _is_ready_for_absence(read)):
            return read
    return None
