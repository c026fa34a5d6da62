"""How code writes its imports."""

from collections.abc import Iterator, Sequence

from moss_review.change.conventions.choices import Choice
from moss_review.frameworks.knowledge import Knowledge
from moss_review.model.facts import Import, Role
from moss_review.model.prose import code as quoted
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Module
from moss_review.resolve.codebase import Codebase


def imports(code: Codebase, file: SourceFile, symbols: Sequence[Symbol]) -> Iterator[Choice]:
    statements: dict[tuple[int, str], tuple[int, Import]] = {}
    wanted, language = set(symbols), code.language(file)
    for index, found in file.imports():
        is_implied = any(
            line == found.line and module.startswith(f"{found.module}.") for line, module in list(statements)[-1:]
        )
        if found.role in (Role.IMPORTED, Role.EXPORTED) and file.symbol_at(found.line) in wanted and not is_implied:
            statements.setdefault((found.line, found.module), (index, found))
    for index, found in statements.values():
        symbol, module, top = file.symbol_at(found.line), quoted(found.module), found.module.partition(".")[0]
        is_wild = index in file.facts.wildcards
        if not code.derived(Knowledge).passes_imports_on(file):
            way = "take every name" if is_wild else "list the names that they take"
            yield Choice("imports", way, symbol, found.line, f"This imports every name of {module}", not is_wild)
        is_ours = not top or any(
            isinstance(each, Module) for each in language.modules.find_module(code, file.path, found.module)
        )
        if is_ours and (not top or top in file.path.split("/")[:-1]):
            style = "absolute" if top else "relative"
            subject = f"The import of {module} is {style}"
            yield Choice("imports from the same package", f"are {style}", symbol, found.line, subject)
        elif not is_ours and not is_wild:
            yield from _library_import(code, symbol, found)


def _is_explained(code: Codebase, symbol: Symbol, found: Import) -> bool:
    """Whether a comment stands on its line or the one above."""
    return any("#" in line for line in code.lines(symbol.path)[max(0, found.line - 2) : found.line])


def _library_import(code: Codebase, symbol: Symbol, found: Import) -> Iterator[Choice]:
    module, top = quoted(found.module), found.module.partition(".")[0]
    # Only the standard library is sealed. Others are often imported late on purpose: they are optional, or slow.
    if code.language(symbol.file).library.is_sealed(External(top)):
        is_late = symbol.is_callable
        way = "stand inside a function" if is_late else "stand at the top of their file"
        subject = f"{module} is imported inside {quoted(symbol.name)}"
        is_sound = not is_late or code.is_test(symbol.path) or _is_explained(code, symbol, found)
        yield Choice("imports of the standard library", way, symbol, found.line, subject, is_sound)
    if found.name:
        way, subject = "take names out of it", f"This takes names out of {module}"
    elif found.alias in ("", top, found.module):
        way, subject = "take the whole module under its own name", f"This imports {module} under its own name"
    else:
        way, subject = f"call it {quoted(found.alias)}", f"This imports {module} as {quoted(found.alias)}"
    yield Choice(f"imports of {module}", way, symbol, found.line, subject, word=top)
