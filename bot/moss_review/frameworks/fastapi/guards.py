"""How FastAPI and Starlette turn callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class FastApiGuards(Framework):
    guarding = Guarding(
        guards=Names(
            r"fastapi.security(.\w+)?.(OAuth2\w*Bearer|HTTP(Basic|Bearer|Digest)|APIKey(Header|Query|Cookie))(())?",
            "fastapi.security(.open_id_connect_url)?.OpenIdConnect(())?",
            r"fastapi_users\S*.current_user",
            "starlette.authentication.requires",
        ),
        refusals=Names(r"(fastapi|starlette).status.HTTP_40[13]_\w+", "starlette.authentication.AuthenticationError"),
        routers=Names("fastapi(.routing|.applications)?.(APIRouter|FastAPI)(())?"),
        hooks=Names(r"(fastapi|starlette)\S*().middleware"),
        gate_methods=("dispatch",),
    )


FRAMEWORK = FastApiGuards
