from collections.abc import Iterator
from itertools import groupby

from moss_review.change.logic import is_product
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.tests._missed import missed_lines
from moss_review.checks.tests._trial import measure_by_running
from moss_review.model.claims import Claim
from moss_review.model.coverage import Coverage
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Severity


@rule("uncovered-lines", Severity.WARNING, prepare=measure_by_running)
def uncovered_lines(review: Review) -> Iterator[Claim]:
    """With `--coverage` or `--run-tests`: the change adds or edits lines that the measured tests never ran.

    There is one finding for each function. The reports must be of head, and a line ran if any of them says so.

    It stays quiet about code that only moved or was laid out anew, and about files that the report does not
    measure. A line that ran may still hold a branch that did not, or lack an assertion.
    """
    review.skipped += review.tools.unplaced_coverage
    if not (coverage := review.derived(ChangeReach).coverage):
        return
    for _, _, file in review.sources:
        if not file or file.path not in coverage.lines or not is_product(review.head, file.path):
            continue
        missed = missed_lines(review, coverage, file)
        owners = {line: file.symbol_at(line) for line in missed}
        for symbol in dict.fromkeys(owners.values()):
            change = review.change_of(symbol)
            if not change or (change.old and not (change.body_changed or change.signature_changed)):
                continue
            runs = _runs(coverage, file.path, [line for line in missed if owners[line] is symbol])
            spans = listed(str(first) if first == last else f"{first}-{last}" for first, last in runs)
            lines = f"line {spans}" if runs[0][0] == runs[-1][1] else f"lines {spans}"
            name = code(file.path if symbol.kind is Kind.MODULE else symbol.qualified)
            never = review.derived(ChangeReach).measured(symbol) is False
            message = f"No test ran the changed {lines} of {name}{', or any other line of it' if never else ''}."
            yield Claim(Place(file.path, *runs[0]), symbol.qualified, message)


def _runs(coverage: Coverage, path: str, lines: list[int]) -> list[tuple[int, int]]:
    """The first and last of each run of these lines that no other executable line parts."""
    wanted = set(lines)
    groups = [
        list(group)
        for is_wanted, group in groupby(sorted({*coverage.lines[path], *lines}), wanted.__contains__)
        if is_wanted
    ]
    return [(group[0], group[-1]) for group in groups]
