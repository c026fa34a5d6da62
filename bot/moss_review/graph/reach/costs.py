"""What each kind of link costs a path from a test. The judge says whether there is a link; this only weighs it."""

from collections.abc import Iterator
from math import log

from moss_review.graph.reach.hops import Hop
from moss_review.model.facts import Kind, Member, Role, Trait
from moss_review.model.links import Basis, Certainty, Link, LinkKind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

CALL = 1.0
REFERENCE = 1.5
OVERRIDE = 2.0
NAMESAKE = 2.5
PREPARATION = 2.5
INSTANCE = 3.0
"""From a method to whatever uses its class."""
STRING = 4.0
IMPORT = 4.0
REMOTE = 6.0
TAUGHT = 0.1
"""The delay of asking the frameworks, so that the likeliest test file is read first."""
TAUGHT_MEMBER = REFERENCE
"""For a member they know only queries and templates, which are many and seldom the nearest way."""
LAST = 50.0
"""The delay of work that is worth doing only when nothing else has found a test."""

BY_BASIS = {
    Basis.OVERRIDE: OVERRIDE,
    Basis.UNKNOWN_RECEIVER: NAMESAKE,
    Basis.MIXIN: NAMESAKE,
    Basis.STRING: STRING,
    Basis.MIXIN_OVERRIDE: REMOTE,
}
"""For the links that rest on the name alone. The more files hold that name, the more is added."""


def weighed(code: Codebase, link: Link, target: Symbol) -> tuple[float, Certainty]:
    """A link's cost, and how sure we are that it runs its target, which naming it alone does not."""
    if link.basis in (Basis.RESOLVED, Basis.FRAMEWORK):
        if link.kind is LinkKind.CALL:
            return CALL, link.certainty
        if target.kind is Kind.CLASS and link.role in (Role.TESTED, Role.TYPE):
            return REMOTE, Certainty.POSSIBLE
        return REFERENCE, max(link.certainty, Certainty.LIKELY)
    if link.basis is Basis.UNKNOWN_NAME:
        return STRING, link.certainty
    commonness = 0.5 * log(len(code.containing(target.name)) or 1)
    cost = BY_BASIS[link.basis] + commonness
    if link.basis is Basis.UNKNOWN_RECEIVER and link.certainty is Certainty.POSSIBLE:
        cost = STRING + commonness if target.is_member else REMOTE
    # A method that is not called, or a property that is, most likely belongs to another class.
    is_misused = target.is_callable and (link.role is Role.CALLED) == target.has(Trait.PROPERTY)
    if is_misused and isinstance(link.mention, Member):
        # With nothing known of the receiver either, only the spelling is left, and that shows no test.
        is_guess = link.basis is Basis.UNKNOWN_RECEIVER
        return cost + NAMESAKE, max(link.certainty, Certainty.POSSIBLE) if is_guess else link.certainty
    return cost, link.certainty


def hops_along(code: Codebase, link: Link, target: Symbol) -> Iterator[Hop]:
    is_overwritten = link.role is Role.WRITTEN and not target.has(Trait.PROPERTY)
    if link.kind is LinkKind.IMPORT or is_overwritten:
        return
    cost, certainty = weighed(code, link, target)
    if link.source.address != target.address:
        yield Hop(link.source, cost, certainty)
    # Decorators, defaults and initial values run where they are defined, whether or not that is ever used.
    if link.mention and link.role in (Role.CALLED, Role.DECORATOR, Role.ARGUMENT):
        scope = link.file.symbols[link.mention.scope]
        if scope is not link.source and scope.holds(link.source):
            runner = next(outer for outer in (scope, *scope.enclosing()) if outer.kind is not Kind.CLASS)
            yield Hop(runner, cost + 1, certainty)
