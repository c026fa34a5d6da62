"""xUnit, NUnit and MSTest."""

import re

from moss_review.languages.language import Files
from moss_review.languages.nominal.suite import NominalTesting
from moss_review.model.facts import Call
from moss_review.model.symbols import Symbol

OF_ASSERT = re.compile(
    r"(Not|Strict)?(Equal|Null|Same|Empty|InRange)|True|False|That|Are[A-Z]\w+|Is(Not)?(True|False|Null|Empty|Type"
    r"|InstanceOf\w*|AssignableFrom)|(DoesNot)?Throws?\w*|DoesNot\w+|Contains|Single|Collection|All|Equivalent|Matches"
    r"|(Starts|Ends)With|(DidNot)?Received?|EnsureSuccessStatusCode|Greater\w*|Less\w*"
)


class CSharpTesting(NominalTesting):
    common_members = frozenset(
        """Add Any Append Clear Contains Count Dispose Equals First GetEnumerator GetHashCode Length Remove Select
        ToList ToString TryGetValue Value Where""".split()
    )

    def is_assertion(self, name: str) -> bool:
        return bool(OF_ASSERT.fullmatch(name)) or super().is_assertion(name)

    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        """xUnit takes the reason as an argument of the mark that makes the test."""
        marks = [mark for index in symbol.definition.decorators if isinstance(mark := symbol.file[index], Call)]
        skipped = [mark for mark in marks if {"Skip", "SkipWhen", "SkipUnless"} & mark.keywords.keys() == {"Skip"}]
        return [(mark.line, "Skip") for mark in skipped] + super().skips(files, symbol)


TESTING = CSharpTesting()
