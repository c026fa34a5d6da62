"""An extension that is handed the application registers itself, whether or not its variable is ever read."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.model.facts import Call, ExprId, Kind, Member, Typed
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External, Instance

APPLICATIONS = Names(
    r"(flask|quart).(\w+.)?(Flask|Quart|Blueprint)(())?",
    r"(fastapi|starlette).(\w+.)?(FastAPI|Starlette)(())?",
    r"(celery.Celery|sanic.Sanic|dash.Dash|aiohttp.web.Application|flask_admin.Admin|flask_rest\w+.Api)(())?",
)


class Extensions(Framework):
    def is_entry_point(self, symbol: Symbol) -> bool:
        if symbol.kind is not Kind.CONSTANT:
            return False
        file = symbol.file
        return any(self._hands_on_application(file, result) for result in symbol.definition.results)

    def _hands_on_application(self, file: SourceFile, expr: ExprId) -> bool:
        """Any call in a chain may, as in `Instrumentator().instrument(app).expose()`."""
        found = file[expr]
        if isinstance(found, Typed | Member):
            return self._hands_on_application(file, found.value if isinstance(found, Typed) else found.owner)
        if not isinstance(found, Call):
            return False
        given = [*found.arguments, *found.keywords.values()]
        if "app" in found.keywords or any(self._is_application(file, each) for each in given):
            return True
        return self._hands_on_application(file, found.target)

    def _is_application(self, file: SourceFile, expr: ExprId) -> bool:
        resolver = self.code.resolver(file)
        return any(
            isinstance(each, External) and each.name in APPLICATIONS
            for value in resolver.values(file, expr)
            for each in (resolver.ancestors(value.symbol) if isinstance(value, Instance) else [value])
        )


FRAMEWORK = Extensions
