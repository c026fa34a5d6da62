"""What a guard stands before, where one definition registers many things.

A site is a set of *marks*, taken from the calls and keys around an expression:

    app.get("/cart", signed_in, show)          {app, get, "/cart"}
    app.use(signed_in)                         {app}
    app.use("/admin", signed_in, admin)        {app, admin}
    router({ list: private.query(...) })       {list:}

A site whose marks are all among another's is the wider one. A guard that goes with its site was not removed from
anything.
"""

from moss_review.flow import tree
from moss_review.flow.body import spelling
from moss_review.flow.control import ControlFlow, control_flow, inner_flow
from moss_review.flow.tree import FlowNode
from moss_review.model.facts import ExprId, Kind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

Site = frozenset[str]
EVERYWHERE: Site = frozenset()
MOUNTING = ("use", "Use")
"""Under this name, routers take middleware for all that lies under an address, and declare no route."""


def is_one_address(site: Site) -> bool:
    return any(mark.startswith('"') for mark in site)


class Sites:
    """Those in one definition, and in the functions without a name inside it."""

    def __init__(self, code: Codebase, symbol: Symbol) -> None:
        self._of_reference: dict[ExprId, Site] = {}
        self._lines: dict[Site, int] = {EVERYWHERE: symbol.line}
        self.functions: list[tuple[ControlFlow, Site]] = []
        is_constant = symbol.kind is Kind.CONSTANT
        flow = control_flow(code, symbol.parent or symbol) if is_constant else control_flow(code, symbol)
        self.is_known = flow is not None
        if flow and symbol.is_callable:
            self.functions.append((flow, EVERYWHERE))
        if flow and symbol.kind is not Kind.CLASS:
            for statement in flow.tree.body:
                owner = symbol.file.symbol_at(statement.line)
                if symbol.is_callable or owner is symbol or (is_constant and statement.line in symbol.lines):
                    self._visit(flow, statement, EVERYWHERE)

    def of(self, reference: ExprId) -> Site:
        return self._of_reference.get(reference, EVERYWHERE)

    def __contains__(self, site: Site) -> bool:
        return any(site <= other for other in self._lines)

    def line_of(self, site: Site) -> int | None:
        return self._lines.get(site)

    def _visit(self, flow: ControlFlow, node: FlowNode, site: Site) -> None:
        self._lines.setdefault(site, node.line)
        match node:
            case tree.NameExpr() | tree.MemberExpr() if (expr := flow.fact(node)) is not None:
                self._of_reference[expr] = site - {spelling(node)}
            case tree.CallExpr():
                self._call(flow, node, site)
                return
            case tree.PairExpr(tree.TextExpr(key), value) if not is_one_address(site):
                self._visit(flow, value, site | {f"{key}:"})
                return
            case tree.DefinitionExpr():
                self._function(inner_flow(flow, node), site)
        for child in node.children():
            self._visit(flow, child, site)

    def _function(self, flow: ControlFlow | None, site: Site) -> None:
        if flow:
            self.functions.append((flow, site))
            for statement in flow.tree.body:
                self._visit(flow, statement, site)

    def _call(self, flow: ControlFlow, call: tree.CallExpr, site: Site) -> None:
        inner = site | _marks(flow, call)
        self._lines.setdefault(inner, call.line)
        # In `router.With(guard).Get("/cart", show)` the guard is for that route. An earlier route is its own.
        owner = call.target.owner if isinstance(call.target, tree.MemberExpr) else None
        is_prepared = isinstance(owner, tree.CallExpr) and is_one_address(inner) and not _address(owner)
        self._visit(flow, call.target, inner if is_prepared else site)
        for argument in (*call.arguments, *call.keywords.values()):
            self._visit(flow, argument, inner)


def _marks(flow: ControlFlow, call: tree.CallExpr) -> Site:
    names = spelling(call).split(".")
    if names[-1] not in MOUNTING and (address := _address(call)):
        return frozenset((names[0], names[-1], address))
    library = flow.qualified_name(call)
    if len(names) == 1 or (library and "(" not in library):
        # A plain function, such as `Depends`, only wraps what it is given.
        return EVERYWHERE
    given = [spelling(argument) for argument in call.arguments if tree.path_of(argument)]
    return frozenset((names[0], *given))


def _address(call: tree.CallExpr) -> str:
    """The text that it, or else the nearest call of its chain, is given first."""
    match call:
        case tree.CallExpr(_, [tree.TextExpr(text), *_]):
            return f'"{text}"'
        case tree.CallExpr(tree.MemberExpr(tree.CallExpr() as earlier)):
            return _address(earlier)
    return ""
