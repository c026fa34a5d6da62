"""Where Django takes in a client's data, and what its functions do with it."""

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
    **dict.fromkeys(("GET", "POST", "query_params"), FORM),
    **dict.fromkeys(("body", "FILES", "data", "stream"), BODY),
    **dict.fromkeys(("META", "environ"), ENVIRON),
    "COOKIES": COOKIES,
    "headers": HEADERS,
}
PAGES = Names("django.http(.response)?.HttpResponse(NotFound|BadRequest|Forbidden)?")
REDIRECTS = Names("django(.http(.response)?|.shortcuts).HttpResponse(Permanent)?Redirect", "django.shortcuts.redirect")


class DjangoDataFlow(Framework):
    request_sources = (RequestSource(Names(r"(django|rest_framework)\S*Request()"), MEMBERS),)
    sinks = (
        Sink(Hazard.TEMPLATE, Names("django.template.Template"), 0, ("template_string",)),
        Sink(Hazard.TEMPLATE, Names(r"django.template\S*.from_string"), 0, ("source", "template_code")),
        Sink(Hazard.SQL, Names("django.db.models(.expressions)?.RawSQL"), 0, ("sql",)),
        Sink(Hazard.HTML, Names("django.utils.(safestring|html).mark_safe"), 0, ("s",)),
        Sink(Hazard.HTML, PAGES, 0, ("content",), "html"),
        Sink(Hazard.REDIRECT, REDIRECTS, 0, ("redirect_to", "to")),
    )
    sanitisers = (
        Sanitiser(Names("django.urls.reverse"), gives=None),
        Sanitiser(Names("django.utils.html.(conditional_)?escape"), frozenset({Hazard.HTML, Hazard.SQL})),
        Sanitiser(Names("django.utils.text.slugify")),
        Sanitiser(Names("django.core.validators.validate_(slug|integer|ipv4_address)"), gives=None, rejects=True),
    )


FRAMEWORK = DjangoDataFlow
