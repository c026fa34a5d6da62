"""What Django uses by its name or its place, and what its decorators leave as it is."""

from posixpath import basename

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.model.symbols import Symbol


class DjangoConventions(Framework):
    entry_points = (
        "*/management/commands/*::Command",
        "*::urlpatterns",
        "*::app_name",
        "*::handler[45]0[0-9]",
        "*::default_app_config",
        "*::*.Media",
        "*/templatetags/*::register",
        "*::*Middleware.process_*",
        "*Router.db_for_*",
        "*Router.allow_*",
    )
    neutral_decorators = Names("django.utils.functional.cached_property")
    signature_keepers = Names("django.db.transaction.atomic")

    def command_names(self, symbol: Symbol) -> list[str]:
        if symbol.qualified == "Command" and "management/commands/" in symbol.path:
            return [basename(symbol.path).removesuffix(".py")]
        return []

    def is_run_with_its_class(self, method: Symbol) -> bool:
        return method.name in ("handle", "add_arguments") and bool(method.parent and self.command_names(method.parent))


FRAMEWORK = DjangoConventions
