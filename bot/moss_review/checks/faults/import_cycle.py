from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import edited_files
from moss_review.checks.faults._loading import Failure, Loader, module_name, needed_on
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile

MOST_STARTS = 40


@rule("import-cycle", Severity.CRITICAL, on_merge=True)
def import_cycle(review: Review) -> Iterator[Claim]:
    """The change closes a ring of imports in which a module asks for a name that is not defined yet.

    It works out the order in which Python runs the modules, so a ring that loads is not reported. It is critical if
    loading fails whichever of the ring's modules is imported first, and a warning if it fails for only some. That
    becomes a suggestion where some of them could not be imported first before the change either.

    It does not follow imports under a condition, in a `try` or in a function, nor calls made while a module loads.
    """
    told: set[str] = set()
    for file in edited_files(review):
        needed = needed_on(review.head, file, review.added_lines(file.path))
        if needed and file.path not in told and (claim := _judge(review, file, needed)):
            told.update(each.path for each in claim.evidence)
            yield claim


def _judge(review: Review, file: SourceFile, needed: set[str]) -> Claim | None:
    loader = review.head.derived(Loader)
    ring = loader.ring_through(file.path, needed)
    failures = {start: loader.failure(start, file.path) for start in ring[:MOST_STARTS]}
    for start, failure in failures.items():
        if not failure or _failed_before(review, start, file.path):
            continue
        steps = [step for step in failure.chain if step.path == file.path]
        if edited := [step for step in steps if not review.added_lines(step.path).isdisjoint(_lines(step))]:
            return _claim(edited[0], start, failure, _severity(review, file, failures))
    return None


def _severity(review: Review, file: SourceFile, failures: dict[str, Failure | None]) -> Severity:
    if all(failures.values()):
        return Severity.CRITICAL
    # A project in which the order mattered already has its ways of importing things in the right one.
    order_mattered = any(_failed_before(review, start, file.path) for start in failures)
    return Severity.SUGGESTION if order_mattered else Severity.WARNING


def _lines(place: Place) -> range:
    return range(place.line, place.end_line + 1)


def _failed_before(review: Review, start: str, edited: str) -> bool:
    old_start = review.old_path(start)
    if not old_start:
        return False
    return review.base.derived(Loader).failure(old_start, review.old_path(edited) or old_start, widely=True) is not None


def _claim(place: Place, start: str, failure: Failure, severity: Severity) -> Claim:
    names = [code(module_name(step.path)) for step in failure.chain]
    when = "" if severity is Severity.CRITICAL else f" when {code(module_name(start))} is imported first"
    message = (
        f"This import cycle fails{when}: {' → '.join([*names, names[0]])}. "
        f"{names[-1]} needs {code(failure.name)} before {names[0]} has defined it."
    )
    notes = [*(f"this loads {name}" for name in names[1:]), f"this needs {code(failure.name)}"]
    evidence = [Evidence(step.path, step.line, note) for step, note in zip(failure.chain, notes, strict=True)]
    remedy = "Import it inside the function that uses it, or under `TYPE_CHECKING` if only annotations do."
    return Claim(place, failure.name, message, evidence, severity=severity, remedy=remedy, fault="cycle")
