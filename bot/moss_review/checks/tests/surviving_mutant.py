from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.tests._trial import measure_by_running
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code, counted
from moss_review.model.report import Evidence, Severity


@rule("surviving-mutant", Severity.WARNING, prepare=measure_by_running)
def surviving_mutant(review: Review) -> Iterator[Claim]:
    """With `--mutate`, the tests run a changed line and still pass when it is made wrong.

    A boundary is moved, a condition negated, a statement dropped or a result replaced, one at a time. The nearest
    tests run first, and the first failure ends the try. A function gets one finding at most.

    It leaves alone logging, assertions, clean-up, checks of the platform, lines that no test runs, and lines marked
    `# pragma: no mutate`. It cannot always tell when a mutant behaves just as the original does, as when it only
    bypasses a shortcut, and a test that is skipped here may notice one elsewhere. What does not fit in
    `mutation-seconds` is listed as skipped.
    """
    if not review.tools.mutate:
        return
    from moss_review.checks.tests._mutating import survivors

    for survivor in review.derived(survivors):
        function, node, witnesses = survivor.function, survivor.mutant.node, survivor.witnesses
        others = f" and {counted(len(witnesses) - 1, 'more test')} run" if len(witnesses) > 1 else " runs"
        yield Claim(
            Place(function.path, node.line, node.end_line),
            function.qualified,
            f"Tests still pass if {survivor.mutant.wording} here.",
            [
                Evidence(test.path, test.line, f"{code(test.id.partition('::')[2])}{others} this line")
                for test in witnesses[:1]
            ],
        )
