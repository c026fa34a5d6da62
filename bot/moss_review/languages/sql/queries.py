"""The tables and columns that a statement names."""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.languages.sql.tokens import ROUTINES, Token, Tokens, at, created, dotted, flat, skip, split

VERBS = ("select", "insert", "replace", "update", "delete")
CLAUSES = frozenset(
    """where set on using values value group order having limit offset fetch returning window for select default output
    join inner left right full cross natural outer straight_join with use force ignore tablesample overriding indexed
    from into qualify lock option not""".split()
)
BEFORE_AN_OPERAND = frozenset(
    """select where and or not on by set when then else case distinct having returning like ilike between all
    update""".split()
)
NEVER_COLUMNS = BEFORE_AN_OPERAND | {"null", "true", "false", "default", "interval", "from", "as", "end", "top"}
TAKE_A_KEYWORD = frozenset("extract dateadd datediff datepart datename timestampadd timestampdiff convert".split())
FROM_ENDS = frozenset("where set group order having limit returning window select values for".split())


class ColumnUse(Struct, frozen=True):
    table: str
    spelling: str
    """The table's name as it is written."""
    column: str
    """Empty for a use of the table itself."""
    start: int
    rivals: tuple[str, ...] = ()
    """The other tables that an unqualified column could belong to. An empty name stands for an unknown one."""


class QuerySource(Struct, frozen=True):
    table: str
    """Empty for a subquery or the like."""
    token: Token
    alias: str


def uses(statement: Tokens) -> list[ColumnUse]:
    """The variables and parameters of a routine hide columns of the same name."""
    variables = set()
    if created(statement)[0] in ROUTINES:
        header = next((index for index, token in enumerate(statement) if token.key in ("begin", "select")), 0)
        variables = {token.name for token in flat(statement[:header])}
        variables |= {at(statement, index + 1).name for index, token in enumerate(statement) if token.key == "declare"}
    found = [use for part in split(statement, ";") for use in _query(part, [], frozenset())]
    return [use for use in found if not use.column or use.column not in variables]


def reads_as_prose(statement: Tokens) -> bool:
    """A message such as "delete from users failed" or "Select a name from users" starts as a query does."""
    words = [token.text for token in statement if token.key in (*VERBS, "from", "into", "set")][:2]
    if len({(word.islower(), word.isupper()) for word in words}) > 1:
        return True
    for index, token in enumerate(statement):
        if token.key in ("from", "into"):
            after = dotted(statement, index + 1)[2]
            first, second = at(statement, after), at(statement, after + 1)
            if first.key in (":", "!") or first.text == "?":
                return True
            is_alias = first.kind == "word" and first.key not in (*CLAUSES, "as", "union", "except", "intersect")
            if is_alias and second.key not in (*CLAUSES, ",", "("):
                is_used = sum(each.key == first.key for each in flat(statement)) > 1
                return not is_used and (statement[0].text != "SELECT" or second.kind == "word")
            return token.key == "into" and not second.text and first.kind != "group" and first.kind != "hole"
    return False


def _query(tokens: Tokens, outer: list[QuerySource], local: frozenset[str]) -> Iterator[ColumnUse]:
    start = next((index for index in range(len(tokens)) if _is_verb(tokens, index)), len(tokens))
    for index, token in enumerate(tokens[:start]):
        if token.key == "as" and at(tokens, skip(tokens, index + 1, "not", "materialized")).kind == "group":
            local |= {at(tokens, index - 1).name or at(tokens, index - 2).name}
    for token in tokens[:start]:
        yield from _query(token.inner, outer, local) if token.inner else ()
    for part in split(tokens[start:], "union", "intersect", "except"):
        yield from _Block(part, outer, local).uses()


def _is_verb(tokens: Tokens, index: int) -> bool:
    key, before, after = tokens[index].key, at(tokens, index - 1).key, at(tokens, index + 1).key
    if key not in VERBS or before in ("on", "or", "before", "after", "of", "grant", "revoke", "for", ","):
        return False
    if key == "update":
        return any(token.key == "set" for token in tokens[index:])
    has_target = any(token.key in ("into", "from") for token in tokens[index : index + 4])
    return key == "select" or (has_target and after != "(")


