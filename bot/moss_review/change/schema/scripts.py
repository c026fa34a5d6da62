"""The SQL in a file, be it a script or a program's strings, and the file's place among the migrations."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from moss_review.change.schema.strings import strings, without_comments
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.migration_text import operations_in
from moss_review.frameworks.support.schema import Operation
from moss_review.languages.sql.queries import ColumnUse, reads_as_prose, uses
from moss_review.languages.sql.schema import SchemaStep, steps
from moss_review.languages.sql.tokens import Tokens, statements, tokenise
from moss_review.model.paths import PathKind, is_kind
from moss_review.resolve.codebase import Codebase

UNDOING_FILE = re.compile(r"(?i:(^|[/._-])(down|downgrade|rollback|revert|undo)(/|\.\w+$))|(^|/)U\d[^/]*__")
NUMBERED = re.compile(r"(?i)(?:^|/)(?=v?\d)")
SCRIPT_SECTION = re.compile(
    r"(?im)^\s*(?:--|#)[ -]*(?:\+goose|\+migrate|migrate:|!|//@|create above /)?\s*"
    r"(?:(?P<down>downs?|undo|rollback|drop below)|ups?)(?: migration| notransaction| transaction:\w+)?[ -]*\r?$"
)
CODE_SECTION = re.compile(
    r"(?:\b(?:def|func|function|fun|fn|async|void|const|exports\.|self\.|dir\.)\s*|^\s*)"
    r"(?:(?P<down>[dD]own(?:grade)?|[rR]ollback|[rR]everse|backwards?)|[uU]p(?:grade)?|forwards?|change|[mM]igrate)"
    r"(?:[_A-Z\d]\w*)?\s*(?:[(=:{]|do\b|$)",
    re.MULTILINE,
)
QUERY_START = re.compile(
    r"(?i)(?:\s|\(|--[^\r\n]*+|/\*.*?\*/)*+(select|insert|replace|update|delete|with|create|alter|drop|rename|begin|pragma)\s"
)


class SqlSource:
    def __init__(self, code: Codebase, path: str) -> None:
        self._code = code
        self.path, self.text = path, code.text(path)
        self.is_sql = path.lower().endswith(".sql")
        self.is_migration = is_kind(path, PathKind.MIGRATION_LIKE)

    @property
    def series(self) -> str:
        """The folder that it shares with the migrations before and after it."""
        folder = self.path.rpartition("/")[0]
        inner = folder.split("/")
        while inner and NUMBERED.match(inner[-1]):
            inner.pop()
        return "/".join(inner)

    @property
    def rank(self) -> list[int] | None:
        """Its turn in that series, if its name tells."""
        name = self.path.removeprefix(self.series).lstrip("/")
        is_hash = re.match(r"\d*[a-f][\da-f]{5}", name)
        number = re.match(r"(?i)v?[\d._/-]+", name)
        return [int(part) for part in re.findall(r"\d+", number[0])] if number and not is_hash else None

    def line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    @cached_property
    def _forward(self) -> str:
        """Its text, with what undoes a migration blanked out."""
        if UNDOING_FILE.search(self.path) and self.is_migration:
            return ""
        text = self.text
        if self.is_sql or self.is_migration:
            marks = list((SCRIPT_SECTION if self.is_sql else CODE_SECTION).finditer(text))
            for mark, end in zip(marks, [*(later.start() for later in marks[1:]), len(text)], strict=False):
                if mark["down"]:
                    text = text[: mark.start()] + " " * (end - mark.start()) + text[end:]
        return text

    @cached_property
    def _statements(self) -> list[Tokens]:
        if self.is_sql:
            return list(statements(tokenise(self._forward)))
        texts = [(start, text) for start, text in strings(self.path, self._forward) if QUERY_START.match(text)]
        texts = [(start, text) for start, text in texts if not any(start in span for span in self._reverse_arguments)]
        found = [statement for start, text in texts for statement in statements(tokenise(text, start))]
        return [statement for statement in found if not reads_as_prose(statement)]

    @cached_property
    def _reverse_arguments(self) -> list[range]:
        """Where in the text a framework's call is given the SQL that undoes it."""
        file = self._code.source(self.path) if self.is_migration else None
        spans = self._code.derived(Knowledge).reverse_arguments(file) if file else []
        return [range(self._position(span.start), self._position(span.stop)) for span in spans]

    def _position(self, byte: int) -> int:
        return len(self._code.read(self.path)[:byte].decode("utf-8-sig", errors="replace"))

    @cached_property
    def steps(self) -> list[SchemaStep]:
        found = [step for statement in self._statements for step in steps(statement)]
        if self.is_migration and not self.is_sql:
            found += filter(None, map(self._step, self._operations()))
        return sorted(found, key=lambda step: step.start)

    def _operations(self) -> list[Operation]:
        known = self._code.derived(Knowledge).operations(self.path)
        if known is None:
            return list(operations_in(without_comments(self.path, self._forward), self.line))
        return known

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def _step(self, operation: Operation) -> SchemaStep | None:
        """None if it undoes the migration, or if a name that it needs is not known."""
        start, end = self._line_starts[operation.line - 1 : operation.line + 1]
        spelling, second, third = (name or "" for name in [*operation.names, "", "", ""][:3])
        action, table, second, third = operation.action, spelling.lower(), second.lower(), third.lower()
        if not table or not self._forward[start:end].strip():
            return None
        if action in ("create", "drop"):
            return SchemaStep(action, table, start, spelling)
        if not second or (action == "rename column" and not third):
            return None
        if action == "rename":
            return SchemaStep(action, table, start, spelling, to=second)
        return SchemaStep(action, table, start, spelling, second, third if action == "rename column" else "")

    def uses(self) -> Iterator[ColumnUse]:
        return (use for statement in self._statements for use in uses(statement))
