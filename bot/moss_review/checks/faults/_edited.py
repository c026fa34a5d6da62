"""The Python code that a change wrote, for the rules that read its control flow."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from moss_review.change.review import Review
from moss_review.model.facts import ExprId, Kind, Placed
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

if TYPE_CHECKING:
    from moss_review.flow.control import ControlFlow
    from moss_review.flow.tree import FlowNode

P = TypeVar("P", bound=Placed)
T = TypeVar("T")

CATCH_ALL = ("", "Exception", "BaseException")


def is_judged(code: Codebase, file: SourceFile) -> bool:
    """Tests are left out: they do wrong things on purpose, and show their own mistakes when they run."""
    return file.language == "python" and not code.is_test(file.path) and not code.is_generated(file.path)


def edited_files(review: Review) -> list[SourceFile]:
    return [new for _, _, new in review.sources if new and is_judged(review.head, new)]


def written(review: Review, kind: type[P]) -> Iterator[tuple[SourceFile, ExprId, P]]:
    """The expressions of one kind on added lines."""
    for file in edited_files(review):
        yield from ((file, index, expr) for index, expr in file.each_on(kind, review.added_lines(file.path)))


def edited_functions(review: Review) -> list[Symbol]:
    files = set(edited_files(review))
    edits = [change for change in review.changes if change.kind != "cosmetic" and not change.is_verbatim]
    changed = [change.new for change in edits if change.new]
    return [symbol for symbol in changed if symbol.is_callable and symbol.file in files]


def in_former_code(review: Review, find: Callable[[Codebase, Symbol], Iterable[T]]) -> Callable[[list[str]], list[T]]:
    """The base pass for `introduced`: the same search, in the functions that the change edited or removed."""

    def search(paths: list[str]) -> list[T]:
        formers = [change.old for change in review.changes if change.old and change.kind != "cosmetic"]
        functions = [old for old in formers if old.is_callable and old.path in paths]
        return [found for function in functions for found in find(review.base, function)]

    return search


def flow_of(code: Codebase, symbol: Symbol) -> "ControlFlow | None":
    """Reviews that have no candidate are spared the import."""
    from moss_review.flow.control import control_flow

    return control_flow(code, symbol)


def flow_around(code: Codebase, file: SourceFile, expr: Placed) -> "ControlFlow | None":
    scope = file.symbols[expr.scope]
    # The statement that holds it is far less to read than a whole module or class.
    return flow_of(code, file.symbol_at(expr.line) if scope.kind in (Kind.MODULE, Kind.CLASS) else scope)


def place_of(flow: "ControlFlow", node: "FlowNode") -> Place:
    return Place(flow.file.path, node.line, node.end_line)


def is_caught(file: SourceFile, expr: ExprId | None, *errors: str) -> bool:
    """Whether the code around an expression is ready for one of these errors, or for any."""
    blocks = file.try_blocks_around(expr) if expr else []
    return any(error in errors or error in CATCH_ALL for block in blocks for error in block.errors)
