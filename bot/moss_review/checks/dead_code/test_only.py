from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.dead_code._abandoned import abandoned, newly_dead
from moss_review.checks.rule import rule
from moss_review.graph.liveness import is_judged, is_used_from_outside, users
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity


@rule("test-only", Severity.SUGGESTION)
def test_only(review: Review) -> Iterator[Claim]:
    """The change left a private symbol with only tests to use it.

    The tests keep passing, so nothing shows that the product no longer runs it.

    It has the blind spots of `unused-new`. A helper that exists for the tests' sake looks the same.
    """
    head = review.head
    lost = review.derived(abandoned)
    left = [symbol for symbol, (file, line) in lost.items() if not review.base.is_test_code(file.symbol_at(line))]
    for symbol in (*left, *(change.new for change in review.changes if change.new and not change.old)):
        if (
            head.is_test_code(symbol)
            or not head.language(symbol.file).liveness.is_private(symbol)
            or symbol in review.derived(newly_dead)
        ):
            continue
        if (
            is_judged(symbol)
            and not is_used_from_outside(head, symbol)
            and all(user and head.is_test_code(user) for user in users(head, symbol))
        ):
            evidence = [
                Evidence(user.path, user.line, f"{code(user.qualified)} uses it")
                for user in dict.fromkeys(users(head, symbol))
                if user
            ]
            if evidence:
                yield Claim(
                    Place.of(symbol),
                    symbol.qualified,
                    f"Only tests use {code(symbol.qualified)} now.",
                    evidence[:3],
                )
