"""Dotted paths in Python: in settings, in the calls that import them, and in any other string."""

from collections.abc import Iterable, Iterator

from moss_review.frameworks.dotted_paths._paths import (
    PATH,
    DottedPaths,
    is_ours,
    link_to_path,
    looks_like_code,
    paths_quoting,
)
from moss_review.frameworks.dotted_paths._settings import is_imported, strings_in_settings
from moss_review.frameworks.support.dotted import DOTTED_PATHS
from moss_review.frameworks.support.literals import strings_under
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.model.facts import OPAQUE, Call, Collection, ExprId, Role, Shape, Text
from moss_review.model.links import Certainty, Key, Link, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol

IMPORTING = {
    "import_module": (Names("importlib.import_module"), 0, "name"),
    "__import__": (Names("builtins.__import__"), 0, "name"),
    "resolve_name": (Names("pkgutil.resolve_name"), 0, "name"),
    "import_string": (Names("(django.utils.module_loading|werkzeug(.utils)?).import_string"), 0, "dotted_path"),
    "include": (Names("django.(conf.)?urls.include"), 0, "arg"),
    "run": (Names("uvicorn.run"), 0, "app"),
    "from_object": (Names(r"(flask|quart).\S*config.from_object"), 0, "obj"),
    "config_from_object": (Names(r"celery.\S+.config_from_object"), 0, "obj"),
    "autodiscover_tasks": (Names(r"celery.\S+.autodiscover_tasks"), 0, "packages"),
    "Celery": (Names("celery.(app.)?Celery"), -1, "include"),
}
"""By its last name, a function that imports an argument, with that argument's position and keyword."""
OVERRIDING = Names("django.test.(utils.)?override_settings", "django.conf.settings.configure")


class InCode(DottedPaths):
    spaces = (DOTTED_PATHS,)

    def links(self, file: SourceFile) -> Iterator[Link]:
        if file.language != "python":
            return
        imported = dict(self._imported(file))
        for index, text in imported.items():
            yield link_to_path(file, text.value, Place.at(file, text), Certainty.CERTAIN, index)
        # Tests and migrations spell old and made-up names on purpose.
        if self.code.is_test(file.path) or is_kind(file.path, PathKind.MIGRATION):
            return
        for index, text in self._others(file):
            if index not in imported:
                yield link_to_path(file, text.value, Place.at(file, text), Certainty.LIKELY, index)

    def linking_paths(self, target: Symbol | Key) -> Iterable[str]:
        return super().linking_paths(target) if isinstance(target, Key) else paths_quoting(self.code, target)

    def _imported(self, file: SourceFile) -> Iterator[tuple[ExprId, Text]]:
        for trail, index, text in (*strings_in_settings(file), *self._passed_settings(file)):
            if is_imported(trail, text.value):
                yield index, text
        for given in (*self._import_arguments(file), *self._module_names(file)):
            for _, index, text in strings_under(file, given, ""):
                if PATH.fullmatch(text.value):
                    yield index, text

    def _passed_settings(self, file: SourceFile) -> Iterator[tuple[str, ExprId, Text]]:
        for _, call in calls_named(file, "override_settings", "configure", "dictConfig"):
            callee = qualified_name(self.code, file, call.target)
            if callee == "logging.config.dictConfig":
                yield from strings_under(file, call.argument(0, "config"), "LOGGING")
            elif callee in OVERRIDING:
                for name, value in call.keywords.items():
                    yield from strings_under(file, value, name)

    def _import_arguments(self, file: SourceFile) -> Iterator[ExprId]:
        for name, (callees, position, keyword) in IMPORTING.items():
            for _, call in calls_named(file, name):
                given = call.argument(position, keyword)
                if name == "include" and isinstance(pair := file[given], Collection):
                    given = pair.items[0] if pair.shape is Shape.TUPLE and pair.items else OPAQUE
                is_spelt = any(strings_under(file, given, "")) and "silent" not in call.keywords
                if is_spelt and qualified_name(self.code, file, call.target) in callees:
                    yield given

    def _module_names(self, file: SourceFile) -> Iterator[ExprId]:
        """The settings module that a script picks, and the package that an `AppConfig` stands for."""
        for index in file.facts.mentions.get("DJANGO_SETTINGS_MODULE", ()):
            variable = file[index]
            call = file[variable.context] if isinstance(variable, Text) and variable.role is Role.ARGUMENT else None
            if isinstance(call, Call) and file.name_of(call.target) == "setdefault":
                yield call.argument(1, "")
        if "AppConfig" in file.facts.mentions:
            for cls in file.module.children:
                if any(
                    qualified_name(self.code, file, base) == "django.apps.AppConfig" for base in cls.definition.bases
                ):
                    yield from (binding.value for binding in cls.definition.bindings.get("name", ()))

    def _others(self, file: SourceFile) -> list[tuple[ExprId, Text]]:
        texts = [
            (index, text)
            for index, text in file.each(Text, file.module.expressions)
            if looks_like_code(text.value) and PATH.fullmatch(text.value) and is_ours(self.code, text.value)
        ]
        if not texts:
            return []
        keys = {key for _, mapping in file.each(Collection, file.module.expressions) for key in mapping.keys}
        return [(index, text) for index, text in texts if index not in keys and not _is_a_label(file, text)]


def _is_a_label(file: SourceFile, text: Text) -> bool:
    """A logger or a task may keep the name of code that has moved, and a comparison imports nothing."""
    call = file[text.context] if text.role is Role.ARGUMENT else None
    if not isinstance(call, Call):
        return text.role in (Role.TESTED, Role.OPERAND, Role.DISCARDED) or text.alias in ("name", "__module__")
    is_name = text_of(file, call.keywords.get("name", OPAQUE)) == text.value
    return is_name or file.name_of(call.target).lower().endswith("logger")


FRAMEWORK = InCode
