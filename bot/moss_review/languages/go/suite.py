"""How `go test` skips."""

import re

from moss_review.languages.language import Files
from moss_review.languages.testing import Testing
from moss_review.model.symbols import Symbol

# gofmt indents with tabs, so one tab is the top of the body, which runs on every platform.
SKIP = re.compile(r"\t(\w+\.Skip(?:f|Now)?)\(")


class GoTesting(Testing):
    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        lines = files.text(symbol.path).split("\n")
        return [
            (line, found[1]) for line in symbol.lines if symbol.is_callable and (found := SKIP.match(lines[line - 1]))
        ]


TESTING = GoTesting()
