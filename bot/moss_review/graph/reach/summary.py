"""What reach needs to know of a file besides its references: its strings, routes, examples and type checks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.registry import runner_of
from moss_review.languages.lowering import LONGEST_TEXT, WORD
from moss_review.model.facts import Call, ExprId, Role, Text
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

CONTEXT = 100
CODE_BEFORE = re.compile(r"(\S\.|@|\| ?|import |def \w+\([^()]*)\Z")
"""What makes the next word a member, a decorator, a template's filter, an import or a fixture."""


class FileSummary:
    def __init__(self, code: Codebase, file: SourceFile) -> None:
        self._code, self._file = code, file

    @cached_property
    def texts(self) -> list[Text]:
        return [text for _, text in self._file.each(Text, self._file.module.expressions) if text.role is not Role.KEY]

    @cached_property
    def inspected(self) -> set[ExprId]:
        """The types that are only checked for or caught."""
        file, names = self._file, runner_of(self._file.language).inspecting_calls
        targets = [place for name in names for _, place in file.references_to(name) if place.role is Role.CALLED]
        calls = [call for target in targets if isinstance(call := file[target.context], Call)]
        given = [call.keywords.get("bound") or call.argument(len(call.arguments) - 1, "") for call in calls]
        given += [handler for block in file.facts.try_blocks for handler in block.handlers]
        return {item for expr in given for item in getattr(file[expr], "items", [expr])}

    @cached_property
    def routes(self) -> list[Call]:
        knowledge = self._code.derived(Knowledge)
        return [call for _, call in self._file.calls() if call.arguments and knowledge.route(self._file, call)]

    @cached_property
    def mocked(self) -> set[int]:
        return self._code.derived(Knowledge).replaced_lines(self._file)

    @cached_property
    def _strings(self) -> tuple[str, list[int]]:
        """All the strings as one text, and where each ends in it. Facts hold only the start of a long one."""
        values = [
            "\n".join(self._code.lines(self._file.path)[line - 1 : end_line]) if len(value) >= LONGEST_TEXT else value
            for line, end_line, value in self._file.facts.snippets
        ]
        return "\0".join(values), list(accumulate(len(value) + 1 for value in values))

    def embedding(self, name: str) -> Iterator[Symbol]:
        """Templates, and source that is generated or written to a file, call code from inside a string."""
        strings, ends = self._strings
        start = strings.find(name)
        while start >= 0:
            end, (line, _, _) = start + len(name), self._file.facts.snippets[bisect_right(ends, start)]
            before, after = strings[max(0, start - CONTEXT) : start], strings[end : end + 1]
            is_word = not (WORD.match(before[-1:]) or WORD.match(after))
            if is_word and (after == "(" or CODE_BEFORE.search(before)):
                yield self._file.symbol_at(line)
            start = strings.find(name, end)

    @cached_property
    def examples(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        testing = runner_of(self._file.language)
        for symbol in self._file.symbols:
            for word in set(WORD.findall(testing.examples(symbol.definition.doc))) if symbol.definition.doc else ():
                found.setdefault(word, []).append(symbol)
        return found
