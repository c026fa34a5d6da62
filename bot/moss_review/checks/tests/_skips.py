"""Finds the tests that passed on base and do not run on head, and why they do not.

A change can turn a test off without touching it: by a fixture that skips, a marker, or the runner's settings. So
whatever did not run on head is run on base, and counts as newly skipped if it passes there.
"""

from moss_review.change.review import Review
from moss_review.checks.tests._selection import Chosen
from moss_review.model.prose import code
from moss_review.model.running import Order, Outcome, Run, Stop, TestRunner

DECLINED = "the runner collects the tests and ends without running them, as it does with `--collect-only`"
NOT_COLLECTED = "the runner no longer collects them, or deselects them"


def newly_skipped(review: Review, runner: TestRunner, order: Order, chosen: Chosen, run: Run) -> dict[str, list[str]]:
    """Their ids in head, by cause."""
    accounted = [test for test, result in run.results.items() if result.outcome is not Outcome.SKIPPED]
    if run.stop is not Stop.DECLINED:
        accounted += run.left
    if chosen.tests is None:
        wanted = None
        may_lack_some = chosen.may_alter_collection
    else:
        seen = {test.partition("[")[0] for test in (*run.results, *run.left)}
        wanted = _in_base(review, chosen.tests)
        may_lack_some = not seen.issuperset(chosen.tests) and not run.bad
    has_skips = len(accounted) < len(run.results) + len(run.left)
    if wanted == [] or not (has_skips or may_lack_some):
        return {}
    before = runner.run(
        Order(
            tests=wanted,
            without=_in_base(review, accounted),
            side="base",
            seconds=order.seconds,
            seconds_each=order.seconds_each,
        )
    )
    if before.refusal or before.stop in (Stop.LATE, Stop.CRASHES):
        review.skip("", "counting the newly skipped tests: those of the base could not all be run")
    functions_seen = {test.partition("[")[0] for test in run.results}
    by_cause: dict[str, list[str]] = {}
    for result in before.results.values():
        path = review.new_path(result.path)
        if path and result.outcome is Outcome.PASSED:
            test = path + result.id.removeprefix(result.path)
            if cause := _cause(review, run, functions_seen, test):
                by_cause.setdefault(cause, []).append(test)
    return by_cause


def _in_base(review: Review, tests: list[str]) -> list[str]:
    parts = [test.partition("::") for test in tests]
    return [old + colons + name for path, colons, name in parts if (old := review.old_path(path))]


def _cause(review: Review, run: Run, functions_seen: set[str], test: str) -> str:
    """Empty where the test was not turned off: it was deleted, has other cases now, or its file fails to load."""
    function = test.partition("[")[0]
    path, _, name = function.partition("::")
    folders = [path[:end] for end, letter in enumerate(path) if letter == "/"]
    if result := next((run.results[each] for each in (test, path, *folders) if each in run.results), None):
        if result.outcome is not Outcome.SKIPPED:
            return ""
        return f"the reason given is {code(result.error, 160)}" if result.error else "no reason is given"
    if run.stop is Stop.DECLINED and test in run.left:
        return DECLINED
    is_left_out = function not in functions_seen and review.head.symbol(path, name.replace("::", "."))
    return NOT_COLLECTED if is_left_out else ""
