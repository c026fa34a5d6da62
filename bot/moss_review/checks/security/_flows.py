"""Finds the flows from a request to a dangerous call that head has and base lacks."""

from collections import deque

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.checks.security._flow_starts import SEARCHED_BYTES, entry_of, is_followed
from moss_review.flow.taint.frame import SinkUse
from moss_review.flow.taint.names import VALIDATING
from moss_review.flow.taint.tracer import Study, TaintTracer
from moss_review.flow.taint.values import SENT, Taint, TaintOrigin
from moss_review.frameworks.support.handlers import calls_given
from moss_review.frameworks.support.names import applied_name
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Call, Collection, Kind, Role, Trait
from moss_review.model.links import Link, Place
from moss_review.model.report import Severity
from moss_review.model.symbols import Symbol

HIGHEST_CALLER = 6
MOST_CALLERS = 200


class TaintFlow(Struct, frozen=True):
    entry: Symbol
    """The function that holds both ends: the data passes through it on its way to the call."""
    use: SinkUse
    taint: Taint
    unless: tuple[str, ...] = ()
    """The functions that clear it if they are the checks that their names suggest."""


def tracers(review: Review) -> tuple[TaintTracer, TaintTracer]:
    """For base and for head."""
    return TaintTracer(review.base), TaintTracer(review.head)


def flows_in(study: Study) -> list[TaintFlow]:
    """One for each dangerous call that request data reaches."""
    flows: dict[object, TaintFlow] = {}
    for use in study.uses:
        for taint in use.taints:
            if taint.origin is TaintOrigin.REQUEST and taint.depth == 0:
                flows.setdefault((use.hazard, use.function, use.lines), TaintFlow(study.function, use, taint))
    return list(flows.values())


def _all_flows(tracer: TaintTracer, study: Study) -> list[TaintFlow]:
    """Also those that only a name stands against."""
    certain = flows_in(study)
    reached = {(flow.use.hazard, flow.use.function, flow.use.lines) for flow in certain}
    possible = [
        replace(flow, unless=tuple(study.believed))
        for flow in flows_in(tracer.without_names(study))
        if (flow.use.hazard, flow.use.function, flow.use.lines) not in reached
    ]
    return certain + possible


def new_flows(review: Review, starts: list[Symbol]) -> list[TaintFlow]:
    before, after = review.derived(tracers)
    studied = _climb(review, starts)

    def in_base(_: list[str]) -> list[TaintFlow]:
        formers = [former for study in studied for former in _formers(review, study.function)]
        formers += [change.old for change in review.changes if change.old and not change.new]
        followed = [former for former in dict.fromkeys(formers) if is_followed(review.base, former)]
        return [flow for former in followed for flow in _all_flows(before, before.study(former))]

    found = [flow for study in studied for flow in _all_flows(after, study)]
    return sorted(introduced(review, found, in_base, _occurrence), key=lambda flow: bool(flow.unless))


def _formers(review: Review, function: Symbol) -> list[Symbol]:
    """What it may have been in base. A function without a name may be any of those in the definition around it."""
    former = review.in_base(named(function))
    if former is None or (function.kind is not Kind.LAMBDA and former.is_callable):
        return [former] if former else []
    inner = [each for each in former.file.symbols if each.is_callable and named(each) is former]
    return [each for each in inner if entry_of(review.base, each) is each]


def named(function: Symbol) -> Symbol:
    return function.file.symbol_at(function.line) if function.kind is Kind.LAMBDA else function


def may_be_validated(review: Review, flow: TaintFlow) -> bool:
    """Whether a route that leads to a handler also has middleware that, by its name, checks the input."""
    handler = flow.entry
    if handler.file.language == "python":
        return False
    calls = [(handler.file, call) for call in calls_given(handler)]
    if handler.kind is not Kind.LAMBDA:
        links = graph_of(review.head).links_to(handler, Budget(SEARCHED_BYTES))
        given = [(link.file, link.file[link.context]) for link in links if link.role is Role.ARGUMENT]
        calls += [(file, call) for file, call in given if isinstance(call, Call)]
    for file, call in calls:
        for middleware in call.arguments[:-1]:
            # express-validator and its like take a list of rules.
            if isinstance(file[middleware], Collection):
                return True
            if file.name_of(middleware) in VALIDATING or applied_name(review.head, file, middleware) in VALIDATING:
                return True
    return False


