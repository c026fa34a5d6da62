"""Hono: where it takes in a client's data, and what its context does with it."""

from msgspec.structs import replace

from moss_review.frameworks.framework import Usage
from moss_review.frameworks.support.fetch import ADDRESS, BODY_READERS, FETCH_REQUEST, holding, whole
from moss_review.frameworks.support.handlers import Serving, calls_given
from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.frameworks.support.security import FORM, HEADERS, Hazard, RequestMember, RequestSource, Sink
from moss_review.model.symbols import Symbol

USAGE = Usage("javascript", ("hono",))

ROUTING = Names(r"hono.Hono()\S*.(get|post|put|patch|delete|all|on|use)")
REQUEST = holding(
    **BODY_READERS,
    **dict.fromkeys(("query", "queries", "param", "parseBody"), FORM),
    header=HEADERS,
    url=ADDRESS,
    raw=whole(FETCH_REQUEST),
)
CONTEXT = RequestSource(Names("hono.Context()"), {"req": REQUEST})


class Hono(Serving):
    request_sources = (CONTEXT,)
    sinks = (Sink(Hazard.HTML, Names("hono.Context().html", "hono/html.raw")),)

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        if any(qualified_name(self.code, function.file, call.target) in ROUTING for call in calls_given(function)):
            return {0: replace(whole(CONTEXT), library="hono.Context()")}
        return {}


FRAMEWORK = Hono
