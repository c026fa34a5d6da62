"""How Next.js turns callers away."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.names import Names


class NextGuards(Framework):
    guarding = Guarding(
        refusals=Names("next/navigation.(forbidden|unauthorized)"),
        hook_files=("*/middleware.[jt]s", "*/proxy.[jt]s", "*/layout.[jt]sx"),
    )


FRAMEWORK = NextGuards
