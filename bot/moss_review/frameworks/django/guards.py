"""How Django and Django REST framework turn callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class DjangoGuards(Framework):
    guarding = Guarding(
        guards=Names(
            "django.contrib.auth.decorators.(login_required|permission_required|user_passes_test)",
            "django.contrib.auth.mixins.(LoginRequired|PermissionRequired|UserPassesTest)Mixin",
            "django.contrib.auth.middleware.LoginRequiredMiddleware",
            "django.contrib.admin.views.decorators.staff_member_required",
            "django.views.decorators.csrf.csrf_protect",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django_otp.decorators.otp_required",
            r"rest_framework.permissions.(Is\w+|Django\w+Permissions\w*)",
            r"rest_framework\S*().check_(object_)?permissions",
            "rest_framework_api_key.permissions.HasAPIKey",
        ),
        refusals=Names(
            "django.core.exceptions.PermissionDenied",
            "django.core.signing.(BadSignature|SignatureExpired)",
            "django.http(.response)?.HttpResponseForbidden",
            "django.contrib.auth.views.redirect_to_login",
            r"django.contrib.auth.mixins.\w+().handle_no_permission",
            "rest_framework.exceptions.(PermissionDenied|NotAuthenticated|AuthenticationFailed)",
            r"rest_framework.status.HTTP_40[13]_\w+",
            r"rest_framework\S*().permission_denied",
        ),
        credential_tests=Names(
            "django.utils.crypto.constant_time_compare", "django.contrib.auth.hashers.check_password"
        ),
        gate_methods=("dispatch", "setup", "initial", "process_request", "process_view"),
        verdict_methods=("has_permission", "has_object_permission"),
    )


FRAMEWORK = DjangoGuards
