from collections import Counter
from collections.abc import Iterator

from moss_review.change.drift import Aspect, Comparison, comparison
from moss_review.change.drift.steps import Step, steps_of
from moss_review.change.review import Review
from moss_review.change.similarity import Copy, is_product_function, likeness, masks, near_copies, outline, tokens
from moss_review.checks.rule import rule
from moss_review.index.budget import Budget
from moss_review.model.claims import Claim
from moss_review.model.facts import Member, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, Instance
from moss_review.resolve.codebase import Codebase

LEAST_TOKENS = 20
LEAST_STEPS = 3
LEAST_LIKENESS = 0.75
LIKENESS_FOR_ADDITIONS = 0.9
CLOSE_LIKENESS = 0.95
LARGEST_FIX = 4
MOST_TWINS = 3
"""A shape that more functions share is an idiom, and each use of it is free to differ."""
MOST_SEARCHES = 20
SEARCH_BYTES = 300_000
NO_FIX = (Aspect.TYPE, Aspect.WORDING, Aspect.ORDER, Aspect.DECLARATION)
REDESIGN = (Aspect.PARAMETER, Aspect.REWRITE, Aspect.EXTRACTION)


@rule("twin-not-updated", Severity.SUGGESTION)
def twin_not_updated(review: Review) -> Iterator[Claim]:
    """One of two near-copies got a small fix, and the other still holds the statements that it replaced.

    What was wrong in one copy is usually wrong in the other. By default it speaks where the two had all but the same
    shape. Looser copies, and an edit that starts to use something the change brings, are reported only if `levels`
    or `--only` names this rule.

    It stays quiet for a new signature, a large edit, a new wording, short functions and tests, and where the
    change edits the twin's body too. It cannot tell when two copies are meant to part ways.
    """
    budget, claims = Budget(SEARCH_BYTES), dict[Symbol, Claim]()
    fixes = [fix for change in review.changes if (fix := comparison(review, change)) and _is_fix(review, fix)]
    for fix in fixes[:MOST_SEARCHES]:
        replaced = [*fix.alignment.edited, *fix.alignment.removed]
        copies = near_copies(review.base, fix.old, LEAST_LIKENESS if replaced else LIKENESS_FOR_ADDITIONS, budget)
        for copy in copies if len(copies) <= MOST_TWINS else ():
            twin = review.in_head(copy.symbol)
            change = review.change_of(copy.symbol)
            is_left_alone = not (change and change.body_changed)
            if (
                twin
                and is_left_alone
                and _could_take(review, fix, twin)
                and (line := _unfixed_line(review, fix, replaced, twin))
            ):
                claims.setdefault(twin, _claim(fix, twin, line, _carries_over(review, fix, copy)))
    yield from claims.values()


def _carries_over(review: Review, fix: Comparison, copy: Copy) -> bool:
    """Copies that already differ in what they do often have their reasons."""
    shapes = [outline(review.base, symbol) for symbol in (fix.old, copy.symbol)]
    is_close = copy.likeness >= CLOSE_LIKENESS or likeness(*shapes) >= CLOSE_LIKENESS
    # An edit that switches to something which the change brings is a new feature of one copy, not a fix.
    brought = {change.symbol.name for change in review.changes if not change.old or change.moved}
    before, after = ({reference.name for _, reference in each.file.references(each)} for each in (fix.old, fix.new))
    is_feature = bool(brought & (after - before))
    return is_close and not is_feature


def _is_fix(review: Review, fix: Comparison) -> bool:
    if not is_product_function(review.head, fix.new) or fix.old.has(Trait.CONSTRUCTOR):
        return False
    aspects = {each.aspect for each in fix.differences}.difference(NO_FIX)
    alignment = fix.alignment
    return (
        bool(aspects)
        and aspects.isdisjoint(REDESIGN)
        and len(fix.old.definition.parameters) == len(fix.new.definition.parameters)
        and 0 < fix.changed_steps <= LARGEST_FIX
        and bool(alignment.edited or alignment.removed or Aspect.GUARD_ADDED in aspects)
        and len(alignment.old) >= LEAST_STEPS
        and len(tokens(review.base, fix.old)) >= LEAST_TOKENS
    )


def _could_take(review: Review, fix: Comparison, twin: Symbol) -> bool:
    """A fix that leans on a member of its own class does not carry over to a class without it."""
    resolver = review.head.resolver(twin.file)
    owner = resolver.language.types.owner_of(resolver, twin)
    needed = _own_members(review.head, fix.new) - _own_members(review.base, fix.old)
    return all(owner and resolver.member((Instance(owner),), name).symbols for _, name in needed)


def _own_members(side: Codebase, method: Symbol) -> set[tuple[str, str]]:
    """Each with the name through which it is reached."""
    file, resolver = method.file, side.resolver(method.file)
    owner = resolver.language.types.owner_of(resolver, method)
    return {
        (file.name_of(reference.owner), reference.name)
        for _, reference in file.references(method)
        if isinstance(reference, Member)
        if any(
            isinstance(each, Instance | Class) and each.symbol is owner
            for each in resolver.values(file, reference.owner)
        )
    }


def _unfixed_line(review: Review, fix: Comparison, replaced: list[Step], twin: Symbol) -> int | None:
    """Where the twin holds what the fix replaced, provided that it holds all of that and not the fix."""
    steps, alignment = steps_of(review.head, twin), fix.alignment
    old_names, new_names, twin_names = masks(fix.old), masks(fix.new), masks(twin)
    keys = [step.key(twin_names) for step in steps]
    before = Counter(step.key(old_names) for step in alignment.old)
    brought = [step.key(new_names) for step in alignment.added + [alignment.became[old] for old in alignment.edited]]
    lost = [step.key(old_names) for step in replaced]
    if any(keys.count(key) < before[key] for key in lost) or any(key in keys and key not in before for key in brought):
        return None
    return steps[keys.index(lost[0])].node.line if lost else twin.line


def _claim(fix: Comparison, twin: Symbol, line: int, carries_over: bool) -> Claim:
    difference = next(each for each in fix.differences if each.aspect not in NO_FIX)
    name, fixed = (
        code(twin.qualified),
        code(fix.new.address if twin.qualified == fix.new.qualified else fix.new.qualified),
    )
    return Claim(
        Place(twin.path, line, line),
        twin.qualified,
        f"{name} is a near-copy of {fixed}, but did not get its change: {difference.text}.",
        [Evidence(fix.new.path, difference.new.line if difference.new else fix.new.line, "the copy that was changed")],
        on_request=not carries_over,
        remedy="Make the same change here, or let the two share their code.",
    )
