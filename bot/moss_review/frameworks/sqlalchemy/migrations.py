"""Alembic's revisions."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names, calls_named, origin_of, qualified_name, text_of
from moss_review.frameworks.support.schema import Action, Operation
from moss_review.model.facts import Call, Literal, Member
from moss_review.model.symbols import SourceFile

OPERATIONS: dict[str, tuple[Action, tuple[str, ...]]] = {
    "create_table": ("create", ("table_name",)),
    "drop_table": ("drop", ("table_name",)),
    "rename_table": ("rename", ("old_table_name", "new_table_name")),
    "add_column": ("add column", ("table_name", "column")),
    "drop_column": ("drop column", ("table_name", "column_name")),
    "alter_column": ("rename column", ("table_name", "column_name", "new_column_name")),
}
"""Each with its parameters. In a batch, the table is left out."""
DIRECT = Names(r"alembic(.op|.operations.Operations()).\w+")
IN_BATCH = Names(r"alembic(.op|.operations.Operations()).batch_alter_table().\w+")


class SqlAlchemyMigrations(Framework):
    entry_points = ("*/versions/*",)

    def operations(self, file: SourceFile) -> list[Operation] | None:
        if not any(imported.module.startswith("alembic") for _, imported in file.imports()):
            return None
        return [found for _, call in calls_named(file, *OPERATIONS) if (found := self._operation(file, call))]

    def _operation(self, file: SourceFile, call: Call) -> Operation | None:
        callee, method = qualified_name(self.code, file, call.target), file[call.target]
        if (verb := callee.rpartition(".")[2]) not in OPERATIONS or _has_schema(file, call):
            return None
        action, parameters = OPERATIONS[verb]
        names: list[str | None] = []
        if callee in IN_BATCH and isinstance(method, Member):
            batch = origin_of(self.code, file, method.owner)
            if not batch or _has_schema(*batch):
                return None
            names, parameters = [text_of(batch[0], batch[1].argument(0, "table_name"))], parameters[1:]
        elif callee not in DIRECT:
            return None
        for position, parameter in enumerate(parameters):
            given = call.argument(-1 if parameter == "new_column_name" else position, parameter)
            column = file[given]
            names.append(text_of(file, column.argument(0, "name") if isinstance(column, Call) else given))
        return Operation(action, call.line, tuple(names))


def _has_schema(file: SourceFile, call: Call) -> bool:
    """A table in another schema need not be the one that a query means by its name."""
    return "schema" in call.keywords and file[call.keywords["schema"]] != Literal("")


FRAMEWORK = SqlAlchemyMigrations
