"""Sets of qualified names, and the names that an expression has."""

import re
from collections.abc import Sequence
from functools import cached_property

from moss_review.model.facts import Call, Derivation, Derived, ExprId, Name, Text, Typed
from moss_review.model.symbols import SourceFile
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of


class Names:
    """Library names as the resolver writes them: `requests.Session().get` is a method of what a call gives.

    Each pattern is a regular expression for a whole name, in which `.` and `()` stand for themselves:
    `"quart.abort" in Names("(flask|quart).abort")`. Write `\\S` for any character.
    """

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile("|".join(self._patterns).replace(".", r"\.").replace("()", r"\(\)"))

    def __contains__(self, name: str) -> bool:
        return bool(self._patterns and self._compiled.fullmatch(name))


NO_NAMES = Names()


def qualified_name(code: Codebase, file: SourceFile, expr: ExprId) -> str:
    """The library name of an expression. Empty unless it can be nothing but a library's."""
    values = code.resolver(file).values(file, expr)
    names = [value.name for value in values if isinstance(value, External)]
    return names[0] if len(names) == len(values) else ""


def applied_name(code: Codebase, file: SourceFile, expr: ExprId) -> str:
    """The same for a decorator, which may be written with a call or without."""
    found = file[expr]
    return qualified_name(code, file, found.target if isinstance(found, Call) else expr)


def with_aliases(file: SourceFile, names: Sequence[str]) -> set[str]:
    """These last names, and the others that a file gives them."""
    mentions = [reference for name in names for _, reference in file.references_to(name)]
    return {*names, *(each.alias for each in mentions if each.alias)}


def calls_named(file: SourceFile, *names: str) -> list[tuple[ExprId, Call]]:
    """The calls of these last names, also under an alias. It saves resolving every call of a file."""
    found = []
    for name in with_aliases(file, names):
        for index, reference in file.references_to(name):
            call = file[reference.context]
            if isinstance(call, Call) and call.target == index:
                found.append((reference.context, call))
    return sorted(found, key=lambda each: each[0])


def is_spelt(code: Codebase, word: str) -> bool:
    """Whether any file holds a word. The word table alone may name a file that does not."""
    return any(code.sift([path], lambda text: word in text) for path in code.containing(word))


def text_of(file: SourceFile, expr: ExprId) -> str | None:
    """The value of a string, or of a variable of this file that can hold only one."""
    found = file[expr]
    if isinstance(found, Name):
        _, bindings = bindings_of(file, expr, found)
        if len(bindings) == 1:
            found = file[bindings[0].value]
    return found.value if isinstance(found, Text) else None


def origin_of(code: Codebase, file: SourceFile, expr: ExprId) -> tuple[SourceFile, Call] | None:
    """The call that made what a name holds, such as the `Blueprint(...)` behind an imported `shop`."""
    found = file[expr]
    symbols = code.resolver(file).lookup(file, expr).symbols
    if len(symbols) == 1 and len(symbols[0].definition.results) == 1 and not symbols[0].is_callable:
        file = symbols[0].file
        found = file[symbols[0].definition.results[0]]
    elif isinstance(found, Name) and len(bindings := bindings_of(file, expr, found)[1]) == 1:
        found = file[bindings[0].value]
    if isinstance(found, Typed):
        found = file[found.value]
    if isinstance(found, Derived) and found.step is Derivation.ENTERED:
        found = file[found.source]
    return (file, found) if isinstance(found, Call) else None
