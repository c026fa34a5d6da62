"""Follows a path of names from a model, as a query does, or as a chain of attributes does."""

from collections.abc import Sequence
from difflib import get_close_matches

from moss_review.frameworks.django._schema import MEMBERS, ModelSchema
from moss_review.frameworks.django._unseen import Unseen
from moss_review.frameworks.support.classes import attribute, call_of, is_set_by_constructor, python_files
from moss_review.frameworks.support.fields import FieldLookup, Model
from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

ENDINGS = frozenset(
    """exact iexact gt gte lt lte in range isnull contains icontains startswith istartswith endswith iendswith regex
    iregex count sum avg min max stddev variance""".split()
)
"""What may follow a relation and be no field: a lookup, or the end of the name that an aggregate gets by default."""
TRANSFORMS = frozenset(
    """date time year iso_year quarter month week week_day iso_week_day day hour minute second search unaccent
    trigram_similar trigram_word_similar trigram_strict_word_similar contained_by length lower upper reverse round
    floor trim ltrim rtrim""".split()
)
"""What else Django may let follow a plain field."""
SCALAR_FIELDS = Names(
    r"django.db.models(.fields)?.(Char|Text|Slug|Email|URL|UUID|Boolean|Date|DateTime|Time|Decimal|Float|\w*Integer)Field"
)
"""These have no keys or items that a query could name."""
SHORTEST_SLIP = 4


class Lookups:
    """Get it with `code.derived(Lookups)`."""

    def __init__(self, code: Codebase) -> None:
        self._code, self._schema, self._unseen = code, code.derived(ModelSchema), code.derived(Unseen)

    def in_query(self, model: Model, path: str) -> FieldLookup:
        """`buyer__nickname__in`. What follows a field that is no relation is a transform, a key or a lookup."""
        found: list[Symbol] = []
        names = path.split("__")
        for position, name in enumerate(names):
            edge = self._schema.forward(model, name) or self._schema.backward(model, name, "query name")
            if edge is None:
                is_known = self._is_ending(name) if position else self._unseen.is_annotation(model, name)
                if is_known or self._may_be_a_field(model, name) or self._is_annotated_whole(path):
                    break
                return FieldLookup(tuple(found), name, (model,), self._is_closed(model, name))
            found.append(edge.field.symbol)
            if edge.target is None:
                for ending in names[position + 1 :]:
                    meant = self._lookup_meant(edge.field.symbol, ending)
                    if meant and not self._is_annotated_whole(path):
                        return FieldLookup(tuple(found), ending, meant=meant)
                break
            model = edge.target
        return FieldLookup(tuple(found))

    def _lookup_meant(self, symbol: Symbol, name: str) -> str:
        """Any package may register a lookup, so only a slip of one of Django's own is known to be none."""
        if name in ENDINGS or name in TRANSFORMS or len(name) < SHORTEST_SLIP:
            return ""
        call = call_of(symbol)
        if not call or qualified_name(self._code, symbol.file, call.target) not in SCALAR_FIELDS:
            return ""
        close = get_close_matches(name, ENDINGS | TRANSFORMS, 1, 0.82)
        return close[0] if close and not self._is_ending(name) else ""

    def as_attributes(self, model: Model, names: Sequence[str]) -> FieldLookup:
        """Methods and properties count too, and a relation's far side goes by its accessor."""
        found: list[Symbol] = []
        for name in names:
            edge = self._schema.forward(model, name) or self._schema.backward(model, name, "accessor")
            if edge is None:
                return self._other_attribute(model, name, tuple(found))
            found.append(edge.field.symbol)
            if edge.target is None:
                break
            model = edge.target
        return FieldLookup(tuple(found))

    def as_keyword(self, model: Model, name: str) -> FieldLookup:
        """A constructor takes fields and whatever else the class has, such as a property."""
        if isinstance(model, Symbol) and any(attribute(self._code, model, each) for each in ("__init__", "__new__")):
            edge = self._schema.forward(model, name)
            return FieldLookup((edge.field.symbol,) if edge else ())
        return self.as_attributes(model, [name])

    def _other_attribute(self, model: Model, name: str, found: tuple[Symbol, ...]) -> FieldLookup:
        if isinstance(model, Symbol):
            if member := attribute(self._code, model, name):
                return FieldLookup((*found, member))
            if is_set_by_constructor(self._code, model, name):
                return FieldLookup(found)
        is_generated = name in MEMBERS or (name.startswith("get_") and name.endswith("_display"))
        if is_generated or self._may_be_a_field(model, name) or self._unseen.is_annotation(model, name):
            return FieldLookup(found)
        is_dynamic = isinstance(model, Symbol) and attribute(self._code, model, "__getattr__") is not None
        return FieldLookup(found) if is_dynamic else FieldLookup(found, name, (model,), self._is_closed(model, name))

    def _may_be_a_field(self, model: Model, name: str) -> bool:
        if self._unseen.is_on_model(model, name):
            return True
        if not isinstance(model, Symbol):
            return False
        # A function of the repository, or a class of a library that we do not know, may make a field.
        member = attribute(self._code, model, name)
        if member and call_of(member):
            return True
        is_abstract = self._schema.is_abstract(model)
        heirs = self._code.inheritance.subclasses(model) if is_abstract else []
        return any(attribute(self._code, heir, name) for heir in heirs)

    def _is_annotated_whole(self, path: str) -> bool:
        """An annotation's own name may hold a double underscore."""
        parts = path.split("__")
        return any(self._unseen.is_annotation(None, "__".join(parts[:end])) for end in range(2, len(parts) + 1))

    def _is_ending(self, name: str) -> bool:
        if name in ENDINGS:
            return True
        files = self._code.load(python_files(self._code, name, "lookup_name", "register_lookup"))
        return any(file.spelling(name) for file in files)

    def _is_closed(self, model: Model, name: str) -> bool:
        """A library's model may point at ours, and is then reached by its own name."""
        return self._schema.is_closed(model) and not name.endswith("_set")
