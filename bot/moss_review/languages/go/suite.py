"""How `go test` skips, and what the standard library may call on a test's behalf."""

import re
from collections.abc import Collection
from posixpath import dirname

from moss_review.languages.language import Files
from moss_review.languages.testing import Testing
from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol

# gofmt indents with tabs, so one tab is the top of the body, which runs on every platform.
SKIP = re.compile(r"\t(\w+\.Skip(?:f|Now)?)\(")


class GoTesting(Testing):
    interface_methods = frozenset(
        """As Close Deadline Done Enabled Err Error Flush Format GobDecode GobEncode GoString Handle Header
        Hijack Is Len Less LogValue MarshalBinary MarshalJSON MarshalText MarshalXML MarshalYAML Open Pop
        Push Read ReadAt ReadFrom RoundTrip Scan Seek ServeHTTP Set String Swap Timeout UnmarshalBinary
        UnmarshalJSON UnmarshalText UnmarshalXML UnmarshalYAML Unwrap Value WithAttrs WithGroup Write
        WriteHeader WriteString WriteTo""".split()
    )
    libraries = ("testing", "net/http/httptest", "github.com/onsi/", "github.com/stretchr/testify", "go.uber.org/mock")

    def runs_on_load(self, function: Symbol) -> bool:
        return function.qualified == "init"

    def prepares(self, symbol: Symbol) -> str | None:
        """Ginkgo's specs are written at the top level, as `var _ = Describe(…)`."""
        return dirname(symbol.path) if symbol is symbol.file.module else None

    def prepared_files(self, files: Files, folder: str, tests: Collection[str]) -> list[str]:
        """One test in the package runs all its specs."""
        return [path for path in files.containing("RunSpecs") if path in tests and dirname(path) == folder]

    def asserts_through(self, test: Symbol, owner: str) -> bool:
        """A test in a suite asserts through its receiver, as in `suite.Equal(a, b)`."""
        return test.kind is Kind.METHOD and any(each.name == owner for each in test.definition.parameters[:1])

    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        lines = files.text(symbol.path).split("\n")
        return [
            (line, found[1]) for line in symbol.lines if symbol.is_callable and (found := SKIP.match(lines[line - 1]))
        ]


TESTING = GoTesting()
