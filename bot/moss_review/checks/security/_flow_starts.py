"""Where to begin looking for new flows. Most reviews end here, without loading the interpreter."""

import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Kind, Role
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, Function
from moss_review.resolve.codebase import Codebase

FRAMEWORKS = ("flask", "quart", "django", "rest_framework", "fastapi", "starlette")
SEARCHED_BYTES = 1_500_000
"""How much source a search for callers may read."""


def starting_points(review: Review) -> list[Symbol]:
    """None at all in a repository that serves no requests."""
    changed = list(dict.fromkeys(_changed(review)))
    return changed if changed and _serves_requests(review.head, changed) else []


def is_python(symbol: Symbol) -> bool:
    return symbol.file.language == "python" and symbol.kind in (Kind.FUNCTION, Kind.METHOD)


def _changed(review: Review) -> Iterator[Symbol]:
    """The functions whose flows the change may have altered directly."""
    for change in review.changes:
        new = change.new
        if not new or new.file.language != "python" or change.kind == "cosmetic":
            continue
        if is_python(new) and (not review.head.is_test(new.path) or _may_be_view(review.head, new)):
            yield new
        elif change.old and new.kind is Kind.FIELD and new.parent and "pydantic" in review.head.text(new.path):
            yield from filter(
                is_python, (use.source for use in graph_of(review.head).links_to(new.parent, Budget(SEARCHED_BYTES)))
            )
    for diff, _, file in review.sources:
        if file and file.language == "python" and "urlpatterns" in file.module.definition.bindings:
            for expr, reference in file.references():
                if reference.line in review.added_lines(diff.path) and reference.role is not Role.IMPORTED:
                    for view in review.head.resolver(file).values(file, expr):
                        if isinstance(view, Function | Class):
                            yield from filter(is_python, [view.symbol, *view.symbol.children])


def _may_be_view(code: Codebase, function: Symbol) -> bool:
    source = "\n".join(code.lines(function.path)[function.lines.start - 1 : function.lines.stop - 1])
    return bool(re.search(r"""\brequest\.|\A\s*@\S+\(\s*["']/""", source))


def _serves_requests(code: Codebase, changed: list[Symbol]) -> bool:
    sign = re.compile(rf"(?m)^\s*(?:from|import) (?:{'|'.join(sorted(FRAMEWORKS))})\b|\brequest\.(?:GET|POST)\b")
    if any(sign.search(code.text(path)) for path in {symbol.path for symbol in changed}):
        return True
    named = (path for name in sorted(FRAMEWORKS) for path in code.containing(name))
    return any(path.endswith(".py") and not code.is_test(path) and sign.search(code.text(path)) for path in named)
