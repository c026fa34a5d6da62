"""Finds a key that is read from an object which lacks it.

A *record* is an object whose keys are all written out: a constant, a part of one, or what a function returns.

    export const PLANS = { free: { seats: 1 } }      # has the key paths ("free",) and ("free", "seats")

A read is reported if the change took that very path out of the record, or if the read is new and one slip from a key.
"""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.faults._javascript.callees import function_called, origin, users_of
from moss_review.checks.faults._javascript.members import fails_at_once, is_ever_written
from moss_review.checks.faults._javascript.scripts import changed_products, changed_scripts, is_told, new_faults
from moss_review.languages.javascript.hooks import OBJECT_MEMBERS
from moss_review.model.claims import Claim
from moss_review.model.facts import (
    MODULE,
    OPAQUE,
    Call,
    Collection,
    Defined,
    Derivation,
    Derived,
    Either,
    ExprId,
    Kind,
    Literal,
    Member,
    Name,
    Role,
    Shape,
    Text,
    Trait,
    Typed,
)
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import roles_of

DEEPEST = 9
INHERENT = OBJECT_MEMBERS - {"name", "length"} | {"then", "catch", "finally"}
KeyPath = tuple[str, ...]


class Record(Struct, frozen=True):
    entries: dict[str, tuple[SourceFile, ExprId]]
    holder: Symbol
    """The constant, function or module that writes it out."""
    path: KeyPath = ()
    is_typed: bool = False
    """Whether it has a declared type, which may allow keys that it lacks."""


def record_of(code: Codebase, file: SourceFile, expr: ExprId, depth: int = DEEPEST) -> Record | None:
    if depth <= 0:
        return None
    file, expr = origin(code, file, expr)
    match found := file[expr]:
        case Collection(Shape.OBJECT):
            return _literal(code, file, expr, found, depth)
        case Defined(index) if file.symbols[index].kind is Kind.CONSTANT and not file.symbols[index].has(Trait.OPEN):
            bindings = file.symbols[index].definition.bindings
            return Record({key: (file, each[-1].value) for key, each in bindings.items()}, file.symbols[index])
        case Typed(_, value):
            inner = record_of(code, file, value, depth - 1)
            return inner and Record(inner.entries, inner.holder, inner.path, is_typed=True)
        case Derived(Derivation.AWAITED, source):
            return record_of(code, file, source, depth - 1)
        case Either(options):
            return _any_of(code, file, options, depth)
        case Member():
            outer = record_of(code, file, found.owner, depth - 1)
            return _part(code, outer, found.name, depth - 1) if outer else None
        case Call(arguments=[frozen]) if file.name_of(expr) == "freeze":
            return record_of(code, file, frozen, depth - 1)
        case Call():
            function = function_called(code, file, found)
            return _returned(code, function, depth - 1) if function else None
    return None


def _literal(code: Codebase, file: SourceFile, expr: ExprId, literal: Collection, depth: int) -> Record | None:
    entries: dict[str, tuple[SourceFile, ExprId]] = {}
    for key, item in zip(literal.keys, literal.items, strict=True):
        name, value = file[key], file[item]
        if isinstance(name, Text):
            entries[name.value] = file, item
        elif isinstance(value, Derived) and not key and (spread := record_of(code, file, value.source, depth - 1)):
            entries |= spread.entries
        else:
            return None
    holders = [each for each in file.symbols if expr in each.expressions and each.kind is not Kind.LAMBDA]
    return Record(entries, holders[-1] if holders else file.module)


def _any_of(code: Codebase, file: SourceFile, options: list[ExprId], depth: int) -> Record | None:
    """It has each key that any of them has."""
    objects = [each for each in options if not isinstance(file[each], Literal)]
    records = [record for each in objects if (record := record_of(code, file, each, depth - 1))]
    if not records or len(records) < len(objects):
        return None
    # What a key holds is known only if one option has it.
    entries: dict[str, tuple[SourceFile, ExprId]] = {}
    for record in records:
        entries |= {key: (file, OPAQUE) if key in entries else value for key, value in record.entries.items()}
    return Record(entries, records[0].holder, records[0].path, any(each.is_typed for each in records))


def _returned(code: Codebase, function: Symbol, depth: int) -> Record | None:
    if function.has(Trait.GENERATOR) or function.definition.decorators:
        return None
    record = _any_of(code, function.file, function.definition.results, depth)
    return record and Record(record.entries, function, (), record.is_typed or bool(function.definition.annotation))


def _part(code: Codebase, outer: Record, key: str, depth: int) -> Record | None:
    inner = record_of(code, *outer.entries[key], depth) if key in outer.entries else None
    return inner and Record(inner.entries, outer.holder, (*outer.path, key), outer.is_typed or inner.is_typed)


def _held_by(code: Codebase, symbol: Symbol) -> Record | None:
    if symbol.is_callable:
        return _returned(code, symbol, DEEPEST)
    scope, name = (symbol.parent, symbol.name) if symbol.parent else (symbol, "default")
    bindings = scope.definition.bindings.get(name, [])
    return record_of(code, symbol.file, bindings[0].value) if len(bindings) == 1 else None


