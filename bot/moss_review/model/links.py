"""The one kind of edge between the parts of a repository, and the one scale of how sure we are of it."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from moss_review.model.facts import OPAQUE, Call, ExprId, Placed, Role
from moss_review.model.symbols import SourceFile, Symbol


class Place(Struct, frozen=True, gc=False):
    path: str
    line: int
    end_line: int
    in_base: bool = False
    """Whether it is deleted code. The report then points at where it was."""

    @staticmethod
    def of(symbol: Symbol, *, in_base: bool = False) -> "Place":
        return Place(symbol.path, symbol.line, symbol.line, in_base)

    @staticmethod
    def at(file: SourceFile, expr: Placed) -> "Place":
        return Place(file.path, expr.line, expr.end_line)


class Key(Struct, frozen=True, gc=False):
    """A name that lives outside any language's scopes, such as `Key("url-name", "shop:cart")`."""

    space: str
    name: str


class LinkKind(StrEnum):
    CALL = "call"
    """The source runs the target, or hands it to a framework that will."""
    REFERENCE = "reference"
    """The source names the target, and fails if it is not there."""
    INHERITS = "inherits"
    TYPE = "type"
    """An annotation names it."""
    IMPORT = "import"
    """An import or an export passes its name on, and does nothing with it."""


class Certainty(IntEnum):
    CERTAIN = 0
    """It can be no other target. Only such a link may accuse."""
    LIKELY = 1
    """The code shows it, though another target may be the one."""
    POSSIBLE = 2
    """Nothing rules it out. It can only acquit."""
    CONCEIVABLE = 3
    """No mention points at it, but reflection, duck typing or a word in a data file could. Given only on request."""


class Basis(IntEnum):
    """What a link rests on. Among links of one certainty, the earlier basis is the stronger."""

    RESOLVED = 0
    """The lookup of a name ends at the target."""
    FRAMEWORK = 1
    """A plug-in taught it."""
    IMPLICIT = 2
    """The language calls it: a constructor, or the method behind a loop or a `with` block."""
    VALUE = 3
    """The callee is a variable, a parameter or a result that holds the target."""
    OVERRIDE = 4
    """The receiver is declared as a base or an interface of the target's class."""
    UNKNOWN_RECEIVER = 5
    MIXIN = 6
    """The receiver's class lacks the member, and a subclass may get it from the target's class."""
    UNKNOWN_NAME = 7
    """The name is the target's, and we cannot tell what binds it."""
    STRING = 8
    MIXIN_OVERRIDE = 9
    """As a mixin, where the receiver's class has a member of its own."""
    DUCK_TYPING = 10
    REFLECTION = 11
    DATA = 12
    """The name stands in text that we cannot resolve."""
    PLAIN_WORD = 13
    """As data, where it is an everyday word and may stand there by chance."""


class Link(Struct, frozen=True, gc=False):
    source: Symbol
    target: Symbol | Key
    kind: LinkKind
    certainty: Certainty
    place: Place
    expr: ExprId = OPAQUE
    """The mention in the source's file, where that has a table of expressions."""
    basis: Basis = Basis.FRAMEWORK
    key: Key | None = None
    """The key through which it leads to its target, if it does."""

    @property
    def file(self) -> SourceFile:
        return self.source.file

    @property
    def is_certain(self) -> bool:
        return self.certainty is Certainty.CERTAIN

    @property
    def mention(self) -> Placed | None:
        """The reference, or the string that spells the name."""
        found = self.file[self.expr]
        return found if isinstance(found, Placed) else None

    @property
    def role(self) -> Role:
        """What the code around the mention does with it."""
        mention = self.mention
        return mention.role if mention else Role.READ

    @property
    def context(self) -> int:
        """The position of the call, if the mention is called or an argument. The subclass, if it is a base."""
        mention = self.mention
        return mention.context if mention else OPAQUE

    @property
    def call(self) -> Call | None:
        """The call whose callee the mention is."""
        found = self.file[self.context] if self.role is Role.CALLED else None
        return found if isinstance(found, Call) else None
