"""Where to begin looking for new flows. Most reviews end here, without loading the interpreter."""

import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.frameworks.support.handlers import handler_inputs
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Combined, Kind, Role
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function
from moss_review.resolve.codebase import Codebase

FRAMEWORKS = ("flask", "quart", "django", "rest_framework", "fastapi", "starlette")
SERVER_WORDS = frozenset(
    "query execute exec execSync spawn spawnSync raw prepare unsafe $queryRawUnsafe $executeRawUnsafe eval".split()
)
HTML_WORDS = ("innerHTML", "outerHTML", "insertAdjacentHTML", "__html", "document.write")
REQUEST_TYPES = ("Request", "NextRequest", "NextApiRequest", "RequestEvent", "ServerLoadEvent", "Context")
COMPONENTS = (".jsx", ".tsx", ".vue", ".svelte")
SEARCHED_BYTES = 1_500_000
"""How much source a search for callers may read."""


def starting_points(review: Review) -> list[Symbol]:
    """Python's only in a repository that serves requests."""
    changed = list(dict.fromkeys(_changed(review)))
    scripts = list(dict.fromkeys(_changed_scripts(review)))
    return [*changed, *scripts] if changed and _serves_requests(review.head, changed) else scripts


def is_followed(code: Codebase, symbol: Symbol) -> bool:
    return is_python(symbol) or (symbol.is_callable and is_script(code, symbol.file))


def is_script(code: Codebase, file: SourceFile) -> bool:
    return code.language(file).family == "javascript"


def entry_of(code: Codebase, scope: Symbol) -> Symbol:
    """A callback is interpreted as a part of the function around it, unless it is a handler itself."""
    while scope.kind is Kind.LAMBDA and scope.parent and scope.parent.is_callable:
        if handler_inputs(code, scope):
            break
        scope = scope.parent
    return scope


def _changed_scripts(review: Review) -> Iterator[Symbol]:
    code = review.head
    for diff, old, file in review.sources:
        if not file or not is_script(code, file) or code.is_test(file.path) or code.is_generated(file.path):
            continue
        removed = review.removed_lines(old.path) if old else set()
        lines = review.added_lines(file.path) | {review.line_in_head(diff.old_path or "", line) for line in removed}
        for function in file.symbols:
            if function.is_callable and not lines.isdisjoint(function.lines) and _may_carry_data(code, function):
                yield entry_of(code, function)


def _may_carry_data(code: Codebase, function: Symbol) -> bool:
    """Most of a front end's functions neither take a request nor build what a sink is given."""
    file, parameters = function.file, function.definition.parameters
    if any(
        word in line for line in code.lines(file.path)[function.line - 1 : function.lines[-1]] for word in HTML_WORDS
    ):
        return True
    if not parameters:
        return False
    types = (file.name_of(parameter.annotation) for parameter in parameters)
    if any(name in REQUEST_TYPES for name in types) or handler_inputs(code, function):
        return True
    if file.path.endswith(COMPONENTS) or file.is_damaged(function.line, function.lines[-1]):
        return False
    names = (reference.name for _, reference in file.references(function))
    return not SERVER_WORDS.isdisjoint(names) or bool(file.each(Combined, function.expressions))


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
