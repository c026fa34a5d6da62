"""The guards of a definition: its own checks, and the names in it that resolve to a guard."""

from collections.abc import Hashable, Iterable, Iterator, Set
from fnmatch import fnmatchcase

from msgspec import Struct

from moss_review.flow import tree
from moss_review.flow.control import control_flow
from moss_review.flow.guards.checks import GuardCheck, calls_in, checks_in
from moss_review.flow.guards.refusals import always_refuses
from moss_review.flow.guards.sites import EVERYWHERE, MOUNTING, Site, Sites
from moss_review.flow.guards.spelling import says_guard
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.guards import Guarding
from moss_review.model.facts import (
    Call,
    ExprId,
    Import,
    Kind,
    Literal,
    Member,
    Name,
    Placed,
    Reference,
    Role,
    Text,
    Trait,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Function, Instance, Lookup
from moss_review.resolve.codebase import Codebase

DEEPEST_GUARD = 4
"""How many names may lie between a use and the check that it rests on."""
LONGEST_CALLED_GUARD = 40
"""In lines. A longer function that can also refuse is called for its work."""
UNAPPLIED = (Role.IMPORTED, Role.EXPORTED, Role.WRITTEN, Role.KEY, Role.TESTED, Role.FORMATTED)

Grounds = frozenset[Hashable]
"""The checks and the library's guards that a guard comes down to. Empty for what is no guard."""
NO_GROUNDS: Grounds = frozenset()


class Guard(Struct, frozen=True):
    text: str
    line: int
    grounds: Grounds
    site: Site = EVERYWHERE
    check: GuardCheck | None = None
    reference: ExprId = 0
    is_guess: bool = False
    """Whether only its name says that it is one."""
    is_inert: bool = False
    """Whether it decorates a function after a route has registered it, so that no request meets it."""


def unit_of(symbol: Symbol) -> Symbol:
    """The definition that answers for a symbol's guards. A field's are its class's."""
    return unit_of(symbol.parent) if symbol.kind in (Kind.FIELD, Kind.LAMBDA) and symbol.parent else symbol


def unit_at(file: SourceFile, line: int) -> Symbol:
    symbol = file.symbol_at(line)
    members = symbol.children if symbol.kind is Kind.CLASS else []
    return unit_of(next((each for each in members if each.definition.decorators and line in lines_of(each)), symbol))


def lines_of(symbol: Symbol) -> range:
    """With its decorators, which TypeScript's grammar puts beside a method."""
    marks = [mark.line for expr in symbol.definition.decorators if isinstance(mark := symbol.file[expr], Placed)]
    return range(min([symbol.lines.start, *marks]), symbol.lines.stop)


def mentions_in(symbol: Symbol, lines: Set[int] | None = None) -> list[tuple[ExprId, Placed]]:
    """The names and strings in a definition's own lines, which include its decorators, bases and fields."""
    file = symbol.file
    own = {line for line in lines_of(symbol) if (lines is None or line in lines) and unit_at(file, line) is symbol}
    return [(expr, each) for expr, each in file.each_on(Placed, own) if _may_apply(file, each)]


def _may_apply(file: SourceFile, mention: Placed) -> bool:
    is_required = isinstance(mention, Member) and isinstance(file[mention.owner], Import) and bool(mention.alias)
    return isinstance(mention, Name | Member | Text) and mention.role not in UNAPPLIED and not is_required


class GuardFinder:
    """For one snapshot. Get it with `code.derived(GuardFinder)`."""

    def __init__(self, code: Codebase) -> None:
        self._code, self._knowledge = code, code.derived(Knowledge)
        self._sites: dict[Symbol, Sites] = {}
        self._grounds: dict[tuple[Symbol, int], Grounds] = {}

    def sites(self, symbol: Symbol) -> Sites:
        if symbol not in self._sites:
            self._sites[symbol] = Sites(self._code, symbol)
        return self._sites[symbol]

    def guards(self, symbol: Symbol, lines: Set[int] | None = None) -> list[Guard]:
        """With `lines`, it may leave out those that touch none of them."""
        checks = list(self._checks(symbol, lines))
        tested = {line for guard in checks if guard.check for line in guard.check.node.lines}
        named = (
            self._named(symbol, expr, each) for expr, each in mentions_in(symbol, lines) if each.line not in tested
        )
        return [*checks, *filter(None, named)]

    def is_hook(self, symbol: Symbol) -> bool:
        """Whether a framework runs it before requests that other code answers."""
        file, known = symbol.file, self._knowledge.guarding(symbol.file)
        if any(fnmatchcase(f"/{file.path}", pattern) for each in known for pattern in each.hook_files):
            return True
        header = set(range(symbol.lines.start, symbol.line))
        names = [name for expr, _ in mentions_in(symbol, header) for name in _library_names(self._lookup(file, expr))]
        if any(name in each.hooks for name in names for each in known):
            return True
        cls = symbol.parent
        return cls is not None and symbol in self._gates(cls) and self._is_named_in_a_string(cls)

    def _is_named_in_a_string(self, cls: Symbol) -> bool:
        """As a list of middleware in the settings does."""
        files = self._code.load(path for path in self._code.containing(cls.name) if not self._code.is_test(path))
        texts = (file[expr] for file in files for expr in file.facts.mentions.get(cls.name, ()))
        return any(isinstance(text, Text) and text.value.endswith(f".{cls.name}") for text in texts)

    def _checks(self, symbol: Symbol, lines: Set[int] | None) -> Iterator[Guard]:
        for flow, site in self.sites(symbol).functions:
            for check in checks_in(flow, lines):
                yield Guard(flow.text(check.node), check.node.line, frozenset([check.key]), site, check)

    def _named(self, symbol: Symbol, expr: ExprId, mention: Placed) -> Guard | None:
        file = symbol.file
        grounds = self._grounds_at(file, expr, mention, 0)
        name = mention.value.rpartition(".")[2] if isinstance(mention, Text) else file.name_of(expr)
        is_guess = not grounds and self._looks_like_one(file, expr, mention)
        if not grounds and not is_guess:
            return None
        call = file[mention.context] if mention.role is Role.CALLED else None
        # `needs("crew")` does not stand in for `needs("captain")`.
        given = [file[argument] for argument in call.arguments] if isinstance(call, Call) else []
        rights = tuple(
            each.value if isinstance(each, Text) else each.name for each in given if isinstance(each, Text | Member)
        )
        grounds = grounds or frozenset([name])
        if rights:
            grounds |= {(name, rights)}
        site = self.sites(symbol).of(expr)
        is_inert = self._is_above_route(symbol, mention.line)
        return Guard(name, mention.line, grounds, site, reference=expr, is_guess=is_guess, is_inert=is_inert)

    def _is_above_route(self, symbol: Symbol, line: int) -> bool:
        file = symbol.file
        if not symbol.is_callable or line >= symbol.line or file.language != "python":
            return False
        calls = [call for mark in symbol.definition.decorators if isinstance(call := file[mark], Call)]
        routes = [call for call in calls if (route := self._knowledge.route(file, call)) and route.framework]
        return any(line < call.line for call in routes) and not any(line in call.lines for call in routes)

    def _looks_like_one(self, file: SourceFile, expr: ExprId, mention: Placed) -> bool:
        """Only what is applied, and a function whose refusal we did not recognise or cannot see."""
        if not isinstance(mention, Reference) or not says_guard(mention.name):
            return False
        lookup = self._lookup(file, expr)
        if mention.role in (Role.DECORATOR, Role.BASE):
            return True
        if mention.role is Role.CALLED:
            call = file[mention.context]
            return isinstance(call, Call) and call.role in (Role.DECORATOR, Role.ARGUMENT, Role.DISCARDED, Role.AWAITED)
        return mention.role is Role.ARGUMENT and any(isinstance(value, Function) for value in lookup.values)

    def _lookup(self, file: SourceFile, expr: ExprId) -> Lookup:
        return self._code.resolver(file).lookup(file, expr)

    def _knowing(self, file: SourceFile, names: Iterable[str]) -> list[tuple[str, Guarding]]:
        return [(name, each) for name in names for each in self._knowledge.guarding(file, name)]

    def _grounds_at(self, file: SourceFile, expr: ExprId, mention: Placed, depth: int) -> Grounds:
        if isinstance(mention, Text):
            is_dotted = "." in mention.value and mention.value.replace(".", "").isidentifier()
            return self._library_grounds(file, [mention.value] if is_dotted else [])
        lookup = self._lookup(file, expr)
        if self._is_served(file, expr, mention):
            return NO_GROUNDS
        is_router = self._is_router(file, lookup)
        is_made_here = mention.role is Role.CALLED and any(isinstance(value, Class) for value in lookup.values)
        if is_router != (mention.role is Role.OWNER) and not is_made_here:
            # A router guards what is declared on it. Handed to another, it is itself what is served.
            return NO_GROUNDS
        grounds = NO_GROUNDS if mention.role is Role.TYPE else self._library_grounds(file, _library_names(lookup))
        if grounds or depth >= DEEPEST_GUARD:
            return grounds
        functions = [value.symbol for value in lookup.values if isinstance(value, Function)]
        applied = [
            symbol for symbol in dict.fromkeys([*lookup.symbols, *functions]) if self._is_applied(file, mention, symbol)
        ]
        return NO_GROUNDS.union(*(self._grounds_as(symbol, mention.role, depth + 1) for symbol in applied))

    def _is_served(self, file: SourceFile, expr: ExprId, mention: Placed) -> bool:
        """Whether it is what answers a request. The checks in a handler guard only the handler."""
        names = _library_names(self._lookup(file, expr))
        if any(name in each.handlers for name, each in self._knowing(file, names)):
            return True
        call = file[mention.context] if mention.role is Role.ARGUMENT else None
        if not isinstance(call, Call) or call.arguments[-1:] != [expr] or file.name_of(call.target) in MOUNTING:
            return False
        return isinstance(file[call.arguments[0]], Text)

    def _grounds_as(self, symbol: Symbol, role: Role, depth: int) -> Grounds:
        if symbol.kind is not Kind.CLASS:
            return self._grounds_of(symbol, depth)
        # What guards a class guards its subclasses too. To others, it is a guard only through its gate methods.
        parts = [*self._gates(symbol), *([symbol] if role is Role.BASE else [])]
        inherited = self._library_grounds(symbol.file, self._library_bases(symbol))
        verdicts = {name for each in self._knowledge.guarding(symbol.file) for name in each.verdict_methods}
        if any(member.name in verdicts for ancestor in self._lineage(symbol) for member in ancestor.children):
            inherited |= {symbol.name}
        return inherited.union(*(self._grounds_of(part, depth) for part in parts))

    def _library_grounds(self, file: SourceFile, names: list[str]) -> Grounds:
        return frozenset(name for name, each in self._knowing(file, names) if name in each.guards)

    def _is_router(self, file: SourceFile, lookup: Lookup) -> bool:
        names = _library_names(lookup)
        for value in lookup.values:
            if isinstance(value, Class | Instance):
                names += self._library_bases(value.symbol)
        return any(name in each.routers for name, each in self._knowing(file, names))

    def _library_bases(self, cls: Symbol) -> list[str]:
        return [base.name for base in self._code.resolver(cls.file).ancestors(cls) if isinstance(base, External)]

    def _lineage(self, cls: Symbol) -> list[Symbol]:
        if cls.kind is not Kind.CLASS:
            return []
        return [each for each in self._code.resolver(cls.file).ancestors(cls) if isinstance(each, Symbol)]

    def _gates(self, cls: Symbol) -> list[Symbol]:
        """Its gate methods and, for a router, the constructor that gives it guards."""
        names = {name for each in self._knowledge.guarding(cls.file) for name in each.gate_methods}
        members = [member for ancestor in self._lineage(cls) for member in ancestor.children]
        is_router = bool(members) and self._is_router(cls.file, Lookup((Class(cls),)))
        return [each for each in members if each.name in names or (is_router and each.has(Trait.CONSTRUCTOR))]

    def _is_applied(self, file: SourceFile, mention: Placed, symbol: Symbol) -> bool:
        """Whether this way of using a definition is for the guards in it, if it has any."""
        if symbol.kind is Kind.MODULE or (mention.role is Role.TYPE and symbol.kind is not Kind.CONSTANT):
            return False
        if mention.role is Role.TYPE:
            # Only Python's annotations are there when the code runs.
            return file.language == "python"
        if not symbol.is_callable:
            # A class that names itself, as in `super(View, self)`, gains nothing by that.
            return symbol.kind is not Kind.CLASS or not symbol.holds(file.symbols[mention.scope])
        call = file[mention.context] if mention.role is Role.CALLED else None
        if isinstance(call, Call) and call.role is Role.RETURNED and _chooses_a_result(symbol):
            return self._makes_a_function(symbol)
        if isinstance(call, Call) and call.role is not Role.DECORATOR:
            return self._makes_a_function(symbol) or self._only_checks(symbol)
        return not self._knowledge.routes_of(symbol)

    def _makes_a_function(self, function: Symbol) -> bool:
        """Whether it returns one of its own functions, bare or wrapped, as a decorator or middleware does."""
        file, inner = function.file, {child for child in function.children if child.is_callable}
        results = list(function.definition.results) if inner else []
        results += [part for each in results if isinstance(call := file[each], Call) for part in call.arguments]
        values = (value for each in results for value in self._code.resolver(file).values(file, each))
        return any(isinstance(value, Function) and value.symbol in inner for value in values)

    def _only_checks(self, function: Symbol) -> bool:
        """Whether it does nothing more once the caller has passed, other than say who that is."""
        flow = control_flow(self._code, function) if len(function.lines) <= LONGEST_CALLED_GUARD else None
        if flow is None or always_refuses(self._code, function):
            return False
        if checks := checks_in(flow):
            end = max(check.node.end for check in checks)
            rest = [statement for statement in flow.tree.body if statement.start > end]
            return not calls_in(rest) and not checks[-1].protects
        # With no check of its own, it can only be a short name for another guard.
        return not function.children and sum(isinstance(node, tree.CallExpr) for node in flow.nodes) == 1

    def _grounds_of(self, symbol: Symbol, depth: int) -> Grounds:
        """Of all the guards in a definition, and in the functions inside it."""
        if (symbol, depth) not in self._grounds:
            self._grounds[symbol, depth] = NO_GROUNDS
            file, lines = symbol.file, set(lines_of(symbol))
            found = [self._grounds_at(file, expr, each, depth) for expr, each in mentions_in(unit_of(symbol), lines)]
            found += [guard.grounds for guard in self._checks(symbol, None)]
            if symbol.is_callable:
                found += [self._grounds_of(inner, depth) for inner in symbol.children if inner.kind is Kind.FUNCTION]
            self._grounds[symbol, depth] = NO_GROUNDS.union(*found)
        return self._grounds[symbol, depth]


def _chooses_a_result(function: Symbol) -> bool:
    """Whether it has several answers beyond yes and no, as one that picks a serializer by the caller's rights has."""
    return sum(not isinstance(function.file[result], Literal) for result in function.definition.results) > 1


def _library_names(lookup: Lookup) -> list[str]:
    return [value.name for value in lookup.values if isinstance(value, External)]
