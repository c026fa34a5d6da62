"""A field that a back end no longer sends, and that its front end still reads."""

import re
from collections.abc import Iterator

from moss_review.checks.callers._routes.addresses import named, score
from moss_review.checks.callers._routes.change import RouteChange, is_product
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.routing.requests import Request
from moss_review.frameworks.routing.responses import Responses
from moss_review.frameworks.routing.table import Endpoint, RouteTable
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Member, Role, Text
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence, Fix

MOST_READERS = 40
"""A name in more scripts than this is not looked for."""


def lost_fields(change: RouteChange) -> Iterator[Claim]:
    head = change.review.head
    for name in _names_dropped(change):
        paths = [path for path in head.containing(name) if not path.endswith(".py") and change.head.parts(path)]
        paths = [path for path in paths if is_product(head, path)]
        for file in head.load(paths if len(paths) <= MOST_READERS else ()):
            responses = Responses(head, file)
            for index, read in file.references_to(name):
                is_read = isinstance(read, Member) and read.role not in (Role.WRITTEN, Role.PROBED)
                if is_read and (source := responses.source_of(index)):
                    yield from _judge(change, Place.at(file, read), *source)


def _names_dropped(change: RouteChange) -> list[str]:
    """The fields that left a class, and the strings that left a view."""
    review, names = change.review, set[str]()
    for each in review.changes:
        old, new = each.old, each.new
        if not old or not old.path.endswith(".py") or not any(part.names for part in change.base.parts(old.path)):
            continue
        if old.kind is Kind.FIELD and (not new or new.name != old.name):
            names.add(old.name)
        elif old.kind is Kind.CLASS:
            names |= old.definition.bindings.keys() - (new.definition.bindings.keys() if new else set())
        elif new and old.is_callable:
            takes_request = any(parameter.name == "request" for parameter in old.definition.parameters)
            if takes_request or review.base.derived(Knowledge).routes_of(old):
                before, after = (
                    {text.value for _, text in side.file.each(Text, side.expressions)} for side in (old, new)
                )
                keywords = [
                    {word for _, call in side.file.calls(side) for word in call.keywords} for side in (old, new)
                ]
                names |= (before - after) | (keywords[0] - keywords[1])
    return sorted(filter(str.isidentifier, names))


def _answers(table: RouteTable, request: Request) -> tuple[Endpoint, set[str]] | None:
    fits = [
        (found, part, each)
        for part in table.parts()
        for path in table.paths_of(part)
        for each in table.served_by(part, path)
        if (found := score(each, request))
    ]
    best = [(part, each) for found, part, each in fits if found == max(each[0] for each in fits)]
    if len({each.view for _, each in best}) != 1:
        return None
    fields = best[0][0].answers(best[0][1])
    return None if fields is None else (best[0][1], fields)


def _judge(change: RouteChange, place: Place, request: Request, names: list[str]) -> Iterator[Claim]:
    before, after = _answers(change.base, request), _answers(change.head, request)
    if not before or not after:
        return
    # axios keeps the body under `data`.
    names = names[1:] if names[0] == "data" and "data" not in before[1] else names
    field, route = ".".join(names), after[0]
    is_unknown = any(".".join([*names[:count], "*"]) in after[1] for count in range(1, len(names)))
    if field not in before[1] or field in after[1] or is_unknown:
        return
    lost, gained = (
        [each for each in ours - theirs if each.split(".")[:-1] == names[:-1] and not each.endswith("*")]
        for ours, theirs in ((before[1], after[1]), (after[1], before[1]))
    )
    successor = gained[0].rpartition(".")[2] if len(lost) == len(gained) == 1 else ""
    line = change.review.head.lines(place.path)[place.end_line - 1]
    if successor and re.search(rf"\b{re.escape(successor)}\b", line):
        # It is ready for both.
        return
    mended, count = re.subn(rf"\.{re.escape(names[-1])}\b", f".{successor}" if successor.isidentifier() else "", line)
    cause = f"The route {named(route)} " + (
        f"now sends {code(successor)} in place of {code(field)}" if successor else f"no longer sends {code(field)}"
    )
    yield Claim(
        Place(place.path, place.end_line, place.end_line),
        field,
        f"{cause}, but this still reads it.",
        [Evidence(route.place.path, route.place.line, "the route is declared here")],
        cause,
        fix=Fix(mended) if successor.isidentifier() and count == 1 else None,
        confidence=Confidence.LIKELY,
    )
