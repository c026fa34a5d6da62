from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.report import Severity


@rule("missing-migration", Severity.CRITICAL)
def missing_migration(review: Review) -> Iterator[Claim]:
    """A model changed, and no migration of Django or Alembic changes its table to match.

    It is critical for a new model, a new or renamed column, and a removed one that inserts still have to fill. It is a
    warning where the database only keeps an old column, limit or constraint. Only the migrations that name the table
    or the column are read.

    It stays quiet for options that the database does not hold, such as `help_text` and `choices`, for models that no
    migration manages, and where a new migration names the column in a way that it cannot follow, such as raw SQL.
    """
    changed = [change for change in review.changes if change.kind != "cosmetic"]
    if any(each.symbol.kind in (Kind.FIELD, Kind.CLASS) and each.symbol.file.language == "python" for each in changed):
        from moss_review.checks.callers._tables import TableChange

        yield from TableChange(review).claims()
