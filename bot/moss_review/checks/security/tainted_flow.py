from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._flow_starts import starting_points
from moss_review.checks.security._weaknesses import HAZARDS, cwe_name, fault_name, owasp_name
from moss_review.frameworks.support.security import Hazard
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity


@rule("tainted-flow", Severity.CRITICAL)
def tainted_flow(review: Review) -> Iterator[Claim]:
    """Data from a Flask, Django or FastAPI request reaches a dangerous call, and did not in base.

    Whoever sends the request then chooses part of an SQL query, a command, a template, a path, a page or a
    URL. The data is followed through assignments, formatting, containers, objects, returns and calls, across
    files, and the evidence lists each step. The finding sits on the dangerous call even if the change only
    connected two old ends, or removed the check between them. In tests it is a warning.

    Bound parameters, casts, quoting, typed routes and allow-lists clear the data. So does any step that is
    not certain: a library call that is not modelled, a call whose target is unknown, or a pattern match.

    It cannot see data that goes through a database, a global variable, a closure or a Django form, nor a
    check made by middleware. Only Python is followed.
    """
    if not (starts := starting_points(review)):
        return
    from moss_review.checks.security._flows import new_flows

    told: set[tuple[Place, int]] = set()
    for flow in new_flows(review, starts):
        use = flow.use
        cwe, name, remedy = HAZARDS[use.hazard]
        place, severity = (
            Place(use.function.path, use.lines[0], use.lines[-1]),
            _severity(review, flow.entry.path, use.hazard),
        )
        if (place, cwe) in told:
            continue
        told.add((place, cwe))
        sink = "the page that this view returns" if use.name == "return" else code(use.name)
        origin = "" if flow.entry is use.function else f", from {code(flow.entry.qualified)},"
        yield Claim(
            place,
            use.function.qualified,
            f"{name}: {code(flow.taint.label)}{origin} reaches {sink} unchecked.",
            [*flow.taint.trail, Evidence(place.path, place.line, f"reaches {sink}")],
            severity=severity,
            remedy=remedy,
            cwe=cwe_name(cwe),
            owasp=owasp_name(cwe),
            fault=fault_name(cwe),
        )


def _severity(review: Review, path: str, hazard: Hazard) -> Severity:
    if not review.head.is_test(path):
        return Severity.CRITICAL
    # Echoing the request is how a test's view shows what it received.
    return Severity.SUGGESTION if hazard is Hazard.HTML else Severity.WARNING
