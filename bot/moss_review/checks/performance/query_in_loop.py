from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from moss_review.change.drift.difference import quote_text
from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.checks.performance._slow_calls import CallChain, SlowCallFinder, edited_functions, own_calls
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Derivation, Derived
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

if TYPE_CHECKING:
    from moss_review.flow.loops import Loop

DEEPEST = 2

Query = tuple[Symbol, "Loop", CallChain]


@rule("query-in-loop", Severity.SUGGESTION)
def query_in_loop(review: Review) -> Iterator[Claim]:
    """A loop now sends one database query for each of its items, directly or through up to two functions.

    It is quick with the ten rows of a test, and slow with ten thousand. It knows Django, SQLAlchemy, PyMongo
    and the usual SQL drivers.

    It stays quiet if the query ignores the loop's variable, if it fetches a batch or a page in each round, for a loop
    over a constant or a fixed list, and in tests and migrations. It does not see the query that an ORM sends when a
    relation is read, nor an ORM's writes. A loop in a script or a management command, or with a query that lies two
    functions away, is reported only if `levels` or `--only` names this rule.
    """
    head, base = (
        SlowCallFinder(side, "queries", partial(_uses_a_parameter, side)) for side in (review.head, review.base)
    )
    found: list[Query] = []
    for function in edited_functions(review):
        found += _queries(review.head, head, function, review.added_lines(function.path))

    def in_base(_: list[str]) -> Iterator[Query]:
        for old in filter(None, map(review.in_base, dict.fromkeys(function for function, _, _ in found))):
            yield from _queries(review.base, base, old, set(old.lines))

    told: set[tuple[Symbol, int]] = set()
    for function, loop, chain in introduced(review, found, in_base, _occurrence):
        if (function, loop.start) not in told:
            told.add((function, loop.start))
            yield _claim(function, loop, chain)


def _occurrence(query: Query) -> Occurrence:
    function, _, chain = query
    return Occurrence(chain.names[-1], Place.at(function.file, chain.call), owner=function)


def _uses_a_parameter(codebase: Codebase, function: Symbol, call: Call) -> bool:
    from moss_review.flow.loops import varies_with_parameters

    return varies_with_parameters(codebase, function, call)


def _queries(codebase: Codebase, finder: SlowCallFinder, function: Symbol, lines: set[int]) -> list[Query]:
    """In the loops that touch these lines."""
    if not _may_loop(function):
        return []
    from moss_review.flow.loops import repeated_calls

    innermost = repeated_calls(codebase, function, lines)
    calls = [call for call in own_calls(function) if call.end in innermost]
    return [
        (function, innermost[call.end], chain) for call in calls if (chain := finder.chain(function, call, DEEPEST))
    ]


def _may_loop(function: Symbol) -> bool:
    """The facts tell without parsing the file."""
    return any(each.step is Derivation.ELEMENT for _, each in function.file.each(Derived, function.expressions))


def _claim(function: Symbol, loop: "Loop", chain: CallChain) -> Claim:
    through = f", through {code(chain.names[-1])}" if len(chain.links) > 1 else ""
    items = quote_text(loop.items)
    is_job = is_kind(function.path, PathKind.SIDE_CODE) or "/management/commands/" in f"/{function.path}"
    return Claim(
        Place.at(function.file, chain.call),
        function.qualified,
        f"{code(chain.names[0])} sends a query for each item of {items}{through}.",
        [Evidence(function.path, loop.line, "the loop"), *chain.evidence()],
        remedy=chain.family.remedy,
        # Nobody waits for a job, and a query that far down cannot be batched without a new design.
        on_request=is_job or len(chain.links) > DEEPEST,
    )
