from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._types import COROUTINE, class_name
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Trait
from moss_review.model.prose import code
from moss_review.model.report import Severity
from moss_review.model.values import External, Function, Value

CODES = """unused-coroutine redundant-condition missing-attribute not-subscriptable not-iterable unsupported-operator
    invalid-context-manager""".split()


@rule("missing-await", Severity.CRITICAL)
def missing_await(review: Review) -> Iterator[Claim]:
    """A coroutine is dropped, tested, or used as if it were its own result.

    Without `await` its function never runs. It is a warning unless the function is known to have no decorator and no
    override, either of which may make it run by itself. A function that has only now become async is reported by
    `changed-contract`.
    """
    return iter(testimony(review, "ty", CODES, _unawaited))


def _unawaited(site: Site) -> Claim | None:
    from moss_review.flow import tree
    from moss_review.flow.body import last_name

    flow = site.flow if COROUTINE in map(class_name, site.diagnostic.quoted) else None
    if not flow or not site.node or site.expects("TypeError", "AttributeError"):
        return None
    names = tree.names_in([site.node])
    # A coroutine that is kept in a variable may be tested first, and awaited afterwards.
    awaited = [tree.path_of(each.value) for each in flow.nodes if isinstance(each, tree.AwaitExpr)]
    if site.diagnostic.code == "redundant-condition" and any((name,) in awaited for name in names):
        return None
    assigned = [
        each.value for each in flow.nodes if isinstance(each, tree.AssignExpr) and tree.names_in([each.target]) & names
    ]
    calls = [each for each in (*tree.walk(site.node), *assigned) if isinstance(each, tree.CallExpr)]
    asynchronous = [call for call in calls if any(_is_async(each) for each in flow.callees(call))]
    call = next(iter(asynchronous or calls), None)
    if not call:
        return None
    callees = flow.callees(call)
    if any(isinstance(each, Function) and each.wrapped for each in callees):
        return None
    is_certain = all(
        isinstance(each, External) or (isinstance(each, Function) and _is_async(each) and _is_final(site, each))
        for each in callees
    )
    name = last_name(call.target)
    if any(name in claim.symbol for claim in site.review.claims.get("callers", ()) if claim.place.line in call.lines):
        return None
    effects = {"unused-coroutine": "so it never runs", "redundant-condition": "so this test is always true"}
    effect = effects.get(site.diagnostic.code, "but this uses the coroutine as its result")
    return site.claim(f"{code(name)} is async and is not awaited, {effect}.", f"await:{name}", is_certain=is_certain)


def _is_async(callee: Value) -> bool:
    return isinstance(callee, Function) and callee.symbol.has(Trait.ASYNC)


def _is_final(site: Site, callee: Function) -> bool:
    overrides = site.head.inheritance.overrides(callee.symbol) if callee.is_virtual else []
    return not callee.symbol.is_unimplemented and all(each.has(Trait.ASYNC) for each in overrides)
