"""What mapped classes have and lack, and what their queries give."""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.sqlalchemy._mapping import CUSTOM, PLAIN_BASES, Mapping
from moss_review.frameworks.support.classes import declared
from moss_review.frameworks.support.fields import FieldName, Model
from moss_review.frameworks.support.names import Names
from moss_review.model.facts import Call, Shape, Subscript
from moss_review.model.links import Key
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import ANYTHING, NOT_THERE, Class, Container, External, Instance, Lookup, Rows, Values
from moss_review.resolve.codebase import Codebase

BASE_MAKERS = Names(r"sqlalchemy.[\w.]+.declarative_base", "flask_sqlalchemy.SQLAlchemy")
NARROWING = frozenset(
    """filter filter_by where order_by limit offset options join outerjoin distinct group_by having with_for_update
    execution_options populate_existing yield_per unique all fetchall""".split()
)
"""They give the same rows again."""
FETCHING = frozenset("first one one_or_none get get_or_404 first_or_404 one_or_404".split())
SCALARS = frozenset("scalar scalar_one scalar_one_or_none".split())
LISTS = ("list", "List", "set", "Set", "Sequence")


class SqlAlchemyModels(Framework):
    def __init__(self, code: Codebase) -> None:
        super().__init__(code)
        self._mapping = code.derived(Mapping)

    def is_model(self, cls: Symbol) -> bool:
        return self._mapping.is_model(cls)

    def fields_of(self, cls: Symbol) -> Iterator[FieldName]:
        for member in filter(self._mapping.is_field, declared(cls)):
            yield FieldName(member.name, member)
            if backref := self._mapping.backref_of(member):
                yield FieldName(backref, member, "backref")

    def field_named(self, model: Model, name: str) -> FieldName | None:
        is_ours = isinstance(model, Symbol) and self._mapping.is_model(model)
        return self._mapping.field_named(model, name) if isinstance(model, Symbol) and is_ours else None

    def may_gain(self, model: Symbol, name: str) -> bool:
        return self._mapping.may_gain(model, name) or not self._mapping.has_declared_columns(model)

    def words(self, target: Symbol | Key) -> list[str]:
        cls = target.parent if isinstance(target, Symbol) and target.is_member else None
        if not cls or not isinstance(target, Symbol) or not (self.is_model(cls) or self._mapping.is_field(target)):
            return []
        return [target.name, *filter(None, [self._mapping.backref_of(target)])]

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        cls = owner.symbol
        if base.name not in PLAIN_BASES and not (CUSTOM in base.name and name == "query"):
            return None
        if name == "query":
            return Lookup((External(f"{base.name}().query", Rows(cls)),))
        if self._mapping.field_named(cls, name) or self._mapping.may_gain(cls, name):
            return None
        return NOT_THERE if self._mapping.is_closed(cls) else None

    def field_values(self, owner: Class | Instance, field: Symbol) -> Values:
        """A relationship holds one object or many. Only its annotation, or a `secondary` table, says which."""
        call = self._mapping.relationship(field) if isinstance(owner, Instance) else None
        if call is None:
            return ()
        file, target = field.file, self._mapping.target(field)
        annotation = file[field.definition.annotation]
        if isinstance(annotation, Subscript) and file.name_of(annotation.owner) == "Mapped":
            annotation = file[annotation.keys[0]]
        outer = file.name_of(annotation.owner) if isinstance(annotation, Subscript) else ""
        if target is None or not {"lazy", "collection_class", "uselist"}.isdisjoint(call.keywords):
            return ANYTHING
        if outer in LISTS or (not field.definition.annotation and "secondary" in call.keywords):
            return (Container(Shape.SEQUENCE, ((Instance(target),),)),)
        return (Instance(target),) if field.definition.annotation and outer in ("", "Optional") else ANYTHING

    def library_member(self, owner: External, name: str) -> Lookup | None:
        keeps_rows = name in NARROWING or name in FETCHING or name in SCALARS or name == "scalars"
        return Lookup((External(f"{owner.name}.{name}", owner.rows),)) if owner.rows and keeps_rows else None

    def result(self, callee: External, file: SourceFile, call: Call) -> Values:
        if callee.name in BASE_MAKERS and not {"cls", "metaclass", "model_class"}.isdisjoint(call.keywords):
            return (External(f"{callee.name.partition('.')[0]}.{CUSTOM}()"),)
        method, name = callee.name.rpartition(".")[2], f"{callee.name}()"
        if rows := callee.rows:
            if method in SCALARS or method == "scalars":
                rows = Rows(rows.model)
            return rows.elements if method in FETCHING or method in SCALARS else (External(name, rows),)
        if not call.arguments or "Async" in callee.name:
            return ()
        match method, self.code.resolver(file).values(file, call.arguments[0]):
            case "query" | "select", (Class(symbol=cls, exact=True),) if len(call.arguments) == 1:
                return (External(name, Rows(cls)),) if self.is_model(cls) else ()
            case "get" | "get_one" | "get_or_404", (Class(symbol=cls, exact=True),):
                return (Instance(cls),) if self.is_model(cls) else ()
            case "scalars" | "exec" | "execute", (External(rows=Rows() as given),):
                # `execute` gives tuples, until `scalars` takes the first of each.
                return (External(name, Rows(given.model, are_instances=method != "execute")),)
            case "scalar" | "first_or_404" | "one_or_404", (External(rows=Rows() as given),):
                return given.elements
        return ()


FRAMEWORK = SqlAlchemyModels
