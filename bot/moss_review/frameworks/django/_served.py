"""Which models a class is about: an admin class, a form, a serializer, a filter set, a view or a custom query set."""

from moss_review.frameworks.django._managers import is_helper, related_manager, rows_in
from moss_review.frameworks.django._schema import ModelSchema
from moss_review.frameworks.support.classes import attribute, library_bases, python_files, value_of
from moss_review.frameworks.support.fields import Model
from moss_review.frameworks.support.names import Names, calls_named, qualified_name
from moss_review.model.facts import Call, ExprId, Kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class
from moss_review.resolve.codebase import Codebase

ADMINS = Names(r"(django.contrib|unfold|import_export|reversion|mptt|simple_history).[\w.]*(Admin|Inline)")
FORMS = Names(r"django.(forms|contrib.auth.forms)(.models)?.(Model|User\w+)Form")
SERIALIZERS = Names(r"rest_framework.serializers.\w*ModelSerializer")
FILTER_SETS = Names(r"(django_filters|rest_framework_filters).[\w.]*FilterSet")
VIEWS = Names(r"django.views.generic.[\w.]+", r"rest_framework.(generics|viewsets).\w+")

MOST_USERS = 12
"""A class that more files name is shared so widely that finding all its models would cost more than it tells."""


def is_a(code: Codebase, cls: Symbol, bases: Names) -> bool:
    return any(base in bases for base in library_bases(code, cls))


def served_models(code: Codebase, cls: Symbol) -> list[Model]:
    """Those that it names itself or, for a base or a mixin, those that its subclasses name."""
    if own := named_models(code, cls):
        return own
    if len(python_files(code, cls.name)) > MOST_USERS:
        return []
    subclasses = code.inheritance.subclasses(cls)
    if is_helper(code, cls):
        return _managed_by(code, [cls, *subclasses])
    models = list(dict.fromkeys(model for each in subclasses for model in named_models(code, each)))
    return models if len(models) <= MOST_USERS else []


def named_models(code: Codebase, cls: Symbol) -> list[Model]:
    meta = attribute(code, cls, "Meta")
    options = [attribute(code, meta, "model") if meta and meta.kind is Kind.CLASS else None]
    options += [attribute(code, cls, "queryset"), attribute(code, cls, "model")]
    given = [(option.file, value_of(option)) for option in options if option][:1]
    if is_a(code, cls, ADMINS):
        given += _registrations(code, cls)
    return [rows.model for file, expr in given for rows in rows_in(code, file, expr) if rows.model]


def _registrations(code: Codebase, admin: Symbol) -> list[tuple[SourceFile, ExprId]]:
    """The models in `@admin.register(Order)` and `site.register(Order, OrderAdmin)`."""
    found = []
    for decorator in admin.definition.decorators:
        call = admin.file[decorator]
        if isinstance(call, Call) and qualified_name(code, admin.file, call.target).endswith(".register"):
            found += [(admin.file, argument) for argument in call.arguments]
    for file in code.load(python_files(code, admin.name, "register")):
        for _, call in calls_named(file, "register"):
            given = call.argument(1, "admin_class")
            if file.name_of(given) == admin.name and code.resolver(file).values(file, given) == (Class(admin),):
                models = call.argument(0, "model_or_iterable")
                found += [(file, each) for each in getattr(file[models], "items", [models])]
    return found


def _managed_by(code: Codebase, helpers: list[Symbol]) -> list[Model]:
    schema, found = code.derived(ModelSchema), list[Model]()
    paths = {path for helper in helpers for path in python_files(code, helper.name)}
    for file in code.load(sorted(paths)):
        for cls in file.module.children:
            rows = related_manager(code, cls).rows if schema.is_model(cls) else None
            if rows and any(helper in rows.helpers for helper in helpers):
                if schema.is_abstract(cls):
                    return []
                found.append(cls)
    return found
