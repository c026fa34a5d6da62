from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.checks.performance._slow_calls import (
    DEEPEST,
    SEARCH_BYTES,
    CallChain,
    SlowCallFinder,
    edited_functions,
    own_calls,
)
from moss_review.checks.rule import rule
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Role, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Severity
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

MOST_CALLERS = 30
SHORT_CHAIN = 2


@rule("blocking-in-async", Severity.WARNING)
def blocking_in_async(review: Review) -> Iterator[Claim]:
    """An async function now makes a call that blocks, directly or through up to three plain functions.

    While it sleeps or waits for the network, a process or a person, every other task on the event loop waits
    too. The change may have added the call, made the function async, or made a helper block.

    Only calls that resolve to a known library function count. It stays quiet in tests, for a function that is
    handed to a thread or an executor, and for local files and ORMs, whose waits are usually short. It is a
    suggestion if the way leads through two helpers or more, and past a condition.
    """
    head, base = (SlowCallFinder(side, "blocking", _runs_inline) for side in (review.head, review.base))
    edited = edited_functions(review)
    suspects = [function for function in edited if function.has(Trait.ASYNC)]
    functions = list(dict.fromkeys([*suspects, *_async_callers(review, head, edited)]))
    found = [(function, chain) for function in functions for chain in _chains(head, function)]
    # A call that the change wrote, at any depth, comes last, so that it is the one left to blame.
    found.sort(key=lambda each: any(review.edits(function.path, call) for function, call in each[1].links))

    def in_base(_: list[str]) -> list[tuple[Symbol, CallChain]]:
        formers = filter(None, map(review.in_base, dict.fromkeys(function for function, _ in found)))
        return [(old, chain) for old in formers if old.has(Trait.ASYNC) for chain in _chains(base, old)]

    for function, chain in introduced(review, found, in_base, lambda each: _occurrence(*each)):
        claim = _claim(function, chain)
        yield replace(claim, severity=Severity.SUGGESTION) if _may_be_rare(review.head, chain) else claim


def _occurrence(function: Symbol, chain: CallChain) -> Occurrence:
    return Occurrence(chain.names[-1], Place.at(function.file, chain.call), owner=function)


def _runs_inline(function: Symbol, call: Call) -> bool:
    """An async callee answers for itself."""
    return not function.has(Trait.ASYNC) and call.role is not Role.AWAITED


def _chains(finder: SlowCallFinder, function: Symbol) -> list[CallChain]:
    calls = [call for call in own_calls(function) if call.role is not Role.AWAITED]
    return [chain for call in calls if (chain := finder.chain(function, call))]


def _async_callers(review: Review, finder: SlowCallFinder, edited: list[Symbol]) -> Iterator[Symbol]:
    """Of the plain functions in which the change wrote a blocking call."""
    if not edited or not review.head.requests(review.head.containing("async")):
        return
    budget = Budget(SEARCH_BYTES)
    ring = [
        function
        for function in edited
        if not function.has(Trait.ASYNC)
        and any(review.edits(function.path, call) and finder.chain(function, call, 0) for call in own_calls(function))
    ]
    for _ in range(DEEPEST):
        uses = [
            use
            for function in ring
            for use in graph_of(review.head).links_to(function, budget)
            if use.is_certain and use.call
        ]
        users = [user for user in dict.fromkeys(use.source for use in uses) if not review.head.is_test(user.path)]
        yield from (user for user in users if user.has(Trait.ASYNC))
        ring = [user for user in users if user.is_callable and not user.has(Trait.ASYNC)][:MOST_CALLERS]


def _may_be_rare(side: Codebase, chain: CallChain) -> bool:
    """Whether a long chain passes a condition on its way, as it does where the result is kept for the next call."""
    from moss_review.flow.control import control_flow

    for function, call in chain.links[1:] if len(chain.links) > SHORT_CHAIN else ():
        flow = control_flow(side, function)
        if flow and (node := flow.node_of(call)) and flow.conditions_at(node):
            return True
    return False


def _claim(function: Symbol, chain: CallChain) -> Claim:
    first, last = code(chain.names[0]), code(chain.names[-1])
    culprit = f"{first} blocks" if len(chain.links) == 1 else f"{first} leads to {last}, which blocks"
    return Claim(
        Place.at(function.file, chain.call),
        function.qualified,
        f"{code(function.qualified)} is async, but {culprit} the event loop.",
        chain.evidence(),
        remedy=chain.family.remedy if len(chain.links) == 1 else f"Await {first} in a thread, or make it async.",
    )
