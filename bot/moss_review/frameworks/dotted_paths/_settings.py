"""The settings whose strings are imported, and what is then called on a plain class.

A *trail* is a setting's name and the keys that lead to a string in it: `TEMPLATES/OPTIONS/context_processors`.
"""

from collections.abc import Iterator

from moss_review.frameworks.dotted_paths._paths import PATH, looks_like_code
from moss_review.frameworks.support.literals import strings_under
from moss_review.frameworks.support.names import Names, text_of
from moss_review.model.facts import Call, ExprId, Kind, Text
from moss_review.model.symbols import SourceFile

MODULES = Names("INSTALLED_APPS|ROOT_URLCONF|CELERY_(IMPORTS|INCLUDE)|pytest_plugins")
"""Even a single name is a module here."""
IMPORTED = Names(
    "MIDDLEWARE(_CLASSES)?|AUTHENTICATION_BACKENDS|PASSWORD_HASHERS|DATABASE_ROUTERS|STATICFILES_(FINDERS|STORAGE)",
    "[AW]SGI_APPLICATION|TEST_RUNNER|(EMAIL|SIGNING)_BACKEND|SESSION_(ENGINE|SERIALIZER)|FILE_UPLOAD_HANDLERS",
    "(MESSAGE|DEFAULT_FILE)_STORAGE|FORM_RENDERER|CSRF_FAILURE_VIEW|DEFAULT_EXCEPTION_REPORTER(_FILTER)?",
    r"DEFAULT_AUTO_FIELD|LOGGING_CONFIG|FORMAT_MODULE_PATH|handler[45]0\d|default_app_config",
    r"AUTH_PASSWORD_VALIDATORS/NAME|DATABASES/[^/]+/ENGINE|(CACHES|STORAGES|CHANNEL_LAYERS|TASKS)/[^/]+/BACKEND",
    r"CACHES/[^/]+/KEY_FUNCTION|TEMPLATES/(BACKEND|OPTIONS/(context_processors|builtins|environment|libraries/\S+))",
    r"LOGGING/(handlers|filters|formatters)/[^/]+/(class|[(][)])",
    r"REST_FRAMEWORK/(\w+_(CLASS|CLASSES|BACKENDS|HANDLER|FUNCTION))|GRAPHENE/(SCHEMA|MIDDLEWARE)",
)
BY_CONVENTION = Names(
    r"([A-Z_]+/)?([A-Z\d_]+_)?(CLASS|CLASSES|(BACKEND|ADAPTER|HANDLER|STORAGE|PIPELINE|CALLBACK|SERIALIZER|FORM)S?)"
)
"""How other libraries name such settings."""

CALLED = {
    Names("MIDDLEWARE(_CLASSES)?"): Names(r"process_\w+"),
    Names("AUTHENTICATION_BACKENDS"): Names(
        r"a?(authenticate|get_user|has_perm|has_module_perms|get_(user|group|all)_permissions|with_perm)"
    ),
    Names("DATABASE_ROUTERS"): Names("db_for_(read|write)|allow_(relation|migrate)"),
    Names("AUTH_PASSWORD_VALIDATORS/NAME"): Names("validate|get_help_text|password_changed"),
    Names(r"LOGGING/(filters|formatters)/\S+"): Names("filter|format"),
}
"""A class that any other setting names may have any public method called."""


def is_imported(trail: str, value: str) -> bool:
    if not PATH.fullmatch(value):
        return False
    if trail in MODULES:
        return True
    return "." in value and (trail in IMPORTED or (looks_like_code(value) and trail in BY_CONVENTION))


def strings_in_settings(file: SourceFile) -> Iterator[tuple[str, ExprId, Text]]:
    """Those of the constants of a module, and of its classes, which some projects keep their settings in."""
    for scope in (file.module, *(child for child in file.module.children if child.kind is Kind.CLASS)):
        for name, bindings in scope.definition.bindings.items():
            if name.isupper() or name.startswith(("handler", "default_app_config", "pytest_plugins")):
                for binding in bindings:
                    yield from strings_under(file, _with_no_override(file, name, binding.value), name)


def _with_no_override(file: SourceFile, name: str, value: ExprId) -> ExprId:
    """The default in `NAME = getattr(settings, "NAME", default)` or `NAME = env("NAME", default=...)`."""
    call = file[value]
    if isinstance(call, Call):
        for position, argument in enumerate(call.arguments):
            if text_of(file, argument) == name:
                return call.argument(position + 1, "default")
    return value
