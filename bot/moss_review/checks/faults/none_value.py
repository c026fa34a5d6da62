from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import edited_functions
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("none-value", Severity.WARNING)
def none_value(review: Review) -> Iterator[Claim]:
    """A value that can be `None` is used in a way that then fails.

    It reads an attribute, indexes, iterates or computes, or hands the value to a function that does. The value is a
    variable that the function itself tests for `None`, one whose test the change removed, or the result of a function
    that is new or declared optional and has a way to return `None`. The result of a function that returns nothing at
    all counts too. A function that only now returns `None` is reported by `changed-contract`.

    It follows local variables, and not attributes. It stays quiet in tests, where the error is caught, and under a
    condition that may rule `None` out.
    """
    if functions := edited_functions(review):
        from moss_review.checks.faults._none import empty_results, unchecked_values

        yield from unchecked_values(review, functions)
        yield from empty_results(review)
