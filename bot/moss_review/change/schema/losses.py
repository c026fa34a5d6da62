"""Replays a series of migrations to learn which tables and columns a change takes away for good."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.change.schema.scripts import SqlSource
from moss_review.languages.registry import is_source
from moss_review.languages.sql.schema import SchemaStep
from moss_review.model.paths import PathKind, is_kind
from moss_review.resolve.codebase import Codebase

Key = tuple[str, str]
"""A table and one of its columns or, for the table itself, an empty name."""


class SchemaLoss(Struct, frozen=True):
    table: str
    spelling: str
    column: str
    script: SqlSource
    start: int
    successor: str = ""
    in_base: bool = False
    """Whether its definition was deleted. Otherwise a migration removes it."""


class Schema:
    """The tables as the steps so far leave them."""

    def __init__(self) -> None:
        self.columns: dict[str, set[str]] = {}
        """Those that each table is known to have or, if it is gone, had last."""
        self.closed: set[str] = set()
        """The tables that have no others."""
        self.lost: dict[Key, SchemaLoss] = {}

    def apply(self, script: SqlSource, step: SchemaStep, *, is_new: bool) -> None:
        table, columns = step.table, self.columns.setdefault(step.table, set())

        def lose(column: str, successor: str) -> None:
            if is_new:
                self.lost.setdefault(
                    (table, column), SchemaLoss(table, step.spelling, column, script, step.start, successor)
                )

        if step.action == "create":
            self._arrive(table, {name for name, _ in step.columns or ()}, is_closed=step.columns is not None)
        elif step.action in ("drop", "rename"):
            lose("", step.to)
            if step.to:
                self._arrive(step.to, set(columns), is_closed=table in self.closed)
        else:
            if step.action != "add column":
                columns.discard(step.column)
                lose(step.column, step.to)
            if gained := step.column if step.action == "add column" else step.to:
                columns.add(gained)
                self.lost.pop((table, gained), None)

    def _arrive(self, table: str, columns: set[str], *, is_closed: bool) -> None:
        """A table that is rebuilt under its old name loses only the columns that it is rebuilt without."""
        removal = self.lost.pop((table, ""), None)
        self.lost = {
            key: loss for key, loss in self.lost.items() if key[0] != table or (is_closed and key[1] not in columns)
        }
        for column in self.columns.get(table, set()) - columns if removal and is_closed else ():
            assert removal
            self.lost[table, column] = SchemaLoss(table, removal.spelling, column, removal.script, removal.start)
        self.columns[table] = columns
        (self.closed.add if is_closed else self.closed.discard)(table)


class SchemaChange:
    def __init__(self, review: Review, paths: Iterable[tuple[str | None, str | None]]) -> None:
        """`paths` are the old and new path of each changed file that may define tables."""
        self.review, self.script = review, cache(SqlSource)
        self._sides = [
            (self.script(review.base, old) if old else None, self.script(review.head, new) if new else None)
            for old, new in paths
        ]
        self.new_steps = self._new_steps()
        self.gained: set[Key] = {key for _, step in self.new_steps for key in supplies(step)}

    def _new_steps(self) -> list[tuple[SqlSource, SchemaStep]]:
        """A step that only moved, as when migrations are squashed, is not new."""
        known = Counter(step.meaning for old, _ in self._sides if old for step in old.steps)
        found = []
        for script in [new for _, new in self._sides if new]:
            for step in script.steps:
                known[step.meaning] -= 1
                if known[step.meaning] < 0:
                    found.append((script, step))
        return found

    def holding(self, words: Iterable[str], code: Codebase | None = None) -> list[SqlSource]:
        """The files that may name any of these. SQL ignores case, which the word table does not."""
        code = code or self.review.head
        names = {word.rpartition(".")[2] for word in words}
        spellings = {each for name in names for each in (name, name.lower(), name.upper(), name.title())}
        paths = sorted({path for spelling in spellings for path in code.containing(spelling)})
        return [self.script(code, path) for path in paths if is_source(path) and not is_kind(path, PathKind.NOT_OURS)]

    def losses(self) -> list[SchemaLoss]:
        removals = [(script, step) for script, step in self.new_steps if _is_removal(script, step)]
        found: dict[tuple[str, Key], SchemaLoss] = {}
        for series in dict.fromkeys(script.series for script, _ in removals):
            schema = self._replay(series, [pair for pair in removals if pair[0].series == series])
            found |= {(series, key): loss for key, loss in schema.lost.items() if not self._is_restored(loss)}
        return [*found.values(), *self._undefined()]

    def _replay(self, series: str, removals: list[tuple[SqlSource, SchemaStep]]) -> Schema:
        new, removing = set(self.new_steps), set(removals)
        names = [name for _, step in removals for name in (step.spelling, step.to) if name]
        changed = {script for script, _ in new}
        # A Django migration never spells its table.
        holding = dict.fromkeys([*self.holding(names), *(script for script, _ in removals)])
        scripts = [each for each in holding if not self.review.head.is_test(each.path)]

        def turn(script: SqlSource) -> tuple[int, list[int]]:
            """Files with no number, and those of other series, tell what was there to begin with."""
            if script.series == series and script.rank is not None:
                return 1, script.rank
            return (2 if script in changed and script.series == series else 0), []

        schema = Schema()
        for script in sorted(scripts, key=turn):
            is_ours = script.series == series and (script.is_migration or any(script is each for each, _ in removals))
            if is_ours or (not script.is_migration and script not in changed):
                for step in script.steps:
                    if not _is_removal(script, step) or is_ours:
                        schema.apply(script, step, is_new=(script, step) in removing)
        return schema

    def _is_restored(self, loss: SchemaLoss) -> bool:
        """Where the order of two steps is not known, the one that supplies the name may come last."""
        for script, step in self.new_steps:
            if (loss.table, loss.column) in supplies(step):
                is_ordered = script.rank is not None and loss.script.rank is not None
                if script is loss.script:
                    # A program may keep a step and its reverse side by side.
                    if not script.is_sql:
                        return True
                elif not is_ordered and (script.series == loss.script.series or not script.is_migration):
                    return True
        return False

    def _undefined(self) -> Iterator[SchemaLoss]:
        """What the change deletes from a `CREATE TABLE`, or with one."""
        for old, new in self._sides:
            if not old or not new:
                continue
            kept = {key for step in new.steps for key in supplies(step)}
            for step in old.steps:
                places = step.columns or ()
                if (step.table, "") not in kept:
                    is_schema = old.is_sql and step.action == "create" and kept and not self._is_modelled(step)
                    places = (("", step.start),) if is_schema else ()
                for column, start in places:
                    if (step.table, column) not in kept and not self._is_defined(step, column, new):
                        yield SchemaLoss(step.table, step.spelling, column, old, start, in_base=True)

    def _is_defined(self, former: SchemaStep, column: str, edited: SqlSource) -> bool:
        """The migrations beside a schema file still create what it has lost. That is only their history."""
        key = former.table, column
        peers = [
            script
            for script in self.holding([former.spelling])
            if script is edited or (script.is_migration and script.series == edited.series)
        ]
        steps = [step for script in peers for step in script.steps if script is edited or edited.rank is not None]
        steps += [step for _, step in self.new_steps]
        return any(
            key in supplies(step)
            or (step.action == "create" and step.table == former.table and step.columns is None)
            or (step.action == "rename" and step.to == former.table)
            for step in steps
        )

    def _is_modelled(self, step: SchemaStep) -> bool:
        """Whether the change names the table in quotes, as it would to hand it to an ORM."""
        quoted, review = re.compile(rf"""["':]{re.escape(step.spelling)}\b(?! )"""), self.review
        return any(
            quoted.search(review.head.lines(file.path)[line - 1])
            for file in review.files
            if file.new_path and is_source(file.path) and review.head.read(file.path)
            for line in file.added_lines()
        )


def supplies(step: SchemaStep) -> list[Key]:
    if step.action == "create":
        return [(step.table, ""), *((step.table, name) for name, _ in step.columns or ())]
    if step.action == "add column":
        return [(step.table, step.column)]
    return [(step.to, "")] if step.action == "rename" else [(step.table, step.to)] if step.to else []


def _is_removal(script: SqlSource, step: SchemaStep) -> bool:
    """External a migration, `DROP TABLE` belongs to a reset, an uninstaller or a scratch table."""
    if step.action in ("drop", "rename"):
        return script.is_migration
    return step.action in ("drop column", "rename column")
