from typing import Annotated

from msgspec import Meta

from moss_review.change.review import Review
from moss_review.graph.reach.search import EVERYTHING, LIKELY, Reached, reach_of
from moss_review.graph.reach.suite import Test
from moss_review.model.report import Verdict
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.workspace import Workspace

CAVEATS: dict[Verdict, str] = {
    "tested": "",
    "untested": "No test reaches it.",
    "unknown": "We found no test to list, but cannot rule one out.",
}


class Tests(Answer):
    verdict: Verdict
    tests: list[Test]
    """Likeliest first. With the verdict `unknown`, the tests that may reach it."""
    complete: bool
    """Whether no other test could reach it."""
    untested: list[str]
    """For a change, its functions that no test reaches."""

    def text(self) -> str:
        """One test a line and nothing else, so that a test runner can take it."""
        return "\n".join(test.id for test in self.tests) or CAVEATS[self.verdict]

    def symbols(self) -> list[str]:
        return [f"{test.path}::{test.symbol}" for test in self.tests]


def tests(
    workspace: Workspace,
    symbol: Annotated[str, Meta(description="leave it out for the current change")] = "",
    *,
    base: Annotated[str, Meta(description="the change starts at the merge base with this revision")] = "",
    every: Annotated[bool, Meta(description="list every test that could reach it, not only the likely ones")] = False,
) -> Tests:
    """Lists the tests that reach a symbol or the current change, likeliest first, as the test runner names them."""
    if not symbol:
        return _for_change(workspace.change_since(base or None), every)
    reached = reach_of(workspace.code, workspace.find(symbol), EVERYTHING if every else LIKELY)
    return Tests(verdict=reached.verdict, tests=reached.tests, complete=reached.complete, untested=[])


def _for_change(review: Review, every: bool) -> Tests:
    changed = [change.new for change in review.changes if change.new and change.kind != "cosmetic"]
    found = {symbol: reach_of(review.head, symbol, EVERYTHING if every else LIKELY) for symbol in changed}
    product = {symbol: each for symbol, each in found.items() if not review.head.is_test_code(symbol)}
    functions = {symbol: each for symbol, each in product.items() if symbol.is_callable}
    verdicts = {each.verdict for each in (functions or product or found).values()}
    return Tests(
        verdict="tested" if "tested" in verdicts else "untested" if verdicts == {"untested"} else "unknown",
        tests=_interleaved(list(found.values())),
        complete=all(each.complete for each in found.values()),
        untested=[symbol.address for symbol, each in functions.items() if each.verdict == "untested"],
    )


def _interleaved(found: list[Reached]) -> list[Test]:
    """Each symbol's likeliest test comes before any symbol's second."""
    ranked = [(rank, test) for each in found for rank, test in enumerate(each.tests)]
    return list(dict.fromkeys(test for _, test in sorted(ranked, key=lambda pair: pair[0])))
