"""How Nest turns callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class NestGuards(Framework):
    guarding = Guarding(
        guards=Names("@nestjs/passport.AuthGuard(())?", "@nestjs/core.APP_GUARD"),
        refusals=Names("@nestjs/common.((Unauthorized|Forbidden)Exception|HttpStatus.(UNAUTHORIZED|FORBIDDEN))"),
        hooks=Names("@nestjs/core.APP_GUARD"),
        gate_methods=("use",),
        verdict_methods=("canActivate",),
    )


FRAMEWORK = NestGuards
