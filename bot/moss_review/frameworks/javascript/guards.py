"""How the runtimes, and libraries that belong to no one framework, turn callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class JavaScriptGuards(Framework):
    guarding = Guarding(
        guards=Names(
            "passport(.default)?.authenticate",
            "connect-ensure-login(.default)?.ensure(LoggedIn|Authenticated)",
            "express-jwt(.default|.expressjwt)?",
            "(express-basic-auth|koa-jwt|csurf)(.default)?",
            "express-oauth2-jwt-bearer.(auth|requiredScopes)",
            "express-openid-connect.requiresAuth",
            "@clerk/express.requireAuth",
            "hono/(basic-auth.basicAuth|bearer-auth.bearerAuth|jwt.jwt|csrf.csrf)",
            "next-auth/middleware.withAuth",
            r"@auth0/nextjs-auth0\S*.with(Api|Page)AuthRequired",
        ),
        refusals=Names(
            "(http-errors|@hapi/boom)(.default)?.(Unauthorized|Forbidden|unauthorized|forbidden)",
            r"http-status(-codes)?\S*.(UNAUTHORIZED|FORBIDDEN)",
        ),
        credential_tests=Names("crypto(.default)?.timingSafeEqual", "bcrypt(js)?(.default)?.compare(Sync)?"),
        handlers=Names(
            r"@trpc/server\S*.(query|mutation|subscription|router|mergeRouters)()",
            r"(hono.Hono|hono/client.hc|express(.default)?(.Router)?)()(\S*())?",
        ),
        routers=Names(r"@trpc/server\S*.procedure(.(use|input|output|meta|concat)())*"),
    )


FRAMEWORK = JavaScriptGuards
