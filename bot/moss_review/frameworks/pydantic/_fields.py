"""One model's fields and configuration, read from its class and its bases."""

from functools import cached_property

from moss_review.frameworks.support.classes import (
    call_of,
    declared,
    entries,
    library_bases,
    own_ancestors,
    own_attribute,
    value_of,
)
from moss_review.frameworks.support.names import Names, applied_name, qualified_name, text_of
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Subscript
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, is_vague
from moss_review.resolve.codebase import Codebase

SETTINGS = r"(pydantic(.v1)?(.env_settings)?|pydantic_settings(.main)?).BaseSettings"
BASES = Names("pydantic(.v1)?(.main)?.BaseModel", "sqlmodel(.main)?.SQLModel", SETTINGS)
SETTINGS_BASES = Names(SETTINGS)
MEMBERS = Names(
    r"model_(computed_fields|config|dump(_json)?|extra|fields(_set)?|json_schema|parametrized_name|post_init|rebuild)",
    r"dict|json|schema(_json)?|validate|update_forward_refs|settings_customise_sources|Config|_\w+",
)
FIELD_MAKERS = Names(r"(pydantic(.v1)?(.fields)?|sqlmodel).Field")
WHOLE_VALIDATORS = Names(r"pydantic(.v1)?.(model|root)_validator")
ALIASES = ("alias", "validation_alias")


