"""The Fetch API's request, which several frameworks hand to their handlers, and Node's."""

from moss_review.frameworks.support.names import NO_NAMES, Names
from moss_review.frameworks.support.security import (
    BODY,
    COOKIES,
    FORM,
    HEADERS,
    RequestMember,
    RequestSource,
    ValueShape,
)
from moss_review.model.symbols import Symbol

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
ADDRESS = RequestMember(ValueShape.TEXT, is_encoded=True)
URL = RequestMember(ValueShape.URL, is_encoded=True)
BODY_READERS = {"json": BODY, "formData": FORM, "text": RequestMember(ValueShape.TEXT)}

FETCH_REQUEST = RequestSource(
    Names("Request()", "next/server.NextRequest()"),
    {**BODY_READERS, "url": ADDRESS, "nextUrl": URL, "headers": HEADERS, "cookies": COOKIES},
)
NODE_REQUEST = RequestSource(
    Names("express(.default)?.Request()", "next.NextApiRequest()"),
    {
        **dict.fromkeys(("query", "params"), FORM),
        **dict.fromkeys(("headers", "header", "get"), HEADERS),
        **dict.fromkeys(("url", "originalUrl"), ADDRESS),
        "body": BODY,
        "cookies": COOKIES,
    },
)
NODE_RESPONSE = RequestMember(ValueShape.OTHER, library="express.Response()")


def whole(source: RequestSource) -> RequestMember:
    return RequestMember(ValueShape.REQUEST, source=source)


def holding(**members: RequestMember) -> RequestMember:
    """An object of which only these members are the client's."""
    return whole(RequestSource(NO_NAMES, members))


def export_name(function: Symbol) -> str:
    """The top-level name that holds a function, such as `GET` in `GET = logged(() => ...)`. Empty for an inner one."""
    if function.is_local:
        return ""
    return function.file.symbol_at(function.line).qualified.partition(".")[0]


def file_stem(function: Symbol) -> str:
    return function.path.rpartition("/")[2].rpartition(".")[0]
