"""Methods that the language or a library calls on an object, with no mention of their names."""

import re
from typing import TYPE_CHECKING

from moss_review.graph.reach import steps
from moss_review.graph.reach.leads import LAST, Findings, Lead
from moss_review.graph.reach.starts import registries
from moss_review.graph.reach.steps import Proof, Step
from moss_review.languages.testing import testing_of
from moss_review.model.facts import Member, Receiver, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.values import External

if TYPE_CHECKING:
    from moss_review.graph.reach.graph import Graph

CUE_DEPTH = 2
"""How many fixtures or helpers may stand between a class and the code that uses an instance."""
MOST_FILES = 5
"""A name in more files than this is too common to show whose method it is."""


def hooked(graph: "Graph", method: Symbol, owner: Symbol) -> Findings:
    cue = graph.cue(method)
    if cue is None and _is_ordinary(graph, method, owner):
        return
    yield Step(owner, steps.INSTANCE, Proof.GUESSED)
    yield from registries(graph, method)
    pattern = re.compile(rf"\b{re.escape(method.name)}\b" if cue is None else cue)
    yield _cued(graph, graph.lead(owner), pattern, CUE_DEPTH)


def _cued(graph: "Graph", lead: Lead, cue: re.Pattern[str], depth: int) -> Lead:
    """The users of a class whose text shows the syntax that calls one of its methods."""

    def work() -> Findings:
        for step in lead.follow().steps:
            user = step.user
            if step.proof is Proof.GUESSED or not user.parent:
                continue
            text = graph.code.lines(user.path)[user.line : user.lines.stop - 1] if user.is_callable else []
            if text and cue.search("\n".join(text)):
                yield Step(user, steps.REFERENCE + (CUE_DEPTH - depth) / 2, Proof.SHOWN)
            elif depth:
                yield _cued(graph, graph.lead(user), cue, depth - 1)
        kept = [further for further in lead.further if further.path or (depth == CUE_DEPTH and further.delay < LAST)]
        yield from (_cued(graph, further, cue, depth) for further in kept)

    return Lead(work, lead.path, lead.delay + (not lead.path))


def _is_ordinary(graph: "Graph", method: Symbol, owner: Symbol) -> bool:
    """Whether a method that a library base could call is plainly this repository's own."""
    file, resolver = method.file, graph.code.resolver(method.file)
    bases = [base for base in resolver.ancestors(owner) if isinstance(base, External)]
    members = [place for _, place in file.references(method) if isinstance(place, Member)]
    extends = any(
        place.name == method.name or (isinstance(receiver := file[place.owner], Receiver) and receiver.inherited)
        for place in members
    )
    if (
        testing_of(file.language).may_be_hook(method)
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
