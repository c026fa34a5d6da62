"""The schema changes of Rails, Knex, Sequelize, Laravel and their like, read from text.

Ruby and PHP have no facts of calls, and the others call methods of a parameter that nothing types.
"""

import re
from collections.abc import Callable, Iterator

from moss_review.frameworks.support.schema import Action, Operation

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
CALL = re.compile(rf"\b(?P<verb>(?:drop|remove|rename|add|create)_?(?:[cC]olumn|[tT]able(?:IfExists)?)){OPEN}")
ARGUMENTS = re.compile(rf"(?:{NAME})?(?:,\s*{NAME})?(?:,{NAME})?")
BLOCK = re.compile(rf"(?:alterTable|schema\s*\.table|Schema::table){OPEN}{NAME}")
BLOCK_RECEIVER = re.compile(r"(?:\bt\.|\btable\.|\$table->)$")
BUILT_COLUMN = re.compile(rf"(?:\bt\.|\btable\.|\$table->)(?!drop|rename|index|unique|foreign\b)\w+\({NAME}")
UNSURE = re.compile(r"\bschema\s*=")


def operations_in(text: str, line_at: Callable[[int], int]) -> Iterator[Operation]:
    if UNSURE.search(text):
        return
    blocks = list(BLOCK.finditer(text))

    def table_at(position: int) -> str:
        return next((block[1] for block in reversed(blocks) if block.start() < position), "")

    for call in CALL.finditer(text):
        verb, start, names = call["verb"].replace("_", "").lower(), call.start(), _arguments(text, call.end())
        if BLOCK_RECEIVER.search(text[max(0, start - 20) : start]):
            names = [table_at(start), *names]
        if verb in ACTIONS:
            yield Operation(ACTIONS[verb], line_at(start), tuple(names))
    for built in BUILT_COLUMN.finditer(text):
        yield Operation("add column", line_at(built.start()), (table_at(built.start()), built[1]))


def _arguments(text: str, position: int) -> list[str]:
    found = ARGUMENTS.match(text, position)
    return [name or "" for name in found.groups()] if found else []
