"""How FastAPI and Starlette call a view."""

from msgspec.structs import replace

from moss_review.frameworks.pydantic._validation import VALIDATION
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.views import ViewStyle

VIEWS = ViewStyle(
    "fastapi",
    frozenset({"fastapi", "starlette"}),
    request="starlette.requests.Request()",
    request_packages=frozenset({"starlette"}),
    validation=replace(VALIDATION, free_types=VALIDATION.free_types | {"UploadFile"}),
    page_classes=Names(r"\S*.HTMLResponse"),
)
