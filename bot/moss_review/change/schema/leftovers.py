"""The queries that certainly name a table or column that is gone."""

from collections.abc import Iterator
from posixpath import commonpath

from moss_review.change.schema.losses import SchemaChange, SchemaLoss, supplies
from moss_review.change.schema.scripts import SqlSource
from moss_review.languages.sql.queries import ColumnUse


def leftovers(change: SchemaChange, loss: SchemaLoss) -> Iterator[tuple[SqlSource, ColumnUse]]:
    scripts = change.holding([loss.spelling])
    for script in scripts:
        if (loss.column or loss.spelling.lower()) in script.text.lower():
            found = [use for use in script.uses() if _names(change, loss, script, use)]
            if found and not _has_own_table(change, loss, script, scripts):
                yield from ((script, use) for use in found)


def _names(change: SchemaChange, loss: SchemaLoss, script: SqlSource, use: ColumnUse) -> bool:
    if (use.table, use.column) != (loss.table, loss.column) or not _runs_after(loss, script, use):
        return False
    # JPQL and its like name a class and its fields, which may be mapped to any table and column.
    is_class = use.spelling != loss.spelling and not (use.spelling.islower() or use.spelling.isupper())
    if is_class and not script.is_sql:
        return False
    if not use.rivals or all(_lacks(change, rival, use.column) for rival in use.rivals):
        return True
    # While the table had the column, no other in the query can have had it: the name would have been ambiguous.
    is_old = not change.review.added_lines(script.path)
    return is_old and not any(column == use.column for _, column in change.gained)


def _runs_after(loss: SchemaLoss, script: SqlSource, use: ColumnUse) -> bool:
    """Migrations that run earlier, and their tests, see the schema as it was."""
    if script is loss.script:
        return script.is_sql and script.is_migration and use.start > loss.start and _is_unconditional(script)
    if not script.is_migration:
        return not any(step.table == loss.table and step.action.endswith(" column") for step in script.steps)
    mine, theirs = loss.script.rank, script.rank
    is_later = script.series == loss.script.series and mine is not None and theirs is not None and theirs > mine
    return is_later and not loss.in_base and _is_unconditional(script)


def _is_unconditional(script: SqlSource) -> bool:
    """A script that makes tables as it goes, or inspects the schema, may know what it does."""
    moves_tables = any(step.action in ("create", "rename") for step in script.steps)
    return not moves_tables and "information_schema" not in script.text.lower()


def _lacks(change: SchemaChange, table: str, column: str) -> bool:
    steps = [step for script in change.holding([table] if table else []) for step in script.steps]
    creations = [step for step in steps if step.action == "create" and step.table == table]
    is_known = bool(creations) and all(step.columns is not None for step in creations)
    is_replaced = any(step.action == "rename" and step.to == table for step in steps)
    return is_known and not is_replaced and not any((table, column) in supplies(step) for step in steps)


def _has_own_table(change: SchemaChange, loss: SchemaLoss, script: SqlSource, scripts: list[SqlSource]) -> bool:
    """One repository can hold several databases. A query belongs to the one whose definition lies nearest."""
    code, key = change.review.head, (loss.table, loss.column)
    creators = [each for each in scripts if any((loss.table, "") in supplies(step) for step in each.steps)]
    is_self_sufficient = loss.in_base or any(each.series == loss.script.series for each in creators)
    ours = _nearness(script.path, loss.script.series)
    for rival in creators:
        if rival.is_migration and rival.series == loss.script.series:
            continue
        series = [each for each in scripts if each is rival or (rival.is_migration and each.series == rival.series)]
        steps = [step for each in series for step in each.steps]
        is_removed = any(
            (step.table, step.column) == key and step.action.startswith(("drop", "rename"))
            for each in series
            for step in each.steps
            if each.is_migration and loss.column
        )
        if is_removed or not any(key in supplies(step) for step in steps):
            continue
        if code.is_test(rival.path):
            if rival is script or (code.is_test(script.path) and _nearness(script.path, rival.series) > ours):
                return True
        elif rival is script and script.is_sql:
            return True
        elif is_self_sufficient:
            # A schema file beside the migrations is their starting point or their dump, and no other database.
            is_other = rival.is_migration != loss.in_base
            if _nearness(script.path, rival.series) + (is_other or rival is script) > ours:
                return True
    return False


def _nearness(path: str, folder: str) -> int:
    return len(commonpath([path, folder]))
