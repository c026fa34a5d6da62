"""The routes of an application or a router."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import (
    Names,
    qualified_name,
    text_of,
)
from moss_review.frameworks.support.routes import Route
from moss_review.model.facts import OPAQUE, Call
from moss_review.model.symbols import SourceFile

DECLARING = Names(
    r"(fastapi|starlette)(.\w+)?.(FastAPI|APIRouter|Starlette|Router)()"
    ".(get|post|put|patch|delete|head|options|trace|websocket|(add_)?(api_|websocket_)?route)",
    "(fastapi|starlette).routing.(API)?(WebSocket)?Route",
)


class Routes(Framework):
    def route(self, file: SourceFile, call: Call) -> Route | None:
        url = text_of(file, call.argument(0, "path"))
        if url is None or url[:1] not in ("", "/"):
            return None
        if qualified_name(self.code, file, call.target) not in DECLARING:
            return None
        name = text_of(file, call.keywords.get("name", OPAQUE))
        return Route(url, (name,) if name else (), "fastapi")


FRAMEWORK = Routes
