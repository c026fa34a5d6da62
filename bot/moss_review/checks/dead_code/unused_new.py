from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.dead_code._abandoned import newly_dead
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Severity


@rule("unused-new", Severity.WARNING)
def unused_new(review: Review) -> Iterator[Claim]:
    """The change adds a function, method, class or constant that nothing uses.

    Often the call that was meant to use it is missing. Any possible use keeps a symbol alive: a method name on
    an unknown receiver, its name in a string, a template or a settings file, or `getattr` with a fitting prefix.

    It stays quiet about a published package's exports, overrides, whatever a decorator may register, and what
    frameworks call by name; the `entry-points` setting adds to those. It does not judge fields.
    """
    for symbol, through in review.derived(newly_dead).items():
        if not review.in_base(symbol):
            reason = (
                f"only {code(through.qualified)} uses it, and that is unused too"
                if through
                else "nothing in this repository uses it"
            )
            yield Claim(Place.of(symbol), symbol.qualified, f"{code(symbol.qualified)} is new, and {reason}.")
