"""Finds a promise that stands where its result should, and a function that is tested in place of its result."""

import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.callees import function_called, function_meant, is_overridden, users_of
from moss_review.checks.faults._javascript.scripts import changed_products, is_touched, new_faults, scripts_holding
from moss_review.checks.faults._javascript.uses import Use, Uses
from moss_review.flow import tree
from moss_review.flow.control import control_flow
from moss_review.frameworks.javascript._promises import GIVE_PROMISES, UNLESS_CALLED_BACK
from moss_review.frameworks.support.names import qualified_name
from moss_review.index.index import LARGEST_PARSED
from moss_review.languages.javascript.modules import SUFFIX, NpmPackages
from moss_review.model.claims import Claim
from moss_review.model.facts import MODULE, Call, Defined, ExprId, Member, Name, Receiver, Reference, Role, Shape, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Container, External, Function, is_vague
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import CONSUMING, roles_of
from moss_review.resolve.names import bindings_of

EFFECTS = {
    Use.TESTED: "this tests the promise, which is always true",
    Use.COMPARED: "this compares the promise and not its result",
    Use.OPENED: "this reads from the promise and not from its result",
    Use.COMPUTED: "this computes with the promise and not with its result",
}
SUSPECT_ROLES = CONSUMING | {Role.TESTED, Role.FORMATTED, Role.READ}
PREDICATE_TAKERS = ("filter", "some", "every", "find", "findIndex", "findLast")
SEVERAL_WORDS = re.compile(r"[a-z][A-Z]")
MOST_NAMESAKE_FILES = 30
DEEPEST = 3


def unawaited_promises(review: Review) -> list[Claim]:
    now_async = [
        change.new
        for change in review.changes
        if change.old and change.new and change.new.has(Trait.ASYNC) and not change.old.has(Trait.ASYNC)
        if review.head.language(change.new.file).family == "javascript"
    ]
    names = {symbol.name for symbol in now_async}
    users = [file for symbol in now_async for file in users_of(review.head, symbol)]

    def find(code: Codebase, file: SourceFile) -> Iterator[Claim]:
        for expr, call in file.calls():
            if call.end and (file.name_of(expr) in names or is_touched(review, code, file.symbols[call.scope])):
                yield from _misuses(code, file, expr, call)
                yield from _unawaited_callbacks(code, file, call)

    return new_faults(review, [*changed_products(review), *users], find)


def _misuses(code: Codebase, file: SourceFile, expr: ExprId, call: Call) -> Iterator[Claim]:
    name = file.name_of(expr)
    if call.role not in SUSPECT_ROLES or name in ("", "then", "catch", "finally"):
        return
    is_certain = _gives_promise(code, file, call, DEEPEST)
    if not is_certain and (function_meant(code, file, call) or not _has_unknown_receiver(code, file, call)):
        return
    uses = Uses.around(code, file, call)
    node = uses.flow.node_of(call) if uses else None
    misuse = _first_misuse(uses, node) if uses and node else None
    if not misuse:
        return
    function = function_called(code, file, call) if is_certain else _only_async_namesake(code, file, call)
    if not (is_certain or function):
        return
    # A library may put members of its own on a promise that a plain function hands on.
    is_certain &= misuse[1] is not Use.OPENED or not function or function.has(Trait.ASYNC)
    is_certain &= not (uses and _may_be_meant(uses, *misuse))
    evidence = [Evidence(function.path, function.line, "it gives a promise")] if function else []
    if misuse[0].line not in call.lines:
        evidence.append(Evidence(file.path, misuse[0].line, "the promise is used here"))
    yield Claim(
        Place.at(file, call),
        name,
        f"{quoted(name)} gives a promise and is not awaited, so {EFFECTS[misuse[1]]}.",
        evidence,
        remedy="Await it.",
        confidence=Confidence.CERTAIN if is_certain else Confidence.LIKELY,
        fault=f"await:{name}",
    )


def _first_misuse(uses: Uses, call: tree.CallExpr) -> tuple[tree.FlowNode, Use] | None:
    """Of the call itself, or of the variable that holds nothing else."""
    places: list[tree.FlowNode] = [call]
    match uses.parents.get(call):
        case tree.AssignExpr(tree.NameExpr(name), _, ""):
            places = [read for read in uses.reads_of(name) if _holds_only(uses, read, call)]
    found = [(place, uses.of(place)) for place in places]
    if any(use is Use.SETTLED for _, use in found):
        # Its author knows it for a promise, and a needless test of it does no harm.
        return None
    return next((each for each in found if each[1] in EFFECTS), None)


