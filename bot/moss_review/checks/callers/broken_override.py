from collections.abc import Iterator

from moss_review.analysis.arguments import Misfit, misfit, narrowing, positional
from moss_review.analysis.codebase import Codebase
from moss_review.analysis.review import Review
from moss_review.analysis.uses import Use
from moss_review.checks.callers._reshaped import expects, former_calls, lookup, new_calls, signatures_of
from moss_review.checks.callers._wording import demand
from moss_review.checks.rule import Claim, Place, rule
from moss_review.model.facts import Call, Kind, Passing, Role, Trait
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function, Signature

Pair = tuple[Symbol, Symbol]
"""A base's method and one that stands in for it."""


@rule("broken-override", Severity.CRITICAL, on_merge=True)
def broken_override(review: Review) -> Iterator[Claim]:
    """An override or an implementer no longer fits its base, so a call through the base fails.

    It needs a call in the repository that fits the base and not the override, or a base whose every call now
    misses the override. It also finds a class that is instantiated but lacks a newly abstract method. A class
    counts as implementing a protocol if it is passed where the protocol is declared.

    It cannot see subclasses in other repositories, and it does not compare types.
    """
    for base, override in dict.fromkeys(_pairs(review)):
        yield from _misfits(review, base, override)
    for cls in dict.fromkeys(_maybe_abstract(review)):
        yield from _unimplemented(review, cls)


def _pairs(review: Review) -> Iterator[Pair]:
    inheritance = review.head.inheritance
    for change in review.changes:
        method = change.new
        if not method or method.kind is not Kind.METHOD or method.has(Trait.CONSTRUCTOR):
            continue
        if change.signature_changed or not change.old:
            yield from ((base, method) for base in inheritance.overridden(method))
        if change.signature_changed:
            yield from ((method, override) for override in inheritance.overrides(method))
    for file, call in new_calls(review):
        # A call that starts to pass an optional argument is the first to need it of every override.
        for callee in review.head.resolver(file).callees(file, call):
            if _is_virtual(callee) and isinstance(callee, Function) and _passes_optional(callee.signature(), call):
                shapes = [(len(old.arguments), old.keywords.keys()) for _, old in former_calls(review, file, call)]
                if (len(call.arguments), call.keywords.keys()) not in shapes:
                    yield from ((callee.symbol, override) for override in inheritance.overrides(callee.symbol))


def _is_virtual(callee: object) -> bool:
    return (
        isinstance(callee, Function)
        and callee.receiver is not None
        and not callee.receiver.exact
        and not callee.symbol.has(Trait.CONSTRUCTOR)
    )


def _passes_optional(signature: Signature, call: Call) -> bool:
    return len(call.arguments) + len(call.keywords) > sum(not parameter.optional for parameter in signature.parameters)


def _misfits(review: Review, base: Symbol, override: Symbol) -> Iterator[Claim]:
    wanted, offered = signatures_of(review.head, base), signatures_of(review.head, override)
    if (
        not wanted
        or not offered
        or len(wanted) > 1
        or len(offered) > 1
        or review.head.language(override.file).tolerated_misfits
    ):
        return
    old_base, old_override = review.in_base(base), review.in_base(override)
    was_wanted = next(iter((old_base and signatures_of(review.base, old_base)) or ()), None)
    was_offered = next(iter((old_override and signatures_of(review.base, old_override)) or ()), None)
    awaits = (
        base.has(Trait.ASYNC)
        and not override.has(Trait.ASYNC, Trait.STUB)
        and not override.definition.results
        and not (old_base and old_override and old_base.has(Trait.ASYNC) and not old_override.has(Trait.ASYNC))
    )
    if not narrowing(wanted[0], offered[0]) and not awaits:
        return
    for use in review.head.uses(base):
        if not (call := _call_through(review, use, override)):
            continue
        shape = len(call.arguments), call.keywords
        if awaits and call.role is Role.AWAITED:
            yield _claim(base, override, "is not async", use.file, call)
            return
        if not misfit(wanted[0], *shape) and (fault := misfit(offered[0], *shape)):
            earlier = [
                misfit(was_offered, len(old.arguments), old.keywords)
                for _, old in former_calls(review, use.file, call)
                if was_offered
            ]
            if not earlier or not all(earlier):
                yield _claim(base, override, demand(fault, offered[0], changed=False), use.file, call)
                return
    if (
        (
            was_wanted
            and was_offered
            and not _plainest_misfit(was_wanted, was_offered)
            and (fault := _plainest_misfit(wanted[0], offered[0]))
        )
        and review.change_of(base)
        and not review.change_of(override)
    ):
        yield _claim(base, override, demand(fault, offered[0], changed=False), None, None)


