"""SQL's symbols: tables, views, their columns, and routines."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from moss_review.languages.sql.schema import added_items, alterations, column_items
from moss_review.languages.sql.tokens import ROUTINES, Token, Tokens, created, dotted, flat, statements, tokenise
from moss_review.languages.syntax import SyntaxReader
from moss_review.languages.unresolved import Unresolved
from moss_review.model.facts import MODULE, MODULE_NAME, Definition, ExprPage, Facts, Kind, Opaque
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node, Syntax

FORMS = {"word": Form.NAME, "quoted": Form.NAME, "value": Form.LITERAL}


class SqlTokens:
    """A file's tokens. Their places count bytes, as a syntax tree's do."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._breaks = [index for index, byte in enumerate(content) if byte == ord("\n")]
        # Every byte of a character past ASCII reads as one letter.
        letters = self._content.translate(bytes(range(128)) + b"\xe0" * 128).decode("latin-1")
        self.tokens = tokenise(letters)

    def line(self, position: int) -> int:
        return 1 + bisect_left(self._breaks, position)

    def text(self, token: Token) -> str:
        return self._content[token.start : token.end].decode(errors="replace")

    def name(self, token: Token) -> str:
        return self.text(token)[1:-1] if token.kind == "quoted" else self.text(token)


class SqlLowering:
    def __init__(self, content: bytes) -> None:
        self.script, size = SqlTokens(content), len(content)
        self.definitions = [
            Definition(MODULE_NAME, MODULE_NAME, Kind.MODULE, MODULE, 1, 1, self.script.line(size), 0, size, 0, 1)
        ]

    def facts(self) -> Facts:
        for statement in statements(self.script.tokens):
            what, index = created(statement)
            whole, name, after = dotted(statement, index)
            if whole and what in ("table", "view", *ROUTINES):
                kind = Kind.FUNCTION if what in ROUTINES else Kind.CLASS
                owner = self._add(kind, name, statement, MODULE, whole.rpartition(".")[0])
                for item in column_items(statement, after) if kind is Kind.CLASS else ():
                    self._add(Kind.FIELD, item[0], item, owner, self.definitions[owner].qualified)
            _, table, clauses = alterations(statement)
            for added in added_items(clauses):
                self._add(Kind.FIELD, added[0], added, MODULE, self.script.name(table))
        return Facts(self.definitions, [ExprPage.of([Opaque()])], {}, [], [], [], None, [], [], [], [])

    def _add(self, kind: Kind, token: Token, tokens: Tokens, parent: int, prefix: str) -> int:
        name, start, end = self.script.name(token), tokens[0].start, tokens[-1].end
        lines = map(self.script.line, (token.start, start, end))
        line, first_line, end_line = lines
        qualified = f"{prefix}.{name}" if prefix else name
        self.definitions.append(Definition(name, qualified, kind, parent, line, first_line, end_line, start, end, 1, 1))
        return len(self.definitions) - 1


class SqlSyntax(SyntaxReader):
    def __init__(self, source: bytes) -> None:
        self.source, self._script = source, SqlTokens(source)

    @cached_property
    def _tokens(self) -> list[Token]:
        return [token for token in flat(self._script.tokens) if token.key not in ("(", ",", ";")]

    def read(self, symbol: Symbol) -> Syntax:
        own, line = symbol.definition, self._script.line
        leaves = [
            Node(
                FORMS.get(token.kind, Form.TOKEN),
                "",
                self._spelling(token),
                [],
                line(token.start),
                line(token.end),
                token.start,
                token.end,
                self.source,
            )
            for token in self._own_tokens(symbol)
            if token.name != symbol.name.lower()
        ]

        def group(form: str, children: list[Node]) -> Node:
            return Node(form, "", "", children, own.first_line, own.end_line, own.start, own.end, self.source)

        if symbol.kind is Kind.FIELD:
            return Syntax(group("header", [group("type", leaves)]), group(Form.BLOCK, []))
        return Syntax(group("header", []), group(Form.BLOCK, [group("statement", leaves)] if leaves else []))

    def _spelling(self, token: Token) -> str:
        return self._script.name(token).lower() if token.name else self._script.text(token)

    def _own_tokens(self, symbol: Symbol) -> Iterator[Token]:
        inner = [edge for child in symbol.children for edge in (child.definition.start, child.definition.end)]
        edges = [symbol.definition.start, *inner, symbol.definition.end]
        indices = [bisect_left(self._tokens, edge, key=lambda token: token.start) for edge in edges]
        for start, end in zip(indices[::2], indices[1::2], strict=True):
            yield from self._tokens[start:end]


class Sql(Unresolved):
    name = "sql"
    checks = frozenset({"missing-symbol"})

    @property
    def grammar_version(self) -> str:
        return "tokens"

    @property
    def folders(self) -> set[Path]:
        return {Path(__file__).parent}

    def facts(self, content: bytes) -> Facts:
        return SqlLowering(content).facts()

    def syntax_reader(self, content: bytes) -> SyntaxReader:
        return SqlSyntax(content)
