"""What a model's instances have: inherited members, related objects, and the names that fields bring."""

from collections.abc import Iterator

from moss_review.frameworks.django._managers import is_manager, manager_of, related_manager
from moss_review.frameworks.django._schema import AUTH_BASES, MEMBERS, PLAIN_BASES, STOCK_USER, Edge, ModelSchema
from moss_review.frameworks.django._unseen import Unseen
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.classes import declared, library_bases
from moss_review.frameworks.support.fields import FieldName, Model
from moss_review.frameworks.support.names import Names
from moss_review.model.links import Key
from moss_review.model.symbols import Symbol
from moss_review.model.values import ANYTHING, NOT_THERE, Class, External, Instance, Lookup, Rows, Values
from moss_review.resolve.codebase import Codebase

USER_MEMBERS = Names(
    r"a?(check_password|has_(perms?|module_perms)|get_(all|group|user)_permissions)|set_(unusable_)?password",
    r"get_(email_field_name|session_auth_(fallback_)?hash|username|full_name|short_name)|has_usable_password",
    r"is_(active|anonymous|authenticated)|natural_key|normalize_username|email_user|username_validator|_password",
    r"(EMAIL|USERNAME)_FIELD|REQUIRED_FIELDS|backend|Meta",
)
MANAGERS = ("objects", "_default_manager", "_base_manager")


class DjangoModels(Framework):
    def __init__(self, code: Codebase) -> None:
        super().__init__(code)
        self._schema = code.derived(ModelSchema)

    def is_model(self, cls: Symbol) -> bool:
        return self._schema.is_model(cls)

    def fields_of(self, cls: Symbol) -> Iterator[FieldName]:
        if not self._schema.is_model(cls):
            return
        for field in filter(None, map(self._schema.field, declared(cls))):
            symbol = field.symbol
            yield FieldName(symbol.name, symbol)
            if field.has_id:
                yield FieldName(f"{symbol.name}_id", symbol, "id")
            if field.relation:
                yield from (FieldName(name, symbol, role) for role, name in self._schema.far_names(field, cls).items())

    def field_named(self, model: Model, name: str) -> FieldName | None:
        schema = self._schema
        if model != STOCK_USER and not (isinstance(model, Symbol) and schema.is_model(model)):
            return None
        edge = schema.forward(model, name) or schema.backward(model, name, "accessor")
        edge = edge or schema.backward(model, name, "query name")
        return edge.field if edge else None

    def words(self, target: Symbol | Key) -> list[str]:
        cls = target.parent if isinstance(target, Symbol) and target.is_member else None
        if not cls or not isinstance(target, Symbol) or not self._schema.is_model(cls):
            return []
        return [
            target.name,
            *(each.name for each in self.fields_of(cls) if each.symbol is target and "*" not in each.name),
        ]

    def field_values(self, owner: Class | Instance, field: Symbol) -> Values:
        model = owner.symbol
        if not self._schema.is_model(model):
            return ()
        declaration = self._schema.field(field)
        if declaration is None:
            return manager_of(self.code, owner, field) if is_manager(self.code, field) else ()
        edge = self._schema.forward(model, field.name) if declaration.relation and isinstance(owner, Instance) else None
        return self._related(edge) if edge else ANYTHING

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        schema, model = self._schema, owner.symbol
        if name in MEMBERS or base.name not in library_bases(self.code, model) or not schema.is_model(model):
            return None
        if name in MANAGERS:
            return Lookup(manager_of(self.code, owner, None))
        if edge := schema.forward(model, name) or schema.backward(model, name, "accessor"):
            return Lookup(self._related(edge) if isinstance(owner, Instance) else ANYTHING)
        if base.name in AUTH_BASES and name in USER_MEMBERS:
            return None
        is_known_base = base.name in PLAIN_BASES or base.name in AUTH_BASES
        return NOT_THERE if is_known_base and not self.may_gain(model, name) else None

    def library_member(self, owner: External, name: str) -> Lookup | None:
        """The repository's relations to Django's own user model."""
        if owner.name == f"{STOCK_USER.name}()" and name not in MEMBERS and name not in USER_MEMBERS:
            edge = self._schema.backward(STOCK_USER, name, "accessor")
            return Lookup(self._related(edge)) if edge else None
        if owner == STOCK_USER and name in MANAGERS:
            return Lookup((related_manager(self.code, STOCK_USER),))
        return None

    def _related(self, edge: Edge) -> Values:
        if edge.target is None:
            return ANYTHING
        return (related_manager(self.code, edge.target),) if edge.is_many else Rows(edge.target).elements

    def may_gain(self, model: Symbol, name: str) -> bool:
        if name.startswith("get_") and name.endswith("_display"):
            field = name.removeprefix("get_").removesuffix("_display")
            return bool(self._schema.forward(model, field)) or not self._schema.is_closed(model)
        unseen = self.code.derived(Unseen)
        return unseen.is_on_model(model, name) or unseen.is_annotation(model, name)


FRAMEWORK = DjangoModels
