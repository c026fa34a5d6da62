from collections.abc import Iterator

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import Aspect, differences
from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.tests._assertions import asserts, lost_a_check
from moss_review.frameworks.registry import runner_of
from moss_review.graph.graph import graph_of
from moss_review.graph.liveness import referenced_by
from moss_review.graph.reach.suite import Suite, path_words, words_of
from moss_review.model.claims import Claim
from moss_review.model.facts import Call
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code, counted, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

FEATURE_LINES = 8
COMMENTS = ("# ", "//", "/*", "*")


@rule("weakened-test", Severity.WARNING)
def weakened_test(review: Review) -> Iterator[Claim]:
    """A test is newly skipped, deleted or left without assertions, while the code that it tests stays.

    The suite goes on passing, and checks less than it did.

    It stays quiet if the test moved, asserts through a helper, or is skipped only under a condition. A deleted
    test is excused if some of what it used is gone, or if new or edited tests use the same code. It does not judge
    an assertion that became looser. A deletion is only a suggestion in a change that takes a feature out or shortens
    what it tested, and so is a skip that a new comment explains.
    """
    suite = review.base.derived(Suite)
    deleted: dict[str, list[Symbol]] = {}
    for change in review.changes:
        old, new = change.old, change.new
        if not old or not suite.is_test(old):
            continue
        if not new:
            if _is_loss(review, old):
                deleted.setdefault(old.path, []).append(old)
        elif (
            new.name != old.name
            and not review.head.derived(Suite).is_test(new)
            and not any(graph_of(review.head).links_to(new))
        ):
            message = f"{code(old.qualified)} is now {code(new.name)}, a name under which it is not run."
            yield Claim(Place.of(new), new.qualified, message)
        elif change.body_changed and not asserts(review.head, new) and _checked_something(review, old):
            if _was_split(review, old, new) or not lost_a_check(review.base, old, new):
                continue
            evidence = [Evidence(old.path, old.line, "it asserted here", review.base.id)]
            yield Claim(Place.of(new), new.qualified, f"{code(new.qualified)} no longer asserts anything.", evidence)
    yield from (_deletion(review, tests) for tests in deleted.values())
    yield from _skips(review)


def _was_split(review: Review, old: Symbol, new: Symbol) -> bool:
    """Whether its last statement now stands in a new test, which asserts."""
    heir = new.file.symbol_at(review.line_in_head(old.path, old.lines[-1] - 1))
    tests = [each for each in (heir, *heir.enclosing()) if review.head.derived(Suite).is_test(each)]
    return bool(tests) and not review.in_base(tests[0]) and asserts(review.head, tests[0])


def _subjects(side: Codebase, test: Symbol) -> list[Symbol]:
    return [symbol for symbol in referenced_by(side, test) if not side.is_test_code(symbol)]


def _checked_something(review: Review, test: Symbol) -> bool:
    return not runner_of(test.file.language).skips(review.base, test) and asserts(review.base, test)


def _is_loss(review: Review, test: Symbol) -> bool:
    if not _checked_something(review, test):
        return False
    subjects = _subjects(review.base, test)
    heirs = [review.in_head(subject) for subject in subjects]
    if not all(heirs) or _spelled_names(test) & review.derived(_dropped_names):
        return False
    used, names, paths = review.derived(_rewritten_tests)
    if test.name in names or _has_successor(review, test):
        return False
    if not subjects:
        # It works through fixtures or requests, so only a change that touches nothing else proves its subject whole.
        return not paths and all(review.head.is_test(file.path) for file, _, _ in review.sources)
    return not used.issuperset(heirs) and (review.new_path(test.path) not in paths or used.isdisjoint(heirs))


def _has_successor(review: Review, test: Symbol) -> bool:
    """Whether a new test's name and file say all that its name did, as when one is split into several."""
    words = words_of(test.name)
    suite = review.head.derived(Suite)
    added = (change.new for change in review.changes if change.new and not change.old and suite.is_test(change.new))
    return len(words) > 1 and any(words <= words_of(each.qualified) | path_words(each.path) for each in added)


def _spelled_names(test: Symbol) -> set[str]:
    """What it names, and what its class names outside its other tests, such as the subject in a field."""
    file, holder = test.file, test.parent if test.parent and test.is_member else test
    places = [place for _, place in file.references(holder)]
    return {
        place.name for place in places if test.holds(user := file.symbol_at(place.line)) or not user.is_callable
    } | {keyword for _, call in test.file.calls(test) for keyword in call.keywords}


