"""Where Flask takes in a client's data, and what its functions do with it."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import (
    BODY,
    COOKIES,
    ENVIRON,
    FORM,
    HEADERS,
    Hazard,
    RequestSource,
    Sanitiser,
    Sink,
)

MEMBERS = {
    **dict.fromkeys(("args", "form", "values", "view_args"), FORM),
    **dict.fromkeys(("json", "get_json", "data", "get_data", "body", "stream", "query_string", "files"), BODY),
    "cookies": COOKIES,
    "headers": HEADERS,
    "environ": ENVIRON,
}


class FlaskDataFlow(Framework):
    request_sources = (RequestSource(Names("(flask(.globals)?|quart).request", r"(flask|quart)\S*Request()"), MEMBERS),)
    sinks = (
        Sink(Hazard.TEMPLATE, Names("(flask|quart).(render|stream)_template_string"), 0, ("source",)),
        Sink(Hazard.TEMPLATE, Names(r"flask\S*jinja_env.from_string"), 0, ("source",)),
        Sink(Hazard.PATH, Names("(flask|quart).send_file"), 0, ("path_or_file",)),
        Sink(Hazard.PATH, Names("(flask|quart).send_from_directory"), 0, ("directory",)),
        Sink(Hazard.HTML, Names("(markupsafe|flask).Markup")),
        Sink(Hazard.HTML, Names("(flask|quart).(make_response|Response)"), 0, ("response",), "html"),
        Sink(Hazard.REDIRECT, Names("(flask|quart|werkzeug.utils).redirect"), 0, ("location",)),
    )
    sanitisers = (
        Sanitiser(Names("(flask|quart).url_for"), gives=None),
        Sanitiser(Names("(markupsafe|flask).escape"), frozenset({Hazard.HTML, Hazard.SQL})),
        Sanitiser(Names("werkzeug(.utils)?.secure_filename")),
    )


FRAMEWORK = FlaskDataFlow
