from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import extends
from moss_review.model.claims import Claim


@extends("missing-symbol")
def missing_field(review: Review) -> Iterator[Claim]:
    """A query, a form, an admin class or the like names a field that its model does not have.

    It knows the models of Django, SQLAlchemy, SQLModel and pydantic, and follows relations in both directions. It is
    critical where the framework raises, and a warning where it ignores the name. A field that was renamed comes with
    its fix. If the query's model is unknown, a lost field is a warning, provided that no other model has its name.

    It stays quiet in migrations, which speak of earlier models, and for a name that an annotation may add. A name that
    never existed is reported only for a model whose every field can be seen.
    """
    if any(source and source.language == "python" for _, *sides in review.sources for source in sides):
        from moss_review.checks.callers._fields import FieldChange

        yield from FieldChange(review).claims()
