"""How code names things."""

import re
from collections.abc import Iterator, Sequence

from moss_review.change.conventions.choices import Choice
from moss_review.model.facts import MODULE, Kind, Literal, Text
from moss_review.model.prose import code as quoted
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Instance
from moss_review.resolve.codebase import Codebase

ERROR_ENDINGS = ("Error", "Exception")


def names(code: Codebase, file: SourceFile, symbols: Sequence[Symbol]) -> Iterator[Choice]:
    for symbol in symbols:
        if symbol.name.endswith("__") or file.principal(symbol.qualified) is not symbol:
            continue
        group, style = _group_and_style(symbol)
        if group and style:
            subject = f"{quoted(symbol.name)} is named in {style}"
            yield Choice(group, f"are named in {style}", symbol, symbol.line, subject, style == "UPPER_CASE")
        if any(file.name_of(base).endswith(ERROR_ENDINGS) for base in symbol.definition.bases):
            ending = next((f"`{end}`" for end in ERROR_ENDINGS if symbol.name.endswith(end)), "")
            way = f"have names that end in {ending}" if ending else "have names with no `Error` at the end"
            subject = f"{quoted(symbol.name)} " + (
                f"ends in {ending}" if ending else "does not say that it is an error"
            )
            yield Choice("error classes", way, symbol, symbol.line, subject)


def _group_and_style(symbol: Symbol) -> tuple[str, str]:
    style, is_lower = _style(symbol.name), symbol.name.islower()
    if symbol.kind in (Kind.FUNCTION, Kind.METHOD) and style != "UPPER_CASE":
        return "functions", style
    if symbol.kind is Kind.CLASS and not symbol.is_local:
        return "classes", "snake_case" if is_lower else "PascalCase" if style == "UPPER_CASE" else style
    if symbol.kind is Kind.CONSTANT and symbol.definition.parent == MODULE and _is_plain_value(symbol):
        return "constants", style
    return "", ""


def _style(name: str) -> str:
    """Empty for one plain word, which fits any style."""
    bare = name.strip("_")
    if bare.isupper() and len(bare) > 2:
        return "UPPER_CASE"
    if "_" in bare:
        return "snake_case" if bare.islower() else ""
    return "PascalCase" if bare[:1].isupper() else "camelCase" if re.search(r"[a-z\d][A-Z]", bare) else ""


def _is_plain_value(symbol: Symbol) -> bool:
    """A number or a string that is assigned once."""
    values = [symbol.file[value] for value in symbol.definition.results]
    is_once = len(symbol.file.module.definition.bindings.get(symbol.name, ())) == 1
    return is_once and any(isinstance(value, Text) or (isinstance(value, Literal) and value.type) for value in values)


def is_name_given(code: Codebase, symbol: Symbol) -> bool:
    """Whether a base class, a test runner or what a test's stand-in imitates may have chosen a name."""
    resolver = code.resolver(symbol.file)
    owner = resolver.language.types.owner_of(resolver, symbol)
    if owner and code.is_test_code(symbol) and not resolver.language.liveness.is_test(resolver, symbol):
        return True
    bases = resolver.ancestors(owner)[1:] if owner else []
    return symbol.name.startswith(("setUp", "tearDown")) or any(
        not resolver.member((Instance(base),), symbol.name).absent
        if isinstance(base, Symbol)
        else not base or resolver.language.library.external_base_has(base, symbol.name) is not False
        for base in bases
    )
