"""Decides which uses of a value that may be `None` are worth a finding. `flow/null_paths.py` finds them."""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.checks.faults._edited import in_former_code, is_caught, place_of, written
from moss_review.flow import tree
from moss_review.flow.body import last_name, spelling
from moss_review.flow.conditions import Condition, is_null_under
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.null_paths import NullUse, null_tests, null_uses
from moss_review.flow.nullness import Nullness, nullness_of
from moss_review.flow.tree import FlowNode
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, ExprId, Member, Role, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Container, External, Function, Value, is_vague
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import consumers

ERRORS = ("AttributeError", "TypeError")
OPTIONAL_RESULTS = frozenset(
    """re.match re.search re.fullmatch re.compile().match re.compile().search re.compile().fullmatch
    os.getenv os.environ.get shutil.which""".split()
)
TAKE_NONE = ("sys.exit", "builtins.exit", "builtins.SystemExit")


class NullableValue(Struct, frozen=True):
    flow: ControlFlow
    use: NullUse

    @property
    def subject(self) -> str:
        """The name of what is called or, where the origin is no call, of the variable."""
        call = _call_in(self.use.origin)
        return last_name(call or self.use.node)


def unchecked_values(review: Review, functions: list[Symbol]) -> Iterator[Claim]:
    claims: dict[NullableValue, Claim] = {}
    for function in functions:
        flow = control_flow(review.head, function)
        if not flow:
            continue
        reasons = _reasons(review, flow)
        for candidate in _candidates(flow, list(reasons)):
            reason, evidence = reasons[candidate.use.origin]
            if not _may_be_ruled_out(flow, candidate.use):
                claims[candidate] = _claim(candidate, reason, evidence)
    fresh = introduced(review, claims, in_former_code(review, _all_candidates), _describe)
    yield from {claims[each].place: claims[each] for each in fresh}.values()


def _describe(candidate: NullableValue) -> Occurrence:
    return Occurrence(candidate.subject, place_of(candidate.flow, candidate.use.node))


def _all_candidates(side: Codebase, function: Symbol) -> list[NullableValue]:
    if not (flow := control_flow(side, function)):
        return []
    return _candidates(flow, [*null_tests(flow), *filter(_call_in, flow.nodes), *_optional_parameters(flow)])


def _candidates(flow: ControlFlow, origins: list[FlowNode]) -> list[NullableValue]:
    """The first use of each origin's value."""
    shared = {name for node in flow.nodes if isinstance(node, tree.NamesStmt) for name in node.names}
    first: dict[FlowNode, NullableValue] = {}
    for use in null_uses(flow, origins) if origins else ():
        is_local = not isinstance(use.node, tree.NameExpr) or (
            use.node.name in flow.symbol.definition.bindings and use.node.name not in shared
        )
        if is_local and not is_caught(flow.file, flow.fact(_call_in(use.node) or use.node), *ERRORS):
            first.setdefault(use.origin, NullableValue(flow, use))
    return list(first.values())


def _call_in(node: FlowNode) -> tree.CallExpr | None:
    inner = node.value if isinstance(node, tree.AwaitExpr) else node
    return inner if isinstance(inner, tree.CallExpr) else None


def _optional_parameters(flow: ControlFlow) -> list[tree.ParameterNode]:
    return [each for each in flow.tree.parameters if tree.is_null(each.default)]


def _reasons(review: Review, flow: ControlFlow) -> dict[FlowNode, tuple[str, Evidence]]:
    """For each origin that counts, why it can be `None`."""
    path, reasons = flow.file.path, dict[FlowNode, tuple[str, Evidence]]()
    for test, name in null_tests(flow).items():
        reason = f"{code(name)} can be `None` here, as the test on line {test.line} expects"
        reasons[test] = reason, Evidence(path, test.line, "the test")
    dropped = _dropped_tests(review, flow)
    for parameter in _optional_parameters(flow):
        if parameter.name in dropped:
            reason = f"{code(parameter.name)} is `None` by default, and its check was removed"
            reasons[parameter] = reason, dropped[parameter.name]
    holders = {node.value: spelling(node.target) for node in flow.nodes if isinstance(node, tree.AssignExpr)}
    for node in _results_in_play(review, flow, holders, set(dropped)):
        if found := _why_result_is_none(review, flow, node, dropped.get(holders.get(node, ""))):
            reasons[node] = found
    return reasons


