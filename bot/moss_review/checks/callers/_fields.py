"""Judges the uses of fields: the keywords and strings that plug-ins read, and the attributes of instances."""

import re
from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.checks.callers import _absence as absence
from moss_review.checks.callers._lost_fields import FieldLoss, fate_of, former_field, lost_names
from moss_review.checks.callers._reshaped import expects
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.classes import (
    attribute,
    is_set_by_constructor,
    library_bases,
    python_files,
)
from moss_review.frameworks.support.fields import FieldUse, Model
from moss_review.frameworks.support.names import calls_named
from moss_review.model.claims import Claim
from moss_review.model.facts import ExprId, Kind, Member, Role, Text
from moss_review.model.links import Certainty, Place
from moss_review.model.prose import code, nearest
from moss_review.model.report import Confidence, Fix, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, External, Instance
from moss_review.resolve.codebase import Codebase

ERRORS = frozenset("FieldError FieldDoesNotExist InvalidRequestError ValidationError TypeError AttributeError".split())
"""Code that catches one of these expects that the name may be wrong."""


class Stray(Struct, frozen=True):
    """A use that no model of its query has a field for."""

    use: FieldUse
    name: str
    place: Place


class FieldChange:
    def __init__(self, review: Review) -> None:
        self._review, self._head = review, review.head.derived(Knowledge)
        self._lost = lost_names(review)
        self._unique: dict[str, bool] = {}

    def claims(self) -> Iterator[Claim]:
        review = self._review
        holding = review.head.load(
            dict.fromkeys(path for name in self._lost for path in python_files(review.head, name))
        )
        edited = [new for _, _, new in review.sources if new and review.added_lines(new.path)]
        uses = [
            use
            for file in dict.fromkeys([*holding, *edited])
            for use in self._head.field_uses_near(file, self._lost, review.rewritten_lines(file))
        ]
        strays = [each for each in _strays(review.head, uses) if self._is_at_stake(each)]
        for stray in introduced(review, strays, self._strays_in_base, lambda each: Occurrence(each.name, each.place)):
            if claim := self._of_stray(stray):
                yield claim
        for use in uses:
            if not use.readings and (claim := self._of_unknown_model(use)):
                yield claim
        for file in holding:
            for name in (name for name, fields in self._lost.items() if fields):
                for index, reference in file.references_to(name):
                    if isinstance(reference, Member) and (claim := self._of_attribute(file, index, reference)):
                        yield claim

    def _is_at_stake(self, stray: Stray) -> bool:
        return stray.name in self._lost or stray.place.line in self._review.added_lines(stray.place.path)

    def _strays_in_base(self, paths: list[str]) -> list[Stray]:
        base = self._review.base
        return _strays(
            base, [use for file in base.load(paths) for use in base.derived(Knowledge).field_uses(file.module)]
        )

    # Keywords and strings

    def _of_stray(self, stray: Stray) -> Claim | None:
        use, name, manner = stray.use, stray.name, stray.use.manner
        owners = [owner for reading in use.readings for owner in reading.owners]
        severity = Severity.WARNING if manner.consequence else Severity.CRITICAL
        if all(reading.meant for reading in use.readings):
            return self._of_lookup(stray, severity)
        formers = [former for owner in owners if (former := former_field(self._review, owner, name))]
        if formers and name in self._lost:
            if any(map(self._gained_a_library_base, owners)):
                return None
            fate = fate_of(self._review, formers[0])
            return self._loss(
                stray.place, name, fate, f"{manner.user} still names it. {manner.consequence}", severity, use
            )
        if manner.completeness > Certainty.LIKELY or not all(reading.is_absent for reading in use.readings):
            return None
        model = owners[0]
        cause = f"{code(model.name)} has no field {code(name)}"
        hint = nearest(name, self._names_of(model))
        return Claim(
            stray.place,
            name,
            f"{cause}, but {manner.user} names it. {manner.consequence}".rstrip() + hint,
            cause=cause,
            severity=severity,
            confidence=None if manner.completeness is Certainty.CERTAIN else Confidence.LIKELY,
            fault=f"key:{name}",
        )

    def _of_lookup(self, stray: Stray, severity: Severity) -> Claim | None:
        use, reading = stray.use, stray.use.readings[0]
        if use.manner.completeness > Certainty.LIKELY:
            return None
        cause = f"{code(reading.found[-1].qualified)} has no lookup {code(stray.name)}"
        message = f"{cause}, but {use.manner.user} names it. Did you mean {code(reading.meant)}?"
        return Claim(stray.place, stray.name, message, cause=cause, severity=severity, fault=f"key:{stray.name}")

    def _names_of(self, model: Model) -> list[str]:
        family = self._review.head.inheritance.own_ancestors(model) if isinstance(model, Symbol) else []
        return [each.name for cls in family for each in self._head.fields_of(cls) if each.role == "field"]

    def _gained_a_library_base(self, owner: Model) -> bool:
        """The field may come from there now."""
        before = self._review.in_base(owner) if isinstance(owner, Symbol) else None
        if not isinstance(owner, Symbol) or before is None:
            return False
        return not set(library_bases(self._review.head, owner)) <= set(library_bases(self._review.base, before))

    def _of_unknown_model(self, use: FieldUse) -> Claim | None:
        for name in _names_in(use.spelling):
            if self._lost.get(name) and self._is_unique(name) and not expects(use.file, use.expr, ERRORS):
                place = _place(self._review.head, use)
                fate = fate_of(self._review, self._lost[name][0])
                ending = f"{use.manner.user} still names it. No other model here has that name."
                return self._loss(place, name, fate, ending, Severity.WARNING, use)
        return None

    def _is_unique(self, name: str) -> bool:
        if name not in self._unique:
            self._unique[name] = not self._is_declared_anywhere(name)
        return self._unique[name]

    def _is_declared_anywhere(self, name: str) -> bool:
        """Whether a class still has a field of this name, or a call may add one, as `annotate` does."""
        # The far side of a relation goes by the name of a class in lower case, which no search finds.
        if any(each.role not in ("field", "id") for each in self._lost[name]):
            return True
        head = self._review.head
        for file in head.load(sorted({*python_files(head, name), *python_files(head, name.removesuffix("_id"))})):
            classes = [cls for cls in file.symbols if cls.kind is Kind.CLASS]
            if any(each.name == name for cls in classes for each in self._head.fields_of(cls)):
                return True
            if any(name in call.keywords for _, call in calls_named(file, "annotate", "alias", "values")):
                return True
        return False

    # Attributes

    def _of_attribute(self, file: SourceFile, index: ExprId, member: Member) -> Claim | None:
        review, name = self._review, member.name
        models = models_before_dot(review.head, file, member)
        formers = [former_field(review, model, name) for model in models]
        if not formers or not all(former and former.role != "member" for former in formers):
            return None
        if any(self._may_still_have(model, name) for model in models):
            return None
        former = formers[0]
        assert former
        fate, place = fate_of(review, former), Place(file.path, member.end_line, member.end_line)
        writes = [
            at for at, each in file.references_to(name) if each.role is Role.WRITTEN and each.scope == member.scope
        ]
        if member.role is Role.WRITTEN:
            # A new assignment is meant to make a plain attribute.
            is_old = member.end_line not in review.added_lines(file.path)
            ending = "this still assigns to it. The value is no longer stored."
            return self._loss(place, name, fate, ending, Severity.WARNING) if is_old else None
        if any(at < index for at in writes) or absence.is_expected(review.head, file, index, member):
            return None
        if self._is_newly_assigned(name):
            return None
        return self._loss(place, name, fate, "this still uses it.", Severity.CRITICAL)

    def _may_still_have(self, model: Model, name: str) -> bool:
        head = self._review.head
        if self._head.field_named(model, name) or self._gained_a_library_base(model):
            return True
        if not isinstance(model, Symbol):
            return False
        if attribute(head, model, name) or is_set_by_constructor(head, model, name) or self._head.may_gain(model, name):
            return True
        heirs = head.inheritance.subclasses(model)
        return bool(attribute(head, model, "__getattr__")) or any(attribute(head, heir, name) for heir in heirs)

    def _is_newly_assigned(self, name: str) -> bool:
        return any(
            each.role is Role.WRITTEN and self._review.edits(new.path, each)
            for _, _, new in self._review.sources
            if new
            for _, each in new.references_to(name)
        )

    def _loss(
        self, place: Place, name: str, fate: FieldLoss, ending: str, severity: Severity, use: FieldUse | None = None
    ) -> Claim:
        line = self._review.head.lines(place.path)[place.line - 1]
        spelling = use.spelling if use else name
        mended = re.sub(rf"(?:(?<=__)|\b){re.escape(name)}(?=__|\b)", fate.successor, spelling)
        text, count = re.subn(_pattern(use, name), lambda _: mended, line)
        is_certain = fate.successor and count == 1 and _names_in(spelling).count(name) == 1
        message = f"{fate.cause}, but {ending}".rstrip()
        fix, fault = Fix(text) if is_certain else None, f"{'key' if use else 'undefined'}:{name}"
        return Claim(place, fate.symbol, message, fate.evidence, fate.cause, severity, fix=fix, fault=fault)


