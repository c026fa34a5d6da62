from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("migration-conflict", Severity.CRITICAL, on_merge=True)
def migration_conflict(review: Review) -> Iterator[Claim]:
    """The migrations of Django or Alembic have two heads, or one follows a migration that does not exist.

    The tool then refuses to migrate. The second head often comes from the target branch, which git merges without a
    word, since each branch only added a file. Only the migrations around those that changed are read.

    It stays quiet for a parent that a library supplies or that was squashed, for heads that base had too, and for
    Alembic's named branches.
    """
    paths = [path for file in review.files for path in (file.old_path, file.new_path) if path and path.endswith(".py")]
    if any(word in path for path in paths for word in ("migrat", "alembic", "versions/")):
        from moss_review.checks.callers._heads import conflicts

        yield from conflicts(review)