def _results_in_play(
    review: Review, flow: ControlFlow, holders: dict[FlowNode, str], unguarded: set[str]
) -> Iterator[FlowNode]:
    """The calls that the change wrote, or whose results it treats anew. Only these are worth resolving."""
    added = review.added_lines(flow.file.path)
    touched = unguarded | {node.name for node in flow.nodes if isinstance(node, tree.NameExpr) and node.line in added}
    for node in filter(_call_in, flow.nodes):
        if node.line in added or holders.get(node) in touched:
            yield node


def _dropped_tests(review: Review, flow: ControlFlow) -> dict[str, Evidence]:
    """The variables that the function tested on lines that are gone, and tests no more."""
    old = review.in_base(flow.symbol)
    if not old or not old.is_callable or review.removed_lines(old.path).isdisjoint(old.lines):
        return {}
    before = _tested_variables(old)
    gone = before.keys() - _tested_variables(flow.symbol).keys()
    return {name: Evidence(old.path, before[name], "the check that was removed", review.base.id) for name in gone}


def _tested_variables(function: Symbol) -> dict[str, int]:
    tested = [each for _, each in function.file.references(function) if each.role is Role.TESTED]
    return {each.name: each.line for each in reversed(tested) if not isinstance(each, Member)}


def _why_result_is_none(
    review: Review, flow: ControlFlow, node: FlowNode, dropped: Evidence | None
) -> tuple[str, Evidence] | None:
    call = _call_in(node)
    fact = flow.call_of(call) if call else None
    if not call or not fact or fact.role in (Role.DISCARDED, Role.RETURNED):
        return None
    name = code(last_name(call))
    if dropped and _is_optional_lookup(flow, call):
        return f"{name} can return `None`, and the check for that was removed", dropped
    function = _plain_callee(review.head, flow.file, fact)
    if (
        not function
        or function.has(Trait.ASYNC) != isinstance(node, tree.AwaitExpr)
        or _is_told(review, fact, function)
    ):
        return None
    is_new = not review.in_base(function)
    is_declared = NULL in review.head.resolver(function.file).instances(function.file, function.definition.annotation)
    if not (dropped or is_new or is_declared or not function.definition.results):
        return None
    nullness = nullness_of(review.head, function)
    if nullness < Nullness.SOMETIMES or not _overrides_agree(review.head, function):
        return None
    evidence = Evidence(function.path, function.line, f"{name} is defined here")
    if nullness is Nullness.ALWAYS:
        return f"{name} returns nothing", evidence
    if dropped:
        return f"{name} can return `None`, and the check for that was removed", dropped
    if not _means_to_return_none(review.head, function, is_declared) or _call_may_rule_it_out(flow, call, function):
        return None
    return f"{name} can return `None`", evidence


def _means_to_return_none(head: Codebase, function: Symbol, is_declared: bool) -> bool:
    """Whether its body has a way to say "nothing here".

    An annotation alone may be out of date, a chain of `elif` may list every case, and a `None` that only answers a
    `None` is the caller's own.
    """
    flow = control_flow(head, function)
    if not flow:
        return False
    for node in (each for each in flow.exits if isinstance(each, tree.ReturnStmt)):
        # With this mark the author says that callers never get here.
        if "pragma: no cover" in head.lines(function.path)[node.line - 1]:
            continue
        conditions = flow.conditions_at(node) or []
        if any(is_null_under(conditions, (each.name,)) for each in flow.tree.parameters):
            continue
        options = [node.value.then, node.value.otherwise] if isinstance(node.value, tree.ChoiceExpr) else [node.value]
        if any(each is None or tree.is_null(each) or _is_optional_lookup(flow, each) for each in options):
            return True
        # What it hands on is believed to be `None` at times only if its own annotation says so too.
        if is_declared and any(NULL in flow.lookup(each).values for each in options if each):
            return True
    last = flow.tree.body[-1]
    is_search = isinstance(last, tree.ForStmt) or (isinstance(last, tree.IfStmt) and not last.otherwise)
    return is_search and flow.falls_off_end