def _dropped_names(review: Review) -> set[str]:
    """The symbols and parameters that the change took out of the product, and the functions that lost a feature."""
    names = set()
    for change in review.changes:
        if change.old and not review.base.is_test_code(change.old):
            kept = {parameter.name for parameter in change.new.definition.parameters} if change.new else set()
            names |= {parameter.name for parameter in change.old.definition.parameters if change.new} - kept
            names |= {change.old.name} if not change.new or _lost_a_feature(review, change) else set()
    return names


def _lost_a_feature(review: Review, change: ChangedSymbol) -> bool:
    return any(each.aspect in (Aspect.PARAMETER, Aspect.REWRITE) for each in differences(review, change))


def _rewritten_tests(review: Review) -> tuple[set[Symbol | None], set[str], set[str]]:
    """What the new and edited tests use, what they are called, and where they are."""
    edited = [
        change.new
        for change in review.changes
        if change.new and review.head.is_test_code(change.new) and change.new.parent and change.kind != "cosmetic"
    ]
    # Ginkgo's specs are no definitions: they stand at the top level of a file.
    for _, _, file in review.sources:
        if file and review.head.is_test(file.path) and runner_of(file.language).prepares(file.module) is not None:
            written = (file.symbol_at(call.line) for _, call in file.each_on(Call, review.added_lines(file.path)))
            edited += [file.module] if file.module in written else []
    used: set[Symbol | None] = {subject for test in edited for subject in _subjects(review.head, test)}
    return used, {test.name for test in edited}, {test.path for test in edited}


def _deletion(review: Review, tests: list[Symbol]) -> Claim:
    subjects = [review.in_head(subject) for test in tests for subject in _subjects(review.base, test)]
    staying = sorted(filter(None, dict.fromkeys(subjects)), key=lambda subject: not subject.is_callable)[:3]
    names = listed((code(test.qualified) for test in tests), 3)
    what = f"{names} is deleted" if len(tests) == 1 else f"{counted(len(tests), 'test')} are deleted ({names})"
    evidence = [Evidence(each.path, each.line, f"{code(each.qualified)} is still here") for each in staying]
    message = f"{what}, but the code that {'it' if len(tests) == 1 else 'they'} tested stays."
    # A migration runs once, and its tests are of no use after that.
    is_spent = is_kind(tests[0].path, PathKind.MIGRATION) or all(_lost_code(review, test) for test in tests)
    severity = Severity.SUGGESTION if is_spent or review.derived(_drops_a_feature) else None
    return Claim(Place.of(tests[0], in_base=True), tests[0].qualified, message, evidence, severity=severity)


def _lost_code(review: Review, test: Symbol) -> bool:
    """Whether a function that it tested got shorter, so that the case may have gone with the test."""
    pairs = ((old, review.in_head(old)) for old in _subjects(review.base, test) if old.is_callable)
    return any(new and len(new.expressions) < len(old.expressions) for old, new in pairs)


def _drops_a_feature(review: Review) -> bool:
    """Tests that go in such a change were most likely written for what goes with them."""
    product = [diff for diff, _, _ in review.sources if not review.base.is_test(diff.path)]
    shrinkage = sum(hunk.old_count - hunk.new_count for diff in product for hunk in diff.hunks)
    gone = (change for change in review.changes if change.kind == "removed" and change.symbol.is_callable)
    return shrinkage > FEATURE_LINES or any(not review.base.is_test_code(change.symbol) for change in gone)


def _skips(review: Review) -> Iterator[Claim]:
    suite = review.head.derived(Suite)
    for _, old_file, file in review.sources:
        if not old_file or not file or not suite.holds(file.module):
            continue
        testing, added = runner_of(file.language), review.added_lines(file.path)
        for symbol in file.symbols:
            if added.isdisjoint(symbol.lines) or not (suite.is_test(symbol) or suite.within(symbol)):
                continue
            old = review.in_base(symbol) if symbol.parent else old_file.module
            skips = testing.skips(review.head, symbol)
            if old and skips and not any(testing.skips(review.base, each) for each in (old, *old.enclosing())):
                who = code(symbol.qualified if symbol.parent else file.path)
                who = who if symbol.is_callable else f"Every test in {who}"
                message = f"{who} is now switched off by {code(skips[0][1])}."
                line = skips[0][0]
                span = sorted((line, symbol.line)) if symbol.parent else (line, line)
                severity = Severity.SUGGESTION if _is_explained(review, file.path, span[0]) else None
                yield Claim(Place(file.path, *span), symbol.qualified, message, severity=severity)


def _is_explained(review: Review, path: str, line: int) -> bool:
    """Whether the change wrote a comment just above, which shows that the skip is no leftover from debugging."""
    return line - 1 in review.added_lines(path) and review.head.lines(path)[line - 2].lstrip().startswith(COMMENTS)
