"""The schema changes that Alembic, Django, Rails, Knex, Sequelize and Laravel spell as calls."""

import re
from collections.abc import Iterator

from moss_review.languages.sql.schema import Action, Step

NAME = r"""\s*(?:\w+\s*=\s*)?(?:["':](\w+)["']?)\s*"""
OPEN = r"(?:\s*\(|[ ])"
ACTIONS: dict[str, Action] = {
    "dropcolumn": "drop column",
    "removecolumn": "drop column",
    "renamecolumn": "rename column",
    "addcolumn": "add column",
    "droptable": "drop",
    "droptableifexists": "drop",
    "renametable": "rename",
    "createtable": "create",
}
CALL = re.compile(rf"\b(?P<verb>(?:drop|remove|rename|add|create|alter)_?(?:[cC]olumn|[tT]able(?:IfExists)?)){OPEN}")
ARGUMENTS = re.compile(rf"(?:{NAME})?(?:,\s*(?:[\w.]*Column\()?{NAME})?(?:,{NAME})?")
BLOCK = re.compile(rf"(?:batch_alter_table|alterTable|schema\s*\.table|Schema::table){OPEN}{NAME}")
BLOCK_RECEIVER = re.compile(r"(?:batch\w*\.|\bt\.|\btable\.|\$table->)$")
BUILT_COLUMN = re.compile(rf"(?:\bt\.|\btable\.|\$table->)(?!drop|rename|index|unique|foreign\b)\w+\({NAME}")
NEW_NAME = re.compile(rf"new_column_name\s*={NAME}")
OPERATION = re.compile(r"migrations\.(RemoveField|RenameField|AddField)\(")
UNSURE = re.compile(r"\bschema\s*=|SeparateDatabaseAndState|state_operations|db_column")


def framework_steps(path: str, text: str) -> Iterator[Step]:
    if UNSURE.search(text):
        return
    blocks = list(BLOCK.finditer(text))

    def table_at(position: int) -> str:
        return next((block[1] for block in reversed(blocks) if block.start() < position), "")

    for call in CALL.finditer(text):
        verb, start, names = call["verb"].replace("_", "").lower(), call.start(), _arguments(text, call.end())
        if BLOCK_RECEIVER.search(text[max(0, start - 20) : start]):
            names = [table_at(start), *names]
        if verb == "altercolumn" and (new := NEW_NAME.search(text[start:].partition("op.")[0])):
            verb, names = "renamecolumn", [*names[:2], new[1]]
        yield from _step(ACTIONS.get(verb), start, names)
    for built in BUILT_COLUMN.finditer(text):
        yield from _step("add column", built.start(), [table_at(built.start()), built[1]])
    app = path.rpartition("/migrations/")[0].rpartition("/")[2]
    for operation in OPERATION.finditer(text):
        action = ACTIONS[operation[1].lower().replace("field", "column")]
        if names := _arguments(text, operation.end()):
            yield from _step(action, operation.start(), [f"{app}_{names[0]}".lower(), *names[1:]])


def _arguments(text: str, position: int) -> list[str]:
    found = ARGUMENTS.match(text, position)
    return [name or "" for name in found.groups()] if found else []


def _step(action: Action | None, start: int, names: list[str]) -> Iterator[Step]:
    table, second, third = (name.lower() for name in [*names, "", "", ""][:3])
    if not action or not table:
        return
    if action in ("create", "drop"):
        yield Step(action, table, start, names[0])
    elif action == "rename" and second:
        yield Step(action, table, start, names[0], to=second)
    elif second and (third or action != "rename column"):
        yield Step(action, table, start, names[0], second, third if action == "rename column" else "")
