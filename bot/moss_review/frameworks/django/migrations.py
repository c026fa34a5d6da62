"""What a migration does to the columns of its application's tables."""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import calls_named, qualified_name, text_of
from moss_review.frameworks.support.schema import Action, Operation
from moss_review.languages.lowering import operands
from moss_review.model.symbols import SourceFile

OPERATIONS: dict[str, tuple[Action, tuple[str, ...]]] = {
    "AddField": ("add column", ("model_name", "name")),
    "RemoveField": ("drop column", ("model_name", "name")),
    "RenameField": ("rename column", ("model_name", "old_name", "new_name")),
}
"""Each with its parameters."""


class DjangoMigrations(Framework):
    def operations(self, file: SourceFile) -> list[Operation] | None:
        if not any(imported.module.startswith("django.db") for _, imported in file.imports()):
            return None
        # With these, a field can change while its column stays.
        if any(not {"state_operations", "db_column"}.isdisjoint(call.keywords) for _, call in file.calls()):
            return []
        if "SeparateDatabaseAndState" in file.facts.mentions:
            return []
        app, found = file.path.rpartition("/migrations/")[0].rpartition("/")[2], []
        for _, call in calls_named(file, *OPERATIONS):
            module, _, name = qualified_name(self.code, file, call.target).rpartition(".")
            if module.startswith("django.db.migrations") and name in OPERATIONS:
                action, parameters = OPERATIONS[name]
                model, *columns = (text_of(file, call.argument(*each)) for each in enumerate(parameters))
                found.append(Operation(action, call.line, (model and f"{app}_{model}".lower(), *columns)))
        return found

    def reverse_arguments(self, file: SourceFile) -> Iterator[range]:
        for _, call in calls_named(file, "RunSQL"):
            if not qualified_name(self.code, file, call.target).startswith("django.db.migrations"):
                continue
            # Facts have no columns, and both arguments may share a line.
            closing = self.code.syntax_reader(file).root.descendant_for_byte_range(call.end - 1, call.end)
            arguments = operands(closing.parent) if closing and closing.parent else []
            for position, argument in enumerate(arguments):
                keyword = argument.child_by_field_name("name")
                is_reverse = keyword.text == b"reverse_sql" if keyword else position == 1
                if is_reverse:
                    yield range(argument.start_byte, argument.end_byte)


FRAMEWORK = DjangoMigrations
