"""How Flask calls a view."""

from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.views import ViewStyle

VIEWS = ViewStyle(
    "flask",
    frozenset({"flask", "quart"}),
    is_request_global=True,
    page_keepers=Names(r"\S*(route|get|post|required|cache|limit)\S*"),
)
