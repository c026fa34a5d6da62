"""The fields that classes list in their options: `Meta`, admin classes, forms, serializers, filter sets and views."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec import Struct

from moss_review.frameworks.django._deferred import Deferred
from moss_review.frameworks.django._expressions import Spelt, bare_path, paths_in
from moss_review.frameworks.django._lookups import Lookups
from moss_review.frameworks.django._schema import ModelSchema
from moss_review.frameworks.django._served import (
    ADMINS,
    FILTER_SETS,
    FORMS,
    SERIALIZERS,
    VIEWS,
    is_a,
    named_models,
)
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.classes import (
    attribute,
    call_of,
    declared,
    entries,
    is_historical,
    library_bases,
    own_ancestors,
    own_attribute,
    pieces,
    strings,
    value_of,
)
from moss_review.frameworks.support.fields import FieldLookup, FieldUsage, FieldUse, Model
from moss_review.frameworks.support.names import Names, applied_name, text_of
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Member
from moss_review.model.links import Certainty, Key
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class


class Accepts(Enum):
    PATH = auto()
    """What a query would."""
    DECLARED = auto()
    """That, or a member of the class that lists it, such as a form's own field."""
    ATTRIBUTE = auto()
    """Those, or any attribute of the model."""


class Option(Struct, frozen=True):
    accepts: Accepts = Accepts.PATH
    consequence: str = ""
    completeness: Certainty = Certainty.CERTAIN


def _options(names: str, option: Option) -> dict[str, Option]:
    return dict.fromkeys(names.split(), option)


PATH = Option()
LOOSE_PATH = Option(completeness=Certainty.LIKELY)
"""The class may get a query set with annotations."""
EXPOSED = "The field is no longer left out."
MODEL_OPTIONS = _options(
    "ordering unique_together index_together get_latest_by order_with_respect_to indexes constraints", PATH
)
ADMIN_OPTIONS = {
    **_options("list_filter search_fields ordering list_select_related date_hierarchy", LOOSE_PATH),
    **_options("raw_id_fields autocomplete_fields filter_horizontal filter_vertical radio_fields fk_name", PATH),
    **_options("list_editable", PATH),
    **_options("list_display list_display_links readonly_fields", Option(Accepts.ATTRIBUTE, "", Certainty.LIKELY)),
    # A form that is chosen at run time may bring these.
    **_options("fields fieldsets prepopulated_fields", Option(Accepts.ATTRIBUTE, "", Certainty.POSSIBLE)),
    "exclude": Option(Accepts.DECLARED, EXPOSED, Certainty.POSSIBLE),
}
VIEW_OPTIONS = _options(
    "fields ordering slug_field date_field lookup_field search_fields ordering_fields filterset_fields", LOOSE_PATH
)
FORM_OPTIONS = {
    "fields": Option(Accepts.DECLARED),
    "exclude": Option(Accepts.DECLARED, EXPOSED, Certainty.POSSIBLE),
}
SERIALIZER_OPTIONS = {
    "fields": Option(Accepts.ATTRIBUTE),
    "exclude": PATH,
    "read_only_fields": Option(Accepts.ATTRIBUTE, "The field is no longer read-only.", Certainty.POSSIBLE),
    "extra_kwargs": Option(Accepts.ATTRIBUTE, "These settings no longer apply.", Certainty.POSSIBLE),
}
FILTER_OPTIONS = {"fields": Option(Accepts.DECLARED)}
LISTERS: list[tuple[Names, bool, dict[str, Option]]] = [
    (ADMINS, False, ADMIN_OPTIONS),
    (VIEWS, False, VIEW_OPTIONS),
    (FORMS, True, FORM_OPTIONS),
    (SERIALIZERS, True, SERIALIZER_OPTIONS),
    (FILTER_SETS, True, FILTER_OPTIONS),
]
"""The bases of a sort of class, whether its options stand in a `Meta`, and those options."""