class _Block:
    """One `SELECT`, `INSERT`, `UPDATE` or `DELETE`."""

    def __init__(self, tokens: Tokens, outer: list[QuerySource], local: frozenset[str]) -> None:
        self.tokens, self.outer, self.local = tokens, outer, local
        self.sources: list[QuerySource] = []
        self.taken: set[Token] = set()
        """The tokens that name sources, and so are not columns."""
        self.aliases: set[str] = set()

    def uses(self) -> Iterator[ColumnUse]:
        tokens = self.tokens
        if tokens[0].key in ("insert", "replace"):
            yield from self._insertion()
            return
        self._find_sources()
        # `UPDATE u SET ... FROM users u` names its alias first.
        named = {source.alias for source in self.sources if source.alias != source.token.name}
        self.sources = [source for source in self.sources if source.table not in named]
        yield from (
            ColumnUse(each.table, each.token.spelling, "", each.token.start) for each in self.sources if each.table
        )
        clause = ""
        for index, token in enumerate(tokens):
            clause = token.key if token.key in (*FROM_ENDS, "from", "into") else clause
            if token not in self.taken and clause != "into":
                yield from self._operand(tokens, index, clause)

    def _insertion(self) -> Iterator[ColumnUse]:
        tokens = self.tokens
        index = self._source(skip(tokens, 1, "or", "ignore", "replace", "abort", "into"), takes_columns=True)
        target, listing = self.sources[0], at(tokens, index)
        if target.table:
            yield ColumnUse(target.table, target.token.spelling, "", target.token.start)
        if listing.kind == "group" and at(listing.inner, 0).key not in ("select", "with"):
            index += 1
            for item in split(listing.inner, ","):
                yield from self._column(item[0], [target])
        rest = tokens[index:]
        keys = [token.key for token in rest]
        end = next((at for at, key in enumerate(keys) if key in ("conflict", "duplicate", "returning")), len(rest))
        if at(rest, 0).key == "set":
            end = 0
        yield from _query(rest[:end], self.outer, self.local)
        self.sources.append(QuerySource(target.table, target.token, "excluded"))
        for position in range(end, len(rest)):
            if at(rest, position - 1).key != "constraint":
                yield from self._operand(rest, position, "set")

    def _find_sources(self) -> None:
        tokens, is_listing = self.tokens, False
        for index, token in enumerate(tokens):
            key, before = token.key, at(tokens, index - 1).key
            is_using = key == "using" and tokens[0].key == "delete" and at(tokens, index + 1).kind != "group"
            opens = (key == "from" and before != "distinct") or (key == "update" and not index) or is_using
            is_listing = opens or (is_listing and key not in FROM_ENDS)
            if opens or key in ("join", "straight_join", "apply") or (key == "," and is_listing):
                self._source(skip(tokens, index + 1, "only", "lateral", "or", "ignore", "replace"))
            elif is_listing and token.kind == "hole" and token not in self.taken and before not in ("=", "<", ">"):
                self.sources.append(QuerySource("", token, ""))

    def _source(self, start: int, *, takes_columns: bool = False) -> int:
        tokens = self.tokens
        table, last, index = dotted(tokens, start)
        is_function = at(tokens, index).kind == "group" and not takes_columns and last.kind != "group"
        self.taken.update(token for token in tokens[start:index] if token.kind != "group")
        alias_at = skip(tokens, index + is_function, "as")
        alias = at(tokens, alias_at)
        has_alias = bool(alias.name) and alias.key not in CLAUSES
        if has_alias:
            self.taken.add(alias)
        is_table = not is_function and table not in self.local
        self.sources.append(QuerySource(table if is_table else "", last, alias.name if has_alias else last.name))
        return alias_at + 1 if has_alias else index

    def _operand(self, tokens: Tokens, index: int, clause: str) -> Iterator[ColumnUse]:
        token, before, after = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
        visible = [*self.sources, *self.outer]
        if token.kind == "group":
            yield from self._group(token, before, clause)
        elif not token.name or after.key in ("(", ".", "=>") or after.text.startswith("'"):
            return
        elif before.key == ".":
            qualifier = at(tokens, index - 2).name
            yield from self._column(
                token, [source for source in visible if qualifier and source.alias == qualifier][:1]
            )
        elif not _expects_operand(tokens, index):
            if clause == "select":
                self.aliases.add(token.name)
        elif token.key in NEVER_COLUMNS or any(source.alias == token.name for source in visible):
            return
        elif token.text.startswith('"') and before.key in ("=", "like", ">", "<"):
            return  # MySQL and SQLite read this as a string.
        elif clause == "select" or token.name not in self.aliases:
            is_assigned = clause == "set" and after.key == "=" and before.key in ("set", ",", "update")
            is_single = (
                len(self.sources) == 1
                or self.tokens[0].key != "update"
                or any(each.key == "from" for each in self.tokens)
            )
            yield from self._column(token, self.sources[:1] if is_assigned and is_single else self.sources)

    def _group(self, group: Token, before: Token, clause: str) -> Iterator[ColumnUse]:
        inner = group.inner
        if at(inner, 0).key in ("select", "with") or at(at(inner, 0).inner, 0).key == "select":
            yield from _query(inner, [*self.sources, *self.outer], self.local)
        elif clause != "from" or not (before in self.taken or before.key == "index"):
            for index in range(before.key in TAKE_A_KEYWORD, len(inner)):
                if before.key != "in" or not inner[index].text.startswith('"'):
                    yield from self._operand(inner, index, "value" if clause == "select" else clause)

    def _column(self, token: Token, candidates: list[QuerySource]) -> Iterator[ColumnUse]:
        for table, source in {source.table: source for source in candidates}.items():
            if table and token.name:
                rivals = tuple(other.table for other in candidates if other.table != table)
                yield ColumnUse(table, source.token.spelling, token.name, token.start, rivals)


def _expects_operand(tokens: Tokens, index: int) -> bool:
    before = at(tokens, index - 1)
    if before.kind == "sign":
        return before.key not in ("::", "]", ":")
    return before.key in BEFORE_AN_OPERAND or before.key == "from" or at(tokens, index - 2).key == "top"
