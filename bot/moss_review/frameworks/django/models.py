"""What a model inherits, and which calls give one of its instances."""

from typing import ClassVar

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names, text_of
from moss_review.model.facts import OPAQUE, Call, ExprId, Member
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Values

FETCHING = frozenset("get create first last latest earliest".split())


class Models(Framework):
    base_members: ClassVar = {
        "django.db.models.Model": Names(
            r"a?(save|delete|refresh_from_db)|save_base|(full_)?clean(_fields)?|validate_\w+|check|from_db",
            r"objects|pk|id|DoesNotExist|MultipleObjectsReturned|serializable_value|prepare_database_save",
            r"get_(\w+_display|(next|previous)_\w+|deferred_fields|constraints|\w+_order)",
            r"\w+_(error_message|id|set|ptr)|_\w+",
        )
    }

    def may_add_member(self, cls: Symbol, name: str) -> bool:
        """Another model's relation or a query's annotation can bring any name."""
        paths = {*self.code.containing("related_name"), *self.code.containing("annotate")}
        for file in self.code.load(path for path in self.code.containing(name) if path in paths):
            for _, call in file.calls():
                if text_of(file, call.keywords.get("related_name", OPAQUE)) == name:
                    return True
                if name in call.keywords and file.name_of(call.target) == "annotate":
                    return True
        return False

    def result(self, callee: External, file: SourceFile, call: Call) -> Values:
        """The instance that `Order.objects.filter(...).first()` or `get_object_or_404(Order, ...)` gives."""
        model = OPAQUE
        if callee.name == "django.shortcuts.get_object_or_404":
            model = call.argument(0, "klass")
        elif callee.name.startswith("django.db.models.") and file.name_of(call.target) in FETCHING:
            model = _model_of(file, call.target)
        classes = self.code.resolver(file).values(file, model)
        return tuple(Instance(each.symbol) for each in classes if isinstance(each, Class))


def _model_of(file: SourceFile, query: ExprId) -> ExprId:
    step = file[query]
    if isinstance(step, Call):
        return _model_of(file, step.target)
    if not isinstance(step, Member) or step.name.startswith("values"):
        return OPAQUE
    return step.owner if step.name == "objects" else _model_of(file, step.owner)


FRAMEWORK = Models
