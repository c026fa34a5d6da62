"""The names that a model or a query has though no field declares them. They only ever acquit."""

import re
from fnmatch import fnmatchcase

from moss_review.frameworks.django._schema import AUTH_BASES, USER_FIELDS, ModelSchema
from moss_review.frameworks.support.classes import is_set_on_class, library_bases, own_ancestors, python_files
from moss_review.frameworks.support.fields import Model
from moss_review.frameworks.support.names import calls_named, text_of
from moss_review.model.facts import Call, ExprId, Member, Text
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase

ANNOTATING = ("annotate", "alias", "aggregate", "values", "extra", "raw", "Prefetch", "GenericPrefetch")
ANNOTATING_CALLS = [re.compile(rf"{name}(?:\s*\((?!\))| as)") for name in ANNOTATING]
"""One pattern for all would start with no plain text, and be searched ten times as slowly."""


class Unseen:
    """Get it with `code.derived(Unseen)`."""

    def __init__(self, code: Codebase) -> None:
        self.code, self.schema = code, code.derived(ModelSchema)
        self._on_model: dict[tuple[Model, str], bool] = {}
        self._annotated: dict[str, list[Model | None]] = {}

    def is_on_model(self, model: Model, name: str) -> bool:
        """Whether Django, or code that we do not follow, gives a model this very name."""
        if name in ("pk", "id", "_order") or name.endswith(("_ptr", "_ptr_id")):
            return True
        if not isinstance(model, Symbol):
            return name in USER_FIELDS or self._is_contributed(name)
        if (model, name) not in self._on_model:
            self._on_model[model, name] = (
                any(name in AUTH_BASES.get(base, ()) for base in library_bases(self.code, model))
                or self._is_derived(model, name)
                or self._fits_a_pattern(model, name)
                or self._is_unfollowed_relation(model, name)
                or self._is_child(model, name)
                or self._is_contributed(name)
                or is_set_on_class(self.code, model, name)
            )
        return self._on_model[model, name]

    def is_annotation(self, model: Model | None, name: str) -> bool:
        """Whether some query adds the name to this model's rows, or to rows whose model is not known."""
        if name not in self._annotated:
            # Finding a query's model may lead back here.
            self._annotated[name] = [None]
            paths = python_files(self.code, name, *ANNOTATING)
            files = self.code.load(self.code.sift(paths, lambda text: _may_annotate(text, name)))
            calls = [(file, index, call) for file in files for index, call in calls_named(file, *ANNOTATING)]
            adding = [(file, call) for file, index, call in calls if _may_add(file, index, call, name)]
            self._annotated[name] = [each for file, call in adding for each in self._models_of(file, call)]
        return any(self._are_akin(model, other) for other in self._annotated[name])

    def _models_of(self, file: SourceFile, call: Call) -> list[Model | None]:
        method = file[call.target]
        values = self.code.resolver(file).values(file, method.owner) if isinstance(method, Member) else [None]
        return [value.rows.model if isinstance(value, External) and value.rows else None for value in values]

    def _are_akin(self, model: Model | None, other: Model | None) -> bool:
        if isinstance(model, Symbol) and isinstance(other, Symbol):
            return model in own_ancestors(self.code, other) or other in own_ancestors(self.code, model)
        return model is None or other is None or model == other

    def _is_derived(self, model: Symbol, name: str) -> bool:
        """A library's field may add others, such as `price_currency`, and translations add `title_de`."""
        fields = [field for own, field in self.schema.fields(model).items() if own != name and own in name]
        if fields and python_files(self.code, "modeltranslation"):
            return True
        return any(map(self.schema.contributes, fields))

    def _fits_a_pattern(self, model: Symbol, name: str) -> bool:
        """Whether a relation to the model has a computed name that may be this one."""
        patterns = (
            self.schema.far_names(field, holder).get(role, "")
            for field in self.schema.relations_to(model)
            for role in ("accessor", "query name")
            for holder in self.schema.holders(field, name, role)
        )
        return any("*" in pattern and fnmatchcase(name, pattern) for pattern in patterns)

    def _is_unfollowed_relation(self, model: Symbol, name: str) -> bool:
        """One of this name whose target is unknown, or is a proxy of the model."""
        options = ("related_name", "related_query_name")
        for file in self.code.load(python_files(self.code, name, *options)):
            for index in file.facts.mentions.get(name, ()):
                text = file[index]
                call = file[text.context] if isinstance(text, Text) else None
                if not isinstance(call, Call) or index not in map(call.keywords.get, options):
                    continue
                field = self.schema.field(file.symbol_at(call.line))
                target = self.schema.target(field) if field else None
                if target is None or (isinstance(target, Symbol) and model in own_ancestors(self.code, target)[1:]):
                    return True
        return False

    def _is_child(self, model: Symbol, name: str) -> bool:
        """A subclass with a table of its own is reached by its name in lower case."""
        if not name.isalnum() or self.schema.is_abstract(model):
            return False
        roots = [model, *self.schema.parents(model)]
        return any(each.name.lower() == name for each in self.code.inheritance.subclasses(roots[-1]))

    def _is_contributed(self, name: str) -> bool:
        methods = ("add_to_class", "contribute_to_class")
        return any(
            text_of(file, argument) == name
            for file in self.code.load(python_files(self.code, name, *methods))
            for _, call in calls_named(file, *methods)
            for argument in call.arguments
        )


def _may_annotate(text: str, name: str) -> bool:
    """Whether the name follows such a call within one function, or may be unpacked into it. A no saves parsing."""
    for call in (call for pattern in ANNOTATING_CALLS for call in pattern.finditer(text)):
        end = text.find("def ", call.end())
        rest = text[call.end() : end if end >= 0 else None]
        if name in rest or "**" in rest or call[0].endswith(" as"):
            return True
    return False


def _may_add(file: SourceFile, index: ExprId, call: Call, name: str) -> bool:
    method = file.name_of(call.target)
    if method.endswith("Prefetch"):
        return text_of(file, call.argument(2, "to_attr")) == name
    if method in ("extra", "raw"):
        return any(call.target < each < index for each in file.spelling(name))
    if call.spreads and method in ("annotate", "alias"):
        # The keys are put together somewhere in the same function.
        nearby = [each for each in file.spelling(name) if each in file.symbols[call.scope].expressions]
        if any(isinstance(file[each], Text) or file.name_of(each) in ("dict", "update") for each in nearby):
            return True
    return name in call.keywords
