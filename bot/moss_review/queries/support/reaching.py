"""The tests that reach a symbol, for answers in which they are one part among others."""

from msgspec.structs import replace

from moss_review.graph.reach.search import LIKELY, Reach, Reached
from moss_review.index.budget import Budget
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

BYTES_READ = 1_500_000
NEAREST = replace(LIKELY, expansions=250)


def tests_reaching(code: Codebase, symbol: Symbol) -> Reached:
    """The likeliest. Where the budget ends first the verdict is `unknown`, and `tests` would look further."""
    return Reach(code, Budget(BYTES_READ)).of(symbol, NEAREST)
