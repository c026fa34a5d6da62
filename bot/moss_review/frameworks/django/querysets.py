"""What queries give, and what Django hands to views, forms and filters: which model's rows, or which instance."""

from msgspec.structs import replace

from moss_review.frameworks.django._managers import (
    BASES,
    MANAGER,
    QUERY_SET,
    USER_MANAGERS,
    helper_rows,
    related_manager,
    rows_in,
)
from moss_review.frameworks.django._schema import STOCK_USER, ModelSchema
from moss_review.frameworks.django._served import ADMINS, FILTER_SETS, VIEWS, is_a, served_models
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.fields import Model
from moss_review.frameworks.support.names import Names
from moss_review.model.facts import Call, Shape
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ANYTHING,
    NOT_THERE,
    Class,
    Container,
    External,
    Function,
    Instance,
    Lookup,
    Passed,
    Rows,
    Values,
    union,
)

NARROWING = frozenset(
    """all filter exclude annotate alias order_by reverse distinct defer only using select_related prefetch_related
    select_for_update none extra union intersection difference complex_filter get_queryset db_manager iterator aiterator
    fetch_mode""".split()
)
"""They give the same model's instances again."""
PROJECTING = frozenset({"values", "values_list", "dates", "datetimes"})
FETCHING = frozenset("get create first last latest earliest".split())
PAIRING = frozenset({"get_or_create", "update_or_create"})
OTHER_METHODS = Names(
    r"a?(aggregate|bulk_create|bulk_update|contains|count|delete|exists|explain|in_bulk|update|add|remove|clear|set)",
    r"as_manager|from_queryset|raw|resolve_expression|check|contribute_to_class|deconstruct|get_prefetch_\w+",
)
ATTRIBUTES = Names(
    r"db|model|name|ordered|query|through|instance|field|core_filters|auto_created|creation_counter|use_in_migrations",
    r"\w+_field_name|prefetch_cache_name|_\w+",
)
REQUESTS = Names(
    r"django.(http(.request)?.HttpRequest|core.handlers.\w+.\w+Request)()",
    r"rest_framework.request.Request()",
    r"(django|rest_framework).[\w.]+().request",
)
UNSEEN_MANAGER = "django.db.models.UnseenManager"
"""Stands for a class that is built from a library's manager or query set, which may have any method."""
SHORTCUTS = Names(r"(django.shortcuts|rest_framework.generics).a?get_(object|list)_or_404")


def _supplied(root: str, name: str, rows: Rows) -> Lookup | None:
    """A member that every manager or query set has. Only a method passes the rows on."""
    is_fetching = not {name, name.removeprefix("a")}.isdisjoint(FETCHING | PAIRING)
    if is_fetching or name in NARROWING or name in PROJECTING or name in OTHER_METHODS:
        return Lookup((External(f"{root}.{name}", rows),))
    return Lookup((External(f"{root}.{name}"),)) if name in ATTRIBUTES else None


