import re
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._flow_starts import starting_points
from moss_review.checks.security._weaknesses import HAZARDS, SCRIPT_REMEDIES, cwe_name, fault_name, owasp_name
from moss_review.frameworks.support.security import Hazard
from moss_review.languages.registry import language_name
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence, Severity

POSTED = re.compile(r"\brequest\.(POST|form)\b")


@rule("tainted-flow", Severity.CRITICAL)
def tainted_flow(review: Review) -> Iterator[Claim]:
    """Data from a request reaches a dangerous call, and did not in base.

    Whoever sends the request then chooses part of an SQL query, a command, a template, a path, a page or a URL. The
    data is followed through assignments, formatting, containers, objects, returns and calls, across files, and the
    evidence lists each step. The finding sits on the dangerous call even if the change only connected two old ends, or
    removed the check between them. In tests it is a warning, and so is a redirect to an address from a posted form.

    Bound parameters, casts, quoting, typed routes and allow-lists clear the data. So does any step that is
    not certain: a library call that is not modelled, a call whose target is unknown, or a pattern match.
    Where only the name of a call or a decorator says that it checks the data, the finding is a suggestion.

    It cannot see data that goes through a database, a global variable, a Python closure or a Django form, nor a
    check made by middleware. In JavaScript and TypeScript it follows callbacks that are written in place, and
    knows SQL, shells, `eval` and raw HTML. Behind middleware that is named as a validator, it is a warning.
    In newly vendored Python it starts only from the functions that name a request or have a decorator.
    """
    if any(diff.path.endswith((".vue", ".svelte")) for diff in review.files):
        yield from _in_markup(review)
    if not (starts := starting_points(review)):
        return
    from moss_review.checks.security._flows import may_be_validated, named, new_flows

    told: set[tuple[Place, Hazard]] = set()
    for flow in new_flows(review, starts):
        use = flow.use
        place = Place(use.function.path, use.lines[0], use.lines[-1])
        if (place, use.hazard) in told:
            continue
        told.add((place, use.hazard))
        sink = "the page that this view returns" if use.name == "return" else code(use.name)
        entry, around = named(flow.entry), named(use.function)
        origin = "" if entry is around or entry.kind is Kind.MODULE else f", from {code(entry.qualified)},"
        evidence = [*flow.taint.trail, Evidence(place.path, place.line, f"reaches {sink}")]
        way = f"{code(flow.taint.label)}{origin} reaches {sink}"
        if flow.unless:
            way += f", unless {' or '.join(map(code, flow.unless))} makes it safe"
            confidence: Confidence | None = Confidence.POSSIBLE
        else:
            way += " unchecked"
            # No link can make a victim's browser post a form to a site that checks where forms come from.
            needs_a_form = use.hazard is Hazard.REDIRECT and bool(POSTED.search(flow.taint.label))
            confidence = Confidence.LIKELY if needs_a_form or may_be_validated(review, flow) else None
        claim = _claim(use.hazard, place, around.qualified, way, evidence)
        yield replace(claim, severity=_severity(review, flow.entry.path, use.hazard), confidence=confidence)


def _in_markup(review: Review) -> Iterator[Claim]:
    from moss_review.checks.security._markup_flows import new_markup_flows

    for written in new_markup_flows(review):
        reached = Evidence(written.place.path, written.place.line, f"reaches {code(written.directive)}")
        path = f"{code(written.label)} reaches {code(written.directive)} unchecked"
        yield _claim(Hazard.HTML, written.place, "", path, [*written.trail, reached])


def _claim(hazard: Hazard, place: Place, symbol: str, way: str, evidence: list[Evidence]) -> Claim:
    cwe, name, remedy = HAZARDS[hazard]
    return Claim(
        place,
        symbol,
        f"{name}: {way}.",
        evidence,
        remedy=remedy if language_name(place.path) == "python" else SCRIPT_REMEDIES.get(hazard, remedy),
        cwe=cwe_name(cwe),
        owasp=owasp_name(cwe),
        fault=fault_name(cwe),
    )


def _severity(review: Review, path: str, hazard: Hazard) -> Severity:
    if not review.head.is_test(path):
        return Severity.CRITICAL
    # Echoing the request is how a test's view shows what it received.
    return Severity.SUGGESTION if hazard is Hazard.HTML else Severity.WARNING