def _lost_paths(review: Review, old: Record | None, new: Record | None) -> Iterator[KeyPath]:
    if not old or not new or len(old.path) >= DEEPEST:
        return
    for key in old.entries:
        if key not in new.entries:
            yield (*old.path, key)
        elif before := _part(review.base, old, key, 2):
            yield from _lost_paths(review, before, _part(review.head, new, key, 2))


def missing_keys(review: Review) -> Iterator[Claim]:
    yield from _reads_of_lost_keys(review)

    def find(code: Codebase, file: SourceFile) -> Iterator[Claim]:
        lines = review.added_lines(file.path) if code is review.head else review.removed_lines(file.path)
        for expr, read in file.each_on(Member, lines):
            record = _lacking(code, file, read)
            meant = meant_name(read.name, record.entries) if record and not record.is_typed else ""
            if not record or not meant or _may_grow(record) or is_ever_written(code, read.name):
                continue
            if not is_told(review, Place.at(file, read), quoted(read.name)) and not _had(review, record, read.name):
                yield _claim(code, file, expr, read, record, "has no key", meant)

    yield from new_faults(review, changed_products(review), find)


def _had(review: Review, record: Record, key: str) -> bool:
    return (*record.path, key) in review.derived(_losses).get(record.holder, ())


def _losses(review: Review) -> dict[Symbol, set[KeyPath]]:
    losses = {}
    for file in changed_scripts(review):
        for new in file.symbols:
            old = review.in_base(new) if new.kind not in (Kind.CLASS, Kind.LAMBDA, Kind.FIELD) else None
            if old and not review.removed_lines(old.path).isdisjoint(old.lines) and (was := _held_by(review.base, old)):
                losses[new] = set(_lost_paths(review, was, _held_by(review.head, new)))
    return losses


def _reads_of_lost_keys(review: Review) -> Iterator[Claim]:
    head = review.head
    for holder, paths in review.derived(_losses).items():
        keys = sorted({path[-1] for path in paths})
        for file in dict.fromkeys(users_of(head, holder) if keys else ()):
            reads = [(at, each) for key in keys for at, each in file.references_to(key) if isinstance(each, Member)]
            for expr, read in reads:
                record = _lacking(head, file, read)
                if not record or record.holder is not holder or (*record.path, read.name) not in paths:
                    continue
                # Where the author wrote this read too, and tests it, the key is meant to be optional.
                is_meant = review.edits(file.path, read) and (record.is_typed or read.role is Role.TESTED)
                if is_meant or is_told(review, Place.at(file, read), quoted(read.name)) or _is_unused(file, expr, read):
                    continue
                if not (_may_grow(record) or any(_is_written_in(each, read.name) for each in (file, holder.file))):
                    yield _claim(head, file, expr, read, record, "no longer has the key", "")


def _is_written_in(file: SourceFile, name: str) -> bool:
    return any(isinstance(each, Member) and each.role is Role.WRITTEN for _, each in file.references_to(name))


def _is_unused(file: SourceFile, expr: ExprId, read: Member) -> bool:
    """As a name in a destructuring may be. A module's variable may have users elsewhere."""
    return read.scope != MODULE and not roles_of(file, expr)


def _lacking(code: Codebase, file: SourceFile, read: Member) -> Record | None:
    if read.role in (Role.WRITTEN, Role.PROBED, Role.TYPE) or read.name in INHERENT:
        return None
    record = record_of(code, file, read.owner)
    return record if record and record.entries and read.name not in record.entries else None


def _may_grow(record: Record) -> bool:
    """Whether its own file may add keys that it does not spell, by `Object.assign` or under a computed name."""
    holder, file = record.holder, record.holder.file
    variables = list(holder.definition.bindings) if holder.is_callable else [holder.name]
    returned = {file.name_of(each) for each in holder.definition.results}
    for name in (each for each in variables if not holder.is_callable or each in returned):
        for _, use in file.references_to(name):
            is_filled = use.role is Role.ARGUMENT and file.name_of(use.context) not in ("keys", "values", "entries")
            if is_filled or (use.role is Role.INDEXED and not name.isupper()):
                return True
    return False


def _claim(
    code: Codebase, file: SourceFile, expr: ExprId, read: Member, record: Record, fate: str, meant: str
) -> Claim:
    holder, place = record.holder, Place.at(file, read)
    name = holder.name if holder.parent else holder.path
    subject = f"The result of {quoted(name)}" if holder.is_callable else quoted(".".join((name, *record.path)))
    if meant and isinstance(owner := file[read.owner], Name):
        subject = quoted(owner.name)
    fails = fails_at_once(code, file, expr)
    cause = f"{subject} {fate} {quoted(read.name)}"
    return Claim(
        place,
        read.name,
        f"{cause}, so this {'throws' if fails else 'gets `undefined`'}.{did_you_mean(meant)}",
        [Evidence(holder.path, holder.line, "its keys are written here")],
        cause,
        fix=renaming(code, place, read.name, meant, after="."),
        confidence=Confidence.CERTAIN if fails and not meant else Confidence.LIKELY,
        fault=f"undefined:{read.name}",
    )
