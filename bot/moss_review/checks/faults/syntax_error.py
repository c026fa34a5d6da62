from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._conflicts import conflict_markers
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("syntax-error", Severity.CRITICAL)
def syntax_error(review: Review) -> Iterator[Claim]:
    """The change leaves a file that cannot be parsed, or that holds the markers of a merge conflict.

    Markers count in any text file that had none before. In a string, a block of code in a page, or a test's data
    they may be an example, so there they count only if they enclose a line that was in the file already.
    """
    for file in review.files:
        yield from conflict_markers(review, file)
