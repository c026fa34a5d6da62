import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import called_as, expects, former_calls, new_calls, reshaped_symbols
from moss_review.checks.callers._wording import demand, offence
from moss_review.checks.rule import rule
from moss_review.frameworks.registry import runner_of
from moss_review.graph.inference import searching_resolver
from moss_review.index.budget import Budget
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Defined, Kind, Passing, Role, Shape, Trait
from moss_review.model.links import Certainty, Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Container, Function, Instance, Passed, Signature, Value, Values
from moss_review.resolve.arguments import Misfit, call_misfit
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import ReferenceSearch

ACKNOWLEDGED = re.compile(r"type: ignore(?!\[)|type: ignore\[[^]]*call-arg|reportCallIssue|@ts-(expect-error|ignore)")
INSPECTING = ("signature", "getfullargspec", "getargspec")


class Fault(Struct, frozen=True):
    signature: Signature
    misfit: Misfit


@rule("broken-call", Severity.CRITICAL, on_merge=True)
def broken_call(review: Review) -> Iterator[Claim]:
    """A call does not fit the signature that its function now has.

    It fails when it runs, often in a file that the change never touched. Constructors count, among them those that
    dataclasses, attrs and named tuples generate. Where the receiver has no declared type but every caller in the
    repository passes the same class, the finding is a warning.

    It cannot see what unpacked arguments hold, calls through a computed name, or functions under a decorator that
    may change their signature. It does not compare types. A call that did not fit before the change, or that
    stands under `except TypeError` or a condition that is never true, is left alone.
    """
    inferring = cache(searching_resolver)

    def fault_in(side: Codebase, file: SourceFile, call: Call, infer: bool) -> Fault | None:
        resolver = side.resolver(file)
        callees = (inferring(side, resolver.language) if infer else resolver).callees(file, call)
        return _fault(side, file, call, tuple(each for each in callees if not (infer and isinstance(each, Passed))))

    for file, call, suspected in _suspects(review):
        errors = review.head.language(file).semantics.misfit_errors
        if file.is_damaged(call.line, call.end_line) or expects(file, call.target, errors):
            continue
        # With no semicolon after an arrow function, the grammar takes a bracket on the next line for its call.
        if isinstance(file[call.target], Defined):
            continue
        if review.edits(file.path, call) and _is_acknowledged(review, file, call):
            continue
        infer = suspected is not None and _is_worth_inferring(review, file, call, suspected)
        if fault := fault_in(review.head, file, call, infer):
            before = [fault_in(review.base, old, former, infer) for old, former in former_calls(review, file, call)]
            if _may_meet_a_library(review, file, call) or _is_inspected(file, call):
                continue
            if not any(earlier and earlier.misfit == fault.misfit for earlier in before):
                yield claim_of(review, file, call, fault, inferred=infer)


def _may_meet_a_library(review: Review, file: SourceFile, call: Call) -> bool:
    """Where a library may have more overloads, only a call that used to fit one of ours is known to need it."""
    language = review.head.language(file)
    if not language.semantics.has_overloads or not review.head.resolver(file).lookup(file, call.target).partial:
        return False
    fitted = [
        signature.symbol
        for old, former in former_calls(review, file, call)
        if (len(former.arguments), former.keywords.keys()) == (len(call.arguments), call.keywords.keys())
        for signature in review.base.resolver(old).signatures(review.base.resolver(old).callees(old, former)) or ()
        if not call_misfit(signature, former)
    ]
    return not fitted or any(
        language.types.must_override(each) and not review.base.inheritance.overridden(each) for each in fitted
    )


def _is_inspected(file: SourceFile, call: Call) -> bool:
    """Whether the file reads the function's signature as it runs, to call older overrides in their own way."""
    given = [each for _, each in file.references_to(file.name_of(call.target)) if each.role is Role.ARGUMENT]
    return any(file.name_of(each.context) in INSPECTING for each in given)


def _is_acknowledged(review: Review, file: SourceFile, call: Call) -> bool:
    """Whether the author has told a type checker, or the test runner, that the call is meant to fail."""
    if review.head.is_test(file.path) and runner_of(file.language).skips(review.head, file.symbol_at(call.line)):
        return True
    lines = review.head.lines(file.path)
    return any(ACKNOWLEDGED.search(line) for line in lines[max(0, call.line - 2) : call.end_line])


def _suspects(review: Review) -> list[tuple[SourceFile, Call, Symbol | None]]:
    """The calls that the change wrote, and those that may reach what it reshaped."""
    found: dict[int, tuple[SourceFile, Call, Symbol | None]] = {
        id(call): (file, call, None) for file, call in new_calls(review)
    }
    for symbol in reshaped_symbols(review):
        # What frameworks add, such as a request for a view's address, is no call with arguments to judge.
        for use in ReferenceSearch(review.head, symbol, Budget()):
            if use.certainty <= Certainty.POSSIBLE and (call := use.call):
                found[id(call)] = use.file, call, symbol
    return list(found.values())


def _is_worth_inferring(review: Review, file: SourceFile, call: Call, method: Symbol) -> bool:
    """Whether the receiver is unknown, and the call would be broken if it did reach this method."""
    resolver = review.head.resolver(file)
    if (
        method.kind is not Kind.METHOD
        or resolver.language.semantics.has_overloads
        or resolver.signatures(resolver.callees(file, call))
    ):
        return False
    bound = Function(method, filled=int(resolver.language.semantics.explicit_receiver))
    return call_misfit(bound.signature(), call) is not None


