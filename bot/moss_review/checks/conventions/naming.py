from collections.abc import Iterator

from moss_review.change.conventions.names import is_name_given
from moss_review.change.review import Review
from moss_review.checks.conventions._breaches import breaches
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("naming", Severity.SUGGESTION)
def naming(review: Review) -> Iterator[Claim]:
    """A new function, class or constant is named in another style than nine in ten of its neighbours.

    The style is learned from the code around it, and so is an ending that error classes share.

    It stays quiet with fewer than eight neighbours, and for a method whose name a base class may dictate.
    Names of one plain word fit any style, and are not counted. Variables and parameters are not judged.
    """
    return breaches(review, "naming", lambda choice: not is_name_given(review.head, choice.symbol))
