"""Requests that no route answers: because the route has gone, or because the request is new and wrong."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from moss_review.checks.callers._routes.change import RouteChange, is_product
from moss_review.frameworks.routing.paths import (
    HOLE,
    closeness,
    from_angles,
    from_colons,
    joined,
    literal_words,
    methods_agree,
    segments,
    shown,
)
from moss_review.frameworks.routing.requests import Request, RequestKind
from moss_review.frameworks.routing.table import Endpoint
from moss_review.model.claims import Claim
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence, Fix

WRITTEN_PATH = re.compile(r"""[^\s"'`]*/[^\s"'`;,]*""")


def score(endpoint: Endpoint, request: Request, *, loosely: bool = False) -> float | None:
    """How closely a route fits a request, if it answers it."""
    if not methods_agree(endpoint.methods, request.method) or (
        endpoint.is_page and request.manner is RequestKind.FETCH
    ):
        return None
    return closeness(endpoint.path, request.address, loosely=loosely)


def named(endpoint: Endpoint) -> str:
    return code(f"{','.join(sorted(endpoint.methods))} {shown(endpoint.path)}".lstrip())


class LostAddresses:
    def __init__(self, change: RouteChange) -> None:
        self._change, self._review = change, change.review

    def claims(self) -> Iterator[Claim]:
        judged: set[Request] = set()
        for lost in self._change.lost:
            for request in self._requests_near(lost):
                fit = score(lost, request)
                if fit and request not in judged and self._was_answered_by(fit, request):
                    judged.add(request)
                    yield from self._judge(lost, fit, request)

    def _requests_near(self, lost: Endpoint) -> Iterator[Request]:
        head = self._review.head
        for word in literal_words(lost.path)[-1:]:
            paths = [path for path in head.containing(word) if self._change.head.parts(path) and is_product(head, path)]
            paths = [path for path in paths if f"/{word}" in head.text(path) or f"{word}/" in head.text(path)]
            head.load(paths)
            yield from (
                each for path in paths if path not in head.unread for each in self._change.head.requests_in(path)
            )

    def _was_answered_by(self, fit: float, request: Request) -> bool:
        return all((score(each, request) or 0) <= fit for each in self._change.base.served)

    def _judge(self, lost: Endpoint, fit: float, request: Request) -> Iterator[Claim]:
        change = self._change
        for each in change.gained:
            # A new route that takes everything is weighed with the old ones below.
            found = score(each, request, loosely=True)
            if found or (found is not None and (each.is_guess or HOLE in each.path)):
                return
        others = [(each, found) for each in self._served if (found := score(each, request)) is not None]
        successor = change.successor(lost)
        if any(found >= fit for _, found in others) or self._may_be_served_unseen(request):
            return
        if not successor and any(_may_take_over(each, found, request) for each, found in others):
            return
        if request.manner is RequestKind.MENTION and self._may_be_a_prefix(request):
            return
        is_certain = request.is_certain and not others and HOLE not in lost.path.rstrip(HOLE)
        is_certain &= lost.place.path not in change.unmounted
        cause = f"The route {named(lost)} " + (f"is now {named(successor)}" if successor else "was removed")
        evidence = [Evidence(lost.place.path, lost.place.line, "it was declared here", self._review.base.id)]
        if successor:
            evidence.append(Evidence(successor.place.path, successor.place.line, "it is here now"))
        verb = "names" if request.manner is RequestKind.MENTION else "requests"
        yield Claim(
            request.place,
            shown(lost.path),
            f"{cause}, but this still {verb} {code(_asked(request))}.",
            evidence,
            cause,
            fix=self._fix(request, lost, successor) if successor else None,
            confidence=Confidence.CERTAIN if is_certain else Confidence.LIKELY,
            fault="address",
        )

    @cached_property
    def _served(self) -> list[Endpoint]:
        served = [each for each in self._change.head.served if each.place.path not in self._change.unmounted]
        return [each for each in served if not self._review.head.is_test(each.place.path)]

    def _may_be_a_prefix(self, request: Request) -> bool:
        own = segments(request.address.removeprefix(HOLE), is_address=True)
        return any(
            segments(each.path)[: len(own)] == own and len(segments(each.path)) > len(own) for each in self._served
        )

    def _may_be_served_unseen(self, request: Request) -> bool:
        """By a file, or by whatever the change newly gave its path to: a helper, a table, a proxy's settings."""
        name = basename(request.address)
        if "." in name and any(path.endswith(request.address.removeprefix(HOLE)) for path in self._review.head.paths):
            return True
        least = min(2, len(literal_words(request.address)))
        return any((closeness(path, request.address) or 0) >= least for path in self._paths_written)

    @cached_property
    def _paths_written(self) -> list[str]:
        review, table, found = self._review, self._change.head, []
        for path in (file.new_path for file in review.files if file.new_path):
            if not is_product(review.head, path) or is_kind(path, PathKind.INERT | PathKind.CHANGELOG):
                continue
            known = [each.place for each in table.served_in([path]) if not each.is_guess]
            known += [each.place for each in table.requests_in(path) if each.manner is not RequestKind.MENTION]
            lines = review.added_lines(path) - {line for place in known for line in range(place.line, place.line + 2)}
            for text in (review.head.lines(path)[line - 1].strip() for line in sorted(lines)):
                written = [] if text.startswith(("#", "//", "*", "/*")) else WRITTEN_PATH.findall(text[:400])
                found += [joined(HOLE, each) for text in written for each in from_colons(from_angles(text.strip("^$")))]
        return found

    def _fix(self, request: Request, old: Endpoint, new: Endpoint) -> Fix | None:
        """Where the two paths differ in one run of plain segments, and the line spells that once."""
        before, after = shown(old.path).split("/"), shown(new.path).split("/")
        while len(before) > 1 and len(after) > 1 and before[0] == after[0]:
            before, after = before[1:], after[1:]
        while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
            before, after = before[:-1], after[:-1]
        if old.methods != new.methods or not re.fullmatch(r"[\w.-]+", "".join(before + after)) or before == after:
            return None
        line = self._review.head.lines(request.place.path)[request.place.line - 1]
        mended, count = re.subn(rf"/{re.escape('/'.join(before))}(?![\w.-])", f"/{'/'.join(after)}", line)
        return Fix(mended) if count == 1 else None


def _may_take_over(wider: Endpoint, fit: float, request: Request) -> bool:
    """Whether a wider route may be meant to stand in for one that was removed.

    One that takes everything serves a front end's pages, and no data. Within the front end it says "not found".
    """
    return bool(fit) or (request.manner is not RequestKind.FETCH and not wider.is_guess and not wider.is_page)


def unserved_requests(change: RouteChange) -> Iterator[Claim]:
    """New requests. They are only ever warnings, since a proxy or another server may be the one to answer."""
    review = change.review
    for file in review.files:
        path = file.new_path
        if not path or not is_product(review.head, path) or not change.head.parts(path):
            continue
        if not any("/" in review.head.lines(path)[line - 1] for line in review.added_lines(path)):
            continue
        fresh = [each for each in change.head.requests_in(path) if each.place.line in review.added_lines(path)]
        fresh = [each for each in fresh if each.manner is not RequestKind.MENTION]
        for request in fresh:
            if not _was_asked(change, request) and (claim := unserved(change, request)):
                yield claim


def _was_asked(change: RouteChange, request: Request) -> bool:
    paths = [file.old_path for file in change.review.files if file.old_path]
    asked = (each for path in paths for each in change.base.requests_in(path))
    return any((each.address, each.method) == (request.address, request.method) for each in asked)


def unserved(change: RouteChange, request: Request) -> Claim | None:
    table, head, address = change.head, change.review.head, request.address
    near = [
        each
        for part in table.parts()
        for path in table.paths_near(part, address)
        for each in table.served_by(part, path)
    ]
    if "." in basename(address) or any(score(each, request, loosely=True) for each in near):
        return None
    served = [each for each in table.served if not head.is_test(each.place.path)]
    ours = [each for each in served if not each.is_guess]
    same_path = [each for each in ours if not each.is_page and (closeness(each.path, address) or 0) > _enough(address)]
    if same_path:
        # A route of ours has the very path, so a stand-in for whatever we cannot see is hardly what was meant.
        served = [each for each in served if not each.is_guess or literal_words(each.path)]
    if any(_may_answer(each, request) for each in served):
        return None
    if same_path and request.manner is RequestKind.FETCH:
        takes = " and ".join(sorted({method for each in same_path for method in each.methods}))
        cause = f"The route {code(shown(same_path[0].path))} takes only {takes}"
        message = f"{cause}, but this sends {request.method}."
        evidence = [Evidence(same_path[0].place.path, same_path[0].place.line, "it is declared here")]
    elif request.is_certain and _is_closed(ours, request) and not _is_spelt_elsewhere(change, request):
        cause = f"No route serves {code(_asked(request))}"
        message, evidence = f"{cause}, but this requests it.", []
    else:
        return None
    return Claim(request.place, address, message, evidence, cause, confidence=Confidence.LIKELY, fault="address")


def _enough(address: str) -> int:
    """On a base that we cannot see, a single word may be any server's."""
    return 1 if address.startswith(HOLE) else 0


def _may_answer(endpoint: Endpoint, request: Request) -> bool:
    address = request.address
    if HOLE in address.lstrip(HOLE):
        # A hole may hold slashes too, so only what comes before it can rule a route out.
        start = segments(address[: address.index(HOLE, 1)].rpartition("/")[0], is_address=True)
        if not endpoint.is_guess and segments(endpoint.path)[: len(start)] == start and address.endswith(f"/{HOLE}"):
            return methods_agree(endpoint.methods, request.method)
    fit = score(endpoint, request, loosely=True)
    is_for_pages = endpoint.methods == {"GET"} and not literal_words(endpoint.path) and endpoint.path.endswith(":rest}")
    return fit is not None and not (is_for_pages and request.manner is RequestKind.FETCH and not endpoint.is_guess)


def _is_closed(routes: list[Endpoint], request: Request) -> bool:
    """Whether the address lies where this repository's routes are: under one's first segment, or beside its pages."""
    first = segments(request.address, is_address=True)[:1]
    if any(segments(each.path)[:1] == first and not each.is_page for each in routes):
        return True
    homes = {each.place.path.rpartition("pages/")[0] for each in routes if each.is_page and each.place.line == 1}
    return request.manner is RequestKind.VISIT and bool(request.expr) and any(map(request.place.path.startswith, homes))


def _is_spelt_elsewhere(change: RouteChange, request: Request) -> bool:
    """A server that we cannot read, or a proxy's settings, would spell the last word of the address."""
    head, words = change.review.head, literal_words(request.address)
    for path in head.containing(words[-1]):
        if is_product(head, path) and not is_kind(path, PathKind.INERT) and f"/{words[-1]}" in head.text(path):
            asking = {
                each.place.line for each in change.head.requests_in(path) if each.manner is not RequestKind.MENTION
            }
            asking |= {each.place.line for each in change.head.served_in([path])}
            spelling = re.compile(rf"(?<!<)/{re.escape(words[-1])}(?![\w-])")
            for number, line in enumerate(head.lines(path), 1):
                if number not in asking and spelling.search(line) and not re.search(r"\b(import|require|from)\b", line):
                    return True
    return False


def _asked(request: Request) -> str:
    return f"{request.method} {request.address.removeprefix(HOLE)}".lstrip()
