"""A function's syntax tree, tied to the resolver's facts about it.

The facts leave out the order of branches, which decides whether a check guards a call.
"""

import ast
import re
import warnings
from functools import cached_property

from moss_review.languages.language import Resolving
from moss_review.model.facts import Call, ExprId, Import, Member, Reference, Role
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_KNOWN, NULL, External, Lookup, Value

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


LONGEST_FUNCTION = 2000
"""In lines. Merging branches costs more than in proportion to a function's length."""


class Page:
    """One file's text and references, shared by its functions."""

    def __init__(self, resolver: Resolving, file: SourceFile) -> None:
        self.resolver, self.file = resolver, file
        self._references: dict[str, dict[int, list[tuple[ExprId, Reference]]]] = {}

    def references(self, name: str) -> dict[int, list[tuple[ExprId, Reference]]]:
        """By the line on which they end."""
        if name not in self._references:
            by_line = self._references[name] = {}
            for expr, reference in self.file.references_to(name):
                by_line.setdefault(reference.end_line, []).append((expr, reference))
        return self._references[name]

    @cached_property
    def lines(self) -> list[str]:
        # Python ends a line at a lone carriage return; git and the facts do not.
        return re.sub(r"\r(?!\n)", " ", self.resolver.files.text(self.file.path)).split("\n")

    def source(self, symbol: Symbol) -> str:
        return "\n".join(self.lines[symbol.lines.start - 1 : symbol.lines.stop - 1]) + "\n"

    @cached_property
    def packages(self) -> set[str]:
        imports = (self.file[expr] for expr in self.file.facts.imports)
        return {found.module.partition(".")[0] for found in imports if isinstance(found, Import)}


class Body:
    def __init__(self, page: Page, symbol: Symbol, node: FunctionNode, shift: int) -> None:
        self.page, self.symbol, self.node, self._shift = page, symbol, node, shift

    @cached_property
    def surroundings(self) -> str:
        """Its source or, if it is nested, that of the outermost function around it."""
        functions = [outer for outer in (self.symbol, *self.symbol.enclosing()) if outer.is_callable]
        return self.page.source(functions[-1])

    @cached_property
    def parameters(self) -> dict[ast.arg, ast.expr | None]:
        """The named ones, each with its default."""
        given = self.node.args
        positional = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults, *given.kw_defaults]
        return dict(zip([*positional, *given.kwonlyargs], defaults, strict=True))

    def lines(self, node: ast.expr | ast.stmt | ast.arg) -> range:
        return range(node.lineno + self._shift, (node.end_lineno or node.lineno) + self._shift + 1)

    def callee(self, node: ast.Call) -> Value | None:
        """None unless it is certain."""
        file, (line, name) = self.symbol.file, self._place(node.func)
        # Calls of one name on one line, as in `requests.get(args.get(key))`, are told apart by where they end.
        targets = sorted(
            (call.end, expr)
            for expr, reference in self.page.references(name).get(line, ())
            if reference.role is Role.CALLED and isinstance(call := file[reference.context], Call)
        )
        rivals = self._calls[line, name]
        if len(rivals) != len(targets):
            return None
        return sole(self.page.resolver.lookup(file, targets[rivals.index(node)][1]))

    def lookup(self, node: ast.Name | ast.Attribute) -> Lookup:
        line, name = self._place(node)
        for expr, reference in self.page.references(name).get(line, ()):
            if isinstance(reference, Member) == isinstance(node, ast.Attribute):
                return self.page.resolver.lookup(self.symbol.file, expr)
        return NOT_KNOWN

    def _place(self, node: ast.expr) -> tuple[int, str]:
        name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
        return self.lines(node)[-1], name

    @cached_property
    def _calls(self) -> dict[tuple[int, str], list[ast.Call]]:
        by_place: dict[tuple[int, str], list[ast.Call]] = {}
        calls = (node for node in ast.walk(self.node) if isinstance(node, ast.Call))
        for call in sorted(calls, key=lambda call: (call.end_lineno, call.end_col_offset)):
            by_place.setdefault(self._place(call.func), []).append(call)
        return by_place


def read_body(page: Page, symbol: Symbol) -> Body | None:
    """Parses the function alone, so that syntax too new for this Python costs only that function."""
    if len(symbol.lines) > LONGEST_FUNCTION:
        return None
    text = page.source(symbol)
    is_indented = text[0] in " \t"
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(f"if 1:\n{text}" if is_indented else text).body[0]
    except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
        return None
    node = node.body[0] if isinstance(node, ast.If) else node
    shift = symbol.lines.start - 1 - is_indented
    return Body(page, symbol, node, shift) if isinstance(node, FunctionNode) else None


def sole(lookup: Lookup) -> Value | None:
    values = [value for value in lookup.values if value is not NULL]
    return values[0] if len(values) == 1 else None


def library_name(value: Value | None) -> str:
    return value.name.removeprefix("builtins.") if isinstance(value, External) else ""


def spelling(node: ast.expr) -> str:
    """The names on the way to an expression: `db.cursor.execute` for `db.cursor().execute`."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, name):
            return f"{spelling(owner)}.{name}"
        case ast.Call(target):
            return spelling(target)
    return ""
