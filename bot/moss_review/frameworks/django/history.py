"""An application's migrations as a graph and as steps, and the tables that its models ask for."""

from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname

from moss_review.frameworks.django._schema import ModelField, ModelSchema
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.classes import (
    is_historical,
    library_bases,
    own_ancestors,
    own_attribute,
    truth_of,
    value_of,
)
from moss_review.frameworks.support.history import Column, Migration, MigrationStep, Parent, Table
from moss_review.frameworks.support.names import calls_named, text_of
from moss_review.model.facts import Call, Collection, ExprId, Text
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol

STORED_OPTIONS = {
    **dict.fromkeys(("null", "unique", "primary_key"), "False"),
    **dict.fromkeys(("max_length", "max_digits", "decimal_places", "db_column", "db_default"), "None"),
}
TABLE_OPTIONS = ("db_table", "unique_together", "constraints", "indexes")
NO_COLUMNS = ("GenericForeignKey", "GenericRelation", "ForeignObject")
OPERATIONS = ("CreateModel", "DeleteModel", "RenameModel", "AddField", "AlterField", "RemoveField", "RenameField")


class DjangoHistory(Framework):
    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        """Each folder of migrations, with their names."""
        folders: dict[str, set[str]] = {}
        for path in self.code.source_paths:
            if _is_migration_path(path):
                folders.setdefault(dirname(path), set()).add(basename(path).removesuffix(".py"))
        return folders

    @cached_property
    def _labels(self) -> dict[str, str]:
        """By the end of its folder's path, each application whose `AppConfig` gives it a label."""
        labels = {}
        for file in self.code.load(path for path in self.code.containing("label") if basename(path) == "apps.py"):
            for cls in file.module.children:
                name, label = (own_attribute(cls, option) for option in ("name", "label"))
                # One `apps.py` may configure several applications.
                dotted = text_of(file, value_of(name)) if name else None
                if label:
                    labels[f"/{dotted.replace('.', '/') if dotted else dirname(file.path)}"] = (
                        text_of(file, value_of(label)) or ""
                    )
        return labels

    def _label(self, folder: str) -> str:
        """An application goes by the name of its folder, unless its `AppConfig` gives another."""
        app = f"/{dirname(folder)}"
        return next((label for end, label in self._labels.items() if app.endswith(end)), basename(app))

    def _folders_of(self, label: str) -> tuple[str, ...]:
        return tuple(folder for folder in self._folders if self._label(folder) == label)

    def migration(self, file: SourceFile) -> Migration | None:
        cls = file.principal("Migration") if _is_migration_path(file.path) else None
        if not cls or not any(base.startswith("django.db.migrations") for base in library_bases(self.code, cls)):
            return None
        folder, given = dirname(file.path), own_attribute(cls, "dependencies")
        pairs, is_whole = _pairs(given)
        parents = [
            Parent(self._folders_of(label), name, line)
            for label, name, line in pairs
            if name not in ("__first__", "__latest__")
        ]
        # If we took the label wrongly, its own migrations look like a library's.
        others = self._folders[folder] - {basename(file.path).removesuffix(".py")}
        is_mislabelled = not any(folder in each.histories for each in parents) and any(
            not each.histories and each.name in others for each in parents
        )
        runs_before = any(label == self._label(folder) for label, _, _ in _pairs(own_attribute(cls, "run_before"))[0])
        return Migration(
            folder,
            basename(file.path).removesuffix(".py"),
            Place.of(given or cls),
            tuple(parents),
            "Make it depend on the other one, or run `makemigrations --merge`.",
            tuple(name for _, name, _ in _pairs(own_attribute(cls, "replaces"))[0]),
            may_be_a_head=runs_before or not is_whole or is_mislabelled or bool(file.facts.damaged),
        )

    def migration_paths(self, history: str, name: str) -> list[str]:
        return [f"{history}/{name}.py"] if name in self._folders.get(history, ()) else []

    def steps(self, file: SourceFile) -> Iterator[MigrationStep]:
        if not _is_migration_path(file.path):
            return
        for _, call in calls_named(file, *OPERATIONS):
            operation = file.name_of(call.target)
            if operation.endswith("Model"):
                yield from _model_steps(file, call, operation)
            elif model := text_of(file, call.argument(0, "model_name")):
                if operation == "RenameField":
                    yield from _step(file, model, call.argument(1, "old_name"), exists=False)
                    yield from _step(file, model, call.argument(2, "new_name"), exists=True)
                else:
                    exists = operation != "RemoveField"
                    yield from _step(file, model, call.argument(1, "name"), exists, call.argument(2, "field"))

    def table(self, cls: Symbol) -> Table | None:
        schema = self.code.derived(ModelSchema)
        is_never_made = cls.is_local or any(map(cls.file.is_type_only, cls.definition.bases))
        if is_never_made or is_historical(cls.path) or not schema.is_model(cls):
            return None
        if schema.is_abstract(cls) or schema.is_proxy(cls) or not self._is_managed(cls):
            return None
        folder = self._history_of(cls)
        if folder is None:
            return None
        inherited = {name for parent in schema.parents(cls) for name in schema.fields(parent)}
        columns = {
            name: Column(field.symbol, _is_required(field), field.call)
            for name, field in schema.fields(cls).items()
            if name not in inherited and self._is_stored(field, folder)
        }
        options = tuple(filter(None, (schema.option(cls, name) for name in TABLE_OPTIONS)))
        remedy = "Run `makemigrations`, and commit what it writes."
        return Table(cls.name.lower(), cls, (folder,), columns, remedy, STORED_OPTIONS, options, is_tracked=True)

    def _is_managed(self, cls: Symbol) -> bool:
        """Without a `Meta` of its own, a model has that of its abstract base."""
        schema = self.code.derived(ModelSchema)
        holder = next((base for base in own_ancestors(self.code, cls) if own_attribute(base, "Meta")), cls)
        option, meta = schema.option(holder, "managed"), own_attribute(holder, "Meta")
        abstract = own_attribute(meta, "abstract") if meta and holder is cls else None
        is_computed = abstract is not None and truth_of(cls.file, value_of(abstract)) is None
        return not is_computed and (option is None or bool(truth_of(option.file, value_of(option))))

    def _history_of(self, cls: Symbol) -> str | None:
        if label := self.code.derived(ModelSchema).option(cls, "app_label"):
            folders = self._folders_of(text_of(label.file, value_of(label)) or "")
            return folders[0] if len(folders) == 1 else None
        # An application's models are those of its `models` module, or of its own folder.
        app = f"/{cls.path}".rpartition("/models")[0][1:] if "/models" in f"/{cls.path}" else dirname(cls.path)
        folder = f"{app}/migrations".lstrip("/")
        return folder if folder in self._folders else None

    def _is_stored(self, field: ModelField, folder: str) -> bool:
        """A field that may add itself in its own way counts once the migrations have met its class."""
        if any(name.endswith(NO_COLUMNS) for name in field.classes):
            return False
        if not self.code.derived(ModelSchema).contributes(field):
            return True
        maker = field.symbol.file.name_of(field.call.target)
        return any(dirname(path) == folder for path in self.code.containing(maker))