def _plainest_misfit(wanted: Signature, offered: Signature) -> Misfit | None:
    """How the call with only the base's required arguments fares with the override."""
    count = sum(not parameter.optional for parameter in positional(wanted.parameters))
    keywords = [each.name for each in wanted.parameters if each.passing is Passing.KEYWORD and not each.optional]
    has_rest = any(each.passing >= Passing.REST for each in wanted.parameters)
    return None if has_rest else misfit(offered, count, keywords)


def _call_through(review: Review, use: Use, override: Symbol) -> Call | None:
    """The use's call, if it certainly goes through the base on a receiver that may be of the override's class."""
    call, resolver = use.call, review.head.resolver(use.file)
    if not call or not use.certain or call.spreads or expects(use.file, use.expr, resolver.language.misfit_errors):
        return None
    cls = resolver.language.owner_of(resolver, override)
    owners = resolver.values(use.file, getattr(use.place, "owner", 0))
    for callee in resolver.callees(use.file, call):
        if (
            cls
            and isinstance(callee, Function)
            and callee.receiver
            and _is_virtual(callee)
            and callee.receiver in owners
        ) and review.head.inheritance.may_stand_in(cls, callee.receiver.symbol):
            return call
    return None


def _claim(base: Symbol, override: Symbol, problem: str, file: SourceFile | None, call: Call | None) -> Claim:
    evidence = [Evidence(base.path, base.line, f"{code(base.qualified)} is declared here")]
    evidence += [Evidence(file.path, call.line, "this call goes through the base")] if file and call else []
    return Claim(
        Place.of(override),
        override.qualified,
        f"{code(override.qualified)} no longer fits {code(base.qualified)}: it {problem}, so a call through the base fails.",
        evidence,
        f"Overrides no longer fit {code(base.qualified)}",
    )


def _maybe_abstract(review: Review) -> Iterator[Symbol]:
    """The classes that may have come to lack a method which a base requires."""
    for change in review.changes:
        symbol = change.symbol
        if change.new and change.new.kind is Kind.CLASS and (not change.old or change.signature_changed):
            yield change.new
        elif symbol.kind is Kind.METHOD and symbol.parent and change.kind in ("added", "removed", "moved", "signature"):
            cls = change.new.parent if change.new else review.in_head(symbol.parent)
            names = {each.name for each in (change.old, change.new) if each}
            if (
                cls
                and cls.kind is Kind.CLASS
                and names & {method.name for method in _abstract_methods(review.head, cls)}
            ):
                yield from [cls, *review.head.inheritance.subclasses(cls)]


def _abstract_methods(side: Codebase, cls: Symbol) -> list[Symbol]:
    declared = [
        child for base in side.inheritance.own_ancestors(cls) for child in base.children if child.has(Trait.ABSTRACT)
    ]
    return [
        method
        for method in declared
        if (found := lookup(side, cls, method.name)).symbols == (method,) and not found.partial
    ]


def _unimplemented(review: Review, cls: Symbol) -> Iterator[Claim]:
    resolver, old = review.head.resolver(cls.file), review.in_base(cls)
    missing = [method for method in _abstract_methods(review.head, cls) if method.parent is not cls]
    if (
        not missing
        or (old and _abstract_methods(review.base, old))
        or not resolver.language.enforces_abstract(resolver, cls)
    ):
        return
    for use in review.head.uses(cls):
        call = use.call
        if (
            call
            and resolver.callees(use.file, call) == (Class(cls),)
            and not expects(use.file, use.expr, resolver.language.misfit_errors)
        ):
            names = listed(code(method.name) for method in missing)
            yield Claim(
                Place.of(cls),
                cls.qualified,
                f"{code(cls.name)} does not implement {names}, which its base requires, so it cannot be instantiated.",
                [
                    Evidence(missing[0].path, missing[0].line, "declared abstract here"),
                    Evidence(use.file.path, call.line, "instantiated here"),
                ],
                f"Classes must now implement {names}",
            )
            return
