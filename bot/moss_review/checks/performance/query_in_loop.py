from collections.abc import Iterator
from functools import partial

from moss_review.change.drift.difference import quote
from moss_review.change.introduced import Occurrence, introduced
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

Query = tuple[Symbol, Loop, Trail]


@rule("query-in-loop", Severity.SUGGESTION)
def query_in_loop(review: Review) -> Iterator[Claim]:
    """A loop now sends one database query for each of its items, directly or through up to two functions.

    It is quick with the ten rows of a test, and slow with ten thousand. It knows Django, SQLAlchemy, PyMongo
    and the usual SQL drivers.

    It stays quiet if the query ignores the loop's variable, for a loop over batches or over a fixed list, and in
    tests and migrations. It does not see the query that an ORM sends when a relation is read, nor an ORM's writes.
    """
    head, base = (Tracer(side, "queries", partial(_uses_a_parameter, side)) for side in (review.head, review.base))
    found: list[Query] = []
    for function in edited_functions(review):
        added = review.added_lines(function.path)
        loops = [loop for loop in loops_in(review.head.syntax(function).body) if _is_edited(loop, added)]
        found += _queries(head, function, loops)

    def in_base(_: list[str]) -> Iterator[Query]:
        for old in filter(None, map(review.in_base, dict.fromkeys(function for function, _, _ in found))):
            yield from _queries(base, old, list(loops_in(review.base.syntax(old).body)))

    told: set[tuple[Symbol, int]] = set()
    for function, loop, trail in introduced(review, found, in_base, _occurrence):
        if (function, loop.head.start) not in told:
            told.add((function, loop.head.start))
            yield _claim(function, loop, trail)


def _occurrence(query: Query) -> Occurrence:
    function, _, trail = query
    return Occurrence(trail.names[-1], Place.at(function.file, trail.call), owner=function)


def _is_edited(loop: Loop, added: set[int]) -> bool:
    spans = [range(call.line, call.end_line + 1) for call in loop.calls.values()]
    return loop.head.line in added or any(not added.isdisjoint(span) for span in spans)


def _uses_a_parameter(codebase: Codebase, function: Symbol, call: Call) -> bool:
    names = {parameter.name for parameter in function.definition.parameters}
    return call.end in dependent_calls([codebase.syntax(function).body], names)


def _queries(tracer: Tracer, function: Symbol, loops: list[Loop]) -> list[Query]:
    innermost = {end: loop for loop in loops for end in loop.calls}
    calls = [call for call in own_calls(function) if call.end in innermost]
    return [
        (function, innermost[call.end], trail) for call in calls if (trail := tracer.trail(function, call, DEEPEST))
    ]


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
