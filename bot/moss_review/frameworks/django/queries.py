"""The fields that calls name: in lookups, orderings, projections, constructors and `update_fields`."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from moss_review.frameworks.django._deferred import Deferred
from moss_review.frameworks.django._expressions import Spelt, bare_path, keywords_of, paths_in
from moss_review.frameworks.django._lookups import Lookups
from moss_review.frameworks.django._managers import rows_in
from moss_review.frameworks.django._schema import ModelSchema
from moss_review.frameworks.django._served import served_models
from moss_review.frameworks.django.querysets import SHORTCUTS
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.classes import is_historical, pieces, strings
from moss_review.frameworks.support.fields import FieldLookup, FieldUsage, FieldUse, Model
from moss_review.frameworks.support.names import calls_named, qualified_name
from moss_review.model.facts import OPAQUE, Call, ExprId, Member
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, External, Instance, Rows, Super, is_vague


def _with_async(names: str) -> frozenset[str]:
    return frozenset(prefix + name for name in names.split() for prefix in ("", "a"))


FILTERING = _with_async("filter exclude get get_or_create update_or_create update")
"""Their keywords are paths."""
LISTING = _with_async("order_by values values_list only defer distinct select_related latest earliest")
"""Their strings are paths."""
COMPUTING = _with_async("annotate alias aggregate")
OTHER_METHODS = _with_async("create prefetch_related dates datetimes bulk_update in_bulk bulk_create")
METHODS = FILTERING | LISTING | COMPUTING | OTHER_METHODS
TELLING = frozenset("filter exclude order_by values_list select_related prefetch_related annotate".split())
"""On a receiver of which nothing is known, these are still most likely a query's."""
SAVING = _with_async("save refresh_from_db")
QUERY = FieldUsage("this query")