def _may_be_meant(uses: Uses, place: tree.FlowNode, use: Use) -> bool:
    """`cached || load() || null` may hand the promise on, and `Object.assign(promise, {abort})` gives it a member."""
    parent = uses.parents.get(place)
    if isinstance(parent, tree.LogicalExpr) and parent.operator != "and" and place is not parent.operands[0]:
        while isinstance(outer := uses.parents.get(parent), tree.LogicalExpr):
            parent = outer
        return uses.of(parent) is Use.OTHER and isinstance(parent.operands[-1], tree.LiteralExpr)
    if use is not Use.OPENED or not isinstance(place, tree.NameExpr):
        return False
    for read in uses.reads_of(place.name):
        match uses.parents.get(read):
            case tree.CallExpr(tree.MemberExpr(tree.NameExpr("Object"), "assign"), [_, tree.MappingExpr()]):
                return True
    return False


def _holds_only(uses: Uses, read: tree.NameExpr, call: tree.CallExpr) -> bool:
    file, expr = uses.flow.file, uses.flow.fact(read)
    if expr is None or not isinstance(name := file[expr], Name):
        return False
    scope, seen = bindings_of(file, expr, name)
    if len(seen) != 1 or not (seen[0].is_constant or len(scope.definition.bindings[name.name]) == 1):
        return False
    return seen[0].value == uses.flow.fact(call) and scope is uses.flow.symbol


def _gives_promise(code: Codebase, file: SourceFile, call: Call, depth: int) -> bool:
    callee = function_meant(code, file, call)
    if not callee:
        name = qualified_name(code, file, call.target)
        return name in GIVE_PROMISES or (name in UNLESS_CALLED_BACK and len(call.arguments) == 2)
    return _returns_promise(code, callee.symbol, depth) and not is_overridden(code, callee)


def _returns_promise(code: Codebase, function: Symbol, depth: int) -> bool:
    if function.has(Trait.GENERATOR) or function.definition.decorators:
        return False
    if function.has(Trait.ASYNC):
        return True
    if annotation := function.definition.annotation:
        declared = code.resolver(function.file).instances(function.file, annotation)
        return all(isinstance(each, Container) and each.shape is Shape.AWAITABLE for each in declared)
    home, results = function.file, [function.file[each] for each in function.definition.results]
    if not depth or not results:
        return False
    if not all(isinstance(each, Call) and _gives_promise(code, home, each, depth - 1) for each in results):
        return False
    flow = control_flow(code, function)
    if not flow or flow.falls_off_end:
        return False
    return all(each.value for each in flow.exits if isinstance(each, tree.ReturnStmt))


def _has_unknown_receiver(code: Codebase, file: SourceFile, call: Call) -> bool:
    """An ORM's row or model counts as unknown, since it may be of a class of the repository."""
    method = file[call.target]
    if (
        not isinstance(method, Member)
        or not SEVERAL_WORDS.search(method.name)
        or method.name not in code.derived(_Async)
    ):
        return False
    owners = code.resolver(file).values(file, method.owner)
    return all(is_vague(each) or (isinstance(each, External) and "()" in each.name) for each in owners)


class _Async:
    """The names that some script writes after `async`. It saves parsing files for the many that are a library's."""

    def __init__(self, code: Codebase) -> None:
        self._code = code

    def __contains__(self, name: str) -> bool:
        paths = self._code.containing(name)
        # One that is too large to parse defines nothing that we know of.
        scripts = (path for path in paths if SUFFIX.search(path) and self._code.size(path) <= LARGEST_PARSED)
        return len(paths) <= MOST_NAMESAKE_FILES and bool(
            self._code.sift(scripts, lambda text: f"async {name}(" in text)
        )


def _only_async_namesake(code: Codebase, file: SourceFile, call: Call) -> Symbol | None:
    """The method that a call on an unknown receiver must mean, going by all that its package does with the name."""
    name, packages = file.name_of(call.target), code.derived(NpmPackages)
    home = packages.package_of(file.path)
    files = [each for each in scripts_holding(code, [name]) if packages.package_of(each.path) is home]
    methods = [symbol for each in files for symbol in each.symbols if symbol.name == name]
    if not methods or not all(each.is_member and each.has(Trait.ASYNC) for each in methods):
        return None
    if any(len(call.arguments) > len(each.definition.parameters) for each in methods):
        return None
    mentions = [(each, found) for each in files for _, found in each.references_to(name) if isinstance(found, Member)]
    calls = [(each, roles_of(each, found.context)) for each, found in mentions if found.role is Role.CALLED]
    awaited = sum(Role.AWAITED in roles for _, roles in calls)
    # An author who forgets it once often does so again in the same file.
    others = [roles for each, roles in calls if each is not file and Role.AWAITED not in roles]
    consumed = sum(bool(roles & SUSPECT_ROLES) for roles in others)
    return methods[0] if awaited >= consumed and awaited else None


