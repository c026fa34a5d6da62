"""All the checks of routes. A review that touches no web framework's files does not import them."""

from collections.abc import Iterator

from moss_review.checks.callers._routes.addresses import LostAddresses, unserved_requests
from moss_review.checks.callers._routes.arguments import misfit_uses, misfit_views
from moss_review.checks.callers._routes.change import RouteChange
from moss_review.checks.callers._routes.fields import lost_fields
from moss_review.checks.callers._routes.order import shadowed_routes
from moss_review.model.claims import Claim


def claims_of_routes(change: RouteChange) -> Iterator[Claim]:
    yield from LostAddresses(change).claims()
    for find in (unserved_requests, misfit_views, misfit_uses, shadowed_routes, lost_fields):
        yield from find(change)
