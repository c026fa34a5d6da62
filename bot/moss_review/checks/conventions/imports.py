from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.conventions._breaches import breaches
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("imports", Severity.SUGGESTION, on_request=True)
def imports(review: Review) -> Iterator[Claim]:
    """A new import is written in another way than nine in ten of its neighbours.

    It is relative where they are absolute or the reverse, takes every name of a module, gives a library another
    name than they do, or brings in the standard library inside a function.

    It stays quiet with fewer than eight neighbours. The order of imports is left to a formatter.
    """
    return breaches(review, "imports")
