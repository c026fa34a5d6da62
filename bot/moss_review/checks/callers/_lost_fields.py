"""The names that a change took from models, and what became of each."""

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.classes import attribute
from moss_review.frameworks.support.fields import FieldName, Model
from moss_review.model.facts import Kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase


class FieldLoss(Struct, frozen=True):
    symbol: str
    cause: str
    evidence: list[Evidence]
    successor: str = ""
    """The name that certainly takes its place."""


def lost_names(review: Review) -> dict[str, list[FieldName]]:
    """Some may live on in a base or on the far side of another relation, so each use is still to be judged."""
    lost: dict[str, list[FieldName]] = {}
    for cls in _changed_classes(review):
        now = review.in_head(cls)
        kept = {(each.name, each.role) for each in _all_names(review.head, now)} if now else set()
        for field in _all_names(review.base, cls):
            if (field.name, field.role) not in kept and field.name.isidentifier():
                lost.setdefault(field.name, []).append(field)
    for change in review.changes:
        old = None if change.is_verbatim else change.old
        # A method can be listed too, as an admin's column or a serializer's field.
        if not old or not old.is_member or old.file.language != "python" or change.kind not in ("removed", "moved"):
            continue
        if old.name in review.base.derived(Knowledge).words(old):
            lost.setdefault(old.name, [])
    return lost


def _changed_classes(review: Review) -> list[Symbol]:
    edits = [change for change in review.changes if change.kind != "cosmetic" and not change.is_verbatim]
    changed = [change.old for change in edits if change.old]
    around = [cls for old in changed if not old.is_callable for cls in (old, *old.enclosing())]
    return [cls for cls in dict.fromkeys(around) if cls.kind is Kind.CLASS and cls.file.language == "python"]


def _all_names(side: Codebase, cls: Symbol) -> list[FieldName]:
    return [each for base in side.inheritance.own_ancestors(cls) for each in side.derived(Knowledge).fields_of(base)]


def former_field(review: Review, owner: Model, name: str) -> FieldName | None:
    """What a class of head had under a name in base."""
    before = review.in_base(owner) if isinstance(owner, Symbol) else owner
    if before is None:
        return None
    if field := review.base.derived(Knowledge).field_named(before, name):
        return field
    member = attribute(review.base, before, name) if isinstance(before, Symbol) else None
    return FieldName(name, member, "member") if member else None


def fate_of(review: Review, former: FieldName) -> FieldLoss:
    old = former.symbol
    is_own_name = former.name == old.name
    subject = code(old.qualified) if is_own_name else f"{code(former.name)}, from {code(old.qualified)},"
    evidence = [Evidence(old.path, old.line, "it was declared here", review.base.id)]
    now = review.in_head(old) or renamed_field(review, old)
    names = review.head.derived(Knowledge).fields_of(now.parent) if now and now.parent else []
    successors = [each.name for each in names if each.symbol is now and each.role == former.role]
    if now and former.role == "member":
        successors = [now.name]
    if now and successors and successors[0] != former.name and successors[0].isidentifier():
        evidence.append(Evidence(now.path, now.line, "it is here now"))
        # Its other names follow from the field's own, and are one cause with it.
        is_field_renamed = now.name != old.name
        cause = (
            f"{code(old.qualified)} was renamed to {code(now.name)}"
            if is_field_renamed
            else f"{subject} was renamed to {code(successors[0])}"
        )
        return FieldLoss(old.qualified, cause, evidence, successors[0])
    if now:
        fate = "is no longer a field" if is_own_name and now.parent is review.in_head(old.parent or old) else "is gone"
        return FieldLoss(
            old.qualified, f"{subject} {fate}", [*evidence, Evidence(now.path, now.line, "it is here now")]
        )
    return FieldLoss(old.qualified, f"{code(old.qualified)} was removed", evidence)


def renamed_field(review: Review, old: Symbol) -> Symbol | None:
    """The new field of the same class that a migration renames it to, or that alone has the same definition."""
    cls = review.in_head(old.parent) if old.parent else None
    if cls is None or old.kind is not Kind.FIELD:
        return None
    changes = [(change.symbol, change.kind) for change in review.changes if change.symbol.kind is Kind.FIELD]
    added = [symbol for symbol, kind in changes if kind == "added" and symbol.parent is cls]
    removed = [symbol for symbol, kind in changes if kind == "removed" and symbol.parent is old.parent]
    paths = [file.new_path for file in review.files if file.new_path and not file.old_path] if added else []
    operations = [each for path in paths for each in review.head.derived(Knowledge).operations(path) or ()]
    renames = {each.names[1:] for each in operations if each.action == "rename column"}
    if told := [symbol for symbol in added if (old.name, symbol.name) in renames]:
        return told[0]
    if any(each.action == "drop column" and each.names[1] == old.name for each in operations):
        return None
    definition = _definition(review.base, old)
    twins = [symbol for symbol in added if _definition(review.head, symbol) == definition]
    is_unique = len(twins) == 1 and sum(_definition(review.base, each) == definition for each in removed) == 1
    return twins[0] if is_unique and abs(review.line_in_head(old.path, old.line) - twins[0].line) <= 1 else None


def _definition(side: Codebase, field: Symbol) -> str:
    """All that follows its name, whatever the layout."""
    text = "".join(side.lines(field.path)[field.line - 1 : field.definition.end_line])
    return "".join(text.split()).removeprefix(field.name).replace(",)", ")")
