"""Where SvelteKit takes in a client's data: the event of an endpoint, a `load` or an action, and the page's URL."""

from moss_review.frameworks.support.fetch import FETCH_REQUEST, METHODS, URL, export_name, file_stem, whole
from moss_review.frameworks.support.handlers import Serving
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import COOKIES, FORM, RequestMember, RequestSource
from moss_review.model.symbols import Symbol

EVENT = RequestSource(
    Names("@sveltejs/kit.(RequestEvent|ServerLoadEvent)()"),
    {"request": whole(FETCH_REQUEST), "url": URL, "params": FORM, "cookies": COOKIES},
)
HANDLERS = {"+server": (*METHODS, "fallback"), "+page.server": ("load", "actions"), "+layout.server": ("load",)}


class SvelteKitDataFlow(Serving):
    request_sources = (EVENT, RequestSource(Names(r"\$app/(stores|state).page"), {"url": URL, "params": FORM}))

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        return {0: whole(EVENT)} if export_name(function) in HANDLERS.get(file_stem(function), ()) else {}


FRAMEWORK = SvelteKitDataFlow
