"""Plants mutants one at a time and asks the tests about each, until the time is up."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import zip_longest

from msgspec import Struct

from moss_review.change.mutation import Mutant, mutants
from moss_review.change.review import Review
from moss_review.checks.tests._trial import Trial, trial_of
from moss_review.frameworks.support.reporting import reporting_calls
from moss_review.model.prose import code, counted, listed
from moss_review.model.running import Order, Outcome, Result
from moss_review.model.symbols import Symbol

NEAREST_FILES = 2
"""Most mutants die in these, and collecting the other files takes longer than running these."""
SLOWDOWN = 5
LEAST_PATIENCE = 2
UNPINNED = ("__repr__", "__del__", "__hash__", "__rich_repr__")


class MutantStatus(Enum):
    KILLED = auto()
    SURVIVED = auto()
    UNTRIED = auto()


class Survivor(Struct, frozen=True):
    function: Symbol
    mutant: Mutant
    witnesses: list[Result]
    """The tests that run the line, nearest first."""


def survivors(review: Review) -> list[Survivor]:
    """The functions take turns, so that a long one cannot use up the time."""
    if not (trial := trial_of(review)):
        return []
    left = float(review.settings.mutation_seconds)
    queues = [[(function, mutant) for mutant in found] for function, found in _candidates(review, trial)]
    exposed: dict[Symbol, Survivor] = {}
    untried: list[Symbol] = []
    for function, mutant in (entry for turn in zip_longest(*queues) for entry in turn if entry):
        if function in exposed:
            continue
        if left <= 0:
            untried.append(function)
            continue
        witnesses, others = _tests_for(trial, function, mutant)
        fate, left = _try(trial, function.path, mutant, witnesses, others, left)
        if fate is MutantStatus.SURVIVED:
            exposed[function] = Survivor(function, mutant, witnesses)
        elif fate is MutantStatus.UNTRIED:
            untried.append(function)
    if untried:
        names = listed(code(function.qualified) for function in dict.fromkeys(untried))
        budget = f"the time budget of {counted(review.settings.mutation_seconds, 'second')} (`mutation-seconds`)"
        review.skip("", f"{counted(len(untried), 'mutant')} of {names}: {budget} ran out")
    return list(exposed.values())


def _candidates(review: Review, trial: Trial) -> Iterator[tuple[Symbol, list[Mutant]]]:
    unsettled = []
    for change in review.changes:
        function = change.new
        if not (function and function.is_callable and function.path in trial.watched) or change.kind == "cosmetic":
            continue
        if function.name in UNPINNED or review.head.is_generated(function.path):
            continue
        before = review.base.syntax(change.old).body if change.old else None
        found = [
            mutant
            for twin in function.file.named[function.qualified]
            for mutant in mutants(
                review.head.syntax(twin).body,
                review.added_lines(function.path),
                before,
                reporting_calls(review.head, twin),
            )
            # A line that no test runs is for `uncovered-lines`.
            if _lines_of(mutant) & trial.run.executed.get(function.path, set())
        ]
        if found and not trial.is_settled(function):
            unsettled.append(code(function.qualified))
        elif found:
            yield function, found
    if unsettled:
        review.skip("", f"the mutants of {listed(unsettled)}, whose tests do not all pass as it is")


def _lines_of(mutant: Mutant) -> set[int]:
    return set(range(mutant.node.line, mutant.node.end_line + 1))


def _tests_for(trial: Trial, function: Symbol, mutant: Mutant) -> tuple[list[Result], list[Result]]:
    """Those that run the line, and those that may use what it left in a fixture or a cache."""
    ranks = {test: rank for rank, test in enumerate(trial.chosen.by_symbol.get(function, ()))}

    def rank(result: Result) -> int:
        return ranks.get(result.id.partition("[")[0], len(ranks))

    lines, witnesses, others = _lines_of(mutant), [], []
    for result in sorted(trial.run.results.values(), key=rank):
        if result.outcome is not Outcome.PASSED:
            continue
        if lines & result.executed.get(function.path, set()):
            witnesses.append(result)
        elif trial.chosen.tests is None or rank(result) < len(ranks):
            others.append(result)
    return witnesses, others


def _try(
    trial: Trial, path: str, mutant: Mutant, witnesses: list[Result], others: list[Result], left: float
) -> tuple[MutantStatus, float]:
    """Its fate, and the seconds that are then left."""
    tests = witnesses + others
    near = list(dict.fromkeys(result.path for result in tests))[:NEAREST_FILES]
    first = [result for result in witnesses or others if result.path in near]
    first_ids = {result.id for result in first}
    for batch in filter(None, (first, [result for result in tests if result.id not in first_ids])):
        seconds = min(left, SLOWDOWN * trial.run.seconds + LEAST_PATIENCE)
        run = trial.runner.run(
            Order(
                tests=[result.id for result in batch],
                edits={path: mutant.source},
                until_failure=True,
                seconds=seconds,
                seconds_each=SLOWDOWN * max(result.seconds for result in batch) + LEAST_PATIENCE,
            )
        )
        left -= run.seconds
        if run.bad:
            return MutantStatus.KILLED, left
        # A mutant that keeps tests from starting, or from being collected, would be noticed too.
        if any(result.id not in run.results for result in batch):
            return MutantStatus.UNTRIED if left <= 0 else MutantStatus.KILLED, left
    return MutantStatus.SURVIVED if tests else MutantStatus.KILLED, left
