"""How Flask and its extensions turn callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class FlaskGuards(Framework):
    guarding = Guarding(
        guards=Names(
            "flask_login(.utils)?.(fresh_)?login_required",
            "flask_jwt_extended(.view_decorators)?.((fresh_)?jwt_required|verify_jwt_in_request)",
            r"flask_(security|user|praetorian)(.decorators)?.\w+_(required|accepted)",
            r"flask_httpauth.\w+().login_required",
            "flask_principal.Permission().(require|test)",
            r"flask_appbuilder\S*.(has_access(_api)?|protect)",
            "quart_auth.(login|basic_auth)_required",
        ),
        refusals=Names("werkzeug.exceptions.(Forbidden|Unauthorized)", "flask_login.LoginManager().unauthorized"),
        credential_tests=Names(r"(werkzeug.security|flask_bcrypt\S*).check_password_hash"),
        hooks=Names(r"(flask|quart)\S*.before_(app_)?request"),
        gate_methods=("dispatch_request",),
    )


FRAMEWORK = FlaskGuards
