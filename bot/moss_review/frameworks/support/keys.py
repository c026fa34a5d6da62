"""How a plug-in describes its keys."""

from msgspec import Struct

from moss_review.model.facts import ExprId, Placed
from moss_review.model.links import Certainty, Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol


class Space(Struct, frozen=True):
    """One sort of key, with all that a finding has to say of it."""

    name: str
    noun: str
    """As in "The route name `cart` was removed"."""
    raises: bool = True
    """Whether using a lost key raises, which is critical, or silently gives nothing, which is a warning."""
    use: str = "this still uses it"
    """Follows "but" in the finding."""
    names_code: bool = False
    """Whether its keys are paths to symbols, which `support/dotted.py` follows, so that nothing `declares` them."""
    errors: frozenset[str] = frozenset()
    """Code that catches one of these expects that the key may be missing."""
    runs: bool = True
    """False where a use keeps the code from running, as a mock does."""
    holds_values: bool = False
    """Whether its keys hold values, as settings do. One is renamed only if the rest of its line stays. Code may spell
    it with no quotes, or do without it: a possible link, which counts only after a rename."""


class Declaration(Struct, frozen=True):
    key: Key
    place: Place
    symbol: Symbol | None = None
    """What using the key leads to, such as a route's view."""
    is_pattern: bool = False
    """Whether the name is computed or a library's, so that the key only has its shape: `order-*`."""


def link_at(
    file: SourceFile,
    expr: ExprId,
    target: Symbol | Key,
    kind: LinkKind = LinkKind.REFERENCE,
    certainty: Certainty = Certainty.CERTAIN,
) -> Link:
    """The link that a call, a string or a reference makes."""
    mention = file[expr]
    assert isinstance(mention, Placed)
    return Link(file.symbol_at(mention.line), target, kind, certainty, Place.at(file, mention), expr)
