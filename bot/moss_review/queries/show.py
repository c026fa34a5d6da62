from typing import Annotated

from msgspec import Meta

from moss_review.index.words import LARGEST_SEARCHED, is_binary
from moss_review.model.errors import ReviewError
from moss_review.model.facts import Kind, Trait
from moss_review.model.prose import code as quoted
from moss_review.model.prose import nearest
from moss_review.model.symbols import Symbol
from moss_review.queries.support.budget import Tokens, fitted, tokens_in
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.neighbours import Neighbourhood
from moss_review.queries.support.notes import Notebook, ShownNote
from moss_review.queries.support.places import Declared, declared, section, signature, source_lines, summary
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase


class Shown(Answer):
    symbol: str
    path: str
    line: int
    source: str
    skeleton: bool
    """Whether `source` is only the line of each definition, with its number and the start of its doc comment."""
    notes: list[ShownNote]
    types: list[Declared]
    whole: bool
    """False if the tokens ran out."""

    def text(self) -> str:
        remarks = ", ".join(["skeleton"] * self.skeleton + ["cut short"] * (not self.whole))
        heading = f"{self.path}:{self.line} {self.symbol}".strip() + (f" ({remarks})" if remarks else "")
        return "\n".join([heading, self.source, *section("Notes", self.notes), *section("Types used", self.types)])

    def symbols(self) -> list[str]:
        return [f"{self.path}::{self.symbol}"] if self.symbol else []


def show(
    workspace: Workspace,
    symbol: Annotated[str, Meta(description="`path::Qualified.name`, a dotted or bare name, or a file's path")],
    *,
    tokens: Tokens = None,
) -> Shown:
    """Prints a symbol's source or a file's skeleton, with the team's notes on it and the types that it uses."""
    code, path = workspace.code, symbol.removeprefix("./")
    notebook = code.derived(Notebook)
    if path in code.paths and not code.source(path):
        lines = _plain_lines(code, path)
        return _cut(Shown("", path, 1, "", False, notebook.on_file(path), [], True), lines, tokens)
    if "/" in path and "::" not in path and path not in code.paths and not workspace.candidates(path):
        hint = nearest(path, code.paths) or " Paths start at the repository's root."
        raise ReviewError(f"There is no file {quoted(path, 200)}.{hint}")
    subject = workspace.find(symbol)
    notes = notebook.on_file(subject.path) if subject.kind is Kind.MODULE else notebook.on([subject, *subject.children])
    types = [declared(code, link.symbol) for link in code.derived(Neighbourhood).types(subject) if link.certain]
    shown = Shown(subject.qualified, subject.path, subject.line, "", False, notes, types, True)
    lines, outline = source_lines(code, subject), _skeleton(code, subject)
    shown.source = "\n".join(lines)
    is_too_long = subject.kind is Kind.CLASS and tokens is not None and tokens_in(shown) > tokens
    shown.skeleton = bool(subject.children) and (path in code.paths or is_too_long)
    return _cut(shown, outline if shown.skeleton else lines, tokens)


def _plain_lines(code: Codebase, path: str) -> list[str]:
    if is_binary(code.read(path)) or code.size(path) > LARGEST_SEARCHED:
        raise ReviewError(f"{quoted(path, 200)} is binary or larger than 16 MB. Open it with another tool.")
    return code.lines(path)


def _skeleton(code: Codebase, holder: Symbol) -> list[str]:
    lines = []
    for each in holder.file.symbols:
        is_inner = each.is_local and not holder.is_local
        if holder.holds(each) and each.kind is not Kind.LAMBDA and not each.has(Trait.ASSIGNED) and not is_inner:
            heading = "" if each.kind is Kind.MODULE else signature(code, each)
            if text := "  -- ".join(filter(None, [heading, summary(each)])):
                lines.append(f"{code.stored_line(each.path, each.line):>5} {text}")
    return lines


def _cut(shown: Shown, lines: list[str], tokens: int | None) -> Shown:
    """Notes go in first, since a warning is worth more than the end of a function. Types come last."""
    before_types, total = len(shown.notes) + len(lines), len(shown.notes) + len(lines) + len(shown.types)

    def with_first(count: int) -> Shown:
        source = "\n".join(lines[: max(0, count - len(shown.notes))])
        notes, types = shown.notes[:count], shown.types[: max(0, count - before_types)]
        return Shown(shown.symbol, shown.path, shown.line, source, shown.skeleton, notes, types, count == total)

    return fitted(with_first, total, tokens)
