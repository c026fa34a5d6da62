from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.conventions.placement import ASPECTS, GROUP, is_test_module
from moss_review.change.conventions.tally import ENOUGH, habit_among, rings
from moss_review.change.review import Review
from moss_review.checks.conventions._breaches import breaches
from moss_review.checks.rule import rule
from moss_review.languages.registry import language_name
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile


@rule("test-placement", Severity.SUGGESTION)
def test_placement(review: Review) -> Iterator[Claim]:
    """A new test lies elsewhere, or is named or shaped otherwise, than nine in ten of its neighbours.

    A test file beside the code, where the others have a folder, may never be run. Nor may `cart_test.py` among
    `test_*.py`. A plain function among test classes is reported only if `levels` or `--only` names this rule.

    It stays quiet with fewer than eight neighbours, and if a test in the same folder does the same.
    It does not read the test runner's settings.
    """
    for diff, _, new in review.sources:
        if new and diff.old_path is None and is_test_module(review.head, new.path):
            yield from _misplaced(review, new)
    for claim in breaches(review, "test-placement"):
        yield replace(claim, on_request=True)


def _misplaced(review: Review, file: SourceFile) -> Iterator[Claim]:
    base, language, resolver = review.base, review.head.language(file), review.head.resolver(file)
    if not language.checks & {"conventions", "test-placement"}:
        return
    peers = [path for path in base.source_paths if language_name(path) == file.language and is_test_module(base, path)]
    nearest: list[str] = []
    for ring in rings(peers, file.path):
        nearest += ring if len(nearest) < ENOUGH else []
    siblings = next(rings(peers, file.path))
    for aspect in ASPECTS:
        # Its own folder is the nearest neighbour of all.
        if any(aspect(path) == aspect(file.path) for path in siblings):
            continue
        habit = habit_among(GROUP, (f"are {aspect(path)}" for path in nearest))
        is_breach = habit and habit.way != f"are {aspect(file.path)}"
        if habit and is_breach and any(language.liveness.is_test(resolver, symbol) for symbol in file.symbols):
            example = next(path for path in nearest if habit.way == f"are {aspect(path)}")
            message = f"{code(file.path)} is {aspect(file.path)}, but {habit.sentence()}."
            yield Claim(Place(file.path, 1, 1), "", message, [Evidence(example, 1, "one of them", base.id)])
