"""The report's function-by-function account of the change."""

from moss_review.analysis.review import Review
from moss_review.model.report import Change


def describe_changes(review: Review, *, with_tests: bool) -> list[Change]:
    return [
        Change(
            symbol=change.symbol.qualified,
            path=change.symbol.path if change.new else review.new_path(change.symbol.path) or change.symbol.path,
            line=change.symbol.line if change.new else review.line_in_head(change.symbol.path, change.symbol.line),
            kind=change.kind,
            drift=[],
            risk="low",
            tests=[],
            symbol_kind=change.symbol.kind.value,
            in_test=review.head.is_test(change.symbol.path),
            moved_from=change.old.address if change.old and change.moved else "",
        )
        for change in review.changes
    ]
