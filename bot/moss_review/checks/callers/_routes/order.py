"""A route that can never answer, because an earlier one takes all its requests."""

from collections.abc import Iterable, Iterator

from moss_review.checks.callers._routes.change import RouteChange
from moss_review.frameworks.routing.paths import covers, joined, segments, shown
from moss_review.frameworks.routing.table import Endpoint, RouteTable
from moss_review.model.claims import Claim
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence
from moss_review.resolve.codebase import Codebase


def shadowed_routes(change: RouteChange) -> list[Claim]:
    review = change.review
    files = [file for file in review.files if file.new_path in change.new_paths and not review.head.is_test(file.path)]
    found = list(_claims(review.head, (file.path for file in files)))
    old_paths = (file.old_path for file in review.files if file.old_path)
    known = {each.fault for each in _claims(review.base, old_paths)} if found else set()
    return [each for each in found if each.fault not in known]


def _claims(snapshot: Codebase, paths: Iterable[str]) -> Iterator[Claim]:
    table = snapshot.derived(RouteTable)
    for part, path in table.readers(paths):
        queues: dict[object, list[Endpoint]] = {}
        for item in table.items(part, path):
            if not isinstance(item, Endpoint) or item.is_guess or not item.queue:
                continue
            waiting = queues.setdefault((item.router, item.queue), [])
            if first := next((each for each in waiting if _shadows(each, item)), None):
                later, earlier = (shown(joined(each.path)) for each in (item, first))
                yield Claim(
                    item.place,
                    item.view.qualified if item.view else later,
                    f"The route {code(later)} never answers, because {code(earlier)} comes first and fits too.",
                    [Evidence(first.place.path, first.place.line, "the earlier route")],
                    remedy="Declare it before the wider route.",
                    confidence=Confidence.LIKELY,
                    fault=f"shadowed:{later}",
                )
            waiting.append(item)


def _shadows(earlier: Endpoint, later: Endpoint) -> bool:
    """The same path twice is left alone: the two may stand in different branches, or only differ in their names."""
    takes_methods = not earlier.methods or (bool(later.methods) and later.methods <= earlier.methods)
    is_wider = segments(earlier.path) != segments(later.path) and covers(earlier.path, later.path)
    return takes_methods and is_wider and (not earlier.view or earlier.view is not later.view)
