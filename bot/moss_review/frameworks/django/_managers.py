"""Managers and query sets as values: library objects that carry their model, and the repository's own methods."""

from moss_review.frameworks.django._schema import PLAIN_BASES, ModelSchema
from moss_review.frameworks.support.classes import (
    attribute,
    call_of,
    declared,
    library_bases,
    own_ancestors,
    value_of,
)
from moss_review.frameworks.support.fields import Model
from moss_review.frameworks.support.names import Names
from moss_review.model.facts import ExprId
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import ANYTHING, UNKNOWN, Class, External, Instance, Rows, Value, Values
from moss_review.resolve.codebase import Codebase

MANAGER = "django.db.models.Model().objects"
"""How the name of a query begins that starts from a model's class. It always goes to the database."""
QUERY_SET = "django.db.models.QuerySet()"
"""The same for any other, whose rows may have been fetched already."""
BASES = Names(r"django.(contrib.gis.)?db.models(.query|.manager)?.(QuerySet|(Base)?Manager)(.from_queryset())?")
USER_MANAGERS = Names(r"django.contrib.auth.(models|base_user).(Base)?UserManager")
LIBRARY_MANAGERS = Names(r"(?!taggit.)[\w.]+(Manager|QuerySet)(.from_queryset()|.as_manager)?")


def is_helper(code: Codebase, cls: Symbol) -> bool:
    """Whether a class is a custom manager or query set."""
    return any(base in BASES or base in USER_MANAGERS for base in library_bases(code, cls))


def is_manager(code: Codebase, field: Symbol) -> bool:
    return _rows_of(code, field) is not None


def manager_of(code: Codebase, owner: Class | Instance, field: Symbol | None) -> Values:
    """The manager that a field declares or, without one, the model's default."""
    model = owner.symbol
    if isinstance(owner, Class) and owner.is_default:
        return ANYTHING
    rows = (_rows_of(code, field) if field else None) or _default_rows(code, model)
    completeness = rows.completeness
    # A subclass may declare any other manager.
    if code.derived(ModelSchema).is_abstract(model):
        completeness = Certainty.POSSIBLE
    return (External(MANAGER, Rows(model, rows.helpers, completeness=completeness)),)


def related_manager(code: Codebase, model: Model, at_best: Certainty = Certainty.CERTAIN) -> External:
    rows = _default_rows(code, model) if isinstance(model, Symbol) else Rows(None, completeness=Certainty.POSSIBLE)
    return External(QUERY_SET, Rows(model, rows.helpers, completeness=max(at_best, rows.completeness)))


def _default_rows(code: Codebase, model: Symbol) -> Rows:
    """Which manager is the default depends on `Meta` and on their order, so the methods of all are taken."""
    family = own_ancestors(code, model)
    schema = code.derived(ModelSchema)
    fields = [child for base in family for child in declared(base) if call_of(child) and not schema.field(child)]
    managers = [rows for field in fields if (rows := _rows_of(code, field))]
    helpers = tuple(dict.fromkeys(helper for rows in managers for helper in rows.helpers))
    is_plain = all(base in PLAIN_BASES for base in library_bases(code, model))
    doubts = [Certainty.CERTAIN if is_plain else Certainty.POSSIBLE, *(rows.completeness for rows in managers)]
    return Rows(None, helpers, completeness=max(doubts))


def _rows_of(code: Codebase, field: Symbol) -> Rows | None:
    if not call_of(field):
        return None
    match code.resolver(field.file).values(field.file, value_of(field)):
        case (External(rows=Rows() as rows),):
            found = helper_rows(code, *rows.helpers)
            return Rows(None, found.helpers, completeness=max(rows.completeness, found.completeness))
        case (Instance(symbol=cls),) if any(base in LIBRARY_MANAGERS for base in library_bases(code, cls)):
            return helper_rows(code, cls)
        case (External(name=name),) if name.removesuffix("()") in BASES:
            return Rows(None)
        case (External(name=name),) if name.removesuffix("()") in LIBRARY_MANAGERS:
            return Rows(None, completeness=Certainty.POSSIBLE)
    return None


def helper_rows(code: Codebase, *classes: Symbol) -> Rows:
    """The rows of custom managers, with the query sets that they are built from or hand out."""
    helpers, is_open = list(classes), False
    for cls in helpers:
        resolver = code.resolver(cls.file)
        is_open |= not all(base in BASES for base in library_bases(code, cls))
        given: list[Value] = [base for base in resolver.ancestors(cls) if isinstance(base, External) and base.rows]
        if chosen := attribute(code, cls, "_queryset_class"):
            given += resolver.values(chosen.file, value_of(chosen))
        if maker := attribute(code, cls, "get_queryset"):
            given += _made_by(code, maker)
        for value in given:
            if isinstance(value, Class | Instance):
                helpers += [value.symbol] if value.symbol not in helpers else []
            elif isinstance(value, External) and value.rows:
                helpers += [each for each in value.rows.helpers if each not in helpers]
            else:
                is_open = True
    return Rows(None, tuple(helpers), completeness=Certainty.POSSIBLE if is_open else Certainty.CERTAIN)


def _made_by(code: Codebase, maker: Symbol) -> list[Value]:
    """The query set classes that a `get_queryset` makes, and `UNKNOWN` for what may add names that we cannot see."""
    resolver, file = code.resolver(maker.file), maker.file
    made: list[Value] = []
    for _, call in file.calls(maker):
        # A query set is made from its manager's model. What its own methods give would lead back here.
        if file.name_of(call.argument(0, "model")) == "model":
            made += resolver.callees(file, call)
        elif call.spreads and file.name_of(call.target) == "annotate":
            made.append(UNKNOWN)
    return made


def rows_in(code: Codebase, file: SourceFile, expr: ExprId) -> list[Rows]:
    """The rows of a query, or of a model that stands for one. Empty unless the expression can be nothing else."""
    values = code.resolver(file).values(file, expr)
    if models := code.derived(ModelSchema).models_in(values):
        values = tuple(related_manager(code, model) for model in models)
    found = [value.rows for value in values if isinstance(value, External) and value.rows]
    return found if len(found) == len(values) else []