class QuerySets(Framework):
    def library_member(self, owner: External, name: str) -> Lookup | None:
        if owner.rows is None:
            return self._user() if name == "user" and owner.name in REQUESTS else None
        if not owner.name.startswith("django."):
            return None
        rows = owner.rows
        if own := self._custom_member(rows, name):
            return own
        if name == "model" and isinstance(rows.model, Symbol):
            return Lookup((Class(rows.model),))
        if supplied := _supplied(owner.name, name, rows):
            return supplied
        if rows.completeness is Certainty.CERTAIN and rows.helpers and self._lack(rows.helpers, name):
            return NOT_THERE
        return Lookup(ANYTHING, partial=True)

    def _custom_member(self, rows: Rows, name: str) -> Lookup | None:
        for helper in rows.helpers:
            if any(name in base.definition.bindings for base in self.code.inheritance.own_ancestors(helper)):
                found = self.code.resolver(helper.file).member((Instance(helper),), name)
                values = tuple(
                    replace(each, rows=rows) if isinstance(each, Function) else each for each in found.values
                )
                return replace(found, values=values)
        return None

    def _lack(self, helpers: tuple[Symbol, ...], name: str) -> bool:
        return all(self.code.resolver(each.file).member((Instance(each),), name).absent for each in helpers)

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        if base.name.removesuffix("[]") in BASES or base.name in USER_MANAGERS:
            root = MANAGER if "Manager" in base.name else QUERY_SET
            if supplied := _supplied(root, name, helper_rows(self.code, owner.symbol)):
                return supplied
            inherited = self._custom_member(base.rows, name) if base.rows else None
            if inherited or base.name in USER_MANAGERS:
                return inherited
            return NOT_THERE if not base.rows or self._lack(base.rows.helpers, name) else None
        if name in ("get_queryset", "get_object", "object") and isinstance(owner, Instance):
            is_ours = is_a(self.code, owner.symbol, VIEWS) or is_a(self.code, owner.symbol, ADMINS)
            models = served_models(self.code, owner.symbol) if is_ours else []
            values = self._handed(models) if name == "get_queryset" else union(Rows(each).elements for each in models)
            if values:
                return Lookup(values if name == "object" else (Container(Shape.CALLABLE, (values,)),))
        return None

    def parameter_member(self, parameter: Passed, name: str) -> Lookup | None:
        """Django passes these by position, but their names are as fixed as `self` is."""
        function, cls = parameter.function, parameter.function.parent
        called = function.definition.parameters[parameter.position].name
        if called == "request" and name == "user":
            return self._user()
        if called not in ("queryset", "qs") or not cls or not function.is_member:
            return None
        is_ours = is_a(self.code, cls, FILTER_SETS) or is_a(self.code, cls, ADMINS)
        values = self._handed(served_models(self.code, cls)) if is_ours else ()
        return self.code.resolver(cls.file).member(values, name) if values else None

    def _handed(self, models: list[Model]) -> Values:
        return tuple(related_manager(self.code, model, Certainty.LIKELY) for model in models)

    def _user(self) -> Lookup | None:
        model = self.code.derived(ModelSchema).user_model
        return Lookup(Rows(model).elements) if model else None

    def result(self, callee: External, file: SourceFile, call: Call) -> Values:
        method, resolver = callee.name.rpartition(".")[2], self.code.resolver(file)
        if callee.name == "django.contrib.auth.get_user_model":
            model = self.code.derived(ModelSchema).user_model
            return (Class(model),) if isinstance(model, Symbol) else (STOCK_USER,) if model else ()
        if callee.name in SHORTCUTS:
            instances = union(rows.elements for rows in rows_in(self.code, file, call.argument(0, "klass")))
            values = (Container(Shape.SEQUENCE, (instances,)),) if "list" in method else instances
            return _awaitable(values, method.startswith("a")) if instances else ()
        if not callee.name.startswith("django."):
            return ()
        if method == "from_queryset":
            given = resolver.values(file, call.argument(0, "queryset_class"))
            helpers = [each.symbol for each in given if isinstance(each, Class)]
            is_plain = callee.rows is not None or callee.name.removesuffix(".from_queryset") in BASES
            if len(helpers) < len(given) or not is_plain:
                return (External(UNSEEN_MANAGER, Rows(None, tuple(helpers), completeness=Certainty.POSSIBLE)),)
            own = callee.rows.helpers if callee.rows else ()
            return (External("django.db.models.Manager.from_queryset()", Rows(None, (*own, *helpers))),)
        return _query_result(callee, method, call) if callee.rows else ()


def _query_result(callee: External, method: str, call: Call) -> Values:
    rows = callee.rows
    assert rows
    if method in ("as_manager", "from_queryset()", "UnseenManager"):
        return (External(MANAGER, rows),)
    if method in NARROWING or method in PROJECTING:
        if call.spreads and method in ("annotate", "alias", "values", "extra"):
            rows = replace(rows, completeness=Certainty.POSSIBLE)
        root = MANAGER if callee.name.startswith(MANAGER) else QUERY_SET
        return (
            External(f"{root}.{method}()", replace(rows, are_instances=rows.are_instances and method in NARROWING)),
        )
    plain = method.removeprefix("a")
    if plain in FETCHING:
        return _awaitable(rows.elements, plain != method)
    if plain in PAIRING:
        return _awaitable((Container(Shape.TUPLE, (rows.elements, (External("builtins.bool()"),))),), plain != method)
    return ()


def _awaitable(values: Values, is_async: bool) -> Values:
    return (Container(Shape.AWAITABLE, (values,)),) if is_async else values


FRAMEWORK = QuerySets