class Options(Framework):
    def words(self, target: Symbol | Key) -> list[str]:
        cls = target.parent if isinstance(target, Symbol) and target.is_member else None
        return [target.name] if cls and any(is_a(self.code, cls, bases) for bases, _, _ in LISTERS) else []

    def field_uses(self, file: SourceFile, within: Symbol) -> Iterator[FieldUse]:
        if is_historical(file.path):
            return
        for cls in file.symbols:
            if cls.kind is not Kind.CLASS or not cls.definition.bases or cls.name == "Meta":
                continue
            # The fields of a field set may stand in another class.
            if not within.holds(cls) and not own_attribute(cls, "fieldsets"):
                continue
            meta = own_attribute(cls, "Meta")
            if meta and self.code.derived(ModelSchema).is_model(cls):
                yield from self._listed(cls, meta, MODEL_OPTIONS, [cls])
            for bases, is_in_meta, options in LISTERS:
                if is_a(self.code, cls, bases) and (models := named_models(self.code, cls)):
                    yield from self._listed(cls, meta if is_in_meta else cls, options, models)
                    yield from self._of_members(cls, bases, models)

    def _listed(
        self, cls: Symbol, body: Symbol | None, options: dict[str, Option], models: list[Model]
    ) -> Iterator[FieldUse]:
        if body is None:
            return
        for entry in declared(body):
            if option := options.get(entry.name):
                spelt = self._names_in(entry)
                yield from self._uses(cls, spelt, option, f"`{entry.name}`", models)

    def _names_in(self, entry: Symbol) -> list[Spelt]:
        file, value = entry.file, value_of(entry)
        if entry.name == "fieldsets":
            return [each for fields in self._fieldsets(file, value) for each in strings(file, fields)]
        if entry.name == "list_filter":
            # In a pair, only the first is a field.
            items = getattr(file[value], "items", [value])
            return [each for item in items for each in strings(file, getattr(file[item], "items", [item, OPAQUE])[0])]
        return [*strings(file, value, only_keys=True), *paths_in(self.code, file, value, strings_count=True)]

    def _fieldsets(self, file: SourceFile, value: ExprId) -> Iterator[ExprId]:
        """What stands under `"fields"`, also in a class of the same file that makes the pair."""
        for piece in pieces(file, value):
            yield from (item for key, item in entries(file, piece).items() if text_of(file, key) == "fields")
            call = file[piece]
            method = file[call.target] if isinstance(call, Call) else None
            makers = self.code.resolver(file).values(file, method.owner) if isinstance(method, Member) else ()
            for maker in makers:
                if isinstance(maker, Class) and maker.symbol.file is file:
                    yield value_of(own_attribute(maker.symbol, "fields"))

    def _of_members(self, cls: Symbol, bases: Names, models: list[Model]) -> Iterator[FieldUse]:
        """A filter's `field_name`, a serializer field's `source`, and the `ordering` of an admin's column."""
        file = cls.file
        for member in declared(cls):
            call = call_of(member)
            if call and bases is FILTER_SETS and "method" not in call.keywords:
                spelt = strings(file, call.keywords.get("field_name", OPAQUE))
                yield from self._uses(cls, spelt, Option(completeness=Certainty.POSSIBLE), "this filter", models)
            elif call and bases is SERIALIZERS and "write_only" not in call.keywords:
                yield from self._source(file, call, models)
            for decorator in member.definition.decorators:
                given = file[decorator]
                if isinstance(given, Call) and applied_name(self.code, file, decorator).endswith("admin.display"):
                    spelt = list(paths_in(self.code, file, given.keywords.get("ordering", OPAQUE), strings_count=True))
                    yield from self._uses(cls, spelt, LOOSE_PATH, "this column", models)

    def _source(self, file: SourceFile, call: Call, models: list[Model]) -> Iterator[FieldUse]:
        is_optional = not {"read_only", "required", "default", "allow_null"}.isdisjoint(call.keywords)
        consequence = "The response no longer has its value." if is_optional else ""
        manner = FieldUsage("this serializer field", consequence, Certainty.POSSIBLE)
        for expr, source in strings(file, call.keywords.get("source", OPAQUE)):
            if source != "*":
                readings = [self.code.derived(Lookups).as_attributes(model, source.split(".")) for model in models]
                yield FieldUse(file, expr, source, manner, readings)

    def _uses(
        self, cls: Symbol, spelt: Iterable[Spelt], option: Option, user: str, models: list[Model]
    ) -> Iterator[FieldUse]:
        manner = FieldUsage(user, option.consequence, option.completeness)

        def read(path: str) -> list[FieldLookup]:
            return [self._read(cls, model, path, option) for model in models]

        for expr, spelling in dict.fromkeys(spelt):
            if path := bare_path(spelling):
                yield FieldUse(cls.file, expr, spelling, manner, Deferred(read, path))

    def _read(self, cls: Symbol, model: Model, path: str, option: Option) -> FieldLookup:
        lookups = self.code.derived(Lookups)
        reading = lookups.in_query(model, path)
        if option.accepts is Accepts.PATH:
            return reading
        listers = [cls, *self._forms_of(cls)]
        if own := next(filter(None, (attribute(self.code, each, path) for each in listers)), None):
            return FieldLookup((own, *reading.found))
        if reading.missing and option.accepts is Accepts.ATTRIBUTE and "__" not in path:
            reading = lookups.as_attributes(model, [path])
        if not reading.missing or reading.found:
            return reading
        if path == "url" and is_a(self.code, cls, SERIALIZERS):
            return FieldLookup()
        return FieldLookup((), reading.missing, (model, *listers), reading.is_absent and self._is_plain(cls))

    def _forms_of(self, cls: Symbol) -> list[Symbol]:
        form = attribute(self.code, cls, "form") if is_a(self.code, cls, ADMINS) else None
        values = self.code.resolver(form.file).values(form.file, value_of(form)) if form else ()
        return [value.symbol for value in values if isinstance(value, Class)]

    def _is_plain(self, cls: Symbol) -> bool:
        """Whether the class has no members but those that the repository declares, and is not left to subclasses."""
        is_stock = all(
            base.startswith(("django.", "rest_framework.", "django_filters.")) for base in library_bases(self.code, cls)
        )
        hooks = ("__getattr__", "get_fields", "get_field_names", "build_unknown_field", "build_field", "get_filters")
        is_hooked = any(attribute(self.code, cls, hook) for hook in hooks)
        has_metaclass = any(base.definition.options for base in own_ancestors(self.code, cls))
        is_auth = any("contrib.auth" in base for base in library_bases(self.code, cls))
        return is_stock and not (is_hooked or has_metaclass or is_auth)


FRAMEWORK = Options
