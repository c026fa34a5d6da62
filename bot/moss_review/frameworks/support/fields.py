"""How a plug-in describes the fields of its models, and the keywords and strings that name them.

A *use* spells a path of fields. Its *reading* follows that path from one model as far as it leads:

    Order.objects.filter(buyer__nickname__in=names)

reads `Order.buyer`, then `Customer.nickname`, and leaves `in` alone. Had `Customer` no `nickname`, the reading would
hold `Order.buyer`, and `nickname` as *missing* from `Customer`.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from moss_review.model.facts import Call, ExprId, Text
from moss_review.model.links import Certainty, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External

Model = Symbol | External
"""A library's model counts where the repository's own point at it, as they do at Django's `User`."""


class FieldName(Struct, frozen=True):
    name: str
    symbol: Symbol
    """The field that brings it."""
    role: str = "field"
    """Which of the field's names it is, such as its column's or the one for the way back. A rename keeps the role."""


class FieldLookup(Struct, frozen=True):
    found: tuple[Symbol, ...] = ()
    missing: str = ""
    owners: tuple[Model, ...] = ()
    """Where the missing name was sought: a model, and perhaps the form or the like that lists it."""
    is_absent: bool = False
    """Whether every name of the owners can be seen. If not, only a name that they had before is known to be gone."""
    meant: str = ""
    """Set where the missing name follows a plain field, and is a slip for this lookup."""


class FieldUsage(Struct, frozen=True):
    """What one sort of use does with a name."""

    user: str
    """As in "but this query still names it"."""
    consequence: str = ""
    """What happens without the name, if nothing raises."""
    completeness: Certainty = Certainty.CERTAIN
    """How sure it is that the name can stand for nothing but a field. Only a loss is reported below `LIKELY`."""


class FieldUse(Struct, frozen=True):
    file: SourceFile
    expr: ExprId
    """The string, or the call that has the keyword."""
    spelling: str
    manner: FieldUsage
    readings: Sequence[FieldLookup]
    """One for each model that it may be about. Empty if the model is not known."""

    @property
    def lines(self) -> range:
        """A keyword stands somewhere between the name of its call and the end."""
        found = self.file[self.expr]
        assert isinstance(found, Call | Text)
        if isinstance(found, Text):
            return found.lines
        value = self.file[found.keywords[self.spelling]]
        first = getattr(self.file[found.target], "end_line", found.line)
        return range(first, getattr(value, "line", found.end_line) + 1)

    def links(self) -> Iterator[Link]:
        lines = self.lines
        place = Place(self.file.path, lines[-1], lines[-1])
        certainty = Certainty.CERTAIN if len({each.found for each in self.readings}) == 1 else Certainty.LIKELY
        for symbol in dict.fromkeys(symbol for each in self.readings for symbol in each.found):
            kind = LinkKind.CALL if symbol.is_callable else LinkKind.REFERENCE
            yield Link(self.file.symbol_at(place.line), symbol, kind, certainty, place, self.expr)
