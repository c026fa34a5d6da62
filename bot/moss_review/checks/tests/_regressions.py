"""Tells the failures that a change caused from those that are flaky or were there before."""

from collections.abc import Iterable

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.checks.tests._trial import Trial, cannot_start, seconds_for_one_test, trial_of
from moss_review.model.errors import ReviewError
from moss_review.model.prose import code, counted, listed
from moss_review.model.running import Order, Outcome, Result, Run, Side, Stop

REPEATS = 3
"""How often a failure must come back on head, and how often the test must pass on base."""
SLOWDOWN = 10
"""A test hangs only if it was given this many times as long as it takes on base."""
LEAST_PATIENCE = 2
UNFINISHED = {Stop.LATE: "`test-seconds` ran out", Stop.CRASHES: "too many others hung or crashed"}


class Regression(Struct, frozen=True):
    result: Result
    is_new: bool
    """Whether base lacks the test."""


def regressions(review: Review) -> list[Regression]:
    """Lists as skipped every failure that it does not return.

    Tests that ran out of time leave the question open. Unless another has answered it, that is an error.
    """
    if not (trial := trial_of(review)):
        return []
    judge, run = _Judge(review, trial), trial.run
    found = _confirmed(review, trial, judge) if run.bad else []
    if run.stop and run.stop in UNFINISHED:
        judge.undecided.append(f"{counted(len(run.left), 'test')} that may reach the change: {UNFINISHED[run.stop]}")
    if judge.undecided and all(each.is_new for each in found):
        raise ReviewError(
            f"The tests did not finish ({listed(judge.undecided, 3)}). "
            "Raise `test-seconds`, or leave tests out in `test-command`."
        )
    for reason in judge.undecided:
        review.skip("", reason)
    return found


def _confirmed(review: Review, trial: Trial, judge: "_Judge") -> list[Regression]:
    failures = trial.run.bad
    suspects = judge.against_base(failures)
    if not suspects and not any(
        result.was_set_up or result.outcome is Outcome.HUNG for result in trial.run.results.values()
    ):
        raise cannot_start(f"{failures[0].id}: {failures[0].error}")
    for repeat in range(REPEATS):
        suspects = judge.again_on_head(suspects)
        if repeat:
            suspects = judge.again_on_base(suspects)
    for reason, results in judge.excused.items():
        names = listed((code(result.id) for result in results), 2)
        error = f"; the first says {code(results[0].error, 160)}" if results[0].error else ""
        review.skip("", f"{counted(len(results), 'failing test')}, {reason}: {names}{error}")
    return suspects


class _Judge:
    def __init__(self, review: Review, trial: Trial) -> None:
        self.excused: dict[str, list[Result]] = {}
        self.undecided: list[str] = []
        """What could not be judged for lack of time."""
        self._review, self._trial = review, trial
        self._patience = seconds_for_one_test(review.settings)

    def against_base(self, failures: list[Result]) -> list[Regression]:
        run = self._run("base", failures)
        suspects = []
        for failure in failures:
            before = self._results("base", run, failure)
            if not before and run.stop in UNFINISHED:
                self.undecided.append(f"{code(failure.id)} fails, and could not be run on the base in time")
            elif any(result.outcome is Outcome.HUNG for result in before) and failure.outcome is not Outcome.HUNG:
                self.undecided.append(f"{code(failure.id)} fails, and took too long on the base")
            elif any(result.is_bad for result in before):
                self._excuse(failure, "already failing before the change")
            elif self._ids("base", failure) and (run.refusal or (not before and run.left)):
                self._excuse(failure, "which could not be run on the base")
            elif failure.outcome is Outcome.HUNG and any(each.seconds * SLOWDOWN > self._patience for each in before):
                self.undecided.append(f"{code(failure.id)} took too long, and was slow before the change too")
            else:
                suspects.append(Regression(failure, not any(each.outcome is Outcome.PASSED for each in before)))
        if suspects and all(each.result.outcome is Outcome.HUNG and not each.is_new for each in suspects):
            # Waiting out the whole limit again and again would show nothing more.
            slowest = max(result.seconds for result in run.results.values())
            self._patience = min(self._patience, max(LEAST_PATIENCE, slowest * SLOWDOWN))
        return suspects

    def again_on_head(self, suspects: list[Regression]) -> list[Regression]:
        run = self._run("head", [suspect.result for suspect in suspects])
        return [suspect for suspect in suspects if self._holds("head", run, suspect.result)]

    def again_on_base(self, suspects: list[Regression]) -> list[Regression]:
        run = self._run("base", [suspect.result for suspect in suspects if not suspect.is_new])
        return [suspect for suspect in suspects if suspect.is_new or self._holds("base", run, suspect.result)]

    def _holds(self, side: Side, run: Run, failure: Result) -> bool:
        results = self._results(side, run, failure)
        if results and any(result.is_bad for result in results) == (side == "head"):
            return True
        if not results and run.stop in UNFINISHED:
            self.undecided.append(f"{code(failure.id)} fails, and could not be run again in time")
        else:
            self._excuse(failure, "flaky or dependent on other tests" if results else "which could not be run again")
        return False

    def _excuse(self, failure: Result, reason: str) -> None:
        self.excused.setdefault(reason, []).append(failure)

    def _run(self, side: Side, failures: Iterable[Result]) -> Run:
        tests = [test for failure in failures for test in self._ids(side, failure)]
        order = Order(tests=tests, side=side, seconds=self._review.settings.test_seconds, seconds_each=self._patience)
        run = self._trial.runner.run(order) if tests else Run()
        # A hang or a death on base excuses a failure, so one that came from outside must not be believed.
        if side == "base" and (run.was_interrupted or run.refusal):
            return self._trial.runner.run(order)
        return run

    def _ids(self, side: Side, failure: Result) -> list[str]:
        """What to run in order to see it. A file or folder that fails to load needs only one of its tests."""
        inside = [test for test in self._trial.chosen.tests or () if _lies_in(test, failure.id)]
        tests = inside[:1] if failure.is_file and inside and side == "head" else [failure.id]
        if side == "head":
            return tests
        tests = inside if failure.is_file and inside else tests
        parts = [test.partition("::") for test in tests]
        return [old + colons + name for path, colons, name in parts if (old := self._review.old_path(path))]

    def _results(self, side: Side, run: Run, failure: Result) -> list[Result]:
        """Its own, or that of the file or folder that kept it from running."""
        path = (self._review.old_path(failure.path) or "") if side == "base" else failure.path
        test = path + failure.id.removeprefix(failure.path)
        if test in run.results:
            return [run.results[test]]
        around = [result for result in run.results.values() if result.is_file and _lies_in(test, result.id)]
        inside = [result for result in run.results.values() if _lies_in(result.id, test)] if failure.is_file else []
        # A file loaded before if any of its tests passed, whatever the others did.
        return around or [result for result in inside if result.outcome is Outcome.PASSED] or inside


def _lies_in(test: str, path: str) -> bool:
    return test.startswith((f"{path}::", f"{path}/"))
