"""What a model inherits, what its constructor takes, and the fields that keywords and validators name."""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.pydantic._fields import BASES, MEMBERS, PydanticModel
from moss_review.frameworks.support.classes import is_historical, library_bases, strings, truth_of
from moss_review.frameworks.support.fields import FieldLookup, FieldName, FieldUsage, FieldUse, Model
from moss_review.frameworks.support.names import Names, calls_named, qualified_name
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Member, Parameter, Passing, Shape
from moss_review.model.links import Certainty, Key
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_THERE, Class, Container, External, Instance, Lookup, Signature
from moss_review.resolve.codebase import Codebase

MAKERS = Names(r"model_(validate(_json|_strings)?|construct|copy)|parse_(obj|raw|file)|from_orm|construct|copy")
VALIDATORS = Names(r"pydantic(.v1)?.((field_)?validator|field_serializer)")
DUMPING = ("model_dump", "model_dump_json", "dict", "json")
ERRORS = frozenset({"ValidationError", "ValueError"})


class PydanticModels(Framework):
    inert_bases = Names(r"pydantic.\S+")

    def __init__(self, code: Codebase) -> None:
        super().__init__(code)
        self._declared: dict[Symbol, PydanticModel] = {}

    def _model(self, cls: Symbol) -> PydanticModel:
        if cls not in self._declared:
            self._declared[cls] = PydanticModel(self.code, cls)
        return self._declared[cls]

    def is_model(self, cls: Symbol) -> bool:
        return cls.kind is Kind.CLASS and any(base in BASES for base in library_bases(self.code, cls))

    def fields_of(self, cls: Symbol) -> list[FieldName]:
        fields = self._model(cls).fields.values() if self.is_model(cls) else ()
        return [FieldName(field.name, field) for field in fields if field.parent is cls]

    def field_named(self, model: Model, name: str) -> FieldName | None:
        field = self._model(model).fields.get(name) if isinstance(model, Symbol) and self.is_model(model) else None
        return FieldName(name, field) if field else None

    def may_gain(self, model: Symbol, name: str) -> bool:
        return name in MEMBERS or self._model(model).extra not in ("ignore", "forbid")

    def words(self, target: Symbol | Key) -> list[str]:
        cls = target.parent if isinstance(target, Symbol) and target.kind is Kind.FIELD else None
        return [target.name] if cls and self.is_model(cls) else []

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        if base.name not in BASES:
            return None
        if name in MAKERS:
            return Lookup((Container(Shape.CALLABLE, ((Instance(owner.symbol, owner.exact),),)),))
        if base.name.startswith("sqlmodel") and name in ("metadata", "sqlmodel_update"):
            return None
        return None if self.may_gain(owner.symbol, name) else NOT_THERE

    def constructors(self, cls: Symbol, base: External) -> list[Signature] | None:
        if base.name not in BASES or not self._model(cls).takes_its_fields:
            return None
        required = [Parameter(name, Passing.KEYWORD) for name in self._model(cls).required()]
        return [Signature(cls, (*required, Parameter("data", Passing.KEYWORD_REST, optional=True)), errors=ERRORS)]

    def field_uses(self, file: SourceFile, within: Symbol) -> Iterator[FieldUse]:
        if is_historical(file.path):
            return
        resolver = self.code.resolver(file)
        for index, call in file.calls(within):
            # Only a class is worth resolving, and classes are named in capitals.
            if call.keywords and (file.name_of(call.target)[:1].isupper() or file.name_of(call.target) == "cls"):
                match resolver.callees(file, call):
                    case (Class(symbol=cls, exact=True),) if self.is_model(cls):
                        yield from self._keywords(file, index, call, cls)
        for _, call in calls_named(file, "validator", "field_validator", "field_serializer"):
            yield from self._validated(file, call)
        for _, call in calls_named(file, *DUMPING, "model_copy"):
            yield from self._selected(file, call)

    def _keywords(self, file: SourceFile, index: ExprId, call: Call, cls: Symbol) -> Iterator[FieldUse]:
        model = self._model(cls)
        manner = FieldUsage("this call", "" if model.extra == "forbid" else "The value is dropped without an error.")
        for keyword in call.keywords:
            if field := model.field_for(keyword):
                yield FieldUse(file, index, keyword, manner, [FieldLookup((field,))])
            elif model.is_closed and not model.may_be_alias(keyword) and not keyword.startswith("_"):
                yield FieldUse(file, index, keyword, manner, [FieldLookup((), keyword, (cls,), is_absent=True)])

    def _validated(self, file: SourceFile, call: Call) -> Iterator[FieldUse]:
        cls = file.symbol_at(call.line).parent
        if not cls or not self.is_model(cls) or qualified_name(self.code, file, call.target) not in VALIDATORS:
            return
        if truth_of(file, call.keywords.get("check_fields", OPAQUE)) is not False:
            for argument in call.arguments:
                yield from self._listed(file, argument, cls, FieldUsage("this validator"))

    def _selected(self, file: SourceFile, call: Call) -> Iterator[FieldUse]:
        method = file[call.target]
        given = [call.keywords[each] for each in ("include", "exclude", "update") if each in call.keywords]
        owners = self.code.resolver(file).values(file, method.owner) if given and isinstance(method, Member) else ()
        if len(owners) == 1 and isinstance(owners[0], Instance) and self.is_model(owners[0].symbol):
            manner = FieldUsage("this call", "The name has no effect now.", Certainty.POSSIBLE)
            for expr in given:
                yield from self._listed(file, expr, owners[0].symbol, manner)

    def _listed(self, file: SourceFile, expr: ExprId, cls: Symbol, manner: FieldUsage) -> Iterator[FieldUse]:
        model = self._model(cls)
        for index, name in strings(file, expr):
            if name.isidentifier():
                field = model.fields.get(name)
                is_other = not self.code.resolver(file).member((Instance(cls),), name).absent
                if field or not is_other:
                    reading = (
                        FieldLookup((field,)) if field else FieldLookup((), name, (cls,), model.has_only_known_bases)
                    )
                    yield FieldUse(file, index, name, manner, [reading])


FRAMEWORK = PydanticModels
