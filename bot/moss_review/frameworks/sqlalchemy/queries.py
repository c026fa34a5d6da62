"""The attributes that keywords and strings name: in `filter_by`, constructors, `back_populates` and validators."""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.sqlalchemy._mapping import PLAIN_BASES, Mapping
from moss_review.frameworks.support.classes import attribute, is_historical, library_bases, strings
from moss_review.frameworks.support.fields import FieldUsage, FieldUse
from moss_review.frameworks.support.names import calls_named, qualified_name
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Member, Name
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class
from moss_review.resolve.names import bindings_of

STARTING = ("query", "select", "update", "delete", "insert")
KEEPING = frozenset(
    "filter filter_by where order_by limit offset options distinct group_by having with_for_update values".split()
)
"""After these, `filter_by` is still about the same class."""
DOTTED_OPTIONS = ("order_by", "foreign_keys", "remote_side")


class SqlAlchemyQueries(Framework):
    def field_uses(self, file: SourceFile, within: Symbol) -> Iterator[FieldUse]:
        if is_historical(file.path):
            return
        for index, call in file.calls(within):
            name, method = file.name_of(call.target), file[call.target]
            if call.keywords and name == "filter_by" and isinstance(method, Member):
                cls = self._entity(file, method.owner, set())
                yield from self._keywords(file, index, call, cls, FieldUsage("this query"))
            elif call.keywords and name[:1].isupper():
                yield from self._of_constructor(file, index, call)
        for member in file.symbols:
            if member.kind is Kind.FIELD and (given := self.code.derived(Mapping).relationship(member)):
                yield from self._of_relationship(member, given)
        for _, call in calls_named(file, "validates", "synonym"):
            cls = file.symbol_at(call.line).parent
            if (
                cls
                and self.code.derived(Mapping).has_table(cls)
                and "sqlalchemy" in qualified_name(self.code, file, call.target)
            ):
                is_validator = file.name_of(call.target) == "validates"
                consequence = "The validator never runs." if is_validator else ""
                manner = FieldUsage(
                    "this validator" if is_validator else "this synonym", consequence, Certainty.POSSIBLE
                )
                for expr, name in (each for argument in call.arguments for each in strings(file, argument)):
                    yield FieldUse(file, expr, name, manner, [self.code.derived(Mapping).read(cls, name)])

    def _keywords(
        self, file: SourceFile, index: ExprId, call: Call, cls: Symbol | None, manner: FieldUsage
    ) -> Iterator[FieldUse]:
        for keyword in call.keywords:
            yield FieldUse(file, index, keyword, manner, [self.code.derived(Mapping).read(cls, keyword)] if cls else [])

    def _of_constructor(self, file: SourceFile, index: ExprId, call: Call) -> Iterator[FieldUse]:
        cls = self._class(file, call.target)
        if cls is None or attribute(self.code, cls, "__init__") or cls.definition.decorators:
            return
        bases = library_bases(self.code, cls)
        if all(base in PLAIN_BASES for base in bases):
            yield from self._keywords(file, index, call, cls, FieldUsage("this call"))

    def _of_relationship(self, member: Symbol, call: Call) -> Iterator[FieldUse]:
        mapping, file = self.code.derived(Mapping), member.file
        target, manner = mapping.target(member), FieldUsage("this relationship")
        if target is None:
            return
        for expr, name in strings(file, call.keywords.get("back_populates", OPAQUE)):
            yield FieldUse(file, expr, name, manner, [mapping.read(target, name)])
        classes = {cls.name: cls for cls in (target, member.parent) if cls}
        for expr, spelling in (
            each for option in DOTTED_OPTIONS for each in strings(file, call.keywords.get(option, OPAQUE))
        ):
            owner, _, name = spelling.strip("[]").partition(".")
            if owner in classes and name.isidentifier():
                yield FieldUse(file, expr, spelling, manner, [mapping.read(classes[owner], name)])

    def _class(self, file: SourceFile, expr: ExprId) -> Symbol | None:
        match self.code.resolver(file).values(file, expr):
            case (Class(symbol=cls, exact=True),) if self.code.derived(Mapping).is_model(cls):
                return cls
        return None

    def _entity(self, file: SourceFile, query: ExprId, seen: set[ExprId]) -> Symbol | None:
        """The class that a query began with. A session is seldom typed, so the chain is followed as it is written."""
        step = file[query]
        if isinstance(step, Member) and step.name == "query":
            return self._class(file, step.owner)
        if isinstance(step, Name):
            # In `query = query.filter(...)`, the later binding leads back to the first.
            values = [each.value for each in bindings_of(file, query, step)[1] if each.value not in seen]
            entities = {self._entity(file, value, seen | set(values)) for value in values}
            return entities.pop() if len(entities) == 1 else None
        if not isinstance(step, Call):
            return None
        name, method = file.name_of(step.target), file[step.target]
        if name in STARTING and step.arguments:
            first = file[step.arguments[0]]
            return self._class(file, step.arguments[0]) or (
                self._class(file, first.owner) if isinstance(first, Member) else None
            )
        # After a join it is the joined class in some versions, and any of them in others.
        return self._entity(file, method.owner, seen) if name in KEEPING and isinstance(method, Member) else None


FRAMEWORK = SqlAlchemyQueries
