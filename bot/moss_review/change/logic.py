"""The changed code that deserves a test, and how much."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import Aspect, comparison, differences
from moss_review.change.essence import Essence
from moss_review.change.left_out import is_left_out
from moss_review.change.review import Review
from moss_review.frameworks.registry import runner_of
from moss_review.model.facts import Trait
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form
from moss_review.resolve.codebase import Codebase

LOGIC = (Form.IF, Form.TERNARY, Form.LOOP, Form.TRY, Form.BINARY, Form.UNARY, Form.CALL, Form.LAMBDA)
SWEEP = 20
"""A change that edits this many functions, and the decisions of few, is tidying up."""


class Logic(Struct, frozen=True):
    """A function that is new, or whose essence changed. `essence.py` has the terms."""

    change: ChangedSymbol
    weight: int
    """How many decisions the change wrote. To alter one counts two more, since old calls get other results."""
    alters_result: bool = False
    """Whether it changed what a `return` says."""
    size: int = 0
    """How many tokens the essence of a new function has, unless it draws markup or was taken out of another."""

    @property
    def symbol(self) -> Symbol:
        return self.change.symbol


def is_product(code: Codebase, path: str) -> bool:
    """Nobody expects tests of tests, examples, build scripts or generated code."""
    is_aside = is_kind(path, PathKind.SIDE_CODE | PathKind.TOOLING | PathKind.MIGRATION)
    return not (code.is_test(path) or is_aside or code.is_generated(path))


def has_logic(code: Codebase, function: Symbol) -> bool:
    """Whether it does more than to hand back, store or raise a value."""
    if not function.is_callable or function.has(Trait.STUB, Trait.OVERLOAD):
        return False
    statements = [
        statement
        for twin in function.file.named.get(function.qualified, [function])
        for statement in code.syntax(twin).body.children
        if statement.form != Form.RAISE
    ]
    return any(
        node.form in LOGIC or node.form.startswith(("for", "match", "switch", "subscript"))
        for statement in statements
        for node in statement.walk()
    )


def changes_behaviour(review: Review, change: ChangedSymbol) -> bool:
    """Declared types and the wording of messages do not count."""
    return bool(change.new) and (
        not change.old or any(each.aspect < Aspect.TYPE for each in differences(review, change))
    )


def only_renames_parameters(change: ChangedSymbol) -> bool:
    old, new = change.old, change.new
    if not old or not new or change.body_changed:
        return False
    before, after = old.definition.parameters, new.definition.parameters
    is_renamed = [each.name for each in before] != [each.name for each in after]
    return is_renamed and [(each.passing, each.optional) for each in before] == [
        (each.passing, each.optional) for each in after
    ]


def essences(review: Review, change: ChangedSymbol, defaults: dict[str, str] | None = None) -> tuple[Essence, Essence]:
    """Of an edited function's two versions, made alike where only names differ. `defaults` stand for new parameters."""
    old, new = change.old or change.symbol, change.symbol
    compared = comparison(review, change)
    before, after = dict(compared.alignment.renames if compared else {}), dict(defaults or {})
    for one, other in zip(old.definition.parameters, new.definition.parameters, strict=False):
        # A destructured parameter has no name, and `size` in its place is the other version's `job.size`.
        if one.name.isidentifier() and not other.name.isidentifier():
            before[one.name] = ""
        elif other.name.isidentifier() and not one.name.isidentifier():
            after[other.name] = ""
    return Essence(review.base, old, before), Essence(review.head, new, after)


def changed_logic(review: Review) -> list[Logic]:
    """The weightiest first."""
    head = review.head
    found: list[Logic] = []
    for change in review.changes:
        function = change.symbol
        if not function.is_callable or function.is_test_only or not is_product(head, function.path):
            continue
        if function.has(Trait.STUB, Trait.ABSTRACT) or runner_of(function.file.language).serves_tests(function.file):
            continue
        if not changes_behaviour(review, change) or only_renames_parameters(change):
            continue
        if not has_logic(head, function) and not (change.old and has_logic(review.base, change.old)):
            continue
        logic = _edited(review, change) if change.old else _added(review, change)
        if logic and not is_left_out(head, function):
            found.append(logic)
    return sorted(found, key=lambda logic: -logic.weight)


def outermost(found: list[Logic]) -> list[Logic]:
    """A function speaks for those inside it, and bears their weight."""
    by_symbol = {logic.symbol: logic for logic in found}
    weights: dict[Symbol, int] = {}
    for logic in found:
        outer = [each for each in (logic.symbol, *logic.symbol.enclosing()) if each in by_symbol][-1]
        weights[outer] = weights.get(outer, 0) + logic.weight
    merged = [replace(by_symbol[symbol], weight=weight) for symbol, weight in weights.items()]
    return sorted(merged, key=lambda logic: -logic.weight)


def is_sweep(review: Review) -> bool:
    """Whether the change makes small edits all over, as a linter or a move to another library does."""
    edited = [change for change in review.changes if change.body_changed and change.symbol.is_callable]
    edited = [change for change in edited if not review.head.is_test_code(change.symbol)]
    deciding = [logic for logic in review.derived(changed_logic) if logic.weight]
    return len(edited) >= max(SWEEP, 3 * len(deciding))


def _added(review: Review, change: ChangedSymbol) -> Logic | None:
    essence = Essence(review.head, change.symbol)
    if not essence.tokens:
        return None
    decisions = essence.decisions
    if decisions and not decisions - _given_up(review, change.symbol.path):
        return Logic(change, 0)
    has_markup = any(node.form.startswith("jsx_") for node in review.head.syntax(change.symbol).body.walk())
    return Logic(change, decisions.total(), size=0 if has_markup else len(essence.tokens))


def _given_up(review: Review, path: str) -> Counter[str]:
    """The decisions that the old functions of a file lost."""
    known = review.derived(_given_up_by_path)
    if path not in known:
        known[path] = Counter()
        for change in review.changes:
            if change.symbol.path == path and change.old and change.old.is_callable and change.kind != "cosmetic":
                kept = Essence(review.head, change.new).decisions if change.new else Counter()
                known[path] += Essence(review.base, change.old).decisions - kept
    return known[path]


def _given_up_by_path(review: Review) -> dict[str, Counter[str]]:
    return {}


def _edited(review: Review, change: ChangedSymbol) -> Logic | None:
    old, new = essences(review, change)
    aspects = {each.aspect for each in differences(review, change)}
    if old.tokens == new.tokens:
        return Logic(change, 1) if Aspect.DEFAULT in aspects else None
    gained, lost = new.decisions - old.decisions, old.decisions - new.decisions
    # `len(rows) == 0` for `not rows` is another spelling. `> 50` for `>= 50` is another rule.
    is_altered = bool(gained.keys() - {"flag"} and lost.keys() - {"flag"}) or Aspect.OPERATOR in aspects
    is_altered |= Aspect.GUARD_REMOVED in aspects and bool(lost)
    return Logic(change, gained.total() + 2 * is_altered, old.results != new.results)