def _is_optional_lookup(flow: ControlFlow, node: FlowNode) -> bool:
    if not isinstance(node, tree.CallExpr):
        return False
    is_get = last_name(node) == "get" and len(node.arguments) == 1 and not node.keywords
    if is_get and all(map(_may_be_of_a_dictionary, flow.callees(node))):
        return True
    return flow.qualified_name(node) in OPTIONAL_RESULTS and not _has_default(flow, node)


def _may_be_of_a_dictionary(method: Value) -> bool:
    is_built_in = isinstance(method, External) and method.name.startswith("builtins.")
    return is_built_in or is_vague(method) or isinstance(method, Container)


def _has_default(flow: ControlFlow, call: tree.CallExpr) -> bool:
    return flow.qualified_name(call).startswith("os.") and len(call.arguments) + len(call.keywords) > 1


def _is_told(review: Review, call: Call, function: Symbol) -> bool:
    """Whether `changed-contract` has reported this call."""
    said = review.claims.get("callers", ())
    return any(claim.symbol == function.qualified and claim.place.line == call.line for claim in said)


def _plain_callee(head: Codebase, file: SourceFile, call: Call) -> Symbol | None:
    """The one function that is called, if its body alone decides what the call gives."""
    callee, *others = head.resolver(file).callees(file, call)
    if others or not isinstance(callee, Function) or callee.wrapped:
        return None
    return callee.symbol if _is_plain(callee.symbol) else None


def _is_plain(function: Symbol) -> bool:
    is_decorated = len(function.definition.decorators) > function.has(Trait.STATIC, Trait.CLASS_METHOD)
    is_special = function.has(Trait.GENERATOR, Trait.STUB, Trait.CONSTRUCTOR) or function.is_unimplemented
    return not is_decorated and not is_special and len(function.file.named.get(function.qualified, ())) == 1


def _overrides_agree(head: Codebase, function: Symbol) -> bool:
    if not function.is_member:
        return True
    # A method that gives nothing, or a bare `None`, is often a hook for subclasses in other projects.
    is_hook = (
        nullness_of(head, function) is Nullness.ALWAYS and len(function.lines) <= 3 and function.definition.results
    )
    return not is_hook and not head.inheritance.overrides(function)


def _call_may_rule_it_out(flow: ControlFlow, call: tree.CallExpr, function: Symbol) -> bool:
    """Whether the caller has tested what it passes or the callee tests, or passes a written value that may decide."""
    given = [*call.arguments, *call.keywords.values()]
    if any(isinstance(each, tree.TextExpr | tree.LiteralExpr) for each in given):
        return True
    tested = tree.names_in(condition.test for condition in flow.conditions_at(call) or ())
    if not tested.isdisjoint({*tree.names_in([call]), *_tested_variables(function)}):
        return True
    # A parameter that is left at its default may be the switch between raising and returning `None`.
    omitted = {each.name for each in function.definition.parameters if each.optional}
    return not omitted.isdisjoint(_tested_variables(function))


