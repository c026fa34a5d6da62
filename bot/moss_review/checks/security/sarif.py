from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._alerts import claim_of
from moss_review.checks.security._scans import touches_added_lines
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("sarif", Severity.WARNING)
def sarif(review: Review) -> Iterator[Claim]:
    """Another tool, whose results were passed with `--sarif FILE`, objects to a line that the change wrote.

    The rule's name says which, as in `sarif/ruff/F401`. An error or a warning is a warning, and a note is a
    suggestion. A result is critical only if it comes with a data flow and a security severity of 9 or more.

    The file must have been made from head: its line numbers are taken as they are.
    """
    review.skipped += review.tools.unplaced_alerts
    for alert in review.tools.imported_alerts:
        if touches_added_lines(review, alert):
            yield claim_of(review, f"{alert.tool}/{alert.rule}", alert)
