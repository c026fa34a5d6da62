from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.conventions._breaches import breaches
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("error-handling", Severity.SUGGESTION, on_request=True)
def error_handling(review: Review) -> Iterator[Claim]:
    """New code handles or raises errors with less care than nine in ten of its neighbours.

    It catches every error where they name theirs, raises in a handler without `from` where they give the cause,
    or raises a built-in error where they raise the project's own.

    It stays quiet with fewer than eight neighbours, in tests, for a broad handler that raises again, and for
    errors that the language prescribes, such as `KeyError`. Being more careful than the neighbours is no breach.
    """
    return breaches(review, "error-handling", lambda choice: not review.head.is_test(choice.symbol.path))