class DjangoQueries(Framework):
    def field_uses(self, file: SourceFile, within: Symbol) -> Iterator[FieldUse]:
        if is_historical(file.path):
            return
        for index, call in file.calls(within):
            if not (call.arguments or call.keywords or call.spreads):
                continue
            name, method = file.name_of(call.target), file[call.target]
            if isinstance(method, Member) and name in METHODS:
                yield from self._of_query(file, index, call, method)
            elif isinstance(method, Member) and (name in SAVING or name == "get_field"):
                yield from self._of_instance(file, call, method)
            elif call.keywords and (name[:1].isupper() or name in ("cls", "model")):
                yield from self._of_constructor(file, index, call)
        for index, call in calls_named(file, *(f"{a}get_{b}_or_404" for a in ("", "a") for b in ("object", "list"))):
            if index in within.expressions and qualified_name(self.code, file, call.target) in SHORTCUTS:
                models, manner = self._about(rows_in(self.code, file, call.argument(0, "klass")))
                spelt = [each for each in keywords_of(file, index, call) if each[1] not in ("klass", "queryset")]
                if models:
                    yield from self._uses(file, [*spelt, *self._inner(file, call)], models, manner)

    def _of_query(self, file: SourceFile, index: ExprId, call: Call, method: Member) -> Iterator[FieldUse]:
        callees = self.code.resolver(file).callees(file, call)
        rows = [each.rows for each in callees if isinstance(each, External) and each.rows]
        models, manner = self._about(rows)
        # One known receiver is enough to say what a loop's variable holds, but not that nothing else is there.
        if len(rows) < len(callees):
            if not all(is_vague(each) or (isinstance(each, External) and each.rows) for each in callees):
                return
            manner = replace(manner, completeness=Certainty.POSSIBLE)
        if not models and not rows and method.name not in TELLING:
            return
        name = method.name
        if name == "prefetch_related":
            for expr, path in self._prefetched(file, call):
                readings = [self.code.derived(Lookups).as_attributes(model, path.split("__")) for model in models]
                yield FieldUse(
                    file, expr, path, replace(manner, completeness=max(manner.completeness, Certainty.LIKELY)), readings
                )
            return
        spelt = self._inner(file, call, strings_count=name in LISTING)
        keywords = keywords_of(file, index, call)
        settable: list[Spelt] = []
        if name in FILTERING:
            is_pairing = name.endswith("_or_create")
            defaults = [each for each in ("defaults", "create_defaults") if is_pairing and each in call.keywords]
            spelt += [each for each in keywords if each[1] not in (*defaults, "through_defaults")]
            settable = [key for each in defaults for key in strings(file, call.keywords[each], only_keys=True)]
        elif name in ("create", "acreate"):
            settable = [each for each in keywords if each[1] != "through_defaults"]
        elif name in OTHER_METHODS:
            position = 0 if name.startswith("date") else 1 if name.endswith("bulk_update") else -1
            listed = [
                call.argument(position, "fields"),
                *map(call.keywords.get, ("field_name", "update_fields", "unique_fields")),
            ]
            spelt = [each for expr in listed if expr for each in strings(file, expr)]
        yield from self._uses(file, spelt, models, manner)
        yield from self._settable(file, settable, models, replace(manner, user="this call"))

    def _about(self, queries: list[Rows]) -> tuple[list[Model], FieldUsage]:
        models: list[Model] = []
        completeness = max((rows.completeness for rows in queries), default=Certainty.POSSIBLE)
        for rows in queries:
            if rows.model:
                models.append(rows.model)
            elif rows.helpers:
                models += served_models(self.code, rows.helpers[0])
                completeness = max(completeness, Certainty.LIKELY)
        return list(dict.fromkeys(models)), replace(QUERY, completeness=completeness)

    def _inner(self, file: SourceFile, call: Call, *, strings_count: bool = False) -> list[Spelt]:
        """The paths in a call's arguments. Those of keywords are values, unless an `F` or the like says otherwise."""
        given = [(each, strings_count) for each in (*call.arguments, *call.spreads)]
        given += [(each, False) for each in call.keywords.values()]
        return [path for expr, counts in given for path in paths_in(self.code, file, expr, strings_count=counts)]

    def _prefetched(self, file: SourceFile, call: Call) -> Iterator[Spelt]:
        for piece in (piece for argument in (*call.arguments, *call.spreads) for piece in pieces(file, argument)):
            inner = file[piece]
            is_object = isinstance(inner, Call) and qualified_name(self.code, file, inner.target).endswith("Prefetch")
            given = inner.argument(0, "lookup") if isinstance(inner, Call) and is_object else piece
            yield from (each for each in strings(file, given) if bare_path(each[1]))

    def _of_instance(self, file: SourceFile, call: Call, method: Member) -> Iterator[FieldUse]:
        owner, given = method.owner, call.keywords.get("update_fields") or call.keywords.get("fields", OPAQUE)
        if method.name == "get_field":
            meta = file[owner]
            if not isinstance(meta, Member) or meta.name != "_meta":
                return
            owner, given = meta.owner, call.argument(0, "field_name")
        if not given:
            return
        models: list[Model] = []
        for value in self.code.resolver(file).values(file, owner):
            if isinstance(value, Instance | Class | Super) and self.code.derived(ModelSchema).is_model(value.symbol):
                models.append(value.symbol)
            elif value is not NULL:
                return
        for use in self._uses(file, strings(file, given), models, FieldUsage("this call")):
            # An instance may be a subclass's, which has more fields. Only a miss is worth the search for them.
            if any(reading.missing for reading in use.readings):
                yield replace(use, manner=replace(use.manner, completeness=self._sureness(models)))
            else:
                yield use

    def _sureness(self, models: list[Model]) -> Certainty:
        has_heirs = any(isinstance(model, Symbol) and self.code.inheritance.subclasses(model) for model in models)
        return Certainty.POSSIBLE if has_heirs else Certainty.CERTAIN

    def _of_constructor(self, file: SourceFile, index: ExprId, call: Call) -> Iterator[FieldUse]:
        callees = self.code.resolver(file).callees(file, call)
        if models := self.code.derived(ModelSchema).models_in(callees):
            is_exact = all(not isinstance(each, Class) or each.exact for each in callees)
            manner = FieldUsage("this call", completeness=Certainty.CERTAIN if is_exact else Certainty.POSSIBLE)
            yield from self._settable(file, keywords_of(file, index, call), models, manner)

    def _uses(
        self, file: SourceFile, spelt: Iterable[Spelt], models: list[Model], manner: FieldUsage
    ) -> Iterator[FieldUse]:
        def read(path: str) -> list[FieldLookup]:
            return [self.code.derived(Lookups).in_query(model, path) for model in models]

        for expr, spelling in dict.fromkeys(spelt):
            if path := bare_path(spelling):
                yield FieldUse(file, expr, spelling, manner, Deferred(read, path))

    def _settable(
        self, file: SourceFile, spelt: list[Spelt], models: list[Model], manner: FieldUsage
    ) -> Iterator[FieldUse]:
        lookups = self.code.derived(Lookups)
        for expr, name in spelt:
            if readings := [lookups.as_keyword(model, name) for model in models]:
                yield FieldUse(file, expr, name, manner, readings)


FRAMEWORK = DjangoQueries
