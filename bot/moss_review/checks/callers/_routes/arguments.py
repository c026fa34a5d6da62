"""A path's parameters, against what its view takes and what a use of its name passes."""

from collections.abc import Iterable, Iterator

from moss_review.change.introduced import introduced, of_claim
from moss_review.checks.callers._reshaped import expects
from moss_review.checks.callers._routes.change import RouteChange
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.routing.keys import NAME_SPACES, Passes
from moss_review.frameworks.routing.paths import HOLE, parameters, shown
from moss_review.frameworks.routing.table import Endpoint, RouteTable
from moss_review.model.claims import Claim
from moss_review.model.links import Key, Link, Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

VIEW_FAULTS = {
    "missing": "requires {name}, which its route {path} does not pass",
    "query": "now takes {name} from the query, since its route {path} has no such parameter",
    "twice": "is passed {name} twice by its route {path}",
}
NOT_TAKEN = "does not take {name}, which its route {path} passes"


def misfit_views(change: RouteChange) -> list[Claim]:
    review = change.review
    paths = set(change.new_paths)
    for each in review.changes:
        if each.new and each.old and each.new.is_callable and _names(each.new) != _names(each.old):
            view = each.new.parent if each.new.is_member and each.new.parent else each.new
            if change.head.parts(view.path) and view.path.endswith(".py"):
                paths |= {view.path, *review.head.containing(f"{view.name} urlpatterns")}
    old_paths = [old for path in sorted(paths) if (old := review.old_path(path))]
    found = list(_view_claims(review.head, sorted(paths)))
    known = {(each.symbol, each.fault) for each in _view_claims(review.base, old_paths)} if found else set()
    return [each for each in found if (each.symbol, each.fault) not in known]


def _names(function: Symbol) -> list[tuple[str, bool]]:
    return [(each.name, each.optional) for each in function.definition.parameters]


def _view_claims(snapshot: Codebase, paths: Iterable[str]) -> Iterator[Claim]:
    table = snapshot.derived(RouteTable)
    for part, path in table.readers(paths):
        seen = set()
        for endpoint in table.served_by(part, path):
            fault = None if endpoint.is_guess or snapshot.is_test(path) else part.view_fault(endpoint)
            if fault and fault not in seen:
                seen.add(fault)
                view, kind, name = fault
                said = VIEW_FAULTS.get(kind, NOT_TAKEN).format(name=code(name), path=code(shown(endpoint.path)))
                yield Claim(
                    Place.of(view),
                    view.qualified,
                    f"{code(view.qualified)} {said}.",
                    [Evidence(endpoint.place.path, endpoint.place.line, "the route is declared here")],
                    confidence=Confidence.LIKELY if kind == "query" else Confidence.CERTAIN,
                    fault=f"view:{name}",
                )


def misfit_uses(change: RouteChange) -> list[Claim]:
    review, knowledge = change.review, change.review.head.derived(Knowledge)
    before = {(each.name, tuple(parameters(each.path))) for each in change.before}
    altered = [each for each in change.after if each.name and (each.name, tuple(parameters(each.path))) not in before]
    keys = dict.fromkeys(Key(each.space, each.name) for each in altered if not each.is_guess and "*" not in each.name)
    links = [link for key in keys for link in knowledge.links_to(key)]
    if any(part.names for part in change.head.parts()):
        for path in (file.new_path for file in review.files if file.new_path):
            near = {line - step for line in review.added_lines(path) for step in range(3)}
            links += [link for link in knowledge.links_in(path) if link.place.line in near]
    found = _use_claims(review.head, dict.fromkeys(links))

    def find_in_base(paths: list[str]) -> Iterator[Claim]:
        return _use_claims(
            review.base, (link for path in paths for link in review.base.derived(Knowledge).links_in(path))
        )

    return introduced(review, found, find_in_base, of_claim)


def _use_claims(snapshot: Codebase, links: Iterable[Link]) -> Iterator[Claim]:
    table, knowledge = snapshot.derived(RouteTable), snapshot.derived(Knowledge)
    for link in links:
        key = link.target
        if not isinstance(key, Key) or key.space not in NAME_SPACES or not link.is_certain:
            continue
        parts = [part for part in table.parts() if part.names and part.names.name == key.space]
        passes = next(filter(None, (part.passes(link) for part in parts)), None)
        if not passes or expects(link.file, link.expr, NAME_SPACES[key.space].errors):
            continue
        paths = dict.fromkeys(each.place.path for each in knowledge.declarations(key))
        routes = [each for each in table.served_in(paths) if each.name == key.name]
        reasons = [_misfit(route, passes) for route in routes]
        if reasons and all(reasons):
            route = routes[0]
            message = f"The route {code(key.name)} is at {code(shown(route.path))}, but this {reasons[0]}."
            evidence = [Evidence(route.place.path, route.place.line, "it is declared here")]
            yield Claim(link.place, key.name, message, evidence, fault=f"route-arguments:{key.name}:{reasons[0]}")


def _misfit(route: Endpoint, passes: Passes) -> str:
    wanted = parameters(route.path)
    if HOLE in route.path.strip(HOLE) or "" in wanted or route.path.endswith(HOLE):
        return ""
    may_want_more = passes.may_be_more or route.path.startswith(HOLE)
    if passes.count:
        fits = passes.count == len(wanted) or (may_want_more and passes.count > len(wanted))
        return "" if fits else f"passes {passes.count} argument{'s' * (passes.count != 1)}"
    if missing := [name for name in wanted if name not in passes.names | route.supplied]:
        return f"does not pass {code(missing[0])}"
    surplus = sorted(passes.names - {*wanted, *route.supplied})
    return f"passes {code(surplus[0])}" if surplus and not may_want_more else ""