def _may_be_ruled_out(flow: ControlFlow, use: NullUse) -> bool:
    """Whether a condition on the way to the use may be tied to the value in a way that we cannot see."""
    if not use.conditions:
        return False
    if call := _call_in(use.origin):
        tested = tree.names_in(condition.test for condition in use.conditions)
        return not tested.isdisjoint(tree.names_in([call]))
    # What the author tests in one breath with the variable is, to the author, another matter.
    before = {_opposite(each).key for each in flow.conditions_at(use.origin) or ()}
    beside = {Condition(test, holds).key for test in _tested_with(flow, use.origin) for holds in (True, False)}
    return any(each.key in before or each.key not in beside for each in use.conditions)


def _opposite(condition: Condition) -> Condition:
    return Condition(condition.test, not condition.holds)


def _tested_with(flow: ControlFlow, test: FlowNode) -> list[FlowNode]:
    groups = [node.operands for node in flow.nodes if isinstance(node, tree.LogicalExpr)]
    parts = [[each.operand if isinstance(each, tree.NotExpr) else each for each in group] for group in groups]
    return next((group for group in parts if test in group), [])


def _claim(candidate: NullableValue, reason: str, evidence: Evidence) -> Claim:
    flow, use = candidate.flow, candidate.use
    what = "it" if not _call_in(use.origin) else "the result"
    if use.callee:
        message = f"{reason}, but this passes {what} to {code(use.callee.name)}, which uses it without a check."
        further = [Evidence(use.callee.path, use.callee.line, f"{code(use.callee.name)} is defined here")]
    else:
        message, further = f"{reason}, but this uses {what}.", []
    place, fault = place_of(flow, use.node), f"none:{candidate.subject}"
    return Claim(
        place, flow.symbol.qualified, message, [evidence, *further], reason if _call_in(use.origin) else "", fault=fault
    )


def empty_results(review: Review) -> Iterator[Claim]:
    """A new function has no `return`, and a call keeps its result or hands it on. That fails later, if at all."""
    added = [change.symbol for change in review.changes if change.kind == "added" and change.symbol.is_callable]
    empty = {each.name: each for each in added if not each.definition.results and not each.has(Trait.ASYNC)}
    for file, index, call in written(review, Call) if empty else ():
        function = empty.get(file.name_of(call.target))
        if not function or not _is_plain(function) or not _is_kept(review.head, file, index, call):
            continue
        if not _is_callee(review, file, call, function) or not _overrides_agree(review.head, function):
            continue
        if nullness_of(review.head, function) is Nullness.ALWAYS:
            name, user = code(function.name), file.symbol_at(call.line).qualified
            evidence = [Evidence(function.path, function.line, f"{name} has no `return`")]
            message = f"{name} returns nothing, but this passes its result on."
            yield Claim(Place.at(file, call), user, message, evidence, fault=f"none:{function.name}")


def _is_kept(head: Codebase, file: SourceFile, index: ExprId, call: Call) -> bool:
    for place in (call, *(consumers(file, index) or ())):
        outer = file[place.context] if place.role is Role.ARGUMENT else None
        if isinstance(outer, Call):
            callees = head.resolver(file).callees(file, outer)
            if not any(isinstance(each, External) and each.name in TAKE_NONE for each in callees):
                return True
        elif place.alias and place is call and place.alias not in file.symbols[place.scope].definition.bindings:
            # It is assigned to an attribute.
            return True
    return False


def _is_callee(review: Review, file: SourceFile, call: Call, function: Symbol) -> bool:
    """On an unknown receiver, a method counts if the change brought its name into the repository."""
    head = review.head
    if _plain_callee(head, file, call) is function:
        return True
    # Some library is sure to have a method with any name of one word.
    if not function.is_member or "_" not in function.name.strip("_"):
        return False
    if not all(map(is_vague, head.resolver(file).callees(file, call))):
        return False
    if any(function.name in review.base.text(path) for path in review.base.containing(function.name)):
        return False
    namesakes = [each for other in head.load(head.containing(function.name)) for each in other.symbols]
    is_wrapper = any(each.name == function.name for _, each in function.file.references(function))
    return not is_wrapper and [each for each in namesakes if each.name == function.name] == [function]
