"""How a plug-in describes its migrations, and the tables that its models ask for.

A *history* is the migrations that one tool applies in order, named by their folder. Each names its *parents*, and one
that no other follows is a *head*. A *step* is what one of them does to one table or column.
"""

from msgspec import Struct

from moss_review.model.facts import Call, ExprId
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

LITERALS = ("integer", "true", "false", "none", "string")


class Parent(Struct, frozen=True):
    histories: tuple[str, ...]
    """Where it may lie. Empty if it is a library's."""
    name: str
    line: int


class Migration(Struct, frozen=True):
    history: str
    name: str
    place: Place
    parents: tuple[Parent, ...]
    remedy: str
    """How to join two heads."""
    replaces: tuple[str, ...] = ()
    """Those that were squashed into it."""
    may_be_a_head: bool = False
    """Whether it may stand beside another head: it opens a named branch, or its place in the order cannot be read."""


class MigrationStep(Struct, frozen=True):
    table: str
    column: str
    """Empty for the table itself."""
    exists: bool
    """Whether it is there afterwards."""
    expr: ExprId
    """The string that names it."""
    definition: Call | None = None


class Column(Struct, frozen=True):
    symbol: Symbol
    is_required: bool
    """Whether a row cannot be inserted without it."""
    call: Call | None = None


class Table(Struct, frozen=True):
    name: str
    model: Symbol
    histories: tuple[str, ...]
    columns: dict[str, Column]
    remedy: str
    """How to make the migration."""
    stored_options: dict[str, str] = {}
    """The keywords of a column that the database has to be told of, with their defaults."""
    options: tuple[Symbol, ...] = ()
    """The same for the table, such as its constraints."""
    is_tracked: bool = False
    """Whether the tool expects a migration for every difference, and not only for those that break something."""
    may_be_created: bool = False
    """Whether the application may create a table that is missing."""


def literal_keywords(code: Codebase, file: SourceFile, call: Call) -> dict[str, str | None]:
    """As they are written, or None where they are computed. Facts keep no number of more than one digit."""
    closing = code.syntax_reader(file).root.descendant_for_byte_range(call.end - 1, call.end)
    found: dict[str, str | None] = {}
    for argument in closing.parent.named_children if closing and closing.parent else []:
        name, value = argument.child_by_field_name("name"), argument.child_by_field_name("value")
        if name and name.text and value and value.text:
            found[name.text.decode()] = value.text.decode().replace("'", '"') if value.type in LITERALS else None
    return found
