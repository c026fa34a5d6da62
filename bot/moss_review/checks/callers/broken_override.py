from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers._abstract import unimplemented_methods, unmet_interfaces
from moss_review.checks.callers._compiled import rejected_classes
from moss_review.checks.callers._reshaped import expects, former_calls, new_calls, signatures_of
from moss_review.checks.callers._wording import demand
from moss_review.checks.rule import rule
from moss_review.graph.graph import graph_of
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Kind, Parameter, Passing, Role, Trait
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Function, Signature
from moss_review.resolve.arguments import Misfit, call_misfit, misfit, narrowing, positional
from moss_review.resolve.codebase import Codebase


@rule("broken-override", Severity.CRITICAL, on_merge=True)
def broken_override(review: Review) -> Iterator[Claim]:
    """An override or an implementer no longer fits its base, so a call through the base fails.

    It needs a call in the repository that fits the base and not the override, or a base whose plainest call now
    misses the override. It also finds a class that is instantiated but lacks a newly abstract method. A class
    counts as implementing a protocol if it is passed where the protocol is declared. Java and C# need no call:
    their compilers reject an override that overrides nothing, and a class that lacks an abstract method.

    It cannot see subclasses in other repositories, and it does not compare types. In a library that the change
    vendors whole, it leaves the library's own overrides alone: only its authors know which calls meet which class.
    """
    for base, override in dict.fromkeys(_pairs(review)):
        # A class made inside a test is often meant not to fit, and a runner gives each test what it asks for.
        is_test = review.head.language(override.file).liveness.is_test(review.head.resolver(override.file), override)
        is_exempt = (override.is_local or is_test) and review.head.is_test_code(override)
        is_exempt |= _is_newly_vendored(review, base) and _is_newly_vendored(review, override)
        if not is_exempt and (found := _problem(review, base, override)):
            problem, witnesses = found
            yield Claim(
                Place.of(override),
                override.qualified,
                f"{code(override.qualified)} does not fit {code(base.qualified)}: "
                f"it {problem}, so a call through the base fails.",
                [Evidence(base.path, base.line, f"{code(base.qualified)} is declared here"), *witnesses],
                f"Overrides no longer fit {code(base.qualified)}",
            )
    yield from unimplemented_methods(review)
    yield from unmet_interfaces(review)
    yield from rejected_classes(review)


def _is_newly_vendored(review: Review, method: Symbol) -> bool:
    return review.old_path(method.path) is None and is_kind(method.path, PathKind.VENDORED)


def _pairs(review: Review) -> Iterator[tuple[Symbol, Symbol]]:
    """Each base's method with one that stands in for it, where the change may have parted them."""
    inheritance = review.head.inheritance
    for change in review.changes:
        method = change.new
        if review.head.language(change.symbol.file).semantics.has_overloads:
            continue
        if method and method.kind is Kind.METHOD and not method.has(Trait.CONSTRUCTOR):
            if change.signature_changed or not change.old:
                yield from ((base, method) for base in inheritance.overridden(method))
            if change.signature_changed:
                yield from ((base, method) for base in inheritance.conformed(method))
                yield from ((method, override) for override in inheritance.overrides(method))
    for file, call in new_calls(review):
        if review.head.language(file).semantics.has_overloads:
            continue
        for callee in review.head.resolver(file).callees(file, call):
            if isinstance(callee, Function) and callee.is_virtual and _passes_new_option(review, file, call, callee):
                yield from ((callee.symbol, override) for override in inheritance.overrides(callee.symbol))


def _passes_new_option(review: Review, file: SourceFile, call: Call, callee: Function) -> bool:
    """A call that starts to pass an optional argument may be the first to need it of every override."""
    required = sum(not parameter.optional for parameter in callee.signature().parameters)
    return len(call.arguments) + len(call.keywords) > required and all(
        len(old.arguments) != len(call.arguments) or old.keywords.keys() != call.keywords.keys()
        for _, old in former_calls(review, file, call)
    )


def _only_signature(side: Codebase, method: Symbol | None) -> Signature | None:
    found = signatures_of(side, method) if method else None
    return found[0] if found and len(found) == 1 else None


