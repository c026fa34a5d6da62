from collections.abc import Iterator

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import describe
from moss_review.change.logic import changed_logic
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.tests._missed import missed_lines
from moss_review.checks.tests._trial import measure_by_running
from moss_review.graph.reach.suite import Suite
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity


@rule("untested-change", Severity.WARNING, prepare=measure_by_running)
def untested_change(review: Review) -> Iterator[Claim]:
    """A function is new or behaves differently, and no test can reach it.

    A mistake in it would pass every test. Any possible path acquits: calls, fixtures, callbacks, overrides,
    protocol methods, a route or command that a test names, reflection, or a name inside a string.

    It stays quiet about code that only hands back or stores a value, about examples and scripts, and where the
    search was too wide to finish. A project with no tests gets one line in all, and a language with none gets
    nothing. It cannot tell whether a test that reaches a function takes the changed branch; `--coverage` can. It
    does not see tests kept in another repository.
    """
    reach, suite = review.derived(ChangeReach), review.head.derived(Suite)
    changes = [change for change in review.derived(changed_logic) if not _is_measured(review, change)]
    bare = [change.symbol for change in changes if not suite.exists_for(change.symbol)]
    # A project that tests only its main language has made a choice about the scripts beside it.
    if bare and not suite.paths and len(bare) == len(changes):
        names = listed((code(symbol.qualified) for symbol in bare), 3)
        message = f"We found no tests in this project, so none reaches {names}."
        yield Claim(Place.of(bare[0]), bare[0].qualified, message, identity="no tests")
    untested = {
        change.symbol: change
        for change in changes
        if change.symbol not in bare and reach.of(change.symbol).verdict == "untested"
    }
    for symbol, change in untested.items():
        if not untested.keys().isdisjoint(symbol.enclosing()):
            continue
        what = f"which changed: {describe(review, change)[0]}" if change.old else "which is new"
        evidence = [
            Evidence(
                call.source.path,
                call.place.line,
                f"{code(call.source.qualified)} calls it, and no test reaches that either",
            )
            for call in reach.callers(symbol)[:2]
            if call.source.is_callable
        ]
        yield Claim(Place.of(symbol), symbol.qualified, f"No test reaches {code(symbol.qualified)}, {what}.", evidence)


def _is_measured(review: Review, change: ChangedSymbol) -> bool:
    """Whether `uncovered-lines` speaks for it."""
    coverage, symbol = review.derived(ChangeReach).coverage, change.symbol
    return bool(coverage and any(line in symbol.lines for line in missed_lines(review, coverage, symbol.file)))