def _is_migration_path(path: str) -> bool:
    return basename(dirname(path)) == "migrations" and path.endswith(".py") and basename(path)[0] not in "_~"


def _is_required(field: ModelField) -> bool:
    is_nullable = truth_of(field.symbol.file, field.option("null")) or field.relation == "ManyToManyField"
    return not is_nullable and not field.option("db_default")


def _pairs(listed: Symbol | None) -> tuple[list[tuple[str, str, int]], bool]:
    """The label, name and line of each migration in a list, and whether that is all of them."""
    if listed is None:
        return [], True
    file = listed.file
    value = file[value_of(listed)]
    if not isinstance(value, Collection):
        return [], False
    pairs, is_whole = [], len(listed.parent.definition.bindings[listed.name]) == 1 if listed.parent else True
    for item in value.items:
        parts = [file[each] for each in getattr(file[item], "items", ())]
        match parts:
            case [Text(value=label), Text(value=name, line=line)]:
                pairs.append((label, name, line))
            case _:
                is_whole &= file.name_of(item) == "swappable_dependency"
    return pairs, is_whole


def _model_steps(file: SourceFile, call: Call, operation: str) -> Iterator[MigrationStep]:
    given = call.argument(0, "old_name" if operation == "RenameModel" else "name")
    model = text_of(file, given)
    if model is None:
        return
    yield MigrationStep(model.lower(), "", operation == "CreateModel", given)
    if operation == "RenameModel":
        renamed = call.argument(1, "new_name")
        yield MigrationStep((text_of(file, renamed) or "").lower(), "", True, renamed)
    elif operation == "CreateModel":
        for item in getattr(file[call.argument(1, "fields")], "items", ()):
            match getattr(file[item], "items", ()):
                case [name, field]:
                    yield from _step(file, model, name, True, field)


def _step(file: SourceFile, model: str, name: ExprId, exists: bool, field: ExprId = 0) -> Iterator[MigrationStep]:
    definition = file[field]
    if column := text_of(file, name):
        yield MigrationStep(model.lower(), column, exists, name, definition if isinstance(definition, Call) else None)


FRAMEWORK = DjangoHistory
