import re
from collections.abc import Iterator

from moss_review.analysis.arguments import Misfit, misfit
from moss_review.analysis.codebase import Codebase
from moss_review.analysis.inference import searching_resolver
from moss_review.analysis.resolver.resolver import Resolver
from moss_review.analysis.review import Review
from moss_review.checks.callers._reshaped import (
    display_name,
    expects,
    former_calls,
    new_calls,
    reshaped_symbols,
)
from moss_review.checks.callers._wording import demand, offence
from moss_review.checks.rule import Claim, Place, rule
from moss_review.model.facts import Call, Kind, Trait
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function, Passed, Signature, Value, Values

Fault = tuple[Signature, Misfit]


@rule("broken-call", Severity.CRITICAL, on_merge=True)
def broken_call(review: Review) -> Iterator[Claim]:
    """A call does not fit the signature that its function now has.

    It fails when it runs, often in a file that the change never touched. Constructors count, among them those
    that dataclasses, attrs and named tuples generate. Where the receiver has no declared type but every caller
    in the repository passes the same class, the finding is a warning.

    It cannot see calls that unpack their arguments, calls through a computed name, or functions under a
    decorator that may change their signature. It does not compare types. A call that did not fit before the
    change, or that stands under `except TypeError`, is left alone.
    """
    suspects = {id(call): (file, call, None) for file, call in new_calls(review)}
    for symbol in reshaped_symbols(review):
        search = review.head.uses(symbol)
        suspects |= {id(call): (use.file, call, symbol) for use in search if (call := use.call)}  # type: ignore[misc]
    inferring: dict[tuple[Codebase, str], Resolver] = {}

    def fault_in(side: Codebase, file: SourceFile, call: Call, infer: bool) -> Fault | None:
        resolver = side.resolver(file)
        if infer:
            key = side, resolver.language.name
            resolver = inferring[key] = inferring.get(key) or searching_resolver(side, resolver.language)
        callees = tuple(callee for callee in resolver.callees(file, call) if not (infer and isinstance(callee, Passed)))
        return _fault(side, resolver, file, call, callees)

    for file, call, suspected in suspects.values():
        if (
            call.spreads
            or file.is_damaged(call.line, call.end_line)
            or expects(file, call.target, review.head.language(file).misfit_errors)
        ):
            continue
        fault, inferred = fault_in(review.head, file, call, infer=False), False
        if not fault and suspected and _is_worth_inferring(review, file, call, suspected):
            fault, inferred = fault_in(review.head, file, call, infer=True), True
        if not fault:
            continue
        before = [fault_in(review.base, old, former, inferred) for old, former in former_calls(review, file, call)]
        if not any(earlier and earlier[1] == fault[1] for earlier in before):
            yield _claim(review, file, call, fault, inferred)


def _is_worth_inferring(review: Review, file: SourceFile, call: Call, method: Symbol) -> bool:
    resolver = review.head.resolver(file)
    if method.kind is not Kind.METHOD or resolver.signatures(resolver.callees(file, call)):
        return False
    signature = Function(method, filled=int(resolver.language.explicit_receiver)).signature()
    return misfit(signature, len(call.arguments), call.keywords) is not None


def _fault(side: Codebase, resolver: Resolver, file: SourceFile, call: Call, callees: Values) -> Fault | None:
    """A call is broken only if it fits none of the functions that it may reach."""
    signatures = resolver.signatures(callees) if not call.spreads else None
    tolerated = side.language(file).tolerated_misfits
    faults = [(signature, misfit(signature, len(call.arguments), call.keywords)) for signature in signatures or ()]
    certain = [(signature, fault) for signature, fault in faults if fault and fault.kind not in tolerated]
    if not certain or len(certain) < len(faults) or any(_subclass_may_fit(side, callee, call) for callee in callees):
        return None
    return certain[0]


def _subclass_may_fit(side: Codebase, callee: Value, call: Call) -> bool:
    """A class that a subclass stands in for, or a method that only subclasses implement, is never the one run."""
    if isinstance(callee, Class) and not callee.exact:
        others = [Class(subclass) for subclass in side.inheritance.subclasses(callee.symbol)]
        options = [side.resolver(other.symbol.file).signatures((other,)) for other in others]
    elif (
        isinstance(callee, Function)
        and callee.receiver
        and not callee.receiver.exact
        and callee.symbol.has(Trait.STUB, Trait.ABSTRACT)
    ):
        options = [
            [Function(override, filled=callee.filled).signature()]
            for override in side.inheritance.overrides(callee.symbol)
        ]
    else:
        return False
    return bool(options) and all(
        not found or any(not misfit(signature, len(call.arguments), call.keywords) for signature in found)
        for found in options
    )


def _claim(review: Review, file: SourceFile, call: Call, fault: Fault, inferred: bool) -> Claim:
    signature, problem = fault
    target = signature.symbol
    former = review.in_base(target)
    change = review.change_of(target)
    is_new_call = not review.added_lines(file.path).isdisjoint(range(call.line, call.end_line + 1))
    changed = not is_new_call or bool(change and change.signature_changed)
    cause = f"{code(display_name(target))} {demand(problem, signature, changed=changed)}"
    added = (
        problem.kind == "missing"
        and former
        and not set(problem.names) & {each.name for each in former.definition.parameters}
    )
    note = (
        f"{listed(map(code, problem.names))} added here"
        if added and changed
        else f"{code(display_name(target))} is {'changed' if change else 'defined'} here"
    )
    field = next(
        (child for child in target.children if child.name in problem.names and target.kind is Kind.CLASS),
        target,
    )
    assumption = (
        f" Every caller in the repository gives it a {code(target.parent.name)}." if inferred and target.parent else ""
    )
    return Claim(
        Place.at(file, call),
        target.parent.qualified if target.has(Trait.CONSTRUCTOR) and target.parent else target.qualified,
        f"{cause}{offence(problem, len(call.arguments))}.{assumption}",
        [Evidence(target.path, field.line, note)],
        cause,
        Severity.WARNING if inferred else None,
        fix=_renamed_keyword(review, file, call, problem, former, target),
    )


def _renamed_keyword(
    review: Review, file: SourceFile, call: Call, problem: Misfit, old: Symbol | None, new: Symbol
) -> Fix | None:
    """The fix is certain where one parameter changed its name and nothing else changed."""
    change = review.change_of(new)
    if problem.kind != "unknown" or not old or not change or change.body_changed:
        return None
    before, after = ([parameter.name for parameter in symbol.definition.parameters] for symbol in (old, new))
    renames = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    if len(before) != len(after) or len(renames) != 1 or (renames[0][0],) != problem.names:
        return None
    text = "\n".join(review.head.lines(file.path)[call.line - 1 : call.end_line])
    mended, count = re.subn(rf"\b{re.escape(renames[0][0])}(?=\s*[=:](?!=))", renames[0][1], text)
    return Fix(mended) if count == 1 else None
