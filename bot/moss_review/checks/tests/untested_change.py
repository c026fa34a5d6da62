from collections.abc import Iterator
from posixpath import basename

from msgspec.structs import replace

from moss_review.change.bulk import is_copied
from moss_review.change.custom import FIRM, USUAL, Custom
from moss_review.change.dead_edits import dead_edits
from moss_review.change.drift import Aspect, describe, differences
from moss_review.change.logic import Logic, changed_logic, is_sweep, outermost
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.tests._missed import missed_lines
from moss_review.checks.tests._trial import measure_by_running
from moss_review.frameworks.registry import runner_of
from moss_review.graph.liveness import dead_closure, users
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.suite import Suite
from moss_review.graph.reach.triggers import declared_triggers
from moss_review.model.claims import Claim
from moss_review.model.facts import Trait
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol

WEIGHTY = 2
SHORT = 20
"""Tokens. A method of no more, which decides nothing, only hands its work on."""
MOST_FOR_AN_EDIT = 25
MOST_FOR_NEW_CODE = 100
"""Changed functions. A larger change is a clean-up, a release or a port, and nobody holds it up for one test."""
MOST_WARNINGS = 3
ALWAYS_LISTED = 5
MOST_LISTED = 20


@rule("untested-change", Severity.WARNING, prepare=measure_by_running)
def untested_change(review: Review) -> Iterator[Claim]:
    """A function is new or behaves differently, and no test can reach it.

    A mistake in it would pass every test. Any possible path acquits: calls, fixtures, callbacks, overrides, protocol
    methods, a route or command that a test names, reflection, a registry, a name inside a string, or a suite that
    drives the program through a browser or a shell. So does a test file that is named after the module, if we can
    follow it to nothing there.

    A new function is a warning if tests reach at least half of those around it, and it makes two decisions or is a way
    in, such as a route or a public function. If they reach three in four, so is one decision, new or altered, in any
    function. There is one warning for a file, and three at most. All the rest share one suggestion, and so does a
    project with no tests. In a change of over 25 functions an edit gets no warning, and over 100 nothing does. A
    private helper counts towards its caller.

    It stays quiet about log lines, markup, code that only hands back or stores a value, examples, scripts, helpers
    for tests, what is left out of coverage by a mark or a setting, what is unused, and a language with no tests. It
    cannot tell whether a test that reaches a function takes the changed branch; `--coverage` can. It does not see
    tests kept in another repository.
    """
    reach, suite = review.derived(ChangeReach), review.head.derived(Suite)
    changes = [logic for logic in review.derived(changed_logic) if not _is_measured(review, logic.symbol)]
    covered = [logic for logic in changes if suite.exists_for(logic.symbol)]
    # A project that tests only its main language has made a choice about the scripts beside it.
    if not covered and not suite.paths:
        yield from _no_tests(review, [logic.symbol for logic in changes if logic.weight])
    untested = _in_use(review, outermost([logic for logic in covered if reach.is_untested(logic.symbol)]))
    untested = [logic for logic in untested if not review.derived(Custom).is_tested_unseen(logic.symbol)]
    untested = _without_helpers(review, untested)
    warned: dict[str, list[Logic]] = {}
    for logic in untested:
        has_room = logic.symbol.path in warned or len(warned) < MOST_WARNINGS
        if has_room and _deserves_a_warning(review, logic):
            warned.setdefault(logic.symbol.path, []).append(logic)
    rest: list[Logic] = []
    for logic in untested:
        # A file's untested functions are one gap, which its warning tells whole.
        told = warned.get(logic.symbol.path, rest)
        if logic not in told and _is_worth_a_line(review, logic):
            told.append(logic)
    for in_file in warned.values():
        yield _claim(review, in_file)
    if rest:
        yield replace(_claim(review, rest), severity=Severity.SUGGESTION)


def _no_tests(review: Review, functions: list[Symbol]) -> Iterator[Claim]:
    if not functions:
        return
    drivers = review.head.derived(Drivers)
    if not drivers.script_tests and not drivers.browser_tests:
        first, names = functions[0], listed((code(symbol.qualified) for symbol in functions), 3)
        message = f"We found no tests in this project, so none reaches {names}."
        yield Claim(Place.of(first), first.qualified, message, severity=Severity.SUGGESTION, identity="no tests")


def _in_use(review: Review, found: list[Logic]) -> list[Logic]:
    """Without what is unused, of which the `dead-code` check speaks."""
    seeds = [each for logic in found for each in (logic.symbol, *logic.symbol.enclosing()) if each.parent]
    dead = dead_closure(review.head, seeds)
    was_dead = dead_closure(review.base, [old for symbol in dead if (old := review.in_base(symbol))])
    left = {symbol for symbol in dead if review.in_base(symbol) not in was_dead}
    # Whoever edits a function that was unused before may know of a use that we do not, so that takes more proof.
    left.update(review.derived(dead_edits) if was_dead else ())
    return [logic for logic in found if left.isdisjoint([logic.symbol, *logic.symbol.enclosing()])]


