"""The keywords of Django's responses and shortcuts, from its source in versions 3.2 and 5.2."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.keywords import LibraryKeywords
from moss_review.frameworks.support.names import Names

HTTP = "django.(http(.response)?|shortcuts)"
RESPONSE = "content_type status reason charset headers"
RENDERING = "request context content_type status using"
OF_ANY_RESPONSE = {
    **dict.fromkeys(("status_code", "code", "http_status"), "status"),
    **dict.fromkeys(("mimetype", "mime_type", "media_type"), "content_type"),
}
BODIES = "content body data text json message response"


def _keywords(callee: str, taken: str, **mistaken: str) -> LibraryKeywords:
    """Each further argument is a right keyword, with the wrong ones that stand for it."""
    meant = {wrong: right for right, wrongs in mistaken.items() for wrong in wrongs.split()} | OF_ANY_RESPONSE
    names = frozenset(taken.split())
    return LibraryKeywords(Names(callee), names, {wrong: right for wrong, right in meant.items() if right in names})


class DjangoKeywords(Framework):
    library_keywords = (
        _keywords(
            f"{HTTP}.HttpResponse(BadRequest|NotFound|Forbidden|Gone|ServerError)?",
            f"content {RESPONSE}",
            content=BODIES,
        ),
        _keywords(
            f"{HTTP}.HttpResponse(Permanent)?Redirect",
            f"redirect_to preserve_request content {RESPONSE}",
            redirect_to="url to location",
        ),
        _keywords(
            f"{HTTP}.JsonResponse", f"data encoder safe json_dumps_params {RESPONSE}", data=BODIES, encoder="cls"
        ),
        _keywords(f"{HTTP}.StreamingHttpResponse", f"streaming_content {RESPONSE}", streaming_content=BODIES),
        _keywords(
            f"{HTTP}.FileResponse",
            f"streaming_content as_attachment filename {RESPONSE}",
            filename="download_name attachment_filename",
        ),
        _keywords(
            "django.shortcuts.render", f"template_name {RENDERING}", template_name="template", context="ctx data"
        ),
        _keywords(
            "django.template.response.TemplateResponse",
            f"template charset headers {RENDERING}",
            template="template_name name",
            context="context_data ctx data",
        ),
        _keywords(
            "django.urls(.base)?.reverse(_lazy)?",
            "viewname urlconf args kwargs current_app query fragment",
            viewname="name",
            kwargs="pk id slug",
        ),
    )


FRAMEWORK = DjangoKeywords
