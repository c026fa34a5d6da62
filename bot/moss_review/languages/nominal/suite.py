"""How the runners in the manner of JUnit prepare their tests."""

import re

from moss_review.languages.nominal.hooks import marks_of
from moss_review.languages.testing import Testing
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol

PREPARING_MARK = re.compile(r"(Before|After)\w*|(OneTime)?(SetUp|TearDown)|(Test|Class)(Initialize|Cleanup)")


class NominalTesting(Testing):
    def prepares(self, symbol: Symbol) -> Symbol | None:
        """Each test gets a new instance of its class."""
        is_hook = any(map(PREPARING_MARK.fullmatch, marks_of(symbol))) or symbol.name == "InitializeAsync"
        return symbol.parent if is_hook or symbol.has(Trait.CONSTRUCTOR) or symbol.kind is Kind.FIELD else None
