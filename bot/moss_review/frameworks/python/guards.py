"""How the standard library and small libraries turn callers away, and what the web frameworks share."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class PythonGuards(Framework):
    guarding = Guarding(
        guards=Names(
            "tornado.web.authenticated",
            r"(guardian|rules.contrib|braces)(.\w+)?.(permission_required\w*|\w+RequiredMixin)",
        ),
        refusals=Names(
            "builtins.PermissionError",
            "http(.HTTPStatus|.client)?.(UNAUTHORIZED|FORBIDDEN)",
            r"(aiohttp.web\w*|pyramid.httpexceptions|falcon).HTTP(Unauthorized|Forbidden)",
            "itsdangerous(.exc)?.(BadSignature|SignatureExpired)",
        ),
        credential_tests=Names("(hmac|secrets).compare_digest", "bcrypt.checkpw", r"(passlib|argon2)\S*.verify"),
        gate_methods=("__call__",),
        user_tests=(
            *("is_authenticated", "is_anonymous", "is_staff", "is_superuser", "is_admin"),
            *("has_perm", "has_perms", "has_permission", "has_role"),
            *("check_password", "verify_password", "verify_signature", "verify_token"),
        ),
    )


FRAMEWORK = PythonGuards
