from collections import Counter
from collections.abc import Iterator
from functools import partial

from moss_review.change.drift.difference import quote
from moss_review.change.review import Review
from moss_review.checks.performance._loops import Loop, dependent_calls, loops_in
from moss_review.checks.performance._slow_calls import Tracer, Trail, edited_functions, own_calls
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Call
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

DEEPEST = 2


@rule("query-in-loop", Severity.SUGGESTION)
def query_in_loop(review: Review) -> Iterator[Claim]:
    """A loop now sends one database query for each of its items, directly or through up to two functions.

    It is quick with the ten rows of a test, and slow with ten thousand. It knows Django, SQLAlchemy, PyMongo
    and the usual SQL drivers.

    It stays quiet if the query ignores the loop's variable, for a loop over batches or over a fixed list, and in
    tests and migrations. It does not see the query that an ORM sends when a relation is read, nor an ORM's writes.
    """
    head, base = (Tracer(side, "queries", partial(_uses_a_parameter, side)) for side in (review.head, review.base))
    for function in edited_functions(review):
        added = review.added_lines(function.path)
        loops = [loop for loop in loops_in(review.head.syntax(function).body) if _is_edited(loop, added)]
        if not (found := _queries(head, function, loops)):
            continue
        old = review.in_base(function)
        former = _queries(base, old, list(loops_in(review.base.syntax(old).body))) if old else []
        before, told = Counter(trail.names[-1] for _, trail in former), set[int]()
        for loop, trail in sorted(found, key=lambda each: review.edits(function.path, each[1].call)):
            before[trail.names[-1]] -= 1
            if before[trail.names[-1]] < 0 and loop.head.start not in told:
                told.add(loop.head.start)
                yield _claim(function, loop, trail)


def _is_edited(loop: Loop, added: set[int]) -> bool:
    spans = [range(call.line, call.end_line + 1) for call in loop.calls.values()]
    return loop.head.line in added or any(not added.isdisjoint(span) for span in spans)


def _uses_a_parameter(codebase: Codebase, function: Symbol, call: Call) -> bool:
    names = {parameter.name for parameter in function.definition.parameters}
    return call.end in dependent_calls([codebase.syntax(function).body], names)


def _queries(tracer: Tracer, function: Symbol, loops: list[Loop]) -> list[tuple[Loop, Trail]]:
    innermost = {end: loop for loop in loops for end in loop.calls}
    calls = [call for call in own_calls(function) if call.end in innermost]
    return [(innermost[call.end], trail) for call in calls if (trail := tracer.trail(function, call, DEEPEST))]


def _claim(function: Symbol, loop: Loop, trail: Trail) -> Claim:
    through = f", through {code(trail.names[-1])}" if len(trail.links) > 1 else ""
    items = quote(loop.head.child("right") or loop.head)
    return Claim(
        Place.at(function.file, trail.call),
        function.qualified,
        f"{code(trail.names[0])} sends a query for each item of {items}{through}.",
        [Evidence(function.path, loop.head.line, "the loop"), *trail.evidence()],
        remedy=trail.family.remedy,
    )
