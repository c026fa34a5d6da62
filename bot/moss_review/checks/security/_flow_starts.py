"""Where to begin looking for new flows. Most reviews end here, without loading the interpreter."""

from collections.abc import Iterator

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.registry import view_styles
from moss_review.frameworks.support.handlers import handler_inputs
from moss_review.frameworks.support.views import REQUEST, packages_of
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.languages.python.imports import imported_paths
from moss_review.model.facts import Combined, Kind, Member, Role
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function
from moss_review.resolve.codebase import Codebase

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
        if not new or new.file.language != "python" or change.kind == "cosmetic" or _is_only_moved(review, change):
            continue
        if is_python(new):
            if not _is_far_from_requests(review, new) or _may_be_view(review.head, new):
                yield new
        elif change.old and new.kind is Kind.FIELD and new.parent and _may_hold_models(new.file):
            yield from filter(
                is_python, (use.source for use in graph_of(review.head).links_to(new.parent, Budget(SEARCHED_BYTES)))
            )
    for diff, _, file in review.sources:
        if file and file.language == "python" and _lists_routes(file):
            for expr, reference in file.references():
                if reference.line in review.added_lines(diff.path) and reference.role is not Role.IMPORTED:
                    for view in review.head.resolver(file).values(file, expr):
                        if isinstance(view, Function | Class):
                            yield from filter(is_python, [view.symbol, *view.symbol.children])


def _is_only_moved(review: Review, change: ChangedSymbol) -> bool:
    """Code that leaves the tests is exposed for the first time."""
    return change.is_verbatim and change.old is not None and not review.base.is_test(change.old.path)


def _is_far_from_requests(review: Review, function: Symbol) -> bool:
    """Whether it is worth interpreting only if it is a view itself."""
    code, file = review.head, function.file
    if code.is_test(file.path) or file in review.derived(_sealed_files):
        return True
    # A vendored library holds thousands of functions, and an application's views do not lend it their requests.
    if review.old_path(file.path) is None and is_kind(file.path, PathKind.VENDORED):
        return not function.definition.decorators and not _names_request(function)
    return False


def _names_request(function: Symbol) -> bool:
    names = [each.name for _, each in function.file.references(function)]
    names += [function.file.name_of(each.annotation) for each in function.definition.parameters]
    return any(name.lower().endswith(REQUEST) for name in names)


def _sealed_files(review: Review) -> set[SourceFile]:
    """New files that can get at no request: they know no web framework, and import no code of ours but each other's.

    Data that a caller passes in is found from that caller, which had to change in order to call them.
    """
    code = review.head
    added = [new for _, old, new in review.sources if new and not old and new.language == "python"]
    imported = {file: set().union(*imported_paths(code, file).values()) for file in added if not _takes_requests(file)}
    sealed = set(imported)
    while True:
        paths = {file.path for file in sealed}
        still_sealed = {file for file in sealed if imported[file] <= paths}
        if still_sealed == sealed:
            return sealed
        sealed = still_sealed


def _may_hold_models(file: SourceFile) -> bool:
    return any(style.validation and style.validation.package in packages_of(file) for style in view_styles())


def _lists_routes(file: SourceFile) -> bool:
    return any(style.route_list in file.module.definition.bindings for style in view_styles() if style.route_list)


def _may_be_view(code: Codebase, function: Symbol) -> bool:
    if _request_members(function):
        return True
    return any(route.url.startswith("/") for route in code.derived(Knowledge).routes_of(function))


def _request_members(scope: Symbol) -> set[str]:
    """Those that a function or a module reads."""
    file = scope.file
    members = (each for _, each in file.references(scope) if isinstance(each, Member))
    return {member.name for member in members if file.name_of(member.owner) == REQUEST}


def _takes_requests(file: SourceFile | None) -> bool:
    """Whether it imports a web framework, or reads a member that gives a request away."""
    if file is None:
        return False
    packages, members = packages_of(file), _request_members(file.module) if REQUEST in file.facts.mentions else set()
    return any(style.packages & packages or members.intersection(style.telling_members) for style in view_styles())


def _serves_requests(code: Codebase, changed: list[Symbol]) -> bool:
    packages = {package for style in view_styles() for package in style.packages}
    telling = {member for style in view_styles() for member in style.telling_members}

    if any(_takes_requests(file) for file in {symbol.file for symbol in changed}):
        return True
    # A file that only speaks of a framework is not worth parsing.
    signs = [f"{word} {package}" for word in ("from", "import") for package in packages]
    signs += [f"{REQUEST}.{member}" for member in telling]
    named = (path for package in sorted(packages) for path in code.containing(package))
    own = (path for path in named if path.endswith(".py") and not code.is_test(path))
    return any(_takes_requests(code.source(path)) for path in own if any(sign in code.text(path) for sign in signs))