def _problem(review: Review, base: Symbol, override: Symbol) -> tuple[str, list[Evidence]] | None:
    """What is newly wrong with the override, and the call that shows it."""
    wanted, offered = _only_signature(review.head, base), _only_signature(review.head, override)
    language = review.head.language(override.file)
    if not wanted or not offered or language.semantics.tolerated_misfits:
        return None
    if "surplus" in language.semantics.tolerated_in_overrides:
        offered = replace(offered, parameters=(*offered.parameters, Parameter("", Passing.REST, optional=True)))
    old_base, old_override = review.in_base(base), review.in_base(override)
    was_wanted, was_offered = _only_signature(review.base, old_base), _only_signature(review.base, old_override)
    lost_await = (
        language.semantics.coroutines_are_lazy
        and _cannot_be_awaited(base, override)
        and not (old_base and old_override and _cannot_be_awaited(old_base, old_override))
    )
    if not lost_await and not narrowing(wanted, offered):
        return None
    for file, call in _calls_through(review.head, base, override):
        if _is_for_siblings_only(review.head, file.symbols[call.scope], base, override):
            continue
        witness = [Evidence(file.path, call.line, "this call goes through the base")]
        if lost_await and call.role is Role.AWAITED:
            return "is not async", witness
        if not call_misfit(wanted, call) and (fault := call_misfit(offered, call)):
            earlier = [call_misfit(was_offered, old) for _, old in former_calls(review, file, call) if was_offered]
            if not earlier or not all(earlier):
                return demand(fault, offered, changed=False), witness
    was_left_behind = (
        was_wanted and was_offered and not review.change_of(override) and not _plainest_misfit(was_wanted, was_offered)
    )
    fault = _plainest_misfit(wanted, offered) if was_left_behind else None
    return (demand(fault, offered, changed=False), []) if fault else None


def _is_for_siblings_only(head: Codebase, caller: Symbol, base: Symbol, override: Symbol) -> bool:
    """Whether the call stands in a method of the base class that only other subclasses use."""
    if caller.parent is not base.parent or not override.parent:
        return False
    classes = [use.source.parent for use in graph_of(head).links_to(caller) if not head.is_test_code(use.source)]
    return bool(classes) and all(
        cls
        and base.parent in head.inheritance.own_ancestors(cls)[1:]
        and not head.inheritance.may_stand_in(override.parent, cls)
        and override.parent not in head.inheritance.own_ancestors(cls)
        for cls in classes
    )


def _cannot_be_awaited(base: Symbol, override: Symbol) -> bool:
    """A plain function that returns the result of a call may be handing back something awaitable."""
    hands_on = any(isinstance(override.file[result], Call) for result in override.definition.results)
    return base.has(Trait.ASYNC) and not override.has(Trait.ASYNC, Trait.STUB) and not hands_on


def _plainest_misfit(wanted: Signature, offered: Signature) -> Misfit | None:
    """How the call with only the base's required arguments fares with the override."""
    count = sum(not parameter.optional for parameter in positional(wanted.parameters))
    keywords = [each.name for each in wanted.parameters if each.passing is Passing.KEYWORD and not each.optional]
    takes_anything = any(each.passing >= Passing.REST for each in wanted.parameters)
    return None if takes_anything else misfit(offered, count, keywords)


def _calls_through(head: Codebase, base: Symbol, override: Symbol) -> Iterator[tuple[SourceFile, Call]]:
    """The certain calls of the base whose receiver may be of the override's class."""
    resolver = head.resolver(base.file)
    cls = resolver.language.types.owner_of(resolver, override)
    for use in graph_of(head).links_to(base):
        call = use.call
        if (
            cls
            and call
            and use.is_certain
            and not expects(use.file, use.expr, resolver.language.semantics.misfit_errors)
        ):
            receivers = [
                each.receiver
                for each in resolver.callees(use.file, call)
                if isinstance(each, Function) and each.is_virtual
            ]
            if any(each and head.inheritance.may_stand_in(cls, each.symbol) for each in receivers):
                yield use.file, call
