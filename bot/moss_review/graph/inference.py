"""Learns what an unannotated parameter holds from what its function's callers pass."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from moss_review.graph.graph import graph_of
from moss_review.graph.outgoing import functions_run
from moss_review.index.budget import Budget
from moss_review.languages.language import Language
from moss_review.model.facts import Call, ExprId, Passing
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import ANYTHING, UNKNOWN, Container, Lookup, Passed, Value, Values, union
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import INERT_ROLES
from moss_review.resolve.resolver import Resolver

SEARCH_BYTES = 3_000_000


class CallSite(Struct, frozen=True):
    file: SourceFile
    call: Call
    filled: int
    """How many of the function's parameters come before the call's own arguments."""


class InferringResolver(Resolver):
    """`sites` gives a function's calls, with None where it has callers that cannot be seen."""

    def __init__(
        self, code: Codebase, language: Language, sites: Callable[[Symbol], Iterable[CallSite | None]]
    ) -> None:
        super().__init__(code, language, self._given_for)
        self._sites = sites

    def _given_for(self, parameter: Passed) -> Values:
        return union(_given(self, site, parameter) for site in self._sites(parameter.function)) or ANYTHING


class RefiningResolver(InferringResolver):
    """For a repository that has been resolved already. It works out again only what was left unclear."""

    def lookup(self, file: SourceFile, expr: ExprId) -> Lookup:
        plain = self.files.resolver(file).lookup(file, expr)
        return super().lookup(file, expr) if any(map(_may_be_refined, plain.values)) else plain


def _may_be_refined(value: Value) -> bool:
    return value is UNKNOWN or isinstance(value, Passed | Container)


def _given(resolver: Resolver, site: CallSite | None, passed: Passed) -> Values:
    function = passed.function
    parameter = function.definition.parameters[passed.position]
    if site is None or site.call.spreads or parameter.passing >= Passing.REST:
        return ANYTHING
    position = -1 if parameter.passing is Passing.KEYWORD else passed.position - site.filled
    if 0 <= position < len(site.call.arguments) or parameter.name in site.call.keywords:
        return resolver.values(site.file, site.call.argument(position, parameter.name))
    return resolver.values(function.file, parameter.default)


def searching_resolver(code: Codebase, language: Language) -> Resolver:
    """Finds each function's calls when it is first asked about."""
    budget = Budget(SEARCH_BYTES)

    def sites(function: Symbol) -> Iterator[CallSite | None]:
        search = graph_of(code).links_to(function, budget)
        for use in search:
            resolver = code.resolver(use.file)
            if (call := use.call) and use.is_certain:
                run = [each for callee in resolver.callees(use.file, call) for each in functions_run(resolver, callee)]
                yield from (CallSite(use.file, call, each.filled) for each in run)
            elif use.role not in INERT_ROLES:
                yield None
        if not search.complete:
            yield None

    return InferringResolver(code, language, sites)
