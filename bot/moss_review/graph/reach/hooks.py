"""Methods that the language or a library calls on an object, with no mention of their names."""

import re
from typing import TYPE_CHECKING

from moss_review.frameworks.registry import runner_of
from moss_review.graph.reach import costs
from moss_review.graph.reach.hops import Expansion, Hop, Work
from moss_review.graph.reach.starts import registries
from moss_review.model.facts import Member, Receiver, Trait
from moss_review.model.links import Certainty
from moss_review.model.symbols import Symbol
from moss_review.model.values import External

if TYPE_CHECKING:
    from moss_review.graph.reach.graph import ReachGraph

MOST_HELPERS = 2
"""How many fixtures or helpers may stand between a class and the code that uses an instance."""
MOST_USERS = 40
"""How many such helpers are looked behind."""
MOST_FILES = 5
"""A name in more files than this is too common to show whose method it is."""


def hooked(graph: "ReachGraph", method: Symbol, owner: Symbol) -> Work:
    syntax = graph.calling_syntax(method)
    if syntax is None and _is_ordinary(graph, method, owner):
        return
    yield Hop(owner, costs.INSTANCE, Certainty.POSSIBLE)
    yield from registries(graph, method)
    pattern = re.compile(rf"\b{re.escape(method.name)}\b" if syntax is None else syntax)
    yield _users_showing(graph, graph.expansion(owner), pattern, MOST_HELPERS, set())


def _users_showing(
    graph: "ReachGraph", expansion: Expansion, syntax: re.Pattern[str], depth: int, seen: set[tuple[Symbol, int]]
) -> Expansion:
    """The users of a class whose text shows the syntax that calls one of its methods.

    It only makes some ways surer. All users are reached through the class anyway, so stopping early loses no test.
    """

    def work() -> Work:
        for hop in expansion.run().hops:
            user = hop.source
            if hop.certainty is Certainty.POSSIBLE or not user.parent:
                continue
            text = graph.code.lines(user.path)[user.line : user.lines.stop - 1] if user.is_callable else []
            if text and syntax.search("\n".join(text)):
                yield Hop(user, costs.REFERENCE + (MOST_HELPERS - depth) / 2, Certainty.LIKELY)
            elif depth and (user, depth) not in seen and len(seen) < MOST_USERS:
                seen.add((user, depth))
                yield _users_showing(graph, graph.expansion(user), syntax, depth - 1, seen)
        kept = [
            further
            for further in expansion.further
            if further.path or (depth == MOST_HELPERS and further.delay < costs.LAST)
        ]
        yield from (_users_showing(graph, further, syntax, depth, seen) for further in kept)

    return Expansion(work, expansion.path, expansion.delay + (not expansion.path))


def _is_ordinary(graph: "ReachGraph", method: Symbol, owner: Symbol) -> bool:
    """Whether a method that a library base could call is plainly this repository's own."""
    file, resolver = method.file, graph.code.resolver(method.file)
    if runner_of(file.language).is_plainly_own(method) and not graph.suite.holds(method):
        return True
    bases = [base for base in resolver.ancestors(owner) if isinstance(base, External)]
    members = [place for _, place in file.references(method) if isinstance(place, Member)]
    extends = any(
        place.name == method.name or (isinstance(receiver := file[place.owner], Receiver) and receiver.inherited)
        for place in members
    )
    if (
        runner_of(file.language).may_be_hook(method)
        or graph.suite.holds(method)
        or extends
        or (method.definition.decorators and not method.has(Trait.PROPERTY, Trait.CLASS_METHOD, Trait.STATIC))
        or any(resolver.language.library.external_base_has(base, method.name) for base in bases)
    ):
        return False
    paths = [file.path] if resolver.language.liveness.is_private(method) else graph.code.containing(method.name)
    return len(paths) <= MOST_FILES and any(
        isinstance(place, Member) for each in graph.code.load(paths) for _, place in each.references_to(method.name)
    )
