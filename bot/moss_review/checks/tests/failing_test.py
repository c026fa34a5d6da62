from collections.abc import Iterator
from typing import TYPE_CHECKING

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.tests._trial import measure_by_running, trial_of
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code, counted
from moss_review.model.report import Evidence, Severity

if TYPE_CHECKING:
    from moss_review.checks.tests._regressions import Regression

MOST_EVIDENCE = 5
LONGEST_ERROR = 160


@rule("failing-test", Severity.CRITICAL, prepare=measure_by_running)
def failing_test(review: Review) -> Iterator[Claim]:
    """With `--run-tests`, a test that passes before the change and fails or hangs after it.

    The finding sits on the changed function most likely at fault: the one nearest to the error in the traceback,
    or else the one whose changed lines the failing tests run and the passing tests do not.

    The test must fail four times on head and pass three times on base. One that is flaky, that fails only after
    other tests, or that failed before is listed as skipped. A new test that fails is a warning, since nothing shows
    that it could pass in this environment. pytest and Django's test runner are known.
    """
    if not (trial := trial_of(review)):
        return
    from moss_review.checks.tests._blame import Blame
    from moss_review.checks.tests._regressions import regressions

    found = review.derived(regressions)
    blame = Blame(review, trial, [each.result for each in found])
    by_culprit: dict[tuple[Place, str], list[Regression]] = {}
    for each in sorted(found, key=lambda each: each.is_new):
        by_culprit.setdefault(blame.culprit(each.result), []).append(each)
    for (place, name), group in by_culprit.items():
        yield Claim(
            place,
            name,
            _message(name, group),
            [_evidence(each) for each in group[:MOST_EVIDENCE]],
            severity=Severity.WARNING if group[0].is_new else None,
            identity=name,
        )


def _message(name: str, group: list["Regression"]) -> str:
    first = group[0].result
    if first.is_file:
        subject, fault = f"The tests in {code(first.id, 200)}", "fail to load"
    else:
        subject, fault = code(first.id, 200), "fails" if first.error else "hangs"
    story = (
        f"{subject} {'are' if first.is_file else 'is'} new and"
        if group[0].is_new
        else f"{subject} passed before and now"
    )
    others = f" {counted(len(group) - 1, 'more test fails', 'more tests fail')} too." if len(group) > 1 else ""
    is_own = first.id.partition("[")[0].replace("::", ".").endswith(f".{name}") or name == "<module>"
    return f"{story} {fault}{'' if is_own else f', most likely because of the change to {code(name)}'}.{others}"


def _evidence(regression: "Regression") -> Evidence:
    result = regression.result
    line = next((line for path, line in reversed(result.frames) if path == result.path), result.line)
    name = code(result.id.partition("::")[2] or result.id)
    error = code(result.error.partition("\n")[0], LONGEST_ERROR)
    return Evidence(result.path, line, f"{name} fails with {error}" if result.error else f"{name} had to be ended")
