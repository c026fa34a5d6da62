"""Where React Router and Remix take in a client's data: in loaders, actions and hooks."""

from moss_review.frameworks.support.fetch import ADDRESS, FETCH_REQUEST, export_name, holding, whole
from moss_review.frameworks.support.handlers import Serving
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import FORM, RequestMember, RequestSource
from moss_review.model.symbols import Symbol

ROUTER = "(react-router(-dom)?|@remix-run/react)"


class ReactDataFlow(Serving):
    request_sources = (
        RequestSource(Names(f"{ROUTER}.useSearchParams()"), {"0": FORM}),
        RequestSource(Names(f"{ROUTER}.useParams()"), {}, others=FORM),
        RequestSource(Names(f"{ROUTER}.useLocation()"), {"search": ADDRESS, "hash": ADDRESS}),
    )

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        if "/routes/" in f"/{function.path}" and export_name(function) in ("loader", "action"):
            return {0: holding(request=whole(FETCH_REQUEST), params=FORM)}
        return {}


FRAMEWORK = ReactDataFlow
