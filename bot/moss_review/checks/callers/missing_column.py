import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from moss_review.change.review import Review
from moss_review.checks.rule import extends
from moss_review.languages.registry import is_source
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, FileDiff, Severity

if TYPE_CHECKING:
    from moss_review.change.schema.losses import SchemaLoss

DEFINES_TABLES = [
    re.compile(verb + rb"\s+(?:\w+\s+)?(?:table|view)\s") for verb in (b"create", b"alter", b"drop", b"rename")
]
"""One for each verb, since a pattern that starts with a plain word is searched ten times as fast."""


@extends("missing-symbol")
def missing_column(review: Review) -> Iterator[Claim]:
    """In SQL, a query names a table or column that the change drops, renames or deletes from its `CREATE TABLE`.

    Queries are read from `.sql` files and from the strings of any language. Migrations can be SQL, or the calls
    of Alembic, Django, Rails, Knex, Sequelize or Laravel. In a test it is a warning, as the query may never run.

    It stays quiet for earlier migrations and those that undo, for a name that comes back, and where the name could
    be another table's or another database's. It cannot see what an ORM or a query builder puts together.
    """
    paths = [(file.old_path, file.new_path) for file in review.files if _may_define_tables(review, file)]
    if not paths:
        return
    from moss_review.change.schema.leftovers import leftovers
    from moss_review.change.schema.losses import SchemaChange

    change, seen = SchemaChange(review, paths), set()
    for loss in change.losses():
        for script, use in leftovers(change, loss):
            line = script.line(use.start)
            if (key := (script.path, line, loss.table, loss.column)) not in seen:
                seen.add(key)
                yield _claim(review, loss, Place(script.path, line, line))


def _may_define_tables(review: Review, file: FileDiff) -> bool:
    path = file.path
    if not is_source(path) or is_kind(path, PathKind.NOT_OURS) or review.head.is_test(path):
        return False
    sides = review.base.read(file.old_path or ""), review.head.read(file.new_path or "")
    return "migrat" in path.lower() or "alembic" in path or any(map(_defines_tables, sides))


def _defines_tables(content: bytes) -> bool:
    lowered = content.lower()
    return b"sp_rename" in lowered or any(pattern.search(lowered) for pattern in DEFINES_TABLES)


def _claim(review: Review, loss: "SchemaLoss", place: Place) -> Claim:
    symbol = f"{loss.spelling}.{loss.column}" if loss.column else loss.spelling
    verb = "removed" if loss.in_base else "renamed" if loss.successor else "dropped"
    fate = f"renamed to {code(loss.successor)}" if loss.successor else verb
    cause = f"The {'column' if loss.column else 'table'} {code(symbol)} was {fate}"
    origin = Evidence(loss.script.path, loss.script.line(loss.start), f"{verb} here", review.base.id * loss.in_base)
    severity = Severity.WARNING if review.head.is_test(place.path) else None
    return Claim(place, symbol, f"{cause}, but this query still names it.", [origin], cause, severity, language="sql")
