"""The tests that reach a symbol, for answers in which they are one part among others."""

from msgspec.structs import replace

from moss_review.analysis.codebase import Codebase
from moss_review.analysis.reach.search import LIKELY, Reach, Reached
from moss_review.analysis.uses import Budget
from moss_review.model.symbols import Symbol

BYTES_READ = 1_500_000
NEAREST = replace(LIKELY, leads=250)


def tests_reaching(code: Codebase, symbol: Symbol) -> Reached:
    """The likeliest. Where the budget ends first the verdict is `unknown`, and `tests` would look further."""
    return Reach(code, Budget(BYTES_READ)).of(symbol, NEAREST)