def _occurrence(flow: TaintFlow) -> Occurrence:
    """The view answers for a flow, so a new view that reaches an old call is new."""
    use = flow.use
    place = Place(use.function.path, use.lines[0], use.lines[-1])
    severity = Severity.SUGGESTION if flow.unless else Severity.CRITICAL
    return Occurrence(use.hazard, place, severity, owner=named(flow.entry), detail=(flow.taint.key, use.name))


def is_only_given_safe_values(review: Review, use: SinkUse) -> bool:
    """Whether the call depends only on its function's parameters, and every caller passes harmless ones."""
    if any(taint.origin is not TaintOrigin.PARAMETER for taint in use.taints):
        return False
    tracer = review.derived(tracers)[1]
    return _callers_are_safe(review, tracer, use, (use.function,), Budget(SEARCHED_BYTES))


def _callers_are_safe(
    review: Review, tracer: TaintTracer, use: SinkUse, chain: tuple[Symbol, ...], budget: Budget
) -> bool:
    search = graph_of(review.head).links_to(chain[-1], budget)
    users = [each for each in search if each.role is not Role.IMPORTED and not review.head.is_test(each.file.path)]
    if not users or not search.complete or not all(each.is_certain and each.call for each in users):
        return False
    for caller in dict.fromkeys(each.source for each in users):
        reached = [
            each
            for each in tracer.study(caller, chain).uses
            if (each.function, each.lines) == (use.function, use.lines)
        ]
        origins = {taint.origin for each in reached for taint in each.taints}
        if not reached or origins - {TaintOrigin.PARAMETER}:
            return False
        may_climb = len(chain) < 3 and caller not in chain
        if origins and not (may_climb and _callers_are_safe(review, tracer, use, (*chain, caller), budget)):
            return False
    return True


def _climb(review: Review, starts: list[Symbol]) -> list[Study]:
    """Studies each function, and then its callers for as long as it lets more through than it did."""
    before, after = review.derived(tracers)
    pending, seen = deque((symbol, 0) for symbol in starts), set(starts)
    budget, studies = Budget(SEARCHED_BYTES), []
    while pending:
        function, height = pending.popleft()
        studies.append(study := after.study(function))
        if not study.is_whole:
            review.skip(function.path, f"request data was not followed to its end from line {function.line}")
        former = review.in_base(function)
        if not former or function.kind is Kind.LAMBDA or not is_followed(review.base, former):
            continue
        if not _lets_more_through(study, before.study(former)):
            continue
        search = graph_of(review.head).links_to(function, budget)
        callers = dict.fromkeys(
            _caller(review, use) for use in search if use.is_certain and use.role is not Role.IMPORTED
        )
        fresh = [
            each
            for each in callers
            if each not in seen and is_followed(review.head, each) and not review.head.is_test(each.path)
        ]
        is_within = height < HIGHEST_CALLER and len(seen) + len(fresh) <= len(starts) + MOST_CALLERS
        if is_within:
            seen.update(fresh)
            pending += ((caller, height + 1) for caller in fresh)
        if (not search.complete or (fresh and not is_within)) and any(use.taints for use in study.uses):
            review.skip(function.path, f"not every caller of line {function.line} was searched for request data")
    return studies


def _caller(review: Review, use: Link) -> Symbol:
    if use.mention is None or use.file.language == "python":
        return use.source
    return entry_of(review.head, use.file.symbols[use.mention.scope])


def _lets_more_through(new: Study, old: Study) -> bool:
    def leaks(study: Study) -> set[object]:
        sunk = [
            (use.hazard, use.name, taint)
            for use in study.uses
            for taint in use.taints
            if taint.origin is TaintOrigin.PARAMETER
        ]
        handed_on = [
            (hazard, "", taint)
            for taint in study.outputs
            for hazard in taint.hazards
            if taint.origin is not TaintOrigin.UNKNOWN
        ]
        return {(hazard, name, taint.key) for hazard, name, taint in (*sunk, *handed_on)}

    inputs = {SENT, *(parameter.name for parameter in old.function.definition.parameters)}
    if not new.function.has(Trait.CONSTRUCTOR):
        inputs.discard("self")
    return bool(leaks(new) - leaks(old)) or any(key[0] in inputs for key, _ in old.checks - new.checks)
