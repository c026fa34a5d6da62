"""What pydantic lets through, in a model's field or in a parameter that FastAPI hands to it."""

from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.views import Validation
from moss_review.model.facts import Text
from moss_review.model.symbols import Symbol


def _has_validator(model: Symbol, field: str) -> bool:
    file = model.file
    if any(reference.name in ("model_validator", "root_validator") for _, reference in file.references(model)):
        return True
    validators = [call for _, call in file.calls(model) if file.name_of(call.target).endswith("validator")]
    named = (file[argument] for call in validators for argument in call.arguments)
    return any(isinstance(text, Text) and text.value in (field, "*") for text in named)


VALIDATION = Validation(
    "pydantic",
    model_bases=Names(r"\S*(BaseModel|SQLModel)"),
    harmless_types=frozenset({"int", "float", "bool", "UUID", "date", "datetime"}),
    containers=frozenset({"list", "List"}),
    free_types=frozenset({"str", "bytes", "dict", "list", "set", "Any", "Dict", "List"}),
    restricting_keywords=frozenset({"pattern", "regex"}),
    suppliers=Names(r"\S*(Depends|Security|Validator)\S*"),
    has_validator=_has_validator,
)
