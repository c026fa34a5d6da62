"""How the runners in the manner of Jest group their tests."""

import re

from moss_review.languages.language import Files
from moss_review.languages.testing import Testing
from moss_review.model.facts import Trait
from moss_review.model.symbols import Symbol

SKIP = re.compile(r"\s*(x(?:it|test|describe)|[\w.]+\.(?:skip|todo))\b")
THROWING_QUERY = re.compile(
    r"(get|find)(All)?By(Role|Text|LabelText|TestId|Title|AltText|PlaceholderText|DisplayValue)"
)
"""Testing Library's queries fail the test where they find nothing."""


class ScriptTesting(Testing):
    common_members = frozenset(
        """add at bind call catch clear concat delete entries every filter find forEach get has includes indexOf join
        keys map match pop push reduce replace set shift slice some sort split test then toString trim values""".split()
    )
    libraries = ("vitest", "@jest/globals", "@testing-library/", "@playwright/test", "@vue/test-utils", "node:test")

    def prepares(self, symbol: Symbol) -> Symbol | None:
        """A `describe` callback and its `beforeEach` hooks run for every test in it."""
        return symbol if symbol.has(Trait.SUITE) else None

    def is_assertion(self, name: str) -> bool:
        return bool(THROWING_QUERY.match(name)) or (name != "require" and super().is_assertion(name))

    def asserts_through(self, test: Symbol, owner: str) -> bool:
        """AVA, tap and tape hand each test its assertions, as in `t.deepEqual(a, b)`."""
        return test.has(Trait.TEST) and any(each.name == owner for each in test.definition.parameters[:1])

    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        line = files.text(symbol.path).split("\n")[symbol.line - 1] if symbol.has(Trait.TEST, Trait.SUITE) else ""
        return [(symbol.line, found[1]) for found in [SKIP.match(line)] if found]


TESTING = ScriptTesting()
