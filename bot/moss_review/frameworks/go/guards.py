"""How net/http and the common routers turn callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class GoGuards(Framework):
    guarding = Guarding(
        guards=Names(
            "github.com/gin-gonic/gin.BasicAuth(ForRealm)?",
            r"github.com/go-chi/chi(/v\d+)?/middleware.BasicAuth",
            r"github.com/go-chi/jwtauth(/v\d+)?.Authenticator",
            r"github.com/labstack/echo(/v\d+)?/middleware.(BasicAuth|KeyAuth|JWT|CSRF)(WithConfig)?",
            r"github.com/labstack/echo-jwt(/v\d+)?.(JWT|WithConfig)",
            r"github.com/gofiber/fiber(/v\d+)?/middleware/(basicauth|keyauth|csrf).New",
            "github.com/gorilla/csrf.Protect",
        ),
        refusals=Names(
            "net/http.Status(Unauthorized|Forbidden)",
            r"github.com/(labstack/echo|gofiber/fiber)(/v\d+)?.(Err|Status)(Unauthorized|Forbidden)",
            "google.golang.org/grpc/codes.(Unauthenticated|PermissionDenied)",
        ),
        credential_tests=Names(
            "crypto/subtle.ConstantTimeCompare",
            "crypto/hmac.Equal",
            "golang.org/x/crypto/bcrypt.CompareHashAndPassword",
        ),
    )


FRAMEWORK = GoGuards
