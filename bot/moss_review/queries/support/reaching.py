"""The tests that reach a symbol, for answers in which they are one part among others."""

from moss_review.analysis.codebase import Codebase
from moss_review.analysis.reach.search import LIKELY, Reach, Reached
from moss_review.model.symbols import Symbol


def tests_reaching(code: Codebase, symbol: Symbol) -> Reached:
    return code.computed(Reach).of(symbol, LIKELY)
