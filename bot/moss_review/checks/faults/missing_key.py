from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import edited_files
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Text
from moss_review.model.report import Severity
from moss_review.model.symbols import Symbol
from moss_review.model.values import External

ENUMS = [External(f"enum.{name}") for name in ("Enum", "IntEnum", "StrEnum")] + [
    External(f"django.db.models.{name}") for name in ("TextChoices", "IntegerChoices")
]


@rule("missing-key", Severity.CRITICAL, on_merge=True)
def missing_key(review: Review) -> Iterator[Claim]:
    """A dictionary lacks a key that other code looks up in it.

    The change renamed or removed the key in the function or constant that makes the dictionary. That is critical, or
    a warning if the reader uses `get` and so quietly gets nothing. It is also a warning if an enum gains a member
    that a table lacks, where the table had every member and is indexed.

    It judges only dictionaries whose keys are all written out and that nothing else can add to. It follows one into
    a local variable, and from there into one function that it is passed to.
    """
    files = set(edited_files(review))
    changes = [change for change in review.changes if change.new and change.new.file in files]
    for change in changes:
        old, new = change.old, change.new
        is_maker = change.body_changed and change.symbol.kind not in (Kind.CLASS, Kind.MODULE)
        if old and new and is_maker and _lost_a_string(review, old):
            from moss_review.checks.faults._keys import reads_of_lost_keys

            yield from reads_of_lost_keys(review, old, new)
    added = [change.symbol for change in changes if not change.old and change.symbol.kind is Kind.FIELD]
    for cls in dict.fromkeys(field.parent for field in added):
        if cls and (former := review.in_base(cls)) and _is_enum(review, cls):
            from moss_review.checks.faults._keys import incomplete_tables

            yield from incomplete_tables(review, former, cls)


def _lost_a_string(review: Review, old: Symbol) -> bool:
    lines = review.removed_lines(old.path).intersection(old.lines)
    has_keywords = any(old.file.name_of(call.target) == "dict" for _, call in old.file.calls(old)) if lines else False
    return has_keywords or bool(old.file.each_on(Text, lines))


def _is_enum(review: Review, cls: Symbol) -> bool:
    return any(base in ENUMS for base in review.head.resolver(cls.file).ancestors(cls))
