from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from moss_review.change.conventions.observers import OBSERVERS, observers_for
from moss_review.change.conventions.placement import ASPECTS, GROUP, is_test_module
from moss_review.change.conventions.tally import ENOUGH, habit_among
from moss_review.model.errors import ReviewError
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code as quoted
from moss_review.model.settings import matches
from moss_review.model.symbols import SourceFile
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase

MOST_EXCEPTIONS = 3
MOST_LIBRARIES = 5

Places = list[tuple[str, str]]
"""The way that each choice goes, and where it is made."""


class Pattern(Struct):
    rule: str
    language: str
    in_tests: bool
    text: str
    count: int
    total: int
    exceptions: list[str]
    """The first few places that go another way."""


class Patterns(Answer):
    patterns: list[Pattern]

    def text(self) -> str:
        lines, heading = [], ""
        for each in self.patterns:
            if heading != (heading := f"{each.language}{' tests' * each.in_tests}:"):
                lines.append(heading)
            exceptions = f" (not {', '.join(each.exceptions)})" if each.exceptions else ""
            lines.append(f"  {each.rule}: {each.text}{exceptions}")
        return "\n".join(lines) or f"No habit yet: it takes {ENOUGH} cases, of which nine in ten agree."


def patterns(
    workspace: Workspace, path: Annotated[str, Meta(description="look only under this path")] = ""
) -> Patterns:
    """Lists the habits that nine in ten of the code's choices share: names, errors, imports and tests."""
    code, prefix = workspace.code, "" if path == "." else path.removeprefix("./")
    paths = [each for each in code.source_paths if each.startswith(prefix)]
    if prefix and not paths:
        raise ReviewError(f"There is no source file under {quoted(path)}. Give a path from the repository's root.")
    parts: dict[tuple[str, bool], list[SourceFile]] = {}
    for file in code.load(paths):
        is_aside = is_kind(file.path.removeprefix(prefix), PathKind.STANDS_ALONE) or code.is_generated(file.path)
        if not is_aside and not matches(code.settings.ignore, file.path):
            parts.setdefault((file.language, code.is_test(file.path)), []).append(file)
    return Patterns(
        patterns=[
            Pattern(rule, *part, habit.sentence(), habit.count, habit.total, exceptions[:MOST_EXCEPTIONS])
            for part, files in sorted(parts.items())
            for rule in OBSERVERS
            for group, places in _groups(code, files, rule)
            if (habit := habit_among(group, (way for way, _ in places)))
            for exceptions in [[place for way, place in places if way != habit.way]]
        ]
    )


def _groups(code: Codebase, files: list[SourceFile], rule: str) -> Iterator[tuple[str, Places]]:
    general: dict[str, Places] = {}
    by_library: dict[str, Places] = {}
    for file in files:
        for observe in observers_for(code, file, rule):
            for choice in observe(code, file, file.symbols):
                groups = by_library if choice.word else general
                groups.setdefault(choice.group, []).append((choice.way, f"{file.path}:{choice.line}"))
    yield from general.items()
    yield from sorted(by_library.items(), key=lambda group: -len(group[1]))[:MOST_LIBRARIES]
    if rule == "test-placement":
        tests = [file.path for file in files if is_test_module(code, file.path)]
        yield from ((GROUP, [(f"are {aspect(path)}", path) for path in tests]) for aspect in ASPECTS)
