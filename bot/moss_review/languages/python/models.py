"""Django and pydantic models. Most application code lives in them, and their bases are known well enough."""

import re

from moss_review.languages.language import Resolving
from moss_review.languages.python.classes import known_members, may_gain
from moss_review.model.facts import Call, ExprId, Member
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Values

SUPPLIED = {
    "django.db.models.Model": re.compile(
        r"a?(save|delete|refresh_from_db)|save_base|(full_)?clean(_fields)?|validate_\w+|check|from_db|objects|pk|id"
        r"|DoesNotExist|MultipleObjectsReturned|serializable_value|prepare_database_save|\w+_(error_message|id|set|ptr)"
        r"|get_(\w+_display|(next|previous)_\w+|deferred_fields|constraints|\w+_order)|_\w+"
    ),
    "pydantic.BaseModel": re.compile(
        r"model_\w+|dict|json|copy|construct|parse_\w+|from_orm|schema(_json)?|validate|update_forward_refs|_\w+"
    ),
}
"""For each base, every name that it may give to a subclass."""
FETCHING = frozenset("get create first last latest earliest".split())
SHORTCUT = "django.shortcuts.get_object_or_404"


def is_gone(resolver: Resolving, cls: Symbol, name: str) -> bool:
    """Whether a model no longer has a member that it used to declare."""
    ancestors = resolver.ancestors(cls)
    if not any(isinstance(base, External) and base.name in SUPPLIED for base in ancestors):
        return False
    for base in ancestors:
        if isinstance(base, Symbol):
            if resolver.scope_member(base, name) or may_gain(resolver, base, name):
                return False
        elif base is None or not _lacks(base, name):
            return False
    # Another model's relation, a query's annotation or a tolerant model's input can bring any name.
    word = re.escape(name)
    supplier = re.compile(rf"""related_name=["']{word}["']|annotate\([^;]{{0,400}}?\b{word}=""")
    is_tolerant = re.search(r"""extra\W+(Extra\.)?allow""", resolver.files.text(cls.path))
    return not is_tolerant and not any(
        supplier.search(resolver.files.text(path)) for path in resolver.files.containing(name)
    )


def _lacks(base: External, name: str) -> bool:
    if base.name in SUPPLIED:
        return not SUPPLIED[base.name].fullmatch(name)
    members = known_members(base.name)
    return members is not None and name not in members


def fetched(resolver: Resolving, callee: External, file: SourceFile, call: Call) -> Values:
    """The instance that `Order.objects.filter(...).first()` or `get_object_or_404(Order, ...)` gives, if any."""
    model: ExprId | None = None
    if callee.name == SHORTCUT:
        model = call.argument(0, "klass")
    elif callee.name.startswith("django.db.models.") and file.name_of(call.target) in FETCHING:
        model = _model_of(file, call.target)
    classes = resolver.values(file, model) if model else ()
    return tuple(Instance(each.symbol) for each in classes if isinstance(each, Class))


def _model_of(file: SourceFile, query: ExprId) -> ExprId | None:
    step = file[query]
    if isinstance(step, Call):
        return _model_of(file, step.target)
    if not isinstance(step, Member) or step.name.startswith("values"):
        return None
    return step.owner if step.name == "objects" else _model_of(file, step.owner)