def _without_helpers(review: Review, found: list[Logic]) -> list[Logic]:
    """A private helper is tested through its callers. If they are untested changes too, the first bears its weight."""
    by_symbol = {logic.symbol: logic for logic in found}
    for helper in [logic.symbol for logic in found]:
        if not review.head.language(helper.file).liveness.is_private(helper):
            continue
        calls = review.derived(ChangeReach).callers(helper)
        callers = [next((each for each in by_symbol if each.holds(call.source)), None) for call in calls]
        if callers and all(callers) and (first := callers[0]) and first.file is helper.file:
            weight = by_symbol[first].weight + by_symbol.pop(helper).weight
            by_symbol[first] = replace(by_symbol[first], weight=weight)
    return sorted(by_symbol.values(), key=lambda logic: -logic.weight)


def _deserves_a_warning(review: Review, logic: Logic) -> bool:
    """The less the change decides, the firmer the team's custom has to be."""
    if (logic.change.old and review.derived(is_sweep)) or is_copied(review, logic.symbol.file):
        return False
    if len(review.derived(changed_logic)) > (MOST_FOR_AN_EDIT if logic.change.old else MOST_FOR_NEW_CODE):
        return False
    if _is_spare(review, logic):
        return False
    custom = review.derived(Custom)
    # The team has let an old function go untested so far, so that always takes a firm custom.
    if not logic.change.old and (logic.weight >= WEIGHTY or _is_new_way_in(review, logic)):
        is_slight = not logic.weight and not declared_triggers(review.head, logic.symbol)
        return custom.tested_share(logic.symbol) >= (FIRM if is_slight else USUAL)
    return logic.weight > 0 and custom.tested_share(logic.symbol) >= FIRM


def _is_spare(review: Review, logic: Logic) -> bool:
    """In a library, an old function that nothing calls is a way in. In a program it is more likely left over."""
    head, function = review.head, logic.symbol
    if not logic.change.old:
        return False
    if not head.language(function.file).liveness.is_in_program(head.resolver(function.file), function.path):
        return False
    return not declared_triggers(head, function) and not review.derived(ChangeReach).dependants(function)


def _is_worth_a_line(review: Review, logic: Logic) -> bool:
    """Not a call that a sweep spells anew, nor a script or a small edit where nothing around it is tested."""
    aspects = {each.aspect for each in differences(review, logic.change) if each.aspect < Aspect.ORDER}
    if logic.change.old and not logic.weight and aspects <= {Aspect.CALL_REMOVED} and review.derived(is_sweep):
        return False
    head, file = review.head, logic.symbol.file
    is_script = head.text(file.path).startswith("#!/") or runner_of(file.language).program_lines(head, file)
    is_notable = logic.weight >= WEIGHTY or _is_new_way_in(review, logic)
    return (is_notable and not is_script) or review.derived(Custom).tested_share(logic.symbol) > 0


def _is_new_way_in(review: Review, logic: Logic) -> bool:
    """A route, a command, or a function that is there for others to call. Nothing here has ever run it."""
    function = logic.symbol
    if logic.change.old or function.is_local or function.has(Trait.CONSTRUCTOR):
        return False
    if review.derived(ChangeReach).search.graph.calling_syntax(function) is not None:
        return False
    if declared_triggers(review.head, function):
        return True
    only_hands_on = function.is_member and logic.weight == 0 and logic.size <= SHORT
    return not only_hands_on and not any(True for _ in users(review.head, function))


def _claim(review: Review, found: list[Logic]) -> Claim:
    first = found[0].symbol
    if len(found) > 1:
        names = listed((_name(logic.symbol, found) for logic in found), 3)
        verbs = [verb for verb, is_old in (("adds", False), ("edits", True)) if _has_any(found, is_old=is_old)]
        # In a long list, accessors and small edits would bury what most needs a test.
        shown = found[:ALWAYS_LISTED] + [each for each in found[ALWAYS_LISTED:MOST_LISTED] if each.weight >= WEIGHTY]
        evidence = [
            Evidence(each.symbol.path, each.symbol.line, f"{code(each.symbol.qualified)} {_what(review, each)}")
            for each in shown
        ]
        them = "either" if len(found) == 2 else "any of them"
        message = f"This change {' or '.join(verbs)} {names}, and no test reaches {them}."
        return Claim(Place.of(first), first.qualified, message, evidence)
    evidence = [
        Evidence(
            call.source.path,
            call.place.line,
            f"{code(call.source.qualified)} calls it, and no test reaches that either",
        )
        for call in review.derived(ChangeReach).callers(first)[:2]
        if call.source.is_callable
    ]
    message = f"No test reaches {code(first.qualified)}, which {_what(review, found[0])}."
    return Claim(Place.of(first), first.qualified, message, evidence)


def _name(function: Symbol, found: list[Logic]) -> str:
    is_shared = sum(logic.symbol.qualified == function.qualified for logic in found) > 1
    return code(function.qualified) + (f" in {code(basename(function.path))}" if is_shared else "")


def _has_any(found: list[Logic], *, is_old: bool) -> bool:
    return any(bool(logic.change.old) == is_old for logic in found)


def _what(review: Review, logic: Logic) -> str:
    return f"changed: {describe(review, logic.change)[0]}" if logic.change.old else "is new"


def _is_measured(review: Review, symbol: Symbol) -> bool:
    """Whether `uncovered-lines` speaks for it."""
    coverage = review.derived(ChangeReach).coverage
    return bool(coverage and any(line in symbol.lines for line in missed_lines(review, coverage, symbol.file)))