class PydanticModel:
    def __init__(self, code: Codebase, cls: Symbol) -> None:
        self._code, self._cls = code, cls
        self._family = own_ancestors(code, cls)

    @cached_property
    def fields(self) -> dict[str, Symbol]:
        """Version 1 takes an attribute with no annotation for a field too."""
        members = {child.name: child for base in reversed(self._family) for child in declared(base)}
        return {
            name: member
            for name, member in members.items()
            if member.kind is Kind.FIELD and not name.startswith("_") and name != "model_config"
            if _outer_type(member) != "ClassVar"
        }

    @cached_property
    def _config(self) -> dict[str, tuple[SourceFile, ExprId]]:
        """Settings that cannot be read stand under `*`."""
        config: dict[str, tuple[SourceFile, ExprId]] = {}
        for base in reversed(self._family):
            file, given = base.file, dict(base.definition.options)
            if old := own_attribute(base, "Config"):
                given |= {child.name: value_of(child) for child in declared(old)}
                given |= {"*": OPAQUE} if old.definition.bases or old.kind is not Kind.CLASS else {}
            if new := own_attribute(base, "model_config"):
                call, listed = call_of(new), entries(file, value_of(new))
                if call and not call.spreads and not call.arguments and qualified_name(self._code, file, call.target):
                    given |= call.keywords
                else:
                    given |= {text_of(file, key) or "*": value for key, value in listed.items()} or {"*": OPAQUE}
            config |= {name: (file, expr) for name, expr in given.items()}
        return config

    @property
    def extra(self) -> str:
        """What becomes of a keyword that is no field: "ignore", "forbid" or "allow", where that can be read."""
        if "extra" not in self._config:
            return "" if "*" in self._config else "forbid" if self._is_settings else "ignore"
        file, expr = self._config["extra"]
        return text_of(file, expr) or file.name_of(expr)

    @property
    def _is_settings(self) -> bool:
        return any(base in SETTINGS_BASES for base in library_bases(self._code, self._cls))

    @property
    def has_only_known_bases(self) -> bool:
        is_whole = not any(base.file.facts.damaged for base in self._family)
        return is_whole and all(base in BASES for base in library_bases(self._code, self._cls))

    @cached_property
    def _sees_raw_input(self) -> bool:
        """Whether code of its own can fill or take keywords before they are matched with fields."""
        members = [child for base in self._family for child in declared(base)]
        for member in members:
            for decorator in member.definition.decorators:
                if applied_name(self._code, member.file, decorator) in WHOLE_VALIDATORS:
                    call = member.file[decorator]
                    mode = call.keywords.get("mode", call.keywords.get("pre")) if isinstance(call, Call) else None
                    if mode is not None and text_of(member.file, mode) != "after":
                        return True
        is_decorated = any(base.definition.decorators for base in self._family)
        hooks = ("__init__", "__new__", "__get_pydantic_core_schema__")
        return is_decorated or "metaclass" in self._config or any(member.name in hooks for member in members)

    @property
    def is_closed(self) -> bool:
        """Whether a keyword has to be a field or an alias."""
        return self.has_only_known_bases and not self._sees_raw_input and self.extra in ("ignore", "forbid")

    @property
    def takes_its_fields(self) -> bool:
        """A SQLModel table validates nothing, and settings take their fields from the environment."""
        if self._is_settings:
            return False
        return self.has_only_known_bases and not self._sees_raw_input and not {"table", "*"} & self._config.keys()

    def field_for(self, keyword: str) -> Symbol | None:
        for field in self.fields.values():
            aliases = [
                text_of(field.file, call.keywords.get(each, OPAQUE)) for call in self._specs(field) for each in ALIASES
            ]
            if keyword == field.name or keyword in aliases:
                return field
        return None

    def may_be_alias(self, keyword: str) -> bool:
        if "alias_generator" in self._config and _plain(keyword) in map(_plain, self.fields):
            return True
        if "fields" in self._config:
            return True
        specs = [(field.file, call) for field in self.fields.values() for call in self._specs(field)]
        return any(
            each in call.keywords and text_of(file, call.keywords[each]) is None
            for file, call in specs
            for each in ALIASES
        )

    def required(self) -> list[str]:
        """Those that a call must pass under their own name."""
        is_aliased = bool({"alias_generator", "fields"} & self._config.keys())
        # The usual generators leave a single word as it is, where the field's own name is accepted at all.
        takes_names = bool(
            {"populate_by_name", "allow_population_by_field_name", "validate_by_name"} & self._config.keys()
        )
        fields = [field for name, field in self.fields.items() if not is_aliased or (takes_names and "_" not in name)]
        return [field.name for field in fields if self._is_required(field)]

    def _is_required(self, field: Symbol) -> bool:
        file, specs = field.file, self._specs(field)
        if not field.definition.annotation or (field.definition.results and call_of(field) not in specs):
            return False
        for call in specs:
            default = call.argument(0, "default")
            # An ellipsis is lowered to nothing, and so is a lambda or a negative number.
            is_ellipsis = not default and "(..." in "".join(
                self._code.lines(file.path)[call.line - 1 : call.line + 1]
            ).replace(" ", "")
            has_default = (call.arguments or "default" in call.keywords) and not is_ellipsis
            if has_default or call.spreads or call.keywords.keys() & {"default_factory", *ALIASES}:
                return False
        values = self._code.resolver(file).instances(file, field.definition.annotation)
        # Version 1 gives what may be None a default, and an alias of a type may hold one.
        may_be_none = NULL in values or any(map(is_vague, values))
        return not self._has_typed_default(field) and (not may_be_none or self._is_version_2)

    def _has_typed_default(self, field: Symbol) -> bool:
        """Whether the annotation is a name for `Annotated[..., Field(...)]`, which may bring a default or an alias."""
        symbols = self._code.resolver(field.file).lookup(field.file, field.definition.annotation).symbols
        return any(each.kind is Kind.CONSTANT for each in symbols)

    @cached_property
    def _is_version_2(self) -> bool:
        names = ("model_config", "field_validator", "model_validator", "ConfigDict", "computed_field")
        return any(name in base.file.facts.mentions for base in self._family for name in names)

    def _specs(self, field: Symbol) -> list[Call]:
        """The `Field(...)` in its value or its annotation."""
        file = field.file
        annotation = file[field.definition.annotation]
        given = [value_of(field), *(annotation.keys if isinstance(annotation, Subscript) else ())]
        calls = [call for expr in given if isinstance(call := file[expr], Call)]
        return [call for call in calls if qualified_name(self._code, file, call.target) in FIELD_MAKERS]


def _outer_type(field: Symbol) -> str:
    annotation = field.file[field.definition.annotation]
    return field.file.name_of(annotation.owner if isinstance(annotation, Subscript) else field.definition.annotation)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