def models_before_dot(side: Codebase, file: SourceFile, member: Member) -> list[Model]:
    """Empty unless the owner can only be an instance or a class."""
    models: list[Model] = []
    for value in side.resolver(file).values(file, member.owner):
        if isinstance(value, Instance) or (isinstance(value, Class) and not value.is_default):
            models.append(value.symbol)
        elif isinstance(value, External) and value.name.endswith("()") and not value.rows:
            models.append(External(value.name.removesuffix("()")))
        elif value is not NULL:
            return []
    return models


def _strays(side: Codebase, uses: list[FieldUse]) -> list[Stray]:
    """One `Q` may serve several queries, and is then judged by all their models together."""
    by_spot: dict[tuple[SourceFile, ExprId, str], list[FieldUse]] = {}
    for use in uses:
        by_spot.setdefault((use.file, use.expr, use.spelling), []).append(use)
    found = []
    for use, *others in by_spot.values():
        missing = {reading.missing for each in (use, *others) for reading in each.readings}
        if use.readings and len(missing) == 1 and "" not in missing and not expects(use.file, use.expr, ERRORS):
            found.append(Stray(use, missing.pop(), _place(side, use)))
    return found


def _names_in(spelling: str) -> list[str]:
    return re.findall(r"\w+", spelling.replace("__", " "))


def _pattern(use: FieldUse | None, name: str) -> str:
    """Where a use is written. The same word may stand on its line as an attribute or a keyword of something else."""
    if use is None:
        return rf"(?<=\.){re.escape(name)}\b"
    spelling = re.escape(use.spelling)
    return (
        rf"""(?<=["']){spelling}(?=["'])"""
        if isinstance(use.file[use.expr], Text)
        else rf"(?<![\w.]){spelling}(?=\s*=(?!=))"
    )


def _place(side: Codebase, use: FieldUse) -> Place:
    """Facts have no line for a keyword, so it is sought in those that it can be on."""
    lines, written = side.lines(use.file.path), re.compile(_pattern(use, ""))
    line = next((line for line in reversed(use.lines) if written.search(lines[line - 1])), use.lines[0])
    return Place(use.file.path, line, line)
