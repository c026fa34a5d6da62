"""Alembic's revisions as a graph and as steps, and the tables that mapped classes ask for."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.sqlalchemy._mapping import SQL_MODEL, Mapping
from moss_review.frameworks.support.classes import (
    attribute,
    call_of,
    is_historical,
    library_bases,
    own_ancestors,
    own_attribute,
    python_files,
    strings,
    truth_of,
    value_of,
)
from moss_review.frameworks.support.history import Column, Migration, MigrationStep, Parent, Table
from moss_review.frameworks.support.names import calls_named, origin_of, text_of
from moss_review.model.facts import OPAQUE, Call, Collection, ExprId, Literal, Member
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol

OPERATIONS = ("create_table", "drop_table", "rename_table", "add_column", "drop_column", "alter_column")
WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class SqlAlchemyHistory(Framework):
    @cached_property
    def _histories(self) -> tuple[str, ...]:
        paths = [path for path in self.code.containing("down_revision") if path.endswith(".py")]
        return tuple(dict.fromkeys(_history_at(path) for path in paths if is_historical(path) or "alembic" in path))

    def migration(self, file: SourceFile) -> Migration | None:
        revision, down = file.principal("revision"), file.principal("down_revision")
        name = text_of(file, value_of(revision))
        if not name or not down:
            return None
        given = file[value_of(down)]
        parents = [Parent(self._histories, text, down.line) for _, text in strings(file, value_of(down))]
        is_read = bool(parents) or given == Literal("") or isinstance(given, Collection)
        return Migration(
            _history_at(file.path),
            name,
            Place.of(down),
            tuple(parents),
            "Make it follow the other one, or run `alembic merge heads`.",
            may_be_a_head=not is_read or bool(strings(file, value_of(file.principal("branch_labels")))),
        )

    def migration_paths(self, history: str, name: str) -> list[str]:
        if history not in self._histories:
            return []
        return [path for path in self.code.containing(name) if path.endswith(".py") and _history_at(path) == history]

    def steps(self, file: SourceFile) -> Iterator[MigrationStep]:
        if "down_revision" not in file.module.definition.bindings:
            return
        for _, call in calls_named(file, *OPERATIONS):
            function = file.symbol_at(call.line)
            if not any("downgrade" in each.name for each in (function, *function.enclosing())):
                yield from self._steps_of(file, call)

    def _steps_of(self, file: SourceFile, call: Call) -> Iterator[MigrationStep]:
        operation, method = file.name_of(call.target), file[call.target]
        batch = origin_of(self.code, file, method.owner) if isinstance(method, Member) else None
        is_batch = batch is not None and batch[0] is file and file.name_of(batch[1].target) == "batch_alter_table"
        named = (batch[1] if batch and is_batch else call).argument(0, "table_name") or call.keywords.get(
            "old_table_name", OPAQUE
        )
        table, position = text_of(file, named), 0 if is_batch else 1
        if table is None:
            return
        if operation.endswith("_table"):
            yield MigrationStep(table, "", operation == "create_table", named)
        if operation == "rename_table":
            renamed = call.argument(1, "new_table_name")
            yield MigrationStep(text_of(file, renamed) or "", "", True, renamed)
        elif operation in ("create_table", "add_column"):
            for column in (file[each] for each in (*call.arguments[position:], call.keywords.get("column", OPAQUE))):
                if isinstance(column, Call) and file.name_of(column.target) == "Column":
                    yield from _step(file, table, column.argument(0, "name"), True, column)
        elif operation != "drop_table":
            renamed = call.keywords.get("new_column_name", OPAQUE)
            stays = operation == "alter_column" and not renamed
            yield from _step(file, table, call.argument(position, "column_name"), stays, call)
            yield from _step(file, table, renamed, True, call)

    def table(self, cls: Symbol) -> Table | None:
        mapping = self.code.derived(Mapping)
        if cls.is_local or is_historical(cls.path) or not mapping.has_table(cls) or not self._histories:
            return None
        name = self._name_of(cls)
        if not name or not mapping.has_declared_columns(cls) or attribute(self.code, cls, "__bind_key__"):
            return None
        columns = {self._column_name(each): self._column(each) for each in mapping.columns(cls)}
        if "" in columns:
            return None
        command = "flask db migrate" if python_files(self.code, "flask_migrate") else "alembic revision --autogenerate"
        remedy = f"Run `{command}`, and commit what it writes."
        creating = [path for path in python_files(self.code, "create_all") if not self.code.is_test(path)]
        return Table(name, cls, self._histories, columns, remedy, {"nullable": ""}, may_be_created=bool(creating))

    def _name_of(self, cls: Symbol) -> str | None:
        """A subclass with no key of its own shares its parent's table. Two libraries derive it from the class."""
        mapping = self.code.derived(Mapping)
        parent = next(filter(mapping.has_table, own_ancestors(self.code, cls)[1:]), None)
        has_key = any(truth_of(each.file, _option(each, "primary_key")) for each in mapping.columns(cls))
        if parent and not has_key:
            return self._name_of(parent)
        if own := own_attribute(cls, "__tablename__"):
            return text_of(cls.file, value_of(own))
        inherited = attribute(self.code, cls, "__tablename__")
        if inherited and inherited.is_callable:
            return None
        bases = library_bases(self.code, cls)
        if any(base in SQL_MODEL for base in bases):
            return cls.name.lower()
        return WORD_START.sub("_", cls.name).lower() if any("flask_sqlalchemy" in base for base in bases) else None

    def _column_name(self, member: Symbol) -> str:
        """`Column("name", ...)` gives it another than the attribute's. Empty if we cannot tell."""
        file, call = member.file, call_of(member)
        if call and self.code.derived(Mapping).maker_of(member) == "sqlmodel.Field":
            inner = file[call.keywords.get("sa_column", OPAQUE)]
            if any(key == "name" for _, key in strings(file, call.keywords.get("sa_column_kwargs", OPAQUE))):
                return ""
            call = inner if isinstance(inner, Call) else None
        if call is None:
            return member.name
        return (
            text_of(file, call.argument(0, "name")) or text_of(file, call.keywords.get("name", OPAQUE)) or member.name
        )

    def _column(self, member: Symbol) -> Column:
        is_required = truth_of(member.file, _option(member, "nullable")) is False
        return Column(member, is_required and not _option(member, "server_default"), call_of(member))


def _option(member: Symbol, keyword: str) -> ExprId:
    call = call_of(member)
    return call.keywords.get(keyword, OPAQUE) if call else OPAQUE


def _history_at(path: str) -> str:
    """Revisions may be sorted into folders below `versions`."""
    root, found, _ = f"/{path}".rpartition("/versions/")
    return f"{root}/versions"[1:] if found else dirname(path)


def _step(file: SourceFile, table: str, name: ExprId, exists: bool, definition: Call) -> Iterator[MigrationStep]:
    if column := text_of(file, name):
        yield MigrationStep(table, column, exists, name, definition)


FRAMEWORK = SqlAlchemyHistory
