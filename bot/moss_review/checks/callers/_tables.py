"""Compares what the changed models ask for with what the migrations do."""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers._lost_fields import renamed_field
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.history import Column, MigrationStep, Table, literal_keywords
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Kind, Role, Text
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase


class TableChange:
    def __init__(self, review: Review) -> None:
        self._review, self._base, self._head = review, review.base.derived(Knowledge), review.head.derived(Knowledge)
        self._edited = {file.new_path for file in review.all_files if file.new_path}

    def claims(self) -> Iterator[Claim]:
        """A field of an abstract model is one finding, however many tables it reaches."""
        by_place: dict[tuple[Place, str], list[Claim]] = {}
        for old, new in self._tables():
            for claim in self._compare(old, new):
                by_place.setdefault((claim.place, claim.symbol), []).append(claim)
        for first, *others in by_place.values():
            yield replace(first, evidence=[*first.evidence, *(each for other in others for each in other.evidence)][:5])

    def _tables(self) -> Iterator[tuple[Table | None, Table | None]]:
        review, classes, removed = self._review, list[Symbol](), list[Symbol]()
        for change in review.changes:
            symbol = change.symbol
            if change.kind == "cosmetic" or symbol.is_callable or symbol.is_local or review.head.is_test(symbol.path):
                continue
            # A model that only moved may get another table. A base that only moved gives the columns that it gave.
            if change.is_verbatim and not (symbol.kind is Kind.CLASS and self._head.table(symbol)):
                continue
            for side in filter(None, (change.old, change.new)):
                cls = next((each for each in reversed([side, *side.enclosing()]) if each.kind is Kind.CLASS), None)
                now = review.in_head(cls) if cls and side is change.old else cls
                if cls and not now:
                    removed.append(cls)
                elif now and self._may_shape_tables(side, now, is_old=side is change.old):
                    classes.append(now)
        for cls in dict.fromkeys(classes):
            # A base or a mixin has no table of its own, and gives its columns to those of its subclasses.
            classes += [] if self._head.table(cls) else review.head.inheritance.subclasses(cls)
        for cls in dict.fromkeys(classes):
            if not review.head.is_test(cls.path) and (table := self._head.table(cls)):
                before = review.in_base(cls)
                yield self._base.table(before) if before else None, table
        yield from ((table, None) for cls in dict.fromkeys(removed) if (table := self._base.table(cls)))

    def _may_shape_tables(self, changed: Symbol, cls: Symbol, *, is_old: bool) -> bool:
        if changed.kind is Kind.CLASS:
            change = self._review.change_of(changed)
            return self._head.is_model(cls) and bool(change and change.kind != "behaviour")
        knowledge = self._base if is_old else self._head
        is_field = bool(changed.parent) and any(
            each.symbol is changed for each in knowledge.fields_of(changed.parent or cls)
        )
        return is_field or self._head.table(cls) is not None

    def _compare(self, old: Table | None, new: Table | None) -> Iterator[Claim]:
        if old and not new:
            yield from self._removed_table(old)
        elif new and (not old or old.name != new.name or old.histories != new.histories) and not self._is_created(new):
            yield from self._new_table(new)
        elif old and new and (new.is_tracked or self._is_created(new)):
            yield from self._columns(old, new)

    # Tables

    def _is_created(self, table: Table) -> bool:
        steps = self._steps(table, "")
        return steps is None or any(step.exists for _, step in steps)

    def _new_table(self, table: Table) -> Iterator[Claim]:
        if table.may_be_created or not (table.is_tracked or self._has_managed_neighbour(table)):
            return
        message = f"No migration creates a table for {code(table.model.name)}, so every query of it fails."
        yield self._claim(table, Place.of(table.model), table.model.qualified, message, Severity.CRITICAL)

    def _has_managed_neighbour(self, table: Table) -> bool:
        """Whether migrations make the tables of other models on the same base, which may be another database's."""
        head = self._review.head
        roots = head.inheritance.own_ancestors(table.model)[1:]
        neighbours = [*table.model.file.module.children, *(head.inheritance.subclasses(roots[-1]) if roots else ())]
        tables = (self._head.table(cls) for cls in neighbours if cls.kind is Kind.CLASS and cls is not table.model)
        return any(other and self._steps(other, "") != [] for other in tables)

    def _removed_table(self, table: Table) -> Iterator[Claim]:
        steps = self._steps(table, "")
        # A model that moved unrecognised, or was renamed, has a migration or a finding under its new name.
        has_heir = any(
            each.kind == "added" and each.symbol.kind is Kind.CLASS and self._head.table(each.symbol)
            for each in self._review.changes
        )
        if table.is_tracked and steps and all(step.exists for _, step in steps) and not has_heir:
            message = f"{code(table.model.name)} was removed, but no migration deletes it, so its table stays."
            yield self._claim(
                table, Place.of(table.model, in_base=True), table.model.qualified, message, Severity.WARNING
            )

    # Columns

    def _columns(self, old: Table, new: Table) -> Iterator[Claim]:
        added = {
            name: each for name, each in new.columns.items() if name not in old.columns and self._is_missing(new, name)
        }
        left = {
            name: each for name, each in old.columns.items() if name not in new.columns and self._is_left(new, name)
        }
        for name, column in added.items():
            formers = [each for each in left if self._is_renamed(left[each].symbol, column.symbol)]
            what = (
                f"{code(formers[0])} was renamed to {code(name)}"
                if formers
                else f"{code(column.symbol.qualified)} is new"
            )
            left = {each: value for each, value in left.items() if each not in formers}
            verb = "renames" if formers else "adds"
            message = f"{what}, but no migration {verb} the column, so queries of {code(new.model.name)} fail."
            yield self._claim(new, self._place(new, column), column.symbol.qualified, message, Severity.CRITICAL)
        for column in left.values():
            yield self._left_behind(new, column)
        for name, column in new.columns.items():
            if name in old.columns:
                yield from self._altered(new, name, old.columns[name], column)
        yield from self._altered_options(new)

    def _is_renamed(self, old: Symbol, new: Symbol) -> bool:
        return (self._review.in_head(old) or renamed_field(self._review, old)) is new

    def _is_missing(self, table: Table, column: str) -> bool:
        steps = self._steps(table, column)
        if steps is None:
            return False
        fresh = [step for file, step in steps if file.path in self._edited]
        if fresh:
            return not any(step.exists for step in fresh)
        # Only a tracked table's migrations are numbered, so that the last step is known.
        return not steps[-1][1].exists if steps and table.is_tracked else not any(step.exists for _, step in steps)

    def _is_left(self, table: Table, column: str) -> bool:
        steps = self._steps(table, column)
        if steps is None or self._head.may_gain(table.model, column) or _may_be_made_by_a_factory(table, column):
            return False
        if any(not step.exists for file, step in steps if file.path in self._edited or not table.is_tracked):
            return False
        if steps and self._is_dropped_after(table, *steps[-1]):
            return False
        if steps:
            return steps[-1][1].exists
        # Under an earlier name of the table, it has no step of its own.
        return any(self._spelling_migrations(table, column)) and not self._was_unwritten(table, column)

    def _was_unwritten(self, table: Table, column: str) -> bool:
        """Whether the change took its step out of an old migration."""
        paths = [file.old_path for file in self._review.all_files if file.old_path and _lies_in(file.old_path, table)]
        steps = (step for file in self._review.base.load(paths) for step in self._base.steps(file))
        return any((step.table, step.column) == (table.name, column) for step in steps)

    def _is_dropped_after(self, table: Table, file: SourceFile, step: MigrationStep) -> bool:
        """A table that is deleted and created anew loses its old columns, with no step for each."""
        drops = [(other.path, each.expr) for other, each in self._steps(table, "") or [] if not each.exists]
        return table.is_tracked and any(drop > (file.path, step.expr) for drop in drops)

    def _left_behind(self, table: Table, column: Column) -> Claim:
        opening = f"{code(column.symbol.qualified)} was removed, but no migration drops its column"
        if column.is_required:
            message, severity = (
                f"{opening}. It allows no nulls, so adding a {code(table.model.name)} fails.",
                Severity.CRITICAL,
            )
        else:
            message, severity = f"{opening}.", Severity.WARNING if table.is_tracked else Severity.SUGGESTION
        is_deleted = self._review.in_head(column.symbol) is None or self._review.change_of(column.symbol)
        place = Place.of(column.symbol, in_base=True) if is_deleted else Place.of(table.model)
        return self._claim(table, place, column.symbol.qualified, message, severity)

    def _altered(self, table: Table, name: str, old: Column, new: Column) -> Iterator[Claim]:
        review, change = self._review, self._review.change_of(new.symbol)
        if (
            not change
            or change.kind == "cosmetic"
            or not old.call
            or not new.call
            or old.call.spreads
            or new.call.spreads
        ):
            return
        before = _stored(review.base, table, old.symbol.file, old)
        after = _stored(review.head, table, new.symbol.file, new)
        changed = [each for each in after if before[each] != after[each] and before[each] and after[each]]
        steps = self._steps(table, name) if changed else None
        if steps is None or any(file.path in self._edited for file, _ in steps):
            return
        # The model may only be catching up with what a migration did before.
        recorded = [
            _stored(review.head, table, file, Column(new.symbol, False, step.definition))
            for file, step in steps
            if step.definition
        ]
        latest = recorded[-1:] if table.is_tracked else recorded
        changed = [each for each in changed if all(known[each] != after[each] for known in latest)]
        if changed and latest:
            options = listed(code(f"{each}={after[each]}") for each in changed)
            message = f"{code(new.symbol.qualified)} now has {options}, but no migration tells the database."
            severity = Severity.CRITICAL if "db_column" in changed else Severity.WARNING
            yield self._claim(table, self._place(table, new), new.symbol.qualified, message, severity)

    def _altered_options(self, new: Table) -> Iterator[Claim]:
        if any(_lies_in(path, new) for path in self._edited):
            return
        for option in new.options:
            change = self._review.change_of(option)
            if change and change.kind in ("added", "behaviour") and self._review.added_lines(option.path):
                message = f"{code(option.name)} of {code(new.model.name)} changed, but no migration tells the database."
                yield self._claim(new, Place.of(option), option.qualified, message, Severity.WARNING)

    # Migrations

    def _spelling_migrations(self, table: Table, *words: str) -> list[SourceFile]:
        head = self._review.head
        paths = {path for word in words for path in head.containing(word) if _lies_in(path, table)}
        return head.load(sorted(paths))

    def _steps(self, table: Table, column: str) -> list[tuple[SourceFile, MigrationStep]] | None:
        """In the order of the files' names. None if an edited migration names it in a way that is not understood."""
        words = [column] if column else [table.name, table.model.name]
        found = []
        for file in self._spelling_migrations(table, *words):
            steps = self._head.steps(file)
            found += [(file, step) for step in steps if (step.table, step.column) == (table.name, column)]
            if file.path in self._edited and not any(each is file for each, _ in found):
                understood = {step.expr for step in steps}
                texts = [index for word in words for index in file.spelling(word) if isinstance(file[index], Text)]
                if any(index not in understood and _may_act(file, index) for index in texts):
                    return None
        return None if any(path.endswith(".sql") and _lies_in(path, table) for path in self._edited) else found

    def _place(self, table: Table, column: Column) -> Place:
        """A column that came with a new base is not in the change, but the class is."""
        symbol = column.symbol if self._review.change_of(column.symbol) else table.model
        return Place(symbol.path, symbol.line, symbol.definition.end_line if symbol is column.symbol else symbol.line)

    def _claim(self, table: Table, place: Place, symbol: str, message: str, severity: Severity) -> Claim:
        model = table.model
        is_elsewhere = not symbol.startswith(f"{model.qualified}.") and symbol != model.qualified
        evidence = [Evidence(model.path, model.line, f"{code(model.name)} inherits it")] if is_elsewhere else []
        return Claim(place, symbol, message, evidence, severity=severity, remedy=table.remedy)


def _may_be_made_by_a_factory(table: Table, column: str) -> bool:
    """Whether the class still gives the name the result of a call, which we do not know for a field."""
    file, bindings = table.model.file, table.model.definition.bindings.get(column, ())
    calls = [call for each in bindings if isinstance(call := file[each.value], Call)]
    return any(call.keywords and file.name_of(call.target) not in ("property", "cached_property") for call in calls)


def _may_act(file: SourceFile, index: int) -> bool:
    """A docstring names columns too, and does nothing."""
    text = file[index]
    return isinstance(text, Text) and text.role is not Role.DISCARDED


def _lies_in(path: str, table: Table) -> bool:
    return any(path.startswith(f"{history}/") for history in table.histories)


def _stored(side: Codebase, table: Table, file: SourceFile, column: Column) -> dict[str, str | None]:
    """The options of a column that the database holds. One that is computed or has no fixed default is not compared."""
    given = literal_keywords(side, file, column.call) if column.call else {}
    return {name: given.get(name, default) for name, default in table.stored_options.items()}