def _fault(side: Codebase, file: SourceFile, call: Call, callees: Values) -> Fault | None:
    """A call is broken only if it fits none of the functions that it may reach."""
    faults = []
    for signature in side.resolver(file).signatures(callees) or ():
        if expects(file, call.target, signature.errors):
            return None
        tolerated = (
            side.language(file).semantics.tolerated_misfits
            | side.language(signature.symbol.file).semantics.tolerated_misfits
            | side.language(file).types.unchecked_misfits(file, call)
        )
        if not (misfit := call_misfit(signature, _as_passed(side, file, call))) or misfit.kind in tolerated:
            return None
        faults.append(Fault(signature, misfit))
    if side.language(file).semantics.has_overloads:
        # Some languages let a call name the parameter that takes the rest.
        rests = {each.name for fault in faults for each in fault.signature.parameters if each.passing is Passing.REST}
        closest = min(faults, key=lambda fault: _distance(fault, call), default=None)
        return closest if rests.isdisjoint(call.keywords) else None
    if not faults or any(_subclass_may_fit(side, file, callee, call) for callee in callees):
        return None
    return faults[0]


def _distance(fault: Fault, call: Call) -> tuple[int, bool]:
    """How far an overload is from fitting. Gaining a parameter is the commoner change."""
    if fault.misfit.kind == "missing":
        return len(fault.misfit.names), False
    given = len(call.arguments) + len(call.keywords)
    return abs(len(fault.signature.parameters) - given), True


def _as_passed(side: Codebase, file: SourceFile, call: Call) -> Call:
    """Where `f(g())` passes all the results of `g`, the call with one argument for each."""
    inner = file[call.arguments[0]] if len(call.arguments) == 1 else None
    if not side.language(file).semantics.counts_results or not isinstance(inner, Call):
        return call
    resolver = side.resolver(file)
    result = resolver.values(file, call.arguments[0])[0]
    if isinstance(result, Container) and result.shape is Shape.TUPLE:
        return replace(call, arguments=call.arguments * len(result.parts))
    is_single = isinstance(result, Instance) or isinstance(resolver.callees(file, inner)[0], Function)
    return call if is_single else replace(call, spreads=call.arguments)


def _subclass_may_fit(side: Codebase, file: SourceFile, callee: Value, call: Call) -> bool:
    """A class that subclasses stand in for, or a method that only they implement, may never be the one run."""
    options: list[list[Signature] | None] = []
    if isinstance(callee, Class) and not callee.exact:
        subclasses = side.inheritance.subclasses(callee.symbol)
        options = [side.resolver(cls.file).signatures((Class(cls),)) for cls in subclasses]
    elif isinstance(callee, Function) and callee.is_virtual and callee.symbol.is_unimplemented:
        overrides = side.inheritance.overrides(callee.symbol)
        options = [[Function(override, filled=callee.filled).signature()] for override in overrides]
    fitting = [not found or not all(call_misfit(each, call) for each in found) for found in options]
    # A class method runs on its own class too. Any other code may have picked out the one subclass that fits.
    is_picked = isinstance(callee, Class) and not file.symbols[call.scope].has(Trait.CLASS_METHOD)
    return any(fitting) if is_picked else bool(fitting) and all(fitting)


def claim_of(review: Review, file: SourceFile, call: Call, fault: Fault, *, inferred: bool) -> Claim:
    target, misfit = fault.signature.symbol, fault.misfit
    change, named = review.change_of(target), called_as(target)
    changed = not review.edits(file.path, call) or bool(change and change.signature_changed)
    cause = f"{code(named.name)} {demand(misfit, fault.signature, changed=changed)}"
    known = {parameter.name for parameter in change.old.definition.parameters} if change and change.old else set()
    if (
        changed
        and misfit.kind == "missing"
        and known.isdisjoint(misfit.names)
        and (change or target.kind is Kind.CLASS)
    ):
        note = f"{listed(map(code, misfit.names))} added here"
    else:
        note = f"{code(named.name)} is {'changed' if change else 'defined'} here"
    origin = next(
        (field for field in target.children if field.kind is Kind.FIELD and field.name in misfit.names), target
    )
    assumption = (
        f" Every caller in the repository supplies a {code(target.parent.name)}." if inferred and target.parent else ""
    )
    return Claim(
        Place.at(file, call),
        named.qualified,
        f"{cause}{offence(misfit, len(call.arguments))}.{assumption}",
        [Evidence(target.path, origin.line, note)],
        cause,
        Severity.WARNING if inferred else None,
        fix=_renamed_keyword(review, file, call, fault),
    )


def _renamed_keyword(review: Review, file: SourceFile, call: Call, fault: Fault) -> Fix | None:
    """The fix is certain where one parameter changed its name and nothing else changed."""
    change = review.change_of(fault.signature.symbol)
    if fault.misfit.kind != "unknown" or not change or not change.old or change.body_changed:
        return None
    before, after = (
        [parameter.name for parameter in symbol.definition.parameters] for symbol in (change.old, change.symbol)
    )
    renames = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
    if len(before) != len(after) or len(renames) != 1 or (renames[0][0],) != fault.misfit.names:
        return None
    text = "\n".join(review.head.lines(file.path)[call.line - 1 : call.end_line])
    mended, count = re.subn(rf"\b{re.escape(renames[0][0])}(?=\s*[=:](?!=))", renames[0][1], text)
    return Fix(mended) if count == 1 else None
