"""The one run of the chosen tests on head, which the rules that need it share."""

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.tests._selection import Chosen, choose_tests, covers
from moss_review.checks.tests._skips import DECLINED, newly_skipped
from moss_review.model.coverage import Coverage
from moss_review.model.errors import ReviewError
from moss_review.model.prose import code, counted, listed
from moss_review.model.report import RunSummary
from moss_review.model.running import Lines, Order, Outcome, Run, Stop, TestRunner
from moss_review.model.settings import Settings
from moss_review.model.symbols import Symbol

SHARE_OF_ONE_TEST = 0.1
LEAST_FOR_ONE_TEST = 5
LONGEST_ERROR = 1500


class Trial(Struct, frozen=True):
    runner: TestRunner
    chosen: Chosen
    watched: Lines
    run: Run

    def is_settled(self, symbol: Symbol) -> bool:
        """Whether every test that reaches it ran to its end, so that what did not run says something."""
        tests = set(self.chosen.by_symbol.get(symbol, ()))
        paths = {test.partition("::")[0] for test in tests}
        return not any(
            (bad.is_file and (bad.path in paths or not bad.path.endswith(".py")))
            or covers(tests, bad.id)
            or bad.executed.get(symbol.path, set()).intersection(symbol.lines)
            for bad in self.run.bad
        ) and not any(self.chosen.tests is None or covers(tests, test) for test in self.run.left)


def trial_of(review: Review) -> Trial | None:
    """None without `--run-tests`, and where there is nothing to run."""
    trial = review.derived(_hold_trial)
    if trial and trial.run.refusal:
        raise cannot_start(trial.run.refusal)
    return trial


def cannot_start(said: str) -> ReviewError:
    return ReviewError(
        f"The test suite cannot start: {code(said, LONGEST_ERROR + 1)}. "
        "Check that the project's own tests run here, or set `test-command`."
    )


def seconds_for_one_test(settings: Settings) -> float:
    return max(settings.test_seconds * SHARE_OF_ONE_TEST, min(LEAST_FOR_ONE_TEST, settings.test_seconds / 2))


def _hold_trial(review: Review) -> Trial | None:
    if not (runner := review.tools.runner):
        return None
    if any(change.symbol.file.language != "python" and change.kind != "cosmetic" for change in review.changes):
        review.skip("", "running the tests of code that is not Python: `--run-tests` knows only pytest and Django")
    chosen = choose_tests(review)
    review.test_run = RunSummary()
    if chosen.tests == []:
        review.skip("", "running the tests: none of the project's Python tests can reach this change")
        return None
    settings, watched = review.settings, _watched(review)
    order = Order(
        tests=chosen.tests, watch=watched, seconds=settings.test_seconds, seconds_each=seconds_for_one_test(settings)
    )
    run = runner.run(order)
    if not run.refusal:
        _account_for(review, chosen, run, newly_skipped(review, runner, order, chosen, run))
    return Trial(runner, chosen, watched, run)


def _account_for(review: Review, chosen: Chosen, run: Run, turned_off: dict[str, list[str]]) -> None:
    """Says how many tests ran, and why any did not."""
    tests = [result for result in run.results.values() if not result.is_file]
    skipped = [result for result in run.results.values() if result.outcome is Outcome.SKIPPED]
    review.test_run = RunSummary(
        ran=sum(result.outcome is not Outcome.SKIPPED for result in tests),
        failed=sum(result.is_bad for result in tests),
        newly_skipped=sum(map(len, turned_off.values())),
        whole_suite_because=chosen.doubt,
    )
    for cause, names in turned_off.items():
        subject = counted(len(names), "test that passed before is", "tests that passed before are")
        review.skip("", f"{subject} now skipped ({listed(map(code, names), 2)}): {cause}")
    if run.stop is Stop.DECLINED and DECLINED not in turned_off:
        review.skip("", f"{counted(len(run.left), 'test')} that may reach the change: {DECLINED}")
    elif not (review.test_run.ran or run.bad or run.left or turned_off):
        cause = "skips all" if skipped else "collects none"
        review.skip("", f"running the tests: the project's runner {cause} of those that may reach the change")


def _watched(review: Review) -> Lines:
    """The added lines, and the whole of each changed function."""
    paths = [new.path for _, _, new in review.sources if new and new.path.endswith(".py")]
    watched = {path: set(review.added_lines(path)) for path in paths if not review.head.is_test(path)}
    for change in review.changes:
        if change.new and change.new.is_callable and change.new.path in watched and change.kind != "cosmetic":
            watched[change.new.path].update(*(twin.lines for twin in change.new.file.named[change.new.qualified]))
    return watched


def measure_by_running(review: Review) -> None:
    """Hands every rule what the run shows of the changed code, as if `--coverage` had given it."""
    if not review.tools.coverage and (coverage := _coverage_of_run(review)):
        review.tools = replace(review.tools, coverage=coverage)


def _coverage_of_run(review: Review) -> Coverage | None:
    trial = trial_of(review)
    if not trial or not trial.run.results:
        return None
    settled = {symbol for symbol in trial.chosen.by_symbol if trial.is_settled(symbol)}
    lines: dict[str, dict[int, bool]] = {}
    for file in review.head.load(trial.watched):
        executed, watched = trial.run.executed.get(file.path, set()), trial.watched[file.path]
        for statement in trial.run.statements.get(file.path, ()):
            has_run = not executed.isdisjoint(statement)
            # The tests of code that was only laid out anew were not chosen, so they cannot speak against it.
            owner = file.principal(file.symbol_at(statement[0]).qualified)
            if has_run or (owner in settled and watched.issuperset(statement)):
                lines.setdefault(file.path, {})[statement[0]] = has_run
    return Coverage("the run of the tests", lines)
