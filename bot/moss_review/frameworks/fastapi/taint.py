"""Where FastAPI and Starlette take in a client's data, and what their responses do with it."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import (
    BODY,
    COOKIES,
    FORM,
    HEADERS,
    Hazard,
    RequestSource,
    Sink,
)

MEMBERS = {
    **dict.fromkeys(("form", "query_params", "path_params"), FORM),
    **dict.fromkeys(("json", "body", "stream"), BODY),
    "cookies": COOKIES,
    "headers": HEADERS,
}
RESPONSES = "(fastapi|starlette)(.responses)?"


class FastApiDataFlow(Framework):
    request_sources = (RequestSource(Names(r"(fastapi|starlette)\S*Request()"), MEMBERS),)
    sinks = (
        Sink(Hazard.PATH, Names(f"{RESPONSES}.FileResponse"), 0, ("path",)),
        Sink(Hazard.HTML, Names(f"{RESPONSES}.HTMLResponse"), 0, ("content",)),
        Sink(Hazard.REDIRECT, Names(f"{RESPONSES}.RedirectResponse"), 0, ("url",)),
    )


FRAMEWORK = FastApiDataFlow
