"""The changed code that deserves a test."""

from moss_review.change.changes import ChangedSymbol
from moss_review.change.drift import Aspect, differences
from moss_review.change.review import Review
from moss_review.model.facts import Trait
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form
from moss_review.resolve.codebase import Codebase

LOGIC = (Form.IF, Form.TERNARY, Form.LOOP, Form.TRY, Form.BINARY, Form.UNARY, Form.CALL, Form.LAMBDA)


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


def changed_logic(review: Review) -> list[ChangedSymbol]:
    head = review.head
    return [
        change
        for change in review.changes
        if change.symbol.is_callable
        and is_product(head, change.symbol.path)
        and not change.symbol.is_test_only
        and changes_behaviour(review, change)
        and not only_renames_parameters(change)
        and (has_logic(head, change.symbol) or (change.old and has_logic(review.base, change.old)))
    ]
