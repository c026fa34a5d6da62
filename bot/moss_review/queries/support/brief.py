"""The answer of `task`."""

from typing import Self

from msgspec import Struct

from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.notes import ShownNote
from moss_review.queries.support.places import Declared, Located, section


class Excerpt(Located):
    source: str
    """Where the whole does not fit: its start, and the lines that best fit the task, with `...` between."""
    whole: bool

    def __str__(self) -> str:
        return f"{super().__str__()}{'' if self.whole else ' (in part)'}\n{self.source}\n"


class Dependant(Located):
    """Its `line` is that of the use."""

    uses: str

    def __str__(self) -> str:
        return f"{super().__str__()} uses {self.uses}"


class Destination(Struct):
    path: str
    after: str
    line: int
    """The first line after that symbol."""
    test_file: str

    def __str__(self) -> str:
        tests = f", and its tests in {self.test_file}" if self.test_file else ""
        return f"{self.path}:{self.line}, after {self.after}{tests}"


class Brief(Answer):
    symbols_to_change: list[Located]
    notices: list[str]
    code: list[Excerpt]
    context: list[Declared]
    impact: list[Dependant]
    tests: list[str]
    untested: list[Located]
    placement: list[Destination]
    style: list[str]
    notes: list[ShownNote]

    @classmethod
    def empty(cls) -> Self:
        return cls(*([] for _ in cls.__struct_fields__))

    def text(self) -> str:
        parts = [
            section("Likeliest to change", self.symbols_to_change),
            section("Code", self.code, ""),
            section("What that code uses", self.context),
            section("What could break", self.impact),
            section("Tests to run", self.tests),
            section("Tests to write, since none reaches these", self.untested),
            section("Where new code belongs", self.placement),
            section("The style there", self.style),
            section("Notes", self.notes),
            ["", *self.notices],
        ]
        return "\n".join(line for part in parts for line in part).strip()

    def symbols(self) -> list[str]:
        return [each.address for each in self.symbols_to_change]
