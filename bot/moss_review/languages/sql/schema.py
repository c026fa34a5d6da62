"""What statements do to tables and their columns."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from moss_review.languages.sql.tokens import ROUTINES, Token, Tokens, at, created, dotted, skip, split

CONSTRAINTS = frozenset(
    "constraint primary foreign unique check exclude fulltext spatial partition period default system".split()
)
TYPES_WITH_A_SIZE = frozenset("varchar char character nvarchar varchar2 varbinary binary numeric decimal int".split())
SHARING = frozenset({"like", "inherits", "partition", "as", "select", "of", "using"})

Action = Literal["create", "drop", "rename", "add column", "drop column", "rename column"]


class SchemaStep(Struct, frozen=True):
    action: Action
    table: str
    start: int
    spelling: str
    """The table's name as it is written."""
    column: str = ""
    to: str = ""
    columns: tuple[tuple[str, int], ...] | None = None
    """Those of a new table, each with its place, if they are all known."""

    @property
    def meaning(self) -> tuple[str, ...]:
        return self.action, self.table, self.column, self.to, *(name for name, _ in self.columns or ())


def is_column(item: Tokens) -> bool:
    """Whether an item of a table's definition is a column, and not a constraint."""
    if item[0].key in ("key", "index"):
        lists_columns = any(part.kind == "group" and at(part.inner, 0).name for part in item[1:3])
        return not lists_columns or at(item, 1).key in TYPES_WITH_A_SIZE
    if item[0].key in ("period", "default", "system", "partition"):
        return at(item, 1).key not in ("for", "versioning", "(", "")
    return bool(item[0].name) and item[0].key not in (*CONSTRAINTS, "like")


def column_items(statement: Tokens, after_name: int) -> list[list[Token]]:
    return [item for item in split(at(statement, after_name).inner, ",") if is_column(item)]


def alterations(statement: Tokens) -> tuple[str, Token, list[list[Token]]]:
    """The table of an `ALTER TABLE` statement, and the clauses after it."""
    is_one = [token.key for token in statement[:2]] == ["alter", "table"]
    table, name, index = dotted(statement, skip(statement, 2, "if", "exists", "only"))
    return table, name, split(statement[index:], ",") if is_one and table else []


def added_items(clauses: list[list[Token]]) -> Iterator[Tokens]:
    verb = ""
    for clause in clauses:
        is_continued = clause[0].key not in ("add", "drop", "alter", "rename", "change", "modify")
        verb = verb if is_continued else clause[0].key
        rest = clause[skip(clause, not is_continued, "column", "if", "not", "exists") :]
        if verb == "add" and rest and at(rest, 1).key != "=":
            items = split(rest[0].inner, ",") if rest[0].kind == "group" else [rest]
            yield from (item for item in items if is_column(item) or at(clause, 1).key == "column")


def steps(statement: Tokens) -> Iterator[SchemaStep]:
    kind, index = created(statement)
    head = [token.key for token in statement[:2]]
    if kind in ("table", "view"):
        yield from _creation(statement, index, kind)
    elif head in (["drop", "table"], ["drop", "view"]):
        for item in split(statement[skip(statement, 2, "if", "exists") :], ","):
            if table := dotted(item, 0)[0]:
                yield SchemaStep("drop", table, item[0].start, dotted(item, 0)[1].spelling)
    elif head == ["rename", "table"]:
        for item in split(statement[2:], ","):
            table, name, index = dotted(item, 0)
            yield SchemaStep("rename", table, name.start, name.spelling, to=dotted(item, index + 1)[0])
    elif head == ["alter", "table"]:
        yield from _alteration(*alterations(statement))
    elif kind not in ROUTINES:
        yield from _stored_rename(statement)


def _creation(statement: Tokens, index: int, kind: str) -> Iterator[SchemaStep]:
    table, name, after = dotted(statement, index)
    body = at(statement, after).inner
    is_open = any(item[0].key == "like" or item[0].kind == "hole" for item in split(body, ","))
    is_shared = any(token.key in SHARING for token in statement[after + 1 : after + 3])
    is_known = kind == "table" and body and not is_open and (not is_shared or at(statement, after + 2).key == "by")
    columns = tuple((item[0].name, item[0].start) for item in column_items(statement, after))
    if table:
        yield SchemaStep("create", table, name.start, name.spelling, columns=columns if is_known else None)


def _alteration(table: str, name: Token, clauses: list[list[Token]]) -> Iterator[SchemaStep]:
    found = [
        SchemaStep("add column", table, item[0].start, name.spelling, item[0].name) for item in added_items(clauses)
    ]
    is_dropping = False
    for clause in clauses:
        verb, index = clause[0].key, skip(clause, 1, "column", "if", "exists")
        subject, is_explicit = at(clause, index), at(clause, 1).key == "column"
        is_plain = is_explicit or subject.key not in (*CONSTRAINTS, "index", "key")
        if verb == "drop" and is_plain:
            dropped = [each for each in subject.inner or [subject] if each.name]
            found += [SchemaStep("drop column", table, each.start, name.spelling, each.name) for each in dropped]
        elif is_dropping and len(clause) == 1:
            found.append(SchemaStep("drop column", table, clause[0].start, name.spelling, clause[0].name))
        elif verb == "rename" and subject.key in ("to", "as"):
            schema, target = table.rpartition(".")[0], dotted(clause, index + 1)[0]
            target = f"{schema}.{target}" if schema and "." not in target else target
            found.append(SchemaStep("rename", table, subject.start, name.spelling, to=target))
        elif verb in ("rename", "change") and is_plain:
            target = at(clause, skip(clause, index + 1, "to")).name
            if target and target != subject.name:
                found.append(SchemaStep("rename column", table, subject.start, name.spelling, subject.name, target))
        is_dropping = (verb == "drop" and is_explicit) or (is_dropping and len(clause) == 1)
    return iter(sorted(found, key=lambda step: step.start))


def _stored_rename(statement: Tokens) -> Iterator[SchemaStep]:
    """SQL Server renames through a procedure."""
    if any(token.key == "sp_rename" for token in statement[:4]):
        values = [token for token in statement if token.text.endswith("'")]
        words = [token.text.lstrip("N").translate(dict.fromkeys(b"'[]")).lower() for token in values]
        if len(words) == 3 and words[2] == "column":
            table, _, column = words[0].removeprefix("dbo.").rpartition(".")
            yield SchemaStep("rename column", table, values[0].start, table, column, words[1])
        elif len(words) == 2 and "." not in (table := words[0].removeprefix("dbo.")):
            yield SchemaStep("rename", table, values[0].start, table, to=words[1])
