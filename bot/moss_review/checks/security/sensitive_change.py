from collections import Counter
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._lost_guards import disarmed_guards, edited_units, lost_guards
from moss_review.checks.security._weaknesses import cwe_name, owasp_name
from moss_review.flow.guards.finder import Guard, GuardFinder
from moss_review.flow.guards.sites import is_one_address
from moss_review.flow.guards.spelling import is_about_signature
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Confidence, Evidence, Severity
from moss_review.model.symbols import Symbol

MISSING_CHECK = 862
BAD_VERIFICATION = 347
Loss = tuple[Symbol, Symbol, list[Guard]]
"""A definition in base and in head, and the guards that one of its sites lost."""


@rule("sensitive-change", Severity.WARNING)
def sensitive_change(review: Review) -> Iterator[Claim]:
    """The change removed a guard from code that authenticates, authorises or verifies.

    A guard is a condition that refuses with 401, 403, a permission error or a redirect to the login page, or
    that tests a password, signature or role. So is a decorator, mixin, dependency, middleware or call that
    resolves to one, or to a framework's. Tests seldom notice when one goes, since they act as a user who is
    allowed. A guard that is put above a Flask or FastAPI route's decorator is reported too, as it never runs.

    It stays quiet if the guard was reworded, replaced by another, deleted with what it protected, or moved to a helper,
    the class, a caller or a request hook. It is a suggestion where only a name suggests a guard, and where the guard
    may live on: another call stands in its place, what it tested is no longer passed, or it left several functions as a
    new one came. It cannot see a guard that was weakened but kept. Conditions are read in Python, JavaScript,
    TypeScript and Go.
    """
    losses: list[Loss] = []
    for diff, old_file, new_file in review.sources:
        if review.head.is_test(diff.path):
            continue
        if old_file:
            for old in edited_units(old_file, review.removed_lines(old_file.path)):
                losses += _losses(review, old)
        if new_file:
            for new in edited_units(new_file, review.added_lines(new_file.path)):
                yield from (_disarmed(new, guard) for guard in disarmed_guards(review, new))
    tests = Counter(lost[0].text for _, _, lost in losses if lost[0].check and not lost[0].is_guess)
    for old, new, lost in losses:
        is_gathered = tests[lost[0].text] > 1 and _adds_a_function(review)
        yield _loss(review, old, new, lost, is_guess=is_gathered or all(guard.is_guess for guard in lost))


def _adds_a_function(review: Review) -> bool:
    """A condition that leaves several functions at once has then most likely been gathered in one place."""
    added = (change.symbol for change in review.changes if change.kind == "added")
    return any(symbol.is_callable and not review.head.is_test_code(symbol) for symbol in added)


def _losses(review: Review, old: Symbol) -> Iterator[Loss]:
    new, change = review.in_head(old), review.change_of(old)
    # Overloads and accessors share a name, and only the one that stands for them all has a counterpart.
    is_twin = old.file.principal(old.qualified) is not old
    is_cosmetic = change is not None and old.is_callable and change.kind == "cosmetic"
    if new is None or is_twin or is_cosmetic or review.head.is_test(new.path):
        return
    lost = lost_guards(review, old, new)
    for site in dict.fromkeys(guard.site for guard in lost):
        yield old, new, [guard for guard in lost if guard.site == site]


def _loss(review: Review, old: Symbol, new: Symbol, lost: list[Guard], *, is_guess: bool) -> Claim:
    first = lost[0]
    cwe = BAD_VERIFICATION if first.check and is_about_signature(first.text) else MISSING_CHECK
    line = min(max(review.line_in_head(old.path, first.line), new.line), new.lines[-1])
    if is_one_address(first.site) and not first.check:
        line = review.head.derived(GuardFinder).sites(new).line_of(first.site) or line
    guards = listed(map(code, dict.fromkeys(guard.text for guard in lost)))
    effect = ". Check that it still refuses what it did" if is_guess else ", so it lets through what it used to refuse"
    return Claim(
        Place(new.path, line, line),
        new.qualified,
        f"{_subject(new, first)} lost the guard {guards}{effect}.",
        [Evidence(old.path, guard.line, "the guard that was removed", review.base.id) for guard in lost],
        identity=first.text,
        remedy="Put the guard back, or say where the same check is now made.",
        cwe=cwe_name(cwe),
        owasp=owasp_name(cwe),
        confidence=Confidence.POSSIBLE if is_guess else None,
    )


def _subject(symbol: Symbol, guard: Guard) -> str:
    if is_one_address(guard.site):
        addresses = sorted(mark[1:-1] for mark in guard.site if mark.startswith('"'))
        return f"The handler for {listed(map(code, addresses))}"
    keys = sorted(mark[:-1] for mark in guard.site if mark.endswith(":"))
    if len(keys) == 1:
        return code(keys[0])
    if symbol.kind is not Kind.MODULE:
        return code(symbol.qualified)
    return f"The set-up of {listed(map(code, sorted(guard.site)))}" if guard.site else "This module"


def _disarmed(view: Symbol, guard: Guard) -> Claim:
    return Claim(
        Place(view.path, guard.line, guard.line),
        view.qualified,
        f"{code(guard.text)} stands above the route of {code(view.qualified)}, so requests reach it unguarded.",
        identity=guard.text,
        remedy="Put the route's decorator first. It registers the function as it is below that line.",
        cwe=cwe_name(MISSING_CHECK),
        owasp=owasp_name(MISSING_CHECK),
    )