def _unawaited_callbacks(code: Codebase, file: SourceFile, call: Call) -> Iterator[Claim]:
    """An array's methods do not wait. A stream's or a library's may, and then the call is awaited or chained."""
    name, given = file.name_of(call.target), file[call.argument(0, "")]
    if name not in (*PREDICATE_TAKERS, "forEach") or not isinstance(file[call.target], Member):
        return
    if not isinstance(given, Defined) or not file.symbols[given.definition].has(Trait.ASYNC):
        return
    uses = Uses.around(code, file, call)
    node = uses.flow.node_of(call) if uses else None
    if not uses or not node or uses.of(node) is Use.SETTLED or call.role is Role.RETURNED:
        return
    if name == "forEach":
        waits = any(each.role is Role.AWAITED for _, each in file.calls(file.symbols[given.definition]))
        # Work that is left to run by itself is often meant so, unless an async function goes on to give a result.
        later = (each for each in uses.flow.exits if isinstance(each, tree.ReturnStmt) and each.start > node.end)
        if not waits or not uses.flow.symbol.has(Trait.ASYNC) or not any(each.value for each in later):
            return
        message = "`forEach` does not wait for its async callback, so this function returns before that work is done."
        remedy = "Use `for … of`, or await `Promise.all` of a `map`."
    else:
        message = f"{quoted(name)} does not wait for its async callback, and takes each promise as true."
        remedy = "Await the results first."
    place = Place(file.path, call.line, call.line)
    yield Claim(place, name, message, remedy=remedy, confidence=Confidence.LIKELY, fault=f"await:{name}")


def uncalled_functions(review: Review) -> list[Claim]:
    def find(code: Codebase, file: SourceFile) -> Iterator[Claim]:
        for expr, reference in file.references():
            if reference.role is Role.TESTED and is_touched(review, code, file.symbols[reference.scope]):
                yield from _uncalled(code, file, expr, reference)

    return new_faults(review, changed_products(review), find)


def _uncalled(code: Codebase, file: SourceFile, expr: ExprId, reference: Reference) -> Iterator[Claim]:
    found = code.resolver(file).lookup(file, expr)
    if len(found.values) != 1 or len(found.symbols) != 1 or found.partial or not isinstance(found.values[0], Function):
        return
    function = found.symbols[0]
    if not function.is_callable or function.has(Trait.PROPERTY) or not function.definition.results:
        return
    # A decorator may make a getter of a method, as Vue does of its computed values.
    is_option = isinstance(reference, Member) and file[reference.owner] == Receiver(MODULE)
    if is_option or function.definition.decorators or function.has(Trait.STATIC) or function.is_unimplemented:
        return
    # Code that also calls the function, or hands it on, only asks whether it is there.
    user = file.symbol_at(reference.line)
    others = [each for at, each in file.references_to(reference.name) if at in user.expressions]
    if any(each.role not in (Role.TESTED, Role.IMPORTED) for each in others):
        return
    if any(each.role is Role.WRITTEN for _, each in function.file.references_to(function.name)):
        return
    uses = Uses.around(code, file, reference)
    named = [each for each in uses.flow.nodes if isinstance(each, tree.NameExpr | tree.MemberExpr)] if uses else []
    nodes = [each for each in named if each.name == reference.name and each.end_line == reference.end_line]
    if uses and nodes and all(_is_condition(uses, node) for node in nodes):
        yield Claim(
            Place.at(file, reference),
            reference.name,
            f"{quoted(reference.name)} is a function and is not called, so this takes it as always true.",
            [Evidence(function.path, function.line, "it is defined here")],
            remedy="Call it.",
            confidence=Confidence.CERTAIN if isinstance(reference, Name) else Confidence.LIKELY,
            fault="operation",
        )


def _is_condition(uses: Uses, node: tree.FlowNode) -> bool:
    """`handler || fallback` picks a function, and is no condition."""
    parent = uses.parents.get(node)
    if isinstance(parent, tree.LogicalExpr) and parent.operator != "and":
        return _is_condition(uses, parent)
    return uses.of(node) is Use.TESTED
