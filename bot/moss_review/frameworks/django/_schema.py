"""A snapshot's models, their fields, and the relations between them.

A relation has a name on each side. The far side has two: an *accessor* on instances, and a *query name* in lookups.

    class Line(Model):
        order = ForeignKey(Order)      # line.order, line.order_id;  order.line_set;  Order.objects.filter(line__sku=1)

The far side is found by a search of the files that name the model and hold a relation.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec import Struct

from moss_review.frameworks.support.classes import (
    attribute,
    call_of,
    classes_named,
    declared,
    library_bases,
    library_classes,
    own_ancestors,
    own_attribute,
    python_files,
    truth_of,
    value_of,
)
from moss_review.frameworks.support.fields import FieldName, Model
from moss_review.frameworks.support.names import Names, qualified_name, text_of, with_aliases
from moss_review.model.facts import MODULE, OPAQUE, Call, ExprId, Kind, Role
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Values
from moss_review.resolve.codebase import Codebase

PLAIN_BASES = Names(r"django.(contrib.gis.)?db.models(.base)?.Model")
QUERY_PARTS = ("django.db.models.", "django.contrib.postgres.", "django.contrib.gis.db.models.")
"""Where expressions, lookups and aggregates come from. They hold an `output_field`, and are no models."""
STOCK_USER = External("django.contrib.auth.models.User")
LOGIN_FIELDS = frozenset({"password", "last_login"})
PERMISSION_FIELDS = frozenset({"is_superuser", "groups", "user_permissions"})
USER_FIELDS = (
    LOGIN_FIELDS | PERMISSION_FIELDS | set("username first_name last_name email is_staff is_active date_joined".split())
)
AUTH_BASES = {
    "django.contrib.auth.models.AbstractUser": USER_FIELDS,
    "django.contrib.auth.models.AbstractBaseUser": LOGIN_FIELDS,
    "django.contrib.auth.base_user.AbstractBaseUser": LOGIN_FIELDS,
    "django.contrib.auth.models.PermissionsMixin": PERMISSION_FIELDS,
}
"""The abstract models that Django ships, with their fields."""
MEMBERS = Names(
    r"a?(save|delete|refresh_from_db)|save_base|(full_)?clean(_fields)?|validate_(unique|constraints)|check|from_db",
    r"DoesNotExist|MultipleObjectsReturned|NotUpdated|serializable_value|prepare_database_save|add_to_class",
    r"get_((next|previous)_(by_\w+|in_order)|deferred_fields|constraints)|[gs]et_\w+_order|(date|unique)_error_message",
    r"_(meta|state|prefetched_objects_cache|loaded_values|known_related_objects)|__\w+__",
    r"_(check|get|set|do|is|parse|perform|prepare|save|validate|assign)_\w+",
)
"""What `Model` hands down, besides fields and managers."""
OWN_FIELDS = Names(
    r"django.(db.models|contrib.(postgres|gis.db.models|contenttypes))(.\w+)*.(\w*Field|\w*ForeignKey|ForeignObject|GenericRelation)"
)
LIBRARY_FIELDS = Names(r"(?!django.)[\w.]+(Field|ForeignKey|ParentalKey|TaggableManager)")
RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField", "GenericRelation")
RELATION_WORDS = (*RELATIONS, "on_delete", "related_name")
TRANSLATING = Names(r"django.utils.translation.u?gettext(_lazy)?")
USER_WORDS = ("AUTH_USER_MODEL", "get_user_model", "User")


class ModelField(Struct, frozen=True):
    symbol: Symbol
    call: Call
    classes: tuple[str, ...]
    """The library classes that it is or inherits from."""
    relation: str
    """One of `RELATIONS`, or empty."""

    @property
    def has_id(self) -> bool:
        return self.relation in ("ForeignKey", "OneToOneField")

    def option(self, keyword: str) -> ExprId:
        return self.call.keywords.get(keyword, OPAQUE)


class Edge(Struct, frozen=True):
    """One name of a model, and where it leads."""

    field: FieldName
    target: Model | None = None
    is_many: bool = False


class ModelSchema:
    """Get it with `code.derived(Schema)`."""

    def __init__(self, code: Codebase) -> None:
        self.code = code
        self._is_model: dict[Symbol, bool] = {}
        self._fields: dict[Symbol, ModelField | None] = {}
        self._targets: dict[Symbol, Model | None] = {}
        self._incoming: dict[Model, list[ModelField]] = {}
        self._labelled: dict[str, list[Symbol]] = {}

    # Models

    def is_model(self, cls: Symbol) -> bool:
        if cls in self._is_model:
            return self._is_model[cls]
        answer = self._has_model_base(cls)
        # While its bases are being resolved, a class's ancestors are only provisional.
        if None not in self.code.resolver(cls.file).ancestors(cls):
            self._is_model[cls] = answer
        return answer

    def _has_model_base(self, cls: Symbol) -> bool:
        """With a base from another library, such as a tree's, its fields show that it is one."""
        bases = library_bases(self.code, cls) if cls.kind is Kind.CLASS else []
        if not bases or any(base in PLAIN_BASES or base in AUTH_BASES for base in bases):
            return bool(bases)
        if any(base.startswith(QUERY_PARTS) for base in bases):
            return False
        fields = (self.field(child) for base in own_ancestors(self.code, cls) for child in declared(base))
        return any(field and any(name in OWN_FIELDS for name in field.classes) for field in fields)

    def models_in(self, values: Values) -> list[Model]:
        classes = [value.symbol for value in values if isinstance(value, Class) and not value.is_default]
        found: list[Model] = [cls for cls in classes if self.is_model(cls)]
        found += [STOCK_USER] if STOCK_USER in values else []
        return found if len(found) == len(values) else []

    def option(self, cls: Symbol, name: str) -> Symbol | None:
        """An entry of the class's own `Meta`, or of a `Meta` that it inherits from."""
        meta = own_attribute(cls, "Meta")
        return attribute(self.code, meta, name) if meta and meta.kind is Kind.CLASS else None

    def is_abstract(self, cls: Symbol) -> bool:
        """Django resets `abstract` for each subclass."""
        meta = own_attribute(cls, "Meta")
        return bool(meta and truth_of(cls.file, value_of(own_attribute(meta, "abstract"))))

    def is_proxy(self, cls: Symbol) -> bool:
        proxy = self.option(cls, "proxy")
        return bool(proxy and truth_of(proxy.file, value_of(proxy)))

    def parents(self, cls: Symbol) -> list[Symbol]:
        """The bases that have a table of their own."""
        bases = own_ancestors(self.code, cls)[1:]
        return [base for base in bases if self.is_model(base) and not self.is_abstract(base)]

    @cached_property
    def user_model(self) -> Model | None:
        """None where the settings disagree, or compute it."""
        found: set[Model | None] = set()
        for file in self.code.load(python_files(self.code, "AUTH_USER_MODEL")):
            if setting := file.principal("AUTH_USER_MODEL"):
                label = text_of(file, value_of(setting))
                if label or file.name_of(value_of(setting)) not in ("getattr", "AUTH_USER_MODEL"):
                    found.add(self._labelled_model(label, file) if label else None)
        if not found:
            return STOCK_USER
        return found.pop() if len(found) == 1 else None

    def _labelled_model(self, label: str, near: SourceFile) -> Model | None:
        """`"shop.Order"`, or `"Order"` in the same application."""
        app, _, name = label.rpartition(".")
        if label.lower() == "auth.user":
            return STOCK_USER
        if not app and (own := near.principal(name)) and self.is_model(own):
            return own
        if app:
            paths = [path for path in self._model_paths if f"/{app}/models" in f"/{path}"]
        else:
            folder = f"/{near.path}".rpartition("/models")[0]
            paths = [path for path in self._model_paths if f"/{path}".startswith(f"{folder}/models")]
        if not name.islower():
            paths = sorted(set(paths).intersection(self.code.containing(name)))
        classes = [each for file in self.code.load(paths) for each in file.module.children if each.kind is Kind.CLASS]
        classes = [cls for cls in classes if cls.name.lower() == name.lower()]
        if not classes:
            if name not in self._labelled:
                self._labelled[name] = classes_named(self.code, name)
            # A large application spreads its models over its folders.
            classes = [cls for cls in self._labelled[name] if not app or f"/{app}/" in f"/{cls.path}"]
        models = [cls for cls in classes if self.is_model(cls)]
        return models[0] if len(models) == 1 else None

    @cached_property
    def _model_paths(self) -> list[str]:
        return [path for path in self.code.source_paths if "/models" in f"/{path}" and path.endswith(".py")]

    # Fields

    def field(self, symbol: Symbol) -> ModelField | None:
        if symbol not in self._fields:
            call = call_of(symbol)
            callees = self.code.resolver(symbol.file).callees(symbol.file, call) if call else ()
            classes = [
                name for name in library_classes(self.code, callees) if name in OWN_FIELDS or name in LIBRARY_FIELDS
            ]
            kinds = [
                kind for kind in RELATIONS for name in classes if name.endswith(kind) and "GenericForeign" not in name
            ]
            self._fields[symbol] = (
                ModelField(symbol, call, tuple(classes), "".join(kinds[:1])) if call and classes else None
            )
        return self._fields[symbol]

    def fields(self, cls: Symbol) -> dict[str, ModelField]:
        """Inherited ones too. A plain mixin's are not collected, and a later definition hides an earlier one."""
        members: dict[str, Symbol] = {}
        for base in own_ancestors(self.code, cls):
            if self.is_model(base):
                members = {child.name: child for child in declared(base)} | members
        return {name: field for name, symbol in members.items() if (field := self.field(symbol))}

    def target(self, field: ModelField, holder: Model | None = None) -> Model | None:
        file, given = field.symbol.file, field.call.argument(0, "to")
        if not field.relation:
            return None
        if text_of(file, given) == "self":
            return holder or field.symbol.parent
        if field.symbol not in self._targets:
            if label := text_of(file, given):
                self._targets[field.symbol] = self._labelled_model(label, file)
            elif file.name_of(given) == "AUTH_USER_MODEL":
                self._targets[field.symbol] = self.user_model
            else:
                models = self.models_in(self.code.resolver(file).values(file, given))
                self._targets[field.symbol] = models[0] if len(models) == 1 else None
        return self._targets[field.symbol]

    def forward(self, model: Model, name: str) -> Edge | None:
        if not isinstance(model, Symbol):
            return None
        symbol = attribute(self.code, model, name)
        if symbol and (field := self.field(symbol)):
            is_many = field.relation in ("ManyToManyField", "GenericRelation")
            return Edge(FieldName(name, symbol), self.target(field, model), is_many)
        symbol = attribute(self.code, model, name.removesuffix("_id")) if name.endswith("_id") else None
        if symbol and (field := self.field(symbol)) and field.has_id:
            return Edge(FieldName(name, symbol, "id"))
        return None

    # The far side of relations

    def backward(self, model: Model, name: str, role: str) -> Edge | None:
        """`role` is "accessor" or "query name"."""
        for field in self.relations_to(model):
            for holder in self.holders(field, name, role):
                if self.far_names(field, holder).get(role) == name:
                    is_many = field.relation != "OneToOneField"
                    return Edge(FieldName(name, field.symbol, role), holder, is_many)
        return None

    def far_names(self, field: ModelField, holder: Symbol, *, as_pattern: bool = False) -> dict[str, str]:
        """By role. A name that is computed, or depends on the application's label, is a pattern."""
        file, own = field.symbol.file, "*" if as_pattern else holder.name.lower()
        default = self.option(holder, "default_related_name")
        related = text_of(default.file, value_of(default)) if default else None
        if given := field.option("related_name"):
            inner = file[given]
            if isinstance(inner, Call) and qualified_name(self.code, file, inner.target) in TRANSLATING:
                given = inner.argument(0, "message")
            related = text_of(file, given) or ("*" if not _is_none(file, given) else None)
        query_name = text_of(file, field.option("related_query_name"))
        names = {"query name": query_name or related or own}
        if field.relation == "GenericRelation":
            names = {"query name": query_name or "+"}
        else:
            names["accessor"] = related or (own if field.relation == "OneToOneField" else f"{own}_set")
        return {
            role: name.replace("%(class)s", own).replace("%(model_name)s", own).replace("%(app_label)s", "*")
            for role, name in names.items()
            if not name.endswith("+")
        }

    def holders(self, field: ModelField, name: str, role: str) -> list[Symbol]:
        """The models that have a field. An abstract model's are only searched for if the name could be theirs."""
        cls = field.symbol.parent
        assert cls
        if not self.is_abstract(cls):
            return [cls]
        if not fnmatchcase(name, self.far_names(field, cls, as_pattern=True).get(role, "")):
            return []
        return [
            each for each in self._first_tables(cls) if attribute(self.code, each, field.symbol.name) is field.symbol
        ]

    def _first_tables(self, abstract: Symbol) -> list[Symbol]:
        """The models that get an abstract one's fields as their own. Their subclasses reach those through them."""
        family = [abstract]
        for cls in family:
            meta = own_attribute(cls, "Meta")
            if meta and own_attribute(meta, "abstract"):
                family += [each for each in self.code.inheritance.direct_subclasses(cls) if each not in family]
        return [cls for cls in family if not self.is_abstract(cls)]

    def relations_to(self, model: Model) -> list[ModelField]:
        if model not in self._incoming:
            family: list[Model] = [model, *self.parents(model)] if isinstance(model, Symbol) else [model]
            names = [each.name.rpartition(".")[2] for each in family]
            is_user = self.user_model in family
            words = [*names, *(name.lower() for name in names), *(USER_WORDS if is_user else ())]
            paths = [path for word in words for path in python_files(self.code, word, *RELATION_WORDS)]
            if isinstance(model, Symbol):
                paths += [base.path for base in own_ancestors(self.code, model)]
            self._incoming[model] = [
                field
                for file in self.code.load(dict.fromkeys(paths))
                for field in self._relations_in(file, names, is_user)
                if self._points_at(field, model, family)
            ]
        return self._incoming[model]

    def _points_at(self, field: ModelField, model: Model, family: list[Model]) -> bool:
        target = self.target(field)
        if target is None:
            # Its name fits, and a label that we cannot place may be that of the model's application.
            return "." in (text_of(field.symbol.file, field.call.argument(0, "to")) or "")
        # An abstract model's relation to "self" points at each of its subclasses.
        return target in family or (isinstance(model, Symbol) and target in own_ancestors(self.code, model))

    def _relations_in(self, file: SourceFile, names: list[str], is_user: bool) -> Iterator[ModelField]:
        """Those that may point at a model of these names. The spelling only saves resolving the rest."""
        spellings = {name.lower() for name in with_aliases(file, names)} | {"self"}
        for symbol in file.symbols:
            call = call_of(symbol) if symbol.kind is Kind.FIELD else None
            given = call.argument(0, "to") if call else OPAQUE
            spelt = (text_of(file, given) or file.name_of(given)).rpartition(".")[2].lower()
            is_candidate = spelt in spellings or (is_user and "user" in spelt)
            if is_candidate and (field := self.field(symbol)) and field.relation:
                yield field

    # What cannot be seen

    def is_closed(self, model: Model) -> bool:
        """Whether all its fields and relations are the repository's. Libraries point at the user model."""
        if not isinstance(model, Symbol) or self.is_abstract(model) or model == self.user_model:
            return False
        family = own_ancestors(self.code, model)
        is_plain = all(base in PLAIN_BASES for base in library_bases(self.code, model)) and not self._is_lent(model)
        return is_plain and not any(base.definition.options or base.file.facts.damaged for base in family)

    def _is_lent(self, model: Symbol) -> bool:
        """Whether its module hands it to another library, which may add fields, as `mptt.register` does."""
        file = model.file
        given = (each for _, each in file.references_to(model.name) if each.role is Role.ARGUMENT)
        calls = [call for each in given if isinstance(call := file[each.context], Call) and call.scope == MODULE]
        callees = (callee for call in calls for callee in self.code.resolver(file).callees(file, call))
        libraries = {each.name.partition(".")[0] for each in callees if isinstance(each, External)}
        return bool(libraries - {"django", "builtins"})

    def contributes(self, field: ModelField) -> bool:
        """Whether a field may add itself to its model in a way of its own."""
        file = field.symbol.file
        classes = [
            each.symbol for each in self.code.resolver(file).callees(file, field.call) if isinstance(each, Class)
        ]
        is_foreign = any(name not in OWN_FIELDS for name in field.classes)
        return is_foreign or any(attribute(self.code, cls, "contribute_to_class") for cls in classes)


def _is_none(file: SourceFile, expr: ExprId) -> bool:
    return getattr(file[expr], "type", None) == ""
