"""One step back from a symbol, towards the tests that may run it."""

from enum import IntEnum

from msgspec import Struct

from moss_review.model.symbols import Symbol


class Proof(IntEnum):
    CERTAIN = 0
    SHOWN = 1
    """The code shows it, though another function may be the one that runs."""
    GUESSED = 2
    """Nothing rules it out."""


class Step(Struct, frozen=True, gc=False):
    user: Symbol
    cost: float
    """Grows as it gets less likely that running `user` runs the symbol. Costs add up along a path."""
    proof: Proof
    line: int = 0
    """Where `user` calls the symbol, if it does."""
    is_heir: bool = False
    """Whether `user` is a subclass of the symbol."""


class Ways(Struct):
    """Some of the ways in which a symbol comes to run."""

    steps: list[Step] = []
    is_open: bool = False
    """Whether something that we cannot follow may run it too."""


CALL = 1.0
REFERENCE = 1.5
OVERRIDE = 2.0
NAMESAKE = 2.5
PREPARATION = 2.5
INSTANCE = 3.0
"""From a method to whatever uses its class."""
STRING = 4.0
IMPORT = 4.0
REMOTE = 6.0
