from collections.abc import Iterator

from moss_review.change.drift.steps import steps_of
from moss_review.change.review import Review
from moss_review.change.similarity import is_product_function, near_copies, tokens
from moss_review.checks.rule import rule
from moss_review.index.budget import Budget
from moss_review.model.claims import Claim
from moss_review.model.facts import Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol

LEAST_TOKENS = 35
LEAST_STEPS = 4
LEAST_LIKENESS = 0.85
MOST_SEARCHES = 30
SEARCH_BYTES = 300_000


@rule("duplicate", Severity.SUGGESTION)
def duplicate(review: Review) -> Iterator[Claim]:
    """A new function is a copy of one that the repository already has.

    Two copies need every later fix twice. Bodies are compared token by token, so other names for variables,
    other comments and another layout hide nothing. A near-copy, and a method that repeats its namesake in another
    class, are reported only if `levels` or `--only` names this rule.

    It stays quiet for short functions, constructors, tests, examples and migrations, and for an async version
    of a plain function. It does not find the same idea written another way, and in a very large change it
    searches for the 30 longest new functions.
    """
    head, budget = review.head, Budget(SEARCH_BYTES)
    added = [change.symbol for change in review.changes if not change.old and _is_sizeable(review, change.symbol)]
    for new in sorted(added, key=lambda symbol: -len(symbol.lines))[:MOST_SEARCHES]:
        for copy in near_copies(head, new, LEAST_LIKENESS, budget):
            original = copy.symbol
            if review.in_base(original) and original.has(Trait.ASYNC) == new.has(Trait.ASYNC):
                # Plug-ins and handlers are made alike on purpose, and differ in just what matters to each.
                is_variation = copy.likeness < 1 or (original.is_member and original.name == new.name)
                share = "has the same body as" if copy.likeness == 1 else "is a near-copy of"
                where = "" if original.path == new.path else f" in {code(original.path)}"
                yield Claim(
                    Place.of(new),
                    new.qualified,
                    f"{code(new.qualified)} {share} {code(original.qualified)}{where}.",
                    [Evidence(original.path, original.line, "the existing function")],
                    remedy="Call the existing function, or move what they share into one.",
                    on_request=is_variation,
                )
                break


def _is_sizeable(review: Review, symbol: Symbol) -> bool:
    return (
        is_product_function(review.head, symbol)
        and not symbol.has(Trait.CONSTRUCTOR)
        and len(steps_of(review.head, symbol)) >= LEAST_STEPS
        and len(tokens(review.head, symbol)) >= LEAST_TOKENS
    )
